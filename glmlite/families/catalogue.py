"""R's families, by their names."""

from collections.abc import Callable
from dataclasses import replace
from math import inf, isfinite
from numbers import Real
from typing import Any

from glmlite.errors import GlmliteError, check_choice, did_you_mean
from glmlite.families import densities
from glmlite.families.family import Family
from glmlite.families.links import Link, find_link
from glmlite.families.variances import BinomialVariance, NegativeBinomialVariance, PowerVariance, Variance

type FamilyLike = str | Family | Callable[[], Family]

VARIANCES: dict[str, Variance] = {
    "constant": PowerVariance(0),
    "mu(1-mu)": BinomialVariance(),
    "mu": PowerVariance(1),
    "mu^2": PowerVariance(2),
    "mu^3": PowerVariance(3),
}


def _family(name: str, link: str | Link, usual_link: str, variance: str, **traits: Any) -> Family:
    link = find_link(link)
    label = name if link.name == usual_link else f'{name}(link = "{link.name}")'
    return Family(name, link, VARIANCES[variance], label, **traits)


def binomial(link: str | Link = "logit") -> Family:
    """For successes and failures. Links: logit, probit, cloglog, cauchit, log, identity."""
    return _family("binomial", link, "logit", "mu(1-mu)", density=densities.BinomialDensity(), fixed_dispersion=True)


def quasibinomial(link: str | Link = "logit") -> Family:
    """The binomial's estimates, with a dispersion estimated from the data."""
    return _family("quasibinomial", link, "logit", "mu(1-mu)")


def poisson(link: str | Link = "log") -> Family:
    """For counts. Links: log, identity, sqrt."""
    density = densities.PoissonDensity()
    return _family("poisson", link, "log", "mu", density=density, fixed_dispersion=True, start_shift=0.1)


def quasipoisson(link: str | Link = "log") -> Family:
    """Poisson's estimates, with a dispersion estimated from the data."""
    return _family("quasipoisson", link, "log", "mu", start_shift=0.1)


def gaussian(link: str | Link = "identity") -> Family:
    """For a response of constant variance. Links: identity, log, inverse."""
    return _family("gaussian", link, "identity", "constant", density=densities.NormalDensity())


def Gamma(link: str | Link = "inverse") -> Family:  # noqa: N802 - R's name
    """For a positive response whose spread grows with its mean. Links: inverse, identity, log."""
    return _family("Gamma", link, "inverse", "mu^2", density=densities.GammaDensity())


def inverse_gaussian(link: str | Link = "1/mu^2") -> Family:
    """For a positive response whose variance grows as the cube of its mean. Links: 1/mu^2, inverse, identity, log."""
    return _family("inverse.gaussian", link, "1/mu^2", "mu^3", density=densities.InverseGaussianDensity())


def quasi(link: str | Link = "identity", variance: str = "constant") -> Family:
    """Any link with the variance "constant", "mu(1-mu)", "mu", "mu^2" or "mu^3"."""
    variance = str(variance).replace(" ", "")
    check_choice("variance", variance, VARIANCES)
    link = find_link(link)
    label = f'quasi(link = "{link.name}", variance = "{variance}")'
    return Family("quasi", link, VARIANCES[variance], label, start_at_zero=0.0 if variance == "constant" else 0.1)


def negative_binomial(theta: float, link: str | Link = "log") -> Family:
    """For counts of variance mu + mu^2 / theta, with theta known. `glm_nb` estimates it."""
    if not (isinstance(theta, Real) and 0 < theta < inf):
        raise GlmliteError(f"theta must be a positive number, not {theta!r}. glm_nb() estimates it.")
    link = find_link(link)
    arguments = f"{theta:.15g}" if link.name == "log" else f'{theta:.15g}, link = "{link.name}"'
    return Family(
        f"Negative Binomial({round(theta, 4):.15g})",
        link,
        NegativeBinomialVariance(theta),
        f"negative.binomial({arguments})",
        densities.NegativeBinomialDensity(theta),
        start_at_zero=1 / 6,
    )


def tweedie(power: float, link: str | Link = "log") -> Family:
    """For a variance of mu ** power. Between 1 and 2 it suits amounts that are often exactly zero."""
    if not (isinstance(power, Real) and isfinite(power)) or 0 < power < 1:
        raise GlmliteError(f"A Tweedie power must be a number that is not between 0 and 1, not {power!r}.")
    link = find_link(link)
    label = f"tweedie(var.power = {power:.15g}, link.power = {link.power or 0:g})"
    return Family("Tweedie", link, PowerVariance(power), label, start_at_zero=0.1)


BY_NAME: dict[str, Callable[[], Family]] = {
    "binomial": binomial,
    "quasibinomial": quasibinomial,
    "poisson": poisson,
    "quasipoisson": quasipoisson,
    "gaussian": gaussian,
    "Gamma": Gamma,
    "inverse.gaussian": inverse_gaussian,
    "inverse_gaussian": inverse_gaussian,
    "quasi": quasi,
}
NEED_A_PARAMETER = {
    "negative_binomial": "family=negative_binomial(theta), or glm_nb() to estimate theta",
    "tweedie": "family=tweedie(power), such as tweedie(1.5)",
}


def find_family(family: FamilyLike) -> Family:
    """The family that a name, a constructor or a family stands for."""
    if isinstance(family, Family):
        return family
    name = family if isinstance(family, str) else getattr(family, "__name__", repr(family))
    if cure := NEED_A_PARAMETER.get(name.replace(".", "_")):
        raise GlmliteError(f"The family {name} needs a parameter: write {cure}.")
    if name in BY_NAME:
        return BY_NAME[name]()
    if "(" in name:
        raise GlmliteError(
            f'A family with arguments is written without quotes, as family=binomial("probit"): {name!r}.'
        )
    hint = did_you_mean(name, [*BY_NAME, *NEED_A_PARAMETER]) or f" The families are {', '.join(BY_NAME)}."
    raise GlmliteError(f"There is no family {name!r}.{hint}")


def with_known_theta(theta: float, link: Link) -> Family:
    """The family of a `glm_nb` fit, whose dispersion is 1. An infinite theta is Poisson's."""
    if theta == inf:
        return replace(poisson(link), name="Negative Binomial(Inf)")
    return replace(negative_binomial(theta, link), fixed_dispersion=True)
