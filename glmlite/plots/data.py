"""A fit's own data as a plot needs them, and made-up rows along which to draw its predictions."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.design import ModelFrame, Table
from glmlite.design.frame import on_rows
from glmlite.design.rows import parse_keyword
from glmlite.errors import GlmliteError, check_choice, did_you_mean
from glmlite.formatting import format_number
from glmlite.formula import Columns, Factor, as_factor
from glmlite.formula.convert import to_pandas
from glmlite.formula.syntax import Call, Name
from glmlite.formula.values import Counted, Operand, numbers, take
from glmlite.models import ClassFit, Fit, GlmFit
from glmlite.models.rows import LocalRows
from glmlite.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAKE_FACTORS = ("factor", "as.factor", "ordered", "as.character", "relevel", "interaction")


@dataclass(frozen=True, eq=False)
class Predictor:
    """A column of the data, on the rows that a fit uses."""

    name: str
    values: Operand
    is_discrete: bool  # a factor, or numbers that the model treats as one
    is_continuous: bool  # the model can take any number between those seen

    @staticmethod
    def of(frame: ModelFrame, name: str) -> Predictor:
        if not isinstance(name, str):
            raise GlmliteError(f"An axis takes the name of one column, not {name!r}.")
        values = on_rows(frame.table.read(name), frame.rows)
        if isinstance(values, Columns):
            raise GlmliteError(f"{name} is a matrix, and an axis takes one column.")
        design = frame.design
        factors = [v for v in design.terms.variables if v.text in design.levels and name in v.names]
        as_levels = any(
            isinstance(v, Call) and v.function in _MAKE_FACTORS and Name(name) in v.operands for v in factors
        )
        return Predictor(name, values, isinstance(values, Factor) or as_levels, not factors)

    @cached_property
    def factor(self) -> Factor:
        return as_factor(self.values)

    @cached_property
    def positions(self) -> Floats:
        """Where each row lies along an axis."""
        return self.factor.codes.astype(float) if self.is_discrete else numbers(self.values)

    @cached_property
    def level_rows(self) -> Ints:
        """A row at each level."""
        rows = np.zeros(len(self.factor.levels) + 1, np.intp)
        rows[self.factor.codes] = np.arange(len(self.factor))
        return rows[:-1]

    def quantile_rows(self, shares: Floats) -> Ints:
        """The rows at these quantiles, one for each distinct value."""
        known = np.flatnonzero(~np.isnan(self.positions))
        ranks = np.rint(shares * (len(known) - 1)).astype(np.intp)
        rows = known[np.argpartition(self.positions[known], ranks)[ranks]]
        return self._ascending(rows)

    def spread_rows(self, count: int) -> Ints:
        """Rows that span the column: one for each level, or the first and last in each of `count` equal stretches."""
        if self.is_discrete:
            return self.level_rows
        order = np.argsort(self.positions)[: np.count_nonzero(~np.isnan(self.positions))]
        ascending = self.positions[order]
        starts = np.searchsorted(ascending, np.linspace(ascending[0], ascending[-1], count))
        rows = order[np.concatenate([starts, np.maximum(starts - 1, 0)])]
        return self._ascending(rows)

    def _ascending(self, rows: Ints) -> Ints:
        return np.asarray(rows[np.unique(self.positions[rows], return_index=True)[1]])

    def span(self, count: int) -> tuple[Floats, Operand]:
        """Positions from one end of the axis to the other, and the column's values there."""
        if not self.is_continuous or self.is_discrete:
            rows = self.spread_rows(count)
            return self.positions[rows], take(self.values, rows)
        grid = np.linspace(np.nanmin(self.positions), np.nanmax(self.positions), count)
        return grid, replace(self.values, values=grid) if isinstance(self.values, Counted) else grid

    def typical_row(self) -> int:
        """A row at the median, or at the commonest level."""
        if self.is_discrete:
            return int(self.level_rows[np.bincount(self.factor.codes + 1)[1:].argmax()])
        return int(self.quantile_rows(np.array([0.5]))[0])

    @property
    def is_time(self) -> bool:
        return isinstance(self.values, Counted) and self.values.unit != "integer" and not self.is_discrete

    def on_axis(self, positions: Floats) -> Any:
        """Positions as Matplotlib takes them, which for dates is as dates."""
        if self.is_time and isinstance(self.values, Counted):
            return np.asarray(to_pandas(replace(self.values, values=np.ravel(positions)))).reshape(np.shape(positions))
        return positions

    def mark_axis(self, ax: Axes, *, vertical: bool = False) -> None:
        if self.is_discrete:
            canvas.level_ticks(ax, self.factor.levels, vertical=vertical)
        elif self.is_time:
            canvas.date_ticks(ax.yaxis if vertical else ax.xaxis)

    def describe(self, row: int) -> str:
        if self.is_discrete:
            return self.factor.levels[int(self.factor.codes[row])]
        value = self.on_axis(self.positions[[row]])[0]
        return str(pd.Timestamp(value).date()) if self.is_time else format_number(value, 4)


def predictor_names(fit: Fit) -> list[str]:
    """The data's columns that the predictions depend on."""
    design = fit.design
    offsets = [*design.terms.offsets, *([parse_keyword(design.offset, design.columns_read)] if design.offset else [])]
    expressions = [*(design.terms.variables[i] for i in sorted(design.terms.in_use)), *offsets]
    return list(dict.fromkeys(name for expr in expressions for name in expr.names if name in design.columns_read))


def predictor(fit: Fit, frame: ModelFrame, name: str) -> Predictor:
    """One of the columns that the predictions depend on."""
    if name not in (names := predictor_names(fit)):
        listed = ", ".join(names[:10]) + ", ..." * (len(names) > 10) or "none"
        raise GlmliteError(f"{name!r} is not one of the model's predictors ({listed}).{did_you_mean(str(name), names)}")
    return Predictor.of(frame, name)


def chosen_names(argument: str, given: Any, known: Collection[str]) -> list[str]:
    """One name or several, each of which must be `known`."""
    names = list(given) if pd.api.types.is_list_like(given) and len(given) else [given]
    for name in names:
        check_choice(f"Each of {argument}", name, known)
    return names


def scenario(fit: Fit, frame: ModelFrame, varied: Mapping[str, Operand]) -> tuple[Table, str]:
    """Rows with these columns and the other predictors at typical values, and a caption that says which."""
    design, count = fit.design, len(next(iter(varied.values())))
    for name in design.memory.columns:
        if name not in design.columns_read and name in design.terms.formula.right.names:
            raise GlmliteError(f"{name} has a value for each row in env. Make it a column, so that a plot can hold it.")
    table, held = Table.of({name: np.zeros(count) for name in varied}), []
    for name in predictor_names(fit):
        if name in varied:
            table = table.replace(name, varied[name])
        else:
            column = Predictor.of(frame, name)
            row = column.typical_row()
            table = table.replace(name, take(column.values, np.array([row])))
            held.append(f"{name} = {column.describe(row)}")
    if len(held) > 3:
        return table, "other predictors at their medians or commonest levels"
    return table, f"at {', '.join(held)}" if held else ""


def prior_weights(rows: LocalRows) -> Floats:
    return np.ones(rows.frame.n_rows) if rows.outcomes.weights is None else rows.outcomes.weights


def table_positions(rows: LocalRows) -> Ints:
    return np.arange(rows.frame.n_rows) if rows.frame.rows is None else rows.frame.rows


def with_classes(fit: Fit, operation: str) -> GlmFit | ClassFit:
    if not (isinstance(fit, GlmFit | ClassFit) and fit.classes):
        raise GlmliteError(f"{operation} is for a response of classes, which {fit.design.terms.response} is not.")
    return fit


def class_names(fit: GlmFit | ClassFit) -> list[str]:
    response = fit.response if isinstance(fit, ClassFit) else fit.design.response
    return list(response.levels if isinstance(response, Factor) else map(str, fit.classes))


def fitted_means(fit: Fit, rows: LocalRows) -> Floats:
    """A row of means for a glm, or of probabilities for each class; NaN where the fit cannot determine them."""
    likelihood, estimate = fit.likelihood, fit.current
    means = fit.probabilities if isinstance(fit, ClassFit) else lambda block: likelihood.means(block, estimate)[None]
    if rows is fit.rows:
        return rows.blocks.gather(means)
    return rows.blocks.gather(lambda block: np.where(estimate.undetermined(block.x), np.nan, means(block)))


def caption(*phrases: str) -> str:
    return canvas.capitalised("; ".join(filter(None, phrases)))
