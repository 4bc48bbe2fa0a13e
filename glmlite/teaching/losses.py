"""Each row's share of the deviance."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from glmlite.arrays import Floats
from glmlite.blocks import Block
from glmlite.design import ModelFrame
from glmlite.formula import Columns
from glmlite.formula.convert import to_python
from glmlite.inference.residuals import observed_shares
from glmlite.models import ClassFit, Fit, GlmFit
from glmlite.solvers.likelihood import linear_predictor

_Columns = dict[str, Callable[[Block], Floats]]


def losses(fit: Fit, newdata: Any = None) -> Any:
    """A row for each observation, the fit's own or those of `newdata`, whose `deviance` column sums to the deviance.

    A binomial model shows the way there: the linear predictor `eta`, the probability of success `p`, the outcome `y`
    and the probability `p_y` of that outcome. For a 0/1 outcome the deviance is -2 log(p_y), times any weight.
    Other families have `eta`, the mean `mu` and `y`; models of several classes have `y` and `p_y`.
    """
    likelihood, estimate = fit.likelihood, fit.current
    assert isinstance(fit, GlmFit | ClassFit)
    columns = _glm_columns(fit) if isinstance(fit, GlmFit) else _class_columns(fit)
    columns["deviance"] = lambda b: np.where(b.prior_weights() > 0, b.weigh(likelihood.losses(b, estimate)), 0)
    classes = fit.response if isinstance(fit, ClassFit) and "y" in columns else None
    from_model = np.array([name != "y" for name in columns])[:, None]

    def compute(block: Block) -> Floats:
        values = np.array([column(block) for column in columns.values()])
        return values if newdata is None else np.where(from_model & estimate.undetermined(block.x), np.nan, values)

    def label(frame: ModelFrame, values: Floats) -> Any:
        table = frame.label(values.T, columns=list(columns))
        if classes is not None:
            table["y"] = to_python(classes.with_codes(table["y"].fillna(-1).to_numpy(np.intp)))
        return table

    return fit.rows_of(newdata, observed=True).per_row(compute, label)


def _glm_columns(fit: GlmFit) -> _Columns:
    likelihood, estimate = fit.likelihood, fit.current
    columns: _Columns = {
        "eta": lambda block: linear_predictor(block, estimate),
        "p" if fit.classes else "mu": lambda block: likelihood.means(block, estimate),
        "y": lambda block: block.y,
    }

    def chance_of_outcome(block: Block) -> Floats:
        # From the deviance, since 1 - p loses its digits where p is near 1.
        loss = likelihood.losses(block, estimate)
        if block.binary and block.trials is None:
            return np.exp(-loss / 2)
        n, y = block.prior_weights() if block.trials is None else block.trials, block.y
        log_ways = special.gammaln(n + 1) - special.gammaln(n * y + 1) - special.gammaln(n - n * y + 1)
        return np.asarray(np.exp(log_ways - n * (special.entr(y) + special.entr(1 - y) + loss / 2)))

    return columns | {"p_y": chance_of_outcome} if fit.classes else columns


def _class_columns(fit: ClassFit) -> _Columns:
    if isinstance(fit.design.response, Columns) and len(fit.design.response.names) > 1:
        return {}  # a row of counts has no one class
    shares, likelihood, estimate = observed_shares(fit), fit.likelihood, fit.current
    return {
        "y": lambda block: shares(block).argmax(axis=0).astype(float),
        "p_y": lambda block: np.exp(-likelihood.losses(block, estimate) / 2),
    }
