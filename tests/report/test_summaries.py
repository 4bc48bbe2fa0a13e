import pickle

import numpy as np
import pandas as pd
import pytest

from glmlite import GlmliteWarning, datasets, glm, glm_nb, lm, multinom, polr, summary
from tests.formatting.samples import stacked, trimmed

CASES = 4
SMALL = pd.DataFrame({"y": [1, 3, 2, 5, 9, 4], "x": [1, 2, 4.5, 7, np.nan, 3], "w": [1, 0, 2, 1, 1, 3]})
SEPARATED = pd.DataFrame({"y": [0, 1, 0, 1, 1, 1, 1, 0], "g": list("aaaabbba"), "x": [1, 2, 3, 4, 5, 6, 7, 2.5]})


def without_call(text):
    """R's call has arguments that glmlite's has not."""
    return trimmed(text).partition("Call:")[2].partition("\n\n")[2].strip("\n")


def words(printout):
    return " ".join(str(printout).split())


def test_the_call_too_is_rs(r):
    Titanic = datasets.load("Titanic")
    fit = glm("Survived ~ Sex + Age + Pclass + Embarked + log(Fare + 1) + SibSp", data=Titanic)
    code = """fit <- glm(Survived ~ Sex + Age + Pclass + Embarked + log(Fare + 1) + SibSp, binomial, Titanic)
        c(printed(fit), printed(summary(fit)))"""
    assert [trimmed(fit), trimmed(summary(fit))] == r(code, Titanic=Titanic)


def generated(random):
    size = random.choice([30, 80, 200])
    x, z, group = random.normal(size=size), random.normal(size=size), np.resize(["a", "b", "c"], size)
    eta = random.uniform(0, 0.8) * x + 0.3 * (group == "b")
    return pd.DataFrame(
        {
            "x": x * 10.0 ** random.integers(-4, 6),
            "z": np.where(random.random(size) < random.choice([0, 0.05]), np.nan, z),
            "a_group": group,
            "w": random.integers(1, 4, size),
            "amount": random.gamma(4, np.exp(eta)) * 10.0 ** random.integers(-3, 7),
            "count": random.negative_binomial(1, 1 / (1 + 8 * np.exp(eta))),
            "grade": pd.qcut(eta + random.logistic(size=size), 3, ["low", "middle", "high"]),
            "won": (eta + random.logistic(size=size) > 0).astype(int),
        }
    )


@pytest.mark.parametrize(
    ("call", "fitted"),
    [
        ("lm(amount ~ x + z + a_group, d)", lambda d: lm("amount ~ x + z + a_group", d)),
        ("lm(amount ~ 0 + x + I(2 * x), d, weights = w)", lambda d: lm("amount ~ 0 + x + I(2 * x)", d, weights="w")),
        ("glm(won ~ x + z, binomial, d)", lambda d: glm("won ~ x + z", d)),
        ("glm(count ~ x * a_group, quasipoisson, d)", lambda d: glm("count ~ x * a_group", d, "quasipoisson")),
        ("glm(amount ~ x + z, gaussian, d, w)", lambda d: glm("amount ~ x + z", d, weights="w")),
    ],
    ids=["lm", "weighted lm", "binomial", "quasipoisson", "gaussian"],
)
def test_random_fits(r, call, fitted):
    random = np.random.default_rng(8)
    cases = [generated(random) for _ in range(CASES)]
    code = f"unname(lapply(split(d, d$case), function(d) c(printed({call}), printed(summary({call})))))"
    for case, expected in zip(cases, r(code, d=stacked(cases)), strict=True):
        fit = fitted(case)
        assert [without_call(fit), without_call(fit.summary())] == list(map(without_call, expected))


@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ x"])
@pytest.mark.parametrize("na_action", ["omit", "exclude"])
def test_few_rows_and_zero_weights(r, formula, na_action):
    rest = f"data = d, weights = w, na.action = na.{na_action}"
    fits = f"list(lm({formula}, {rest}), glm({formula}, poisson, {rest}))"
    expected = r(f"unlist(lapply({fits}, function(fit) c(printed(fit), printed(summary(fit)))))", d=SMALL)
    options = {"data": SMALL, "weights": "w", "na_action": na_action}
    ours = [lm(formula, **options), glm(formula, family="poisson", **options)]
    assert [without_call(text) for fit in ours for text in (fit, fit.summary())] == list(map(without_call, expected))


@pytest.mark.parametrize("formula", ["y ~ 0", "y ~ 0 + I(0 * w)"])
def test_no_coefficients(r, formula):
    fits = f"list(lm({formula}, d), glm({formula}, gaussian, d))"
    expected = r(f"unlist(lapply({fits}, function(fit) c(printed(fit), printed(summary(fit)))))", d=SMALL)
    ours = [text for fit in (lm(formula, SMALL), glm(formula, SMALL)) for text in (fit, fit.summary())]
    for text, theirs in zip(ours, expected, strict=True):
        assert without_call(text).partition("Number of")[0] == without_call(theirs).partition("Number of")[0]


def test_repeated_rows_are_labelled_as_in_r(r):
    fit = lm("y ~ x", SMALL, subset=[3, 0, 3, 1, 3])
    expected = r("printed(summary(lm(y ~ x, d, subset = c(4, 1, 4, 2, 4))))", d=SMALL)
    assert without_call(fit.summary()) == without_call(expected)


def test_a_page_names_the_outcome_and_the_baselines_which_rs_text_leaves_out():
    Default = datasets.load("Default")
    report = glm("default ~ balance + student", Default).summary()
    assert report.key == ("Modelled: the probability that default is Yes.", "Baseline: student is No.")
    assert all(line in report.to_latex() and line not in str(report) for line in report.key)
    assert not lm("balance ~ 0 + student", Default).summary().key


def test_printing_a_gradient_fit_does_not_examine_it():
    fit = glm("y ~ x", SMALL, "poisson", method="gradient")
    assert "Residual Deviance" in str(fit)
    assert fit.current.provisional
    assert "Number of gradient iterations" in str(fit.summary())


@pytest.mark.parametrize("size", [3, 30])
def test_no_residual_degrees_of_freedom(r, size):
    d = pd.DataFrame({"y": np.arange(size) ** 2 + 2.0, "g": [f"g{i:02}" for i in range(size)]})
    fits = "list(lm(y ~ g, d), glm(y ~ g, quasipoisson, d))"
    expected = r(f"sapply({fits}, function(fit) printed(summary(fit)))", d=d)
    for fit, text in zip([lm("y ~ g", d), glm("y ~ g", d, "quasipoisson")], expected, strict=True):
        # A saturated fit's deviance is rounding error.
        assert without_call(fit.summary()).partition("Null dev")[0] == without_call(text).partition("Null dev")[0]


def test_negative_binomial(r):
    d = generated(np.random.default_rng(9))
    fit = glm_nb("count ~ z + a_group", d)
    expected = r("fit <- MASS::glm.nb(count ~ z + a_group, d); c(printed(fit), printed(summary(fit)))", d=d)
    assert [without_call(fit), without_call(fit.summary())] == list(map(without_call, expected))


@pytest.mark.parametrize(
    ("model", "formula", "call"),
    [
        (multinom, "grade ~ z + a_group", "nnet::multinom({}, d, reltol = 1e-16, maxit = 1000)"),
        (multinom, "won ~ z", "nnet::multinom({}, d, reltol = 1e-16, maxit = 1000)"),
        (polr, "grade ~ z + a_group", "MASS::polr({}, d, Hess = TRUE, control = list(reltol = 1e-16))"),
        (polr, "grade ~ 1", "MASS::polr({}, d, Hess = TRUE, control = list(reltol = 1e-16))"),
    ],
    ids=["multinom", "multinom of two", "polr", "polr without slopes"],
)
def test_several_classes(r, model, formula, call):
    d = generated(np.random.default_rng(9))[3:]
    d.loc[5, "z"] = np.nan
    fit = model(formula, d)
    expected = r(f"fit <- {call.format(formula)}; c(printed(fit), printed(summary(fit)))", d=d)
    # R's optimiser stops short, so its last digits differ.
    for ours, text in zip(map(without_call, [fit, fit.summary()]), map(without_call, expected), strict=True):
        assert ours.translate(dict.fromkeys(b"0123456789", "9")) == text.translate(dict.fromkeys(b"0123456789", "9"))
        assert figures(ours) == pytest.approx(figures(text), rel=1e-3)


def figures(text):
    return pd.to_numeric(pd.Series(text.split()), errors="coerce").dropna().to_numpy()


def test_separation_is_shown_and_explained():
    with pytest.warns(GlmliteWarning):
        fit = glm("y ~ g + x", SEPARATED)
    assert "gb Inf NA NA NA" in words(fit.summary())
    for printout in (fit, fit.summary(), fit.summary().to_html()):
        assert "estimate of gb is infinite" in words(printout)
        assert 'method="firth"' in words(printout)


def test_firths_method_is_named():
    text = words(glm("y ~ g + x", SEPARATED, method="firth").summary())
    assert "Firth" in text
    assert "infinite" not in text


@pytest.mark.parametrize("model", [lm, glm])
def test_robust_errors_are_used_and_named(model):
    fit = model("y ~ x", SMALL)
    robust, given = fit.summary(vcov="HC3"), fit.summary(vcov=fit.vcov("HC3"))
    assert list(robust.coefficients["Std. Error"]) == pytest.approx(np.sqrt(np.diag(fit.vcov("HC3"))))
    assert "robust (HC3)" in words(robust)
    assert "covariance matrix that was given" in words(given)
    assert not fit.summary().notes


@pytest.mark.filterwarnings("ignore::glmlite.GlmliteWarning")
def test_no_overdispersion_is_said_plainly():
    fit = glm_nb("y ~ x", {"y": [4, 5, 5, 6, 5, 6, 7, 6], "x": range(8)})
    assert "no overdispersion" in words(fit.summary())


@pytest.mark.parametrize(
    ("model", "response"), [(lm, "amount"), (glm, "won"), (glm_nb, "count"), (multinom, "grade"), (polr, "grade")]
)
def test_every_model_shows_in_every_format_with_names_escaped(model, response):
    d = generated(np.random.default_rng(9)).rename(columns={"z": "<b>a|b_c&"})
    fit = model(f"{response} ~ `<b>a|b_c&`", d)
    report = pickle.loads(pickle.dumps(fit.summary()))
    assert repr(report) == str(fit.summary())
    for page in (fit._repr_html_(), report._repr_html_()):
        assert "<table" in page
        assert "&lt;b&gt;a|b_c&amp;" in page
        assert "<b>" not in page
    assert r"a\textbar{}b\_c\&" in report.to_latex()
    assert r"\<b>a\|b\_c\&" in report.to_markdown()
