"""Fits of many blocks take routes that small fits do not, and must reach the same numbers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from glmlite import glm, lm

rng, n = np.random.default_rng(0), 70_000
d = pd.DataFrame({"x": rng.normal(size=n), "year": rng.integers(2000, 2020, n), "w": rng.random(n)})
d["g"] = pd.Categorical(rng.integers(30, size=n))
d["y"] = rng.binomial(1, 1 / (1 + np.exp(-d.x - (d.year - 2010) ** 2 / 100)))


@pytest.mark.parametrize("model", [glm, lm])
@pytest.mark.parametrize("others", ["x", "g + x", "g + x + I(2 * x)"])
def test_a_year_and_its_square_fit_as_if_centred(model, others):
    raw = model(f"y ~ year + {others} + I(year^2)", d, weights="ceiling(3 * w)")
    centred = model(f"y ~ I(year - 2010) + {others} + I((year - 2010)^2)", d, weights="ceiling(3 * w)")
    assert (raw.iterations, raw.rank) == (centred.iterations, centred.rank)
    assert_allclose(raw.coef.iloc[2:], centred.coef.iloc[2:], rtol=1e-8, atol=1e-10)
    assert_allclose(raw.se.iloc[2:], centred.se.iloc[2:], rtol=1e-9)
    assert_allclose(raw.hatvalues(), centred.hatvalues(), rtol=1e-4)
    assert raw.deviance == pytest.approx(centred.deviance, rel=1e-11)


def test_a_nearly_aliased_column_is_dropped_at_each_functions_own_tolerance():
    formula = "y ~ x + I(x + 5e-8 * w)"
    assert (lm(formula, d).rank, glm(formula, d).rank) == (2, 3)
