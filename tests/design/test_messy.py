"""What untidy files leave in a frame."""

import io
import re

import pandas as pd
import pytest

from glmlite.design import FrameOptions, Table, build_frame, model_matrix
from glmlite.errors import GlmliteError, GlmliteWarning


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (["4", "6", "?"], ["'?'", "na_values"]),
        (["1.5", "2.5", "n.a.", "-"], ["'n.a.'", "'-'"]),
        (["1.5", "2.5", "3.5", "oops"], ["'oops'"]),
        (["1,5", "2,25", "3"], ["'1,5'", "decimal"]),
        (["1.200,50", "729,53"], ["'729,53'", "thousands"]),
        (["$1,200", "$300", "($45.10)"], ["'$300'", "Remove the signs"]),
        (["12.5%", "13.25 %"], ["'12.5%'"]),
        (["１２", "３４.５"], ["NFKC"]),
        (["1", "2", "v"], ["repeat the header"]),
        (["Yes", "No", "yes"], ["'yes', 'Yes'", "letter case"]),
        (["Yes", "No", "Yes "], ["'Yes', 'Yes '"]),
        (["Zoë", "Al", "Zoe\u0308"], ["Unicode", "normalize"]),
        (["2024-01-31", "2024-02-01 10:30:00"], ["to_datetime"]),
        (["31/01/2024", "1/2/24", "3 Feb 2024", "?"], ["to_datetime"]),
    ],
)
def test_messy_text_is_refused_unless_it_is_meant(values, words):
    for formula in ("~ v", "v ~ 1"):
        with pytest.raises(GlmliteError, match=r"'v'.*factor\(v\)") as error:
            model_matrix(formula, {"v": values})
        assert [word for word in words if word not in str(error.value)] == []
    assert model_matrix("~ factor(v)", {"v": values}).shape[1] == len(values)
    assert model_matrix("~ v", {"v": pd.Categorical(values)}).shape[1] == len(values)


@pytest.mark.parametrize(
    "values",
    [["1", "2", "3"], ["0", "1", "2", "3+"], ["10%", "20%"], ["<25", "25-29", ">35"], ["a", "b", "?"], ["1", "x"]],
)
def test_ordinary_labels_are_a_factor(values):
    assert model_matrix("~ v", {"v": values}).shape[1] == len(values)


def test_uneven_labels_inside_an_expression():
    data = {"v": ["Yes", "no", "yes "]}
    with pytest.raises(GlmliteError, match="letter case"):
        model_matrix('~ I(v == "Yes")', data)
    assert model_matrix("~ trimws(tolower(v))", data).iloc[:, 1].tolist() == [1, 0, 1]


def test_numbers_left_as_text_in_arithmetic():
    data = {"v": ["1", "?", "3"]}
    with pytest.raises(GlmliteError, match=r"log\(v\).*'\?'"):
        model_matrix("~ log(v)", data)
    with pytest.warns(GlmliteWarning, match=r"'\?'"):
        assert model_matrix("~ as.numeric(v)", data).iloc[:, 1].tolist() == [1, 3]


@pytest.mark.parametrize(
    ("csv", "advice"),
    [
        ("y, x\n1,2\n", "' x'"),
        ("y,X\n1,2\n", "Did you mean 'X'"),
        ("y;x\n1;2\n", 'sep=";"'),
        ("y\tx\n1\t2\n", r'sep="\t"'),
        ("Survey of 2024\ny,x\n1,2\n", "skiprows"),
        ("Survey of 2024,\n,\ny,x\n1,2\n", "skiprows"),
        ("y,x,\n1,,\n2,,\n", "x is missing in 2"),
    ],
)
def test_a_misread_header_is_explained(csv, advice):
    with pytest.raises(GlmliteError, match=re.escape(advice)):
        model_matrix("y ~ x", pd.read_csv(io.StringIO(csv)))


def test_empty_rows_are_dropped_and_counted():
    data = pd.read_csv(io.StringIO("y,g,ok\n1,a,True\n,,\n2,b,False\n,,\n"))
    frame = build_frame("y ~ .", Table.of(data), FrameOptions())
    assert (frame.n_rows, frame.n_missing, frame.design.names) == (2, 2, ("(Intercept)", "gb", "okTRUE"))
