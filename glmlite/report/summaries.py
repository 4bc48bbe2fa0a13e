"""What `summary()` returns for each kind of fit: the figures as data, and their arrangement on R's page."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from glmlite.formatting import Code, Grid, NamedVector, Part, Printable, Sentences
from glmlite.formatting.layout import LINE_WIDTH, justify
from glmlite.formatting.numbers import (
    Number,
    format_g,
    format_number,
    format_numbers,
    format_p_values,
    is_finite,
    nan_as_na,
    round_all,
    round_decimals,
    signif,
    zapsmall,
)
from glmlite.formatting.statistics import coefficient_parts
from glmlite.formatting.table import frame_grid, labels_of

DIGITS = 4
"""The significant digits of a printed model."""
FEW_DF = 5
"""With no more residual degrees of freedom than this, every residual is shown, and not their quartiles."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Summary(Printable):
    """What the summaries of all models share."""

    call: str
    coefficients: pd.DataFrame
    """The estimates that are not aliased, as R's `coef(summary(fit))` has them."""
    n_missing: int
    """How many rows were left out as incomplete."""
    notes: tuple[str, ...]
    """What a reader must know that R would not print: separation, robust errors, Firth's method."""
    key: tuple[str, ...]
    """The outcome modelled and the baseline levels, for a reader of HTML, LaTeX or Markdown who has not the data."""

    @property
    def table(self) -> pd.DataFrame:
        """The same as `coefficients`."""
        return self.coefficients

    @abstractmethod
    def _as_in_r(self) -> Iterator[Part]: ...

    def parts(self) -> Sequence[Part]:
        return with_notes(self._as_in_r(), [*self.key, *self.notes])

    def __str__(self) -> str:
        return "\n".join(map(str, with_notes(self._as_in_r(), self.notes)))


@dataclass(frozen=True, eq=False, kw_only=True)
class _LinearSummary(Summary):
    aliased: Sequence[tuple[str, bool]]
    """Each coefficient's name, and whether its column is a combination of those before it."""
    residuals: Sequence[tuple[str, float]]
    """Labelled as they are printed: five quantiles, or each row's residual if there are few."""
    df_residual: int

    def _coefficient_parts(self) -> list[Part]:
        if not self.aliased:
            return ["No Coefficients"]
        names, aliased = zip(*self.aliased, strict=True)
        estimated = iter(self.coefficients.to_numpy().tolist())
        rows = [[None] * 4 if gap else _blank_if_infinite(next(estimated)) for gap in aliased]
        columns = dict(zip(self.coefficients.columns, zip(*rows, strict=True), strict=True))
        count = sum(aliased)
        heading = f"Coefficients: ({count} not defined because of singularities)" if count else "Coefficients:"
        return [heading, *coefficient_parts(names, columns, DIGITS)]

    def _residual_vector(self, *, zap: bool, gap: int) -> NamedVector:
        values = nan_as_na(value for _, value in self.residuals)
        cells = format_numbers(zapsmall(values, DIGITS + 1) if zap else values, DIGITS)
        return NamedVector([label for label, _ in self.residuals], [cell.replace("NA", "") for cell in cells], gap)


@dataclass(frozen=True, eq=False, kw_only=True)
class LmSummary(_LinearSummary):
    """R's `summary` of an `lm`."""

    weighted: bool
    """Whether the rows have unequal weights."""
    sigma: float
    r_squared: float
    adj_r_squared: float
    fstatistic: tuple[float, int, int] | None
    """The test of all slopes: its value and two degrees of freedom. None for a model with no slope."""
    f_p_value: float

    def _as_in_r(self) -> Iterator[Part]:
        yield from ("", "Call:", Code(self.call), "", "Weighted Residuals:" if self.weighted else "Residuals:")
        if self.df_residual:
            yield self._residual_vector(zap=self.df_residual > FEW_DF, gap=1)
        else:
            yield f"ALL {len(self.coefficients)} residuals are 0: no residual degrees of freedom!"
        yield from ("", *self._coefficient_parts(), "")
        yield f"Residual standard error: {brief(self.sigma)} on {self.df_residual} degrees of freedom"
        yield from missing_rows(self.n_missing)
        if self.fstatistic:
            value, slopes, df = self.fstatistic
            plain, adjusted = format_g(self.r_squared, DIGITS), format_g(self.adj_r_squared, DIGITS)
            yield f"Multiple R-squared:  {plain},\tAdjusted R-squared:  {adjusted} "
            test = f"{format_g(value, DIGITS)} on {slopes} and {format_number(df)} DF"
            yield f"F-statistic: {test},  p-value: {format_p_values([self.f_p_value], DIGITS)[0]}"
        yield ""


@dataclass(frozen=True, eq=False, kw_only=True)
class GlmSummary(_LinearSummary):
    """R's `summary` of a `glm`."""

    family: str
    dispersion: float
    null_deviance: float
    df_null: int
    deviance: float
    aic: float
    iterations: int
    method: str

    def _as_in_r(self) -> Iterator[Part]:
        yield from ("", "Call:", Code(self.call), "", "Deviance Residuals: ")
        yield self._residual_vector(zap=True, gap=2) if self.df_residual else _zeros(len(self.residuals))
        yield from ("", *self._coefficient_parts(), "")
        yield f"(Dispersion parameter for {self.family} family taken to be {format_number(self.dispersion)})"
        yield ""
        null, residual = format_numbers([self.null_deviance, self.deviance], DIGITS + 1)
        df_null, df_residual = justify([str(self.df_null), str(self.df_residual)])
        yield f"    Null deviance: {null}  on {df_null}  degrees of freedom"
        yield f"Residual deviance: {residual}  on {df_residual}  degrees of freedom"
        yield from missing_rows(self.n_missing)
        yield f"AIC: {format_number(None if math.isnan(self.aic) else self.aic, DIGITS + 1)}"
        steps = "gradient" if self.method == "gradient" else "Fisher Scoring"
        yield from ("", f"Number of {steps} iterations: {self.iterations}", "")


@dataclass(frozen=True, eq=False, kw_only=True)
class NbSummary(GlmSummary):
    """R's `summary` of a `glm.nb`."""

    theta: float
    theta_se: float
    loglik: float

    def _as_in_r(self) -> Iterator[Part]:
        yield from super()._as_in_r()
        # Enough decimals to show three digits of the standard error.
        known = is_finite(self.theta_se) and self.theta_se > 0
        decimals = max(0, 2 - math.floor(math.log10(self.theta_se))) if known else 0
        rounded = round_all(nan_as_na([self.theta, self.theta_se]), decimals)
        theta, se = (format_number(x, nsmall=decimals) for x in rounded)
        yield from ("", f"              Theta:  {theta} ", f"          Std. Err.:  {se} ", "")
        yield f" 2 x log-likelihood:  {format_number(round_decimals(2 * self.loglik, 3), nsmall=decimals)} "


@dataclass(frozen=True, eq=False, kw_only=True)
class MultinomSummary(Summary):
    """R's `summary` of a `multinom`. Its `coefficients` have a row for each class but the baseline."""

    standard_errors: pd.DataFrame
    deviance: float
    aic: float

    def _as_in_r(self) -> Iterator[Part]:
        yield from ("Call:", Code(self.call), "", "Coefficients:")
        if len(self.coefficients) == 1:
            both = {"Values": self.coefficients.iloc[0], "Std. Err.": self.standard_errors.iloc[0]}
            yield matrix(pd.DataFrame(both))
        else:
            yield from (matrix(self.coefficients), "", "Std. Errors:", matrix(self.standard_errors))
        yield from deviance_and_aic(self.deviance, self.aic, nsmall=0)


@dataclass(frozen=True, eq=False, kw_only=True)
class PolrSummary(Summary):
    """R's `summary` of a `polr`. Its `coefficients` end with the intercepts."""

    n_intercepts: int
    deviance: float
    aic: float

    def _as_in_r(self) -> Iterator[Part]:
        yield from ("Call:", Code(self.call), "")
        table, slopes = self.coefficients, len(self.coefficients) - self.n_intercepts
        yield from ("Coefficients:", matrix(table.iloc[:slopes], DIGITS)) if slopes else ("No coefficients",)
        # The intercepts take the layout that suits every cell of the table, the slopes' too.
        cells = format_numbers(round_all(nan_as_na(table.to_numpy().ravel().tolist()), DIGITS))
        width = table.shape[1]
        columns = [cells[slopes * width + column :: width] for column in range(width)]
        yield from ("", "Intercepts:")
        yield Grid(labels_of(table.columns), columns, labels_of(table.index[slopes:]), left_aligned=range(width))
        yield from deviance_and_aic(self.deviance, self.aic, nsmall=2)
        yield from missing_rows(self.n_missing, indent="")


def with_notes(parts: Iterable[Part], notes: Sequence[str]) -> list[Part]:
    """R's printout, and under it each note as a paragraph."""
    page = list(parts)
    for note in notes:
        page += [Sentences(note)] if page[-1] == "" else ["", Sentences(note)]
    return page


def brief(x: Number) -> str:
    """One figure of a printed model."""
    return format_number(x and signif(x, DIGITS))


def matrix(frame: pd.DataFrame, digits: int = 7) -> Grid:
    """A numeric matrix, whose axes have no titles."""
    return replace(frame_grid(frame, digits), row_title="", column_title="")


def missing_rows(count: int, indent: str = "  ") -> list[str]:
    """R's line about incomplete rows, if there were any."""
    return [f"{indent}({count} observation{'s' * (count > 1)} deleted due to missingness)"] if count else []


def deviance_and_aic(deviance: float, aic: float, nsmall: int) -> list[str]:
    """The last lines of a `multinom` or `polr` printout."""
    shown = [format_number(x, nsmall=nsmall) for x in (deviance, aic)]
    return ["", f"Residual Deviance: {shown[0]} ", f"AIC: {shown[1]} "]


def _blank_if_infinite(row: list[float]) -> Sequence[Number]:
    """An infinite estimate has no standard error or test: NA, where a failed calculation would be NaN."""
    return nan_as_na(row) if math.isinf(row[0]) else row


def _zeros(count: int) -> str:
    """The residuals of a saturated fit, which R prints without names."""
    margin = len(f"[{count}]")
    per_line = (LINE_WIDTH - margin) // len("  0")
    starts = range(0, count, per_line)
    return "\n".join(f"[{start + 1}]".rjust(margin) + "  0" * min(per_line, count - start) for start in starts)
