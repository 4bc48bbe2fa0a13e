"""R's `summary` of a data frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from glmlite import design
from glmlite.arrays import Floats
from glmlite.formatting import Grid, Part, Printable
from glmlite.formatting.layout import display_width, justify
from glmlite.formatting.numbers import Number, format_numbers, is_finite, signif, zapsmall
from glmlite.formula.values import SECONDS_PER_DAY, Counted, Factor, Operand, numbers

_STATISTICS = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")
_MISSING = "NA's"
_MOST_LINES = 7
_DIGITS = 4


@dataclass(frozen=True)
class _Line:
    label: str
    value: Number
    text: str


@dataclass(frozen=True, eq=False)
class FrameSummary(Printable):
    """Each column's quartiles and mean, or its counts by level, and how many values it lacks."""

    columns: dict[str, list[_Line]]

    @property
    def table(self) -> pd.DataFrame:
        """The unrounded `value` of each `column` and `statistic`. Dates count days since 1970, and times seconds."""
        rows = [(name, line.label, line.value) for name, lines in self.columns.items() for line in lines]
        table = pd.DataFrame(rows, columns=["column", "statistic", "value"])
        return table.set_index(["column", "statistic"]).astype(float)

    def parts(self) -> Sequence[Part]:
        headers, columns = [], []
        for name, lines in self.columns.items():
            headers += [name, ""]
            columns += [[line.label for line in lines], [line.text for line in lines]]
        return [_ragged_grid(headers, columns, left_aligned=range(0, len(columns), 2))]

    def __str__(self) -> str:
        headers, columns = [], []
        for name, lines in self.columns.items():
            labels = justify([line.label for line in lines], left=True)
            # The name is centred on the colons.
            headers.append(" " * math.floor(display_width(labels[0]) - display_width(name) / 2) + name)
            columns.append([f"{label}:{line.text}  " for label, line in zip(labels, lines, strict=True)])
        return str(_ragged_grid(headers, columns, left_aligned=range(len(columns))))


def summarise_frame(data: Any) -> FrameSummary:
    """Summarise each column of any table that a model could be fitted to, or one pandas Series."""
    table = design.Table.of(data.to_frame() if isinstance(data, pd.Series) else data)
    return FrameSummary({name: _summarise_column(table.read(name)) for name in table.names})


def _ragged_grid(headers: list[str], columns: list[list[str]], left_aligned: range) -> Grid:
    height = max(map(len, columns), default=0)
    return Grid(headers, [cells + [""] * (height - len(cells)) for cells in columns], [""] * height, left_aligned)


def _summarise_column(column: Operand) -> list[_Line]:
    if isinstance(column, Factor):
        missing, *counts = np.bincount(column.codes.astype(np.intp) + 1, minlength=len(column.levels) + 1).tolist()
        by_level = list(zip(column.levels, counts, strict=True))
        return _logical_lines(by_level, missing) if column.kind == "logical" else _factor_lines(by_level, missing)
    values = numbers(column)
    present = values[~np.isnan(values)]
    missing = len(values) - len(present)
    statistics = _six_numbers(present)
    shown = [x and signif(x, 12) for x in statistics]
    if isinstance(column, Counted) and column.unit != "integer":
        cells = _format_dates(shown) if column.unit == "days" else _format_times(shown)
    else:
        # R judges what is negligible against the count of missing values too.
        zapped = iter(zapsmall([*filter(is_finite, shown), missing]))
        cells = format_numbers([next(zapped) if is_finite(x) else x for x in shown], _DIGITS)
    lines = [_Line(*line) for line in zip(_STATISTICS, statistics, cells, strict=True)]
    return [*lines, _Line(_MISSING, missing, str(missing))] if missing else lines


def _six_numbers(values: Floats) -> list[Number]:
    if not len(values):
        return [None, None, None, math.nan, None, None]
    with np.errstate(all="ignore"):
        low, first, median, third, high = quartiles(values)
        return [low, first, median, float(values.mean()), third, high]


def quartiles(values: Floats) -> list[float]:
    """R's `quantile`: the extremes and the three quartiles. Unlike NumPy's, it is right beside an infinite value."""
    ordered = np.sort(values)
    found = []
    for quarter in range(5):
        at, rest = divmod((len(ordered) - 1) * quarter, 4)
        low, high = float(ordered[at]), float(ordered[at + (rest > 0)])
        found.append(low if low == high else (1 - rest / 4) * low + rest / 4 * high)
    return found


def _logical_lines(counts: list[tuple[str, int]], missing: int) -> list[_Line]:
    lines = [_Line(label, count, str(count)) for label, count in [*counts, (_MISSING, missing)] if count]
    return [_Line("Mode", None, "logical"), *lines]


def _factor_lines(counts: list[tuple[str, int]], missing: int) -> list[_Line]:
    room = _MOST_LINES - (missing > 0)
    if len(counts) > room:
        commonest = sorted(counts, key=lambda level: -level[1])
        counts = [*commonest[: room - 1], ("(Other)", sum(count for _, count in commonest[room - 1 :]))]
    if missing:
        counts = [*counts, (_MISSING, missing)]
    cells = justify([str(count) for _, count in counts])
    lines = [_Line(label, count, cell) for (label, count), cell in zip(counts, cells, strict=True)]
    return lines or [_Line("NULL", None, "")]


def _format_dates(days: Sequence[Number]) -> list[str]:
    return [str(np.datetime64(math.floor(x), "D")) if is_finite(x) else "NA" for x in days]


def _format_times(seconds: Sequence[Number]) -> list[str]:
    """In UTC, with as much of the time of day as any of them needs. R cuts the last decimal short, and so does this."""
    known = [x for x in seconds if is_finite(x)]
    if not any(x % SECONDS_PER_DAY for x in known):
        return _format_dates([x and x / SECONDS_PER_DAY for x in seconds])
    decimals = next((n for n in range(_DIGITS) if all(abs(x - round(x, n)) < 1e-6 for x in known)), _DIGITS)

    def clock(x: float) -> str:
        fraction = f".{math.floor(x % 60 * 10**decimals) % 10**decimals:0{decimals}}" if decimals else ""
        return str(np.datetime64(math.floor(x), "s")).replace("T", " ") + fraction

    return [clock(x) for x in known]
