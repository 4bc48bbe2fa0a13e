"""The R functions that a formula may call. Importing a module here enters its functions in the table."""

from glmlite.formula.functions import bases, factors, mathematics, splines, summaries, vectors, words
from glmlite.formula.functions.registry import FUNCTIONS

__all__ = ["FUNCTIONS", "bases", "factors", "mathematics", "splines", "summaries", "vectors", "words"]
