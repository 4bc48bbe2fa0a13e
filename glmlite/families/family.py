"""A family: a variance function and a link, and what they say of each row."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from glmlite.arrays import Floats
from glmlite.families.densities import Density
from glmlite.families.links import Link
from glmlite.families.variances import BinomialVariance, PowerVariance, Variance

EPSILON = float(np.finfo(float).eps)
LOWEST_LOG_MEAN = -200.0  # the cube of a smaller mean would underflow


class Local(NamedTuple):
    """Each row's likelihood near its linear predictor, for a prior weight of 1."""

    mu: Floats
    deviance: Floats
    score: Floats  # d log-likelihood / d eta
    weight: Floats  # the information about eta


@dataclass(frozen=True)
class Family:
    """A response distribution with a link. Make one with `binomial`, `poisson`, `gaussian` and the like."""

    name: str
    link: Link
    variance: Variance
    label: str  # as R's Call line would spell it
    density: Density | None = None  # None for a quasi-likelihood
    fixed_dispersion: bool = False
    start_at_zero: float = 0.0  # the starting mean of a row whose response is 0
    start_shift: float = 0.0  # what is added to every response to make its starting mean

    def __repr__(self) -> str:
        return f"\nFamily: {self.name} \nLink function: {self.link.name} \n"

    @cached_property
    def is_binomial(self) -> bool:
        return isinstance(self.variance, BinomialVariance)

    @cached_property
    def is_canonical(self) -> bool:
        return self.link.name == self.variance.canonical_link

    @cached_property
    def is_linear(self) -> bool:
        return self.is_canonical and self.link.name == "identity"

    @cached_property
    def has_constant_weights(self) -> bool:
        return self.is_linear or (self.link.name == "log" and self.variance == PowerVariance(2))

    @cached_property
    def valid_predictors(self) -> tuple[float, float]:
        """The open range of eta that gives valid means."""
        lowest, highest = self.variance.means
        if self.link.power is None:
            return (-np.inf, 0.0 if self.link.name == "log" and highest == 1 else np.inf)
        if lowest < 0 and abs(self.link.power) == 1:
            return (-np.inf, np.inf)
        return (0.0, highest) if self.link.power > 0 else (1 / highest, np.inf)

    @cached_property
    def has_edge(self) -> bool:
        return self.valid_predictors != (-np.inf, np.inf)

    def starting_means(self, y: Floats, trials: Floats | None) -> Floats:
        """R's, so that the iterates are R's."""
        if self.name.endswith("binomial"):
            return (y + 0.5) / 2 if trials is None else (trials * y + 0.5) / (trials + 1)
        if self.is_binomial:
            return np.clip(y, 0.001, 0.999)
        return y + self.start_shift + self.start_at_zero * (y == 0) if self.start_at_zero else y + self.start_shift

    def sides(self, y: Floats) -> Floats:
        """-1 or 1 where a row is fitted best by the lowest or the highest mean that the link allows, else 0."""
        if self.is_binomial:
            return np.asarray(np.subtract(y == 1, y == 0, dtype=np.float64))
        reaches_zero = self.link.power is None or self.has_edge
        return -(y <= 0).astype(float) if reaches_zero else np.zeros_like(y)

    def at(self, y: Floats, eta: Floats, *, binary: bool = False, observed: bool = False) -> Local:
        """The likelihood near `eta`: exact however far out, and with a deviance of NaN where the mean is invalid.

        The weight is the expected information unless `observed`. `binary` promises that every y is 0 or 1.
        """
        local = self._in_body(y, eta, binary, observed)
        if self.is_linear or not eta.size:
            return local
        low, high = eta.min(), eta.max()
        if low < self.link.body[0] or high > self.link.body[1]:
            far = np.nonzero((eta < self.link.body[0]) | (eta > self.link.body[1]))
            local = local._replace(weight=local.weight.copy())  # it may be the array of means itself
            exact = self._in_tails(np.broadcast_to(y, eta.shape)[far], eta[far], observed)
            for whole, part in zip(local, exact, strict=True):
                whole[far] = part
        lowest, highest = self.valid_predictors
        if self.has_edge and (low <= lowest or high >= highest):
            local.deviance[np.isfinite(eta) & ((eta <= lowest) | (eta >= highest))] = np.nan
        return local

    def _in_body(self, y: Floats, eta: Floats, binary: bool, observed: bool) -> Local:
        mu = eta if self.is_linear else self.link.mean(eta)
        if binary and self.is_binomial:
            deviance: Floats = (y - 1) + mu
            np.log(np.abs(deviance, out=deviance), out=deviance)
            deviance *= -2
        else:
            deviance = self.variance.deviance(y, mu)
        if self.is_canonical:
            return Local(mu, deviance, y - mu, np.ones_like(mu) if self.is_linear else self.link.slope(eta, mu))
        slope = self.link.slope(eta, mu)
        ratio = slope / self.variance.value(mu)
        score, weight = (y - mu) * ratio, slope * ratio
        if observed:
            weight -= score * (self.link.bend(eta, mu) - self.variance.slope(mu) * ratio)
        return Local(mu, deviance, score, weight)

    def _in_tails(self, y: Floats, eta: Floats, observed: bool) -> Local:
        mu = self.link.mean(eta)
        deviance: Floats
        score: Floats
        weight: Floats
        if self.link.tails and self.is_binomial:
            log_p, log_q, rise, fall = self.link.tails(eta)
            entropy = special.entr(y) + special.entr(1 - y)
            deviance = -2 * (entropy + _times(y, log_p) + _times(1 - y, log_q))
            score, weight = _times(y, rise) - _times(1 - y, fall), np.nan_to_num(rise * fall)
            if observed and not self.is_canonical:
                weight -= _times(score, self.link.bend(eta, mu) - rise + fall)
        else:  # so far down a log link the deviance is a straight line
            inner = np.maximum(eta, LOWEST_LOG_MEAN)
            _, deviance, score, weight = self._in_body(y, inner, False, observed)
            deviance += 2 * _times(score * (y != 0), inner - eta)
            deviance[eta > -LOWEST_LOG_MEAN] = np.inf  # the variance would overflow, and the score vanish with it
        # A row far on the wrong side keeps enough weight for the step that it asks for to be finite.
        return Local(mu, deviance, score, np.where(weight < 0, weight, np.maximum(weight, EPSILON * np.abs(score))))


def _times(factor: Floats, values: Floats) -> Floats:
    """A product in which zero times infinity is zero."""
    return np.where(factor == 0, 0.0, factor * values)
