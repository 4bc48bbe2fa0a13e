"""The rows, weights and offsets of a frame, its blocks, and its checks."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from glmlite.design import FrameOptions, Table, build_frame, model_matrix
from glmlite.errors import GlmliteError, GlmliteWarning
from tests.design.samples import table

SMALL = pd.DataFrame(
    {"y": [1, 2, 3, 4, 5], "x": [1, np.nan, 0, 4, 5], "g": list("abacc"), "w": [5, 4, 3, 2, 1]}, index=list("pqrst")
)


def frame_of(formula, data=SMALL, **options):
    snapshot = Table.of(data)
    return build_frame(formula, snapshot, FrameOptions(**options).settled(snapshot))


@pytest.mark.parametrize(
    ("subset", "labels", "n_missing"),
    [
        ("w < 5", "rst", 1),
        ("x > 1", "st", 1),
        ("c(5, 1, 1)", "tpp", 0),
        ("-(1:3)", "st", 0),
        ([4, 0, 0], "tpp", 0),
        (range(3), "pr", 1),
        (slice(3, None), "st", 0),
        ([True, False, None, True, False], "ps", 1),
        ((SMALL.w > 2)[::-1], "pr", 1),
    ],
)
def test_subsets(subset, labels, n_missing):
    frame = frame_of("y ~ x", subset=subset)
    assert ("".join(frame.index), frame.n_missing) == (labels, n_missing)
    assert_array_equal(frame.response, SMALL.y[list(labels)])
    assert_array_equal(frame.matrix().dense[1], frame.values[0])


def test_a_subset_may_read_a_removed_factor():
    assert frame_of("y ~ x + o - o", table(), subset="o > 'S'").n_rows == 40


def test_weights_and_offsets_follow_the_rows():
    frame = frame_of("y ~ x + offset(w) + offset(2 * y)", weights=SMALL.w.sort_values(), offset=[1, 1, 1, None, 1])
    assert (frame.weights.tolist(), frame.offset.tolist()) == ([5, 3, 1], [8, 10, 12])
    assert frame.describe_row(1) == "row 3 (index 'r')"


def test_settled_options_are_a_snapshot_and_can_be_resampled():
    snapshot, weights, z = Table.of(SMALL), np.arange(5.0), np.arange(5.0)
    options = FrameOptions(weights, subset=[0, 2, 4], env={"z": z, "at": [1, 2]}).settled(snapshot)
    weights[:] = z[:] = -1
    positions = np.array([4, 2, 2])
    frame = build_frame("y ~ I(z + sum(at))", snapshot.take(positions), options.take(positions))
    assert (frame.weights.tolist(), frame.values[0].tolist()) == ([4, 2, 2], [7, 5, 5])


def test_labelled_results_are_padded_under_exclude():
    frame = frame_of("y ~ x", na_action="exclude", subset="y < 4")
    assert_array_equal(frame.label(frame.response, "y").loc[["p", "q", "r"]], [1, np.nan, 3])
    assert frame.label(np.eye(2), columns=["a", "b"]).isna().sum().to_dict() == {"a": 1, "b": 1}
    assert frame.label(pd.Categorical(["u", "v"])).cat.codes.tolist() == [0, -1, 1]


def test_a_labelled_result_is_the_users_own():
    frame, values = frame_of("y ~ w"), np.zeros(5)
    result = frame.label(values)
    result.iloc[0], result.index.name = 1.0, "renamed"
    assert (values[0], frame.index.name) == (0, None)


def test_a_response_loses_its_unused_levels_unless_it_is_logical():
    assert frame_of("g ~ x").response.levels == ("a", "c")
    assert frame_of("y > 0 ~ x").response.labels == (False, True)
    assert frame_of("factor(y) ~ x").response.labels == (1, 3, 4, 5)


@given(
    st.integers(0, 54), st.integers(0, 54), st.sampled_from(["x * g + o:poly(z, 2) + m", "big * m + f:big", "x + g:o"])
)
def test_a_block_is_those_rows_of_the_matrix(start, stop, right):
    frame = frame_of(f"y ~ {right}", table())
    whole = frame.matrix().to_dense()
    buffer = np.full((frame.design.layout.n_dense, max(stop - start, 0)), np.nan)
    block = frame.matrix(slice(start, stop), buffer)
    assert block.dense is buffer
    assert_allclose(block.to_dense(), whole[:, start:stop], atol=1e-14)


@pytest.mark.parametrize("contrast", ["contr.treatment", "contr.sum", "contr.SAS"])
def test_a_big_factor_stays_codes(contrast):
    data = {"id": [f"u{i}" for i in range(3000)], "x": np.arange(3000)}
    frame = frame_of("~ id * x", data, contrasts={"id": contrast})
    layout = frame.design.layout
    assert (layout.n_dense, layout.cells, len(frame.design.names)) == (2, (3000, 3000), 6000)
    assert layout.transform.nnz <= 12_000
    assert frame.design.contrasts == {"id": contrast}


@pytest.mark.parametrize(("n_rows", "term"), [(150, "id"), (5000, "id"), (5000, "factor(round(number/2))")])
def test_an_identifier_is_named(n_rows, term):
    data = Table.of({"id": [f"u{i}" for i in range(n_rows)], "number": range(n_rows)})
    with pytest.raises(GlmliteError, match=re.escape(f"term {term} ") + ".*identifier"):
        build_frame(f"~ number + {term}", data, FrameOptions(), max_columns=100)
    assert build_frame(f"~ {term}", data, FrameOptions(subset="number < 50"), max_columns=100).n_rows == 50


def test_python_functions_get_arrays_and_constants():
    def hinge(x, at, labels):
        x -= at
        return np.column_stack([np.maximum(x, 0), labels == "a"])

    X = model_matrix("~ 0 + hinge(w, 3, labels = g) + w", SMALL, env={"hinge": hinge})
    assert X.loc["p"].to_dict() == {"hinge(w, 3, labels = g)1": 2, "hinge(w, 3, labels = g)2": 1, "w": 5}


@pytest.mark.parametrize(
    ("formula", "warning"),
    [("y ~ sqrt(w - 2)", "NaNs produced"), ("y ~ y + w", "right-hand side"), ("y ~ I(w * 1:2)", "recycled")],
)
def test_warnings(formula, warning):
    with pytest.warns(GlmliteWarning, match=warning):
        assert model_matrix(formula, SMALL).shape[1] == 2


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ log(x)", {}, "log(x) is -Inf in row 3 (index 'r'), where x is 0"),
        ("y ~ x", {"na_action": "fail"}, "x is missing in row 2"),
        ("y ~ x", {"na_action": "drop"}, "na_action must be one of"),
        ("y ~ x", {"weights": "w - 2"}, "row 5 (index 't') has the weight -1"),
        ("y ~ x", {"weights": [1, 2]}, "weights= has 2 values"),
        ("y ~ x", {"weights": "g"}, "For weights = g, numbers are needed"),
        ("y ~ x", {"offset": SMALL.w.reset_index(drop=True)}, "lacks the data's row label 'p'"),
        ("y ~ x", {"subset": "y > 9"}, "selects no rows"),
        ("y ~ x", {"subset": [0, 1, 1, 0, 1]}, "only 0 and 1"),
        ("y ~ x", {"subset": pd.Index([1, 2])}, "not labels"),
        ("y ~ x", {"subset": [5]}, "from 0 to 4"),
        ("y ~ x", {"subset": [True]}, "subset has 1 values"),
        ("y ~ g", {"subset": "g == 'c'"}, "only one level, 'c'"),
        ("y ~ x", {"contrasts": {"x": "contr.sum"}}, "only to factors"),
        ("y ~ factor(w)", {"contrasts": {"w": "contr.sum"}}, "'factor(w)'"),
        ("y ~ g", {"contrasts": {"G": "contr.sum"}}, "Did you mean 'g'"),
        ("y ~ g", {"contrasts": {"g": np.eye(2)}}, "2 rows, but 3 levels"),
        ("y ~ I(x - mean(x))", {}, "na.rm = TRUE"),
        ("y ~ poly(x, 2)", {}, "no missing"),
        ("y ~ I(g > 1)", {}, "compared with the text 'a'"),
        ("y ~ I(factor(g) > 'a')", {}, "no order"),
        ("y ~ mean(w)", {}, "mean(w) has 1 value,"),
        ("y ~ I(w * 1:1e9)", {}, "1,000,000,000 values"),
        ("y ~ cut(w, seq(0, 9, 1e-9))", {}, "more than the data's rows"),
        ("y ~ ns(w, dg = 2)", {}, "no argument 'dg'"),
        ("y ~ ns(pmin(w, 2), 3)", {}, "smaller df"),
        ("y ~ np.log(w)", {}, "write log"),
        ("y ~ Q('a b')", {}, "`a b`"),
        ("y ~ poly(w, 2, raw = True)", {}, "write TRUE"),
        ("y ~ C(g, Treatment('b'))", {}, "relevel"),
        ("y ~ f(w)", {"env": {"f": lambda x: x.nothing}}, "raised AttributeError"),
    ],
)
def test_mistakes_are_named(formula, options, message):
    with pytest.raises(GlmliteError, match=re.escape(message)):
        model_matrix(formula, SMALL, **options)
