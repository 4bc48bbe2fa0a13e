"""Functions that build, choose between and convert vectors."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import GlmliteError, warn
from glmlite.formula.convert import parse_times
from glmlite.formula.functions.registry import Argument, check_length, check_width, function
from glmlite.formula.operators import BINARY, is_in, recycled, stretched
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
    text,
)

_FUZZ = 1e-10  # lets seq(0, 1, 0.1) reach 1


@function("I", "offset", "unname")
def identity(x: Operand) -> Operand:
    return x


@function("c")
def _c(*values: Operand | None, arguments: Sequence[Argument], max_length: int) -> Operand:
    present = [value for value in values if value is not None]
    check_length(sum(map(len, present)), 2 * max_length)
    return combine(*present)


def combine(*values: Operand) -> Operand:
    """The values end to end, in the most general of their types."""
    if len(values) == 1 and not isinstance(values[0], Columns):
        return values[0]
    if any(is_kind(value, "text") for value in values):
        parts = [as_text(value) for value in values]
        joined = text([level for part in parts for level in part.levels])
        return joined.with_codes(np.concatenate([part.codes_in(joined.levels) for part in parts]))
    flat = np.concatenate([np.empty(0), *(v.values.ravel() if isinstance(v, Columns) else _coded(v) for v in values)])
    if all(is_kind(value, "logical") for value in values):
        return as_logical(flat)
    units = {value.unit if isinstance(value, Counted) else None for value in values}
    return Counted(flat, unit) if len(units) == 1 and (unit := units.pop()) else flat


def _coded(value: Operand) -> Floats:
    """The value as numbers, where a factor counts its levels from 1."""
    if isinstance(value, Factor) and value.kind in ("factor", "ordered"):
        return np.where(value.codes < 0, np.nan, value.codes + 1.0)
    return numbers(value)


@function("cbind")
def cbind(*values: Operand, arguments: Sequence[Argument]) -> Columns:
    if not values:
        raise GlmliteError("there is nothing to bind.")
    names: list[str] = []
    for value, (keyword, expr) in zip(values, arguments, strict=True):
        names += value.names if isinstance(value, Columns) else [keyword or getattr(expr, "name", "")]
    check_width(len(names))
    blocks = [value.values if isinstance(value, Columns) else _coded(value)[None] for value in recycled(*values)]
    length = np.broadcast_shapes(*(block.shape[1:] for block in blocks))
    return Columns(np.vstack([np.broadcast_to(block, (len(block), *length)) for block in blocks]), tuple(names))


@function("matrix")
def matrix(data: Floats, nrow: int | None = None, ncol: int | None = None, byrow: bool = False) -> Columns:
    n_rows = nrow or -(-len(data) // (ncol or 1))
    if n_rows < 1 or not len(data) or len(data) % n_rows or (ncol and n_rows * ncol != len(data)):
        raise GlmliteError(f"{len(data)} values do not fill a matrix of that shape.")
    values = data.reshape(n_rows, -1).T if byrow else data.reshape(-1, n_rows)
    return Columns(values, ("",) * len(values))


@function("rowSums")
def row_sums(x: Operand, na_rm: bool = False) -> Floats:
    if not isinstance(x, Columns):
        raise GlmliteError("a matrix is needed, such as cbind(a, b).")
    sums: Floats = (np.nansum if na_rm else np.sum)(x.values, axis=0)
    return sums


@function("rowMeans")
def row_means(x: Operand, na_rm: bool = False) -> Floats:
    sums = row_sums(x, na_rm)
    return sums / np.count_nonzero(~np.isnan(x.values), axis=0) if isinstance(x, Columns) else sums


def colon(start: Operand, stop: Operand, max_length: int) -> Operand:
    """`1:5`, or the cells of two factors."""
    if isinstance(start, Factor) and isinstance(stop, Factor) and "logical" not in (start.kind, stop.kind):
        check_length(len(start.levels) * len(stop.levels), max_length)
        return cross(recycled(start, stop), ":", first_fastest=False)
    if len(start) != 1 or len(stop) != 1:
        raise GlmliteError("inside a function, a:b counts from one number to another. A product is written a * b.")
    return seq(numbers(start)[0], numbers(stop)[0], max_length=max_length)


def cross(factors: Sequence[Factor], separator: str, first_fastest: bool) -> Factor:
    """The factor whose levels are all the combinations of these factors'."""

    def pair(a: Factor, b: Factor) -> Factor:
        if first_fastest:
            codes = a.codes + b.codes.astype(np.intp) * len(a.levels)
            levels = tuple(f"{i}{separator}{j}" for j in b.levels for i in a.levels)
        else:
            codes = a.codes.astype(np.intp) * len(b.levels) + b.codes
            levels = tuple(f"{i}{separator}{j}" for i in a.levels for j in b.levels)
        return Factor(np.where((a.codes < 0) | (b.codes < 0), -1, codes), levels)

    cells = reduce(pair, factors)
    if len(set(cells.levels)) < len(cells.levels):
        raise GlmliteError(f"different combinations get the same label. Use another sep than {separator!r}.")
    return cells


@function("seq", "seq.int")
def seq(
    from_: float | None = None,
    to: float | None = None,
    by: float | None = None,
    length_out: int | None = None,
    *,
    max_length: int,
) -> Operand:
    if length_out is not None:
        if length_out < 0 or None not in (from_, to, by):
            raise GlmliteError("give at most three of from, to, by and length.out, which cannot be negative.")
        check_length(length_out, max_length)
        if from_ is not None and to is not None:
            return np.linspace(from_, to, length_out)
        steps = (1.0 if by is None else by) * np.arange(length_out)
        return to - steps[::-1] if to is not None else (1 if from_ is None else from_) + steps
    start = 1.0 if from_ is None or to is None else from_
    stop = to if to is not None else 1.0 if from_ is None else from_
    step = by if by is not None else 1.0 if stop >= start else -1.0
    if not np.isfinite([start, stop, step]).all() or (stop - start) * step < 0 or step == 0:
        raise GlmliteError(f"steps of {step:g} do not lead from {start:g} to {stop:g}.")
    length = np.floor((stop - start) / step + _FUZZ) + 1
    check_length(length, max_length)
    values = (np.minimum if step > 0 else np.maximum)(start + step * np.arange(length), stop)
    return Counted(values, "integer") if by is None and start == round(start) else values


@function("seq_len")
def seq_len(length_out: int, *, max_length: int) -> Operand:
    return seq(length_out=length_out, max_length=max_length)


@function("rep")
def rep(x: Operand, times: Floats | None = None, *, each: int = 1, max_length: int) -> Operand:
    counts = np.ones(1) if times is None else np.trunc(times)
    if each < 0 or not (counts >= 0).all() or len(counts) not in (1, len(x) * each):
        raise GlmliteError("times must be one count, or a count for each value.")
    check_length(float(len(x) * each * max(counts[0], 1) if len(counts) == 1 else counts.sum()), max_length)
    rows = np.arange(len(x)).repeat(each)
    if len(counts) != 1:
        rows = rows.repeat(counts.astype(np.intp))
    repeated: Operand = take(x, np.tile(rows, int(counts[0])) if len(counts) == 1 and len(rows) else rows)
    return repeated


@function("rev", role="summary")
def rev(x: Operand) -> Operand:
    backwards: Operand = take(x, slice(None, None, -1))
    return backwards


@function("ifelse")
def ifelse(test: Operand, yes: Operand, no: Operand) -> Operand:
    truth = as_logical(test).codes
    yes, no = (value if len(value) == 1 else stretched(value, len(truth)) for value in (yes, no))
    if is_kind(yes, "text") or is_kind(no, "text"):
        # R would give a factor's codes here, which nobody means.
        if_true, if_false = as_text(yes), as_text(no)
        both = text(if_true.levels + if_false.levels)
        codes = np.where(truth > 0, if_true.codes_in(both.levels), if_false.codes_in(both.levels))
        return both.with_codes(np.where(truth < 0, -1, codes))
    chosen = np.where(truth > 0, _coded(yes), _coded(no))
    chosen[truth < 0] = np.nan
    return as_logical(chosen) if is_kind(yes, "logical") and is_kind(no, "logical") else chosen


@function("is.na")
def is_na(x: Operand) -> Factor:
    return logical(is_missing(x))


@function("complete.cases")
def complete_cases(x: Operand, *others: Operand) -> Factor:
    return logical(~reduce(np.logical_or, map(is_missing, recycled(x, *others))))


@function("is.finite")
def is_finite(x: Floats) -> Factor:
    return logical(np.isfinite(x))


@function("xor")
def xor(x: Operand, y: Operand) -> Operand:
    return BINARY["!="](as_logical(x), as_logical(y))


@function("is.element")
def is_element(el: Operand, table: Operand) -> Factor:
    return is_in(el, table)


@function("as.numeric", "as.double")
def as_numeric(x: Operand) -> Floats:
    if not isinstance(x, Factor) or x.kind != "text":
        return _coded(x)
    present = x.drop_unused()
    if words := [level for level in present.levels if not is_number(level) and level.strip() not in ("", "NA")]:
        warn(f"NAs introduced by coercion: {sample(words)} cannot be read as numbers, and count as missing.")
    values: Floats = x.per_row([float(level) if is_number(level) else np.nan for level in x.levels], np.nan)
    return values


@function("as.integer")
def as_integer(x: Operand) -> Counted:
    values = np.trunc(as_numeric(x))
    return Counted(np.where(np.abs(values) < 2**31, values, np.nan), "integer")


@function("as.vector")
def as_vector(x: Operand) -> Operand:
    return as_text(x) if is_kind(x, "factor", "ordered") else combine(x)


@function("as.logical")
def _as_logical(x: Operand) -> Factor:
    if isinstance(x, Factor) and x.kind != "logical":
        truth = dict.fromkeys(["TRUE", "True", "true", "T"], 1.0) | dict.fromkeys(["FALSE", "False", "false", "F"], 0.0)
        x = x.per_row([truth.get(level, np.nan) for level in x.levels], np.nan)
    return as_logical(x)


@function("as.POSIXct")
def as_time(x: Operand, tz: str = "UTC", format_: str = "ISO8601") -> Counted:
    if tz not in ("UTC", "GMT"):
        raise GlmliteError('only tz = "UTC" is known. Convert other zones with pandas.')
    if isinstance(x, Factor):
        return parse_times(x, format_)
    return x.in_unit("seconds") if isinstance(x, Counted) else Counted(numbers(x), "seconds")


@function("as.Date")
def as_date(x: Operand, format_: str = "ISO8601") -> Counted:
    if isinstance(x, Factor | Counted):
        x = (parse_times(x, format_) if isinstance(x, Factor) else x).in_unit("days")
    return Counted(np.floor(numbers(x)), "days")
