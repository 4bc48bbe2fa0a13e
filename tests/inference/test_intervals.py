import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glmlite import GlmliteError, GlmliteWarning, binomial, glm, lm, multinom, poisson
from tests.inference.samples import GLMS, SEPARATED, D, close, model, separated, table

CHI_SQUARED = 3.841458820694124


@pytest.mark.parametrize("name", [*GLMS, "glm_nb", "polr"])
def test_profile_limits_are_near_rs_interpolated_ones(r, name):
    fit, code = model(name)
    limits = fit.confint(0.9)
    expected = r(code + "library(MASS); confint(fit, level = 0.9)", d=D)
    np.testing.assert_allclose(limits, expected, atol=2e-3 * fit.se.max())
    assert list(limits) == ["5 %", "95 %"]


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.integers(25, 60), st.sampled_from(["logit", "cloglog", "probit"]))
@pytest.mark.filterwarnings("ignore:The data are separated")
def test_the_deviance_at_a_limit_has_risen_by_the_quantile(seed, size, link):
    data = table(size, seed)
    fit = glm("won ~ x + z + g", data, binomial(link))
    for limit in filter(np.isfinite, fit.confint(parm="x").iloc[0]):
        held = glm("won ~ z + g", data, binomial(link), offset=limit * data["x"], epsilon=1e-12)
        close(held.deviance - fit.deviance, CHI_SQUARED, 1e-5)


def test_an_infinite_estimate_has_one_finite_limit():
    fit = separated()
    limits = fit.confint()
    low, high = limits.loc["gb"]
    assert high == np.inf
    close(glm("y ~ x", SEPARATED, offset=low * (SEPARATED["g"] == "b")).deviance - fit.deviance, CHI_SQUARED)
    close(limits.iloc[:2], glm("y ~ x", SEPARATED, subset='g == "a"').confint())


def test_limits_do_not_depend_on_the_origin_of_a_column():
    close(glm("won ~ I(x + 1e7) + g", D).confint().iloc[1:], glm("won ~ x + g", D).confint().iloc[1:], 1e-5)


def test_two_classes_have_the_logistic_limits_even_when_separated():
    close(multinom("won ~ x + g", D).confint(), glm("won ~ x + g", D).confint())
    with pytest.warns(GlmliteWarning, match="separated"):
        close(multinom("y ~ x + g", SEPARATED).confint(), separated().confint(), 1e-5)


def test_a_coefficient_whose_sign_is_not_known_has_no_finite_limit():
    with pytest.warns(GlmliteWarning, match="separated"):
        fit = multinom("ifelse(g == 'c', 'c', won) ~ x + g", D)
    limits = fit.confint()
    assert limits.loc["c:x"].tolist() == [-np.inf, np.inf]
    assert np.isfinite(limits.loc["c:gc"]).tolist() == [True, False]
    close(limits.iloc[:3], glm("won ~ x + g", D, subset="g != 'c'").confint(), 1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_a_separated_baseline_leaves_no_limit_unknown(seed):
    with pytest.warns(GlmliteWarning, match="separated") as caught:
        limits = multinom("ifelse(g == 'c', -1, won) ~ x + z + g", table(seed=seed)).confint()
    assert np.isinf(limits.loc[["0:x", "1:x", "0:z", "1:z"]]).all(axis=None)
    assert [warning.filename for warning in caught] == [__file__]


def test_a_limit_past_the_valid_means_is_nan():
    data = pd.DataFrame({"y": [0, 1, 0, 0, 2, 4, 3, 6], "x": [0, 0.1, 1, 1, 2, 3, 4, 5]})
    with pytest.warns(GlmliteWarning, match="edge") as caught:
        assert glm("y ~ x", data, poisson("identity")).confint(0.999).isna().any(axis=None)
    assert caught[0].filename == __file__


def test_the_ends_are_labelled_as_in_r(r):
    levels = [0.5, 0.8, 0.95, 0.975, 0.99, 0.999, 0.9999, 2 / 3]
    code = "unlist(lapply(p$level, function(level) colnames(confint(lm(1:3 ~ 1), level = level))))"
    fit = model("lm")[0]
    assert [label for level in levels for label in fit.confint(level)] == r(code, p=pd.DataFrame({"level": levels}))


def test_a_robust_interval_is_a_wald_one():
    fit = model("logit")[0]
    close(fit.confint(vcov="HC0").diff(axis=1).iloc[:, 1], 2 * 1.959964 * np.sqrt(np.diag(fit.vcov("HC0"))))


@pytest.mark.parametrize(("keywords", "message"), [({"level": 95}, "0.95"), ({"parm": "gbb"}, "'gb'")])
def test_bad_arguments_are_named(keywords, message):
    with pytest.raises(GlmliteError, match=message):
        model("logit")[0].confint(**keywords)


@pytest.mark.parametrize("name", ["logit", "lm"])
def test_a_joint_test_prints_as_cars(r, name):
    fit, code = model(name)
    code += 'printed(car::linearHypothesis(fit, c("x = 0.5", "gb = gc", "2 * z - (Intercept) = 1")))'
    assert str(fit.test(["x = 0.5", "gb = gc", "2 * z - (Intercept) = 1"])).split() == r(code, d=D).split()


@pytest.mark.parametrize("text", ["x:gb - x = 1", "x:gb == x + 1", "(x:gb - 1) / 2 = x * 5e-1", "-1 - x + x : gb"])
def test_a_hypothesis_may_be_written_in_many_ways(text):
    fit = model("weighted lm")[0]
    weights = np.array([0, -1, 0, 0, 0, 1, 0])
    close(fit.test(text).statistic, (weights @ fit.coef - 1) / np.sqrt(weights @ fit.vcov() @ weights))


def test_awkward_names_are_found():
    fit = lm("y ~ poly(x, 2) + cut(z, 3) + I(u^2)", D)
    for name in fit.coef.index:
        close(fit.test(f"{name} = 0").statistic, fit.coef[name] / fit.se[name])
    ordered = model("polr")[0]
    close(ordered.test("low|middle = 0").statistic, ordered.zeta.iloc[0] / ordered.se["low|middle"])


@pytest.mark.parametrize(
    ("hypothesis", "message"),
    [
        ("xx = 0", "no coefficient 'xx'"),
        ("x * z = 0", "not a linear"),
        ("x > 0", "not a linear"),
        ("1 = 1", "not a linear"),
        ("x = z = 0", "not a linear"),
        ("I(x + z) = 0", "aliased"),
        (["x = 0", "2 * x = 0"], "follow from"),
        ([], "one or more"),
    ],
)
def test_a_bad_hypothesis_is_refused(hypothesis, message):
    with pytest.raises(GlmliteError, match=message):
        model("aliased")[0].test(hypothesis)


@given(st.text("xzgb12.e()+-*/=: _", max_size=12))
def test_any_text_gives_a_test_or_our_error(text):
    try:
        assert not model("lm")[0].test(text).p_value > 1
    except GlmliteError:
        return
