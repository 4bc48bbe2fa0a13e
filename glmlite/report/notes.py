"""What a reader of a printed fit must know, and R would not say."""

import math
from collections.abc import Iterator

from glmlite.inference.covariance import Covariance
from glmlite.models import Fit, GlmFit, MultinomFit, NbFit

_MOST_NAMES = 20


def notes_on(fit: Fit, vcov: Covariance = None) -> tuple[str, ...]:
    """A paragraph for each thing that is unusual about the fit; none for most fits."""
    return (*_on_estimates(fit), *note_on_errors(vcov))


def note_on_errors(vcov: Covariance) -> list[str]:
    """Where the standard errors come from, unless from the model itself."""
    if vcov is None:
        return []
    source = f"are robust ({vcov})" if isinstance(vcov, str) else "come from the covariance matrix that was given"
    return [f"The standard errors, and the test of each coefficient, {source}."]


def key_to(fit: Fit) -> tuple[str, ...]:
    """What the coefficients' names leave unsaid: the outcome that is modelled, and each factor's baseline."""
    design, key = fit.design, []
    if isinstance(fit, GlmFit) and isinstance(fit.success, str):
        key.append(f"Modelled: the probability that {design.terms.response} is {fit.success}.")
    if isinstance(fit, MultinomFit):
        key.append(f"Modelled: the log odds of each class of {design.terms.response} against {fit.baseline}.")
    names, baselines = set(design.names), []
    for variable, levels in design.levels.items():
        unnamed = [level for level in levels if variable + level not in names]
        if len(unnamed) == 1 and design.contrasts[variable] in ("contr.treatment", "contr.SAS"):
            baselines.append(f"{variable} is {unnamed[0]}")
    return (*key, f"Baseline: {'; '.join(baselines)}.") if baselines else tuple(key)


def _on_estimates(fit: Fit) -> Iterator[str]:
    if not fit.converged:
        yield f"The fit stopped after {fit.iterations} iterations, so these estimates are not at a maximum."
    # Not `fit.separated` alone, which would have a gradient fit form its p × p matrix merely to be printed.
    if fit.current.direction is not None:
        names = fit.separated
        listed = ", ".join(names[:_MOST_NAMES])
        if len(names) > _MOST_NAMES:
            listed += f" and {len(names) - _MOST_NAMES} more"
        subject = f"estimate of {listed} is" if len(names) == 1 else f"estimates of {listed} are"
        yield (
            f"The data are separated: the model predicts some rows perfectly, so the {subject} infinite, with no "
            f"standard error or test. Any other estimates, and the deviance, are limits. {fit.separation_cure}"
        )
    if isinstance(fit, GlmFit) and fit.method == "firth":
        yield "The estimates are Firth's, with reduced bias. The deviance and the AIC leave out his penalty."
    if isinstance(fit, NbFit) and math.isinf(fit.theta):
        yield (
            "The counts show no overdispersion: they vary no more than Poisson counts would. So theta is infinite, "
            'and these are the estimates of family="poisson".'
        )
