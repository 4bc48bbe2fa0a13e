"""Fits of several blocks spare a pass where that costs no digits that matter."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from glmlite import glm, lm, logistic

N_ROWS = 70_000


@pytest.fixture(scope="module")
def rows():
    """`x` is whole, so that shifting it rounds nothing."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "x": rng.integers(-9, 10, N_ROWS),
            "z": rng.normal(size=N_ROWS),
            "error": rng.normal(size=N_ROWS),
            "chance": rng.random(N_ROWS),
            "w": rng.uniform(0.5, 2, N_ROWS),
        }
    )


@pytest.mark.parametrize("shift", [0, 20, 2_000, 1e7])
@pytest.mark.parametrize(("mean", "noise"), [(0, 1), (30, 1), (1e4, 1), (0, 1e-4)])
def test_least_squares_agrees_with_a_qr_of_centred_columns(rows, shift, mean, noise):
    y = rows.x / 5 - rows.z + noise * rows.error
    root = np.sqrt(rows.w.to_numpy())
    exact, squares, *_ = np.linalg.lstsq(np.c_[root, root * rows.x, root * rows.z], root * y, rcond=None)
    fit = lm("y ~ x + z", rows.assign(x=rows.x + shift, y=y + mean), weights="w")
    assert_allclose([*fit.coef.iloc[1:], fit.deviance], [*exact[1:], *squares], rtol=1e-7 if shift > 1e6 else 1e-10)


@pytest.mark.parametrize("shift", [2_000, 20_000, 1e7])
def test_shifting_a_column_changes_only_a_glms_intercept(rows, shift):
    rows = rows.assign(y=rows.chance < logistic(rows.x / 5 - rows.z))
    centred, shifted = glm("y ~ x + z", rows), glm("y ~ x + z", rows.assign(x=rows.x + shift))
    assert shifted.iterations == centred.iterations
    assert_allclose(shifted.coef.iloc[1:], centred.coef.iloc[1:], rtol=1e-9)
    assert_allclose(shifted.se.iloc[1:], centred.se.iloc[1:], rtol=3e-8)


def test_a_design_that_is_stored_late_ignores_changes_to_the_table(rows):
    table = rows.copy()
    fit = lm("error ~ x + z", table)
    table.loc[:, "z"] = 0.0
    assert fit.residuals().equals(lm("error ~ x + z", rows).residuals())
