import numpy as np
import pandas as pd
import pytest

from glmlite import GlmliteError, GlmliteWarning, glm, lm, multinom
from tests.inference.samples import EVERY, SEPARATED, D, close, model, separated


def mean_prediction(fit, data):
    return np.ravel(fit.predict(data, type="response" if hasattr(fit, "family") else "probs").mean())


@pytest.mark.parametrize("name", ["logit", "probit", "poisson", "weighted lm", "glm_nb", "multinom", "polr"])
def test_margins_are_differences_of_mean_predictions(name):
    fit = model(name)[0]
    found = fit.margins()["estimate"]
    above, below = (mean_prediction(fit, D.assign(x=D["x"] + h)) for h in (1e-5, -1e-5))
    close(found[found.index.str.endswith("x")], (above - below) / 2e-5)
    close(
        found[found.index.str.endswith("gc")],
        mean_prediction(fit, D.assign(g="c")) - mean_prediction(fit, D.assign(g="a")),
    )


def test_a_linear_models_margins_are_its_coefficients():
    fit = lm("y ~ x + factor(w) + I(z > 0) + g", D, contrasts={"g": "contr.SAS"})
    found = fit.margins(vcov="HC1")
    assert list(found.index) == list(fit.coef.index[1:])
    close(found.iloc[:, :4], fit.summary(vcov="HC1").coefficients.iloc[1:])


def test_margins_do_not_depend_on_how_the_model_is_spelled():
    plain = glm("won ~ (x + I(x^2)) * g", D).margins()
    close(glm("won ~ poly(x, 2) * g", D, contrasts={"g": "contr.sum"}).margins(), plain, 1e-5)
    close(multinom("won ~ (x + I(x^2)) * g", D).margins().iloc[3:], plain, 1e-3)
    close(glm('won ~ x + as.numeric(g == "b") + as.numeric(g == "c")', D).margins(), glm("won ~ x + g", D).margins())


def test_margins_of_a_logarithm_near_zero():
    data = D.assign(t=D["t"].mask(D.index == 0, 1e-7))
    fit = lm("y ~ log(t)", data)
    close(fit.margins()["estimate"], (fit.coef.iloc[1] / data["t"]).mean())


@pytest.mark.filterwarnings("ignore:The data are separated")
def test_a_variable_that_separates_has_no_slope():
    data = D.assign(u=D["u"].clip(lower=0) * D["won"])
    for function in (glm, multinom):
        assert function("won ~ x + u", data).margins()["estimate"].isna().tolist()[:2] == [False, True]
    with pytest.raises(GlmliteError, match="completely separated"):
        glm("I(x > 0) ~ x", D).margins()


def test_odds_ratios_per_several_units():
    fit = model("logit")[0]
    close(fit.odds_ratios({"x": -2}).iloc[1], glm("won ~ I(x / -2) + z + g", D).odds_ratios().iloc[1])
    assert separated().odds_ratios().loc["gb", ["odds_ratio", "conf_high", "inverse"]].tolist() == [np.inf, np.inf, 0]


@pytest.mark.parametrize("name", ["multinom", "polr"])
def test_odds_ratios_of_several_classes(name):
    fit = model(name)[0]
    found = fit.odds_ratios({"x": 3})["odds_ratio"]
    close(found[found.index.str.endswith("x")], np.exp(3 * np.ravel(fit.coef["x"])))


@pytest.mark.parametrize(("name", "per", "message"), [("poisson", None, "exponentiate"), ("logit", {"xx": 1}, "'x'")])
def test_odds_ratios_refuse(name, per, message):
    with pytest.raises(GlmliteError, match=message):
        model(name)[0].odds_ratios(per)


def test_log_odds_are_the_coefficients_under_another_baseline():
    other = multinom("grade ~ x + g", D, baseline="middle")
    found = model("multinom")[0].log_odds("high", "middle")
    close(found[["estimate", "std_error"]].T, [other.coef.loc["high"], other.se.loc["high"]])
    with pytest.warns(GlmliteWarning, match="separated"):
        assert multinom("y ~ x + g", SEPARATED).log_odds(0, 1).loc["gb", "estimate"] == -np.inf


@pytest.mark.parametrize("name", EVERY)
def test_every_model_is_tidied(name):
    fit = model(name)[0]
    tidied = fit.tidy(conf_int=True).dropna()
    assert len(tidied) == fit.rank
    assert tidied["estimate"].between(tidied["conf_low"], tidied["conf_high"]).all()
    assert fit.glance().loc[0, ["deviance", "nobs"]].tolist() == [fit.deviance, fit.nobs]
    assert fit.augment()[".fitted"].tolist() == fit.predict().tolist()


@pytest.mark.parametrize("na_action", ["omit", "exclude"])
def test_augment_keeps_rows_beside_their_results_under_any_index(na_action):
    data = D.assign(x=D["x"].mask(D.index < 4)).set_axis(pd.Index(D["g"], name="label"))
    fit = lm("y ~ x", data, subset="w > 1", na_action=na_action)
    found = fit.augment()
    close(found[".fitted"], fit.coef.iloc[0] + fit.coef["x"] * found["x"])
    close(found[".resid"], found["y"] - found[".fitted"])
    assert fit.augment(data)[".fitted"].isna().sum() == 4
    assert ".fitted" not in data
