"""The trees of R expressions, and their text as R deparses them.

Parentheses are nodes, as in R, so the text never has to be decided from precedence. A run of left-associative
operators is one node, so that a sum of thousands of terms is not thousands deep.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

LITERAL_WORDS = frozenset({"TRUE", "FALSE", "NULL", "NA", "NA_real_", "NA_integer_", "NA_character_", "Inf", "NaN"})
KEYWORDS = frozenset({"if", "else", "repeat", "while", "function", "for", "in", "next", "break"})
WORD = r"(?:[^\W\d_]|\.(?!\d))[\w.\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e]*"  # the ranges hold combining marks

_UNSPACED = frozenset({"/", "^", ":", "%%", "%/%"})
_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"})
_is_typed = re.compile(r"\d+L|NA_\w+").fullmatch
_is_word = re.compile(WORD).fullmatch


def quoted(text: str, mark: str = '"') -> str:
    """`text` as an R literal between two `mark`s."""
    return mark + text.translate(_ESCAPES).replace(mark, "\\" + mark) + mark


def backticked(name: str) -> str:
    """A name as a formula spells it."""
    return name if _is_word(name) and name not in LITERAL_WORDS and name not in KEYWORDS else quoted(name, "`")


class Expr:
    """An R expression. Two are equal if R prints them alike."""

    def __init__(self, text: str, operands: Sequence[Expr] = ()) -> None:
        self.text = text
        self.operands = tuple(operands)
        self.depth: int = max((operand.depth + 1 for operand in operands), default=0)

    def __str__(self) -> str:
        return self.text

    __repr__ = __str__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the nested text, a deep expression pickles small and within Python's recursion limit.
        return type(self), self._arguments(self.operands)

    def _arguments(self, operands: Sequence[Expr]) -> tuple[Any, ...]:
        """The constructor's arguments for a node like this one with the given operands."""
        return tuple(operands)

    def walk(self) -> Iterator[Expr]:
        """This expression and all those inside it, in reading order."""
        pending = [self]
        while pending:
            yield (expr := pending.pop())
            pending.extend(reversed(expr.operands))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names of columns and `env` values that it reads."""
        return tuple(dict.fromkeys(expr.name for expr in self.walk() if isinstance(expr, Name)))

    @cached_property
    def label(self) -> str:
        """The text in the names of terms and coefficients, where R writes 1L as 1 and every NA alike."""
        bare: dict[Expr, Expr] = {
            expr: Constant(expr.value, "NA" if expr.value is None else expr.text.removesuffix("L"))
            for expr in self.walk()
            if isinstance(expr, Constant) and _is_typed(expr.text)
        }
        return self.substitute(bare).text if bare else self.text

    def with_operands(self, operands: Sequence[Expr]) -> Expr:
        return type(self)(*self._arguments(operands))

    def substitute(self, replacements: Mapping[Expr, Expr]) -> Expr:
        """The expression with some of its parts replaced."""
        if self in replacements:
            return replacements[self]
        return self.with_operands([operand.substitute(replacements) for operand in self.operands])


class Name(Expr):
    def __init__(self, name: str) -> None:
        super().__init__(backticked(name))
        self.name = name

    def _arguments(self, operands: Sequence[Expr]) -> tuple[Any, ...]:
        return (self.name,)


class Constant(Expr):
    """A number, a string, `TRUE`, `FALSE`, or None for `NA`, `NULL` and an index left empty."""

    def __init__(self, value: float | str | bool | None, text: str) -> None:
        super().__init__(text)
        self.value = value

    def _arguments(self, operands: Sequence[Expr]) -> tuple[Any, ...]:
        return self.value, self.text


class Group(Expr):
    def __init__(self, inner: Expr) -> None:
        super().__init__(f"({inner})", [inner])


class Unary(Expr):
    def __init__(self, operator: str, operand: Expr) -> None:
        super().__init__(f"{operator}{operand}", [operand])
        self.operator = operator

    def _arguments(self, operands: Sequence[Expr]) -> tuple[Any, ...]:
        return self.operator, operands[0]


class Chain(Expr):
    """Operands joined by binary operators of one precedence, to be applied from the left."""

    def __init__(self, operators: Sequence[str], operands: Sequence[Expr]) -> None:
        spelled = (operator if operator in _UNSPACED else f" {operator} " for operator in operators)
        tail = chain.from_iterable(zip(spelled, map(str, operands[1:]), strict=True))
        super().__init__(operands[0].text + "".join(tail), operands)
        self.operators = tuple(operators)

    def _arguments(self, operands: Sequence[Expr]) -> tuple[Any, ...]:
        return self.operators, operands

    def steps(self) -> Iterator[tuple[str, Expr]]:
        """Each operator with the operand on its right."""
        return zip(self.operators, self.operands[1:], strict=True)


class Call(Expr):
    """A function's call. `keywords` has an entry for each operand, empty if it goes by position."""

    def __init__(self, function: str, operands: Sequence[Expr], keywords: Sequence[str], package: str = "") -> None:
        arguments = (f"{backticked(k)} = {e}" if k else e.text for k, e in zip(keywords, operands, strict=True))
        super().__init__(f"{package}{backticked(function)}({', '.join(arguments)})", operands)
        self.function = function
        self.keywords = tuple(keywords)
        self.package = package  # with its colons

    def _arguments(self, operands: Sequence[Expr]) -> tuple[Any, ...]:
        return self.function, operands, self.keywords, self.package


class Index(Expr):
    """`x[i]` or `x[i, j]`."""

    def __init__(self, subject: Expr, *subscripts: Expr) -> None:
        super().__init__(f"{subject}[{', '.join(map(str, subscripts))}]", [subject, *subscripts])
        self.picks_rows = bool(subscripts and subscripts[0].text)


DOT = Name(".")
ONE = Constant(1.0, "1")
NULL = Constant(None, "NULL")
EMPTY = Constant(None, "")


def sum_of(operands: Sequence[Expr]) -> Expr:
    """`a + b + ...` of one operand or more."""
    return operands[0] if len(operands) == 1 else Chain(["+"] * (len(operands) - 1), operands)


def unwrapped(expr: Expr) -> Expr:
    """The expression without the parentheses around it."""
    while isinstance(expr, Group):
        expr = expr.operands[0]
    return expr
