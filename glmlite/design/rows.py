"""A model's variables evaluated on a table, and the choice of the rows to use."""

import math
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from glmlite.arrays import Bools, Floats, Ints
from glmlite.design.options import given_values
from glmlite.design.table import Table
from glmlite.errors import GlmliteError
from glmlite.formatting.numbers import as_character
from glmlite.formula import Expr, Terms, parse_expression
from glmlite.formula.evaluate import Scope
from glmlite.formula.operators import subscript
from glmlite.formula.syntax import Name
from glmlite.formula.values import Columns, Factor, Operand, Value, is_kind, is_missing, numbers, plain


class Selection(NamedTuple):
    """The rows of a table that a model uses. None stands for all."""

    rows: Ints | None  # the complete rows of the subset, by position in the table
    chosen: Ints | None  # the subset
    complete: Bools | None  # which of the chosen rows are complete


@dataclass
class Reading:
    """Reads variables from a table, and notes on the way which rows lack a value or have an infinite one."""

    table: Table
    scope: Scope
    gaps: dict[str, Bools] = field(default_factory=dict)
    infinities: dict[str, tuple[Expr | None, Floats]] = field(default_factory=dict)
    chosen: Ints | None = None  # the rows of the subset
    _undecided: Bools | None = None  # where the subset is NA

    def variable(self, expr: Expr) -> Value:
        return self._noted(expr.text, expr, self.scope.evaluate(expr))

    def variables(self, terms: Terms) -> list[Value]:
        """The terms' variables. One that no term has is left missing."""
        return [
            self.variable(expr) if i in terms.in_use else np.broadcast_to(np.nan, self.table.n_rows)
            for i, expr in enumerate(terms.variables)
        ]

    def note_removed(self, terms: Terms) -> None:
        """As in R, a fit drops the rows that lack a variable that the formula names only to remove it.

        This comes after all other reading, since it records the columns without their types.
        """
        for expr in (variable for i, variable in enumerate(terms.variables) if i not in terms.in_use):
            if isinstance(expr, Name) and expr.name in self.table:
                self.scope.memory.columns.setdefault(expr.name, None)
                missing = self.table.where_missing(expr.name)
            else:
                missing = is_missing(self._of_full_length(expr.text, self.scope.evaluate(expr)))
            if missing.any():
                self.gaps[expr.text] = missing

    def per_row(self, argument: str, given: Any) -> Floats:
        """`weights` or `offset`, from an expression or as values."""
        if isinstance(given, str | Expr):
            expr = self._parsed(given)
            return self._numbers(f"{argument} = {expr}" if isinstance(given, str) else expr.text, expr)
        return self._numbers(f"{argument}=", None, given_values(argument, given, self.table))

    def _parsed(self, given: str | Expr) -> Expr:
        if isinstance(given, Expr):
            return given
        return parse_keyword(given, self.table if given in self.table else self.scope.memory.columns)

    def _numbers(self, label: str, expr: Expr | None, value: Any = None) -> Floats:
        value = value if expr is None else self.scope.evaluate(expr)
        try:
            values = numbers(value)
        except GlmliteError as error:
            raise GlmliteError(f"For {label}, {error}") from None
        self._noted(label, expr, values)
        return values

    def _of_full_length(self, label: str, value: Operand) -> Value:
        if len(value) != self.table.n_rows:
            count = f"{len(value):,} value{'' if len(value) == 1 else 's'}"
            raise GlmliteError(f"{label} has {count}, but the data has {self.table.n_rows:,} rows.")
        return plain(value)

    def _noted(self, label: str, expr: Expr | None, operand: Operand) -> Value:
        value = self._of_full_length(label, operand)
        if isinstance(value, Factor):
            if np.minimum.reduce(value.codes, initial=0) < 0:
                self.gaps[label] = value.codes < 0
            return value
        values = value.values if isinstance(value, Columns) else value
        if not _surely_finite(values):
            if (missing := is_missing(value)).any():
                self.gaps[label] = missing
            if np.isinf(values).any():
                self.infinities[label] = expr, values
        return value

    def choose(self, subset: Any) -> None:
        """Keep to a subset. An expression counts positions from 1 as R does, and an array from 0."""
        if subset is None:
            return
        n = self.table.n_rows
        is_expression = isinstance(subset, str)
        value = (
            self.scope.evaluate(self._parsed(subset)) if is_expression else given_values("subset", subset, self.table)
        )
        if isinstance(value, Factor) and is_kind(value, "logical"):
            if len(value) != n and not (is_expression and 0 < len(value) < n):
                raise GlmliteError(f"subset has {len(value):,} values, but the data has {n:,} rows.")
            codes = value.codes if len(value) == n else np.resize(value.codes, n)
            self.chosen = np.flatnonzero(codes)
            self._undecided = codes < 0 if codes.min(initial=0) < 0 else None
        elif isinstance(value, Factor | Columns):
            raise GlmliteError('subset must be a condition such as "x > 0", a boolean mask, or row positions.')
        else:
            self.chosen = _positions(numbers(value), n, is_expression)

    def selection(self) -> Selection:
        masks = [*self.gaps.values(), *([] if self._undecided is None else [self._undecided])]
        if not masks:
            return Selection(self.chosen, self.chosen, None)
        incomplete = masks[0].copy()
        for mask in masks[1:]:
            incomplete |= mask
        complete = ~(incomplete if self.chosen is None else incomplete[self.chosen])
        if complete.all():
            return Selection(self.chosen, self.chosen, None)
        return Selection(
            np.flatnonzero(complete) if self.chosen is None else self.chosen[complete], self.chosen, complete
        )

    @property
    def n_chosen(self) -> int:
        return self.table.n_rows if self.chosen is None else len(self.chosen)

    def gap_counts(self) -> Counter[str]:
        """How many of the chosen rows lack each variable."""
        chosen = slice(None) if self.chosen is None else self.chosen
        return +Counter({label: int(np.count_nonzero(missing[chosen])) for label, missing in self.gaps.items()})

    def refuse_gaps(self) -> None:
        for label, missing in self.gaps.items():
            decided = missing if self._undecided is None else missing & ~self._undecided
            if (row := first_row(decided, self.chosen)) >= 0:
                raise GlmliteError(
                    f'{label} is missing in {self.table.describe_row(row)}, and na_action is "fail".'
                    ' Fill it in, or drop such rows with na_action="omit".'
                )

    def refuse_infinities(self, rows: Ints | None) -> None:
        for label, (expr, values) in self.infinities.items():
            if (row := first_row(np.isinf(np.atleast_2d(values)).sum(axis=0) > 0, rows)) >= 0:
                value = next(x for x in np.atleast_2d(values)[:, row].tolist() if math.isinf(x))
                raise GlmliteError(
                    f"{label} is {as_character(value)} in {self.table.describe_row(row)}{self._inputs(expr, row)}."
                    " Correct the value, or leave such rows out with subset=."
                )

    def _inputs(self, expr: Expr | None, row: int) -> str:
        if expr is None or isinstance(expr, Name):
            return ""
        columns = {name: self.table.column(name) for name in expr.names[:3] if name in self.table}
        found = [f"{name} is {as_character(x[row])}" for name, x in columns.items() if isinstance(x, np.ndarray)]
        return f", where {' and '.join(found)}" if found else ""

    def refuse_negative(self, weights: Floats | None, rows: Ints | None) -> None:
        if weights is not None and (row := first_row(weights < 0, rows)) >= 0:
            where = self.table.describe_row(row)
            raise GlmliteError(f"weights cannot be negative, but {where} has the weight {as_character(weights[row])}.")


def parse_keyword(text: str, columns: Container[str]) -> Expr:
    """The expression in `weights`, `offset` or `subset`, where a column's whole name needs no backticks."""
    return Name(text) if text in columns else parse_expression(text)


def first_row(mask: Bools, rows: Ints | None) -> int:
    """The position in the table of the first of `rows` that the mask marks, or -1."""
    marked = np.flatnonzero(mask) if rows is None else rows[mask[rows]]
    return int(marked[0]) if len(marked) else -1


def _surely_finite(values: Floats) -> bool:
    """One pass and no temporary. Unlike `sum`, `einsum` never warns, and unlike `dot` it wakes no threads."""
    return math.isfinite(np.einsum("i->" if values.ndim == 1 else "ij->", values))


def _positions(values: Floats, n_rows: int, from_one: bool) -> Ints:
    if len(values) == n_rows > 2 and np.isin(values, (0, 1)).all():
        raise GlmliteError("subset holds only 0 and 1, which would be row positions. Make it a condition, with == 1.")
    if from_one:
        try:
            return numbers(subscript(np.arange(float(n_rows)), values)).astype(np.intp)
        except GlmliteError as error:
            raise GlmliteError(f"In subset: {error}") from None
    if (wrong := ~((values >= 0) & (values < n_rows) & (values == np.floor(values)))).any():
        raise GlmliteError(f"subset has the position {values[wrong][0]:g}, but rows go from 0 to {n_rows - 1:,}.")
    return values.astype(np.intp)
