"""Links: the way from a mean to a linear predictor and back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from glmlite.arrays import Floats
from glmlite.errors import check_choice


class Tails(NamedTuple):
    """A probability p and its complement q, in forms that stay exact when one of them rounds to 1."""

    log_p: Floats
    log_q: Floats
    rise: Floats  # d log p / d eta
    fall: Floats  # -d log q / d eta


@dataclass(frozen=True, eq=False)
class Link:
    """A link function, with its inverse and that inverse's derivatives."""

    name: str
    link: Callable[[Floats], Floats]
    mean: Callable[[Floats], Floats]
    slope: Callable[[Floats, Floats], Floats]  # d mu / d eta, from eta and mu
    bend: Callable[[Floats, Floats], Floats]  # d log(slope) / d eta
    power: float | None = None  # eta = mu ** power, for a link whose eta has the units of the response
    body: tuple[float, float] = (-np.inf, np.inf)  # outside this range of eta the plain formulas lose digits
    tails: Callable[[Floats], Tails] | None = None

    def __repr__(self) -> str:
        return f"<{self.name} link>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Link) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        return (find_link, (self.name,)) if self.name in LINKS else (power, (self.power,))


def _logistic(eta: Floats) -> Floats:
    out = np.exp(-eta)  # several times quicker than scipy's expit
    out += 1
    return 1 / out


def _logit_tails(eta: Floats) -> Tails:
    return Tails(special.log_expit(eta), special.log_expit(-eta), _logistic(-eta), _logistic(eta))


def _probit_tails(eta: Floats) -> Tails:
    rise, fall = np.sqrt(2 / np.pi) / special.erfcx(np.array([-eta, eta]) / np.sqrt(2))
    return Tails(special.log_ndtr(eta), special.log_ndtr(-eta), rise, fall)


def _cloglog_tails(eta: Floats) -> Tails:
    hazard = np.exp(np.minimum(eta, 600))
    log_p = np.where(eta < 0, eta - hazard / 2, np.log1p(-np.exp(-hazard)))
    return Tails(log_p, -hazard, 1 / special.exprel(hazard), hazard)


def _cauchit_tails(eta: Floats) -> Tails:
    p, q = np.arctan2(1, np.array([-eta, eta])) / np.pi
    density = 1 / (np.pi * (1 + eta**2))
    return Tails(np.log(p), np.log(q), density / p, density / q)


def _power_link(name: str, exponent: float) -> Link:
    return Link(
        name,
        link=lambda mu: mu**exponent,
        mean=lambda eta: eta ** (1 / exponent),
        slope=lambda eta, mu: eta ** (1 / exponent - 1) / exponent,
        bend=lambda eta, mu: (1 / exponent - 1) / eta if exponent != 1 else np.zeros_like(eta),
        power=exponent,
    )


LINKS = {
    link.name: link
    for link in (
        Link(
            "logit",
            link=lambda mu: np.log(mu / (1 - mu)),
            mean=_logistic,
            slope=lambda eta, mu: mu * (1 - mu),
            bend=lambda eta, mu: 1 - 2 * mu,
            body=(-600, 16),
            tails=_logit_tails,
        ),
        Link(
            "probit",
            link=special.ndtri,
            mean=special.ndtr,
            slope=lambda eta, mu: np.exp(-0.5 * eta * eta) / np.sqrt(2 * np.pi),
            bend=lambda eta, mu: -eta,
            body=(-8, 5),
            tails=_probit_tails,
        ),
        Link(
            "cloglog",
            link=lambda mu: np.log(-np.log1p(-mu)),
            mean=lambda eta: -np.expm1(-np.exp(eta)),
            slope=lambda eta, mu: np.exp(np.minimum(eta, 600) - np.exp(eta)),
            bend=lambda eta, mu: 1 - np.exp(np.minimum(eta, 600)),
            body=(-36, 2.7),
            tails=_cloglog_tails,
        ),
        Link(
            "cauchit",
            link=lambda mu: np.tan(np.pi * (mu - 0.5)),
            mean=lambda eta: np.arctan2(1, -eta) / np.pi,
            slope=lambda eta, mu: 1 / (np.pi * (1 + eta**2)),
            bend=lambda eta, mu: -2 * eta / (1 + eta**2),
            body=(-1e100, 1e6),
            tails=_cauchit_tails,
        ),
        Link(
            "log",
            link=np.log,
            mean=np.exp,
            slope=lambda eta, mu: mu,
            bend=lambda eta, mu: np.ones_like(eta),
            body=(-36, 200),
        ),
        _power_link("identity", 1),
        _power_link("sqrt", 0.5),
        _power_link("inverse", -1),
        _power_link("1/mu^2", -2),
    )
}


def find_link(link: str | Link) -> Link:
    if isinstance(link, Link):
        return link
    check_choice("link", link, LINKS)
    return LINKS[link]


def power(exponent: float = 1) -> Link:
    """The link eta = mu ** exponent. As in R, an exponent of 0 or less means the log."""
    if exponent <= 0 or exponent == 1:
        return LINKS["log" if exponent <= 0 else "identity"]
    return _power_link(f"mu^{round(exponent, 3):g}", exponent)
