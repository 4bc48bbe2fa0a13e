"""Variance functions, each with the deviance that it implies."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from glmlite.arrays import Floats

TINY = 1e-200  # stands in for a zero under a logarithm that is then multiplied by that zero


class Variance(Protocol):
    @property
    def canonical_link(self) -> str | None:
        """The link whose slope equals the variance."""

    @property
    def means(self) -> tuple[float, float]:
        """The open range of valid means."""

    def value(self, mu: Floats) -> Floats: ...

    def slope(self, mu: Floats) -> Floats: ...

    def deviance(self, y: Floats, mu: Floats) -> Floats: ...


def y_log_ratio(y: Floats, mu: Floats) -> Floats:
    """y log(y / mu), which is 0 where y is."""
    return y * np.log((y + TINY) / mu)


@dataclass(frozen=True)
class BinomialVariance:
    """mu (1 - mu)."""

    canonical_link = "logit"
    means = (0.0, 1.0)

    def value(self, mu: Floats) -> Floats:
        return mu * (1 - mu)

    def slope(self, mu: Floats) -> Floats:
        return 1 - 2 * mu

    def deviance(self, y: Floats, mu: Floats) -> Floats:
        return 2 * (y_log_ratio(y, mu) + y_log_ratio(1 - y, 1 - mu))


@dataclass(frozen=True)
class PowerVariance:
    """mu ** power: 0 is the normal's, 1 Poisson's, 2 the gamma's, 3 the inverse Gaussian's."""

    power: float

    @property
    def canonical_link(self) -> str | None:
        return "identity" if self.power == 0 else "log" if self.power == 1 else None

    @property
    def means(self) -> tuple[float, float]:
        return (-np.inf if self.power == 0 else 0.0, np.inf)

    def value(self, mu: Floats) -> Floats:
        return mu**self.power

    def slope(self, mu: Floats) -> Floats:
        return self.power * mu ** (self.power - 1) if self.power else np.zeros_like(mu)

    def deviance(self, y: Floats, mu: Floats) -> Floats:
        match self.power:
            case 0:
                return (y - mu) ** 2
            case 1:
                return 2 * (y_log_ratio(y, mu) - (y - mu))
            case 2:
                ratio = y / mu
                deviance = 2 * (ratio - 1 - np.log(ratio))
                # A zero, which only a quasi family admits, has no saturated model; this is R's stand-in.
                return deviance if y.all() else np.where(y == 0, np.maximum(2 * (np.log(mu) - 1), 0), deviance)
            case 3:
                return (y - mu) ** 2 / (y * mu**2)
        a, b = 1 - self.power, 2 - self.power
        raised = mu**a
        return np.asarray(2 * (y**b / (a * b) - raised * (y / a - mu / b)))


@dataclass(frozen=True)
class NegativeBinomialVariance:
    """mu + mu ** 2 / theta."""

    theta: float
    canonical_link = None
    means = (0.0, np.inf)

    def value(self, mu: Floats) -> Floats:
        return mu + mu * mu / self.theta

    def slope(self, mu: Floats) -> Floats:
        return 1 + 2 * mu / self.theta

    def deviance(self, y: Floats, mu: Floats) -> Floats:
        return np.asarray(2 * (y_log_ratio(y, mu) - (y + self.theta) * np.log1p((y - mu) / (mu + self.theta))))
