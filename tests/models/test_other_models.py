"""multinom, polr and glm_nb against nnet and MASS, whose optimisers are told to go on to the maximum."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from glmlite import GlmliteWarning, datasets, glm, glm_nb, multinom, polr
from tests.models.samples import rows

d = rows()


@pytest.mark.parametrize(
    ("formula", "weights"),
    [
        ("kind ~ x + g", None),
        ("kind ~ 0 + x", "no"),
        ("cbind(yes, no, count) ~ x", None),
        ("cbind(yes, no, y) ~ x", "no"),
    ],
)
def test_multinom(r, formula, weights):
    fit = multinom(formula, d, weights=weights)
    expected = r(
        f"""f <- nnet::multinom({formula}, d, weights = {weights or "NULL"}, reltol = 1e-15, maxit = 999);
        c(t(coef(f)), sqrt(diag(vcov(f))), deviance(f), AIC(f), BIC(f), fitted(f)[1, ])""",
        d=d,
    )
    ours = np.r_[np.ravel(fit.coef), np.ravel(fit.se), fit.deviance, fit.aic, fit.bic, fit.fitted.iloc[0]]
    assert_allclose(ours, expected, rtol=1e-6, atol=1e-5)


def test_the_glass_data():
    fit = multinom("y ~ .", datasets.load("Glass"))
    assert (round(fit.deviance, 4), round(fit.aic, 4)) == (402.6627, 414.6627)


def test_the_baseline_changes_no_probability():
    fit, other = multinom("kind ~ x", d), multinom("kind ~ x", d, baseline="oak")
    assert (fit.baseline, other.coef.index.tolist()) == ("ash", ["ash", "elm"])
    assert_allclose(other.fitted, fit.fitted, rtol=1e-9)
    assert_allclose(other.coef.loc["ash"], -fit.coef.loc["oak"], rtol=1e-9)


@pytest.mark.parametrize(("baseline", "sign"), [(0, 1), (1, -1)])
def test_two_classes_are_a_logistic_regression(baseline, sign):
    fit = multinom("y ~ x + offset(z)", d, baseline=baseline, weights="w")
    logistic = glm("y ~ x + offset(z)", d, weights="w", epsilon=1e-15)
    assert_allclose([sign * fit.coef.iloc[0], fit.se.iloc[0]], [logistic.coef, logistic.se], rtol=1e-7)


def test_a_separated_class_is_named():
    with pytest.warns(GlmliteWarning, match="infinite: oak:gc"):
        fit = multinom("kind ~ x + g", d[(d.g != "c") | (d.kind != "oak")])
    assert fit.coef.loc["oak", "gc"] == -np.inf
    assert fit.separated == ["oak:gc"]


def test_maxit_stops_multinom():
    with pytest.warns(GlmliteWarning, match="did not converge in 1 iterations"):
        assert not multinom("kind ~ x", d, maxit=1).converged


@pytest.mark.parametrize(("link", "method"), [("logit", "logistic"), ("probit", "probit")])
@pytest.mark.parametrize("formula", ["grade ~ x + g", "grade ~ x + offset(z)"])
def test_polr(r, formula, link, method):
    fit = polr(formula, d, link=link, weights="no")
    expected = r(
        f"""f <- MASS::polr({formula}, d, no, method = "{method}", Hess = TRUE, control = list(reltol = 1e-15));
        c(coef(f), f$zeta, sqrt(diag(vcov(f))), deviance(f), AIC(f), BIC(f), df.residual(f), fitted(f)[1, ])""",
        d=d,
    )
    ours = np.r_[fit.coef, fit.zeta, fit.se, fit.deviance, fit.aic, fit.bic, fit.df_residual, fit.fitted.iloc[0]]
    assert_allclose(ours, expected, rtol=2e-5)
    assert fit.zeta.index.tolist() == ["poor|fair", "fair|good", "good|best"]


@pytest.mark.parametrize("formula", ["count ~ x + g", "count ~ x + offset(z)", "count ~ 1"])
def test_glm_nb(r, formula):
    fit = glm_nb(formula, d, weights="no")
    expected = r(
        f"""f <- MASS::glm.nb({formula}, d, no, control = glm.control(1e-13, 99));
        c(coef(f), sqrt(diag(vcov(f))), f$theta, f$SE.theta, deviance(f), f$null.deviance, AIC(f))""",
        d=d,
    )
    ours = np.r_[fit.coef, fit.se, fit.theta, fit.theta_se, fit.deviance, fit.null_deviance, fit.aic]
    assert_allclose(ours, expected, rtol=1e-4)


def test_counts_without_overdispersion_get_the_poisson_fit():
    with pytest.warns(GlmliteWarning, match="no overdispersion"):
        fit = glm_nb("no ~ x", d)
    assert fit.theta == np.inf
    assert_allclose(fit.coef, glm("no ~ x", d, "poisson").coef)


@pytest.mark.parametrize("label", ["ash", "oak"])
@pytest.mark.filterwarnings("ignore:The data are separated")
def test_a_class_whose_rows_all_have_zero_weight_has_no_probability(label):
    assert_allclose(multinom("kind ~ x", d, weights=(d.kind != label) * 1.0).fitted[label], 0)


def test_multinomial_standard_errors_do_not_depend_on_the_units():
    Glass = datasets.load("Glass")
    plain, scaled = (multinom(f"y ~ RI + I({unit} * Al)", Glass).se for unit in (1, 1e6))
    np.testing.assert_allclose(scaled * [1, 1, 1e6], plain, rtol=1e-7)
