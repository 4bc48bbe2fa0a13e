"""Newton's method with backtracking, for any deviance that has a score and an information matrix."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from glmlite.arrays import Floats
from glmlite.solvers.factor import cholesky

BUDGET = 200
STEP_LENGTHS = (*(0.5**k for k in range(12)), *(0.1**k for k in range(4, 40)))


class Quadratic(NamedTuple):
    """A deviance, with the slope and the negated curvature of its log-likelihood."""

    deviance: float
    score: Floats
    information: Floats


type Objective = Callable[[Floats], Quadratic]


class Summit(NamedTuple):
    point: Floats
    step: Floats  # the last one
    deviance: float
    information: Floats  # just before the last step
    iterations: int
    converged: bool


def newton_step(at: Quadratic) -> Floats:
    """The Newton step or, where the information is not positive definite, one that still goes uphill."""
    if factor := cholesky(at.information):
        return factor.solve(at.score)
    if not np.isfinite(at.information).all():
        return np.full(len(at.score), np.nan)
    diagonal = np.abs(at.information.diagonal())
    diagonal[diagonal == 0] = 1
    for ridge in (1e-12, 1e-10, 1e-8):
        if factor := cholesky(at.information + np.diag(ridge * diagonal)):
            return factor.solve(at.score)
    # It is indefinite beyond rounding. A ridge big enough to mend that would shrink the step to a crawl.
    scale = np.sqrt(diagonal)
    curvatures, axes = np.linalg.eigh(at.information / scale / scale[:, None])
    return np.asarray(axes @ (at.score / scale @ axes / np.maximum(np.abs(curvatures), 1e-8)) / scale)


def newton(objective: Objective, start: Floats, *, budget: int = BUDGET, floor: float = 0.0) -> Summit:
    """Climb from `start`. A gain is negligible beside the deviance plus `floor`; an invalid point's deviance is NaN."""
    point, here, step = start, objective(start), np.zeros_like(start)
    for iteration in range(1, budget + 1):
        step = newton_step(here)
        gain, size = float(step @ here.score), abs(float(point @ here.information @ point))
        if not np.isfinite(gain + here.deviance):
            break
        if gain <= 1e-14 * (abs(here.deviance) + floor) + 1e-24 * size:
            return Summit(point + step, step, here.deviance, here.information, iteration, True)
        noise = 1e-14 * abs(here.deviance) + 1e-17 * size
        for length in STEP_LENGTHS:
            there = objective(point + length * step)
            # Rounding can hide a small gain in the deviance, but not in the slope.
            flatter = gain < 1e3 * noise and length == 1 and abs(step @ there.score) < gain / 2
            if there.deviance < here.deviance - 1e-4 * length * gain or (flatter and np.isfinite(there.deviance)):
                point, here = point + length * step, there
                break
            if length * gain < noise:
                return Summit(point, step, here.deviance, here.information, iteration, gain < 1e3 * noise)
        else:
            break
    return Summit(point, step, here.deviance, here.information, iteration, False)


def restrict(objective: Objective, origin: Floats, basis: Floats) -> Objective:
    """The objective at `origin + coordinates @ basis`."""

    def restricted(coordinates: Floats) -> Quadratic:
        deviance, score, information = objective(origin + coordinates @ basis)
        return Quadratic(deviance, basis @ score, basis @ information @ basis.T)

    return restricted
