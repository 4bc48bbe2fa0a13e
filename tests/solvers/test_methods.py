"""Firth's method, gradient ascent and the negative binomial's theta, each against its defining property."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from glmlite import GlmliteError, GlmliteWarning, datasets, glm, glm_nb, negative_binomial, poisson
from tests.solvers.problems import MEANS, TRIALS, family_of, frame_of, hard, hard_design, ordinary


@pytest.mark.parametrize("model", ["binomial logit", "poisson log"])
@pytest.mark.parametrize("seed", sorted({*range(12 * TRIALS), 33, 128, 188}))
def test_firth_maximises_the_likelihood_times_jeffreys_prior(model, seed):
    name, link = model.split()
    x, y, w, o = hard(name, link, seed)
    d, units, terms = frame_of(x, np.random.RandomState(seed), y=y, w=w / w.mean(), o=o)
    fit = glm(f"y ~ {terms}", d.assign(w=np.ceil(d.w)), name, weights="w", offset="o", method="firth")

    def penalised(b):
        eta, w = x @ b + o, np.ceil(d.w.to_numpy())
        cumulant = np.logaddexp(0, eta) if name == "binomial" else np.exp(eta)
        variance = MEANS[link](eta) * (MEANS[link](-eta) if name == "binomial" else 1)
        return w @ (y * eta - cumulant) + np.linalg.slogdet(x.T * (w * variance) @ x)[1] / 2

    b, nudges = fit.coef.to_numpy() * units, np.diag(1e-4 * fit.se.to_numpy() * units)
    assert fit.converged
    assert all(penalised(b + nudge) < penalised(b) for nudge in [*nudges, *-nudges])


@pytest.mark.parametrize("link", ["probit", "cloglog", "cauchit"])
@pytest.mark.parametrize("seed", [0, 1, 2, 4, 35, 51])
def test_firth_is_finite_for_every_link(link, seed):
    x, y, _, o = hard("binomial", link, seed)
    d, _, terms = frame_of(x, np.random.RandomState(seed), y=y, o=o)
    fit = glm(f"y ~ {terms}", d, family_of("binomial", link), offset="o", method="firth")
    assert fit.converged
    assert np.isfinite([fit.coef, fit.se]).all()


def test_firth_adds_a_half_to_each_cell_of_a_table():
    fit = glm("cbind(yes, no) ~ g", {"yes": [0, 7], "no": [5, 2], "g": ["a", "b"]}, method="firth")
    assert_allclose(fit.fitted, [0.5 / 6, 7.5 / 10], rtol=1e-8)


def test_firth_under_a_probit_link_solves_the_adjusted_score():
    # With one proportion the equation is n (y - mu) = eta mu (1 - mu) / (2 density).
    eta = glm(
        "cbind(yes, no) ~ 1", {"yes": [9], "no": [0]}, family_of("binomial", "probit"), method="firth"
    ).coef.item()
    mu, density = MEANS["probit"](eta), np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi)
    assert 9 * (1 - mu) == pytest.approx(eta * mu * (1 - mu) / (2 * density))


@pytest.mark.parametrize(
    "model", ["binomial logit", "binomial probit", "poisson log", "gaussian identity", "Gamma log"]
)
@pytest.mark.parametrize("seed", range(3 * TRIALS))
def test_gradient_reaches_fisher_scorings_estimates_in_any_units(model, seed):
    family = family_of(*model.split())
    arguments = {"formula": "y ~ I(x * 1e8) + I(z / 1e6) + g", "data": ordinary(family, seed), "family": family}
    fit = glm(**arguments, weights="w", offset="o", method="gradient")
    exact = glm(**arguments, weights="w", offset="o", epsilon=1e-15)
    assert_allclose(fit.coef / exact.se, exact.coef / exact.se, atol=1e-6)
    assert_allclose(fit.se, exact.se, rtol=1e-5)


def test_gradient_forms_no_square_matrix():
    groups = np.arange(50_000) % 25_000
    d = pd.DataFrame({"y": 1 + groups % 7, "g": pd.Categorical(groups)})
    tracemalloc.start()
    fit = glm("y ~ 0 + g", d, "gaussian", method="gradient")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert_allclose(fit.fitted, d.y, rtol=1e-6)
    with pytest.raises(GlmliteError, match="limit is 20,000"):
        _ = fit.se


def test_gradient_settles_aliasing_and_separation_when_asked():
    fit = glm("default ~ balance + I(2 * balance)", datasets.load("Default"), method="gradient")
    assert fit.rank == 2
    assert fit.coef.isna().tolist() == [False, False, True]
    with pytest.warns(GlmliteWarning, match="may be separated"):
        fit = glm("y ~ x", {"y": [0, 0, 1, 1], "x": [1, 2, 3, 4]}, method="gradient")
    with pytest.warns(GlmliteWarning, match="are separated"):
        assert fit.separated == ["(Intercept)", "x"]


def test_gradient_refuses_a_maximum_on_the_edge():
    with pytest.raises(GlmliteError, match="edge"):
        glm("y ~ x", {"y": [0, 0, 1, 4, 9], "x": [1, 2, 3, 4, 5]}, poisson("identity"), method="gradient")


@pytest.mark.filterwarnings("ignore:The data are separated", "ignore:The counts show no overdispersion")
@pytest.mark.parametrize("seed", sorted({*range(12 * TRIALS), 38}))
def test_no_other_theta_has_a_higher_likelihood(seed):
    random = np.random.RandomState(seed)
    x, theta = hard_design(random), random.choice([0.2, 1, 5, 1000])
    mu = np.exp(random.choice([0, 2, 6]) + np.tanh(x / np.abs(x).mean(axis=0) @ random.randn(x.shape[1])))
    d, _, terms = frame_of(x, random, y=random.poisson(random.gamma(theta, mu / theta)))
    others = [glm(f"y ~ {terms}", d, negative_binomial(theta)).loglik for theta in np.logspace(-2, 5, 8)]
    assert glm_nb(f"y ~ {terms}", d).loglik >= max(others) - 1e-6
