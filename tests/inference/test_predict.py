import numpy as np
import pytest

from glmlite import GlmliteError, GlmliteWarning, glm, lm
from tests.inference.samples import GLMS, LINEAR, LMS, D, close, model, separated, table

NEW = table(12, seed=2).head(4)


@pytest.mark.parametrize("name", GLMS)
@pytest.mark.parametrize("scale", ["link", "response"])
def test_standard_errors_are_rs(r, name, scale):
    fit, code = model(name)
    expected = r(f'{code} with(predict(fit, new, "{scale}", se.fit = TRUE), cbind(fit, se.fit))', d=D, new=NEW)
    close(fit.predict(NEW, scale, se_fit=True), expected)


@pytest.mark.parametrize("name", LMS)
@pytest.mark.parametrize("interval", ["confidence", "prediction"])
def test_a_linear_models_intervals_are_rs(r, name, interval):
    fit, code = model(name)
    expected = r(f'{code} predict(fit, new, interval = "{interval}", level = 0.9)', d=D, new=NEW)
    close(fit.predict(NEW, interval=interval, level=0.9), expected)


def test_an_interval_is_formed_on_the_scale_of_the_link():
    fit, _ = model("poisson")
    link = fit.predict(NEW, se_fit=True)
    ends = link["fit"].to_numpy()[:, None] + np.outer(link["se_fit"], [0, -1.959964, 1.959964])
    close(fit.predict(NEW, "response", interval="confidence"), np.exp(ends))


@pytest.mark.parametrize("name", LINEAR)
def test_terms_are_rs(r, name):
    fit, code = model(name)
    close(fit.predict(NEW, "terms"), r(f'{code} predict(fit, new, type = "terms")[, ]', d=D, new=NEW))


@pytest.mark.parametrize("name", LINEAR)
def test_residuals_are_rs(r, name):
    fit, code = model(name)
    kinds = ["deviance", "pearson", "working", "response"]
    columns = ", ".join(f'residuals(fit, "{kind}")' for kind in kinds)
    close(np.column_stack([fit.residuals(kind) for kind in kinds])[:5], r(f"{code} cbind({columns})[1:5, ]", d=D))


def test_a_multinomial_fit_has_a_residual_for_each_class(r):
    fit, code = model("multinom")
    close(fit.residuals().head(), r(f"{code} residuals(fit)[1:5, ]", d=D), 1e-5)


def test_a_row_with_no_exposure_has_a_certain_mean_of_zero():
    fit, _ = model("poisson")
    unexposed = NEW.assign(t=0)
    close(fit.predict(unexposed, "response", se_fit=True), np.zeros((4, 2)))
    close(fit.predict(unexposed, se_fit=True)["se_fit"], fit.predict(NEW, se_fit=True)["se_fit"])


def test_a_separated_row_has_no_standard_error():
    predicted = separated().predict({"x": [1, 1], "g": ["a", "b"]}, "response", se_fit=True)
    assert predicted["se_fit"].isna().tolist() == [False, True]
    assert predicted["fit"][1] == 1


def test_a_row_that_depends_on_an_aliased_coefficient_is_nan():
    fit = lm("y ~ x + twice", D.assign(twice=2 * D["x"]))
    with pytest.warns(GlmliteWarning, match="1 of the new rows get NaN.*twice"):
        assert fit.predict({"x": [1, 1], "twice": [2, 3]}).isna().tolist() == [False, True]


@pytest.mark.parametrize(("fitted", "new"), [(bool, int), (int, bool)])
def test_a_new_response_may_be_logical_or_zero_and_one(fitted, new):
    fit = glm("won ~ x", D.astype({"won": fitted}))
    assert fit.score(D.astype({"won": new})) == pytest.approx(fit.deviance)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"type": "terms", "se_fit": True}, "Standard errors and intervals are for"),
        ({"type": "class"}, "is for a binomial response"),
        ({"interval": "prediction"}, "are for linear models"),
        ({"type": "reponse"}, "response"),
    ],
)
def test_a_request_without_meaning_is_refused(keywords, words):
    with pytest.raises(GlmliteError, match=words):
        model("poisson")[0].predict(NEW, **keywords)
