"""Absorbing a big factor changes nothing but the time."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from glmlite import glm
from glmlite.solvers import least_squares
from glmlite.solvers.factor import Absorbed
from tests.solvers.problems import TRIALS

pytestmark = pytest.mark.filterwarnings("ignore:The data are separated")

TERMS = [
    "x + firm",
    "0 + firm",
    "firm + x + year",
    "x + firm + size",  # the rest are aliased
    "size + x + firm",
    "industry + firm + x",
    "firm + industry + size + x",
    "x + size + I(2 * size - x) + firm + year",
    "x + firm:half",
    "x * firm",
    "year + x:firm",
]


def panel(seed, n_rows=900):
    random = np.random.RandomState(seed)
    firm = random.randint(120, size=n_rows)
    return pd.DataFrame(
        {
            "firm": pd.Categorical(firm),
            "industry": pd.Categorical(firm % random.choice([4, 15])),
            "size": random.randint(3, size=120)[firm] * 10.0 ** random.randint(-3, 4),
            "year": pd.Categorical(random.randint(14, size=n_rows)),
            "half": random.choice(["a", "b"], n_rows),
            "x": random.randn(n_rows),
            "y": random.poisson(random.choice([0.4, 5]), n_rows),
            "w": random.choice([0, 1, 2.5], n_rows, p=[0.1, 0.6, 0.3]),
        }
    )


@settings(max_examples=30 * TRIALS)
@given(st.sampled_from(TERMS), st.sampled_from(["gaussian", "poisson"]), st.integers(0, 10_000))
def test_it_agrees_with_the_whole_triangle(terms, family, seed):
    absorbed = glm(f"y ~ {terms}", panel(seed), family, weights="w")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(least_squares, "FEWEST_ABSORBED", np.inf)
        plain = glm(f"y ~ {terms}", panel(seed), family, weights="w")
    assert (absorbed.separated, absorbed.rank) == (plain.separated, plain.rank)
    assert_array_equal(absorbed.coef.isna(), plain.coef.isna())
    finite = np.isfinite(plain.coef)
    assert_allclose(absorbed.se, plain.se, rtol=1e-5)
    assert (np.abs(absorbed.coef - plain.coef) < 1e-6 * plain.se)[finite].all()
    assert absorbed.deviance == pytest.approx(plain.deviance, rel=1e-9)


@pytest.mark.parametrize("terms", ["x + firm", "size + industry + firm + x"])
def test_no_square_matrix_is_made_until_it_is_needed(terms):
    fit = glm(f"y ~ {terms}", panel(0), "poisson")
    errors = fit.summary().coefficients["Std. Error"]
    assert isinstance(fit.estimate.factor, Absorbed)
    assert "upper" not in vars(fit.estimate.factor)
    assert_allclose(np.sqrt(np.diag(pickle.loads(pickle.dumps(fit)).vcov().loc[errors.index, errors.index])), errors)
