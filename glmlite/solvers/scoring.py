"""Fisher scoring from R's start to R's stopping rule, and a verdict on where that led."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from glmlite.arrays import Floats
from glmlite.blocks import Block, Blocks
from glmlite.families import Family, Local
from glmlite.solvers.estimate import Control, Estimate, Iterate
from glmlite.solvers.factor import Factor
from glmlite.solvers.least_squares import DENSE_RCOND, least_squares

EPSILON, MAXIT = 1e-8, 25
# Each step mends the last one's rounding, and the standard errors are no nearer their limit than EPSILON. So on many
# rows, where more digits would double the time, Cholesky is trusted this far.
LARGE_FIT_RCOND = 1e-8


class Scored(NamedTuple):
    estimate: Estimate
    step: Floats  # the last one
    settled: bool  # the deviance is at its minimum
    drift: float  # of the last step; see `drift`


class Pass(NamedTuple):
    """One visit to the rows. The last needs no Gram matrix, and only the last needs the drift."""

    deviance: float
    score: Floats
    gram: Floats | None
    drift: float = 0.0
    weight: float = 0.0

    def combine(self, other: Pass) -> Pass:
        gram = None if self.gram is None or other.gram is None else self.gram + other.gram
        drift = max(self.drift, other.drift)
        return Pass(self.deviance + other.deviance, self.score + other.score, gram, drift, self.weight + other.weight)


def starting_predictor(family: Family, block: Block) -> Floats:
    if block.binary and block.weights is None:
        low, high = family.link.link(family.starting_means(np.array([0.0, 1.0]), None))
        if np.isfinite(low):
            return np.asarray(low + (high - low) * block.y)
    return family.link.link(family.starting_means(block.y, block.weights if block.trials is None else block.trials))


def locate(family: Family, block: Block, values: Floats | None) -> Local:
    """The rows' likelihood at these coefficients or, with None, at the starting means."""
    if values is not None:
        return family.at(block.y, block.predictor(values), binary=block.binary)
    eta = starting_predictor(family, block)
    local = family.at(block.y, eta, binary=block.binary)
    # With no coefficients yet to add a step to, the first regression is of the whole adjusted response.
    return local._replace(score=local.score + local.weight * (eta if block.offset is None else eta - block.offset))


def weighing(family: Family, values: Floats | None, block: Block) -> tuple[Floats, Floats]:
    local = locate(family, block, values)
    return block.weigh(local.weight), block.weigh(local.score)


def drift(family: Family, block: Block, local: Local, step: Floats) -> float:
    """The most that `step` moves a row towards a mean that it can never reach, in working residuals.

    For a full step, a drift under 1 proves that the maximum is finite.
    """
    sides = family.sides(block.y)
    if not sides.any():
        return 0.0
    reach = np.abs(local.weight / local.score)
    if family.link.power is None:
        np.maximum(reach, 1, out=reach)
    return float(np.fmax.reduce(block.x.dot(step) * sides * reach, initial=0.0))


def visit(
    blocks: Blocks[Block], family: Family, values: Floats | None, *, gram: bool = True, step: Floats | None = None
) -> Pass:
    def add_up(block: Block) -> Pass:
        local = locate(family, block, values)
        deviance, score = block.total(local.deviance), block.x.sums(block.weigh(local.score))
        packed = block.x.gram(block.weigh(local.weight)) if gram else None
        if step is None:
            return Pass(deviance, score, packed)
        return Pass(deviance, score, packed, drift(family, block, local, step), block.total(local.weight))

    return blocks.total(add_up, Pass.combine)


def fisher_scoring(
    blocks: Blocks[Block],
    family: Family,
    control: Control,
    start: Floats | None,
    enough: Callable[[Scored], bool] = lambda _: False,
) -> Scored | None:
    """R's iteration, until it converges or is `enough`; None where it breaks down."""
    epsilon, maxit = control.epsilon or EPSILON, control.maxit or MAXIT
    values, here = start, visit(blocks, family, start)
    if not np.isfinite(here.deviance):
        return None
    path = [Iterate(start, here.deviance)]
    columns: Factor | None = None
    for _ in range(maxit):
        if columns and family.has_constant_weights and columns.conditioned:
            factor, step = columns, columns.solve(here.score)
        else:
            here = here if here.gram is not None else visit(blocks, family, values)
            assert here.gram is not None
            if not np.isfinite(here.score.sum() + here.gram.sum()):
                return None
            factor, step = least_squares(
                blocks,
                partial(weighing, family, values),
                sums=(here.gram, here.score),
                columns=columns.kept if columns else None,
                tolerance=control.tolerance,
                rcond=DENSE_RCOND if blocks.is_small else LARGE_FIT_RCOND,
            )
            if columns and factor.rank < columns.rank:  # some rows' weights have vanished
                break
        if columns is None and values is not None and len(factor.null):
            values = values - np.delete(values, factor.kept) @ factor.null  # the same start, with 0 where aliased
        columns, weighted_at, before = columns or factor, values, here.deviance

        expected_gain = np.inf if values is None else float(step @ here.score)
        looks_last = expected_gain < 2 * epsilon * (before + 0.1)
        wants_gram = not looks_last and not family.has_constant_weights
        values = step if values is None else values + step
        here = visit(blocks, family, values, gram=wants_gram, step=step if looks_last else None)
        halvings = 0
        while not np.isfinite(here.deviance):
            if weighted_at is None or (halvings := halvings + 1) > maxit:
                return None
            values = (values + weighted_at) / 2
            here = visit(blocks, family, values)
        path.append(Iterate(values, here.deviance))

        converged = abs(here.deviance - before) < epsilon * (abs(here.deviance) + 0.1)
        estimate = Estimate(
            values, here.deviance, len(path) - 1, converged, columns, factor, weighted_at=weighted_at, path=tuple(path)
        )
        if converged:
            if not looks_last:
                step = step if weighted_at is not None else factor.solve(here.score)
                here = visit(blocks, family, values, gram=False, step=step)
            settled = not halvings and _at_minimum(family, estimate, here, epsilon)
            return Scored(estimate, step, settled, here.drift)
        if enough(Scored(estimate, step, False, np.inf)):
            break
    return Scored(estimate, step, False, np.inf)


def _at_minimum(family: Family, estimate: Estimate, last: Pass, epsilon: float) -> bool:
    """R's rule also fires when the deviance is tiny, or happens to repeat: ask what another step would gain."""
    factor, deviance = estimate.factor, abs(estimate.deviance)
    # An exact fit has no deviance to compare with, so allow for rounding in the linear predictor.
    size = np.square(factor.whitened(estimate.values)).sum() + last.weight * (family.link.power is None)
    gain = last.score @ factor.solve(last.score)
    lowest = min(iterate.deviance for iterate in estimate.path[1:])
    return bool(gain <= 10 * max(epsilon, EPSILON) * deviance + 1e-16 * size) and (
        estimate.deviance - lowest <= 100 * max(epsilon, EPSILON) * (deviance + 0.1)
    )
