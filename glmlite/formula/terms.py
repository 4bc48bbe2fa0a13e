"""A formula, and the terms that it stands for."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from glmlite.errors import GlmliteError
from glmlite.formula.parser import parse_sides
from glmlite.formula.syntax import DOT, NULL, ONE, Call, Chain, Expr, Group, Name, Unary, sum_of, unwrapped


@dataclass(frozen=True, repr=False)
class Formula:
    """A model formula. Its `str` is R's text."""

    left: Expr | None
    right: Expr

    def __str__(self) -> str:
        return f"~{self.right}" if self.left is None else f"{self.left} ~ {self.right}"

    __repr__ = __str__

    @cached_property
    def has_dot(self) -> bool:
        return DOT.name in self.right.names

    def terms(self, columns: Iterable[str] = ()) -> Terms:
        """The formula's terms, where a dot stands for the `columns` that the response does not read."""
        return _terms(self, tuple(columns) if self.has_dot else ())

    def update(self, change: str | Formula) -> Formula:
        """R's `update.formula`: a dot on either side of `change` stands for that side of this formula."""
        change = parse_formula(change)
        left = change.left or self.left
        if change.left and self.left:
            left = _with_dot(change.left, self.left)
        right = change.right.substitute({DOT: Group(self.right)})
        terms = _expand(Formula(left, right))
        summands = [*map(terms.expression, terms.terms), *terms.offsets] or [ONE]
        operators = ["+"] * (len(summands) - 1)
        return Formula(left, sum_of(summands) if terms.intercept else Chain([*operators, "-"], [*summands, ONE]))


@dataclass(frozen=True, eq=False)
class Terms:
    """What a formula asks for. As in R, `variables` keeps those that were named only to be removed."""

    formula: Formula
    intercept: bool
    variables: tuple[Expr, ...]
    terms: tuple[tuple[int, ...], ...]  # positions in `variables`
    offsets: tuple[Expr, ...]
    repeats_response: bool  # the response stood among the terms too, and was dropped

    @property
    def response(self) -> Expr | None:
        return self.formula.left and unwrapped(self.formula.left)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(":".join(self.variables[i].label for i in term) for term in self.terms)

    @cached_property
    def in_use(self) -> frozenset[int]:
        """The positions of the variables that some term has."""
        return frozenset(i for term in self.terms for i in term)

    def expression(self, term: tuple[int, ...]) -> Expr:
        """A term as it can be written in a formula."""
        factors = [_as_operand(self.variables[i]) for i in term]
        return factors[0] if len(factors) == 1 else Chain([":"] * (len(factors) - 1), factors)


def parse_formula(formula: str | Formula) -> Formula:
    """The formula that R reads in a text."""
    if isinstance(formula, Formula):
        return formula
    if not isinstance(formula, str):
        raise GlmliteError(f'The formula must be a string such as "y ~ x", not a {type(formula).__name__}.')
    return _parse(formula)


@lru_cache(maxsize=256)
def _parse(text: str) -> Formula:
    return Formula(*parse_sides(text))


@lru_cache(maxsize=256)
def _terms(formula: Formula, columns: tuple[str, ...]) -> Terms:
    if formula.has_dot:
        taken = formula.left.names if formula.left else ()
        others = [Name(column) for column in columns if column not in taken]
        if "" in columns:
            raise GlmliteError("A column has no name, so the dot cannot stand for it. Name it or drop it.")
        nothing = ONE if formula.right == DOT else NULL
        formula = Formula(formula.left, _with_dot(formula.right, sum_of(others or [nothing]), in_calls=False))
    return _expand(formula)


def _expand(formula: Formula) -> Terms:
    from glmlite.formula.algebra import Expansion  # formulaic is slow to import

    expansion = Expansion(formula.right)
    response = formula.left and unwrapped(formula.left)
    named = list(expansion.variables)
    offsets = {i for i, expr in enumerate(named) if isinstance(expr, Call) and expr.function == "offset"}
    asked = [term for term in expansion.terms if offsets.isdisjoint(term)]
    kept = [term for term in asked if len(term) > 1 or named[term[0]] != response]
    # R counts the response as the first variable.
    order = sorted((i for i in range(len(named)) if i not in offsets), key=lambda i: named[i] != response)
    position = {old: new for new, old in enumerate(order)}
    return Terms(
        formula,
        expansion.intercept,
        variables=tuple(named[i] for i in order),
        terms=tuple(tuple(sorted(position[i] for i in term)) for term in sorted(kept, key=len)),
        offsets=tuple(named[i] for i in sorted(offsets)),
        repeats_response=len(kept) < len(asked),
    )


def _as_operand(expr: Expr) -> Expr:
    return Group(expr) if isinstance(expr, Chain | Unary) else expr


def _with_dot(expr: Expr, meaning: Expr, in_calls: bool = True) -> Expr:
    """`expr` with `meaning` for each dot, in parentheses where R prints them."""
    if expr == DOT:
        return meaning
    if DOT.name not in expr.names or (isinstance(expr, Call) and not in_calls):
        return expr
    operands = [_with_dot(operand, meaning, in_calls) for operand in expr.operands]
    if isinstance(expr, Chain | Unary):
        leads_a_sum = isinstance(expr, Chain) and expr.operators[0] == "+" and not in_calls
        for i in range(leads_a_sum, len(operands)):
            if expr.operands[i] == DOT:
                operands[i] = _as_operand(meaning)
    return expr.with_operands(operands)
