"""The user's table, as columns of R values."""

from collections import Counter
from collections.abc import Iterable
from copy import copy, deepcopy
from typing import Any

import numpy as np
import pandas as pd

from glmlite.arrays import Bools, Ints
from glmlite.design.intake import Snapshot, snapshot
from glmlite.design.messy import why_absent
from glmlite.errors import GlmliteError
from glmlite.formula.convert import missing_in, to_pandas, to_value
from glmlite.formula.values import Columns, Operand, Value, is_missing, plain, take


class Table:
    """A snapshot of a table. Each column is converted when it is first read."""

    def __init__(self, source: Snapshot) -> None:
        self.names = tuple(map(str, source.keys))
        self.n_rows = source.n_rows
        self._index = source.labels
        self._source = source.columns
        self._keys = dict(zip(self.names, source.keys, strict=True))
        self._positions: Ints | None = None  # of this table's rows in the source
        self._step = 1  # between the source's rows
        self._values: dict[str, Operand] = {}
        self._replaced: frozenset[str] = frozenset()
        self.left_out: frozenset[str] = frozenset()

    @staticmethod
    def of(data: Any) -> Table:
        """A pandas, Polars or Arrow table or a dict of columns."""
        return data if isinstance(data, Table) else Table(snapshot(data))

    @property
    def index(self) -> pd.Index:
        if self._index is None:
            self._index = pd.RangeIndex(self.n_rows)
        return self._index

    def __contains__(self, name: object) -> bool:
        return name in self._keys

    def column(self, name: str) -> Value:
        return plain(self.read(name))

    def read(self, name: str) -> Operand:
        """The column, still knowing whether its numbers are integers, dates or times."""
        if name not in self._values:
            self._check_name(name)
            try:
                value = to_value(self._raw(name))
            except GlmliteError as error:
                raise GlmliteError(f"The column {name!r} cannot be used: {error}") from None
            self._values[name] = value if self._positions is None else take(value, self._positions)
        return self._values[name]

    def where_missing(self, name: str) -> Bools:
        if name in self._values:
            return is_missing(self._values[name])
        self._check_name(name)
        missing = missing_in(self._raw(name))
        return missing if self._positions is None else missing[self._positions]

    def _raw(self, name: str) -> Any:
        column = self._source[self._keys[name]]
        return column if self._step == 1 else getattr(column, "iloc", column)[:: self._step]

    def _check_name(self, name: str) -> None:
        if name in self.left_out:
            raise GlmliteError(
                f"A pickled fit keeps only its model's columns, and not {name!r}. Refit with fit.update(data=...)."
            )
        if name not in self._keys:
            frame = self._source if isinstance(self._source, pd.DataFrame) else None
            raise GlmliteError(f"The data has no column {name!r}.{why_absent(str(name), self.names, frame)}")
        if len(self._keys) < len(self.names) and (count := Counter(self.names)[name]) > 1:
            raise GlmliteError(f"The data has {count} columns named {name!r}. Rename or drop all but one.")

    def describe_row(self, position: int) -> str:
        """A row for a message: its number from 1, and its label if it has one of its own."""
        label = self.index[position : position + 1].tolist()[0]
        return f"row {position + 1:,}" + ("" if label == position else f" (index {label!r})")

    def take(self, positions: Ints) -> Table:
        """The rows at these positions, which may repeat."""
        table = copy(self)
        table.n_rows = len(positions)
        table._index = self.index[positions]
        table._positions = positions if self._positions is None else self._positions[positions]
        table._values = {name: take(value, positions) for name, value in self._values.items()}
        return table

    def every(self, step: int) -> Table:
        """Evenly spaced rows, to be read without converting the others."""
        table = self.take(np.arange(0, self.n_rows, step))
        if self._positions is None:
            table._positions, table._step = None, step
        return table

    def keep(self, names: Iterable[str]) -> Table:
        """A table that holds these columns and no trace of the others' values."""
        wanted = set(names)
        values = {name: self.read(name) for name in self.names if name in wanted}
        table = Table(Snapshot(None, list(values), self.n_rows, self._index))
        table._values = deepcopy(values)
        table.left_out = self.left_out | (set(self.names) - wanted)
        return table

    def replace(self, name: str, value: Any) -> Table:
        """The table with another column of this name. A single value stands for every row."""
        column = to_value(value)
        if len(column) not in (1, self.n_rows):
            raise GlmliteError(f"{name!r} has {len(column):,} values for {self.n_rows:,} rows.")
        table = copy(self)
        table.names = self.names if name in self else (*self.names, name)
        table._keys = {name: name} | self._keys
        table._replaced = self._replaced | {name}
        whole = column if len(column) == self.n_rows else take(column, np.zeros(self.n_rows, np.intp))
        table._values = self._values | {name: whole}
        return table

    def to_pandas(self) -> pd.DataFrame:
        """A frame that the caller may change."""
        if not isinstance(self._source, pd.DataFrame):
            return pd.DataFrame({name: self._for_pandas(name) for name in self.names}, index=self.index)
        frame = self._source.copy() if self._positions is None else self._source.take(self._positions)
        for name in self._replaced:
            frame[self._keys[name]] = self._for_pandas(name)
        return frame

    def _for_pandas(self, name: str) -> Any:
        try:
            value = self.read(name)
        except GlmliteError:  # a column of lists is no use to a model, but belongs in the table
            objects = np.fromiter(self._raw(name), object)
            return objects if self._positions is None else objects[self._positions]
        return list(to_pandas(value)) if isinstance(value, Columns) else to_pandas(value)
