"""Seeded tables: numbers x1, x2, ..., factors f1, f2, ..., and a response y that depends on them."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, softmax

N_CLASSES = 5


def _classes(rng, eta):
    chances = softmax(np.outer(eta, np.linspace(0, 1.5, N_CLASSES)), axis=1)
    return pd.Categorical((rng.random((len(eta), 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1))


RESPONSES = {
    "logit": lambda rng, eta: rng.binomial(1, expit(eta - 1)),
    "probit": lambda rng, eta: rng.binomial(1, ndtr(eta - 0.5)),
    "cloglog": lambda rng, eta: rng.binomial(1, -np.expm1(-np.exp(eta / 2 - 1))),
    "poisson": lambda rng, eta: rng.poisson(np.exp(eta / 2)),
    "gaussian": lambda rng, eta: rng.normal(eta),
    "gamma": lambda rng, eta: rng.gamma(2, np.exp(eta / 2) / 2),
    "tweedie": lambda rng, eta: rng.gamma(rng.poisson(2 * np.exp(eta / 4)), np.exp(eta / 4) / 2),
    "overdispersed": lambda rng, eta: rng.poisson(rng.gamma(2, np.exp(eta / 2 + 1) / 2)),
    "classes": _classes,
    "ordered": lambda rng, eta: pd.Categorical(np.digitize(rng.logistic(eta), [-1.5, -0.5, 0.5, 1.5]), ordered=True),
}


def simulate(n_rows, n_numeric, levels=(), response="logit", *, n_idle=0):
    """The last `n_idle` numeric columns have no effect."""
    rng = np.random.default_rng(0)
    numeric = rng.standard_normal((n_numeric, n_rows))
    slopes = rng.choice([-0.8, 0.8], n_numeric) / np.sqrt(n_numeric)
    slopes[0], slopes[n_numeric - n_idle :] = 0.5, 0
    eta = slopes @ numeric
    data = pd.DataFrame(numeric.T, columns=[f"x{j + 1}" for j in range(n_numeric)], copy=False)
    factors = {}
    for j, count in enumerate(levels):
        codes = rng.integers(count, size=n_rows)
        eta += rng.normal(0, 0.3, count)[codes]
        factors[f"f{j + 1}"] = pd.Categorical.from_codes(codes, [f"level{k:04}" for k in range(count)])
    return data.assign(**factors, y=RESPONSES[response](rng, eta))


def formula_for(n_numeric, n_factors=0):
    return "y ~ " + " + ".join([*(f"x{j + 1}" for j in range(n_numeric)), *(f"f{j + 1}" for j in range(n_factors))])


def with_weights_and_exposure(data):
    rng = np.random.default_rng(1)
    return data.assign(w=rng.integers(1, 5, len(data)), log_exposure=rng.normal(0, 0.1, len(data)))


def with_text(data):
    return data.astype(dict.fromkeys(data.select_dtypes("category"), str))


def with_gaps(data):
    rng = np.random.default_rng(1)
    return data.assign(**{name: data[name].mask(rng.random(len(data)) < 0.03) for name in ("x1", "x2", "x3")})


def with_years(data):
    """A column far from zero makes the design ill-conditioned."""
    return data.assign(x2=np.round(2010 + 6 * data.x2))


def with_separation(data):
    """One level has no successes."""
    return data.assign(y=data.y.mask(data.f2 == "level0003", 0))
