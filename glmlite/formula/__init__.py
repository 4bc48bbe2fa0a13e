"""R's formulas and expressions: parsed, deparsed, expanded into terms and evaluated."""

from glmlite.formula.parser import parse_expression
from glmlite.formula.syntax import Expr
from glmlite.formula.terms import Formula, Terms, parse_formula
from glmlite.formula.values import Columns, Factor, Value, as_factor

__all__ = [
    "Columns",
    "Expr",
    "Factor",
    "Formula",
    "Terms",
    "Value",
    "as_factor",
    "parse_expression",
    "parse_formula",
]
