"""The regression tables of *An Introduction to Statistical Learning* (2nd edition), computed from the data."""

from __future__ import annotations  # only pandas' stubs let a Series or an Index take a type

import inspect
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from glmlite.errors import GlmliteError
from glmlite.formatting import Code, Grid, Part, Sentences, Table
from glmlite.islr.book import ENTRIES, NOT_REGRESSION, Cell, Entry

__all__ = ["BookTable", "table", "tables"]

_SMALLEST_PRINTED_P = 0.0001


@dataclass(frozen=True, eq=False, kw_only=True)
class BookTable(Table):
    """A table with the book's labels and digits. `.table` holds the unrounded values."""

    code: str
    """A script that leaves these values in the variable `table`."""
    entry: Entry

    def parts(self) -> Sequence[Part]:
        rows, columns = map(range, self.table.shape)
        cells = [[self._cell((row, column)) for row in rows] for column in columns]
        grid = Grid(self.entry.columns, cells, self.entry.rows, () if self.entry.decimals else columns)
        if self.table.index.nlevels > 1:
            grid = _in_panels(grid, self.table.index.get_level_values(0))
        notes = [Sentences(note) for note in (self.entry.note, *map(self._correction, self.entry.misprints)) if note]
        return [self.heading, "", grid, "", *notes, *([""] if notes else []), Code(self.code, "python")]

    def _cell(self, cell: Cell, more_decimals: int = 0) -> str:
        row, column = cell
        value = self.table.to_numpy()[cell]
        if isinstance(value, str):
            return value
        if self.entry.upper_triangle and row > column:
            return ""
        decimals = self.entry.odd_decimals.get(cell, self.entry.decimals[column])
        if self.entry.columns[column] == "p-value" and decimals >= 4 and value < _SMALLEST_PRINTED_P:
            return f"<{_SMALLEST_PRINTED_P}"
        return f"{value:.{decimals + more_decimals}f}"

    def _correction(self, cell: Cell) -> str:
        where = f"{self.entry.rows[cell[0]]}, {self.entry.columns[cell[1]]}"
        return f"{where}: the book prints {self.entry.misprints[cell]}; the value is {self._cell(cell, 3)}."


def table(number: str) -> BookTable:
    """Compute the book's table of this number, such as `"4.3"`. `tables()` lists them."""
    if not isinstance(number, str):
        raise GlmliteError(f'Give the number as text, as in table("{number}"): as numbers, 4.1 and 4.10 are the same.')
    if number not in ENTRIES:
        reason = NOT_REGRESSION.get(number, "is not among the book's regression tables")
        raise GlmliteError(f"Table {number} {reason}. These can be computed: {', '.join(ENTRIES)}.")
    entry = ENTRIES[number]
    values = entry.recipe()
    panels = [values.index.get_level_values(0)] if values.index.nlevels > 1 else []
    rows = pd.MultiIndex.from_arrays([*panels, pd.Index(entry.rows)]) if panels else pd.Index(entry.rows)
    labelled = values.set_axis(rows).set_axis(pd.Index(entry.columns), axis="columns")
    heading = f"Table {number}. {entry.data}: {entry.title}"
    return BookTable(labelled, heading, code=_as_script(entry.recipe), entry=entry)


def tables() -> pd.DataFrame:
    """The tables that `table` computes, by number, with the data and subject of each."""
    rows = [(entry.data, entry.title) for entry in ENTRIES.values()]
    return pd.DataFrame(rows, pd.Index(list(ENTRIES), name="table"), ["data", "title"])


def _in_panels(grid: Grid, panels: pd.Index[str]) -> Grid:
    """The grid with each panel's name beside its first row."""
    names = ["" if again else name for name, again in zip(panels, panels.duplicated(), strict=True)]
    return Grid(["", *grid.headers], [grid.row_labels, *grid.columns], names, left_aligned=[0])


def _as_script(recipe: Callable[[], pd.DataFrame]) -> str:
    """The recipe's own source as a script, so that what is shown is what was run."""
    body = textwrap.dedent(inspect.getsource(recipe).partition("\n")[2]).replace("return ", "table = ").rstrip()
    used = sorted(set(re.findall(r"\b(datasets|glm|lm)\b", body)))
    imports = ["import pandas as pd"] if "pd." in body else []
    return "\n".join([*imports, f"from glmlite import {', '.join(used)}", body])
