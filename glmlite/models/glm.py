"""Generalised linear models, and linear models as their simplest case."""

from __future__ import annotations  # only pandas' stubs let a Series or an Index take a type

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.blocks import Block, Blocks, computing, select_columns
from glmlite.design import ModelFrame
from glmlite.errors import GlmliteError, check_choice, warn
from glmlite.families import Family, binomial, find_family, find_link, gaussian, poisson
from glmlite.families.catalogue import with_known_theta
from glmlite.formatting import format_number
from glmlite.formula import Factor
from glmlite.formula.functions.registry import MAX_COLUMNS
from glmlite.formula.values import numbers
from glmlite.models.fit import Fit
from glmlite.models.response import glm_outcomes, has_columns, is_zero_or_one, two_labels
from glmlite.models.rows import LocalRows, named
from glmlite.solvers.estimate import Control, Estimate
from glmlite.solvers.firth import solve_firth
from glmlite.solvers.glm import solve_glm
from glmlite.solvers.gradient import gradient_ascent
from glmlite.solvers.least_squares import LM_TOLERANCE
from glmlite.solvers.likelihood import GlmLikelihood, linear_predictor
from glmlite.solvers.theta import solve_negative_binomial


class GlmFit(Fit):
    """A generalised linear model."""

    likelihood: GlmLikelihood
    control = Control()
    method = "fisher"

    @property
    def family(self) -> Family:
        """The family, which has a `name` and a `link`."""
        return self.likelihood.family

    def use_family(self, family: Family) -> None:
        self.likelihood, self.observe = GlmLikelihood(family), partial(glm_outcomes, family)

    def prepare(self) -> None:
        settings = self.call.settings
        check_choice("method", settings["method"], ("fisher", "firth", "gradient"))
        self.method, self.control = settings["method"], checked_control(settings)
        if settings["family"] is None:
            self.use_family(binomial() if self._is_binary or has_columns(self.design.response) else gaussian())
        else:
            self.use_family(find_family(settings["family"]))
        self.call = replace(self.call, settings={**settings, "family": self.family, "start": self._checked_start()})
        if self.method == "firth" and not self.family.fixed_dispersion:
            raise GlmliteError(f'method="firth" is for the binomial and poisson families, not {self.family.name}.')

    @cached_property
    def _is_binary(self) -> bool:
        """Whether the response is labels or is all 0 and 1."""
        response = (self.frame if isinstance(self.frame, ModelFrame) else self.frame.witnesses).response
        assert response is not None
        return isinstance(response, Factor) or (not has_columns(response) and is_zero_or_one(numbers(response)))

    def _checked_start(self) -> Floats | None:
        given, names = self.call.settings["start"], self.design.names
        if given is None:
            return None
        by_name = isinstance(given, Mapping | pd.Series) and set(given.keys()) == set(names)
        start = pd.to_numeric(np.ravel([given[name] for name in names] if by_name else given), errors="coerce")
        if len(start) != len(names) or not np.isfinite(start).all():
            raise GlmliteError(f"start needs {len(names)} finite numbers, for {', '.join(names)}; it is {given!r}.")
        return np.array(start, float)

    def first_estimate(self, start: Floats | None) -> Estimate:
        start = self.call.settings.get("start") if start is None else start
        if not self.design.names:
            return replace(self.solve(self.weighted_blocks), iterations=0)
        if self.method == "gradient":
            return self._climb(start)
        if self.family.is_linear and isinstance(self.rows, LocalRows):
            return self.solve(self.without_weightless(self.rows.blocks_for_one_pass))
        return self.solve(self.weighted_blocks, start)

    def _climb(self, start: Floats | None) -> Estimate:
        intercept = self.design.terms.intercept
        estimate = gradient_ascent(self.weighted_blocks, self.family, self.control, start, intercept=intercept)
        if self.family.has_edge and not estimate.converged and estimate.iterations != self.control.maxit:
            raise GlmliteError(
                'method="gradient" has stopped at the edge of the valid means. Use method="fisher", which finds a '
                "maximum inside them if there is one, or another link."
            )
        return estimate

    def solve(self, blocks: Blocks[Block], start: Floats | None = None) -> Estimate:
        if self.method == "firth":
            return solve_firth(blocks, self.family, self.control, start)
        return solve_glm(blocks, self.family, Control(1e-12) if self.method == "gradient" else self.control, start)

    @property
    def estimate(self) -> Estimate:
        if self.current.provisional:
            if len(self.names) > MAX_COLUMNS:
                raise GlmliteError(
                    f"This needs a matrix of {len(self.names):,} columns by as many rows, and the limit is "
                    f"{MAX_COLUMNS:,}. The fit still has its coef, deviance and predictions."
                )
            examined = self.solve(self.weighted_blocks, self.current.values)
            self.current = replace(examined, iterations=self.iterations, path=())
            Fit.announce(self)
        return self.current

    @property
    def separation_cure(self) -> str:  # type: ignore[override]
        firth = self.family.name in ("binomial", "poisson")
        return 'For finite estimates, fit with method="firth".' if firth else Fit.separation_cure

    def announce(self) -> None:
        if self.call.settings.get("trace"):
            deviances = [iterate.deviance for iterate in self.current.path[1:]] or [self.deviance]
            for iteration, deviance in enumerate(deviances, self.iterations + 1 - len(deviances)):
                print(f"Deviance = {format_number(deviance)} Iterations - {iteration}")
        super().announce()
        may_have_fractions = self.family.fixed_dispersion and not (self.family.is_binomial and self._is_binary)
        if may_have_fractions and self.rows.blocks.total(partial(_has_fractions, self.family.is_binomial)):
            cure = "quasibinomial" if self.family.is_binomial else "quasipoisson"
            warn(
                f"{self.design.terms.response} gives non-integer counts, which the {self.family.name} family does not "
                f'expect, so its standard errors may mislead. family="{cure}" estimates the dispersion.'
            )

    @property
    def coef(self) -> pd.Series[float]:
        """The estimates by R's names: NaN where aliased, and infinite under separation."""
        return pd.Series(self.parameters, self.parameter_index, copy=False)

    @property
    def se(self) -> pd.Series[float]:
        """The standard errors of the estimates."""
        return pd.Series(self.standard_errors, self.parameter_index, copy=False)

    @property
    def fitted(self) -> Any:
        """Each row's fitted mean."""
        return self.rows.per_row(partial(self.likelihood.means, estimate=self.current), named("fitted"))

    @property
    def linear_predictor(self) -> Any:
        """Each row's fitted value on the scale of the link."""
        return self.rows.per_row(partial(linear_predictor, estimate=self.current), named("linear_predictor"))

    @property
    def classes(self) -> tuple[Any, ...]:
        """The labels of a binomial failure and success."""
        return two_labels(self.design) if self.family.is_binomial else ()

    @property
    def success(self) -> Any:
        """The label whose probability is modelled; None unless the response is binomial."""
        return self.classes[1] if self.classes else None

    @property
    def nobs(self) -> int:
        return self.tally.count

    @property
    def df_residual(self) -> int:
        return self.nobs - self.rank

    @property
    def df_null(self) -> int:
        """The degrees of freedom of `null_deviance`."""
        return self.nobs - self.design.terms.intercept

    @cached_property
    def null_deviance(self) -> float:
        """The deviance of the model that has only the intercept and the offset, if there are any."""
        blocks, family, design = self.weighted_blocks, self.family, self.design
        if not design.terms.intercept:
            nothing = np.zeros(len(design.names))
            return blocks.total(lambda block: block.total(family.at(block.y, block.predictor(nothing)).deviance))
        if self.has_offset:
            control = Control(self.control.epsilon)
            return solve_glm(select_columns(blocks, np.arange(1)), family, control).deviance
        mean = np.array(blocks.total(lambda block: block.total(block.y)) / self.tally.weight)
        if mean in family.variance.means:
            return 0.0
        return blocks.total(lambda block: block.total(family.variance.deviance(block.y, mean)))

    @property
    def estimates_dispersion(self) -> bool:
        return not self.family.fixed_dispersion

    @cached_property
    def dispersion(self) -> float:
        """1 for the binomial and Poisson families; otherwise Pearson's χ² per residual degree of freedom."""
        if not self.estimates_dispersion:
            return 1.0
        if not self.df_residual:
            return np.nan
        if self.family.is_linear:
            return self.deviance / self.df_residual
        likelihood, estimate = self.likelihood, self.estimate

        def pearson(block: Block) -> float:
            weights, residuals = likelihood.working(block, estimate)
            return float(weights @ residuals**2)

        return self.weighted_blocks.total(pearson) / self.df_residual

    @property
    def n_parameters(self) -> int:
        return self.rank + (self.family.density.extra_parameters if self.family.density else 0)

    def loglik_of(self, deviance: float) -> float:
        if self.family.density is None:
            return np.nan
        with computing():
            return self.family.density.loglik(deviance, self._loglik_constant, self.tally.count, self.tally.weight)

    @cached_property
    def _loglik_constant(self) -> float:
        density, likelihood, estimate = self.family.density, self.likelihood, self.current
        assert density is not None
        # Where cbind() has no row of several trials, R takes the weights for the numbers of trials.
        counted = has_columns(self.design.response) and self.weighted_blocks.total(_has_several_trials)

        def constant(block: Block) -> float:
            trials = block.trials if counted else None
            return density.constant(block.y, block.prior_weights(), trials, lambda: likelihood.means(block, estimate))

        return self.weighted_blocks.total(constant)

    @property
    def bic(self) -> float:
        # For a glm, R counts the rows of zero weight too.
        return float(np.log(self.frame.n_rows)) * self.n_parameters - 2 * self.loglik


class FStatistic(NamedTuple):
    value: float
    numdf: int
    dendf: int


class LmFit(GlmFit):
    """A linear model, fitted by least squares."""

    control = Control(tolerance=LM_TOLERANCE)

    def prepare(self) -> None:
        self.use_family(gaussian())

    @property
    def bic(self) -> float:
        return super(GlmFit, self).bic

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return float(np.sqrt(self.dispersion))

    @cached_property
    def explained(self) -> float:
        """The sum of squares of the fitted values, about their mean if there is an intercept."""
        values, blocks, intercept = self.current.values, self.weighted_blocks, self.design.terms.intercept
        if self.rank == intercept:
            return 0.0
        centre = blocks.total(lambda block: block.total(block.y)) / self.tally.weight if intercept else 0.0
        return blocks.total(lambda block: block.total((block.predictor(values) - centre) ** 2))

    @property
    def r_squared(self) -> float:
        """The share of the sum of squares that the model explains."""
        total = self.explained + self.deviance
        return self.explained / total if total else np.nan

    @property
    def adj_r_squared(self) -> float:
        """R², with each sum of squares divided by its degrees of freedom."""
        return 1 - (1 - self.r_squared) * self.df_null / self.df_residual if self.df_residual else np.nan

    @property
    def fstatistic(self) -> FStatistic | None:
        """F for all the slopes together, and its two degrees of freedom; None if there are no slopes."""
        df = self.df_null - self.df_residual
        with computing():
            return (
                FStatistic(float(np.divide(self.explained, df * self.dispersion)), df, self.df_residual) if df else None
            )


class NbFit(GlmFit):
    """A negative binomial model whose theta is estimated. Nested tables and profiles hold theta fixed, as R's do."""

    theta: float
    """The variance is mu + mu^2 / theta. It is infinite if the counts show no overdispersion."""
    theta_se: float
    """The standard error of theta."""

    def prepare(self) -> None:
        self.use_family(replace(poisson(), name="negative binomial"))

    def first_estimate(self, start: Floats | None) -> Estimate:
        estimate, (self.theta, self.theta_se) = solve_negative_binomial(self.weighted_blocks, self.control)
        self.use_family(with_known_theta(self.theta, find_link("log")))
        return estimate

    def announce(self) -> None:
        super().announce()
        if self.theta == np.inf:
            warn("The counts show no overdispersion, so theta is infinite: this is the Poisson fit.")

    @property
    def n_parameters(self) -> int:
        return self.rank + 1


def checked_control(settings: Mapping[str, Any]) -> Control:
    epsilon, maxit = settings.get("epsilon"), settings.get("maxit")
    if epsilon is not None and not _is_positive(epsilon):
        raise GlmliteError(f"epsilon must be a positive number, not {epsilon!r}.")
    if maxit is not None and not (_is_positive(maxit) and float(maxit).is_integer()):
        raise GlmliteError(f"maxit must be a whole number of at least 1, not {maxit!r}.")
    return Control(epsilon and float(epsilon), maxit and int(maxit))


def _is_positive(value: object) -> bool:
    return isinstance(value, Real) and 0 < float(value) < np.inf


def _has_several_trials(block: Block) -> bool:
    return block.trials is not None and bool((block.trials > 1).any())


def _has_fractions(is_binomial: bool, block: Block) -> bool:
    if block.binary:
        return False
    counts = block.y * block.trials if block.trials is not None else block.weigh(block.y) if is_binomial else block.y
    return bool(np.abs(counts - np.rint(counts)).max(initial=0) > 1e-3)
