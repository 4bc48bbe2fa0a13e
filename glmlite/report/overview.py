"""R's `print` of a fit: its call, its estimates, and little else."""

from __future__ import annotations  # only pandas' stubs let a Series or an Index take a type

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from glmlite.formatting import Code, NamedVector, Part, Printable, format_numbers
from glmlite.formatting.calls import wrap_call
from glmlite.formatting.numbers import DEFAULT_DIGITS, nan_as_na
from glmlite.formatting.table import labels_of, numbers_of
from glmlite.models import Fit, GlmFit, LmFit, MultinomFit, PolrFit
from glmlite.report.notes import notes_on
from glmlite.report.summaries import DIGITS, brief, deviance_and_aic, matrix, missing_rows, with_notes


def fit_text(fit: Fit) -> str:
    """The text of R's `print(fit)`."""
    return str(_Overview(fit))


def fit_html(fit: Fit) -> str:
    """The same as HTML, for a notebook."""
    return _Overview(fit).to_html()


@dataclass(frozen=True)
class _Overview(Printable):
    fit: Fit

    def parts(self) -> Sequence[Part]:
        fit, call = self.fit, wrap_call(self.fit.call)
        if isinstance(fit, LmFit):
            parts = ["", "Call:", Code(call), "", *_coefficients(fit.coef, DIGITS, gap=2), ""]
        elif isinstance(fit, GlmFit):
            parts = ["", Code(f"Call:  {call}"), "", *_glm_parts(fit)]
        else:
            parts = ["Call:", Code(call), "", *_class_parts(fit)]
        return with_notes(parts, notes_on(fit))


def _glm_parts(fit: GlmFit) -> Iterator[Part]:
    yield from _coefficients(fit.coef, DIGITS, gap=2)
    yield "" if fit.names else "\n"
    # As the solver left it: to examine a gradient fit's rank would take the p × p matrix that it avoids.
    rank = fit.rank_of(fit.current)
    yield f"Degrees of Freedom: {fit.df_null} Total (i.e. Null);  {fit.nobs - rank} Residual"
    yield from missing_rows(fit.frame.n_missing)
    yield f"Null Deviance:\t    {brief(fit.null_deviance)} "
    aic = "" if fit.current.provisional else f" \tAIC: {brief(*nan_as_na([fit.aic]))}"
    yield f"Residual Deviance: {brief(fit.deviance)}{aic}"


def _class_parts(fit: Fit) -> Iterator[Part]:
    if isinstance(fit, MultinomFit):
        coef = fit.coef
        yield from ("Coefficients:", _vector(coef.iloc[0]) if len(coef) == 1 else matrix(coef))
        yield from deviance_and_aic(fit.deviance, fit.aic, nsmall=0)
        return
    assert isinstance(fit, PolrFit)
    yield from (*_coefficients(fit.coef.dropna()), "", "Intercepts:", _vector(fit.zeta))
    yield from deviance_and_aic(fit.deviance, fit.aic, nsmall=2)
    yield from missing_rows(fit.frame.n_missing, indent="")


def _coefficients(values: pd.Series[Any], digits: int = DEFAULT_DIGITS, gap: int = 1) -> list[Part]:
    return ["Coefficients:", _vector(values, digits, gap)] if len(values) else ["No coefficients"]


def _vector(values: pd.Series[Any], digits: int = DEFAULT_DIGITS, gap: int = 1) -> NamedVector:
    return NamedVector(labels_of(values.index), format_numbers(numbers_of(values), digits), gap)
