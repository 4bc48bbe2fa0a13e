"""Log-likelihoods, as R's `logLik` counts them.

Each is a sum over rows that does not depend on the fit, and a function of that sum and the deviance.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import entr, gammaln, xlogy

from glmlite.arrays import Floats


class Density(Protocol):
    @property
    def extra_parameters(self) -> int:
        """How many are estimated besides the coefficients."""

    def constant(self, y: Floats, weights: Floats, trials: Floats | None) -> float:
        """The sum, over some rows of positive weight, that `loglik` needs."""

    def loglik(self, deviance: float, constant: float, n_rows: int, total_weight: float) -> float: ...


class _Counts:
    """The constant of a discrete family is the log-likelihood of the saturated model."""

    extra_parameters = 0

    def loglik(self, deviance: float, constant: float, n_rows: int, total_weight: float) -> float:
        return constant - deviance / 2


@dataclass(frozen=True)
class BinomialDensity(_Counts):
    def constant(self, y: Floats, weights: Floats, trials: Floats | None) -> float:
        mixed = (y > 0) & (y < 1)
        y, weights, trials = y[mixed], weights[mixed], (weights if trials is None else trials)[mixed]
        ways = gammaln(trials + 1) - gammaln(trials * y + 1) - gammaln(trials * (1 - y) + 1)
        return float(weights @ (ways / trials - entr(y) - entr(1 - y)))


@dataclass(frozen=True)
class PoissonDensity(_Counts):
    def constant(self, y: Floats, weights: Floats, trials: Floats | None) -> float:
        if np.abs(y - np.rint(y)).max(initial=0) > 1e-7 * y.max(initial=1):
            return -np.inf  # no Poisson count has a fraction
        return float(weights @ (xlogy(y, y) - y - gammaln(y + 1)))


@dataclass(frozen=True)
class NegativeBinomialDensity(_Counts):
    theta: float

    def constant(self, y: Floats, weights: Floats, trials: Floats | None) -> float:
        theta = self.theta
        ways = gammaln(theta + y) - gammaln(theta) - gammaln(y + 1)
        return float(weights @ (ways + xlogy(y, y / (y + theta)) - theta * np.log1p(y / theta)))


@dataclass(frozen=True)
class NormalDensity:
    extra_parameters = 1

    def constant(self, y: Floats, weights: Floats, trials: Floats | None) -> float:
        return float(np.log(weights).sum())

    def loglik(self, deviance: float, constant: float, n_rows: int, total_weight: float) -> float:
        return float(constant - n_rows * (np.log(2 * np.pi * deviance / n_rows) + 1)) / 2


class _Positive:
    extra_parameters = 1

    def constant(self, y: Floats, weights: Floats, trials: Floats | None) -> float:
        return float(weights @ np.log(y))


@dataclass(frozen=True)
class GammaDensity(_Positive):
    def loglik(self, deviance: float, constant: float, n_rows: int, total_weight: float) -> float:
        shape = np.divide(total_weight, deviance)
        return float(total_weight * (shape * np.log(shape) - shape - gammaln(shape) - 0.5) - constant)


@dataclass(frozen=True)
class InverseGaussianDensity(_Positive):
    def loglik(self, deviance: float, constant: float, n_rows: int, total_weight: float) -> float:
        return -float(total_weight * (np.log(2 * np.pi * deviance / total_weight) + 1) + 3 * constant) / 2
