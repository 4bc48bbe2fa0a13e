"""The values of R expressions, and R's conversions between them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

import numpy as np
import pandas as pd

from glmlite.arrays import Bools, Floats, Ints
from glmlite.errors import GlmliteError
from glmlite.formatting.numbers import as_character
from glmlite.formula.collation import collation_key
from glmlite.formula.contrasts import Contrast

SECONDS_PER_DAY = 86_400
type Kind = Literal["factor", "ordered", "text", "logical"]
type Unit = Literal["integer", "days", "seconds"]

is_number = re.compile(r"\s*[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[iI]nf)\s*").fullmatch


@dataclass(frozen=True, eq=False)
class Factor:
    """Values out of a list, as codes into it, with -1 for a missing one.

    Text and logicals are held so too, which lets a function of text work on each distinct value once.
    """

    codes: Ints
    levels: tuple[str, ...]
    kind: Kind = "factor"
    originals: Sequence[Any] | None = None  # the levels before they became text
    contrast: Contrast | None = None

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def ordered(self) -> bool:
        return self.kind == "ordered"

    @property
    def labels(self) -> tuple[Any, ...]:
        """The levels in the user's own types."""
        return self.levels if self.originals is None else tuple(self.originals)

    def with_codes(self, codes: Ints) -> Factor:
        return Factor(codes, self.levels, self.kind, self.originals, self.contrast)

    def per_row(self, per_level: Any, missing: Any) -> Any:
        """For each row, its level's entry in `per_level`."""
        return np.append(per_level, missing).take(self.codes)

    def codes_in(self, levels: Sequence[str]) -> Ints:
        """The rows' positions in other levels, with -1 where they have none."""
        if levels == self.levels:
            return self.codes
        position = {level: i for i, level in enumerate(levels)}
        return recode(self.codes, [position.get(level, -1) for level in self.levels])

    def used(self, rows: Ints | None = None) -> Bools:
        """Which levels occur in these rows."""
        # The first rows usually have them all, which saves a pass.
        for part in (slice(512), slice(None)):
            seen = np.zeros(len(self.levels) + 1, np.bool_)
            seen[self.codes[part if rows is None else rows[part]]] = True
            if seen[:-1].all():
                break
        return seen[:-1]

    def select(self, positions: Sequence[int]) -> Factor:
        """The factor with only the levels at these positions, in this order."""
        levels = tuple(self.levels[i] for i in positions)
        originals = None if self.originals is None else [self.originals[i] for i in positions]
        return Factor(self.codes_in(levels), levels, self.kind, originals, self.contrast)

    def drop_unused(self, rows: Ints | None = None) -> Factor:
        used = self.used(rows)
        return self if used.all() else self.select(np.flatnonzero(used).tolist())


@dataclass(frozen=True, eq=False)
class Columns:
    """A numeric matrix, held with a row per column. A name may be empty."""

    values: Floats
    names: tuple[str, ...]

    def __len__(self) -> int:
        return int(self.values.shape[1])

    @staticmethod
    def numbered(values: Floats) -> Columns:
        return Columns(values, tuple(map(str, range(1, len(values) + 1))))


@dataclass(frozen=True, eq=False)
class Counted:
    """Integers, dates or times: numbers like any others, but for how they read as text."""

    values: Floats
    unit: Unit

    def __len__(self) -> int:
        return len(self.values)

    def in_unit(self, unit: Unit) -> Counted:
        if (self.unit, unit) == ("days", "seconds"):
            return Counted(self.values * SECONDS_PER_DAY, unit)
        if (self.unit, unit) == ("seconds", "days"):
            return Counted(self.values / SECONDS_PER_DAY, unit)
        return Counted(self.values, unit)


type Value = Floats | Factor | Columns
type Operand = Value | Counted


def plain(value: Operand) -> Value:
    """The value as it leaves the evaluator."""
    return value.values if isinstance(value, Counted) else value


def take(value: Any, rows: Ints | slice) -> Any:
    """Some rows of a value of any kind."""
    if isinstance(value, Factor):
        return value.with_codes(value.codes[rows])
    if isinstance(value, Columns | Counted):
        return replace(value, values=value.values[..., rows])
    return value[rows]


def recode(codes: Ints, new_codes: Iterable[int]) -> Ints:
    """Each code's entry in `new_codes`, in a small integer type; -1 stays."""
    table = [*new_codes, -1]
    lookup: Ints = np.array(table, np.int8) if max(table) < 127 else np.array(table, np.int32)
    return lookup.take(codes)


def is_missing(value: Operand) -> Bools:
    if isinstance(value, Factor):
        return value.codes < 0
    if isinstance(value, Columns):
        return np.asarray(np.isnan(value.values).any(axis=0))
    return np.isnan(numbers(value))


def logical(truth: Bools, missing: Bools | None = None) -> Factor:
    codes = truth.view(np.int8)
    if missing is not None and missing.any():
        codes = np.where(missing, np.int8(-1), codes)
    return Factor(codes, ("FALSE", "TRUE"), "logical", (False, True))


def text(strings: Sequence[str | None], codes: Ints | None = None) -> Factor:
    """The text `strings[codes]`, or all of `strings`."""
    levels = tuple(sorted({string for string in strings if string is not None}, key=collation_key))
    position: dict[str | None, int] = {level: i for i, level in enumerate(levels)}
    sorted_codes = [position.get(string, -1) for string in strings]
    return Factor(np.array(sorted_codes, np.intp) if codes is None else recode(codes, sorted_codes), levels, "text")


def is_kind(value: object, *kinds: Kind) -> bool:
    return isinstance(value, Factor) and value.kind in kinds


def sample(strings: Sequence[str], limit: int = 5) -> str:
    """The first few of some labels, for a message."""
    return ", ".join(repr(string[:40]) for string in strings[:limit]) + (", ..." if len(strings) > limit else "")


def numbers(value: Operand) -> Floats:
    """The value in arithmetic, where a logical is 0 or 1."""
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, Counted):
        return value.values
    if isinstance(value, Columns):
        if len(value.values) != 1:
            raise GlmliteError(f"one column is needed, not a matrix of {len(value.values)}.")
        return value.values.ravel()
    if value.kind == "logical" or not value.levels:
        zero_or_one: Floats = value.per_row([0.0, 1.0], np.nan)
        return zero_or_one
    words = [level for level in value.levels if not is_number(level)]
    found = f"{'text' if value.kind == 'text' else 'a factor'} with the values {sample(words or value.levels)}"
    raise GlmliteError(f"numbers are needed, but this is {found}. Convert it with pandas.to_numeric.")


def as_logical(value: Operand) -> Factor:
    if isinstance(value, Factor) and value.kind == "logical":
        return value
    if isinstance(value, Factor) and value.levels:
        raise GlmliteError(f"TRUE or FALSE is needed, but the values are {sample(value.levels)}. Compare them with ==.")
    return logical(numbers(value) != 0, is_missing(value))


def as_factor(value: Operand) -> Factor:
    """R's `factor(value)`: the values that occur are the levels, in sorted order unless they have one."""
    if isinstance(value, Factor):
        return replace(value.drop_unused(), kind="ordered" if value.ordered else "factor", contrast=None)
    found, distinct = pd.factorize(numbers(value) + 0.0)  # the sum turns -0.0 into 0.0
    order = np.argsort(distinct)
    ascending = distinct[order].tolist()
    names = list(map(_speller(value, distinct), ascending))
    # Numbers that agree in fifteen digits are one level.
    originals = dict(zip(names, ascending, strict=True))
    position = {name: i for i, name in enumerate(originals)}
    codes = recode(found, (position[names[rank]] for rank in np.argsort(order)))
    if isinstance(value, Counted) and value.unit != "integer":
        return Factor(codes, tuple(originals))
    labels = list(originals.values())
    whole = all(label.is_integer() for label in labels)
    return Factor(codes, tuple(originals), originals=list(map(int, labels)) if whole else labels)


def as_text(value: Operand) -> Factor:
    """R's `as.character(value)`."""
    factor = value if isinstance(value, Factor) else as_factor(value)
    return factor if factor.kind == "text" else text(factor.levels, factor.codes)


def strings(value: Operand) -> list[str | None]:
    """A short vector as Python strings."""
    factor = as_text(value)
    return [factor.levels[code] if code >= 0 else None for code in factor.codes.tolist()]


def _speller(value: Operand, distinct: Floats) -> Callable[[float], str]:
    if not isinstance(value, Counted):
        return as_character
    if value.unit == "integer":
        return lambda x: str(int(x)) if x.is_integer() else as_character(x)
    seconds = SECONDS_PER_DAY if value.unit == "days" else 1
    if np.abs(distinct).max(initial=0) * seconds > 6e10:  # beyond the years that Python has
        return as_character
    pattern = "%Y-%m-%d %H:%M:%S" if (distinct * seconds % SECONDS_PER_DAY).any() else "%Y-%m-%d"
    return lambda x: (datetime(1970, 1, 1) + timedelta(seconds=x * seconds)).strftime(pattern)
