"""Confidence intervals for the coefficients."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.errors import GlmliteError, check_choice, did_you_mean
from glmlite.inference.bootstrap import Seed, bootstrap
from glmlite.inference.coefficients import wald_columns
from glmlite.inference.covariance import Covariance
from glmlite.inference.distributions import critical_value, reference_df, tail_labels
from glmlite.inference.profile import profile_limits
from glmlite.models import Fit, GlmFit, LmFit, PolrFit


def confint(
    fit: Fit,
    level: float = 0.95,
    method: str = "profile",
    *,
    parm: str | Sequence[str] | None = None,
    vcov: Covariance = None,
    n: int = 1000,
    seed: Seed = None,
) -> pd.DataFrame:
    """A confidence interval for each coefficient, or for those named in `parm`.

    `method` is "profile" (by the likelihood), "wald" (by the standard errors) or "bootstrap" (percentiles of `n`
    resamples, which a `seed` repeats). With `vcov`, and for an lm or a Firth fit, "profile" gives Wald intervals.
    """
    check_choice("method", method, ("profile", "wald", "bootstrap"))
    positions, labels = _positions(fit, parm), tail_labels(level)
    if method == "bootstrap":
        return bootstrap(fit, n, seed).confint(level).iloc[positions]
    limits = interval_limits(fit, positions, level, vcov, wald=method == "wald")
    return pd.DataFrame(limits, fit.parameter_index[positions], labels)


def interval_limits(fit: Fit, positions: Ints, level: float, vcov: Covariance = None, *, wald: bool = False) -> Floats:
    """A row of two limits for each of these parameters."""
    wald = wald or vcov is not None or isinstance(fit, LmFit) or (isinstance(fit, GlmFit) and fit.method == "firth")
    reach = critical_value(level, reference_df(fit) if wald else None)
    if not wald and not (isinstance(fit, GlmFit) and fit.family.is_linear):  # whose profile is a parabola
        return profile_limits(fit, positions, reach)
    values, errors = wald_columns(fit, vcov)[:2, positions, None]
    return np.asarray(values + errors * [-reach, reach])


def _positions(fit: Fit, parm: str | Sequence[str] | None) -> Ints:
    if parm is None:  # as in R, polr's cut points have intervals only when they are asked for
        return np.arange(len(fit.coef) if isinstance(fit, PolrFit) else len(fit.names))
    return np.array([position_of(fit, name) for name in ([parm] if isinstance(parm, str) else parm)], np.intp)


def position_of(fit: Fit, name: str) -> int:
    if name not in fit.names:
        raise GlmliteError(f"The fit has no coefficient {name!r}.{did_you_mean(str(name), fit.names)}")
    return fit.names.index(name)
