import pickle

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from glmlite import GlmliteError, binomial, negative_binomial, poisson, power, quasi, tweedie
from glmlite.blocks import computing
from glmlite.families import find_family, find_link
from tests.solvers import oracle
from tests.solvers.test_ordinary import FAMILIES

MEANS = np.array([0.02, 0.3, 0.5, 0.9])


@pytest.mark.parametrize("code", FAMILIES)
def test_a_familys_functions_are_rs(r, code):
    family, y = FAMILIES[code], np.array([0.1, 0.25, 0.8, 0.95]) * (1 if FAMILIES[code].is_binomial else 10)
    eta = family.link.link(MEANS)
    local = family.at(y, eta)
    functions = "rbind(eta, f$linkinv(eta), f$dev.resids(d$y, d$mu, 1), f$mu.eta(eta)^2 / f$variance(d$mu))"
    expected = r(f"f <- {code}; eta <- f$linkfun(d$mu); {functions}", d=pd.DataFrame({"y": y, "mu": MEANS}))
    assert_allclose([eta, local.mu, local.deviance, local.weight], expected, rtol=1e-11, atol=1e-15)


@pytest.mark.parametrize("code", FAMILIES)
def test_the_score_and_observed_information_are_derivatives_of_the_deviance(code):
    family, y = FAMILIES[code], np.array([0.1, 0.25, 0.8, 0.95])
    eta = family.link.link(MEANS)
    h = 1e-6 * np.maximum(np.abs(eta), 0.1)
    below, at, above = (family.at(y, eta + k * h, observed=True) for k in (-1, 0, 1))
    assert_allclose(at.score, (below.deviance - above.deviance) / (4 * h), rtol=1e-6)
    assert_allclose(at.weight, (below.score - above.score) / (2 * h), rtol=1e-5, atol=1e-8)


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
@pytest.mark.parametrize("y", [0.0, 1.0])
@pytest.mark.parametrize("binary", [False, True])
def test_the_binomial_deviance_is_exact_far_out(link, y, binary):
    eta = np.array([-900, -40, -9, -3, 0, 3, 9, 40, 150.0])
    with mp.workdps(oracle.DIGITS):
        exact = [float(oracle.DEVIANCES["binomial"](y, *oracle.LINKS[link](mp.mpf(value)))) for value in eta]
    with computing():
        deviance = binomial(link).at(np.full(len(eta), y), eta, binary=binary).deviance
    assert_allclose(deviance, exact, rtol=1e-9, atol=1e-15)


def test_an_invalid_mean_has_no_deviance():
    with computing():
        assert np.isnan(poisson("sqrt").at(np.ones(2), np.array([-1.0, 1.0])).deviance).tolist() == [True, False]
        assert np.isnan(binomial("log").at(np.ones(2), np.array([-1.0, 1.0])).deviance).tolist() == [False, True]


def test_a_family_may_be_named_in_three_ways():
    assert find_family("binomial") == find_family(binomial) == binomial("logit") != binomial("probit")
    assert find_family("inverse.gaussian") == find_family("inverse_gaussian")
    assert (power(0), power(1)) == (find_link("log"), find_link("identity"))


def test_families_survive_pickling():
    assert pickle.loads(pickle.dumps(FAMILIES)) == FAMILIES


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: find_family("binomal"), "Did you mean 'binomial'"),
        (lambda: find_family("gamma"), "Did you mean 'Gamma'"),
        (lambda: find_family("binomial(link='probit')"), "without quotes"),
        (lambda: find_family(negative_binomial), "glm_nb"),
        (lambda: binomial("probt"), "Did you mean 'probit'"),
        (lambda: quasi(variance="mu^4"), "variance must be one of"),
        (lambda: negative_binomial(0), "theta must be a positive number"),
        (lambda: tweedie(0.5), "not between 0 and 1"),
    ],
)
def test_mistakes(make, words):
    with pytest.raises(GlmliteError, match=words):
        make()
