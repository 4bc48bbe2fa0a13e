"""Profile-likelihood limits: where the deviance, with one parameter held, has risen by a given amount."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.blocks import Block, Blocks, computing, select_columns
from glmlite.errors import GlmliteError, warn
from glmlite.inference.progress import progress
from glmlite.models import Fit, GlmFit
from glmlite.solvers.batch import climb, survey_of
from glmlite.solvers.newton import newton, restrict

GROUP = 32  # parameters whose limits are sought together
UNREACHABLE = 1e3  # stands in for the distance at a value that no valid model has


@computing()
def profile_limits(fit: Fit, positions: Ints, reach: float) -> Floats:
    """A lower and an upper limit for each of these parameters, at a rise of the dispersion times `reach` squared."""
    limits, values = np.full((len(positions), 2), np.nan), fit.parameters[positions]
    if not fit.dispersion > 0:
        return limits
    finite, blocks = np.flatnonzero(np.isfinite(values)), fit.weighted_blocks
    remaining = fit.likelihood.finite_part(blocks, fit.estimate.direction)
    for start in progress(range(0, len(finite), GROUP), "Profiling"):
        some = finite[start : start + GROUP]
        limits[some] = _by_newton(fit, remaining, positions[some].repeat(2), reach).reshape(-1, 2)
    hard = np.argwhere(np.isnan(limits) & ~np.isnan(values)[:, None])
    for i, side in progress(hard.tolist(), "Profiling"):
        limits[i, side] = _by_bracketing(fit, positions[i], 2 * side - 1, reach)
    if lost := [fit.names[j] for j in positions[np.isnan(limits).any(axis=1) & ~np.isnan(values)]]:
        warn(f"A profile limit is NaN for {', '.join(lost)}: it lies past the edge of the valid means.")
    return limits


def _by_newton(fit: Fit, blocks: Blocks[Block], held: Ints, reach: float) -> Floats:
    """Lower and upper limits in turn. The root of the rise is nearly linear, so Newton's method needs few rounds."""
    estimate, scale = fit.estimate, fit.dispersion
    root, survey = estimate.root, survey_of(fit.likelihood, blocks)
    norms = np.linalg.norm(root[:, held], axis=0)
    axes = (root[:, held] / norms).T
    moves = np.resize([-1, 1], len(held))[:, None] * reach * np.sqrt(scale) * axes @ root
    limits, active = np.full(len(held), np.nan), np.arange(len(held))

    def guide(scores: Floats, climbing: Ints) -> Floats:
        whitened, own = scores @ root.T, axes[active[climbing]]
        return np.asarray((whitened - own * (whitened * own).sum(axis=1, keepdims=True)) @ root)

    tolerance = max(1e-9 * scale, 1e-15 * estimate.deviance)
    for _ in range(8):
        points, deviances, scores = climb(survey, guide, estimate.values + moves, tolerance)
        moves, distances = points - estimate.values, np.sqrt((deviances - estimate.deviance) / scale)
        stretch = 1 + (reach - distances) * distances * scale / -(scores * moves).sum(axis=1)
        moves *= stretch[:, None]
        done = np.abs(stretch - 1) < 1e-4
        limits[active[done]] = (estimate.values + moves)[done, held[active[done]]]
        going = ~done & (stretch > 0.3) & (stretch < 3)
        if not going.any():
            break
        active, moves = active[going], moves[going]
    return limits


def _by_bracketing(fit: Fit, j: int, side: int, reach: float) -> float:
    """One limit, whatever the shape of the profile. An infinite estimate has at most one that is finite."""
    from scipy.optimize import brentq

    value, deviance_at = float(fit.parameters[j]), cache(_held_deviance(fit, j))
    if value == side * np.inf:
        return value

    def excess(at: float) -> float:
        return float(np.sqrt(max(deviance_at(at) - fit.deviance, 0) / fit.dispersion)) - reach

    if np.isfinite(value):
        here, stride = value, float(fit.standard_errors[j])
    else:
        here, stride = 0.0, 1 / _typical_size(fit, j)
        if excess(here) < 1e-3 - reach:  # the others separate the same rows without it
            return side * np.inf
    inside = excess(here) < 0
    for _ in range(16):
        there = here + side * stride * (1 if inside else -1)
        if (excess(there) < 0) != inside:
            limit = float(brentq(excess, here, there, xtol=1e-9 * stride))
            return limit if abs(excess(limit)) < 1e-3 else np.nan
        here, stride = there, 2 * stride
    return side * np.inf if inside else np.nan


def _typical_size(fit: Fit, j: int) -> float:
    """The root mean square of the column that parameter `j` multiplies."""
    norms = fit.estimate.columns.norms / np.sqrt(fit.tally.weight)
    return float(np.abs(fit.likelihood.lift(np.diag(norms))[j, j]))


def _held_deviance(fit: Fit, j: int) -> Callable[[float], float]:
    """The function from a value of parameter `j` to the least deviance that the others then allow."""
    blocks, estimate, others = fit.weighted_blocks, fit.estimate, np.setdiff1d(fit.determined, j)
    unit = np.eye(1, len(estimate.values), j)[0]

    def as_offset(at: float) -> float:
        shifted = blocks.derive(lambda block: replace(block, offset=block.predictor(at * unit)))
        try:
            return fit.solve(select_columns(shifted, others)).deviance
        except GlmliteError:
            return fit.deviance + fit.dispersion * UNREACHABLE**2

    def as_constraint(at: float) -> float:
        # Moving all that are tied to the parameter keeps cut points in order.
        tied = estimate.root[:, j] @ estimate.root
        path = tied / tied[j] if np.isfinite(fit.parameters[j]) else unit
        origin = estimate.values + (at - estimate.values[j]) * path
        held = restrict(fit.likelihood.objective(blocks), origin, np.eye(len(unit))[others])
        found = newton(held, np.zeros(len(others)), floor=1e4).deviance
        return found if np.isfinite(found) else fit.deviance + UNREACHABLE**2

    return as_offset if isinstance(fit, GlmFit) else as_constraint
