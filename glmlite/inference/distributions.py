"""Tail areas and quantiles. With `df` None the dispersion is known, so t is the normal."""

from numbers import Real
from typing import Any

import numpy as np
from scipy import special

from glmlite.errors import GlmliteError
from glmlite.models import Fit


def reference_df(fit: Fit) -> float | None:
    return fit.df_residual if fit.estimates_dispersion else None


def upper_tail(statistic: Any, df: float | None) -> Any:
    return special.ndtr(-statistic) if df is None else special.stdtr(df, -statistic)


def two_sided(statistic: Any, df: float | None) -> Any:
    return 2 * upper_tail(np.abs(statistic), df)


def critical_value(level: float, df: float | None) -> float:
    """The multiple of a standard error that makes a two-sided interval."""
    upper = 1 - tail_of(level)
    return float(special.ndtri(upper) if df is None else special.stdtrit(df, upper))


def tail_of(level: float) -> float:
    """The probability left out on each side of an interval."""
    if not (isinstance(level, Real) and 0 < level < 1):
        raise GlmliteError(f"A confidence level lies between 0 and 1, as 0.95 does; it cannot be {level!r}.")
    return (1 - float(level)) / 2


def chi_squared_tail(statistic: Any, df: Any) -> Any:
    """NaN where there is nothing to test."""
    return np.where(np.greater(df, 0), special.chdtrc(df, np.where(statistic >= 0, statistic, np.nan)), np.nan)


def f_tail(statistic: Any, df: Any, denominator_df: float | None) -> Any:
    if denominator_df is None:
        return chi_squared_tail(statistic * df, df)
    return special.fdtrc(df, denominator_df, np.where(statistic >= 0, statistic, np.nan))


def tail_labels(level: float) -> list[str]:
    """R's headers for the two ends of an interval."""
    percent = 100 * tail_of(level)
    decimals = len(np.format_float_positional(percent, 3, fractional=False, trim="-").partition(".")[2])
    return [f"{percent:.{decimals}f} %", f"{100 - percent:.{decimals}f} %"]
