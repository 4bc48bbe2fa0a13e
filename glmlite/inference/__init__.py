"""What an analyst does after the fit. Each operation is a function of a fit."""
