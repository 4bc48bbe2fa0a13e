"""Coefficients as odds ratios, and the log odds between any two classes."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from glmlite.blocks import computing
from glmlite.errors import GlmliteError, did_you_mean
from glmlite.inference.coefficients import wald_frame
from glmlite.inference.covariance import Covariance
from glmlite.inference.intervals import confint
from glmlite.models import Fit, GlmFit, MultinomFit, PolrFit


@computing()
def odds_ratios(
    fit: Fit, per: Mapping[str, float] | None = None, *, level: float = 0.95, vcov: Covariance = None
) -> pd.DataFrame:
    """Each coefficient as an odds ratio, with its interval, as a percentage change, and inverted.

    `per={"balance": 100}` gives the ratio for 100 units. The intervals are profile ones, or with `vcov` Wald ones.
    """
    link = fit.family.link.name if isinstance(fit, GlmFit) else fit.call.settings.get("link", "logit")
    if link != "logit":
        cure = " For ratios of means, use tidy(exponentiate=True)." if link == "log" else " Use margins()."
        raise GlmliteError(f"Odds ratios need the logit link, and this fit has the {link} link.{cure}")
    if not isinstance(per, Mapping | None):
        raise GlmliteError(f'per must be a dict by coefficient, such as {{"balance": 100}}, not {per!r}.')
    columns = fit.design.names[isinstance(fit, PolrFit) :]
    for name, amount in (per or {}).items():
        if name not in columns:
            raise GlmliteError(f"per names {name!r}, which is not a coefficient.{did_you_mean(str(name), columns)}")
        if not (isinstance(amount, Real) and 0 < abs(amount) < np.inf):
            raise GlmliteError(f"per[{name!r}] must be a number other than zero, not {amount!r}.")
    limits = confint(fit, level, vcov=vcov)
    units = np.resize([(per or {}).get(name, 1.0) for name in columns], len(limits))
    logs = fit.parameters[: len(limits)] * units
    low, high = np.exp(np.where(units > 0, limits.T, limits.T[::-1]) * units)
    table = {"odds_ratio": np.exp(logs), "conf_low": low, "conf_high": high}
    return pd.DataFrame(table | {"percent_change": 100 * np.expm1(logs), "inverse": np.exp(-logs)}, limits.index)


@computing()
def log_odds(fit: MultinomFit, a: Any, b: Any) -> pd.DataFrame:
    """The coefficients of class `a` against class `b`, with their standard errors and tests."""
    signs = (fit.order[1:] == fit.position_of(a)) * 1.0 - (fit.order[1:] == fit.position_of(b))
    if not signs.any():
        raise GlmliteError(f"log_odds compares two different classes, not {a!r} with itself.")
    estimate, p = fit.estimate, len(fit.design.names)
    values = np.where(np.isin(np.arange(p), estimate.columns.kept), signs @ estimate.values.reshape(-1, p), np.nan)
    if estimate.direction is not None:
        moves = estimate.direction.reshape(-1, p)
        values = np.where(np.abs(signs @ moves) > 1e-9 * np.abs(moves).max(axis=0), signs @ moves * np.inf, values)
    errors = np.linalg.norm(signs @ estimate.root.reshape(-1, len(signs), p), axis=0)
    return wald_frame(values, np.where(np.isfinite(values), errors, np.nan), None, list(fit.design.names))
