"""Random small fits that are separated, nearly so, or beyond Fisher scoring, against independent answers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from glmlite import GlmliteError, glm, model_matrix
from tests.solvers.oracle import free_columns, independent_columns, minimum, separated_rows
from tests.solvers.problems import MEANS, TRIALS, family_of, frame_of, hard

pytestmark = pytest.mark.filterwarnings("ignore:The data are separated")

WITHOUT_EDGE = ["binomial logit", "binomial probit", "binomial cloglog", "binomial cauchit", "poisson log"]
WITHOUT_EDGE += ["Gamma log", "Gamma inverse", "Gamma identity"]
WITH_EDGE = ["binomial log", "binomial identity", "poisson identity", "poisson sqrt"]


def check(name, link, seed):
    x, y, w, o = hard(name, link, seed)
    d, units, terms = frame_of(x, np.random.RandomState(seed), y=y, w=w, o=o)
    sides = (y == 1) * (name == "binomial" and link != "log") - (y == 0) * float(link not in ("identity", "sqrt"))
    separated = separated_rows(x, sides)
    rest = ~separated
    infinite, kept = free_columns(x[rest]), independent_columns(x[rest])
    finite = x[rest][:, kept]
    try:
        fit = glm(f"y ~ {terms}", d, family_of(name, link), weights="w", offset="o")
    except GlmliteError as error:
        if "edge of the valid means" not in str(error):
            raise
        check_edge(name, link, finite, y[rest], w[rest] / w.mean(), o[rest])
        return

    eta = fit.linear_predictor.to_numpy()
    assert_array_equal(np.isinf(fit.coef), infinite)
    assert_array_equal(np.where(np.isinf(eta), np.sign(eta), 0), sides * separated)
    assert fit.converged
    if not kept:
        assert fit.deviance == 0
        return
    start = np.linalg.lstsq(finite, (eta - o)[rest], rcond=None)[0]
    best, deviance = minimum(name, link, finite, y[rest], w[rest], o[rest], start)
    assert_allclose(fit.deviance, deviance, rtol=1e-6, atol=1e-9 * w.mean())
    # R's stopping rule, which an ordinary fit keeps, may leave a small share of a standard error.
    se = fit.se.to_numpy() * units * np.sqrt(1 if fit.estimates_dispersion else w.mean())
    errors = np.abs((fit.coef.to_numpy() * units)[kept] - best) - 1e-6 * np.abs(best)
    assert (errors <= 0.01 * se[kept])[~infinite[kept]].all()


def check_edge(name, link, x, y, w, o):
    b = np.linalg.lstsq(x, np.full(len(y), -20 if link == "log" else 0.5), rcond=None)[0]
    for barrier in (1e-1, 1e-3, 1e-6, 1e-9):
        b = minimum(name, link, x, y, w, o, b, barrier)[0]
    mu = MEANS[link](x @ b + o)
    assert (link != "log" and mu.min() < 1e-6) or (name == "binomial" and mu.max() > 1 - 1e-6)


@pytest.mark.parametrize("model", WITHOUT_EDGE)
@pytest.mark.parametrize("seed", range(12 * TRIALS))
def test_the_maximum_or_its_limit(model, seed):
    check(*model.split(), seed)


@pytest.mark.parametrize("model", WITH_EDGE)
@pytest.mark.parametrize("seed", range(2 * TRIALS))
def test_the_maximum_unless_it_is_on_an_edge(model, seed):
    check(*model.split(), seed)


@pytest.mark.parametrize("link", ["probit", "cloglog"])
@pytest.mark.parametrize("seed", [191, 281])
def test_a_maximum_too_flat_for_float64(link, seed):
    check("binomial", link, seed)


def test_a_diverged_fit_whose_variance_overflows():
    _, y, w, o = hard("Gamma", "log", 175)
    fit = glm("y ~ 1", {"y": y}, family_of("Gamma", "log"), weights=w, offset=o)
    assert_allclose(fit.coef, np.log(np.average(y / np.exp(o), weights=w)), rtol=1e-6)


@pytest.mark.parametrize("terms", ["g + x", "g * h", "g * x", "0 + g + h:x", "g + x + I(2 * x)"])
@pytest.mark.parametrize("contrast", ["contr.treatment", "contr.sum"])
@pytest.mark.parametrize("seed", range(2 * TRIALS))
def test_separation_among_many_sparse_levels(terms, contrast, seed):
    random = np.random.RandomState(seed)
    d = pd.DataFrame({"g": random.choice(list("abcdefghijklmn"), 80), "h": random.choice(list("uvw"), 80)})
    d = d.assign(x=random.randn(80).round(seed % 3), y=random.binomial(2, 0.15, 80))
    fit = glm(f"cbind(y, 2 - y) ~ {terms}", d, contrasts={"g": contrast})
    x = model_matrix(f"~ {terms}", d, contrasts={"g": contrast}).to_numpy()
    kept = independent_columns(x)
    separated = separated_rows(x[:, kept], d.y.to_numpy() - 1.0)
    assert_array_equal(np.flatnonzero(fit.coef.notna()), kept)
    assert_array_equal(np.isinf(fit.linear_predictor), separated)
    assert_array_equal(np.isinf(fit.coef.iloc[kept]), free_columns(x[~separated][:, kept]))
    assert_allclose(fit.residuals("response") @ x, 0, atol=1e-5)
