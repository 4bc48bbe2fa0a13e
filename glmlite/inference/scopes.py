"""Which terms may leave or join a model, and the formula once they have."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from glmlite.formula import Expr, Formula, Terms, parse_formula
from glmlite.formula.syntax import DOT, Chain

type Scope = str | Formula | Sequence[str]
"""A one-sided formula, in which a dot stands for the model's terms, or a list of terms."""


@dataclass(frozen=True)
class Term:
    """Terms are equal if they have the same variables, in any order."""

    variables: frozenset[Expr]
    label: str = field(compare=False)
    expression: Expr = field(compare=False)


def terms_of(terms: Terms) -> list[Term]:
    return [
        Term(frozenset(terms.variables[i] for i in term), label, terms.expression(term))
        for term, label in zip(terms.terms, terms.labels, strict=True)
    ]


def terms_in(scope: Scope, formula: Formula) -> list[Term]:
    if not isinstance(scope, Formula):
        text = scope if isinstance(scope, str) else " + ".join(scope)
        scope = parse_formula(text if "~" in text else f"~ {text}")
    return terms_of(formula.update(scope).terms())


def droppable(own: list[Term]) -> list[Term]:
    """The terms that are not part of an interaction."""
    return [term for term in own if not any(term.variables < other.variables for other in own)]


def addable(own: list[Term], scope: list[Term]) -> list[Term]:
    """The new terms that do not wait for a part of themselves."""
    new = [term for term in scope if term not in own]
    return [term for term in new if not any(other.variables < term.variables for other in new)]


def changed(formula: Formula, sign: str, terms: Sequence[Term]) -> Formula:
    """The formula plus or minus the terms."""
    return formula.update(Formula(None, Chain([sign] * len(terms), [DOT, *(term.expression for term in terms)])))
