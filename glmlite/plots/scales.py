"""The scale on which a model's coefficients act, in the words that label an axis or fill a sentence."""

from typing import NamedTuple

import numpy as np

from glmlite.arrays import Ints
from glmlite.families import Link
from glmlite.formula import Columns, Factor
from glmlite.models import Fit, GlmFit, MultinomFit, PolrFit


class Scale(NamedTuple):
    """One of a model's linear predictors."""

    linear: str  # what it is: "log odds"
    positions: Ints  # the parameter of each of the design's columns, or -1 where cut points replace the intercept
    multiplied: str = ""  # what exp(coefficient) multiplies, if that has a name: "odds"
    ratio: str = ""  # the name of that multiplier: "odds ratio"
    label: str = ""  # a multinomial's class


def scales_of(fit: Fit) -> list[Scale]:
    """A multinomial has a linear predictor for each class but the baseline; every other model has one."""
    columns = np.arange(len(fit.design.names))
    if isinstance(fit, MultinomFit):
        first, *others = (fit.response.levels[k] for k in fit.order)
        return [
            Scale(f"log odds against {first}", columns + k * len(columns), "odds", "odds ratio", label)
            for k, label in enumerate(others)
        ]
    link = link_of(fit).name
    if isinstance(fit, PolrFit):
        words = ("odds of a higher class", "odds ratio") if link == "logit" else ("", "")
        return [Scale(f"{'log odds' if link == 'logit' else link} of a higher class", columns - 1, *words)]
    assert isinstance(fit, GlmFit)
    mean = "probability" if fit.classes else f"mean of {fit.design.terms.response}"
    if link == "logit":
        return [Scale("log odds", columns, "odds", "odds ratio")]
    if link == "cloglog":
        return [Scale("log cumulative hazard", columns, "cumulative hazard", "hazard ratio")]
    if link == "log":
        counts = "poisson" in fit.family.name or "negative binomial" in fit.family.name.lower()
        ratio = "risk ratio" if fit.classes else "rate ratio" if counts else "ratio of means"
        mean = mean if fit.classes else f"expected {'count' if counts else 'value'} of {fit.design.terms.response}"
        return [Scale(f"log of the {mean}", columns, mean, ratio)]
    names = {"sqrt": "square root", "1/mu^2": "inverse square"}
    transform = names.get(link, link.replace("mu^", "power "))
    return [Scale(mean if link == "identity" else f"{transform} of the {mean}", columns)]


def link_of(fit: Fit) -> Link:
    assert isinstance(fit, GlmFit | PolrFit)
    return fit.family.link if isinstance(fit, GlmFit) else fit.likelihood.link


def event_of(fit: GlmFit) -> str:
    """A binomial model's success, as in `default = Yes`."""
    response, name = fit.design.response, fit.design.terms.response
    if isinstance(response, Factor):
        return str(name) if response.kind == "logical" else f"{name} = {response.levels[1]}"
    if isinstance(response, Columns) and len(response.names) == 2:
        return str(fit.success)
    binary = fit.rows.blocks.total(lambda block: block.binary, min)
    return f"{name} = 1" if binary else f"a success in {name}"


def mean_label(fit: Fit) -> str:
    """What the model's fitted values are."""
    if not isinstance(fit, GlmFit):
        return f"Probability of each class of {fit.design.terms.response}"
    return f"Probability of {event_of(fit)}" if fit.classes else str(fit.design.terms.response)
