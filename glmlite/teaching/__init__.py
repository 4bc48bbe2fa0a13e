"""Seeing inside a fit: its coefficients in words, its equation, its losses and its iterations."""

from glmlite.teaching.equation import Equation, equation
from glmlite.teaching.explain import Explanation, explain
from glmlite.teaching.losses import losses
from glmlite.teaching.steps import Steps, steps
from glmlite.teaching.transforms import logistic, logit, odds, softmax

__all__ = [
    "Equation",
    "Explanation",
    "Steps",
    "equation",
    "explain",
    "logistic",
    "logit",
    "losses",
    "odds",
    "softmax",
    "steps",
]
