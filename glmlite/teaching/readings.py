"""How a coefficient may be read: as which comparison, and with the other variables at which values.

A column multiplies some variables. Those coded with every level only pick out a group of rows; the others change.
The coefficient is the effect of those changes wherever each other term that has them all is zero.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from glmlite.design import Design
from glmlite.design.rows import parse_keyword
from glmlite.formula import Expr
from glmlite.formula.syntax import Call, Name
from glmlite.teaching.columns import Column, Piece, Term, Variable, columns_of, offsets_of, terms_of

_LOGARITHMS = {"log": np.log(2), "log2": 1.0, "log10": np.log10(2), "log1p": np.log(2)}
_TRENDS = ("linear", "quadratic", "cubic")
_MOST_CONDITIONS = 6


class Change(NamedTuple):
    """A comparison whose effect on the linear predictor is `size` times the coefficient."""

    subject: str  # "one more unit of x"
    against: str = ""  # "where f is a"
    size: float = 1.0


class Reading(NamedTuple):
    changes: tuple[Change, ...] = ()  # none for a level of the linear predictor, and two for an interaction
    conditions: str = ""
    caveat: str = ""  # if there is one, the coefficient has no plain reading


def readings(design: Design) -> Iterator[Reading]:
    """One for each of the design's columns."""
    terms = terms_of(design)
    reader = _Reader(design, terms)
    return (reader.read(term, column) for term in terms for column in columns_of(term))


class _Reader:
    def __init__(self, design: Design, terms: list[Term]) -> None:
        self.terms, self.offsets, self.data_columns = terms, offsets_of(design), design.columns_read
        self.terms_with: defaultdict[Expr, list[Term]] = defaultdict(list)
        for term in terms:
            for variable in term:
                self.terms_with[variable.expr].append(term)
        given = [parse_keyword(design.offset, self.data_columns)] if design.offset else []
        self.users: defaultdict[str, list[Expr]] = defaultdict(list)  # the expressions that read each data column
        for expr in (*self.terms_with, *design.terms.offsets, *given):
            for name in self._reads(expr):
                self.users[name].append(expr)

    def read(self, term: Term, column: Column) -> Reading:
        groups = [piece for piece in column if piece.variable.has_every_level]
        moving = [piece for piece in column if not piece.variable.has_every_level]
        for piece in moving:
            if caveat := self._entanglement(piece.variable) or _caveat(piece):
                return Reading(caveat=caveat)
        if len(moving) > 2:
            *others, last = (str(piece.variable) for piece in moving)
            return Reading(caveat=f"It says how the interaction of {listed(others)} varies with {last}")
        zeroed = self._zeroed(term, moving, groups)
        if zeroed is None:
            return Reading(caveat="It has a meaning only together with the other terms that overlap this one")
        at = [f"{piece.variable} is {piece.level}" for piece in groups]
        at += dict.fromkeys(_at_zero(variable) for variable in zeroed if not variable.is_centred)
        if not moving and self.offsets:
            at.append("the offset is 0")
        if len(at) > _MOST_CONDITIONS and not moving:
            at[len(groups) :] = [
                "each numeric column is 0",
                *["each factor is at its baseline"] * _any_baseline(zeroed),
            ]
        averaged = listed(dict.fromkeys(str(variable) for variable in zeroed if variable.is_centred))
        conditions = [f"where {listed(at)}"] * bool(at) + [f"averaging over the levels of {averaged}"] * bool(averaged)
        return Reading(tuple(map(_change, moving)), ", ".join(conditions))

    def _zeroed(self, own: Term, moving: list[Piece], groups: list[Piece]) -> list[Variable] | None:
        """The variables to hold at zero so that the other terms drop out; None if they cannot all be made to."""
        changed = {piece.variable.expr for piece in moving}
        taken = changed | {piece.variable.expr for piece in groups}
        zeroed: list[Variable] = []
        for term in self.terms_with[moving[0].variable.expr] if moving else self.terms:
            if term is not own and changed <= {variable.expr for variable in term}:
                free = [v for v in term if v.expr not in taken and (not v.coding or v.baseline or v.is_centred)]
                if not free:
                    return None
                zeroed += free
        return zeroed

    def _entanglement(self, variable: Variable) -> str:
        """A variable cannot change alone if another one is made of the same data."""
        for name in self._reads(variable.expr):
            if len(users := self.users[name]) > 1:
                together = listed(expr.label for expr in users)
                return f"{name} enters through {together} together, so this is not its effect. {_see_plot(name)}"
        return ""

    def _reads(self, expr: Expr) -> list[str]:
        return [name for name in expr.names if name in self.data_columns]


def _caveat(piece: Piece) -> str:
    variable, j = piece
    if variable.coding is None:
        if len(variable.suffixes) == 1:
            return ""
        plot = f". {_see_plot(variable.expr.names[0])}" if not isinstance(variable.expr, Name) else ""
        return f"It weights one of the {len(variable.suffixes)} columns of {variable}, and is not a slope{plot}"
    if variable.contrast == "contr.poly":
        trend = _TRENDS[j] if j < len(_TRENDS) else f"degree {j + 1}"
        return f"It measures a {trend} trend over the ordered levels of {variable}, and compares no two of them"
    if piece.level is None and variable.contrast not in ("contr.sum", "contr.helmert"):
        return f"It weights column {j + 1} of the contrast matrix of {variable}, which gives it its meaning"
    return ""


def _change(piece: Piece) -> Change:
    variable, j = piece
    if piece.level is not None:
        return Change(f"{variable} = {piece.level}", f"{variable} = {variable.baseline}")
    if variable.contrast == "contr.sum":
        return Change(f"{variable} = {variable.levels[j]}", "the average of all its levels")
    if variable.contrast == "contr.helmert":
        before = "the average of the levels before it" if j else f"{variable} = {variable.levels[0]}"
        return Change(f"{variable} = {variable.levels[j + 1]}", before, j + 2)
    expr = variable.expr
    if isinstance(expr, Call) and len(expr.operands) == 1:
        if expr.function in _LOGARITHMS:
            plus_one = " + 1" * (expr.function == "log1p")
            return Change(f"a doubling of {expr.operands[0]}{plus_one}", size=_LOGARITHMS[expr.function])
        if expr.function == "scale":
            return Change(f"one more standard deviation of {expr.operands[0]}")
    itself = "" if isinstance(expr, Name) or not expr.names else f" (not of {expr.names[0]} itself)"
    return Change(f"one more {variable.unit} of {variable}{itself}")


def _at_zero(variable: Variable) -> str:
    if variable.coding:
        return f"{variable} is {variable.baseline}"
    return f"{variable} is 0" if len(variable.suffixes) == 1 else f"each column of {variable} is 0"


def _any_baseline(variables: list[Variable]) -> bool:
    return any(variable.baseline is not None for variable in variables)


def _see_plot(name: str) -> str:
    return f"plot_fit({name!r}) shows the whole relation"


def listed(items: Iterable[str]) -> str:
    """`a, b and c`."""
    *others, last = [*items] or [""]
    return f"{', '.join(others)} and {last}" if others else last
