"""The table of functions, and R's matching of arguments to their parameters.

A function is ordinary Python. Its annotations say what to convert each argument to, and `na.rm` is `na_rm`.
"""

import inspect
from annotationlib import Format
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from glmlite.errors import GlmliteError, did_you_mean
from glmlite.formula.syntax import Expr
from glmlite.formula.values import Operand, as_logical, as_text, is_missing, numbers, strings

MAX_CONSTANT_LENGTH = 1_000_000
MAX_COLUMNS = 20_000

# What a function makes of the rows: each its own value, a summary of them all, a Transform, or one that lists levels.
type Role = Literal["rowwise", "summary", "transform", "levels"]


class Transform:
    """What a function has learned from the fit's rows, ready to be applied to them and to any others."""

    from_data: bool = True  # false if the call's constants settled everything
    spans_polynomials: ClassVar[bool] = False  # with a constant, its columns span the same space whatever it learned

    def __call__(self, *values: Any) -> Operand:
        """Takes the function's first argument, and those in its dots."""
        raise NotImplementedError


class Argument(NamedTuple):
    keyword: str
    expr: Expr


def _single(value: Operand) -> Operand:
    if len(value) != 1 or is_missing(value)[0]:
        raise GlmliteError("one value is needed, and it cannot be NA.")
    return value


def scalar(value: Operand) -> float:
    return float(numbers(_single(value))[0])


def _whole(value: Operand) -> int:
    if not (number := scalar(value)).is_integer() or abs(number) >= 2**31:
        raise GlmliteError(f"a whole number is needed, not {number:g}.")
    return int(number)


_CONVERSIONS: dict[str, Callable[[Operand], Any]] = {
    "Floats": numbers,
    "Factor": as_text,
    "float": scalar,
    "int": _whole,
    "bool": lambda value: bool(as_logical(_single(value)).codes[0]),
    "str": lambda value: strings(_single(value))[0],
}


class Parameter(NamedTuple):
    name: str
    annotation: str
    optional: bool

    def convert(self, value: Operand | None) -> Any:
        if value is None:
            if not self.annotation.endswith("None"):
                raise GlmliteError("it cannot be NULL.")
            return None
        conversion = _CONVERSIONS.get(self.annotation.removesuffix(" | None"))
        return conversion(value) if conversion else value


@dataclass(frozen=True)
class Function:
    run: Callable[..., Any]
    role: Role
    leading: tuple[Parameter, ...]
    dots: Parameter | None
    trailing: tuple[Parameter, ...]
    # The evaluator supplies parameters of these names: the limit on a new vector's length, and the dots as written.
    supplied: frozenset[str]

    def match(self, arguments: Sequence[Argument]) -> tuple[dict[Parameter, Expr], list[Argument]]:
        """The argument of each parameter that has one, and those for the dots: by name, by prefix, then in order."""
        matched: dict[Parameter, Expr] = {}
        rest: list[Argument] = []
        for argument in arguments:
            if not argument.keyword or not (parameter := self._named(argument.keyword)):
                rest.append(argument)
            elif parameter in matched:
                raise GlmliteError(f"{argument.keyword} is given twice.")
            else:
                matched[parameter] = argument.expr
        for parameter in self.leading:
            if parameter not in matched and rest and not rest[0].keyword:
                matched[parameter] = rest.pop(0).expr
        if rest and not self.dots:
            raise GlmliteError(f"the argument {rest[0].expr} is one too many.")
        for parameter in (*self.leading, *self.trailing):
            if not parameter.optional and parameter not in matched:
                raise GlmliteError(f"the argument {_r_name(parameter.name)} is missing.")
        return matched, rest

    def _named(self, keyword: str) -> Parameter | None:
        known = {_r_name(parameter.name): parameter for parameter in (*self.leading, *self.trailing)}
        wanted = _r_name(keyword.lower())
        found = [wanted] if wanted in known else [name for name in known if name.startswith(wanted)]
        if "arguments" in self.supplied and wanted not in known:
            return None
        if len(found) != 1:
            hint = did_you_mean(keyword, known) or f" It takes {', '.join(known) or 'none by name'}."
            raise GlmliteError(f"there is no argument {keyword!r}.{hint}")
        return known[found[0]]


FUNCTIONS: dict[str, Function] = {}


def function[F: Callable[..., Any]](*names: str, role: Role = "rowwise") -> Callable[[F], F]:
    """Enter a function in the table under R's names for it."""

    def enter(run: F) -> F:
        signature = inspect.signature(run, annotation_format=Format.STRING).parameters
        supplied = frozenset(signature) & {"max_length", "arguments"}

        def of_kind(kind: object) -> tuple[Parameter, ...]:
            own = (p for p in signature.values() if p.kind is kind and p.name not in supplied)
            return tuple(Parameter(p.name, p.annotation, p.default is not p.empty) for p in own)

        leading, dots = of_kind(inspect.Parameter.POSITIONAL_OR_KEYWORD), of_kind(inspect.Parameter.VAR_POSITIONAL)
        entry = Function(
            run, role, leading, dots[0] if dots else None, of_kind(inspect.Parameter.KEYWORD_ONLY), supplied
        )
        FUNCTIONS.update(dict.fromkeys(names, entry))
        return run

    return enter


def _r_name(name: str) -> str:
    return name.removesuffix("_").replace("_", ".")


def check_length(length: float, max_length: int) -> None:
    if not length <= max_length:
        raise GlmliteError(f"it would have {length:,.0f} values, more than the data's rows and than a million.")


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise GlmliteError(f"it would have more than {MAX_COLUMNS:,} columns.")
