"""Profile-likelihood limits: where the deviance, with one parameter held, has risen by a given amount."""

from dataclasses import replace

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.blocks import Block, Blocks, computing, select_columns
from glmlite.errors import GlmliteError, warn
from glmlite.inference.covariance import settled_parameters
from glmlite.inference.progress import progress
from glmlite.models import ClassFit, Fit
from glmlite.solvers.batch import climb, survey_of
from glmlite.solvers.newton import newton, restrict

GROUP = 32  # parameters whose limits are sought together
UNREACHABLE = 1e3  # stands in for the distance at a value that no valid model has


@computing()
def profile_limits(fit: Fit, positions: Ints, reach: float) -> Floats:
    """A lower and an upper limit for each of these parameters, at a rise of the dispersion times `reach` squared."""
    limits, values = np.full((len(positions), 2), np.nan), settled_parameters(fit)[positions]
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

    value, deviance_at = float(fit.parameters[j]), _Held(fit, j).deviance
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
            limit = float(brentq(excess, here, there, xtol=1e-8 * stride))
            return limit if abs(excess(limit)) < 1e-3 else np.nan
        here, stride = there, 2 * stride
    return side * np.inf if inside else np.nan


def _typical_size(fit: Fit, j: int) -> float:
    """The root mean square of the column that parameter `j` multiplies."""
    norms = fit.estimate.columns.norms / np.sqrt(fit.tally.weight)
    return float(np.abs(fit.likelihood.lift(np.diag(norms))[j, j]))


class _Held:
    """The least deviance that the other parameters allow at a value of parameter `j`."""

    def __init__(self, fit: Fit, j: int) -> None:
        self.fit, self.j, estimate = fit, j, fit.estimate
        self.others, self.unit = np.setdiff1d(fit.determined, j), np.eye(1, len(estimate.values), j)[0]
        if estimate.direction is not None and estimate.infinite[j]:
            blocks, self.basis = fit.weighted_blocks, np.eye(len(self.unit))[self.others]
            self.paths = [estimate.direction / estimate.direction[j], self.unit]
        else:
            blocks, root = fit.likelihood.finite_part(fit.weighted_blocks, estimate.direction), estimate.root
            turned = np.linalg.qr(root[:, [j]], mode="complete")[0].T @ root
            # Moving all that are tied to the parameter stays near the profile, and keeps cut points in order.
            self.basis, self.paths = turned[1:], [turned[0] / turned[0, j]]
        self.objective = fit.likelihood.objective(blocks)
        self.points = [estimate.values]
        self.deviances: dict[float, float] = {}

    def deviance(self, at: float) -> float:
        if at not in self.deviances:
            nearest = min(self.points, key=lambda point: abs(point[self.j] - at))
            origins = [nearest + (at - nearest[self.j]) * path for path in self.paths]
            origin = min(origins, key=lambda point: np.nan_to_num(self.objective(point).deviance, nan=np.inf))
            floor = 1e4 * self.fit.dispersion
            summit = newton(
                restrict(self.objective, origin, self.basis), np.zeros(len(self.basis)), budget=60, floor=floor
            )
            if summit.converged:
                self.points.append(origin + summit.point @ self.basis)
            self.deviances[at] = summit.deviance if summit.converged else self._from_afar(at)
        return self.deviances[at]

    def _from_afar(self, at: float) -> float:
        """As a fit of its own would find it, from a start that owes nothing to the estimate."""
        fit, shift = self.fit, at * self.unit
        unreachable = fit.deviance + fit.dispersion * UNREACHABLE**2
        if isinstance(fit, ClassFit):
            origin = np.where(self.unit, at, fit.likelihood.start(fit.weighted_blocks))
            held = restrict(fit.likelihood.objective(fit.weighted_blocks), origin, np.eye(len(origin))[self.others])
            reached = newton(held, np.zeros(len(self.others)), floor=1e4).deviance
            return reached if np.isfinite(reached) else unreachable
        shifted = fit.weighted_blocks.derive(lambda block: replace(block, offset=block.predictor(shift)))
        try:
            return fit.solve(select_columns(shifted, self.others)).deviance
        except GlmliteError:
            return unreachable
