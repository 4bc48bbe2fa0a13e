import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from glmlite import GlmliteError, glm, model_matrix
from tests.teaching.models import MODELS, D, fitted

NO_STEPS = {"firth": "firth", "gradient": "gradient", "multinom separated": "separated"}


@pytest.mark.parametrize("name", [name for name in MODELS if "separated" not in name and name not in NO_STEPS])
def test_the_last_step_is_the_fit(name):
    fit = fitted(name)
    table = fit.steps().table
    assert_allclose(table.iloc[-1], [fit.deviance, *fit.parameters], rtol=1e-4 if name == "glm_nb" else 1e-12)
    assert list(table) == ["deviance", *fit.names]
    assert name == "glm_nb" or table.index.tolist() == list(range(1, fit.iterations + 1))


@pytest.mark.parametrize("name", ["logit", "probit", "counts", "weights", "offset", "gamma", "no intercept", "glm_nb"])
def test_each_step_is_a_weighted_regression_of_the_adjusted_response(name):
    steps = fitted(name).steps()
    x = model_matrix(fitted(name).formula, D).to_numpy()
    for t, row in steps.table.iterrows():
        root = np.sqrt(steps.weights(t).to_numpy())
        assert_allclose(np.linalg.lstsq(x * root[:, None], steps.adjusted_response(t) * root, None)[0], row[1:])


def test_the_steps_are_rs(r):
    code = """at <- function(k) suppressWarnings(glm(n ~ x + offset(log(z)), poisson, d, weights = w, maxit = k))
        list(deviance = sapply(1:3, function(k) deviance(at(k))), weights = unname(at(2)$weights))"""
    want, steps = r(code, d=D[["n", "x", "z", "w"]]), fitted("offset").update(weights="w").steps()
    assert_allclose(steps.table["deviance"][:3], want["deviance"])
    assert_allclose(steps.weights(2), want["weights"])


def test_under_separation_a_coefficient_keeps_growing():
    assert (fitted("separated").steps().table["fc"].diff().iloc[2:] > 0.9).all()


def test_a_start_is_where_the_first_weights_are_taken():
    steps = pickle.loads(pickle.dumps(glm("y ~ x", D, start=[0, 0]))).steps()
    assert (steps.weights(1) == 0.25).all()
    assert str(steps).startswith("Fisher scoring")


@pytest.mark.parametrize("name", NO_STEPS)
def test_a_fit_without_steps_says_why(name):
    with pytest.raises(GlmliteError, match=NO_STEPS[name]):
        fitted(name).steps()


def test_what_no_iteration_has_is_refused():
    for t in (0, 99, 1.5):
        with pytest.raises(GlmliteError, match="numbered from 1"):
            fitted("logit").steps().weights(t)
    with pytest.raises(GlmliteError, match="polr"):
        fitted("polr").steps().adjusted_response(1)
