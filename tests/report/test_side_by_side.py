import numpy as np
import pytest

from glmlite import GlmliteError, GlmliteWarning, datasets, glm, glm_nb, lm, multinom, polr, regression_table

Default = datasets.load("Default")
SMALL, LARGE = glm("default ~ student", Default), glm("default ~ balance + student + income", Default)


def rows(table):
    return [line.split() for line in str(table).splitlines()]


def test_each_term_has_one_row_and_a_gap_where_a_model_lacks_it():
    assert rows(regression_table(SMALL, LARGE))[3:12] == [
        ["(Intercept)", "-3.504***", "-10.869***"],
        ["(0.071)", "(0.492)"],
        ["studentYes", "0.405***", "-0.647**"],
        ["(0.115)", "(0.236)"],
        ["balance", "0.0057***"],
        ["(0.00023)"],
        ["income", "3.0e-06"],
        ["(8.2e-06)"],
        ["Observations", "10000", "10000"],
    ]


def test_the_table_holds_the_unrounded_figures():
    table = regression_table(SMALL, LARGE, names=["small", "large"], vcov="HC3").table
    errors = table["large"].xs("std_error", level="statistic")
    assert list(errors[LARGE.coef.index]) == pytest.approx(np.sqrt(np.diag(LARGE.vcov("HC3"))))
    assert table["small"]["", "AIC"] == SMALL.aic
    assert np.isnan(table["small"]["balance", "estimate"])
    assert "robust (HC3)" in regression_table(SMALL, vcov="HC3").to_markdown()


def test_models_of_every_kind_stand_together():
    Credit = datasets.load("Credit")
    fits = [model(f"{y} ~ Age", Credit) for model, y in [(lm, "Income"), (glm_nb, "Rating"), (multinom, "Region")]]
    table = regression_table(*fits, polr("Region ~ Age", Credit))
    assert rows(table)[1:3] == [
        ["Response", "Income", "Rating", "Region", "Region"],
        ["Model", "lm", "glm.nb", "multinom", "polr"],
    ]
    assert all(label in table.to_html() for label in ["South:Age", "East|South", "R-squared", "Theta"])


def test_an_infinite_estimate_has_no_error_and_an_aliased_one_no_cell():
    with pytest.warns(GlmliteWarning):
        fit = glm("y ~ x + I(2 * x)", {"y": [0, 1, 1, 1], "x": [0, 0, 1, 1]})
    assert rows(regression_table(fit))[5:8] == [["x", "Inf"], [], ["I(2", "*", "x)"]]


@pytest.mark.parametrize(
    ("fits", "options", "message"),
    [
        ([], {}, "takes fits"),
        ([[SMALL, LARGE]], {}, "each as an argument"),
        ([SMALL], {"names": ["a", "b"]}, "list of 1"),
        ([SMALL], {"digits": -1}, "digits"),
    ],
)
def test_mistakes(fits, options, message):
    with pytest.raises(GlmliteError, match=message):
        regression_table(*fits, **options)
