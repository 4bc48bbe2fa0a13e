"""An early look for a factor with a level for nearly every row, whose levels would take seconds just to sort."""

from typing import Any

import numpy as np
import pandas as pd

from glmlite.design.rows import Reading
from glmlite.design.table import Table
from glmlite.errors import GlmliteError
from glmlite.formula import Columns, Expr, Factor, Terms
from glmlite.formula.evaluate import Memory, Scope
from glmlite.formula.syntax import Call, Chain, Index
from glmlite.formula.values import Operand, numbers, take

_GLANCE = 512  # rows
_MAKE_FACTORS = frozenset({"factor", "as.factor", "ordered", "C"})
_ROW_BY_ROW = frozenset({"I", "round", "floor", "ceiling", "trunc", "as.character"})


def refuse_identifiers(terms: Terms, reading: Reading, subset: Any, max_columns: int) -> None:
    """Refuse a factor that has too many levels already in a sample of the rows to be used."""
    table = reading.table
    if table.n_rows < max(4 * max_columns, _GLANCE):
        return
    glance = table.every(table.n_rows // _GLANCE)
    for i in terms.in_use:
        labels = _labels(terms.variables[i], glance)
        if labels is None or _n_distinct(labels) < 0.95 * glance.n_rows:
            continue
        reading.choose(subset)
        step = max(reading.n_chosen // (2 * max_columns), 1)
        sample = table.every(step)
        chosen = np.zeros(table.n_rows, np.bool_)
        chosen[slice(None) if reading.chosen is None else reading.chosen] = True
        used = chosen[::step]
        for name in {name for expr in (terms.response, *terms.variables) if expr for name in expr.names}:
            used &= name not in sample or ~sample.where_missing(name)
        if _n_distinct(take(_labels(terms.variables[i], sample), np.flatnonzero(used))) > max_columns + 1:
            raise GlmliteError(
                f"The term {terms.variables[i]} alone makes more columns than the limit of {max_columns:,}:"
                " leave it out if it is an identifier, or merge its levels."
            )


def _labels(variable: Expr, sample: Table) -> Operand | None:
    """The values that the variable has for its levels, if it is a factor and a sample can tell."""
    is_made = isinstance(variable, Call) and variable.function in _MAKE_FACTORS and len(variable.operands) == 1
    expr = variable.operands[0] if is_made else variable
    if not all(name in sample for name in expr.names) or not all(map(_is_same_on_a_sample, expr.walk())):
        return None
    value = Scope(sample, {}, Memory()).evaluate(expr)
    return value if isinstance(value, Factor) or (is_made and not isinstance(value, Columns)) else None


def _is_same_on_a_sample(part: Expr) -> bool:
    if isinstance(part, Call):
        return part.function in _ROW_BY_ROW
    return not isinstance(part, Index) and not (isinstance(part, Chain) and ":" in part.operators)


def _n_distinct(value: Operand) -> int:
    return len(pd.unique(value.codes if isinstance(value, Factor) else numbers(value)))
