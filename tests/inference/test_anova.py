import pytest

from glmlite import GlmliteError, GlmliteWarning, anova, compare, glm, glm_nb, lm
from tests.formatting.samples import trimmed
from tests.inference.samples import GLMS, LINEAR, LMS, SEPARATED, D, close, model, separated


def available(name):
    return (
        {"Chisq", "F"} if name in LMS else {"Chisq", "Rao", "Cp"} | ({"F"} if model(name)[0].dispersion != 1 else set())
    )


CASES = [(name, test) for name in LINEAR for test in [None, *sorted(available(name))]]
CASES.remove(("no intercept", "Rao"))  # which R gets wrong, as it does add1's with an offset


def argument(test):
    return f', test = "{test}"' if test else ""


@pytest.mark.parametrize(("name", "test"), CASES)
def test_terms_in_turn_and_nested_fits_print_as_in_r(r, name, test):
    fit, code = model(name)
    small = fit.update(". ~ . - x - g - x:g")
    code += f"""small <- update(fit, . ~ . - x - g - x:g)
        c(printed(anova(fit{argument(test)})), printed(anova(small, fit, small, small{argument(test)})))"""
    assert [trimmed(fit.anova(test=test)), trimmed(anova(small, fit, small, small, test=test))] == r(code, d=D)


@pytest.mark.parametrize(("name", "test"), [case for case in CASES if case[1] != "Cp" and case != ("poisson", "Rao")])
def test_single_terms_print_as_in_r(r, name, test):
    fit, code = model(name)
    code += f"c(printed(drop1(fit{argument(test)})), printed(add1(fit, ~ . + u + x:u + t + x:z{argument(test)})))"
    assert [trimmed(fit.drop1(test)), trimmed(fit.add1("~ . + u + x:u + t + x:z", test))] == r(code, d=D)


@pytest.mark.parametrize("name", ["glm_nb", "polr"])
def test_other_models_print_as_in_r(r, name):
    fit, code = model(name)
    ours = [anova(fit.update(". ~ . + z"), fit), fit.drop1("Chisq"), fit.add1("~ . + z", "Chisq")]
    code += """big <- update(fit, . ~ . + z)
        c(printed(anova(big, fit)), printed(drop1(fit, test = "Chisq")), printed(add1(fit, ~ . + z, test = "Chisq")))"""
    theirs = r(code, d=D)
    assert list(map(trimmed, ours[1:])) == theirs[1:]
    assert trimmed(ours[0]).splitlines()[:5] == theirs[0].splitlines()[:5]


@pytest.mark.parametrize("name", ["multinom", "polr", *GLMS])
def test_a_line_of_a_table_is_the_smaller_fit(name):
    fit = model(name)[0]
    last = fit.design.terms.labels[-1]
    smaller = fit.update(f". ~ . - {last}")
    close(fit.anova().table["Deviance"].iloc[-1], smaller.deviance - fit.deviance)
    assert fit.drop1().table.loc[last, "Df"] == fit.rank - smaller.rank


def test_the_score_test_without_an_intercept_is_the_whole_score():
    fit, small = model("no intercept")[0], glm("won ~ x - 1", D)
    p, X = small.fitted.to_numpy(), D[["x", "z"]].to_numpy()
    score = X.T @ (D["won"] - p)
    (a, b), (_, c) = X.T * p * (1 - p) @ X
    close(fit.drop1("Rao").table.loc["z", "Rao score"], score[1] ** 2 * a / (a * c - b * b), 1e-3)


def test_the_score_test_with_an_offset_is_the_same_in_every_table():
    fit = model("poisson")[0]
    close(
        fit.add1("~ . + u", "Rao").table["Rao score"].iloc[1], fit.update("~ . + u").anova("Rao").table["Rao"].iloc[-1]
    )


def test_a_long_formula_is_broken_as_in_r(r):
    formula = "y ~ x + z + u + g + w + t + won + n + k + count + amount + grade + log(t) + I(x^2) + x:z + log(amount)"
    fit = lm(formula, D)
    code = f"fit <- lm({formula}, d); c(printed(drop1(fit)), printed(anova(lm(y ~ x, d), fit)))"
    assert [trimmed(fit.drop1()), trimmed(anova(lm("y ~ x", D), fit))] == r(code, d=D)


def test_a_separated_term_has_a_likelihood_ratio_test():
    fit = separated()
    close(fit.drop1("Chisq").table.loc["g", "LRT"], glm("y ~ x", SEPARATED).deviance - fit.deviance)
    close(glm("y ~ x", SEPARATED).add1("~ . + g").table.loc["g", "Deviance"], fit.deviance)


def test_a_new_term_with_missing_values_is_compared_on_the_complete_rows():
    gappy = D.assign(u=D["u"].mask(D.index < 7))
    with pytest.warns(GlmliteWarning, match="83 of the fit's 90"):
        table = lm("y ~ x", gappy).add1("~ . + u + z", "F").table
    close(table, lm("y ~ x", gappy.dropna()).add1("~ . + u + z", "F").table)


@pytest.mark.parametrize(("formula", "terms"), [("y ~ x:g", ["x", "z"]), ("y ~ x - 1", ["g", "grade"])])
def test_each_added_term_is_coded_as_if_it_came_alone(formula, terms):
    close(lm(formula, D).add1(terms).table["RSS"][1:], [lm(f"{formula} + {term}", D).deviance for term in terms])


def test_drop1_takes_a_scope():
    fit = model("weighted lm")[0]
    assert list(fit.drop1(scope=["z", "g:x"]).table.index) == ["<none>", "z", "g:x"]
    with pytest.raises(GlmliteError, match="no term u"):
        fit.drop1(scope="~ u")


@pytest.mark.parametrize("function", [anova, compare])
@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: lm("y ~ x + z", D, subset="w < 3"), r"has 45 and model 2 has \d\d"),
        (lambda: lm("y ~ x + z", D, subset=D.index >= 45), "not the same"),
        (lambda: lm("amount ~ x + z", D, subset=D.index < 45), "y and amount"),
        (lambda: [1], "takes fits"),
    ],
)
def test_fits_of_other_observations_are_not_compared(function, other, message):
    with pytest.raises(GlmliteError, match=message):
        function(lm("y ~ x", D, subset=D.index < 45), other())


def test_tests_that_a_model_lacks_are_refused():
    with pytest.raises(GlmliteError, match="Chisq"):
        model("polr")[0].drop1("F")
    with pytest.raises(GlmliteError, match="one kind"):
        anova(model("polr")[0], model("multinom")[0])
    with pytest.warns(GlmliteWarning, match="estimated dispersion"):
        model("logit")[0].anova(test="F")


def test_a_tiny_p_value_prints_as_in_mass_but_is_kept():
    rows = D.assign(count=(20 * 2 ** D["x"] * D["t"]).round())
    result = anova(glm_nb("count ~ 1", rows), glm_nb("count ~ x", rows))
    assert str(result).split()[-1] == "0"
    assert 0 < result.table["Pr(Chi)"].iloc[-1] < 1e-16
