import re

import numpy as np
import pytest

from glmlite import GlmliteError, datasets, glm, lm
from tests.teaching.models import MODELS, D, fitted


def figure(sentence, before):
    return pytest.approx(float(re.search(before + r" (-?[\d.]+\d(e-\d+)?)", sentence)[1]), rel=6e-3)


def mean_at(fit, **values):
    """The mean prediction over the combinations of these values."""
    grid = np.meshgrid(*values.values())
    return fit.predict({name: column.ravel() for name, column in zip(values, grid, strict=True)}).mean()


def test_the_titanic_in_words():
    Titanic = datasets.load("Titanic")
    assert glm("Survived ~ Sex", Titanic).explain().sentences["Sexmale"] == (
        "The odds for Sex = male are 0.081 times those for Sex = female (95% interval 0.058 to 0.112), or 91.9% lower. "
        "The other way round, the odds ratio is 12.35."
    )
    said = glm("Survived ~ Fare", Titanic).explain()
    assert said.opening.startswith("Modelled: the odds of Survived = 1.")
    assert said.sentences["Fare"] == (
        "One more unit of Fare is associated with 1.015 times the odds (95% interval 1.011 to 1.02), or 1.53% higher."
    )


@pytest.mark.parametrize("name", MODELS)
def test_every_parameter_of_every_model_gets_a_sentence(name):
    fit = fitted(name)
    said = fit.explain()
    assert list(said.sentences) == list(fit.names)
    assert not re.search(r"\b(nan|NaN|NA|None)\b", str(said))
    for sentence, value in zip(said.sentences.values(), fit.parameters, strict=True):
        assert ("has no estimate" in sentence) == np.isnan(value)
        assert ("infinity" in sentence) == np.isinf(value)
        assert "95% interval" in sentence or not np.isfinite(value)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("offset", "rate ratio"),
        ("glm_nb", "rate ratio"),
        ("tweedie", "ratio of means"),
        ("cloglog", "hazard ratio"),
        ("probit", "probit of the probability of y = yes"),
        ("gamma", "the mean is lower"),
        ("counts", "odds of hits"),
        ("multinom", "against mid"),
        ("polr", "higher class of k"),
    ],
)
def test_the_opening_names_the_scale(name, words):
    assert words in fitted(name).explain().opening
    assert ("odds" in str(fitted(name).explain())) == (name in ("counts", "multinom", "polr"))


def test_in_an_interaction_a_slope_holds_at_the_baseline_only():
    fit = lm("size ~ x * f", D)
    said = fit.explain().sentences

    def slope(f):
        return mean_at(fit, x=1, f=f) - mean_at(fit, x=0, f=f)

    assert said["x"].startswith("Where f is a, one more unit of x")
    assert slope("a") == figure(said["x"], "change of")
    assert said["fb"].startswith("Where x is 0,")
    assert slope("c") - slope("a") == figure(said["x:fc"], "changes by")
    nested = lm("size ~ f / x", D).explain().sentences["fc:x"]
    assert nested.startswith("Where f is c, one more unit of x")
    assert slope("c") == figure(nested, "change of")


def test_other_contrasts_compare_with_averages():
    fit = lm("size ~ x * f", D, contrasts={"f": "contr.sum"})
    said, every = fit.explain().sentences, list("abc")
    assert said["x"].startswith("Averaging over the levels of f,")
    assert mean_at(fit, x=1, f=every) - mean_at(fit, x=0, f=every) == figure(said["x"], "change of")
    assert mean_at(fit, x=0, f="b") - mean_at(fit, x=0, f=every) == figure(said["f2"], "all its levels by")
    helmert = fit.update(contrasts={"f": "contr.helmert"}).explain().sentences["f2"]
    assert mean_at(fit, x=0, f="c") - mean_at(fit, x=0, f=["a", "b"]) == figure(helmert, "before it by")
    assert "from that for f = c" in fit.update(contrasts={"f": "contr.SAS"}).explain().sentences["fa"]


@pytest.mark.parametrize("term", ["log(z)", "log2(z)", "log10(z)"])
def test_a_logarithm_is_read_by_doubling(term):
    fit = glm(f"n ~ {term}", D, "poisson")
    said = fit.explain().sentences[term]
    assert np.exp(mean_at(fit, z=4) - mean_at(fit, z=2)) == figure(said, "doubling of z .* with")


@pytest.mark.parametrize(
    ("terms", "name", "words"),
    [
        ("x + I(x^2)", "x", "x enters through x and I(x^2)"),
        ("z + offset(log(z))", "z", "not its effect"),
        ("ns(x, 3)", "ns(x, 3)2", "not a slope"),
        ("k", "k.Q", "quadratic trend"),
        ("x * z * g", "x:z:gv", "interaction of x and z varies with g"),
        ("x * z * g", "x:z", "Where g is u,"),
        ("sqrt(z)", "sqrt(z)", "not of z itself"),
        ("scale(z)", "scale(z)", "standard deviation of z"),
        ("day", "day", "One more second of day"),
        ("x + I(x + 0 * z)", "x", "aliased"),
        ("0 + f + x", "fb", "Where f is b and x is 0, the odds are"),
        ("0 + f:g", "fb:gv", "Where f is b and g is v, the odds are"),
    ],
)
def test_what_is_no_plain_slope_is_not_called_one(terms, name, words):
    assert words in glm(f"y ~ {terms}", D).explain().sentences[name]


def test_a_cut_point_is_a_probability():
    fit = fitted("polr")
    chances = fit.predict({"x": [0], "z": [0], "g": ["u"]}, type="probs").iloc[0]
    assert chances["low"] + chances["mid"] == figure(fit.explain().sentences["mid|high"], "mid or lower is")


def test_the_level_and_the_method_are_confints():
    fit = fitted("probit")
    assert fit.confint(0.8, "wald").loc["x"].iloc[0] == figure(fit.explain(0.8, "wald").sentences["x"], "80% interval")
    with pytest.raises(GlmliteError, match="level"):
        fit.explain(95)


def test_names_stay_text():
    page = glm("y ~ `<b>x`", D.rename(columns={"x": "<b>x"})).explain().to_html()
    assert "&lt;b&gt;x" in page
    assert "<b>" not in page
