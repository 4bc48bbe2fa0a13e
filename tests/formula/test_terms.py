import pandas as pd
import pytest

from glmlite.errors import GlmliteError
from glmlite.formula import parse_formula

COLUMNS = ("y", "a", "b", "c d")
WITH_DOTS = ["y ~ .", "y ~ . - a", "y ~ . + log(a)", "y ~ b + .", "y ~ a * .", "log(y + a) ~ .^2", "y ~ (.):a", "~ ./a"]
UPDATES = [
    ("y ~ a * b", ". ~ . - a:b"),
    ("y ~ a:b + c", "~ . + b"),
    ("y ~ a", ". ~ . - a"),
    ("y ~ a", ". ~ . - a - 1"),
    ("y ~ 0 + a", ". ~ . + 1"),
    ("y ~ offset(t) + a - 1", ". ~ . * b"),
    ("y + z ~ a", ". / 2 ~ ."),
    ("y ~ a + b + c", "log(.) ~ .^2 - b:a"),
    ("y ~ a/b", "z ~ . + poly(x,2) %in% a"),
    ("~ a", "~ . + `b c`"),
]


def test_the_dot_expands_as_in_r(r):
    code = """lapply(f$text, function(text) {
        terms <- terms(as.formula(text), data = d); c(deparse(formula(terms), 500), labels(terms))
    })"""
    answers = r(f"unname({code})", f=pd.DataFrame({"text": WITH_DOTS}), d=pd.DataFrame(dict.fromkeys(COLUMNS, (1,))))
    expanded = [parse_formula(text).terms(COLUMNS) for text in WITH_DOTS]
    assert [[str(terms.formula), *terms.labels] for terms in expanded] == answers


def test_update_simplifies_as_in_r(r):
    code = "mapply(function(old, new) deparse(update(as.formula(old), as.formula(new)), 500), d$old, d$new)"
    answers = r(code, d=pd.DataFrame(UPDATES, columns=["old", "new"]))
    assert [str(parse_formula(old).update(new)) for old, new in UPDATES] == answers


def test_update_keeps_a_comparison_one_variable():
    assert str(parse_formula("y ~ (x > 1)").update(". ~ . * z")) == "y ~ (x > 1) + z + (x > 1):z"


def test_terms_list_their_parts():
    terms = parse_formula("y ~ b:a + offset(log(t)) + a - c - 1").terms()
    assert list(map(str, terms.variables)) == ["b", "a", "c"]
    assert (terms.terms, terms.labels, terms.intercept) == (((1,), (0, 1)), ("a", "b:a"), False)
    assert (str(terms.response), list(map(str, terms.offsets))) == ("y", ["offset(log(t))"])


@pytest.mark.parametrize(
    ("right", "advice"),
    [
        ("2 * x", r"inside I\(\)"),
        ("x^0.5", r"I\(x\^0.5\)"),
        ("x^k", "whole number"),
        ("'unit price'", "backticks"),
        ("x + (1 | g)", "random effect"),
        (".^3", "more than 20,000 terms"),
        (".^1000000", "more than 20,000 terms"),
        (". * . * . * .", "more than 20,000 terms"),
    ],
)
def test_what_is_no_set_of_terms_is_refused(right, advice):
    with pytest.raises(GlmliteError, match=advice):
        parse_formula(f"y ~ {right}").terms([f"x{i}" for i in range(60)])
