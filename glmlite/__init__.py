"""R's `glm` for Python: R's numbers, R's names and R's printed summary."""

from glmlite import datasets, islr
from glmlite.design import model_matrix
from glmlite.errors import GlmliteError, GlmliteWarning
from glmlite.families import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    negative_binomial,
    poisson,
    power,
    quasi,
    quasibinomial,
    quasipoisson,
    tweedie,
)
from glmlite.fitting import glm, glm_nb, lm, multinom, polr
from glmlite.inference.anova import anova
from glmlite.inference.comparison import compare
from glmlite.report import regression_table, summary
from glmlite.teaching import logistic, logit, odds, softmax

__all__ = [
    "Gamma",
    "GlmliteError",
    "GlmliteWarning",
    "anova",
    "binomial",
    "compare",
    "datasets",
    "gaussian",
    "glm",
    "glm_nb",
    "inverse_gaussian",
    "islr",
    "lm",
    "logistic",
    "logit",
    "model_matrix",
    "multinom",
    "negative_binomial",
    "odds",
    "poisson",
    "polr",
    "power",
    "quasi",
    "quasibinomial",
    "quasipoisson",
    "regression_table",
    "softmax",
    "summary",
    "tweedie",
]
