import os
from pathlib import Path

import numpy as np
import pytest

from glmlite import GlmliteError, datasets, islr

HAS_ADVERTISING = Path(os.environ.get("GLMLITE_DATA", datasets._FOLDER), "Advertising.csv").exists()
needs_advertising = pytest.mark.skipif(not HAS_ADVERTISING, reason="Advertising is not at hand")
NUMBERS = [
    pytest.param(number, marks=[needs_advertising] if data == "Advertising" else [])
    for number, data in islr.tables()["data"].items()
]
SUM_TO_ZERO = 'contrasts = list(mnth = "contr.sum", hr = "contr.sum")'
BIKERS = "bikers ~ mnth + hr + workingday + temp + weathersit"


def rows(number):
    return [line.split() for line in str(islr.table(number)).split("\n\n")[1].splitlines()[1:]]


@pytest.mark.parametrize("number", NUMBERS)
def test_the_code_shown_makes_the_table(number):
    result, scope = islr.table(number), {}
    exec(result.code, scope)
    assert np.array_equal(scope["table"], result.table)
    assert result.code in str(result)
    assert "<table" in result._repr_html_()


@pytest.mark.parametrize("number", NUMBERS)
def test_each_misprint_is_noted_and_is_a_slip_in_the_last_digit(number):
    result = islr.table(number)
    assert str(result).count("the book prints") == len(result.entry.misprints)
    for cell, printed in result.entry.misprints.items():
        last_digit = 10.0 ** -len(printed.partition(".")[2])
        assert 0.5 < abs(float(printed) - result.table.iloc[cell]) / last_digit < 5


@pytest.mark.parametrize(
    ("number", "code"),
    [
        ("3.7", "coef(summary(lm(Balance ~ Own, d)))"),
        ("3.8", "coef(summary(lm(Balance ~ Region, d)))"),
        ("3.10", "coef(summary(lm(mpg ~ horsepower + I(horsepower^2), d)))"),
        ("3.11", "rbind(coef(summary(lm(Balance ~ Age + Limit, d))), coef(summary(lm(Balance ~ Rating + Limit, d))))"),
        ("4.1", "coef(summary(glm(default ~ balance, binomial, d)))"),
        ("4.2", "coef(summary(glm(default ~ student, binomial, d)))"),
        ("4.10", f"coef(summary(lm({BIKERS}, d, {SUM_TO_ZERO})))[c(1, 36:40), ]"),
        ("4.11", f"coef(summary(glm({BIKERS}, poisson, d, {SUM_TO_ZERO})))[c(1, 36:40), ]"),
    ],
    ids=lambda value: value if value[0].isdigit() else "R",
)
def test_the_values_are_rs(r, number, code):
    expected = r(code, d=datasets.load(islr.tables().loc[number, "data"]))
    np.testing.assert_allclose(islr.table(number).table, expected, rtol=1e-6, atol=1e-300)


def test_the_labels_and_digits_are_the_books():
    assert rows("4.3") == [
        ["Intercept", "-10.8690", "0.4923", "-22.08", "<0.0001"],
        ["balance", "0.0057", "0.0002", "24.74", "<0.0001"],
        ["income", "0.0030", "0.0082", "0.37", "0.7115"],
        ["student[Yes]", "-0.6468", "0.2363", "-2.74", "0.0062"],
    ]
    assert rows("4.11")[1] == ["workingday", "0.01", "0.00", "7.5", "0.00"]
    assert [row[0] for row in rows("3.11")] == ["Model", "age", "limit", "Model", "rating", "limit"]


@needs_advertising
def test_correlations_print_as_a_triangle():
    assert [len(row) for row in rows("3.5")] == [5, 4, 3, 2]


def test_forward_selection_misses_the_best_four():
    best, forward = (set(cell.split(", ")) for cell in islr.table("6.1").table.loc["Four"])
    assert best == {"cards", "income", "student", "limit"}
    assert forward == {"rating", "income", "student", "limit"}


@pytest.mark.parametrize(
    ("number", "message"), [("4.4", "4.4 .*discriminant"), ("9.9", "9.9 is not .* 4.3"), (4.10, "as text")]
)
def test_other_numbers_are_refused_with_the_reason(number, message):
    with pytest.raises(GlmliteError, match=message):
        islr.table(number)
