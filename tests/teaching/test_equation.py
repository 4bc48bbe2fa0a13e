import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from glmlite import GlmliteError, glm, lm, model_matrix, multinom
from tests.teaching.models import MODELS, D, fitted


def evaluated(side, **more):
    """The printed right side, run as Python on the table."""
    return eval(" ".join(side.split()), {"log": np.log, **D, **model_matrix("~ 0 + f + g", D), **more})


@pytest.mark.parametrize("name", ["logit", "offset", "no intercept", "aliased", "gamma", "weights"])
def test_the_text_computes_the_linear_predictor(name):
    side = str(fitted(name).equation(15)).partition("\np = ")[0].partition(" = ")[2]
    assert_allclose(evaluated(side), fitted(name).linear_predictor, atol=1e-12)


@pytest.mark.parametrize("baseline", ["no", "yes"])
def test_a_multinomial_offset_has_the_sign_of_its_class(baseline):
    fit = multinom("y ~ x + offset(z - 3)", D, baseline=baseline)
    other = fit.coef.index[0]
    left, side = str(fit.equation(15)).split(")) = ")
    assert left == f"log(P(y = {other}) / P(y = {baseline}"
    assert_allclose(evaluated(side), np.log(fit.fitted[other] / fit.fitted[baseline]), atol=1e-12)


def test_an_ordered_model_has_a_line_for_each_cut():
    fit = fitted("polr")
    first, _, eta = str(fit.equation(15)).split("\n", 2)
    assert first.startswith("logit(P(k <= low)) = ")
    log_odds = evaluated(first.rpartition(" = ")[2], eta=evaluated(eta.removeprefix("eta = ")))
    assert_allclose(1 / (1 + np.exp(-log_odds)), fit.fitted["low"])


@pytest.mark.parametrize("name", MODELS)
def test_every_model_has_an_equation_that_fits_the_page(name):
    equation = fitted(name).equation()
    assert max(map(len, str(equation).split("\n"))) <= 80
    assert "nan" not in str(equation).lower()
    latex = equation.to_latex()
    assert latex.count("{") == latex.count("}")
    assert ("\\infty" in latex) == ("separated" in name)


def test_the_left_side_is_the_link():
    lefts = [str(fitted(name).equation()).partition(" = ")[0] for name in ("cloglog", "gamma", "power", "lm")]
    assert lefts == ["log(-log(1 - p))", "1 / E[size]", "E[size]^0.3333", "E[size]"]
    assert str(lm("size ~ 0", D).equation()) == "E[size] = 0"


def test_names_stay_text():
    d = D.assign(y=D.y.replace({"yes": "50% <b>$@1"})).rename(columns={"x": r"a_b}\input"})
    latex = glm(r"y ~ `a_b}\\input`", d).equation()._repr_latex_()
    assert not re.search(r"\\input|<b>|(?<!\\)[%_$]", latex.strip("$"))
    assert r"\text{`a}\_\text{b}\}" in latex


def test_digits_are_checked():
    with pytest.raises(GlmliteError, match="digits"):
        fitted("logit").equation(0)
