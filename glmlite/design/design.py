"""What a fit keeps of its formula and data in order to treat other rows alike."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.blocks.layout import Layout
from glmlite.design.expansion import Expansion, Shape
from glmlite.design.frame import ModelFrame, on_rows
from glmlite.design.rows import Reading, parse_keyword
from glmlite.design.table import Table
from glmlite.errors import GlmliteError
from glmlite.formula import Columns, Expr, Factor, Terms, Value, as_factor
from glmlite.formula.evaluate import Memory, Scope
from glmlite.formula.functions.factors import in_levels_of
from glmlite.formula.learning import depends_on_rows, spans_fixed_space
from glmlite.formula.values import as_logical, is_kind, is_missing, numbers, sample, take

# A variable's type, as a value of that type without rows.
Template = Value


@dataclass(frozen=True, eq=False)
class Design:
    """A formula's terms with all that was learned from the fit's rows. It holds no value per row."""

    terms: Terms
    memory: Memory
    shapes: tuple[Shape, ...]
    templates: tuple[Template, ...]
    response: Template | None
    expansion: Expansion
    columns_read: tuple[str, ...]
    weights: str | None  # the keyword, if it was an expression
    offset: str | None
    offset_was_array: bool

    @property
    def names(self) -> tuple[str, ...]:
        """R's names for the coefficients."""
        return self.expansion.names

    @property
    def assign(self) -> Ints:
        """Each column's term: 0 for the intercept, and i + 1 for `terms.terms[i]`."""
        return self.expansion.assign

    @property
    def layout(self) -> Layout:
        return self.expansion.layout

    @cached_property
    def levels(self) -> dict[str, tuple[str, ...]]:
        return {v.text: s.labels for v, s in zip(self.terms.variables, self.shapes, strict=True) if s.contrast}

    @cached_property
    def contrasts(self) -> dict[str, str]:
        return {v.text: s.contrast.name for v, s in zip(self.terms.variables, self.shapes, strict=True) if s.contrast}

    @cached_property
    def learns(self) -> bool:
        """Whether other rows would give the model another span, response, offset or weights."""
        terms = self.terms
        keywords = [parse_keyword(text, self.memory.columns) for text in (self.weights, self.offset) if text]
        if any(depends_on_rows(expr, self.memory) for expr in (terms.response, *terms.offsets, *keywords) if expr):
            return True
        present = set(map(frozenset, ((), *terms.terms) if terms.intercept else terms.terms))
        for i in terms.in_use:
            if depends_on_rows(terms.variables[i], self.memory):
                has_margins = all(term - {i} in present for term in present if i in term)
                if not (has_margins and spans_fixed_space(terms.variables[i], self.memory)):
                    return True
        return False

    def apply(self, table: Table, *, observed: bool = False) -> ModelFrame:
        """The frame of new rows, with their response and weights if they are `observed`."""
        if self.offset_was_array:
            raise GlmliteError(
                "The fit's offset was an array, which says nothing about new rows."
                ' Refit with an expression, such as offset="log(exposure)".'
            )
        reading = Reading(table, Scope(table, {}, self.memory))
        needed = parse_keyword(self.weights, self.memory.columns).names if self.weights else ()
        has_weights = observed and all(name in table or name in self.memory.constants for name in needed)
        return self.read(reading, observed, self.weights if has_weights else None, pad=True)

    def read(self, reading: Reading, observed: bool, weights: str | None, pad: bool) -> ModelFrame:
        """The frame of a table's rows in this design's levels."""
        terms, table = self.terms, reading.table
        variables = reading.variables(terms)
        response = reading.variable(terms.response) if observed and terms.response else None
        weight_values = None if weights is None else reading.per_row("weights", weights)
        offset = read_offset(reading, terms, self.offset)
        selection = reading.selection()
        rows = selection.rows
        if observed:
            reading.refuse_infinities(rows)
            reading.refuse_negative(weight_values, rows)
        for i in terms.in_use:
            variables[i] = _conformed(terms.variables[i], variables[i], self.templates[i], rows)
        if response is not None and terms.response and self.response is not None:
            response = _conformed(terms.response, _as_at_the_fit(response, self.response), self.response, rows)
        return ModelFrame(
            self,
            table,
            selection,
            tuple(variables),
            on_rows(response, rows),
            on_rows(weight_values, rows),
            on_rows(offset, rows),
            pads=pad,
        )


def read_offset(reading: Reading, terms: Terms, keyword: Any) -> Floats | None:
    """The sum of the formula's offsets and the keyword's."""
    parts = [reading.per_row("offset", given) for given in (*terms.offsets, keyword) if given is not None]
    if len(parts) < 2:
        return parts[0] if parts else None
    with np.errstate(all="ignore"):
        return reduce(np.add, parts)


def template_of(value: Value) -> Template:
    empty: Template = take(value, np.empty(0, np.intp))
    return empty


def _as_at_the_fit(response: Value, template: Template) -> Value:
    """A response may be 0/1 in one table and logical in the other."""
    if isinstance(template, np.ndarray) and isinstance(response, Factor) and set(response.labels) <= {0, 1}:
        zero_or_one: Floats = response.per_row(np.array(response.labels, np.float64), np.nan)
        return zero_or_one
    if is_kind(template, "logical") and isinstance(response, np.ndarray):
        return as_logical(response) if np.isin(response[~np.isnan(response)], (0, 1)).all() else response
    return response


def _conformed(variable: Expr, value: Value, template: Template, rows: Ints | None) -> Value:
    """The value, which must be of the fit's type and have the fit's levels in the rows used."""
    if isinstance(template, Factor):
        try:
            factor = value if isinstance(value, Factor) else as_factor(value)
            return in_levels_of(template, factor if rows is None else factor.drop_unused(rows))
        except GlmliteError as error:
            raise GlmliteError(f"In {variable}: {error}") from None
    width = len(template.names) if isinstance(template, Columns) else 1
    if isinstance(value, Factor):
        if not is_missing(value).all():
            found = sample(value.drop_unused().levels)
            raise GlmliteError(f"{variable} was numbers at the fit, but the new rows have {found}. Give it numbers.")
        return np.full(len(value), np.nan)
    if (len(value.names) if isinstance(value, Columns) else 1) != width:
        raise GlmliteError(f"{variable} had {width} column{'s' * (width > 1)} at the fit, and must have again.")
    return numbers(value) if isinstance(template, np.ndarray) else value
