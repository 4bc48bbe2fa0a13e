"""Between probabilities, odds and log odds. A number gives a number, and a Series or DataFrame keeps its labels."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from glmlite.arrays import Floats
from glmlite.errors import GlmliteError


def odds(p: Any) -> Any:
    """The odds of a probability: p / (1 - p)."""
    values = _probabilities("odds", p)
    with np.errstate(divide="ignore"):
        return _labelled_like(p, values / (1 - values))


def logit(p: Any) -> Any:
    """The log odds of a probability: log(p / (1 - p)). `logistic` undoes it."""
    return _labelled_like(p, special.logit(_probabilities("logit", p)))


def logistic(x: Any) -> Any:
    """The probability that has these log odds: 1 / (1 + exp(-x)). `logit` undoes it."""
    return _labelled_like(x, special.expit(_numbers("logistic", x)))


def softmax(x: Any) -> Any:
    """Probabilities in proportion to exp(x): of a vector, or of each row of a table."""
    values = _numbers("softmax", x)
    if not values.ndim or not values.shape[-1]:
        raise GlmliteError(f"softmax takes a score for each class, such as [0, 1.5, -2], not {x!r}.")
    with np.errstate(all="ignore"):
        highest = values.max(axis=-1, keepdims=True)
        sole_highest = (values == highest) & ((values == highest).sum(axis=-1, keepdims=True) == 1)
        shares = np.exp(np.where(sole_highest, 0, values - highest))  # so that one infinite score takes all
        return _labelled_like(x, shares / shares.sum(axis=-1, keepdims=True))


def _numbers(function: str, x: Any) -> Floats:
    try:
        return np.asarray(x.to_numpy(float, na_value=np.nan) if isinstance(x, pd.Series | pd.DataFrame) else x, float)
    except (TypeError, ValueError) as error:
        raise GlmliteError(f"{function} takes numbers: {error}.") from None


def _probabilities(function: str, p: Any) -> Floats:
    values = _numbers(function, p)
    if (outside := values[(values < 0) | (values > 1)]).size:
        raise GlmliteError(f"{function} takes a probability, from 0 to 1, not {outside[0]:g}.")
    return values


def _labelled_like(x: Any, values: Floats) -> Any:
    if isinstance(x, pd.Series):
        return pd.Series(values, x.index, name=x.name)
    if isinstance(x, pd.DataFrame):
        return pd.DataFrame(values, x.index, x.columns)
    return values if values.ndim else float(values)
