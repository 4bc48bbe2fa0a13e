"""Log-likelihoods, as R's `logLik` counts them.

Each is a function of the deviance and of one sum over the rows, so nested models need no pass of their own.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import entr, gammaln, xlogy

from glmlite.arrays import Floats

type Means = Callable[[], Floats]


class Density(Protocol):
    @property
    def extra_parameters(self) -> int:
        """How many are estimated besides the coefficients."""

    def constant(self, y: Floats, weights: Floats, trials: Floats | None, means: Means) -> float:
        """The sum, over some rows of positive weight, that `loglik` needs."""

    def loglik(self, deviance: float, constant: float, n_rows: int, total_weight: float) -> float: ...


class _Counts:
    """The constant of a discrete family is the log-likelihood of the saturated model."""

    extra_parameters = 0

    def loglik(self, deviance: float, constant: float, n_rows: int, total_weight: float) -> float:
        return constant - deviance / 2


@dataclass(frozen=True)
class BinomialDensity(_Counts):
    def constant(self, y: Floats, weights: Floats, trials: Floats | None, means: Means) -> float:
        trials = weights if trials is None else trials
        whole, successes = np.rint(trials), np.rint(trials * y)
        mixed = (y > 0) & (y < 1)
        n, k = whole[mixed], successes[mixed]
        ways = (gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)) / trials[mixed]
        total = weights[mixed] @ (ways - entr(y[mixed]) - entr(1 - y[mixed]))
        extra_successes, extra_trials = successes - trials * y, whole - trials
        if (np.abs(extra_successes) + np.abs(extra_trials)).max(initial=0) > 1e-9:  # R rounds the counts
            mu = means()
            total += weights / trials @ (xlogy(extra_successes, mu) + xlogy(extra_trials - extra_successes, 1 - mu))
        return float(total)


@dataclass(frozen=True)
class PoissonDensity(_Counts):
    def constant(self, y: Floats, weights: Floats, trials: Floats | None, means: Means) -> float:
        if np.abs(y - np.rint(y)).max(initial=0) > 1e-7 * y.max(initial=1):
            return -np.inf  # no Poisson count has a fraction
        return float(weights @ (xlogy(y, y) - y - gammaln(y + 1)))


@dataclass(frozen=True)
class NegativeBinomialDensity(_Counts):
    theta: float

    def constant(self, y: Floats, weights: Floats, trials: Floats | None, means: Means) -> float:
        theta = self.theta
        ways = gammaln(theta + y) - gammaln(theta) - gammaln(y + 1)
        return float(weights @ (ways + xlogy(y, y / (y + theta)) - theta * np.log1p(y / theta)))


@dataclass(frozen=True)
class NormalDensity:
    extra_parameters = 1

    def constant(self, y: Floats, weights: Floats, trials: Floats | None, means: Means) -> float:
        return float(np.log(weights).sum())

    def loglik(self, deviance: float, constant: float, n_rows: int, total_weight: float) -> float:
        return float(constant - n_rows * (np.log(2 * np.pi * deviance / n_rows) + 1)) / 2


class _Positive:
    extra_parameters = 1

    def constant(self, y: Floats, weights: Floats, trials: Floats | None, means: Means) -> float:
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
