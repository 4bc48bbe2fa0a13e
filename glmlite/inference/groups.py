"""A grouping of a fit's rows that the user gives: clusters, or folds."""

from typing import Any

from glmlite.design import ModelFrame
from glmlite.design.frame import on_rows
from glmlite.design.options import given_values
from glmlite.errors import GlmliteError
from glmlite.formula import Factor, as_factor


def groups_of(frame: ModelFrame, argument: str, given: Any) -> Factor:
    """`given` is a column's name, or has a value for each row of the data or for each row used."""
    table = frame.table
    if isinstance(given, str):
        values, argument = table.read(given), given
    elif hasattr(given, "__len__") and len(given) == frame.n_rows != table.n_rows:
        assert frame.rows is not None
        values = given_values(argument, given, table.take(frame.rows))
    else:
        values = given_values(argument, given, table)
    if len(values) not in (table.n_rows, frame.n_rows):
        raise GlmliteError(f"{argument} has {len(values):,} values, but the data has {table.n_rows:,} rows.")
    groups = as_factor(on_rows(values, frame.rows) if len(values) == table.n_rows else values)
    if (groups.codes < 0).any():
        row = frame.describe_row(int(groups.codes.argmin()))
        raise GlmliteError(f"{argument} is missing in {row}, which the fit uses.")
    return groups.drop_unused()
