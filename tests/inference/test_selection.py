from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glmlite import GlmliteError, glm, lm
from tests.formatting.samples import trimmed
from tests.inference.samples import EVERY, D, close, model, table


@pytest.mark.parametrize("name", [name for name in EVERY if name not in ("quasi", "multinom", "aliased")])
@pytest.mark.parametrize(
    ("keywords", "arguments"),
    [
        ({}, 'direction = "both"'),
        ({"scope": "~ (. + u + t)^2"}, "~ (. + u + t)^2"),
        ({"scope": {"lower": "~ x", "upper": "~ . + u"}, "k": 9}, "list(lower = ~ x, upper = ~ . + u), k = 9"),
    ],
)
def test_step_traces_as_in_r(r, capsys, name, keywords, arguments):
    fit, code = model(name)
    fit.step(**keywords)
    code += f'paste(sub(" +$", "", capture.output(x <- step(fit, {arguments}))), collapse = "\\n")'
    assert trimmed(capsys.readouterr().out).strip() == r(code, d=D).strip()


def test_step_drops_an_aliased_term_first(r, capsys):
    fit, code = model("aliased")
    fit.step(direction="backward")
    assert (
        capsys.readouterr().out.split()
        == r(code + "paste(capture.output(x <- step(fit)), collapse = ' ')", d=D).split()
    )


def test_step_chooses_for_several_classes():
    assert str(model("multinom")[0].step("~ . + u", k=4.5, trace=False).formula) == "grade ~ x"


def test_step_refuses_to_compare_other_rows():
    gappy = D.assign(u=D["u"].mask(D.index < 7))
    with pytest.raises(GlmliteError, match="83 and on 90"):
        lm("y ~ x + u", gappy).step(k=10, trace=False)
    with pytest.raises(GlmliteError, match="90 and on 83"):
        lm("y ~ x", gappy).step("~ . + u", trace=False)


def test_step_needs_an_aic():
    with pytest.raises(GlmliteError, match="AIC"):
        model("quasi")[0].step()


@settings(max_examples=8)
@given(st.integers(0, 1000), st.sampled_from([(lm, "y"), (glm, "won")]))
def test_the_exhaustive_search_finds_what_trying_everything_does(seed, kind):
    (function, response), data, terms = kind, table(seed=seed), ["x", "z", "u", "g", "t", "I(x + z)"]
    found = function(f"{response} ~ {' + '.join(terms)}", data).subsets().table
    for size, row in found.iterrows():
        fits = [function(f"{response} ~ {' + '.join(some)}", data) for some in combinations(terms, size)]
        chosen = function(f"{response} ~ {row['terms']}", data)
        close(row[["deviance", "aic", "bic"]], [min(fit.deviance for fit in fits), chosen.aic, chosen.bic])


@pytest.mark.parametrize("method", ["exhaustive", "forward", "backward"])
def test_subsets_are_those_of_leaps(r, method):
    random = np.random.default_rng(3)
    data = pd.DataFrame((random.normal(size=(40, 9)) @ random.normal(size=(9, 9))).round(2), columns=list("yabcdefgh"))
    code = f's <- summary(leaps::regsubsets(y ~ ., d, method = "{method}")); cbind(s$rss, s$cp, s$adjr2)'
    close(lm("y ~ .", data).subsets(method).table[["deviance", "cp", "adj_r_squared"]], r(code, d=data))


@pytest.mark.parametrize("method", ["exhaustive", "forward", "backward"])
def test_each_subset_with_an_interaction_is_the_model_that_it_names(method):
    for _, row in lm("y ~ x * g + z * u", D).subsets(method).table.iterrows():
        close(row["deviance"], lm(f"y ~ {row['terms']}", D).deviance)


def test_a_hopeless_search_is_refused():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 43))).add_prefix("x")
    with pytest.raises(GlmliteError, match="forward"):
        lm("x0 ~ .", wide).subsets()
