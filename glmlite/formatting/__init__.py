"""R's rules for printing numbers and tables. Nothing here knows of models."""
