"""Answers that owe nothing to glmlite: separation by one plain linear program, and maxima in 50 digits."""

import mpmath as mp
import numpy as np
from scipy.linalg import null_space
from scipy.optimize import linprog

DIGITS = 50


def separated_rows(x, sides):
    """The rows i for which some d has sides[i] * x[i] d > 0, with none below 0, and x[j] d = 0 where the side is 0."""
    n, p = x.shape
    x = x / np.abs(x).max(axis=0).clip(1e-300)
    pinned = x[sides == 0]
    margins = np.hstack([-sides[:, None] * x, np.eye(n)])
    solved = linprog(
        np.r_[np.zeros(p), -np.ones(n)],
        margins,
        np.zeros(n),
        np.hstack([pinned, np.zeros((len(pinned), n))]),
        np.zeros(len(pinned)),
        bounds=[(None, None)] * p + [(0, 1)] * n,
        method="highs-ipm",
    )
    return solved.x[p:] > 0.5


def free_columns(x):
    """The coefficients that these rows do not determine."""
    if not len(x):
        return np.ones(x.shape[1], bool)
    return np.abs(null_space(x / np.abs(x).max(axis=0).clip(1e-300))).max(axis=1, initial=0) > 1e-9


def independent_columns(x):
    kept, x = [], x / np.abs(x).max(axis=0, initial=1e-300)
    for j in range(x.shape[1] if len(x) else 0):
        kept += [j] * int(np.linalg.matrix_rank(x[:, [*kept, j]]) > len(kept))
    return kept


# For each link, the mean and its complement.
LINKS = {
    "logit": lambda e: (1 / (1 + mp.exp(-e)), 1 / (1 + mp.exp(e))),
    "probit": lambda e: (mp.ncdf(e), mp.ncdf(-e)),
    "cloglog": lambda e: (-mp.expm1(-mp.exp(min(e, 200))), mp.exp(-mp.exp(min(e, 200)))),
    "cauchit": lambda e: (mp.atan2(1, -e) / mp.pi, mp.atan2(1, e) / mp.pi),
    "log": lambda e: (mp.exp(e), -mp.expm1(e)),
    "identity": lambda e: (e, 1 - e),
    "sqrt": lambda e: (e * abs(e), None),
    "inverse": lambda e: (1 / e, None),
}
DEVIANCES = {
    "binomial": lambda y, mu, rest: -2 * mp.log(mu if y else rest) if mu > 0 and rest > 0 else mp.inf,
    "poisson": lambda y, mu, _: 2 * ((y * mp.log(y / mu) if y else 0) - y + mu) if mu > 0 else mp.inf,
    "Gamma": lambda y, mu, _: 2 * (y / mu - 1 - mp.log(y / mu)) if mu > 0 else mp.inf,
}


@mp.workdps(DIGITS)
def minimum(name, link, x, y, weights, offset, start, barrier=0):
    """The coefficients and the deviance at which Newton's method, with numerical derivatives, comes to rest.

    A `barrier` keeps the means valid on the way to a minimum at their edge.
    """
    rows, h = mp.matrix(x.tolist()), mp.mpf(10) ** -18

    def loss(i, eta):
        mu, rest = LINKS[link](eta)
        deviance = DEVIANCES[name](mp.mpf(y[i]), mu, rest) * weights[i]
        inside = mu * (rest if name == "binomial" else 1)
        return deviance - barrier * mp.log(inside) if barrier and inside > 0 else deviance

    def total(b):
        return mp.fsum(loss(i, eta + offset[i]) for i, eta in enumerate(rows * b))

    b = mp.matrix(list(start))
    here = total(b)
    for _ in range(300):
        near = [[loss(i, eta + offset[i] + k * h) for k in (-1, 0, 1)] for i, eta in enumerate(rows * b)]
        slope = rows.T * mp.matrix([(up - down) / (2 * h) for down, _, up in near])
        curves = [(up - 2 * at + down) / h**2 for down, at, up in near]
        for bends in (curves, [abs(curve) + max(weights) * h for curve in curves]):
            try:
                step = -mp.cholesky_solve(rows.T * (mp.diag(bends) * rows), slope)
                break
            except ValueError, ZeroDivisionError:
                continue
        if -(step.T * slope)[0] < 1e-22 * (abs(here) + min(weights)):
            break
        while not (there := total(b + step)) <= here:
            step /= 2
        b, here = b + step, there
    return np.array(list(b), float), float(here)
