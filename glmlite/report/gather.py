"""From a fit to its summary."""

import math
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from glmlite.blocks import computing
from glmlite.design import ModelFrame
from glmlite.formatting.calls import wrap_call
from glmlite.inference.coefficients import coefficient_table, wald_columns
from glmlite.inference.covariance import Covariance
from glmlite.inference.distributions import f_tail
from glmlite.inference.residuals import residual_function
from glmlite.models import Fit, GlmFit, LmFit, MultinomFit, NbFit, PolrFit
from glmlite.report.frames import FrameSummary, quartiles, summarise_frame
from glmlite.report.notes import key_to, notes_on
from glmlite.report.summaries import FEW_DF, GlmSummary, LmSummary, MultinomSummary, NbSummary, PolrSummary, Summary


def summary(x: Any) -> Summary | FrameSummary:
    """R's `summary`: of a fit, or of each column of a pandas, Polars or Arrow table or a dict of columns."""
    return summarise(x) if isinstance(x, Fit) else summarise_frame(x)


def summarise(fit: Fit, vcov: Covariance = None) -> Summary:
    """R's `summary` of the fit, which prints as R's text and holds the table of `.coefficients`.

    `vcov` is a robust type, "HC0" to "HC3", or a matrix such as `fit.vcov(cluster="school")`.
    """
    coefficients = coefficient_table(fit, vcov)
    shared: dict[str, Any] = {
        "call": wrap_call(fit.call),
        "n_missing": fit.frame.n_missing,
        "notes": notes_on(fit, vcov),
        "key": key_to(fit),
    }
    if isinstance(fit, GlmFit):
        return _summarise_linear(fit, coefficients=coefficients, **shared)
    shared |= {"deviance": fit.deviance, "aic": fit.aic}
    if isinstance(fit, MultinomFit):
        coef = fit.coef
        errors = pd.DataFrame(wald_columns(fit, vcov)[1].reshape(coef.shape), coef.index, coef.columns)
        return MultinomSummary(coefficients=coef, standard_errors=errors, **shared)
    assert isinstance(fit, PolrFit)
    table = coefficients.iloc[:, :3].set_axis(["Value", "Std. Error", "t value"], axis="columns")
    return PolrSummary(coefficients=table, n_intercepts=len(fit.classes) - 1, **shared)


def _summarise_linear(fit: GlmFit, **shared: Any) -> Summary:
    shared |= {
        "aliased": tuple(zip(fit.names, np.isnan(fit.parameters).tolist(), strict=True)),
        "residuals": _printed_residuals(fit),
        "df_residual": fit.df_residual,
    }
    if isinstance(fit, LmFit):
        test = fit.fstatistic
        return LmSummary(
            weighted=_has_unequal_weights(fit),
            sigma=fit.sigma,
            r_squared=fit.r_squared,
            adj_r_squared=fit.adj_r_squared,
            fstatistic=test,
            f_p_value=float(f_tail(*test)) if test else math.nan,
            **shared,
        )
    shared |= {
        "family": fit.family.name,
        "dispersion": fit.dispersion,
        "null_deviance": fit.null_deviance,
        "df_null": fit.df_null,
        "deviance": fit.deviance,
        "aic": fit.aic,
        "iterations": fit.iterations,
        "method": fit.method,
    }
    if isinstance(fit, NbFit):
        return NbSummary(theta=fit.theta, theta_se=fit.theta_se, loglik=fit.loglik, **shared)
    return GlmSummary(**shared)


def _has_unequal_weights(fit: Fit) -> bool:
    extremes = fit.rows.blocks.total(
        lambda b: [] if b.weights is None or not b.x.n_rows else [b.weights.min(), b.weights.max()]
    )
    return len(set(extremes)) > 1


def _printed_residuals(fit: GlmFit) -> tuple[tuple[str, float], ...]:
    """The deviance residuals, which for an lm are its weighted ones."""
    with computing():
        residuals = fit.rows.blocks.gather(residual_function(fit, "deviance"))
    if fit.df_residual > FEW_DF:
        return tuple(zip(("Min", "1Q", "Median", "3Q", "Max"), quartiles(residuals), strict=True))
    frame, rows = fit.frame, None
    if isinstance(frame, ModelFrame):
        rows = frame.rows
        # R's glm keeps a place for each excluded row here, and its lm does not.
        if frame.pads and not isinstance(fit, LmFit):
            rows, residuals = frame.selection.chosen, frame.label(residuals).to_numpy()
    positions = range(len(residuals)) if rows is None else rows.tolist()
    seen: Counter[int] = Counter()
    labels = []
    for position in positions:
        labels.append(f"{position + 1}.{seen[position]}" if seen[position] else f"{position + 1}")
        seen[position] += 1
    return tuple(zip(labels, residuals.tolist(), strict=True))
