"""An early look for a factor with a level for nearly every row, whose levels would take seconds just to sort."""

import numpy as np
import pandas as pd

from glmlite.design.table import Table
from glmlite.errors import GlmliteError
from glmlite.formula import Expr, Factor, Terms
from glmlite.formula.syntax import Call, Name
from glmlite.formula.values import Columns, Operand, numbers, take

_GLANCE = 512  # rows


def refuse_identifiers(terms: Terms, table: Table, max_columns: int) -> None:
    """Refuse a factor that has too many levels already in a sample of the complete rows."""
    if table.n_rows < max(4 * max_columns, _GLANCE):
        return
    glance = table.every(table.n_rows // _GLANCE)
    for i in terms.in_use:
        name = _column_of_levels(terms.variables[i], glance)
        if name is None or _n_distinct(glance.read(name)) < 0.95 * glance.n_rows:
            continue
        sample = table.every(table.n_rows // (2 * max_columns))
        read = {column for expr in (terms.response, *terms.variables) if expr for column in expr.names}
        incomplete = np.any([sample.where_missing(column) for column in read if column in sample], axis=0)
        if _n_distinct(take(sample.read(name), np.flatnonzero(~incomplete))) > max_columns + 1:
            raise GlmliteError(
                f"The term {terms.variables[i]} alone makes more columns than the limit of {max_columns:,}:"
                " leave it out if it is an identifier, or merge its levels."
            )


def _column_of_levels(variable: Expr, table: Table) -> str | None:
    """The column whose distinct values are the variable's levels, if there is one."""
    is_call = isinstance(variable, Call) and variable.function in ("factor", "as.factor", "ordered", "C")
    column = variable.operands[0] if is_call and len(variable.operands) == 1 else variable
    if not isinstance(column, Name) or column.name not in table:
        return None
    value = table.read(column.name)
    return column.name if isinstance(value, Factor) or (is_call and not isinstance(value, Columns)) else None


def _n_distinct(value: Operand) -> int:
    return len(pd.unique(value.codes if isinstance(value, Factor) else numbers(value)))
