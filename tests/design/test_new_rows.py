"""A design treats new rows as it treated the fit's."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from glmlite.design import FrameOptions, Table, build_frame
from glmlite.errors import GlmliteError
from tests.design.samples import table

LEARNED = """
poly(x, 3) * g + ns(m, 3) + bs(z, 5) + scale(k)
I((x - mean(x)) / sd(x)) + I(scale(z)^2) + I(z > median(z)) + I(x - x[1])
cut(x, 3) + cut(z, quantile(z), include.lowest = TRUE)
as.numeric(factor(k)) + as.numeric(o) + I(o > "S") + ok
relevel(f, "hi") + C(g, sum) + interaction(f, k, drop = TRUE) + factor(m > 2, exclude = NULL)
big * x + factor(k, labels = c("a", "b", "b", "c"))
""".strip().splitlines()


def design_of(formula, data=None, **options):
    return build_frame(formula, Table.of(table() if data is None else data), FrameOptions(**options)).design


@pytest.mark.parametrize("right", LEARNED)
def test_each_row_alone_gets_its_row_of_the_matrix(right):
    data = table()
    frame = build_frame(f"y ~ {right}", Table.of(data), FrameOptions())
    design = pickle.loads(pickle.dumps(frame.design))
    for label, expected in list(zip(frame.index, frame.matrix().to_dense().T, strict=True))[::4]:
        row = Table.of(data.loc[[label]].to_dict("list"))
        assert_allclose(design.apply(row).matrix().to_dense()[:, 0], expected, atol=1e-13)


@pytest.mark.parametrize("right", LEARNED)
def test_a_design_does_not_grow_with_the_rows(right):
    small, large = (len(pickle.dumps(design_of(f"y ~ {right}", table(n)))) for n in (100, 5000))
    assert large < small + 200


def test_incomplete_rows_are_padded_back():
    new = pd.DataFrame({"x": [1, None, 3], "g": ["a", "unseen", None]}, index=[7, 8, 9])
    frame = design_of("y ~ x + g + z - z").apply(Table.of(new))
    assert frame.label(frame.matrix().dense[1]).fillna(-1).to_dict() == {7: 1, 8: -1, 9: -1}


@pytest.mark.parametrize("column", [[], [None], [np.nan]])
def test_no_usable_row(column):
    design = design_of("y ~ ns(x, 2) + poly(z, 2) + g + ok + big + factor(k) + I(g < 'b') + o")
    frame = design.apply(Table.of(dict.fromkeys(table(), column)))
    assert frame.matrix().to_dense().shape == (len(design.names), 0)
    assert frame.label(np.empty(0)).isna().tolist() == [True] * len(column)


def test_a_name_keeps_its_source():
    design = design_of("y ~ I(x * factor * pi)", env={"factor": 2})
    assert design.apply(Table.of({"x": 1, "factor": 9, "pi": 9})).values[0] == 2 * np.pi
    with pytest.raises(GlmliteError, match="no column 'T'"):
        design_of("y ~ T", table().assign(T=1.0)).apply(Table.of({"x": 1}))


def test_observed_rows_have_a_response_weights_and_offset():
    design = design_of("f ~ x + offset(z)", weights="k", offset="2 * x")
    assert set(design.columns_read) == {"f", "x", "z", "k"}
    frame = design.apply(Table.of({"f": ["hi"], "x": 1, "z": 5, "k": 3}), observed=True)
    assert (frame.response.codes, frame.weights, frame.offset) == (1, 3, 7)
    assert design.apply(Table.of({"f": ["hi"], "x": 1, "z": 5}), observed=True).weights is None


def test_times_are_counted_in_the_unit_of_the_fit():
    design = design_of("~ day", {"day": np.array(["2020-01-01", "2020-02-01"], "M8[D]")})
    for day in (pd.Timestamp("1970-01-11"), "1970-01-11"):
        assert design.apply(Table.of({"day": day})).values[0] == 10


@pytest.mark.parametrize(
    ("right", "new", "message"),
    [
        ("g", {"g": "c"}, "In g: the fit did not see 'c'.*Did you mean 'C'"),
        ("as.numeric(o)", {"o": "XL"}, "did not see 'XL'"),
        ("factor(k)", {"k": 3}, r"factor\(k\).*'3'"),
        ("ok", {"ok": 1}, "did not see '1'"),
        ("x", {"x": "high"}, "x was numbers at the fit"),
        ("x", {"x": True}, "x was numbers at the fit"),
    ],
)
def test_strange_rows_are_refused(right, new, message):
    with pytest.raises(GlmliteError, match=message):
        design_of(f"y ~ {right}").apply(Table.of(new))


def test_an_array_offset_says_nothing_about_new_rows():
    with pytest.raises(GlmliteError, match="offset was an array"):
        design_of("y ~ x", offset=np.ones(60)).apply(Table.of({"x": 1}))


@pytest.mark.parametrize(
    ("formula", "learns"),
    [
        ("y ~ log(x) * g + factor(k) + cut(z, c(-9, 0, 9)) + I(x / max(1, 2))", False),
        ("y ~ poly(x, 2) * g + scale(z)", False),
        ("y ~ 0 + poly(x, 2, raw = TRUE):g", False),
        ("y ~ 0 + poly(x, 2)", True),
        ("y ~ scale(x):z", True),
        ("y ~ poly(pmin(x, median(x)), 2)", True),
        ("y ~ ns(x, 3)", True),
        ("y ~ cut(x, 3)", True),
        ("y ~ as.numeric(factor(k))", True),
        ("scale(y) ~ x", True),
        ("y ~ x + offset(z - mean(z))", True),
    ],
)
def test_whether_a_fold_must_learn_again(formula, learns):
    assert design_of(formula).learns is learns
