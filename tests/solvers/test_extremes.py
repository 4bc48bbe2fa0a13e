"""Separation, rescue and rounding, on small problems whose answers are known."""

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from glmlite import GlmliteError, GlmliteWarning, binomial, gaussian, glm, lm, poisson
from tests.solvers.problems import ordinary


def test_complete_separation():
    with pytest.warns(GlmliteWarning, match=r'infinite: \(Intercept\), x\. .*method="firth"'):
        fit = glm("y ~ x", {"y": [0, 0, 1, 1], "x": [1, 2, 3, 4]})
    assert fit.coef.tolist() == [-np.inf, np.inf]
    assert fit.se.isna().all()
    assert (fit.deviance, fit.converged) == (0, True)
    assert fit.predict({"x": [0, 9]}, type="response").tolist() == [0, 1]


@pytest.mark.parametrize("family", [binomial(), poisson()], ids=lambda family: family.name)
@pytest.mark.parametrize(("level", "infinite"), [("c", ["gc"]), ("a", ["(Intercept)", "gb", "gc"])])
def test_the_finite_estimates_are_the_limits_that_r_approaches(r, family, level, infinite):
    d = ordinary(family, 2)
    d.loc[d.g == level, "y"] = 0
    with pytest.warns(GlmliteWarning, match="separated"):
        fit = glm("y ~ x + g", d, family)
    assert fit.separated == infinite
    code = f"f <- glm(y ~ x + g, {family.name}, d, epsilon = 1e-13, maxit = 99); c(coef(f)[2], vcov(f)[2, 2], f$dev)"
    assert_allclose([fit.coef["x"], fit.se["x"] ** 2, fit.deviance], r(code, d=d), rtol=1e-6)


def test_one_row_out_of_order_makes_the_estimates_finite():
    x = np.r_[-500:0, 1e-4, 0, 1:500]
    fit = glm("y ~ x", {"y": np.arange(len(x)) > 500, "x": x})
    assert fit.separated == []
    assert_allclose(fit.residuals("response") @ np.c_[np.ones_like(x), x], 0, atol=1e-7)


def test_on_many_rows_separation_is_found_before_the_iterations_run_out():
    x = np.random.RandomState(0).randn(120_000)
    with pytest.warns(GlmliteWarning, match="separated"):
        assert glm("y ~ x", {"y": x > 0, "x": x}).iterations < 25
    close = glm("y ~ x", {"y": (x > 0) != (np.abs(x) < 1e-3), "x": x})
    assert close.iterations > 12
    assert close.separated == []


def test_a_row_of_zero_weight_does_not_prevent_separation():
    with pytest.warns(GlmliteWarning, match="separated"):
        glm("y ~ x", {"y": [0, 0, 1, 1, 0], "x": [1, 2, 3, 4, 5]}, weights=[1, 1, 1, 1, 0])


@pytest.mark.parametrize("scale", [1e-12, 1e-6])
def test_tiny_weights_or_a_tiny_response_do_not_stop_the_fit_short(scale):
    d = ordinary(poisson(), 2)
    slope = glm("y ~ x", d, "poisson").coef["x"]
    assert glm("y ~ x", d, "poisson", weights=d.w * scale).coef["x"] == pytest.approx(slope, rel=1e-4)
    assert glm("y ~ x", d.assign(y=d.y * scale), "quasipoisson").coef["x"] == pytest.approx(slope, rel=1e-4)


@pytest.mark.parametrize("start", [[50, -80], [800, 0], [-800, 0]])
def test_a_wild_start_reaches_the_same_maximum(start):
    d = ordinary(binomial(), 2)
    assert_allclose(glm("y ~ x", d, start=start).coef, glm("y ~ x", d).coef, rtol=1e-6)


def test_a_linear_predictor_far_beyond_700():
    d = ordinary(binomial(), 2)
    far = pd.concat([d, pd.DataFrame({"x": [-1e5, 1e5], "y": [0, 1]})])
    fit = glm("y ~ x", far)
    assert fit.linear_predictor.abs().max() > 700
    assert_allclose(fit.coef, glm("y ~ x", d).coef, rtol=1e-6)


def test_what_has_no_maximum_is_an_error():
    with pytest.raises(GlmliteError, match="highest on the edge"):
        glm("y ~ x", {"y": [0, 1, 0, 1, 1, 1], "x": range(6)}, binomial("log"))
    with pytest.raises(GlmliteError, match="no maximum"):
        glm("y ~ g", {"y": [3, 4, -2, 1], "g": list("aabb")}, gaussian("log"))


def test_an_ill_conditioned_polynomial_keeps_the_digits_of_a_qr():
    x = np.linspace(-9, -3, 60)
    y = np.cos(x) + np.cos(40 * x) / 100
    fit = lm("y ~ poly(x, 7, raw = TRUE)", {"x": x, "y": y})
    with mp.workdps(60):
        exact = mp.qr_solve(mp.matrix([[mp.mpf(value) ** k for k in range(8)] for value in x]), mp.matrix(y))[0]
    assert_allclose(fit.coef, np.array(list(exact), float), rtol=1e-7)


def test_timestamps():
    d = ordinary(binomial(), 2).assign(second=lambda d: (d.x * 3600).round())
    d["when"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(d.second, "s")
    assert glm("y ~ when", d).coef["when"] == pytest.approx(glm("y ~ second", d).coef["second"], rel=1e-7)


def test_more_columns_than_rows(r):
    d = ordinary(gaussian(), 2).head(3)
    fit = lm("y ~ x * z + I(x^2)", d)
    assert_allclose(fit.coef, r("coef(lm(y ~ x * z + I(x^2), d))", d=d))
    assert (fit.rank, fit.df_residual) == (3, 0)
    assert fit.se.isna().all()
