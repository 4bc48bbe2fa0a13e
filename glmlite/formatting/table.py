"""Results that are a DataFrame and print as R prints it."""

from __future__ import annotations  # only pandas' stubs let a Series or an Index take a type

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from glmlite.formatting.layout import Grid, justify
from glmlite.formatting.markup import Part, Printable
from glmlite.formatting.numbers import DEFAULT_DIGITS, Number, as_character, format_numbers, nan_as_na
from glmlite.formatting.statistics import anova_parts


@dataclass(frozen=True, eq=False)
class Table(Printable):
    """A DataFrame, held unrounded in `.table`, that prints as R prints a data frame.

    If the index and the columns both have a name, it prints as a two-way `table`.
    """

    table: pd.DataFrame
    heading: str = ""
    footer: str = ""

    def body(self) -> Sequence[Part]:
        """What stands between the heading and the footer."""
        return [frame_grid(self.table)]

    def parts(self) -> Sequence[Part]:
        return [part for part in (self.heading, *self.body(), self.footer) if part]


class AnovaTable(Table):
    """An analysis of variance or deviance, with R's digits and stars. Missing cells are left blank."""

    def body(self) -> Sequence[Part]:
        columns = {str(header): numbers_of(column) for header, column in self.table.items()}
        return anova_parts(labels_of(self.table.index), columns)


class LikelihoodRatioTable(Table):
    """A comparison of multinomial, ordinal or negative binomial fits, in the plain layout of `nnet` and `MASS`."""

    def body(self) -> Sequence[Part]:
        # Those packages subtract the lower tail from 1, so they show a tiny p-value with few digits, or as 0.
        grid = frame_grid(self.table.assign(**{"Pr(Chi)": 1 - (1 - self.table["Pr(Chi)"])}))
        headers = [f"   {header}" if header in ("Df", "df", "2 x log-lik.") else header for header in grid.headers]
        columns = [["" if cell.strip() in ("NA", "<NA>") else cell for cell in cells] for cells in grid.columns]
        return [replace(grid, headers=headers, columns=columns)]


class Unabridged(pd.DataFrame):
    """A DataFrame of a few rows, whose middle columns pandas would otherwise hide in a console."""

    @property
    def _constructor(self) -> type[pd.DataFrame]:
        return Unabridged

    def __repr__(self) -> str:
        return self.to_string()


def frame_grid(frame: pd.DataFrame, digits: int = DEFAULT_DIGITS) -> Grid:
    """R's `print` of a data frame or a numeric matrix: each column has its own layout."""
    columns = [_format_column(column, digits) for _, column in frame.items()]
    grid = Grid(labels_of(frame.columns), columns, labels_of(frame.index), row_title=str(frame.index.name or ""))
    if not (frame.index.name and frame.columns.name):
        return grid
    width = max((len(cell) for cells in columns for cell in cells), default=0)
    columns = [justify(cells, width=width) for cells in columns]
    return replace(grid, columns=columns, column_title=str(frame.columns.name))


def numbers_of(column: pd.Series[Any]) -> list[Number]:
    """A numeric column's values, with NA for those that are missing."""
    return nan_as_na(column.to_numpy(float, na_value=np.nan).tolist())


def labels_of(index: pd.Index[Any]) -> list[str]:
    """Each label as R writes it."""
    return [_as_text(label) for label in index]


def _format_column(column: pd.Series[Any], digits: int) -> list[str]:
    if column.dtype.kind == "f":
        return format_numbers(numbers_of(column), digits)
    missing = "NA" if column.dtype.kind in "iub" else "<NA>"
    return [missing if absent else _as_text(value) for value, absent in zip(column, column.isna(), strict=True)]


def _as_text(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_as_text, value))
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return as_character(value) if isinstance(value, float) else str(value)
