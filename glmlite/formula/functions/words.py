"""Functions of text. Each works on the distinct values, not on every row."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.errors import GlmliteError
from glmlite.formula.functions.registry import function
from glmlite.formula.functions.vectors import as_time
from glmlite.formula.operators import recycled, stretched
from glmlite.formula.values import Factor, Operand, as_text, logical, text

_POSIX_CLASSES = {
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "alnum": "a-zA-Z0-9",
    "upper": "A-Z",
    "lower": "a-z",
    "space": r"\s",
}


def _edited(x: Factor, edit: Callable[[str], str]) -> Factor:
    return text(list(map(edit, x.levels)), x.codes)


def _tested(x: Factor, test: Callable[[str], object]) -> Factor:
    return logical(x.per_row(np.array([bool(test(level)) for level in x.levels], np.bool_), False))


def _compiled(pattern: str, ignore_case: bool, fixed: bool) -> re.Pattern[str]:
    if fixed:
        return re.compile(re.escape(pattern))
    for name, members in _POSIX_CLASSES.items():
        pattern = pattern.replace(f"[:{name}:]", members)
    if "[[" in pattern:
        raise GlmliteError(f"the character classes known are {', '.join(_POSIX_CLASSES)}.")
    try:
        return re.compile(pattern, re.IGNORECASE if ignore_case else 0)
    except re.error as error:
        raise GlmliteError(f"{pattern!r} is not a regular expression ({error}). Add fixed = TRUE.") from None


@function("as.character")
def as_character(x: Factor) -> Factor:
    return x


@function("tolower")
def tolower(x: Factor) -> Factor:
    return _edited(x, str.lower)


@function("toupper")
def toupper(x: Factor) -> Factor:
    return _edited(x, str.upper)


@function("trimws")
def trimws(x: Factor) -> Factor:
    return _edited(x, str.strip)


@function("substr")
def substr(x: Factor, start: int, stop: int) -> Factor:
    return _edited(x, lambda string: string[max(start - 1, 0) : max(stop, 0)])


@function("substring")
def substring(text: Factor, first: int, last: int = 1_000_000) -> Factor:
    return substr(text, first, last)


@function("nchar")
def nchar(x: Factor) -> Floats:
    lengths: Floats = x.per_row(list(map(len, x.levels)), np.nan)
    return lengths


@function("startsWith")
def starts_with(x: Factor, prefix: str) -> Factor:
    return logical(_tested(x, lambda string: string.startswith(prefix)).codes > 0, x.codes < 0)


@function("endsWith")
def ends_with(x: Factor, suffix: str) -> Factor:
    return logical(_tested(x, lambda string: string.endswith(suffix)).codes > 0, x.codes < 0)


@function("grepl")
def grepl(pattern: str, x: Factor, ignore_case: bool = False, *, fixed: bool = False) -> Factor:
    return _tested(x, _compiled(pattern, ignore_case, fixed).search)


def _enter_substitution(name: str, count: int) -> None:
    @function(name)
    def run(pattern: str, replacement: str, x: Factor, ignore_case: bool = False, *, fixed: bool = False) -> Factor:
        expression = _compiled(pattern, ignore_case, fixed)
        try:
            return _edited(x, lambda string: expression.sub(replacement, string, count))
        except (re.error, IndexError) as error:
            raise GlmliteError(f"the replacement {replacement!r} does not suit the pattern ({error}).") from None


_enter_substitution("sub", count=1)
_enter_substitution("gsub", count=0)


@function("paste")
def paste(x: Operand, *others: Operand, sep: str = " ") -> Factor:
    joined = as_text(x)
    for i, other in enumerate([joined, *map(as_text, others)]):
        a, b = recycled(joined, other)
        length = len(a.codes + b.codes)
        a, b = stretched(a, length), stretched(b, length)
        width = len(b.levels) + 1
        codes, pairs = pd.factorize((a.codes.astype(np.intp) + 1) * width + b.codes + 1)
        left, right = ("NA", *a.levels), ("NA", *b.levels)
        joined = text([(left[p // width] + sep if i else "") + right[p % width] for p in pairs.tolist()], codes)
    return joined


@function("paste0")
def paste0(x: Operand, *others: Operand) -> Factor:
    return paste(x, *others, sep="")


@function("format", "strftime")
def format_time(x: Operand, format_: str) -> Factor:
    if getattr(x, "unit", "integer") == "integer":
        raise GlmliteError("only dates and times can be formatted. Convert the column with pandas.to_datetime.")
    codes, seconds = pd.factorize(as_time(x).values)
    return text(list(pd.to_datetime(seconds, unit="s", errors="coerce").strftime(format_).fillna("NA")), codes)


@function("weekdays")
def weekdays(x: Operand) -> Factor:
    return format_time(x, "%A")


@function("months")
def months(x: Operand) -> Factor:
    return format_time(x, "%B")
