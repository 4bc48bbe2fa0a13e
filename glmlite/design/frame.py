"""The model frame: a model's variables on the rows that it uses."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.blocks.matrix import Matrix
from glmlite.design.rows import Selection
from glmlite.design.table import Table
from glmlite.formula.values import Value, take

if TYPE_CHECKING:
    from glmlite.design.design import Design


@dataclass(frozen=True, eq=False)
class ModelFrame:
    """`response`, `weights` and `offset` are on the rows used, and may share memory with the table."""

    design: Design
    table: Table
    selection: Selection
    variables: tuple[Value, ...]  # on all the table's rows, so that dropping a row copies no column
    response: Value | None
    weights: Floats | None
    offset: Floats | None
    pads: bool  # whether labelled results have NaN for the incomplete rows

    @property
    def rows(self) -> Ints | None:
        """The positions in the table of the rows used, or None for all."""
        return self.selection.rows

    @property
    def n_missing(self) -> int:
        complete = self.selection.complete
        return 0 if complete is None else len(complete) - self.n_rows

    @property
    def n_rows(self) -> int:
        return self.table.n_rows if self.rows is None else len(self.rows)

    @cached_property
    def index(self) -> pd.Index:
        return self.table.index if self.rows is None else self.table.index[self.rows]

    @cached_property
    def values(self) -> tuple[Value, ...]:
        """Each of the terms' variables on the rows used. One that no term has is NaN."""
        return tuple(on_rows(value, self.rows) for value in self.variables)

    def describe_row(self, i: int) -> str:
        """The i-th row used, for a message."""
        return self.table.describe_row(int(i if self.rows is None else self.rows[i]))

    def matrix(self, rows: slice = slice(None), out: Floats | None = None) -> Matrix:
        """Some rows of the design matrix. `out` is a C-contiguous buffer for the dense columns."""
        if out is None:
            out = np.empty((self.design.layout.n_dense, len(range(self.n_rows)[rows])))
        return self.design.expansion.matrix(self.variables, rows if self.rows is None else self.rows[rows], out)

    def label(self, values: Any, name: Hashable = None, columns: Sequence[Any] | pd.Index | None = None) -> Any:
        """A value for each row used as a Series, or several as a DataFrame, which the user may change."""
        _, chosen, complete = self.selection
        if complete is None or not self.pads:
            index, values = self.index, values.copy(order="K") if isinstance(values, np.ndarray) else values.copy()
        else:
            index = self.table.index if chosen is None else self.table.index[chosen]
            if isinstance(values, np.ndarray) and values.dtype.kind in "US":
                values = values.astype(object)
            values = pd.api.extensions.take(values, np.where(complete, complete.cumsum() - 1, -1), allow_fill=True)
        # A view, so that renaming a result's index does not rename the fit's.
        if values.ndim == 1:
            return pd.Series(values, index.view(), name=name, copy=False)
        return pd.DataFrame(values, index.view(), columns, copy=False)  # type: ignore[arg-type]


def on_rows(value: Any, rows: Ints | None) -> Any:
    return value if rows is None or value is None else take(value, rows)
