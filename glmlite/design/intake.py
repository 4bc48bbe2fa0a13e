"""Snapshots of the tables that users pass, whatever library holds them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from glmlite.errors import GlmliteError

_ALWAYS_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


class Snapshot(NamedTuple):
    """Columns by key, out of reach of any later change to the user's table."""

    columns: Any
    keys: list[Any]
    n_rows: int
    labels: pd.Index | None = None  # of the rows


def snapshot(data: Any) -> Snapshot:
    if isinstance(data, pd.DataFrame):
        frame = data.copy(deep=not (_ALWAYS_COPIES_ON_WRITE or pd.options.mode.copy_on_write is True))
        index = frame.index
        return Snapshot(frame, frame.columns.tolist(), len(index), index)
    if isinstance(data, Mapping):
        return _of_mapping(data)
    if isinstance(data, pd.Series):  # one row of a frame
        return _of_mapping(data.to_dict())._replace(labels=None if data.name is None else pd.Index([data.name]))
    is_records = isinstance(data, list) and all(isinstance(row, Mapping) for row in data)
    if is_records or (isinstance(data, np.ndarray) and data.dtype.names):
        return snapshot(pd.DataFrame(data, copy=True))
    return _of_other_library(data)


def copied(column: Any) -> Any:
    """A column, or a constant, that its owner's later changes do not touch."""
    if isinstance(column, list | np.ndarray | pd.Series | pd.DataFrame | pd.api.extensions.ExtensionArray):
        return column.copy()
    return column.clone() if type(column).__module__.startswith("polars") else column


def _of_mapping(data: Mapping[Any, Any]) -> Snapshot:
    columns = {key: copied(column) for key, column in data.items()}
    lengths = {key: _length(key, column) for key, column in columns.items()}
    n_rows = next((length for length in lengths.values() if length is not None), min(len(columns), 1))
    index = None
    for key, length in lengths.items():
        if length is None:
            columns[key] = [columns[key]] * n_rows
        elif length != n_rows:
            raise GlmliteError(f"The columns differ in length: {key!r} has {length:,} values, not {n_rows:,}.")
        elif isinstance(columns[key], pd.Series):
            index = columns[key].index if index is None else index
            columns[key] = aligned(columns[key], index, f"The column {key!r}")
    return Snapshot(columns, list(columns), n_rows, index)


def _length(key: Any, column: Any) -> int | None:
    """None for a single value, which stands for every row."""
    if isinstance(column, list):
        return len(column)
    if pd.api.types.is_scalar(column):
        return None
    if isinstance(column, set | Mapping) or not hasattr(column, "__len__") or getattr(column, "ndim", 1) == 0:
        raise GlmliteError(f"The column {key!r} is a {type(column).__name__}. Give a list, an array or a Series.")
    return len(column)


def aligned(series: pd.Series, index: pd.Index, description: str) -> pd.Series:
    """A Series in the order of a table's rows: by position if their indexes are equal, else by label."""
    if series.index.equals(index):
        return series
    cure = "Give it the data's index, or pass .to_numpy() to go by position."
    if not series.index.is_unique or series.index.nlevels != index.nlevels:
        raise GlmliteError(f"{description} is a Series whose labels cannot be matched with the data's. {cure}")
    positions = series.index.get_indexer(index)
    if (positions < 0).any():
        absent = index[positions < 0].tolist()[0]
        raise GlmliteError(f"{description} is a Series that lacks the data's row label {absent!r}. {cure}")
    return series.iloc[positions]


@dataclass(frozen=True)
class _NativeColumns:
    frame: Any

    def __getitem__(self, name: Any) -> Any:
        return self.frame.get_column(name).to_native()


def _of_other_library(data: Any) -> Snapshot:
    import narwhals as nw

    is_dask = hasattr(type(data), "npartitions")  # of which narwhals would warn
    try:
        frame = None if is_dask else nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise GlmliteError(f"The data's column names repeat. {error}") from None
    if is_dask or isinstance(frame, nw.LazyFrame):
        raise GlmliteError("This takes a table in memory, not a lazy one. Call its .collect() or .compute() first.")
    if not isinstance(frame, nw.DataFrame):
        cure = " Read the file first, with pandas.read_csv." if isinstance(data, str) else ""
        raise GlmliteError(
            f"data must be a pandas, Polars or Arrow table, or a dict of columns, not a {type(data).__name__}.{cure}"
        )
    return Snapshot(_NativeColumns(frame.clone()), frame.columns, len(frame))
