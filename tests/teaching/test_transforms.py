import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glmlite import GlmliteError, logistic, logit, odds, softmax


@given(st.floats(-700, 15))
def test_logit_undoes_logistic(x):
    assert logit(logistic(x)) == pytest.approx(x, abs=1e-8)
    assert np.log(odds(logistic(x))) == pytest.approx(x, abs=1e-8)


def test_the_ends_are_exact_and_quiet():
    assert logistic([-800, 800]).tolist() == [0, 1]
    assert logit([0, 1]).tolist() == [-np.inf, np.inf]
    assert odds([0, 0.2, 1]).tolist() == [0, 0.25, np.inf]
    assert softmax([1000, 1000, -np.inf]).tolist() == [0.5, 0.5, 0]
    assert softmax([0, np.inf]).tolist() == [0, 1]


def test_labels_and_gaps_are_kept():
    p = pd.Series([0.5, None], ["a", "b"], dtype="Float64", name="p")
    pd.testing.assert_series_equal(logit(p), pd.Series([0, np.nan], ["a", "b"], name="p"))
    scores = pd.DataFrame({"a": [0, 0], "b": [0, np.log(3)]}, [5, 6])
    pd.testing.assert_frame_equal(softmax(scores), pd.DataFrame({"a": [0.5, 0.25], "b": [0.5, 0.75]}, [5, 6]))
    assert type(odds(0.5)) is float


@pytest.mark.parametrize(
    ("function", "x", "message"),
    [(logit, [0.5, 20], "not 20"), (odds, -1, "not -1"), (logistic, "a", "takes numbers"), (softmax, 2, "each class")],
)
def test_bad_input_is_named(function, x, message):
    with pytest.raises(GlmliteError, match=message):
        function(x)
