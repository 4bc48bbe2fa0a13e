import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from glmlite import GlmliteWarning, datasets, glm, lm
from tests.models.samples import rows

d = rows().eval("share = yes / (yes + no)")
NUMBERS = """c(coef(f), sqrt(diag(vcov(f))), f$iter, deviance(f), f$null.deviance, df.residual(f), f$df.null, nobs(f),
    AIC(f), BIC(f), logLik(f))"""


def numbers(fit):
    sizes = fit.df_residual, fit.df_null, fit.nobs
    return np.r_[fit.coef, fit.se, fit.iterations, fit.deviance, fit.null_deviance, sizes, fit.aic, fit.bic, fit.loglik]


@pytest.mark.parametrize(
    ("response", "labels"),
    [
        (d.y, (0, 1)),
        (d.y.astype("float32"), (0, 1)),
        (d.y == 1, (False, True)),
        (d.y.astype("boolean"), (False, True)),
        (d.y.map({0: "No", 1: "Yes"}), ("No", "Yes")),
        (pd.Categorical.from_codes(d.y, ["well", "ill"]), ("well", "ill")),
    ],
)
def test_two_values_in_any_form_get_the_binomial_family(response, labels):
    fit = glm("y ~ x", d.assign(y=response))
    assert (fit.family.name, fit.classes, fit.success) == ("binomial", labels, labels[1])
    assert_allclose(fit.coef, glm("y ~ x", d, "binomial").coef)


def test_other_numbers_get_the_gaussian_family():
    fit = glm("count ~ x", d)
    assert (fit.family.name, fit.success) == ("gaussian", None)
    assert str(fit.call) == "glm(formula = count ~ x, family = gaussian, data = d)"


@pytest.mark.parametrize(
    ("formula", "family", "keywords"),
    [
        ("cbind(yes, no) ~ x + g", "binomial", {}),
        ("cbind(yes, no) ~ x", "binomial", {"weights": "w"}),
        ("cbind(yes * w, no * w) ~ x", "binomial", {}),
        ("share ~ x", "binomial", {"weights": "yes + no"}),
        ("y ~ x", "binomial", {"weights": "w"}),
        ("y ~ 0 + x", "binomial", {}),
        ("y ~ 0 + offset(x)", "binomial", {}),
        ("y ~ x + I(2 * x) + g", "binomial", {"subset": "z > 0.2"}),
        ("count ~ x + offset(z)", "poisson", {"offset": "log(no)"}),
        ("count ~ 0 + g", "poisson", {"offset": "z", "weights": "w"}),
        ("size ~ x", "Gamma", {"weights": "w"}),
        ("size ~ x", "gaussian", {"weights": "z", "offset": "z"}),
        ("y ~ x", "binomial", {"epsilon": 1e-2}),
        ("y ~ x", "binomial", {"epsilon": 1e-14}),
    ],
)
def test_against_r(r, formula, family, keywords):
    arguments = "".join(f", {name} = {value}" for name, value in keywords.items())
    expected = r(f"f <- glm({formula}, {family}, d{arguments}); {NUMBERS}", d=d)
    assert_allclose(numbers(glm(formula, d, family, **keywords)), expected, rtol=1e-8)


@pytest.mark.parametrize(
    ("formula", "family", "weights"),
    [
        ("share ~ x", "binomial", "no"),
        ("y ~ x", "binomial", "3 * z"),
        ("cbind(yes / 2, no) ~ x", "binomial", "w"),
        ("cbind(y, 1 - y) ~ x", "binomial", "3 * z"),
        ("cbind(share, 1 - share) ~ x", "binomial", "no"),
        ("size ~ x", "poisson", "no"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*non-integer counts")
def test_fractional_counts_have_rs_aic(r, formula, family, weights):
    expected = r(f"f <- glm({formula}, {family}, d, weights = {weights}); {NUMBERS}", d=d)
    assert_allclose(numbers(glm(formula, d, family, weights=weights)), expected, rtol=1e-8)


@pytest.mark.parametrize(("response", "family"), [("share", "binomial"), ("size", "poisson")])
def test_fractional_counts_get_a_warning(response, family):
    with pytest.warns(GlmliteWarning, match=f'{response} gives non-integer counts.*family="quasi{family}"'):
        glm(f"{response} ~ x", d, family)


def test_a_gaussian_aic_ignores_rows_of_zero_weight():
    assert glm("size ~ x", d, weights="w").aic == pytest.approx(glm("size ~ x", d[d.w > 0], weights="w").aic)


@pytest.mark.parametrize("start", [[0.5, -1], {"x": -1, "(Intercept)": 0.5}, pd.Series([0.5, -1])])
def test_start(r, start):
    expected = r(f"f <- glm(y ~ x, binomial, d, start = c(0.5, -1)); {NUMBERS}", d=d)
    assert_allclose(numbers(glm("y ~ x", d, start=start)), expected, rtol=1e-8)


def test_maxit_stops_the_fit_where_r_stops(r):
    with pytest.warns(GlmliteWarning, match="did not converge in 2 iterations"):
        fit = glm("count ~ x", d, "poisson", maxit=2)
    assert not fit.converged
    assert_allclose(numbers(fit), r(f"f <- glm(count ~ x, poisson, d, maxit = 2); {NUMBERS}", d=d), rtol=1e-8)


def test_trace(r, capsys):
    glm("y ~ x", d, trace=True)
    printed = capsys.readouterr().out.splitlines()
    assert printed == r("capture.output(f <- glm(y ~ x, binomial, d, trace = TRUE))", d=d)


@pytest.mark.parametrize("na_action", ["omit", "exclude"])
def test_missing_values(r, na_action):
    gaps = d.assign(x=d.x.where(d.z > 0.1)).set_index(d.index * 2)
    fit = glm("y ~ x", gaps, na_action=na_action)
    assert_allclose(fit.fitted, r(f"fitted(glm(y ~ x, binomial, d, na.action = na.{na_action}))", d=gaps))
    assert fit.fitted.index.equals(gaps.index if na_action == "exclude" else gaps.dropna().index)


@pytest.mark.parametrize(
    "formula", ["size ~ x + g", "size ~ 0 + x", "size ~ x + offset(z)", "size ~ 0 + x + offset(z)"]
)
def test_lm(r, formula):
    fit = lm(formula, d, weights="w")
    ours = np.r_[fit.coef, fit.se, fit.r_squared, fit.adj_r_squared, fit.sigma, fit.fstatistic, fit.aic, fit.bic]
    theirs = "c(s$coefficients[, 1:2], s$r.squared, s$adj.r.squared, s$sigma, s$fstatistic, AIC(f), BIC(f))"
    assert_allclose(ours, r(f"f <- lm({formula}, d, weights = w); s <- summary(f); {theirs}", d=d), rtol=1e-10)


def test_an_lm_without_slopes_explains_nothing():
    fit = lm("size ~ offset(z)", d)
    assert (fit.r_squared, fit.adj_r_squared, fit.fstatistic) == (0, 0, None)


def test_update_reads_the_snapshot_and_the_data_is_left_alone():
    mine = d.copy()
    fit = glm("y ~ x", mine, weights="w")
    pd.testing.assert_frame_equal(mine, d)
    mine.loc[:, ["x", "z", "w"]] = 0
    assert_allclose(fit.update(". ~ . + z").coef, glm("y ~ x + z", d, weights="w").coef)
    assert_allclose(fit.update(weights=None, family="poisson").coef, glm("y ~ x", d, "poisson").coef)


@pytest.mark.skipif(
    not Path(os.environ.get("GLMLITE_DATA", ""), "Tabloid_train.csv").is_file(), reason="Tabloid is not in GLMLITE_DATA"
)
def test_the_real_tabloid_data():
    fit = glm("purchase ~ nTab + moCbook + iRecMer1 + llDol", datasets.load("Tabloid"))
    assert_allclose(fit.coef, [-2.621, 0.0553, -0.03249, 1.727, 0.0784], rtol=5e-4)
