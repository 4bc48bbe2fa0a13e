"""Fitted models: each joins a design to a solver."""

from glmlite.models.call import Call
from glmlite.models.classes import ClassFit, MultinomFit, PolrFit
from glmlite.models.fit import Fit
from glmlite.models.glm import GlmFit, LmFit, NbFit

__all__ = ["Call", "ClassFit", "Fit", "GlmFit", "LmFit", "MultinomFit", "NbFit", "PolrFit"]
