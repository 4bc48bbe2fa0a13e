"""One table, and a model of each kind on it, as glmlite and as R spell it."""

import numpy as np
import pandas as pd
import pytest

from glmlite import Gamma, GlmliteWarning, binomial, glm, glm_nb, lm, multinom, polr


def table(size=90, seed=1):
    random = np.random.default_rng(seed)
    x, z, u = random.normal(size=(3, size)).round(3)
    g = np.resize(["a", "b", "c"], size)
    eta = 0.7 * x - 0.4 * z + 0.5 * (g == "b")
    trials = random.integers(2, 9, size)
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "u": u,
            "g": g,
            "w": random.integers(1, 4, size),
            "t": random.uniform(1, 3, size).round(2),
            "y": (eta + random.normal(size=size)).round(3),
            "won": (eta + random.logistic(size=size) > 0).astype(int),
            "n": trials,
            "k": random.binomial(trials, 1 / (1 + np.exp(-eta))),
            "count": random.negative_binomial(2, 2 / (2 + 4 * np.exp(eta))),
            "amount": random.gamma(5, np.exp(eta / 3)).round(3),
            "grade": pd.qcut(eta + random.logistic(size=size), 3, ["low", "middle", "high"]),
        }
    )


D = table()
SEPARATED = pd.DataFrame(
    {"y": [0, 1, 0, 1, 1, 1, 1, 0, 1, 0], "g": list("aaaabbbaaa"), "x": [1, 2, 3, 4, 5, 6, 7, 2.5, 0.5, 4.5]}
)

GLMS = {
    "logit": ("won ~ x + z + g", {}, "binomial"),
    "probit": ("cbind(k, n - k) ~ x * g", {"family": binomial("probit")}, 'binomial("probit")'),
    "poisson": ("count ~ x + g + offset(log(t))", {"family": "poisson"}, "poisson"),
    "quasi": ("count ~ x + z + g", {"family": "quasipoisson", "weights": "w"}, "quasipoisson, weights = w"),
    "gamma": ("amount ~ x + g", {"family": Gamma("log"), "subset": "z < 1"}, 'Gamma("log"), subset = z < 1'),
    "gaussian": ("y ~ x + z + g", {}, "gaussian"),
    "aliased": ("won ~ x + z + I(x + z) + g", {}, "binomial"),
    "no intercept": ("won ~ x + z - 1", {}, "binomial"),
}
LMS = {"lm": ("y ~ x + z + g", {}, ""), "weighted lm": ("y ~ x * g + z", {"weights": "w"}, ", weights = w")}
OTHERS = {
    "glm_nb": (glm_nb, "count ~ x + g", "MASS::glm.nb({}, d)"),
    "multinom": (multinom, "grade ~ x + g", "nnet::multinom({}, d, reltol = 1e-15, maxit = 1000, Hess = TRUE)"),
    "polr": (polr, "grade ~ x + g", "MASS::polr({}, d, Hess = TRUE, control = list(reltol = 1e-15))"),
}
LINEAR = [*GLMS, *LMS]
EVERY = [*LINEAR, *OTHERS]


def model(name, data=D):
    """The fit, and the R code that leaves the same in `fit`."""
    if name in OTHERS:
        function, formula, code = OTHERS[name]
        return function(formula, data), f"fit <- {code.format(formula)};"
    formula, keywords, code = (GLMS | LMS)[name]
    if name in LMS:
        return lm(formula, data, **keywords), f"fit <- lm({formula}, d{code});"
    return glm(formula, data, **keywords), f"fit <- glm({formula}, data = d, family = {code});"


def separated():
    with pytest.warns(GlmliteWarning, match="separated"):
        return glm("y ~ x + g", SEPARATED)


def close(actual, expected, rtol=1e-6):
    expected = np.asarray(expected, float)
    floor = 1e-3 * rtol * np.abs(expected[np.isfinite(expected)]).max(initial=0)
    np.testing.assert_allclose(np.asarray(actual, float).reshape(expected.shape), expected, rtol, floor)
