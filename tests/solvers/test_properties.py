"""What must hold of any fit, whatever the data."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from glmlite import binomial, glm, model_matrix
from tests.solvers.problems import family_of, ordinary

FORMULA = "y ~ x + z + g"
MODELS = ["binomial logit", "binomial probit", "poisson log", "poisson sqrt", "gaussian identity", "Gamma inverse"]
families = st.sampled_from(MODELS).map(lambda model: family_of(*model.split()))
seeds = st.integers(0, 2**20)
few = settings(max_examples=25)


def exact(d, family, formula=FORMULA, **keywords):
    return glm(formula, d, family, epsilon=1e-15, **{"weights": "w"} | keywords)


@few
@given(families, seeds)
def test_the_score_is_zero_at_the_estimate(family, seed):
    d = ordinary(family, seed)
    fit, x = exact(d, family), model_matrix(FORMULA, d)
    eta, mu = fit.linear_predictor.to_numpy(), fit.fitted.to_numpy()
    slope = (family.link.mean(eta + 1e-6) - family.link.mean(eta - 1e-6)) / 2e-6
    terms = x.mul(d.w * (d.y - mu) * slope / family.variance.value(mu), axis=0)
    assert_allclose(terms.sum() / terms.abs().sum(), 0, atol=1e-7)


@few
@given(families, seeds)
@pytest.mark.filterwarnings("ignore:y gives non-integer counts")
def test_weights_equal_repeated_rows(family, seed):
    d = ordinary(family, seed).assign(w=lambda d: d.index % 4)
    weighted, repeated = exact(d, family), exact(d.loc[d.index.repeat(d.w)], family, weights=None)
    assert_allclose(weighted.coef, repeated.coef, atol=1e-6)
    assert weighted.deviance == pytest.approx(repeated.deviance)
    assert_allclose(weighted.se / np.sqrt(weighted.dispersion), repeated.se / np.sqrt(repeated.dispersion), rtol=1e-5)


@few
@given(families, seeds)
def test_row_order_changes_nothing(family, seed):
    d = ordinary(family, seed)
    fit, shuffled = (glm(FORMULA, rows, family, weights="w") for rows in (d, d.sample(frac=1, random_state=seed)))
    assert shuffled.iterations == fit.iterations
    assert_allclose([shuffled.coef, shuffled.se], [fit.coef, fit.se], rtol=1e-7)
    assert_allclose(shuffled.fitted.sort_index(), fit.fitted, rtol=1e-9)


@few
@given(families, seeds, st.integers(-9, 12), st.sampled_from([-3, 1]))
def test_rescaling_a_column_rescales_its_coefficient(family, seed, exponent, factor):
    d, scale = ordinary(family, seed), np.array([1, factor * 10.0**exponent, 1, 1, 1])
    fit, scaled = (glm(FORMULA, rows, family, weights="w") for rows in (d, d.assign(x=d.x * scale[1])))
    assert scaled.iterations == fit.iterations
    assert_allclose([scaled.coef * scale, scaled.se * np.abs(scale)], [fit.coef, fit.se], rtol=1e-7)


@few
@given(st.sampled_from(["logit", "probit", "cloglog"]), seeds)
@pytest.mark.filterwarnings("ignore:The data are separated")
def test_grouped_and_ungrouped_binomial_data_agree(link, seed):
    d = ordinary(binomial(), 2 * seed).assign(x=lambda d: d.x.round())
    groups = d.groupby(["x", "g"], as_index=False).agg(yes=("y", "sum"), n=("y", "size"))
    single = exact(d, binomial(link), "y ~ x + g")
    grouped = exact(groups, binomial(link), "cbind(yes, n - yes) ~ x + g", weights=None)
    assert_allclose([grouped.coef, grouped.se], [single.coef, single.se], atol=1e-6)
    assert grouped.null_deviance - grouped.deviance == pytest.approx(single.null_deviance - single.deviance)
