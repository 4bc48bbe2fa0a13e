"""Tables of estimates and tests, with R's digits and stars: `printCoefmat` and `print.anova`."""

import math
import re
from collections.abc import Mapping, Sequence

from glmlite.formatting.layout import Grid, justify
from glmlite.formatting.markup import Part
from glmlite.formatting.numbers import Number, format_numbers, format_p_values, is_finite, round_all, zapsmall

type Columns = Mapping[str, Sequence[Number]]
type _Cells = dict[str, list[str]]

STAR_LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
_STAR_LIMITS = {"***": 0.001, "**": 0.01, "*": 0.05, ".": 0.1}
_P_VALUE_HEADER = re.compile(r"Pr?\(")
_STATISTIC_HEADER = re.compile(r". (value|test$)|(F|Cp|Chisq)$")


def stars(p: Number) -> str:
    """R's significance code for a p-value."""
    return next((code for code, limit in _STAR_LIMITS.items() if p is not None and p <= limit), "")


def coefficient_parts(names: Sequence[str], columns: Columns, digits: int = 4) -> list[Part]:
    """R's `printCoefmat` of four columns: estimate, standard error, test statistic and p-value."""
    estimate, error, statistic, _ = columns
    # The estimates and their errors share one layout, with decimals enough for the smallest of them.
    both = [*columns[estimate], *columns[error]]
    smallest = min((abs(x) for x in both if is_finite(x) and x != 0), default=1.0)
    decimals = max(1, digits - 1 - math.floor(math.log10(smallest)))
    cells = _format_jointly({header: round_all(columns[header], decimals) for header in (estimate, error)}, digits)
    cells |= _show_hidden_values(cells, columns, digits)
    cells[statistic] = format_numbers(round_all(columns[statistic], digits - 1), digits)
    return _with_p_values(names, cells, columns, digits, missing="NA")


def anova_parts(names: Sequence[str], columns: Columns, digits: int = 5) -> list[Part]:
    """R's `print.anova`, which knows test statistics, degrees of freedom and p-values by their headers."""
    statistics = {h: round_all(values, digits - 1) for h, values in columns.items() if _STATISTIC_HEADER.match(h)}
    amounts = {
        header: values if header.endswith("Df") else zapsmall(values, digits)
        for header, values in columns.items()
        if header not in statistics and header != _p_value_header(columns)
    }
    cells = {header: format_numbers(values, digits) for header, values in amounts.items()}
    cells |= _show_hidden_values(cells, amounts, digits) | _format_jointly(statistics, digits)
    return _with_p_values(names, cells, columns, digits, missing="")


def _p_value_header(columns: Columns) -> str | None:
    last = next(reversed(list(columns)), "")
    return last if _P_VALUE_HEADER.match(last) else None


def _format_jointly(columns: Columns, digits: int) -> _Cells:
    cells = iter(format_numbers([x for values in columns.values() for x in values], digits))
    return {header: [next(cells) for _ in values] for header, values in columns.items()}


def _show_hidden_values(cells: _Cells, columns: Columns, digits: int) -> _Cells:
    """Rewrite each value that reads as zero and is not."""
    hidden = {
        (header, row): x
        for header in cells
        for row, x in enumerate(columns[header])
        if is_finite(x) and x != 0 and float(cells[header][row]) == 0
    }
    shown = dict(zip(hidden, format_numbers(list(hidden.values()), digits - 1), strict=True))
    return {header: [shown.get((header, row), cell) for row, cell in enumerate(cells[header])] for header in cells}


def _with_p_values(names: Sequence[str], cells: _Cells, columns: Columns, digits: int, missing: str) -> list[Part]:
    """Complete the table with its p-values, the marks for gaps, and stars if any row earns one."""
    p_values: Sequence[Number] = []
    if p_header := _p_value_header(columns):
        p_values = columns[p_header]
        cells = cells | {p_header: format_p_values(p_values, digits - 1)}
    body = [
        [missing if x is None else "NaN" if math.isnan(x) else cell for x, cell in zip(values, cells[h], strict=True)]
        for h, values in columns.items()
    ]
    if not any(p is not None and p < _STAR_LIMITS["."] for p in p_values):
        return [Grid(list(columns), body, names)]
    codes = justify([stars(p) for p in p_values], left=True)
    return [Grid([*columns, ""], [*body, codes], names), "---", STAR_LEGEND]
