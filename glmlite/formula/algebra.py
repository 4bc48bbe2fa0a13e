"""The algebra of a formula's right side: which terms `+ - * : / ^ %in%` make.

formulaic does the crossing, on placeholders for the variables. Its sums take quadratic time and its powers exponential
time, and its `%in%` and intercept are not R's, so those are done here.
"""

from functools import cache, reduce
from math import comb
from operator import mul
from typing import NoReturn

from formulaic.parser import DefaultOperatorResolver
from formulaic.parser.types import Factor, Operator, OrderedSet, Term

from glmlite.errors import GlmliteError
from glmlite.formula.syntax import NULL, Chain, Constant, Expr, Group, Unary, unwrapped

MAX_TERMS = 20_000
_MAX_PRODUCTS = 4 * MAX_TERMS  # most products of a power are repeats

type _Terms = OrderedSet[Term]


@cache
def _operator(symbol: str) -> Operator:
    return next(operator for operator in DefaultOperatorResolver().operator_table[symbol] if operator.arity == 2)


def is_term_operation(expr: Expr) -> bool:
    """Whether a formula reads `expr` as an operation on terms, and not as one variable."""
    if isinstance(expr, Chain):
        return expr.operators[-1] in ("+", "-", "*", "/", ":", "^", "%in%")
    return isinstance(expr, Group) or (isinstance(expr, Unary) and expr.operator != "!")


class Expansion:
    """The variables of a right side in order of appearance, its terms as sets of their positions, and its intercept."""

    def __init__(self, right: Expr) -> None:
        self.variables: dict[Expr, int] = {}
        self.intercept = True
        self.terms = [sorted(int(factor.expr) for factor in term.factors) for term in self._expand(right, True)]

    def _expand(self, expr: Expr, adding: bool) -> _Terms:
        """`adding` is false under a minus sign, where 1 removes the intercept and 0 restores it."""
        if isinstance(expr, Constant):
            return self._constant(expr, adding)
        if not is_term_operation(expr):
            return self._variable(expr)
        if isinstance(expr, Unary) and expr.operator == "-":
            self._expand(expr.operands[0], not adding)
            return OrderedSet()
        if not isinstance(expr, Chain):
            return self._expand(expr.operands[0], adding)
        if expr.operators[0] in ("+", "-"):
            return self._sum(expr, adding)
        terms = self._expand(expr.operands[0], adding)
        for operator, operand in expr.steps():
            if operator == "^":
                terms = _power(terms, operand, expr)
            else:
                terms = _cross(operator, terms, self._expand(operand, adding), expr)
        return terms

    def _constant(self, expr: Constant, adding: bool) -> _Terms:
        if expr.value in (0, 1):
            self.intercept = adding == bool(expr.value)
        elif isinstance(expr.value, str):
            raise GlmliteError(f"{expr} is a string, not a column. Write a column's name in backticks: `{expr.value}`.")
        elif expr != NULL:
            raise GlmliteError(f"{expr} cannot be a term. Arithmetic goes inside I(), as in I(x * {expr}).")
        return OrderedSet()

    def _variable(self, expr: Expr) -> _Terms:
        if isinstance(expr, Chain) and expr.operators[0] in ("|", "||") and _looks_random(expr.operands[0]):
            raise GlmliteError(f"({expr}) is a random effect, which glmlite does not fit. Add the group as a factor.")
        position = self.variables.setdefault(expr, len(self.variables))
        return OrderedSet([Term([Factor(str(position))])])

    def _sum(self, expr: Chain, adding: bool) -> _Terms:
        terms = dict.fromkeys(self._expand(expr.operands[0], adding))
        for operator, operand in expr.steps():
            if operator == "+":
                terms.update(dict.fromkeys(self._expand(operand, adding)))
                _check_size(len(terms), expr)
            else:
                for term in self._expand(operand, not adding):
                    terms.pop(term, None)
        return OrderedSet(terms)


def _looks_random(left_of_bar: Expr) -> bool:
    return isinstance(left_of_bar, Constant) or is_term_operation(unwrapped(left_of_bar))


def _cross(operator: str, left: _Terms, right: _Terms, expr: Expr) -> _Terms:
    if operator in ("%%", "%/%"):
        raise GlmliteError(f"Arithmetic goes inside I(): {operator} cannot be mixed with %in% in {expr}.")
    if not left or (not right and operator == "%in%"):
        return left
    if operator == "%in%":
        operator, right = ":", OrderedSet([reduce(mul, right)])
    if operator != "/" and len(left) * len(right) > _MAX_PRODUCTS:
        _refuse(expr)
    terms: _Terms = _operator(operator).to_terms(left, right)
    _check_size(len(terms), expr)
    return terms


def _power(base: _Terms, exponent: Expr, expr: Expr) -> _Terms:
    value = exponent.value if isinstance(exponent := unwrapped(exponent), Constant) else None
    if not isinstance(value, float) or not value >= 1 or not value.is_integer():
        raise GlmliteError(f"In a formula, ^ crosses terms and takes a whole number. For arithmetic write I({expr}).")
    order = min(int(value), max(len(base), 2))
    main_effects = sum(len(term.factors) == 1 for term in base)
    _check_size(sum(comb(main_effects, k) for k in range(1, min(order, 20) + 1)), expr)
    terms = base
    for _ in range(order - 1):
        terms = _cross(":", base, terms, expr)
    return terms


def _check_size(n_terms: int, expr: Expr) -> None:
    if n_terms > MAX_TERMS:
        _refuse(expr)


def _refuse(expr: Expr) -> NoReturn:
    shown = expr.text if len(expr.text) < 80 else f"{expr.text[:45]} ... {expr.text[-30:]}"
    raise GlmliteError(f"{shown} expands to more than {MAX_TERMS:,} terms. Cross fewer variables, or to a lower order.")
