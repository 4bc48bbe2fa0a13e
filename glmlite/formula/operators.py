"""R's operators on vectors, with its recycling and missing values."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import GlmliteError, warn
from glmlite.formula.collation import collation_key
from glmlite.formula.convert import parse_times
from glmlite.formula.values import (
    Columns,
    Counted,
    Factor,
    Operand,
    as_logical,
    as_text,
    is_kind,
    is_missing,
    is_number,
    logical,
    numbers,
    sample,
    take,
)


def stretched(value: Operand, length: int) -> Any:
    """The value repeated or cut to a length."""
    if len(value) == length:
        return value
    if not len(value):
        raise GlmliteError("a vector has no values.")
    return take(value, np.arange(length) % len(value))


def recycled(*values: Operand) -> list[Any]:
    """The values at one length, but for single ones, which NumPy broadcasts."""
    lengths = set(map(len, values))
    if len(lengths - {1}) <= 1:
        return list(values)
    length = 0 if 0 in lengths else max(lengths)
    if length and any(length % other for other in lengths):
        warn(f"A vector of {min(lengths - {1})} values was recycled over {length}, which is not a multiple of it.")
    return [stretched(value, length) for value in values]


def elementwise(function: Callable[..., Any], *values: Operand) -> Floats | Columns:
    """A function of numbers applied to vectors or matrices."""
    matrices = [value for value in values if isinstance(value, Columns)]
    if len({len(matrix.names) for matrix in matrices}) > 1:
        raise GlmliteError("the matrices have different numbers of columns.")
    result: Floats = function(*(x.values if isinstance(x, Columns) else numbers(x) for x in recycled(*values)))
    return Columns(result, matrices[0].names) if matrices else result


def power(base: Floats, exponent: Floats) -> Floats:
    if exponent.shape != (1,):
        return base**exponent
    # NumPy has fast paths for a scalar exponent, but none for a cube.
    return base * base * base if exponent[0] == 3 else base ** float(exponent[0])


def _floor_divide(x: Floats, y: Floats) -> Floats:
    return np.where(np.isinf(x), x / y, np.floor_divide(x, y))


def _is_labelled(value: Operand) -> bool:
    return is_kind(value, "text", "factor", "ordered")


def _is_time(value: Operand) -> bool:
    return isinstance(value, Counted) and value.unit != "integer"


def _on_time_scale(value: Any, time: Any) -> Operand:
    if _is_labelled(value):
        value = parse_times(value)
    return value.in_unit(time.unit) if _is_time(value) else value  # type: ignore[no-any-return]


def _comparable(x: Operand, y: Operand) -> tuple[Operand, Operand]:
    """Dates and times on one scale. Numbers never equal words, and R would not say so."""
    if _is_time(x):
        return x, _on_time_scale(y, x)
    if _is_time(y):
        return _on_time_scale(x, y), y
    if _is_labelled(x) != _is_labelled(y):
        labelled, other = (x, y) if _is_labelled(x) else (y, x)
        levels = as_text(labelled).levels
        if levels and not isinstance(other, Factor) and not any(map(is_number, levels)) and not is_missing(other).all():
            raise GlmliteError(f"numbers are compared with the text {sample(levels)}.")
    return x, y


def _shift(function: Callable[..., Any], x: Operand, y: Operand) -> Floats | Columns:
    return elementwise(function, *(_comparable(x, y) if _is_time(x) and _is_time(y) else (x, y)))


def _compare(relation: Callable[[Any, Any], Any], x: Operand, y: Operand) -> Factor:
    x, y = recycled(*_comparable(x, y))
    if not _is_labelled(x) and not _is_labelled(y):
        return logical(relation(numbers(x), numbers(y)), is_missing(x) | is_missing(y))
    left, right = as_text(x), as_text(y)
    scale = list(dict.fromkeys(left.levels + right.levels))
    if relation not in (operator.eq, operator.ne):
        scale = _scale(x, y, scale)
    return logical(relation(left.codes_in(scale), right.codes_in(scale)), is_missing(x) | is_missing(y))


def _scale(x: Operand, y: Operand, labels: list[str]) -> list[str]:
    """The order in which `<` takes the labels of `x` and `y`."""
    for side in (x, y):
        if isinstance(side, Factor) and side.ordered:
            if strangers := sorted(set(labels) - set(side.levels)):
                raise GlmliteError(f"{sample(strangers)} is not among the levels {sample(side.levels, 10)}.")
            return list(side.levels)
    if is_kind(x, "factor") or is_kind(y, "factor"):
        raise GlmliteError("a factor's levels have no order. Use ordered(), or %in% with the levels that you mean.")
    if not all(is_kind(side, "text") or is_missing(side).all() for side in (x, y)):
        numbers(x if is_kind(x, "text") else y)  # refuses the text, and quotes it
    return sorted(labels, key=collation_key)


def is_in(x: Operand, table: Operand) -> Factor:
    x, table = _comparable(x, table)
    if _is_labelled(x) or _is_labelled(table):
        labels, wanted = as_text(x), set(as_text(table).drop_unused().levels)
        found = np.array([level in wanted for level in labels.levels], np.bool_)
        return logical(labels.per_row(found, is_missing(table).any()))
    return logical(np.isin(numbers(x), numbers(table)) | (is_missing(x) & is_missing(table).any()))


def _connect(deciding: bool, x: Operand, y: Operand) -> Factor:
    """`|` if TRUE decides the result whatever the other side is, and `&` if FALSE does."""
    left, right = (value.codes for value in recycled(as_logical(x), as_logical(y)))
    decided = (left == deciding) | (right == deciding)
    return logical(decided == deciding, ~decided & ((left < 0) | (right < 0)))


def _connect_scalars(deciding: bool, x: Operand, y: Operand) -> Factor:
    if len(x) != 1 or len(y) != 1:
        raise GlmliteError("&& and || take single values. Row by row they are & and |.")
    return _connect(deciding, x, y)


def negate(x: Operand) -> Factor:
    return logical(as_logical(x).codes == 0, is_missing(x))


def subscript(x: Operand, *subscripts: Operand | None) -> Operand:
    """`x[i]`, or `x[i, j]` of a matrix."""
    if len(subscripts) == 2 and isinstance(x, np.ndarray):  # scale(x) is a matrix in R
        x = Columns(x[None], ("",))
    if len(subscripts) != (2 if isinstance(x, Columns) else 1):
        raise GlmliteError("a vector is indexed as x[i], and a matrix as x[, j].")
    if isinstance(x, Columns):
        chosen = _positions(subscripts[1], len(x.names))
        if not len(chosen):
            raise GlmliteError("no column is selected.")
        x = x.values[chosen[0]] if len(chosen) == 1 else Columns(x.values[chosen], tuple(x.names[j] for j in chosen))
    selected: Operand = take(x, _positions(subscripts[0], len(x)))
    return selected


def _positions(index: Operand | None, length: int) -> Any:
    if index is None:
        return np.arange(length)
    if is_missing(index).any():
        raise GlmliteError("the index has missing values. Leave them out with & !is.na().")
    if is_kind(index, "logical"):
        return np.flatnonzero(stretched(index, length).codes)
    numbered = np.trunc(numbers(index))
    if (np.abs(numbered) > length).any() or ((numbered < 0).any() and (numbered > 0).any()):
        raise GlmliteError(f"an index must be from 1 to {length}, or else all negative to leave entries out.")
    positions = np.abs(numbered[numbered != 0]).astype(np.intp) - 1
    return np.delete(np.arange(length), positions) if (numbered < 0).any() else positions


UNARY: dict[str, Callable[[Operand], Operand]] = {
    "-": partial(elementwise, np.negative),
    "+": partial(elementwise, np.positive),
    "!": negate,
}
BINARY: dict[str, Callable[[Operand, Operand], Operand]] = {
    "+": partial(_shift, np.add),
    "-": partial(_shift, np.subtract),
    "*": partial(elementwise, np.multiply),
    "/": partial(elementwise, np.divide),
    "^": partial(elementwise, power),
    "%%": partial(elementwise, np.mod),
    "%/%": partial(elementwise, _floor_divide),
    "==": partial(_compare, operator.eq),
    "!=": partial(_compare, operator.ne),
    "<": partial(_compare, operator.lt),
    "<=": partial(_compare, operator.le),
    ">": partial(_compare, operator.gt),
    ">=": partial(_compare, operator.ge),
    "%in%": is_in,
    "&": partial(_connect, False),
    "|": partial(_connect, True),
    "&&": partial(_connect_scalars, False),
    "||": partial(_connect_scalars, True),
}
