"""What each column of a design stands for: the variables that it multiplies, and how each of those is coded."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from glmlite.design import Design
from glmlite.formula import Expr
from glmlite.formula.contrasts import Coding
from glmlite.formula.syntax import Name


@dataclass(frozen=True, eq=False)
class Variable:
    """A variable as one term codes it."""

    expr: Expr
    suffixes: tuple[str, ...]  # of its columns' names
    levels: tuple[str, ...]  # a factor's
    coding: Coding | None
    contrast: str
    unit: str

    def __str__(self) -> str:
        return self.expr.name if isinstance(self.expr, Name) else self.expr.label

    @property
    def has_every_level(self) -> bool:
        """Whether it is a factor with a column for each level, and so no baseline."""
        return self.coding is not None and len(self.suffixes) == len(self.levels)

    @cached_property
    def baseline(self) -> str | None:
        """The level at which all of a factor's columns are zero."""
        if self.coding is None:
            return None
        zero = np.flatnonzero(abs(self.coding.sparse()).sum(axis=1) == 0)
        return self.levels[zero[0]] if len(zero) else None

    @cached_property
    def is_centred(self) -> bool:
        """Whether each of a factor's columns averages zero over the levels."""
        return self.coding is not None and bool(np.allclose(self.coding.sparse().sum(axis=0), 0))


class Piece(NamedTuple):
    """One of a variable's columns."""

    variable: Variable
    column: int

    @property
    def name(self) -> str:
        return self.variable.expr.label + self.variable.suffixes[self.column]

    @property
    def level(self) -> str | None:
        """The level that it indicates, if it is 1 there and 0 elsewhere."""
        coding = self.variable.coding
        if coding is None or coding.indicated is None:
            return None
        return self.variable.levels[int(coding.indicated[self.column])]


Term = tuple[Variable, ...]
Column = tuple[Piece, ...]


def terms_of(design: Design) -> list[Term]:
    """The terms in order. The intercept is the term without variables."""

    def variable(i: int, suffixes: tuple[str, ...], coding: Coding | None) -> Variable:
        expr, shape = design.terms.variables[i], design.shapes[i]
        stored = design.memory.columns.get(expr.name) if isinstance(expr, Name) else None
        unit = "day" if stored == "days" else "second" if stored == "seconds" else "unit"
        return Variable(expr, suffixes, shape.labels, coding, shape.contrast.name if shape.contrast else "", unit)

    terms = [tuple(variable(p.variable, p.suffixes, p.coding) for p in parts) for parts in design.expansion.parts]
    return [(), *terms] if design.terms.intercept else terms


def columns_of(term: Term) -> Iterator[Column]:
    """A term's columns in the design's order, in which the first variable changes fastest."""
    choices = [[Piece(variable, j) for j in range(len(variable.suffixes))] for variable in reversed(term)]
    return (choice[::-1] for choice in product(*choices))


def offsets_of(design: Design) -> list[str]:
    """What is added to the linear predictor without a coefficient."""
    in_formula = [offset.operands[0].text for offset in design.terms.offsets]
    return [*in_formula, *filter(None, [design.offset]), *["offset"] * design.offset_was_array]
