"""Python's containers to R's values and back."""

import datetime
from collections.abc import Callable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from glmlite.arrays import Bools, Floats, Ints
from glmlite.errors import GlmliteError
from glmlite.formatting.numbers import as_character
from glmlite.formula.values import (
    SECONDS_PER_DAY,
    Columns,
    Counted,
    Factor,
    Operand,
    is_kind,
    is_missing,
    logical,
    numbers,
    plain,
    recode,
    text,
)


def to_value(raw: Any) -> Operand:
    """A scalar, list, array or series of any library as a value. It may share memory with `raw`."""
    if isinstance(raw, pd.Series | pd.Index):
        return _from_numpy(np.asarray(raw.values)) if isinstance(raw.dtype, np.dtype) else _from_extension(raw.array)
    if isinstance(raw, np.ndarray):
        return _from_numpy(raw)
    if isinstance(raw, Factor | Columns | Counted):
        return raw
    if isinstance(raw, list | tuple | range | set | frozenset):
        return _from_objects(list(raw))
    if pd.api.types.is_scalar(raw):
        return _from_objects([raw])
    if isinstance(raw, pd.api.extensions.ExtensionArray):
        return _from_extension(raw)
    if isinstance(raw, pd.DataFrame):
        columns = [numbers(to_value(column)) for _, column in raw.items()]
        return Columns(np.array(columns).reshape(raw.shape[::-1]), tuple(map(str, raw.columns)))
    return _from_other_library(raw)


def missing_in(raw: Any) -> Bools:
    """Where a column is missing. Text is not coded, which for an identifier would take long."""
    if isinstance(raw, pd.Series) and raw.dtype.kind in "OU":
        return raw.isna().to_numpy()
    if hasattr(raw, "is_null") and "string" in str(getattr(raw, "dtype", None) or raw.type).lower():
        return np.asarray(raw.is_null())
    return is_missing(to_value(raw))


def to_python(value: Operand) -> Any:
    """A value as NumPy or pandas holds it."""
    value = plain(value)
    if isinstance(value, Columns):
        return value.values.T
    if not isinstance(value, Factor):
        return value
    if value.kind == "logical":
        return numbers(value) if is_missing(value).any() else value.codes > 0
    if value.kind == "text":
        return value.per_row(np.array(value.levels, object), None)
    return pd.Categorical.from_codes(value.codes, pd.Index(value.labels), ordered=value.ordered)


def to_pandas(value: Operand) -> Any:
    """A value as a frame's column, where integers, dates and incomplete logicals have types of their own."""
    if isinstance(value, Counted) and value.unit != "integer":
        return pd.to_datetime(value.in_unit("seconds").values, unit="s").array
    if isinstance(value, Counted) and (np.abs(value.values) < 2**63).all():
        return value.values.astype(np.int64)
    native = to_python(value)
    return pd.array(native, "boolean") if is_kind(value, "logical") and native.dtype.kind == "f" else native


def parse_times(strings: Factor, pattern: str = "ISO8601") -> Counted:
    """The seconds since 1970 that some text spells."""
    try:
        times = pd.to_datetime(list(strings.levels), format=pattern, utc=True)
    except (ValueError, OverflowError) as error:
        example = f"2020-01-31, and {strings.levels[0]!r}" if pattern == "ISO8601" else pattern
        raise GlmliteError(
            f"not all the text reads as dates in the form {example}: {error}".partition("\n")[0]
        ) from None
    return Counted(strings.per_row(numbers(to_value(times)), np.nan), "seconds")


def _from_numpy(array: np.ndarray[Any, Any]) -> Operand:
    kind = array.dtype.kind
    if isinstance(array, np.ma.MaskedArray):
        return _from_objects(array.tolist())
    if array.ndim == 2 and kind in "fiub":
        return Columns(np.ascontiguousarray(array.T, np.float64), ("",) * array.shape[1])
    if array.ndim == 0:
        return _from_numpy(array.reshape(1))
    if array.ndim > 1 or kind in "cV":
        raise GlmliteError(f"an array of type {array.dtype} and shape {array.shape} is neither numbers nor labels.")
    if kind == "f":
        return np.ascontiguousarray(array, np.float64)
    if kind in "iu":
        return Counted(array.astype(np.float64), "integer")
    if kind == "b":
        return logical(array)
    if kind in "mM":
        return _from_times(array)
    return _from_objects(array.astype(str if kind == "S" else object, copy=False))


def _from_times(array: np.ndarray[Any, Any]) -> Operand:
    is_duration = array.dtype.kind == "m"
    is_date = np.datetime_data(array.dtype)[0] in ("Y", "M", "W", "D")
    if is_date:
        array = array.astype(f"{array.dtype.kind}8[s]")
    elapsed = array if is_duration else array - np.datetime64(0, "s")
    seconds: Floats = elapsed / np.timedelta64(1, "s")
    if is_duration:
        return seconds
    return Counted(seconds / SECONDS_PER_DAY, "days") if is_date else Counted(seconds, "seconds")


def _from_extension(array: Any) -> Operand:
    dtype = array.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _from_categories(array.codes, dtype.categories.tolist(), bool(dtype.ordered))
    if isinstance(dtype, pd.StringDtype):
        codes, distinct = array.factorize()
        return text(distinct.tolist(), codes)
    if isinstance(dtype, pd.ArrowDtype):
        return _from_other_library(array.__arrow_array__())
    if isinstance(dtype, pd.DatetimeTZDtype):
        return _from_times(np.asarray(array.tz_convert(None)))
    if isinstance(dtype, pd.SparseDtype):
        return _from_numpy(np.asarray(array))
    if dtype.kind in "fiub":
        return _from_nullable(array.to_numpy(np.float64, na_value=np.nan), dtype.kind)
    codes, distinct = array.factorize()  # periods and intervals
    return _from_categories(*_in_order(codes, distinct), ordered=False)


def _in_order(codes: Ints, distinct: Any) -> tuple[Ints, list[Any]]:
    order = distinct.argsort()
    return recode(codes, np.argsort(order)), list(distinct[order])


def _from_nullable(values: Floats, kind: str) -> Operand:
    if kind == "b":
        return logical(values > 0, np.isnan(values))
    return values if kind == "f" else Counted(values, "integer")


def _from_categories(codes: Ints, categories: list[Any], ordered: bool) -> Factor:
    levels = tuple(categories if set(map(type, categories)) == {str} else map(_spell, categories))
    if len(set(levels)) < len(levels):
        merged = {level: i for i, level in enumerate(dict.fromkeys(levels))}
        return _from_categories(recode(codes, map(merged.__getitem__, levels)), list(merged), ordered)
    return Factor(codes, levels, "ordered" if ordered else "factor", categories)


def _spell(label: Any) -> str:
    if isinstance(label, bool | np.bool_):
        return "TRUE" if label else "FALSE"
    if isinstance(label, datetime.datetime):
        return str(label).removesuffix(" 00:00:00")
    return as_character(label) if isinstance(label, float) else str(label)


def _from_objects(items: Sequence[Any] | np.ndarray[Any, Any]) -> Operand:
    """Python objects, which are typed by what they all are."""
    if isinstance(items, list):
        types = set(map(type, items))
        if types <= {int, float}:
            return _from_nullable(_floats(items), "i" if types == {int} else "f")
        if types == {str}:
            return text(items)
        if types <= {list, tuple, np.ndarray}:
            return _from_numpy(_floats(items))
    objects = items if isinstance(items, np.ndarray) else np.fromiter(items, object, len(items))
    try:
        codes, distinct = pd.factorize(objects)
    except TypeError:
        raise GlmliteError("it holds lists or other containers, not single values.") from None
    types = set(map(type, distinct))
    for base, convert in _OBJECT_KINDS:
        if all(issubclass(kind, base) for kind in types):
            return convert(codes, distinct)
    return text([label if isinstance(label, str) else _spell(label) for label in distinct], codes)


def _floats(items: Any) -> Floats:
    try:
        return np.array(items, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise GlmliteError(f"it is neither a vector nor a matrix of numbers ({error}).") from None


def _spread(codes: Ints, distinct: Any) -> Floats:
    return np.asarray(np.append(_floats(distinct), np.nan).take(codes))


def _seconds(codes: Ints, distinct: Any) -> Counted:
    return Counted(_spread(codes, numbers(to_value(pd.to_datetime(distinct, utc=True)))), "seconds")


def _days(codes: Ints, distinct: Any) -> Counted:
    epoch = datetime.date(1970, 1, 1).toordinal()
    return Counted(_spread(codes, [day.toordinal() - epoch for day in distinct]), "days")


_OBJECT_KINDS: list[tuple[Any, Callable[[Ints, Any], Operand]]] = [
    ((), _spread),  # nothing but missing values
    (bool | np.bool_, lambda codes, distinct: _from_nullable(_spread(codes, distinct), "b")),
    (int | np.integer, lambda codes, distinct: _from_nullable(_spread(codes, distinct), "i")),
    (datetime.timedelta | np.timedelta64, lambda codes, distinct: _spread(codes, to_value(pd.to_timedelta(distinct)))),
    (Real | Decimal | np.bool_, _spread),
    (datetime.datetime | np.datetime64, _seconds),
    (datetime.date, _days),
]


def _from_other_library(raw: Any) -> Operand:
    """A Polars or Arrow column."""
    import narwhals as nw

    if hasattr(raw, "to_pylist"):
        raw = _in_common_arrow_type(raw)
    series = nw.from_native(raw, series_only=True, pass_through=True)
    if not isinstance(series, nw.Series):
        raise GlmliteError(f"a {type(raw).__name__} is not a column of numbers or labels.")
    dtype = series.dtype
    if dtype.is_numeric() or dtype == nw.Boolean:
        kind = "b" if dtype == nw.Boolean else "i" if dtype.is_integer() else "f"
        if series.null_count() or dtype.is_decimal() or dtype == nw.Int128:
            return _from_nullable(series.cast(nw.Float64).to_numpy(), kind)
    elif dtype == nw.Enum:
        return _from_categories(_polars_codes(raw), raw.dtype.categories.to_list(), ordered=False)
    elif dtype in (nw.String, nw.Categorical):
        return _from_polars_text(raw) if series.implementation.is_polars() else _from_arrow_text(raw)
    elif dtype == nw.Date:
        return Counted(series.cast(nw.Int32).cast(nw.Float64).to_numpy(), "days")
    elif isinstance(dtype, nw.Datetime) and dtype.time_zone:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    return _from_numpy(series.to_numpy())


def _in_common_arrow_type(array: Any) -> Any:
    import pyarrow

    chunks = pyarrow.chunked_array([array]) if isinstance(array, pyarrow.Array) else array
    common = {"date64[ms]": "date32", "string_view": "large_string", "halffloat": "float64"}
    return chunks.cast(common[name]) if (name := str(getattr(chunks, "type", ""))) in common else chunks


def _polars_codes(series: Any) -> Ints:
    codes: Ints = series.to_physical().cast(int).fill_null(-1).to_numpy()
    return codes


def _from_polars_text(series: Any) -> Factor:
    """A Categorical sorts as text, because its own order is only that in which labels were met."""
    import polars

    if series.dtype == polars.String:
        distinct = series.unique().drop_nulls().to_list()
        return text(distinct, _polars_codes(series.cast(polars.Enum(distinct))))
    codes, distinct = pd.factorize(_polars_codes(series))
    examples = np.empty(len(distinct), np.intp)  # a row with each code
    examples[codes] = np.arange(len(codes))
    labels = text(series.gather(examples).to_list(), codes)
    return Factor(labels.codes, labels.levels)


def _from_arrow_text(chunks: Any) -> Factor:
    """A dictionary is a factor with its levels in their order."""
    encoded = chunks.dictionary_encode().combine_chunks()
    codes = encoded.indices.cast("int32").fill_null(-1).to_numpy()
    distinct = encoded.dictionary.to_pylist()
    if hasattr(chunks.type, "ordered"):
        return _from_categories(codes, distinct, chunks.type.ordered)
    return text(distinct, codes)
