"""Text to syntax trees, by precedence climbing over R's operators."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, NoReturn

from glmlite.errors import GlmliteError
from glmlite.formatting.numbers import as_character
from glmlite.formula.syntax import (
    EMPTY,
    KEYWORDS,
    LITERAL_WORDS,
    WORD,
    Call,
    Chain,
    Constant,
    Expr,
    Group,
    Index,
    Name,
    Unary,
    quoted,
)

MAX_DEPTH = 200

_TOKEN = re.compile(
    rf"""(?P<space>\s+|\#[^\n]*)
      | (?P<number>0[xX][0-9a-fA-F]{{1,15}}L?|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
      | (?P<word>{WORD})
      | (?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
      | (?P<backticked>`(?:[^`\\]|\\.)+`)
      | (?P<symbol>%[^%\s]*%|\*\*|:::?|<-|[<>=!]=|&&|\|\||[-+*/^:<>=!&|~(),\[\]])
      | (?P<stray>_[\w.]*|.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"', "'": "'", "`": "`", " ": " "}
_LITERALS: dict[str, float | bool] = {"TRUE": True, "FALSE": False, "Inf": math.inf, "NaN": math.nan}

_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SPECIAL, _RANGE, _SIGN, _POWER = range(1, 11)
_PREFIX = {"!": _NOT, "-": _SIGN, "+": _SIGN}
_INFIX = {
    **dict.fromkeys(["|", "||"], _OR),
    **dict.fromkeys(["&", "&&"], _AND),
    **dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], _COMPARISON),
    **dict.fromkeys(["+", "-"], _SUM),
    **dict.fromkeys(["*", "/"], _PRODUCT),
    **dict.fromkeys(["%in%", "%%", "%/%"], _SPECIAL),
    ":": _RANGE,
    "^": _POWER,
}
_ADVICE = {
    "=": "A formula's sides are joined by ~, and a comparison is written ==.",
    "<-": "To compare with a negative number, leave a space: x < -1.",
    "~": "A formula has one ~, between the response and the terms. Negation is written !.",
    "$": "Name the column alone, without its table: the columns come from data=.",
    "{": "Arithmetic goes inside I(), as in I(x^2).",
    "%": "The remainder is written %%.",
    "[": "A vector is written c(1, 2, 3).",
    "and": "R writes it &.",
    "or": "R writes it |.",
    "in": "Membership is written %in%, and a column of this name `in`.",
    "if": "A choice by row is written ifelse(test, yes, no).",
    **dict.fromkeys("\"'`", "Its closing quote is missing."),
    **dict.fromkeys("“”‘’", "Use straight quotes."),
}
_USE_BACKTICKS = "An operator may be missing, or a name that is not a plain word may need backticks: `unit price`."


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def _tokens(text: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text):
        if (kind := str(match.lastgroup)) != "space":
            yield _Token(kind, "^" if match[0] == "**" else match[0], match.start())
    yield _Token("end", "", len(text.rstrip()))


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = list(_tokens(text))
        self.position = 0

    @property
    def next(self) -> _Token:
        return self.tokens[self.position]

    def advance(self) -> _Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, symbol: str) -> bool:
        found = self.next.text == symbol
        self.position += found
        return found

    def fail(self, problem: str, token: _Token) -> NoReturn:
        start = max(0, token.start - 70)
        shown = re.sub(r"\s", " ", self.text[start : token.start + 40])
        raise GlmliteError(f"{problem}\n    {shown}\n    {' ' * (token.start - start)}^")

    def unexpected(self, token: _Token) -> NoReturn:
        if token.kind == "end":
            self.fail("The text ends where a name or a value should follow.", token)
        advice = _ADVICE.get(token.text, "" if token.kind == "symbol" else _USE_BACKTICKS)
        self.fail(f"Unexpected {token.text[:40]!r}. {advice}".rstrip(), token)

    def close(self, opening: _Token, symbol: str) -> None:
        if self.next.kind == "end":
            self.fail(f"This {opening.text!r} has no closing {symbol!r}.", opening)
        if not self.accept(symbol):
            self.unexpected(self.next)

    def finish(self) -> None:
        if self.next.kind != "end":
            self.unexpected(self.next)

    def check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            self.fail(f"The expression is nested over {MAX_DEPTH} deep. Compute it as a column instead.", self.next)

    def expression(self, depth: int = 0, above: int = 0) -> Expr:
        """An expression whose operators all bind more tightly than the precedence `above`."""
        self.check_depth(depth)
        left = self.operand(depth + 1)
        while (precedence := _INFIX.get(self.next.text, 0)) > above:
            operators: list[str] = []
            operands = [left]
            while _INFIX.get(self.next.text) == precedence:
                if operators and precedence == _COMPARISON:
                    self.fail("Comparisons cannot be chained. Join them with &, as in 1 < x & x < 5.", self.next)
                operators.append(self.advance().text)
                operands.append(self.expression(depth + 1, _SIGN if precedence == _POWER else precedence))
            left = Chain(operators, operands)
        self.check_depth(left.depth)
        return left

    def operand(self, depth: int) -> Expr:
        token = self.advance()
        if token.text in _PREFIX:
            return Unary(token.text, self.expression(depth, _PREFIX[token.text]))
        if token.text == "(":
            expr: Expr = Group(self.expression(depth))
            self.close(token, ")")
        else:
            expr = self.atom(token)
        package = ""
        if isinstance(expr, Name) and self.next.text in ("::", ":::"):
            package = expr.text + self.advance().text
            expr = self.atom(self.advance())
        if isinstance(expr, Name) and self.next.text == "(":
            keywords, arguments = self.arguments(depth, ")")
            expr = Call(expr.name, arguments, keywords, package)
        while self.next.text == "[":
            expr = Index(expr, *self.arguments(depth, "]")[1])
            self.check_depth(expr.depth)
        return expr

    def atom(self, token: _Token) -> Expr:
        if token.kind == "number":
            digits = token.text.removesuffix("L")
            value = float(int(digits, 16) if digits[:2] in ("0x", "0X") else digits)
            is_integer = token.text.endswith("L") and value.is_integer() and value < 2**31
            return Constant(value, f"{value:.0f}L" if is_integer else as_character(value))
        if token.kind == "string":
            return Constant(string := self.unquote(token), quoted(string))
        if token.kind == "backticked":
            return Name(self.unquote(token))
        if token.text in LITERAL_WORDS:
            return Constant(_LITERALS.get(token.text), token.text)
        if token.kind != "word" or token.text in KEYWORDS:
            self.unexpected(token)
        return Name(token.text)

    def unquote(self, token: _Token) -> str:
        def character(escape: re.Match[str]) -> str:
            if len(escape[1]) > 1:
                return chr(int(escape[1][1:], 16))
            if escape[1] not in _ESCAPED:
                self.fail(f"{escape[0]} is not an escape in R. Write a backslash as \\\\.", token)
            return _ESCAPED[escape[1]]

        return _ESCAPE.sub(character, token.text[1:-1])

    def arguments(self, depth: int, closing: str) -> tuple[list[str], list[Expr]]:
        opening = self.advance()
        keywords: list[str] = []
        arguments: list[Expr] = []
        more = self.next.text != closing
        while more:
            keywords.append(self.keyword() if closing == ")" else "")
            left_empty = closing == "]" and self.next.text in (",", "]")
            arguments.append(EMPTY if left_empty else self.expression(depth))
            more = self.accept(",")
        self.close(opening, closing)
        return keywords, arguments

    def keyword(self) -> str:
        token = self.next
        if token.kind not in ("word", "string", "backticked") or self.tokens[self.position + 1].text != "=":
            return ""
        self.position += 2
        return token.text if token.kind == "word" else self.unquote(token)


@lru_cache(maxsize=256)
def parse_expression(text: str) -> Expr:
    """The tree of one R expression."""
    parser = _Parser(text)
    expr = parser.expression()
    parser.finish()
    return expr


def parse_sides(text: str) -> tuple[Expr | None, Expr]:
    """The trees on either side of a formula's tilde."""
    parser = _Parser(text)
    left = None if parser.next.text == "~" else parser.expression()
    if not parser.accept("~"):
        parser.finish()
        parser.fail("A formula needs a ~ between the response and the terms, as in y ~ x.", parser.tokens[0])
    right = parser.expression()
    parser.finish()
    return left, right
