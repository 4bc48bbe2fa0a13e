"""Whether the likelihoods of several fits are of the same observations."""

from collections.abc import Sequence

import numpy as np

from glmlite.design import ModelFrame
from glmlite.errors import GlmliteError
from glmlite.models import Fit, GlmFit
from glmlite.models.rows import LocalRows

SAME_ROWS = "Missing values are the usual cause: drop the incomplete rows from the data first."


def check_comparable(operation: str, fits: Sequence[Fit]) -> None:
    """Refuse fits that were made on different rows, or of different responses."""
    if not fits or not all(isinstance(fit, Fit) for fit in fits):
        raise GlmliteError(f"{operation} takes fits, each as an argument: {operation}(a, b), or {operation}(*fits).")
    first = fits[0]
    for number, fit in enumerate(fits[1:], 2):
        if fit.tally.count != first.tally.count:
            counts = f"model 1 has {first.tally.count} and model {number} has {fit.tally.count}"
            raise GlmliteError(f"The fits were made on different rows: {counts}. {SAME_ROWS}")
        if _use_other_rows(first, fit):
            raise GlmliteError(f"Models 1 and {number} both have {fit.tally.count} rows, but not the same. {SAME_ROWS}")
        if _have_other_responses(first, fit):
            responses = " and ".join(dict.fromkeys(str(each.design.terms.response) for each in (first, fit)))
            raise GlmliteError(f"Models 1 and {number} differ in the values of their response ({responses}).")


def _use_other_rows(a: Fit, b: Fit) -> bool:
    if not (isinstance(a.frame, ModelFrame) and isinstance(b.frame, ModelFrame)):
        return False
    if a.frame.rows is None or b.frame.rows is None or not a.frame.table.index.equals(b.frame.table.index):
        return False
    return not np.array_equal(np.sort(a.frame.rows), np.sort(b.frame.rows))


def _have_other_responses(a: Fit, b: Fit) -> bool:
    if not (isinstance(a, GlmFit) and isinstance(b, GlmFit) and isinstance(a.rows, LocalRows)):
        return False
    first, second = (fit.weighted_blocks.gather(lambda block: block.y) for fit in (a, b))
    return not (np.array_equal(first, second) or np.allclose(np.sort(first), np.sort(second), atol=0))
