"""The fits that users hold. Each class is a table of contents: its operations are written once, elsewhere."""

from glmlite import report
from glmlite.inference import covariance, predict, residuals
from glmlite.models import ClassFit, Fit, GlmFit, LmFit, MultinomFit, NbFit, PolrFit


class Model(Fit):
    """What can be asked of every fit."""

    __str__ = __repr__ = report.fit_text
    _repr_html_ = report.fit_html
    summary = report.summarise
    residuals = residuals.residuals
    vcov = covariance.vcov


class Glm(Model, GlmFit):
    """A fit made by `glm`."""

    predict = predict.predict


class Lm(Glm, LmFit):
    """A fit made by `lm`."""


class NegativeBinomial(Glm, NbFit):
    """A fit made by `glm_nb`."""


class Classifier(Model, ClassFit):
    """A fit with several classes."""

    predict = predict.predict_classes


class Multinom(Classifier, MultinomFit):
    """A fit made by `multinom`."""


class Polr(Classifier, PolrFit):
    """A fit made by `polr`."""
