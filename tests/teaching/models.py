"""One table, and a fit to it of every kind that a function of a fit must cope with."""

import warnings
from functools import cache

import numpy as np
import pandas as pd

from glmlite import binomial, glm, glm_nb, lm, multinom, polr, power, quasi, tweedie


def make_table(n=240):
    rng = np.random.default_rng(5)
    d = pd.DataFrame({"x": rng.normal(size=n), "z": rng.uniform(1, 5, n), "w": rng.integers(0, 4, n)})
    d["f"], d["g"] = rng.choice(list("abc"), n), rng.choice(["u", "v"], n)
    d["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 700, n), "D")
    eta = 0.8 * d.x + 0.3 * d.z + 0.7 * (d.f == "b") - 1
    d["y"] = np.where(rng.logistic(eta) > 0, "yes", "no")
    d["hits"] = rng.binomial(6, 1 / (1 + np.exp(-eta)))
    d["n"] = rng.negative_binomial(2, 2 / (2 + np.exp(eta + 1)))
    d["size"] = rng.gamma(8, np.exp(0.2 * eta) / 8)
    d["k"] = pd.cut(rng.logistic(eta), [-99, -0.7, 0.9, 99], labels=["low", "mid", "high"])
    d["gappy"] = d.x.where(np.arange(n) % 9 > 0)
    d["parted"] = (d.y == "yes") | (d.f == "c")
    return d.set_axis(d.index[::-1] + 1000)


D = make_table()

MODELS = {
    "logit": lambda: glm("y ~ x * f + log(z)", D),
    "probit": lambda: glm("y ~ x + z", D, binomial("probit")),
    "cloglog": lambda: glm("y ~ x + z", D, binomial("cloglog")),
    "cauchit": lambda: glm("y ~ x + z", D, binomial("cauchit")),
    "counts": lambda: glm("cbind(hits, 6 - hits) ~ x + z", D),
    "shares": lambda: glm("I(hits / 6) ~ x + z", D, "quasibinomial", weights=np.full(len(D), 6)),
    "weights": lambda: glm("y ~ x + z + g", D, weights="w"),
    "gaps": lambda: glm("y ~ x + z + I(gappy^2)", D, na_action="exclude", subset="z > 1.3"),
    "offset": lambda: glm("n ~ x + offset(log(z))", D, "poisson"),
    "gamma": lambda: glm("size ~ x + z", D, "Gamma"),
    "inverse gaussian": lambda: glm("size ~ x + z", D, "inverse.gaussian"),
    "power": lambda: glm("size ~ x + z", D, quasi(power(1 / 3), "mu")),
    "tweedie": lambda: glm("n ~ x + z", D, tweedie(1.5)),
    "lm": lambda: lm("size ~ poly(x, 2) + z + f + day", D, weights="w", contrasts={"f": "contr.helmert"}),
    "no intercept": lambda: lm("size ~ 0 + f + x + z", D),
    "aliased": lambda: glm("y ~ x + I(2 * x) + z", D),
    "separated": lambda: glm("parted ~ x + z + f", D),
    "wholly separated": lambda: glm("I(x > 0) ~ x + z", D),
    "firth": lambda: glm("parted ~ x + z + f", D, method="firth"),
    "gradient": lambda: glm("y ~ x + z", D, method="gradient"),
    "glm_nb": lambda: glm_nb("n ~ x + z", D),
    "multinom": lambda: multinom("k ~ x + z + f", D, baseline="mid", weights="w"),
    "multinom of counts": lambda: multinom("cbind(hits, n, w + 1) ~ x + z", D),
    "multinom separated": lambda: multinom("k ~ x + z + f", D, subset="f != 'c' | k != 'high'"),
    "polr": lambda: polr("k ~ x + z + g", D),
    "polr probit": lambda: polr("k ~ x + I(2 * x) + z", D, link="probit"),
}


@cache
def fitted(name):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The data are separated")
        return MODELS[name]()
