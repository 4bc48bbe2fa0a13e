"""The model frame of a Dask DataFrame, whose rows never come together.

It takes at most two passes. The first, if the formula needs it, gathers what its functions learn from. The second
counts the rows and returns a few *witnesses*: rows that between them have every level, and a response other than 0
and 1 if there is one. The design is that of the witnesses, built as for any table in memory.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from glmlite.arrays import Ints
from glmlite.blocks.partitioned import in_partition
from glmlite.design.build import build_frame, read_model, refuse_empty
from glmlite.design.design import Design
from glmlite.design.frame import ModelFrame, on_rows
from glmlite.design.options import FrameOptions
from glmlite.design.rows import Reading, parse_keyword
from glmlite.design.table import Table
from glmlite.errors import GlmliteError
from glmlite.formula import Columns, Expr, Factor, Formula, Terms, parse_formula
from glmlite.formula.convert import to_value
from glmlite.formula.evaluate import Memory, Scope
from glmlite.formula.functions.registry import MAX_COLUMNS
from glmlite.formula.learning import learning_parts, role_of
from glmlite.formula.syntax import Name
from glmlite.formula.values import is_kind

if TYPE_CHECKING:
    from dask.delayed import Delayed


def is_partitioned(data: object) -> bool:
    """Whether `data` is a Dask DataFrame."""
    return isinstance(data, PartitionedTable) or (hasattr(type(data), "npartitions") and getattr(data, "ndim", 0) == 2)


@dataclass(frozen=True, eq=False)
class PartitionedTable:
    """A Dask DataFrame, out of reach of later assignments to the user's."""

    frame: Any
    schema: Table  # its columns, without rows

    @staticmethod
    def of(data: Any) -> PartitionedTable:
        from dask.dataframe.dispatch import make_meta

        return data if isinstance(data, PartitionedTable) else PartitionedTable(data.copy(), Table.of(make_meta(data)))

    @property
    def names(self) -> tuple[str, ...]:
        return self.schema.names

    def select(self, names: Iterable[str]) -> Any:
        """The Dask DataFrame of those of `names` that are columns."""
        wanted = set(names)
        return self.frame[[key for key in self.frame.columns if str(key) in wanted]]


@dataclass(frozen=True, eq=False)
class Reader:
    """Makes the model frame of one partition."""

    design: Design
    subset: str | None
    pads: bool

    def __call__(self, partition: pd.DataFrame) -> ModelFrame:
        table, design = Table.of(partition), self.design
        reading = Reading(table, Scope(table, {}, design.memory))
        reading.choose(self.subset)
        reading.note_removed(design.terms)
        return design.read(reading, observed=True, weights=design.weights, pad=self.pads)


@dataclass(frozen=True, eq=False)
class PartitionedFrame:
    witnesses: ModelFrame
    table: PartitionedTable
    partitions: list[Delayed]  # pandas frames of the columns that the model reads
    reader: Reader
    sizes: tuple[int, ...]  # the rows used in each partition
    n_missing: int

    @property
    def design(self) -> Design:
        return self.witnesses.design

    @property
    def n_rows(self) -> int:
        return sum(self.sizes)


class _Survey(NamedTuple):
    n_all: int
    n_chosen: int
    n_used: int
    gaps: Counter[str]
    witnesses: pd.DataFrame


def build_partitioned_frame(
    formula: str | Formula, table: PartitionedTable, options: FrameOptions, *, max_columns: int | None = MAX_COLUMNS
) -> PartitionedFrame:
    """The frame of a fit, with the design that the same rows would have in memory."""
    import dask
    from dask.dataframe.dispatch import concat

    terms = parse_formula(formula).terms(table.names)
    expressions = _expressions(terms, options, table.schema)
    names = dict.fromkeys(name for expr in expressions for name in expr.names)
    env = options.env or {}
    constants = {name: to_value(env[name]) for name in names if name in env and name not in table.schema}
    memory = Memory(constants=constants)
    for name in names:  # a misspelling is refused before any partition is read
        Scope(table.schema, env, memory.copy()).evaluate(Name(name))
    _learn(expressions, table, options, memory)

    partitions = table.select(names).to_delayed()
    surveyor = dask.delayed(_Surveyor(terms, options, memory), traverse=False)
    surveys: Sequence[_Survey] = dask.compute(*(surveyor(part, i) for i, part in enumerate(partitions)))
    n_all, n_chosen, n_used = map(sum, zip(*(survey[:3] for survey in surveys), strict=True))
    if n_all and not n_used:
        refuse_empty(sum((survey.gaps for survey in surveys), Counter()), n_chosen)
    if per_row := [name for name, value in constants.items() if len(value) == n_all > 1]:
        raise GlmliteError(f"With a Dask DataFrame, env cannot hold a value per row. Make {per_row[0]!r} a column.")
    rows = Table.of(concat([survey.witnesses for survey in surveys]))
    witnesses = build_frame(formula, rows, options, max_columns=max_columns, memory=memory)
    reader = Reader(witnesses.design, options.subset, pads=options.na_action == "exclude")
    return PartitionedFrame(witnesses, table, partitions, reader, tuple(s.n_used for s in surveys), n_chosen - n_used)


def _expressions(terms: Terms, options: FrameOptions, schema: Table) -> list[Expr]:
    expressions = [expr for expr in (terms.response, *terms.variables, *terms.offsets) if expr]
    for argument in ("weights", "offset", "subset"):
        if isinstance(given := getattr(options, argument), str):
            expressions.append(parse_keyword(given, schema))
        elif given is not None:
            raise GlmliteError(f"With a Dask DataFrame, {argument} must be an expression, such as a column's name.")
    return expressions


def _learn(expressions: Sequence[Expr], table: PartitionedTable, options: FrameOptions, memory: Memory) -> None:
    """Settle in `memory` whatever a partition could not learn alone."""
    import dask

    env, schema = options.env or {}, table.schema
    parts = [part for expr in expressions for part in learning_parts(expr, schema, env)]
    parts = [part for part in dict.fromkeys(parts) if not _is_fixed(part, Scope(schema, env, memory.copy()))]
    # An expression may count or compare a factor's levels, and each partition may know only its own.
    inner = dict.fromkeys(name for expr in expressions if not isinstance(expr, Name) for name in expr.names)
    unknown = [key for key, dtype in table.frame.dtypes.items() if str(key) in inner and dtype == "category"]
    parts += [Name(str(key)) for key in unknown if not table.frame[key].cat.known]

    whole = frozenset(name for part in parts if not _needs_only_levels(part) for name in part.names)
    sources = {part: whole if whole.issuperset(part.names) else frozenset(part.names) for part in parts}
    lazy = {
        names: table.select(names) if names == whole else table.select(names).map_partitions(_distinct)
        for names in set(sources.values())
    }
    gathered = dict(zip(lazy, map(Table.of, dask.compute(*lazy.values())), strict=True))
    for part, names in sources.items():
        Scope(gathered[names], env, memory).evaluate(part)


def _distinct(partition: pd.DataFrame) -> pd.DataFrame:
    return partition.drop_duplicates()


def _needs_only_levels(part: Expr) -> bool:
    return all(role_of(inner) in ("rowwise", "levels") for inner in part.walk())


def _is_fixed(part: Expr, without_rows: Scope) -> bool:
    """Whether a transform is settled by its constants, as `cut` is by its breaks."""
    if any(role_of(inner) != "rowwise" for operand in part.operands for inner in operand.walk()):
        return False
    try:
        without_rows.evaluate(part)
    except GlmliteError:  # it wants rows
        return False
    transform = without_rows.memory.transforms.get(part)
    return role_of(part) == "transform" and transform is not None and not transform.from_data


@dataclass(frozen=True, eq=False)
class _Surveyor:
    terms: Terms
    options: FrameOptions
    memory: Memory

    def __call__(self, partition: pd.DataFrame, number: int) -> _Survey:
        table, options = Table.of(partition), self.options
        reading = Reading(table, Scope(table, options.env or {}, self.memory.copy()))
        with in_partition(number):
            if options.subset and not is_kind(reading.scope.evaluate(parse_keyword(options.subset, table)), "logical"):
                raise GlmliteError('subset must be a condition, such as "x > 0".')
            model = read_model(reading, self.terms, options)
        rows = np.arange(table.n_rows) if model.selection.rows is None else model.selection.rows
        factors = [value for value in (model.response, *model.variables) if isinstance(value, Factor)]
        used = [self.terms.response, *(self.terms.variables[i] for i in self.terms.in_use)]
        columns = [table.read(name) for expr in used if expr for name in expr.names if name in table]
        witnesses = [
            rows[:1],
            *(rows[_first_of_each(on_rows(factor, model.selection.rows))] for factor in factors),
            # The checks for messy text look at the rows left out, too.
            *(_first_of_each(column) for column in columns if isinstance(column, Factor) and column.kind == "text"),
        ]
        if model.response is not None and not isinstance(model.response, Factor):
            y = on_rows(model.response, model.selection.rows)
            y = y.values[0] if isinstance(y, Columns) else y
            witnesses.append(rows[(y != 0) & (y != 1)][:1])
        kept = partition.take(np.unique(np.concatenate(witnesses)))
        return _Survey(table.n_rows, reading.n_chosen, len(rows), reading.gap_counts(), kept)


def _first_of_each(factor: Factor) -> Ints:
    return np.flatnonzero(~pd.Index(factor.codes).duplicated())
