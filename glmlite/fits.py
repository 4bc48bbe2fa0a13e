"""The fits that users hold. Each class is a table of contents: its operations are written once, elsewhere."""

from glmlite import plots, report, teaching
from glmlite.inference import (
    anova,
    bootstrap,
    broom,
    classification,
    comparison,
    covariance,
    crossvalidation,
    hypotheses,
    influence,
    intervals,
    margins,
    odds,
    predict,
    residuals,
    single_terms,
    stepwise,
    subsets,
)
from glmlite.models import ClassFit, Fit, GlmFit, LmFit, MultinomFit, NbFit, PolrFit


class Model(Fit):
    """What can be asked of every fit."""

    __str__ = __repr__ = report.fit_text
    _repr_html_ = report.fit_html
    summary = report.summarise
    residuals = residuals.residuals

    # Uncertainty
    vcov = covariance.vcov
    confint = intervals.confint
    test = hypotheses.wald_test
    bootstrap = bootstrap.bootstrap

    # Choosing a model
    anova = anova.anova
    drop1 = single_terms.drop1
    add1 = single_terms.add1
    step = stepwise.step
    subsets = subsets.subsets
    cv = crossvalidation.cv
    score = comparison.score

    # Meaning
    odds_ratios = odds.odds_ratios
    margins = margins.margins
    tidy = broom.tidy
    glance = broom.glance
    augment = broom.augment

    # Classification
    confusion = classification.confusion
    roc = classification.roc
    lift = classification.lift

    # Diagnostics
    hatvalues = influence.hatvalues
    cooks_distance = influence.cooks_distance
    rstandard = influence.rstandard
    rstudent = influence.rstudent
    dfbetas = influence.dfbetas
    vif = influence.vif

    # Seeing inside
    explain = teaching.explain
    equation = teaching.equation
    losses = teaching.losses
    steps = teaching.steps

    # Plots
    plot = plots.plot
    plot_fit = plots.plot_fit
    plot_terms = plots.plot_terms
    plot_coef = plots.plot_coef
    plot_against = plots.plot_against
    plot_calibration = plots.plot_calibration
    plot_box = plots.plot_box
    plot_regions = plots.plot_regions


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

    log_odds = odds.log_odds


class Polr(Classifier, PolrFit):
    """A fit made by `polr`."""
