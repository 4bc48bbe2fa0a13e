"""Functions that sum up a whole column. New rows get the value that they had at the fit."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.errors import GlmliteError
from glmlite.formula.functions.registry import function
from glmlite.formula.functions.vectors import combine
from glmlite.formula.values import Counted, Factor, Operand, is_missing, numbers, take, text

_MAD_OF_THE_NORMAL = 1.4826


def _summary(statistic: Callable[[Floats], Any], x: Operand, na_rm: bool) -> Floats:
    values = numbers(x)
    if (missing := np.isnan(values)).any():
        if not na_rm:
            # R gives NA, and then drops every row without a word of why.
            raise GlmliteError("some values are missing, so the result is too. Add na.rm = TRUE.")
        values = values[~missing]
    if not len(values):
        raise GlmliteError("there are no values to sum up.")
    return np.array(statistic(values), ndmin=1)


def _like(x: Operand, values: Floats) -> Operand:
    """A summary of dates is a date."""
    return Counted(values, x.unit) if isinstance(x, Counted) else values


def _variance(x: Floats) -> float:
    return float(np.var(x, ddof=1)) if len(x) > 1 else np.nan


def quantiles(x: Floats, probs: Floats) -> Floats:
    """R's default quantiles, to the last bit, since `cut` compares the data with them."""
    ordered = np.sort(x)
    position = 1 + (len(x) - 1) * probs
    share = position - np.floor(position)
    below, above = ordered[np.floor(position).astype(np.intp) - 1], ordered[np.ceil(position).astype(np.intp) - 1]
    return np.where(below == above, below, (1 - share) * below + share * above)


@function("mean", role="summary")
def mean(x: Operand, trim: float = 0, na_rm: bool = False) -> Operand:
    def trimmed_mean(values: Floats) -> Any:
        if trim >= 0.5:
            return np.median(values)
        if (cut := int(len(values) * max(trim, 0))) > 0:
            values = np.sort(values)[cut:-cut]
        return values.mean(dtype=np.longdouble).astype(np.float64)

    return _like(x, _summary(trimmed_mean, x, na_rm))


@function("weighted.mean", role="summary")
def weighted_mean(x: Floats, w: Floats, na_rm: bool = False) -> Floats:
    if len(x) != len(w):
        raise GlmliteError("x and w must have the same length.")
    return _summary(lambda values: values @ w[~np.isnan(x)] / w[~np.isnan(x)].sum(), x, na_rm)


@function("median", role="summary")
def median(x: Operand, na_rm: bool = False) -> Operand:
    return _like(x, _summary(np.median, x, na_rm))


@function("var", role="summary")
def var(x: Operand, *, na_rm: bool = False) -> Floats:
    return _summary(_variance, x, na_rm)


@function("sd", role="summary")
def sd(x: Operand, na_rm: bool = False) -> Floats:
    return np.sqrt(var(x, na_rm=na_rm))


@function("mad", role="summary")
def mad(x: Operand, *, na_rm: bool = False) -> Floats:
    return _MAD_OF_THE_NORMAL * _summary(lambda values: np.median(np.abs(values - np.median(values))), x, na_rm)


@function("quantile", role="summary")
def quantile(x: Operand, probs: Floats | None = None, na_rm: bool = False, names: bool = True) -> Floats:
    wanted = np.linspace(0, 1, 5) if probs is None else probs
    if not ((wanted >= 0) & (wanted <= 1 + 1e-14)).all():
        raise GlmliteError("probs must be from 0 to 1.")
    return _summary(lambda values: quantiles(values, np.minimum(wanted, 1)), x, na_rm)


@function("IQR", role="summary")
def iqr(x: Operand, na_rm: bool = False) -> Floats:
    return np.diff(quantile(x, np.array([0.25, 0.75]), na_rm))


def _enter_over_dots(name: str, statistic: Callable[[Floats], Any]) -> None:
    @function(name, role="summary")
    def run(x: Operand, *others: Operand, na_rm: bool = False) -> Operand:
        values = combine(x, *others)
        return _like(values, _summary(statistic, values, na_rm))


_enter_over_dots("min", np.min)
_enter_over_dots("max", np.max)
_enter_over_dots("sum", np.sum)
_enter_over_dots("range", lambda values: np.array([values.min(), values.max()]))


@function("length", "NROW", role="summary")
def length(x: Operand) -> Counted:
    return Counted(np.array([float(len(x))]), "integer")


@function("levels", role="summary")
def levels(x: Operand) -> Factor:
    if not isinstance(x, Factor) or x.kind == "logical":
        raise GlmliteError("only a factor has levels. Use factor() first.")
    return text(x.levels)


@function("nlevels", role="summary")
def nlevels(x: Operand) -> Counted:
    return length(levels(x))


@function("unique", role="summary")
def unique(x: Operand) -> Operand:
    repeated = pd.Index(x.codes if isinstance(x, Factor) else numbers(x)).duplicated()
    distinct: Operand = take(x, np.flatnonzero(~repeated))
    return distinct


@function("sort", role="summary")
def sort(x: Operand, decreasing: bool = False) -> Operand:
    present = take(x, np.flatnonzero(~is_missing(x)))
    order = np.argsort(present.codes if isinstance(present, Factor) else numbers(present))
    ordered: Operand = take(present, order[::-1] if decreasing else order)
    return ordered
