"""Families and links, as small values."""

from glmlite.families.catalogue import (
    FamilyLike,
    Gamma,
    binomial,
    find_family,
    gaussian,
    inverse_gaussian,
    negative_binomial,
    poisson,
    quasi,
    quasibinomial,
    quasipoisson,
    tweedie,
)
from glmlite.families.family import Family, Local
from glmlite.families.links import Link, find_link, power

__all__ = [
    "Family",
    "FamilyLike",
    "Gamma",
    "Link",
    "Local",
    "binomial",
    "find_family",
    "find_link",
    "gaussian",
    "inverse_gaussian",
    "negative_binomial",
    "poisson",
    "power",
    "quasi",
    "quasibinomial",
    "quasipoisson",
    "tweedie",
]
