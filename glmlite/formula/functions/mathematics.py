"""Functions of numbers, row by row."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from scipy import special

from glmlite.arrays import Floats
from glmlite.errors import warn
from glmlite.formatting import numbers as formatting
from glmlite.formula.functions.registry import function
from glmlite.formula.operators import elementwise
from glmlite.formula.values import Operand, is_missing

_OF_ONE_NUMBER: dict[str, Callable[[Floats], Any]] = {
    "abs": np.abs,
    "sign": np.sign,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "expm1": np.expm1,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "floor": np.floor,
    "ceiling": np.ceil,
    "trunc": np.trunc,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "sinpi": lambda x: special.sindg(180 * x),
    "cospi": lambda x: special.cosdg(180 * x),
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
    "gamma": special.gamma,
    "lgamma": special.gammaln,
    "factorial": lambda x: special.gamma(x + 1),
    "lfactorial": lambda x: special.gammaln(x + 1),
    "plogis": special.expit,
    "qlogis": special.logit,
    "pnorm": special.ndtr,
    "qnorm": special.ndtri,
}


def _apply(name: str, compute: Callable[[Floats], Any], x: Operand) -> Operand:
    result = elementwise(compute, x)
    if (undefined := is_missing(result)).any() and (count := np.count_nonzero(undefined & ~is_missing(x))):
        warn(f"NaNs produced: {name}() is not defined for {count:,} of its values, which count as missing.")
    return result


def _enter(name: str, compute: Callable[[Floats], Any]) -> None:
    @function(name)
    def run(x: Operand) -> Operand:
        return _apply(name, compute, x)


for _name, _compute in _OF_ONE_NUMBER.items():
    _enter(_name, _compute)


@function("log", "logb")
def log(x: Operand, base: Floats | None = None) -> Operand:
    if base is None:
        return _apply("log", np.log, x)
    if base.tolist()[:2] in ([2], [10]):
        return _apply("log", np.log2 if base[0] == 2 else np.log10, x)
    return elementwise(np.divide, log(x), np.log(base))


@function("atan2")
def atan2(y: Operand, x: Operand) -> Operand:
    return elementwise(np.arctan2, y, x)


def _by_distinct_value(rule: Callable[[float, int], float], digits: int, x: Floats) -> Floats:
    distinct, positions = np.unique(x, return_inverse=True)
    results = [rule(value, digits) if np.isfinite(value) else value for value in distinct.tolist()]
    return np.array(results, np.float64)[positions].reshape(x.shape)


@function("round")
def round_(x: Operand, digits: int = 0) -> Operand:
    digits = min(max(digits, -308), 308)

    def rounded(values: Floats) -> Floats:
        result = np.round(values, digits)
        if digits:
            # NumPy scales first, which can decide a near tie the wrong way, or overflow.
            doubtful = ~(np.abs(np.abs(values * 10.0**digits) % 1 - 0.5) > 1e-6)
            result[doubtful] = _by_distinct_value(formatting.round_decimals, digits, values[doubtful])
        return result

    return elementwise(rounded, x)


@function("signif")
def signif(x: Operand, digits: int = 6) -> Operand:
    return elementwise(lambda values: _by_distinct_value(formatting.signif, min(max(digits, 1), 22), values), x)


@function("pmin")
def pmin(x: Operand, *others: Operand, na_rm: bool = False) -> Operand:
    return elementwise(lambda *columns: reduce(np.fmin if na_rm else np.minimum, columns), x, *others)


@function("pmax")
def pmax(x: Operand, *others: Operand, na_rm: bool = False) -> Operand:
    return elementwise(lambda *columns: reduce(np.fmax if na_rm else np.maximum, columns), x, *others)
