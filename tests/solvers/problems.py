"""Random small problems. `RandomState` gives the same numbers in every version of NumPy, as recorded answers need."""

import os

import numpy as np
import pandas as pd
from scipy import special

import glmlite

# GLMLITE_TRIALS=20 makes each random test twenty times as long.
TRIALS = int(os.environ.get("GLMLITE_TRIALS", 1))

MEANS = {
    "logit": special.expit,
    "probit": special.ndtr,
    "cloglog": lambda eta: -np.expm1(-np.exp(eta)),
    "cauchit": lambda eta: np.arctan2(1, -eta) / np.pi,
    "log": np.exp,
    "identity": lambda eta: eta,
    "sqrt": np.square,
    "inverse": lambda eta: 1 / eta,
    "1/mu^2": lambda eta: eta**-0.5,
}


def ordinary(family, seed):
    """Well-behaved rows for `y ~ x + z + g`, with weights `w` and an offset `o`."""
    random = np.random.RandomState(seed)
    n = random.randint(60, 200)
    d = pd.DataFrame({"x": random.randn(n), "z": 50 + 10 * random.rand(n), "g": random.choice(list("abc"), n)})
    d["w"] = random.randint(1, 5, n) if seed % 2 else 1
    d["o"] = random.rand(n) / 100 * (seed % 3 == 0)
    signal = np.tanh(0.5 * d.x + 0.05 * (d.z - 55) + 0.4 * (d.g == "b"))
    if family.is_binomial:
        d["w"] = d.w * (1 if family.link.power is None and not family.has_edge else 20)
        d["y"] = random.binomial(d.w, 0.4 + 0.2 * signal) / d.w
    elif family.name.lower().endswith(("poisson", ")")):
        d["y"] = random.poisson(random.gamma(20, (12 + 5 * signal) / 20))
    else:
        d["y"] = random.gamma(12, (3 + signal) / 12)
    return d


def hard_design(random):
    """An intercept and a few columns that are heavy-tailed, tied, sparse or far from zero."""
    n, p = random.choice([6, 10, 15, 25, 40]), random.randint(1, 5)
    kinds = [
        lambda: random.randn(n),
        lambda: random.standard_cauchy(n).round(3),
        lambda: random.randint(0, 4, n).astype(float),
        lambda: (random.rand(n) < 0.2).astype(float),
        lambda: random.lognormal(0, 2, n).round(3),
    ]
    x = np.column_stack([np.ones(n), *(kinds[random.randint(len(kinds))]() for _ in range(p))])
    return x if np.linalg.matrix_rank(x) == p + 1 else hard_design(random)


def hard(name, link, seed):
    """A design, a response, weights and an offset that often defeat Fisher scoring or are separated."""
    random = np.random.RandomState(seed)
    x = hard_design(random)
    n, p = x.shape
    signal = x @ (random.randn(p) / np.abs(x).mean(axis=0)) * random.choice([0.3, 1, 3])
    weights = random.choice([np.ones, lambda n: random.randint(1, 50, n).astype(float), random.standard_exponential])(n)
    offset = random.randn(n) * random.choice([0, 0, 0, 3]) * (link not in ("identity", "sqrt", "inverse"))
    if name == "binomial":
        y = random.rand(n) < special.expit(signal + offset)
    else:
        mu = np.exp(np.clip(signal + offset, -5, 8))
        y = random.poisson(mu) if name == "poisson" else random.gamma(random.choice([0.5, 3]), mu)
    return x, y.astype(float), weights * random.choice([1, 1, 1, 1e-9, 1e6]), offset


def frame_of(x, random, **others):
    """The design as a frame, each column in units of its own; those units; and the formula's right-hand side."""
    units = np.array([1, *10.0 ** random.choice([0, 0, -6, 8], x.shape[1] - 1)])
    columns = {f"x{j}": x[:, j] * units[j] for j in range(1, x.shape[1])}
    return pd.DataFrame(columns | others), units, " + ".join(columns)


def family_of(name, link):
    return getattr(glmlite, name)(link)
