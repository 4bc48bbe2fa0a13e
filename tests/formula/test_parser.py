import pickle

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glmlite.errors import GlmliteError
from glmlite.formula import parse_expression, parse_formula

SPELLINGS = r"""
a+b*c/d-e^f:g
-a^-b**2
!a==b&c|d>=-1
a%%b%/%c%in%d
f(x,k=2,`a b`='it\'s "so"', "c"=NULL)
`x`+`2nd`+`if`+`TRUE`+größe+.a+a.b_c
1e5+100000+1e-4+0.0001+.5+5.+1234567.1+0x1F+2L+1e15+1e3L+0.1234567890123456789
splines::ns(x,3)[,1]+x[a>1]
((a))+(b) # a comment
NA+NaN+Inf+TRUE+T+NA_real_
""".strip().splitlines()


def test_expressions_are_written_as_r_writes_them(r):
    code = "sapply(d$text, function(text) deparse(str2lang(text), 500, backtick = TRUE))"
    assert [str(parse_expression(text)) for text in SPELLINGS] == r(code, d=pd.DataFrame({"text": SPELLINGS}))


def test_names_are_the_variables_and_not_the_functions():
    assert parse_expression("log(`a b` + x, base = k) * x").names == ("a b", "x", "k")


@pytest.mark.parametrize(
    ("text", "advice", "place"),
    [
        ("y ~ log(x + z", "no closing ')'", 7),
        ("y ~ x + z)", "Unexpected ')'", 9),
        ("y ~ x +", "ends where", 7),
        ("y = x", "joined by ~", 2),
        ("y + x", "needs a ~", 0),
        ("y ~ unit price", "backticks", 9),
        ("y ~ d$x", "column alone", 5),
        ("y ~ I(1 < x < 2)", "cannot be chained", 12),
        ("y ~ I(g == 'a)", "closing quote", 11),
        ("y ~ bs(x, knots=[1, 2])", "c(1, 2, 3)", 16),
        ("y ~ I(a and b)", "&", 8),
    ],
)
def test_a_syntax_error_has_a_caret_under_its_place(text, advice, place):
    with pytest.raises(GlmliteError) as error:
        parse_formula(text)
    message, shown, caret = str(error.value).split("\n")
    assert advice in message
    assert (shown.strip(), caret.index("^") - shown.index("y")) == (text, place)


@pytest.mark.parametrize("right", ["(" * 201 + "x" + ")" * 201, "-" * 9000 + "x", "x^" * 9000 + "2", "x" + "[1]" * 300])
def test_deep_nesting_is_refused(right):
    with pytest.raises(GlmliteError, match="nested over 200 deep"):
        parse_formula(f"y ~ {right}")


def test_a_long_sum_is_not_deep():
    formula = parse_formula("y ~ " + " + ".join(f"x{i}" for i in range(3000)))
    assert pickle.loads(pickle.dumps(formula)) == formula
    assert len(formula.terms().labels) == 3000


PIECES = [*"ab1.e( )+-*/:^!<>=&|,[]`'\"\\L", "**", "%in%", "%%", "==", "::", "f(", "TRUE", "1e5", "é", "\n"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=7).map("".join) | st.text(max_size=6), min_size=30))
def test_deparsing_what_parses_is_stable(texts):
    for text in texts:
        try:
            expr = parse_expression(text)
        except GlmliteError:
            continue
        again = parse_expression(str(expr))
        assert [(type(part), str(part)) for part in again.walk()] == [(type(part), str(part)) for part in expr.walk()]
