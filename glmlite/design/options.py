"""The keywords that every model takes beside its formula and its data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from glmlite.arrays import Ints
from glmlite.design.intake import aligned, copied
from glmlite.design.table import Table
from glmlite.errors import GlmliteError, check_choice
from glmlite.formula.contrasts import Contrast
from glmlite.formula.convert import to_value
from glmlite.formula.values import Operand, is_kind, take


@dataclass(frozen=True, eq=False)
class FrameOptions:
    """`weights`, `offset` and `subset` are R expressions as strings, or have a value for each row."""

    weights: Any = None
    offset: Any = None
    subset: Any = None
    na_action: str = "omit"
    contrasts: Mapping[str, Any] | None = None
    env: Mapping[str, Any] | None = None
    n_rows: int | None = field(default=None, repr=False)  # of the table that the options were settled for

    def __post_init__(self) -> None:
        check_choice("na_action", self.na_action, ("omit", "exclude", "fail"))
        if not isinstance(self.contrasts, Mapping | None):
            raise GlmliteError('contrasts must be a dict by variable, such as {"g": "contr.sum"}.')
        if not isinstance(self.env, Mapping | None):
            raise GlmliteError('env must be a dict by name, such as {"k": 3}.')

    def settled(self, table: Table) -> FrameOptions:
        """The same options in the order of the table's rows, and out of reach of the user's later changes."""
        return FrameOptions(
            _settled("weights", self.weights, table),
            _settled("offset", self.offset, table),
            _settled("subset", self.subset, table),
            self.na_action,
            self.contrasts and {name: Contrast.of(spec) for name, spec in self.contrasts.items()},
            self.env and {name: copied(_in_row_order(value, table)) for name, value in self.env.items()},
            table.n_rows,
        )

    def take(self, positions: Ints) -> FrameOptions:
        """These settled options for `table.take(positions)`. The positions have done the work of any subset."""

        def taken(value: Any) -> Any:
            is_per_row = not isinstance(value, str) and hasattr(value, "__len__") and len(value) == self.n_rows
            return take(to_value(value), positions) if is_per_row and not isinstance(value, Mapping) else value

        env = self.env and {name: taken(value) for name, value in self.env.items()}
        weights, offset = taken(self.weights), taken(self.offset)
        return replace(self, weights=weights, offset=offset, subset=None, env=env, n_rows=len(positions))


def given_values(argument: str, given: Any, table: Table) -> Operand:
    """The values of `weights`, `offset` or `subset`, when it is not an expression."""
    if isinstance(given, slice):
        given = np.arange(table.n_rows)[given]
    if argument == "subset" and isinstance(given, pd.Index) and not table.index.equals(pd.RangeIndex(table.n_rows)):
        raise GlmliteError("subset takes row positions, not labels. For labels, pass data.index.isin(labels).")
    try:
        value = to_value(given)
    except GlmliteError as error:
        raise GlmliteError(f"{argument} takes an R expression as a string, or a value per row, but {error}") from None
    if isinstance(given, pd.Series) and (argument != "subset" or is_kind(value, "logical")):
        in_order = aligned(given, table.index, argument)
        return value if in_order is given else to_value(in_order)
    return value


def _settled(argument: str, given: Any, table: Table) -> Any:
    return given if given is None or isinstance(given, str) else given_values(argument, copied(given), table)


def _in_row_order(value: Any, table: Table) -> Any:
    """A Series in `env` that has the data's labels goes by them. Any other is just a vector."""
    if not isinstance(value, pd.Series) or len(value) != table.n_rows or not value.index.is_unique:
        return value
    return aligned(value, table.index, "A value in env") if table.index.isin(value.index).all() else value
