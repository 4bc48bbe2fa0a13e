"""Fits side by side, on their own rows and on new ones."""

from typing import Any

import numpy as np
import pandas as pd

from glmlite.blocks import Block
from glmlite.errors import GlmliteError
from glmlite.formatting.table import Unabridged
from glmlite.inference.comparable import SAME_ROWS, check_comparable
from glmlite.inference.predict import observed_blocks
from glmlite.models import Fit


def score(fit: Fit, newdata: Any) -> float:
    """The total deviance of the complete rows of `newdata`. For an lm that is the sum of squared errors."""
    return _scored(fit, newdata)[0]


def compare(*fits: Fit, newdata: Any = None) -> pd.DataFrame:
    """A row for each fit: its parameters, deviance, AIC and BIC, and with `newdata` its deviance on those rows.

    Each `delta_` column is the distance from the best of the fits.
    """
    check_comparable("compare", fits)
    formulas = pd.Series([str(fit.formula) for fit in fits])
    labels = formulas.mask(formulas.duplicated(keep=False), [f"{f} ({i})" for i, f in enumerate(formulas, 1)])
    rows = [(fit.n_parameters, fit.deviance, fit.aic, fit.bic) for fit in fits]
    table = pd.DataFrame(rows, pd.Index(labels, name="model"), ["df", "deviance", "aic", "bic"])
    if newdata is not None:
        table["test_deviance"], counts = zip(*(_scored(fit, newdata) for fit in fits), strict=True)
        if min(counts) != max(counts):
            raise GlmliteError(f"The fits can score from {min(counts)} to {max(counts)} of the new rows. {SAME_ROWS}")
    measures = table.drop(columns="df")
    return Unabridged(table.join((measures - measures.min()).add_prefix("delta_")))


def _scored(fit: Fit, newdata: Any) -> tuple[float, int]:
    likelihood, estimate = fit.likelihood, fit.current

    def add_up(block: Block) -> tuple[float, int]:
        block = block.without_weightless()
        losses = likelihood.losses(block, estimate)
        return block.total(np.where(np.isnan(losses), np.inf, losses)), block.x.n_rows  # NaN is an impossible mean

    return observed_blocks(fit, newdata).total(add_up)
