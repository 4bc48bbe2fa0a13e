"""The coefficients of several fits in one table, as a paper sets them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from glmlite.errors import GlmliteError
from glmlite.formatting import Grid, Part, Sentences, Table, format_number
from glmlite.formatting.numbers import is_finite
from glmlite.formatting.statistics import STAR_LEGEND, stars
from glmlite.formatting.table import labels_of
from glmlite.inference.coefficients import wald_columns
from glmlite.inference.covariance import Covariance
from glmlite.models import Fit, GlmFit, LmFit, NbFit
from glmlite.report.notes import note_on_errors

_PER_TERM = ("estimate", "std_error", "p_value")
_WHOLE_FIT = ""
_DECIMALS = {"Observations": 0, "R-squared": 3, "Adjusted R-squared": 3, "Theta": 3, "Deviance": 1, "AIC": 1, "BIC": 1}
_ROOM_FOR_STARS = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class RegressionTable(Table):
    """Fits side by side. `.table` has a column for each, and rows by `term` and `statistic`."""

    models: Sequence[tuple[str, str]]
    """Each fit's response and kind."""
    digits: int

    def body(self) -> Sequence[Part]:
        values = dict(zip(self.table.index, self.table.to_numpy().tolist(), strict=True))
        rows = [("Response", [response for response, _ in self.models]), ("Model", [kind for _, kind in self.models])]
        for (term, statistic), numbers in values.items():
            if term == _WHOLE_FIT:
                rows.append((statistic, [_fixed(x, _DECIMALS[statistic]) for x in numbers]))
            elif statistic == "estimate":
                starred = zip(numbers, values[term, "p_value"], strict=True)
                rows.append((term, [self._figure(x) + stars(p) for x, p in starred]))
            elif statistic == "std_error":
                rows.append(("", [f"({self._figure(x)})" if is_finite(x) else "" for x in numbers]))
        labels, cells = zip(*rows, strict=True)
        columns = [[_hang(cell) for cell in column] for column in zip(*cells, strict=True)]
        return [Grid([_hang(name) for name in labels_of(self.table.columns)], columns, labels), "---"]

    def parts(self) -> Sequence[Part]:
        return [*self.body(), STAR_LEGEND, Sentences(self.footer)]

    def _figure(self, x: float) -> str:
        """So many decimals, but never fewer than two significant digits."""
        is_small = 0 < abs(x) < 10.0 ** (1 - self.digits)
        return f"{x:#.2g}" if is_small else _fixed(x, self.digits)


def regression_table(
    *fits: Fit, names: Sequence[str] | None = None, vcov: Covariance = None, digits: int = 3
) -> RegressionTable:
    """The fits' coefficients side by side, with standard errors, stars and measures of fit.

    It prints as text, shows as HTML, and has `to_latex()` and `to_markdown()`. `names` head the columns, `vcov` is a
    robust type such as "HC3", and `digits` counts decimals.
    """
    if not fits or not all(isinstance(fit, Fit) for fit in fits):
        raise GlmliteError("regression_table takes fits, each as an argument: regression_table(a, b), or (*fits).")
    names = [f"({number})" for number in range(1, len(fits) + 1)] if names is None else names
    if isinstance(names, str) or len(names) != len(fits):
        raise GlmliteError(f"names must be a list of {len(fits)} labels, one for each fit, not {names!r}.")
    if not (isinstance(digits, int) and 1 <= digits <= 15):
        raise GlmliteError(f"digits must be a whole number from 1 to 15, not {digits!r}.")
    columns = [_figures_of(fit, vcov) for fit in fits]
    terms = dict.fromkeys(name for fit in fits for name in fit.names)
    rows = [(term, statistic) for term in terms for statistic in _PER_TERM]
    rows += [(_WHOLE_FIT, measure) for measure in _DECIMALS if any((_WHOLE_FIT, measure) in c for c in columns)]
    table = pd.DataFrame(
        [[column.get(row, math.nan) for column in columns] for row in rows],
        pd.MultiIndex.from_tuples(rows, names=["term", "statistic"]),
        list(names),
    )
    footer = " ".join(["Standard errors are in parentheses.", *note_on_errors(vcov)])
    models = [(str(fit.design.terms.response), _kind(fit)) for fit in fits]
    return RegressionTable(table, footer=footer, models=models, digits=digits)


def _figures_of(fit: Fit, vcov: Covariance) -> dict[tuple[str, str], float]:
    figures = {
        (term, statistic): value
        for statistic, values in zip(_PER_TERM, wald_columns(fit, vcov)[[0, 1, 3]], strict=True)
        for term, value in zip(fit.names, values, strict=True)
    }
    measures = {"Observations": fit.nobs, "AIC": fit.aic, "BIC": fit.bic}
    if isinstance(fit, LmFit):
        measures |= {"R-squared": fit.r_squared, "Adjusted R-squared": fit.adj_r_squared}
    else:
        measures["Deviance"] = fit.deviance
    if isinstance(fit, NbFit):
        measures["Theta"] = fit.theta
    return figures | {(_WHOLE_FIT, measure): value for measure, value in measures.items() if not math.isnan(value)}


def _kind(fit: Fit) -> str:
    if not isinstance(fit, GlmFit) or isinstance(fit, LmFit | NbFit):
        return fit.call.function
    return f"{fit.family.name}, {fit.family.link.name}" + ", Firth" * (fit.method == "firth")


def _fixed(x: float, decimals: int) -> str:
    if math.isnan(x):
        return ""
    return f"{x:.{decimals}f}" if abs(x) < 1e12 else format_number(x, 4)


def _hang(cell: str) -> str:
    """Pad a cell so that its stars or closing bracket stand to the right of the column's last digits."""
    hanging = len(cell) - len(cell.rstrip("*.)"))
    return cell + " " * (_ROOM_FOR_STARS - hanging)
