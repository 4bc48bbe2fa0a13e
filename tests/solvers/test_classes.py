"""Random small multinom and polr fits: the right estimates are infinite, and the score of the others is zero."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from glmlite import multinom, polr
from tests.solvers.oracle import free_columns, separated_rows
from tests.solvers.problems import TRIALS, frame_of, hard_design

pytestmark = pytest.mark.filterwarnings("ignore:The data are separated")
SEEDS = range(25 * TRIALS)


def problem(seed, *, ordered):
    random = np.random.RandomState(seed)
    while True:
        x = hard_design(random)
        signal = x / np.abs(x).mean(axis=0) @ random.randn(x.shape[1], 4) * random.choice([0.3, 1, 3])
        latent = signal + random.gumbel(size=signal.shape)
        seen, y = np.unique(np.digitize(latent[:, 0], [-1, 0, 1]) if ordered else latent.argmax(1), return_inverse=True)
        if len(seen) > 2:
            w = random.choice([np.ones, random.standard_exponential])(len(y)) * random.choice([1, 1, 1e-9, 1e6])
            d, _, terms = frame_of(x, random, y=y, w=w)
            return x, y, w, d, f"y ~ {terms}" + " + I(2 + 0 * x1)" * (seed % 3 == 0)


def check(fit, y, w, margins):
    """Each row of `margins` is a combination of the parameters that some observation wants to be large."""
    infinite = free_columns(margins[~separated_rows(margins, np.ones(len(margins)))])
    determined = ~np.isnan(fit.parameters)
    assert_array_equal(np.isinf(fit.parameters[determined]), infinite)
    assert (fit.standard_errors[determined][~infinite] > 0).all()
    assert_allclose(fit.deviance, -2 * w @ np.log(fit.fitted.to_numpy()[np.arange(len(y)), y]), atol=1e-8 * w.sum())


@pytest.mark.parametrize("seed", SEEDS)
def test_multinom(seed):
    x, y, w, d, formula = problem(seed, ordered=False)
    fit, unit = multinom(formula, d, weights="w"), np.eye(y.max() + 1)
    pairs = [(i, rival) for i in range(len(y)) for rival in range(len(unit)) if rival != y[i]]
    check(fit, y, w, np.array([np.kron(unit[y[i], 1:] - unit[rival, 1:], x[i]) for i, rival in pairs]))
    assert_allclose((unit[y] - fit.fitted.to_numpy()).T * w @ x / (w @ np.abs(x)), 0, atol=1e-8)


@pytest.mark.parametrize("link", ["logit", "probit"])
@pytest.mark.parametrize("seed", SEEDS)
def test_polr(seed, link):
    x, y, w, d, formula = problem(seed, ordered=True)
    fit, unit = polr(formula, d, weights="w", link=link), np.eye(y.max())
    ends = [(i, y[i] - (side < 0), side) for i in range(len(y)) for side in (-1, 1)]
    ends = [(i, cut, side) for i, cut, side in ends if 0 <= cut < len(unit)]
    margins = np.array([side * np.r_[-x[i, 1:], unit[cut]] for i, cut, side in ends])
    check(fit, y, w, margins)

    p, latent = fit.fitted.to_numpy(), stats.logistic if link == "logit" else stats.norm
    tails = np.array([min(p[i, : cut + 1].sum(), p[i, cut + 1 :].sum()) for i, cut, _ in ends])
    pulls = latent.pdf(latent.ppf(tails)) * [w[i] / p[i, y[i]] for i, _, _ in ends]
    assert_allclose(pulls @ margins / np.abs(margins).sum(axis=0) / w.mean(), 0, atol=1e-7)
