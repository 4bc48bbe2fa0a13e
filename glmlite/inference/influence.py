"""How much each row sways a fit, and how much its terms overlap."""

from __future__ import annotations  # only pandas' stubs let a Series or an Index take a type

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.blocks import Block, computing
from glmlite.errors import GlmliteError, check_choice
from glmlite.inference.covariance import settled_parameters
from glmlite.inference.residuals import residual_function
from glmlite.models import Fit, GlmFit, PolrFit
from glmlite.models.rows import Labeller, columns_named, named


class Influence:
    """R's measures for one block of rows, each computed when it is first needed."""

    def __init__(self, fit: GlmFit) -> None:
        self.leverage, self.dispersion, self.rank = leverage_function(fit), fit.dispersion, fit.rank
        self.deviance, self.df_residual = fit.deviance, fit.df_residual
        self.residuals = {kind: residual_function(fit, kind) for kind in ("deviance", "pearson")}
        self.known_spread = fit.family.name in ("binomial", "poisson")
        self.likelihood, self.estimate = fit.likelihood, fit.estimate

    def sigma(self, block: Block, hat: Floats) -> Floats:
        """The residual standard error without each row."""
        own = np.where(hat < 1, self.residuals["deviance"](block) ** 2 / (1 - hat), 0)
        return np.asarray(np.sqrt(np.maximum(self.deviance - own, 0) / np.float64(self.df_residual - 1)))

    def cooks(self, block: Block, hat: Floats) -> Floats:
        return _finite(np.square(self.residuals["pearson"](block) / (1 - hat)) * hat / (self.dispersion * self.rank))

    def standardised(self, block: Block, hat: Floats, kind: str = "deviance") -> Floats:
        return _finite(self.residuals[kind](block) / np.sqrt(self.dispersion * (1 - hat)))

    def studentised(self, block: Block, hat: Floats) -> Floats:
        deviance, pearson = (residuals(block) for residuals in self.residuals.values())
        signed = np.sign(deviance) * np.sqrt(deviance**2 + hat * pearson**2 / np.where(hat < 1, 1 - hat, np.nan))
        return _finite(signed if self.known_spread else signed / self.sigma(block, hat))

    def shifts(self, block: Block, hat: Floats) -> Floats:
        """A row for each coefficient that is not aliased: its change without each row, in standard errors."""
        weights = self.likelihood.working(block, self.estimate)[0]
        pull = np.where(hat < 1, np.sqrt(weights) * self.residuals["deviance"](block) / (1 - hat), 0)
        return np.asarray(block.x.dot(self._scaled_covariance) * (pull / self.sigma(block, hat)))

    @cached_property
    def _scaled_covariance(self) -> Floats:
        root, kept = self.estimate.root, self.estimate.columns.kept
        norms = np.where(self.estimate.infinite, np.nan, np.linalg.norm(root, axis=0))
        return np.asarray((root / norms)[:, kept].T @ root)


def leverage_function(fit: GlmFit) -> Callable[[Block], Floats]:
    """The function from a block to its rows' leverages."""
    likelihood, estimate = fit.likelihood, fit.estimate
    with computing():
        form = fit.design.layout.variance_form(estimate.root)

    def leverage(block: Block) -> Floats:
        hat = likelihood.working(block, estimate)[0] * block.x.variances(form)
        return np.where(hat > 1 - 1e-12, 1.0, hat)

    return leverage


def hatvalues(fit: Fit) -> Any:
    """Each row's leverage. As in all these measures, rows of zero weight are left out."""
    return _per_row(fit, "hatvalues", lambda influence, block, hat: hat)


def cooks_distance(fit: Fit) -> Any:
    """How far the coefficients would move without each row."""
    return _per_row(fit, "cooks_distance", Influence.cooks)


def rstandard(fit: Fit, type: str = "deviance") -> Any:
    """The "deviance" or "pearson" residuals, scaled to a variance of 1."""
    check_choice("type", type, ("deviance", "pearson"))
    return _per_row(fit, "rstandard", lambda influence, block, hat: influence.standardised(block, hat, type))


def rstudent(fit: Fit) -> Any:
    """Each row's residual from a fit without it, scaled to a variance of 1."""
    return _per_row(fit, "rstudent", Influence.studentised)


def dfbetas(fit: Fit) -> Any:
    """How much each row changes each coefficient, in standard errors."""
    names = [fit.design.names[j] for j in fit.estimate.columns.kept]
    return _per_row(fit, "dfbetas", Influence.shifts, columns_named(names))


@computing()
def vif(fit: Fit) -> pd.Series[float] | pd.DataFrame:
    """Each term's variance inflation factor. If a term has several columns, a table of generalised ones."""
    if not isinstance(fit, GlmFit | PolrFit):
        raise GlmliteError("vif is not defined for multinom(). Fit lm() to the same terms, with any numeric response.")
    labels, assign = list(fit.design.terms.labels), fit.design.assign
    if len(labels) < 2:
        raise GlmliteError("vif needs a model of two or more terms.")
    if unknown := [fit.names[j] for j in np.flatnonzero(~np.isfinite(settled_parameters(fit)))]:
        raise GlmliteError(f"vif needs finite estimates, and these are aliased or infinite: {', '.join(unknown)}.")
    owners = assign[assign > 0]
    first = int(fit.design.terms.intercept and isinstance(fit, GlmFit))
    root = fit.estimate.root[:, first : first + len(owners)]
    root = root / np.linalg.norm(root, axis=0)
    inverse = np.linalg.inv(np.linalg.qr(root, mode="r")).T
    df = np.bincount(owners)[1:]

    def log_volume(columns: Floats) -> float:
        return float(2 * np.log(np.linalg.svd(columns, compute_uv=False)).sum())

    inflation = np.exp(
        [log_volume(root[:, owners == i]) + log_volume(inverse[:, owners == i]) for i in range(1, len(df) + 1)]
    )
    if (df == 1).all():
        return pd.Series(inflation, labels)
    return pd.DataFrame({"GVIF": inflation, "Df": df, "GVIF^(1/(2*Df))": inflation ** (0.5 / df)}, labels)


def _per_row(
    fit: Fit, name: str, measure: Callable[[Influence, Block, Floats], Floats], label: Labeller | None = None
) -> Any:
    if not isinstance(fit, GlmFit):
        raise GlmliteError(f"{name} needs leverages, which {fit.call.function}() does not have.")
    influence = Influence(fit)
    values = fit.rows.per_row(lambda block: measure(influence, block, influence.leverage(block)), label or named(name))
    if fit.tally.count == fit.frame.n_rows:
        return values
    return values[fit.rows.per_row(Block.prior_weights, named("weights")) != 0]


def _finite(values: Floats) -> Floats:
    return np.where(np.isinf(values), np.nan, values)
