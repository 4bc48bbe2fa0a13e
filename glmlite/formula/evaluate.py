"""The value of an expression on a table, and the memory that makes it mean the same on other rows."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from glmlite.errors import GlmliteError, did_you_mean
from glmlite.formula.contrasts import CONTRAST_NAMES
from glmlite.formula.convert import parse_times, to_python, to_value
from glmlite.formula.functions import FUNCTIONS
from glmlite.formula.functions.factors import in_levels_of, without_rows
from glmlite.formula.functions.registry import MAX_CONSTANT_LENGTH, Argument, Function, Parameter, Transform
from glmlite.formula.functions.vectors import colon
from glmlite.formula.operators import BINARY, UNARY, subscript
from glmlite.formula.syntax import EMPTY, NULL, Call, Chain, Constant, Expr, Index, Name, Unary, backticked
from glmlite.formula.values import Counted, Factor, Operand, Unit, as_factor, is_kind, logical, text

_BUILT_IN: dict[str, Any] = {"pi": np.pi, "T": True, "F": False}
_CONTRAST_WORDS = {*CONTRAST_NAMES, *(name.removeprefix("contr.") for name in CONTRAST_NAMES)}
_R_SPELLINGS = {
    "True": "TRUE",
    "False": "FALSE",
    "None": "NULL",
    "nan": "NA",
    "inf": "Inf",
    "Treatment": 'relevel(g, ref = "b")',
    "Sum": "contr.sum",
    "Helmert": "contr.helmert",
    "Poly": "contr.poly",
    "center": "scale(x, scale = FALSE)",
    "standardize": "scale(x)",
    "cr": "ns(x, df = 4)",
    "power": "I(x^2)",
    "square": "I(x^2)",
    "where": "ifelse",
    "maximum": "pmax",
    "minimum": "pmin",
    "ceil": "ceiling",
    "std": "sd",
    "ln": "log",
}


class Source(Protocol):
    """The table that names are looked up in."""

    @property
    def n_rows(self) -> int: ...

    def __contains__(self, name: str) -> bool: ...

    def read(self, name: str) -> Operand:
        """The column, or an error that says why there is none."""


class _LocatedError(GlmliteError):
    """An error that already names the part of the expression where it arose."""


@dataclass
class Memory:
    """What evaluation took from the fit's rows and from `env`. It holds nothing that has a value per row."""

    columns: dict[str, Factor | Unit | None] = field(default_factory=dict)  # those read, with their levels or unit
    constants: dict[str, Any] = field(default_factory=dict)  # values and functions from `env`, and pi, T and F
    summaries: dict[Expr, Operand] = field(default_factory=dict)
    transforms: dict[Expr, Transform] = field(default_factory=dict)

    def copy(self) -> Memory:
        return Memory(dict(self.columns), dict(self.constants), dict(self.summaries), dict(self.transforms))


class Scope:
    """Evaluates expressions on one table. What `memory` has is reused, and what it lacks is learned and added."""

    def __init__(self, table: Source, env: Mapping[str, Any], memory: Memory) -> None:
        self.table = table
        self.env = env
        self.memory = memory
        self.max_length = max(table.n_rows, MAX_CONSTANT_LENGTH)
        self._columns: dict[str, Operand] = {}

    def evaluate(self, expr: Expr) -> Operand:
        try:
            if isinstance(expr, Name):
                return self._look_up(expr.name)
            with np.errstate(all="ignore"):
                return self._value(expr)
        except _LocatedError as error:
            raise GlmliteError(*error.args) from error.__cause__

    def _value(self, expr: Expr) -> Operand:
        try:
            if isinstance(expr, Name):
                return self._look_up(expr.name)
            if isinstance(expr, Constant):
                return _constant(expr)
            if isinstance(expr, Call):
                return self._call(expr)
            if isinstance(expr, Index):
                return self._index(expr)
            value = self._value(expr.operands[0])
            if isinstance(expr, Unary):
                return UNARY[expr.operator](value)
            for operator, operand in expr.steps() if isinstance(expr, Chain) else ():
                right = self._value(operand)
                value = colon(value, right, self.max_length) if operator == ":" else BINARY[operator](value, right)
        except _LocatedError:
            raise
        except GlmliteError as error:
            raise _LocatedError(f"In {expr}: {error}") from None
        return value

    def _index(self, expr: Index) -> Operand:
        if expr in self.memory.summaries:
            return self.memory.summaries[expr]
        subject, *subscripts = expr.operands
        value = subscript(self._value(subject), *[None if i == EMPTY else self._value(i) for i in subscripts])
        if expr.picks_rows and any(name in self.memory.columns for name in subject.names):
            self.memory.summaries[expr] = value
        return value

    def _look_up(self, name: str) -> Operand:
        if name in self._columns:
            return self._columns[name]
        memory = self.memory
        if name in memory.constants and not callable(memory.constants[name]):
            return memory.constants[name]  # type: ignore[no-any-return]
        if name not in self.table and name in self.env and not callable(self.env[name]):
            value = _convert(self.env[name], f"env[{name!r}]")
            if len(value) != self.table.n_rows or len(value) == 1:
                return memory.constants.setdefault(name, value)  # type: ignore[no-any-return]
        elif name not in self.table and name in _BUILT_IN and name not in memory.columns:
            return memory.constants.setdefault(name, to_value(_BUILT_IN[name]))  # type: ignore[no-any-return]
        else:
            value = self._read(name)
        if name in memory.columns:
            value = _conformed(name, value, memory.columns[name])
        else:
            memory.columns[name] = _type_of(value)
        self._columns[name] = value
        return value

    def _read(self, name: str) -> Operand:
        if name not in self.table and name not in self.memory.columns and (spelling := _r_spelling(name)):
            raise _LocatedError(f"{name} is not a column, but Python's spelling. A formula is R: write {spelling}.")
        try:
            return self.table.read(name)
        except GlmliteError as error:
            raise _LocatedError(*error.args) from None

    def _call(self, call: Call) -> Operand:
        if call in self.memory.summaries:
            return self.memory.summaries[call]
        own = self.memory.constants.get(call.function, self.env.get(call.function))
        if callable(own) and not call.package:
            self.memory.constants[call.function] = own
            return _call_python(own, call, [self._value(operand) for operand in call.operands])
        function = _function(call, self.env)
        matched, dots = function.match(list(map(Argument, call.keywords, call.operands, strict=True)))
        transform = self.memory.transforms.get(call)
        # A transform that is already learned needs only the data.
        needed = matched if transform is None else {function.leading[0]: matched[function.leading[0]]}
        named: dict[str, Any] = {}
        for parameter, expr in needed.items():
            named[parameter.name] = self._argument(parameter, expr)
        positional = (
            [named.pop(function.leading[0].name)] if function.leading and function.leading[0] in matched else []
        )
        if function.dots:
            positional += [self._argument(function.dots, argument.expr) for argument in dots]
        if transform is not None:
            return transform(*positional)
        supplied = {"max_length": self.max_length, "arguments": dots}
        result = function.run(*positional, **named, **{name: supplied[name] for name in function.supplied})
        if isinstance(result, Transform):
            self.memory.transforms[call] = result
            return result(*positional)
        if function.role == "summary":
            self.memory.summaries[call] = result
        return result  # type: ignore[no-any-return]

    def _argument(self, parameter: Parameter, expr: Expr) -> Any:
        if parameter.name == "contr" and isinstance(expr, Name) and expr.name in _CONTRAST_WORDS:
            word = text([expr.name])
            return as_factor(word) if expr.name in FUNCTIONS else word  # a factor marks it as a function
        is_none = isinstance(expr, Name) and expr.name not in self.table and self.env.get(expr.name, ...) is None
        value = None if expr == NULL or is_none else self._value(expr)
        try:
            return parameter.convert(value)
        except GlmliteError as error:
            raise GlmliteError(f"for {expr}, {error}") from None


def calls_in(expr: Expr) -> Iterator[Call]:
    return (part for part in expr.walk() if isinstance(part, Call))


def _constant(expr: Constant) -> Operand:
    if expr == NULL:
        return np.empty(0)
    if expr.value is None:
        return text([None]) if expr.text == "NA_character_" else logical(np.zeros(1, np.bool_), np.ones(1, np.bool_))
    if isinstance(expr.value, float):
        return Counted(np.array([expr.value]), "integer") if expr.text.endswith("L") else np.array([expr.value])
    return to_value(expr.value)


def _convert(raw: Any, description: str) -> Operand:
    try:
        return to_value(raw)
    except GlmliteError as error:
        raise _LocatedError(f"{description} cannot be used: {error}") from None


def _type_of(column: Operand) -> Factor | Unit | None:
    if isinstance(column, Factor) and column.kind in ("factor", "ordered"):
        return without_rows(column)
    return column.unit if isinstance(column, Counted) else None


def _conformed(name: str, column: Operand, fitted: Factor | Unit | None) -> Operand:
    """A column of new rows with the levels or the unit that it had at the fit."""
    try:
        if isinstance(fitted, Factor):
            return in_levels_of(fitted, column)
        if isinstance(column, Factor) and column.kind in ("factor", "ordered"):
            column = text(column.levels, column.codes)
        if isinstance(column, Factor) and is_kind(column, "text") and fitted in ("days", "seconds"):
            column = parse_times(column)
    except GlmliteError as error:
        raise _LocatedError(f"In {backticked(name)}: {error}") from None
    if isinstance(column, Counted):
        return column.in_unit(fitted) if fitted else column.values
    return Counted(column, fitted) if fitted and isinstance(column, np.ndarray) else column


def _r_spelling(name: str) -> str | None:
    module, _, attribute = name.rpartition(".")
    if module in ("np", "numpy", "math"):
        attribute = attribute.replace("arc", "a")
        return _R_SPELLINGS.get(attribute, attribute if attribute in FUNCTIONS or attribute == "pi" else None)
    return _R_SPELLINGS.get(name) if name[:1].isupper() else None


def _function(call: Call, env: Mapping[str, Any]) -> Function:
    name = call.function
    if name in FUNCTIONS:
        return FUNCTIONS[name]
    if name == "Q" and call.operands and isinstance(quoted := call.operands[0], Constant):
        raise _LocatedError(
            f"{call} is patsy's spelling. A formula is R: write the name in backticks, `{quoted.value}`."
        )
    if spelling := _r_spelling(name) or _R_SPELLINGS.get(name):
        raise _LocatedError(f"There is no function {name}. A formula is R: write {spelling}.")
    hint = did_you_mean(name, [*FUNCTIONS, *(key for key, value in env.items() if callable(value))])
    raise _LocatedError(f"There is no function {name!r}.{hint} A Python function can be passed as env={{{name!r}: f}}.")


def _call_python(function: Callable[..., Any], call: Call, values: list[Operand]) -> Operand:
    """Columns go to the user's function as arrays of its own, and constants as scalars."""

    def native(expr: Expr, value: Operand) -> Any:
        array = to_python(value).copy()
        if len(value) > 1 or not len(value) or expr.names:
            return array
        single = np.asarray(array).item()
        return int(single) if isinstance(single, float) and single.is_integer() else single

    arguments = list(zip(call.keywords, map(native, call.operands, values, strict=True), strict=True))
    try:
        result = function(*(value for key, value in arguments if not key), **{k: v for k, v in arguments if k})
    except Exception as error:
        raise _LocatedError(f"In {call}: the function raised {type(error).__name__}: {error}") from error
    return _convert(result, f"The result of {call}")
