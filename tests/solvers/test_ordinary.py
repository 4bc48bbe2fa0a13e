"""On well-behaved data every family and link takes R's steps and gives R's numbers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from glmlite import binomial, glm, negative_binomial, power, quasi, tweedie
from tests.solvers.problems import family_of, ordinary

LINKS = {
    "binomial": "logit probit cloglog cauchit log",
    "quasibinomial": "logit probit",
    "poisson": "log identity sqrt",
    "quasipoisson": "log sqrt",
    "gaussian": "identity log inverse",
    "Gamma": "inverse identity log",
    "inverse_gaussian": "1/mu^2 inverse identity log",
}
FAMILIES = {
    **{f'{name.replace("_", ".")}("{link}")': family_of(name, link) for name in LINKS for link in LINKS[name].split()},
    **{f'quasi("log", "{variance}")': quasi("log", variance) for variance in ("constant", "mu", "mu^2", "mu^3")},
    'binomial(make.link("identity"))': binomial("identity"),
    'quasi(power(1/3), "mu")': quasi(power(1 / 3), "mu"),
    "MASS::negative.binomial(3)": negative_binomial(3),
    'MASS::negative.binomial(3, "sqrt")': negative_binomial(3, "sqrt"),
    "statmod::tweedie(1.5, 0)": tweedie(1.5),
    "statmod::tweedie(2.5, 0)": tweedie(2.5),
}
NUMBERS = "c(coef(f), sqrt(diag(vcov(f))), f$iter, deviance(f), f$null.deviance, AIC(f), summary(f)$dispersion)"


def numbers(fit):
    return np.r_[fit.coef, fit.se, fit.iterations, fit.deviance, fit.null_deviance, fit.aic, fit.dispersion]


@pytest.mark.parametrize("code", FAMILIES)
def test_family(r, code):
    frames = [ordinary(FAMILIES[code], seed).assign(seed=seed) for seed in range(4)]
    fit = f"f <- glm(y ~ x + z + g, {code}, d, weights = w, offset = o)"
    expected = r(f"t(sapply(split(d, d$seed), function(d) {{{fit}; {NUMBERS}}}))", d=pd.concat(frames))
    fits = [glm("y ~ x + z + g", d, FAMILIES[code], weights="w", offset="o") for d in frames]
    assert_allclose([numbers(fit) for fit in fits], expected, rtol=1e-7)


@pytest.mark.parametrize(
    ("code", "family"),
    [
        ('quasi("log", "mu")', quasi("log", "mu")),
        ('quasi("log", "mu^2")', quasi("log", "mu^2")),
        ("statmod::tweedie(1.5, 0)", tweedie(1.5)),
        ("MASS::negative.binomial(2)", negative_binomial(2)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("scale", [1, 10])
def test_a_response_with_zeros(r, code, family, scale):
    d = ordinary(negative_binomial(2), 3).eval(f"y = y % 4 * {scale}")
    assert_allclose(numbers(glm("y ~ x + g", d, family)), r(f"f <- glm(y ~ x + g, {code}, d); {NUMBERS}", d=d), 1e-7)


def test_quasi_starts_proportions_where_r_does(r):
    d = ordinary(binomial("log"), 1)
    expected = r(f'f <- glm(y ~ x + g, quasi("logit", "mu(1-mu)"), d); {NUMBERS}', d=d)
    assert_allclose(numbers(glm("y ~ x + g", d, quasi("logit", "mu(1-mu)"))), expected, rtol=1e-7)


def test_quasi_reaches_the_maximum_from_a_start_at_which_r_diverges(r):
    d = ordinary(binomial(), 2)
    assert r('deviance(glm(y ~ x + z + g, quasi("logit", "mu(1-mu)"), d))', d=d) > 1000
    fit = glm("y ~ x + z + g", d, quasi("logit", "mu(1-mu)"))
    assert_allclose(fit.coef, glm("y ~ x + z + g", d).coef, atol=1e-7)
