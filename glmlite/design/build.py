"""From a formula and a table to the model frame, with every check of the input that needs no family."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple, NoReturn

import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.design.design import Design, read_offset, template_of
from glmlite.design.expansion import Shape, expand
from glmlite.design.frame import ModelFrame, on_rows
from glmlite.design.identifiers import refuse_identifiers
from glmlite.design.messy import check_factor, check_labels
from glmlite.design.options import FrameOptions
from glmlite.design.rows import Reading, Selection
from glmlite.design.table import Table
from glmlite.errors import GlmliteError, did_you_mean, warn
from glmlite.formula import Columns, Expr, Factor, Formula, Terms, Value, parse_expression, parse_formula
from glmlite.formula.contrasts import Contrast
from glmlite.formula.evaluate import Memory, Scope, calls_in
from glmlite.formula.functions.registry import MAX_COLUMNS
from glmlite.formula.syntax import Name
from glmlite.formula.values import is_kind

# Functions that take text as it is spelled. Any other either cleans it or says that it is meant.
_TRUSTING_FUNCTIONS = frozenset({"I", "c", "ifelse", "relevel", "C", "interaction", "paste", "paste0"})
_NUMBER = Shape()


def model_matrix(
    formula: str | Formula,
    data: Any,
    *,
    weights: Any = None,
    offset: Any = None,
    subset: Any = None,
    na_action: str = "omit",
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """The design matrix that `lm` would fit, under R's column names and on the index of the rows used."""
    table = Table.of(data)
    frame = build_frame(formula, table, FrameOptions(weights, offset, subset, na_action, contrasts, env).settled(table))
    return pd.DataFrame(frame.matrix().to_dense().T, frame.index.view(), list(frame.design.names), copy=False)


def build_frame(
    formula: str | Formula,
    table: Table,
    options: FrameOptions,
    *,
    max_columns: int | None = MAX_COLUMNS,
    memory: Memory | None = None,
) -> ModelFrame:
    """The frame of a fit. What `memory` holds is not learned again."""
    terms = parse_formula(formula).terms(table.names)
    if not table.n_rows:
        raise GlmliteError("The data has no rows.")
    reading = Reading(table, Scope(table, options.env or {}, memory or Memory()))
    if max_columns:
        refuse_identifiers(terms, reading, options.subset, max_columns)
    response, variables, weights, offset, selection = read_model(reading, terms, options)
    rows = selection.rows
    if rows is not None and not len(rows):
        refuse_empty(reading.gap_counts(), reading.n_chosen)
    if terms.response:
        _check_text(terms.response, table)
    if isinstance(response, Factor):
        response = _with_levels_in_use(response, rows)
    contrasts = _contrasts_by_variable(options.contrasts, terms, table) if options.contrasts else {}
    shapes = [_NUMBER] * len(variables)
    for i in sorted(terms.in_use):
        if isinstance(value := variables[i], Factor):
            variables[i] = value = _with_levels_in_use(value, rows)
            if len(value.levels) <= (max_columns or MAX_COLUMNS):  # or else the size is the graver fault
                _check_text(terms.variables[i], table)
        shapes[i] = _shape(terms.variables[i], value, contrasts.get(i))
    design = Design(
        terms,
        reading.scope.memory,
        tuple(shapes),
        tuple(map(template_of, variables)),
        None if response is None else template_of(response),
        expand(terms, tuple(shapes), max_columns),
        tuple(name for name in reading.scope.memory.columns if name in table),
        options.weights if isinstance(options.weights, str) else None,
        options.offset if isinstance(options.offset, str) else None,
        offset_was_array=not isinstance(options.offset, str | None),
    )
    if terms.repeats_response:
        warn(f"The response {terms.response} appeared on the right-hand side and was dropped.")
    return ModelFrame(
        design,
        table,
        selection,
        tuple(variables),
        on_rows(response, rows),
        on_rows(weights, rows),
        on_rows(offset, rows),
        pads=options.na_action == "exclude",
    )


class Model(NamedTuple):
    """A model's values on all of a table's rows, and the rows to use."""

    response: Value | None
    variables: list[Value]
    weights: Floats | None
    offset: Floats | None
    selection: Selection


def read_model(reading: Reading, terms: Terms, options: FrameOptions) -> Model:
    response = reading.variable(terms.response) if terms.response else None
    variables = reading.variables(terms)
    weights = None if options.weights is None else reading.per_row("weights", options.weights)
    offset = read_offset(reading, terms, options.offset)
    reading.choose(options.subset)
    reading.note_removed(terms)
    selection = reading.selection()
    if options.na_action == "fail":
        reading.refuse_gaps()
    reading.refuse_infinities(selection.rows)
    reading.refuse_negative(weights, selection.rows)
    return Model(response, variables, weights, offset, selection)


def refuse_empty(gaps: Counter[str], n_chosen: int) -> NoReturn:
    if not gaps:
        raise GlmliteError("subset selects no rows.")
    listed = ", ".join(f"{label} is missing in {count:,}" for label, count in gaps.most_common(3))
    raise GlmliteError(f"No row is complete: of {n_chosen:,} rows, {listed}. Leave it out of the model, or fill it in.")


def _with_levels_in_use(factor: Factor, rows: Ints | None) -> Factor:
    return factor if factor.kind == "logical" else factor.drop_unused(rows)


def _check_text(variable: Expr, table: Table) -> None:
    is_name = isinstance(variable, Name)
    if is_name or all(call.function in _TRUSTING_FUNCTIONS for call in calls_in(variable)):
        for name in variable.names:
            if name in table and isinstance(column := table.read(name), Factor) and column.kind == "text":
                (check_factor if is_name else check_labels)(name, column.levels)


def _shape(variable: Expr, value: Value, asked: Contrast | None) -> Shape:
    if not isinstance(value, Factor):
        if asked:
            raise GlmliteError(f"Contrasts apply only to factors, and {variable} is numbers. Use factor({variable}).")
        if not isinstance(value, Columns) or len(value.names) == 1:
            return _NUMBER
        if not value.names:
            raise GlmliteError(f"{variable} has no columns.")
        return Shape(value.names if any(value.names) else Columns.numbered(value.values).names)
    if len(value.levels) < 2:
        raise GlmliteError(
            f"{variable} has only one level, {value.levels[0]!r}, in the rows used, and a factor needs two or more."
            " Leave it out of the formula."
        )
    default = "contr.poly" if is_kind(value, "ordered") else "contr.treatment"
    return Shape(value.levels, asked or value.contrast or Contrast.of(default))


def _contrasts_by_variable(specs: Mapping[str, Any], terms: Terms, table: Table) -> dict[int, Contrast]:
    """A contrast for a column that the model does not read is ignored, so that a term can be dropped by `update`."""
    found = {}
    for key, spec in specs.items():
        contrast = Contrast.of(spec)
        expr = Name(key) if key in table else parse_expression(str(key))
        if expr in terms.variables:
            found[terms.variables.index(expr)] = contrast
        elif readers := [variable.text for variable in terms.variables if key in variable.names]:
            raise GlmliteError(f"contrasts names {key!r}, but the formula's variable is {readers[0]!r}. Use that name.")
        elif not any(name in table or name in table.left_out for name in expr.names):
            hint = did_you_mean(str(key), map(str, terms.variables))
            raise GlmliteError(f"contrasts names {key!r}, which is not a variable of the formula.{hint}")
    return found
