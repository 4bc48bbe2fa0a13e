"""Bring a glm to its maximum where Fisher scoring cannot, or say why there is none."""

from dataclasses import replace
from functools import partial

import numpy as np

from glmlite.arrays import Floats
from glmlite.blocks import Block, Blocks
from glmlite.errors import GlmliteError
from glmlite.families import Family
from glmlite.solvers.estimate import Control, Estimate
from glmlite.solvers.factor import cholesky
from glmlite.solvers.least_squares import least_squares, prior_factor, well_posed
from glmlite.solvers.likelihood import GlmLikelihood
from glmlite.solvers.newton import BUDGET, Objective, Quadratic, Summit, newton, newton_step
from glmlite.solvers.scoring import visit, weighing

FAINTEST = 1e-200  # a weight that underflowed to zero would turn a vast standard error into an aliased column


def rescue(blocks: Blocks[Block], family: Family, control: Control) -> Estimate:
    """Newton's method from the mean response. The data must not be separated."""
    columns = prior_factor(blocks, control.tolerance)
    work, basis = well_posed(blocks, columns)
    centre = central_mean(work, family)
    start = valid_start(work, family, centre)
    summit = _settle(work, family, newton(_objective(work, family), start))
    if summit is None and family.has_edge:
        summit = _settle(work, family, _from_inside(work, family, start, centre))
    if summit is None:
        raise GlmliteError(_no_maximum(family))
    values = summit.point @ basis

    def never_weightless(block: Block) -> tuple[Floats, None]:
        return np.maximum(weighing(family, values, block)[0], FAINTEST), None

    factor = least_squares(blocks, never_weightless, columns=columns.kept, tolerance=0)[0]
    return Estimate(values, summit.deviance, summit.iterations, True, columns, factor, weighted_at=values)


def central_mean(blocks: Blocks[Block], family: Family) -> float:
    """The mean response or, if the link cannot reach that, a valid mean of about the responses' size."""
    total, size, weight = blocks.total(lambda b: (b.total(b.y), b.total(np.abs(b.y)), float(b.prior_weights().sum())))
    low, high = family.valid_predictors
    return next(mean for mean in (total / weight, size / weight, 0.5) if low < family.link.link(np.array(mean)) < high)


def valid_start(blocks: Blocks[Block], family: Family, centre: float) -> Floats:
    """Coefficients whose means are all valid, and as near to `centre` as the columns and the offset allow."""
    level = float(family.link.link(np.array(centre)))

    def nearest_to(level: float) -> Floats:
        def target(block: Block) -> tuple[Floats | None, Floats]:
            return block.weights, block.weigh(level - block.predictor(np.zeros(blocks.layout.n_columns)))

        return least_squares(blocks, target)[1]

    start = nearest_to(level)
    if np.isfinite(visit(blocks, family, start, gram=False).deviance):
        return start
    if not family.has_edge:
        return np.zeros_like(start)

    # Least squares on the rows that are outside a shrinking band of valid predictors pulls them all in.
    low, high = family.valid_predictors
    for share in 0.1 ** np.arange(1, 8):
        margin = share * min(level - low, high - level)

        def outside(block: Block, values: Floats, margin: float = margin) -> tuple[float, Floats, Floats]:
            eta = block.predictor(values)
            gap = np.clip(eta, low + margin, high - margin) - eta
            return float(gap @ gap), block.x.sums(gap), block.x.gram((gap != 0) + 1e-9)

        def objective(values: Floats) -> Quadratic:
            squares, score, packed = blocks.total(partial(outside, values=values))
            return Quadratic(squares, score, blocks.layout.unpack(packed))

        start = newton(objective, start, budget=50).point
        if np.isfinite(visit(blocks, family, start, gram=False).deviance):
            return start
    raise GlmliteError(
        f"No coefficients give every row a valid {family.name} mean under the {family.link.name} link. "
        "Give the model an intercept, or use another link."
    )


def _objective(blocks: Blocks[Block], family: Family) -> Objective:
    observed, expected = (GlmLikelihood(family, observed).objective(blocks) for observed in (True, False))

    def quadratic(values: Floats) -> Quadratic:
        here = observed(values)
        usable = family.is_canonical or not np.isfinite(here.deviance) or cholesky(here.information, rcond=1e-14)
        return here if usable else expected(values)

    return quadratic


def _from_inside(blocks: Blocks[Block], family: Family, start: Floats, centre: float) -> Summit:
    """Steps can jam against the edge of the valid means. Shrinking the response to its centre puts a barrier there."""
    iterations = 0
    for share in (*0.1 ** np.arange(1, 9), 0.0):
        shrunk = blocks.derive(partial(_shrink, centre, share), keep=False)
        summit = newton(_objective(shrunk, family), start, budget=30)
        start, iterations = summit.point, iterations + summit.iterations
    return summit._replace(iterations=iterations)


def _shrink(centre: float, share: float, block: Block) -> Block:
    return replace(block, y=block.y + share * (centre - block.y), binary=False)


def _settle(blocks: Blocks[Block], family: Family, summit: Summit) -> Summit | None:
    """A flat deviance is not yet a maximum: rows of little weight may still be moving, and may never stop."""
    objective, point, level = _objective(blocks, family), summit.point, None
    # Unless the means can be negative or have an edge, data that are not separated do have a maximum.
    exists = family.link.power is None and family.variance.means[0] == 0 and not family.has_edge
    for _ in range((BUDGET if exists else 30) if summit.converged else 0):
        here = objective(point)
        step = newton_step(here)
        last = visit(blocks, family, point, gram=False, step=step)
        if not np.isfinite(last.deviance):
            break
        there = summit._replace(point=point, deviance=last.deviance)
        if last.drift < 1e-4 and np.isfinite(step.sum()):
            return there if _clear_of_edge(blocks, family, point) else None
        if exists and here.deviance <= summit.deviance + 1e-12 * abs(summit.deviance):
            level = there
        point = point + step
    return level  # float64 cannot tell this point from the maximum


def _clear_of_edge(blocks: Blocks[Block], family: Family, values: Floats) -> bool:
    low, high = family.valid_predictors

    def too_near(block: Block) -> int:
        eta, rounding = block.predictor(values), 1e-10 * block.x.magnitudes(values)
        return int(((np.minimum(eta - low, high - eta) <= rounding) & (family.sides(block.y) != 0)).sum())

    return not family.has_edge or not blocks.total(too_near)


def _no_maximum(family: Family) -> str:
    model = f"the {family.name} family with the {family.link.name} link"
    if family.has_edge:
        edge = "a probability of 0 or 1" if family.is_binomial else "a mean of 0 or infinity"
        return (
            f"For {model}, the likelihood of these data is highest on the edge of the valid means ({edge}), where "
            f"standard errors mean nothing. Use the {'logit' if family.is_binomial else 'log'} link, which has no edge."
        )
    return (
        f"For {model}, the likelihood of these data has no maximum that can be reached: some estimates grow without "
        "bound. Look for a group whose mean response the link cannot produce, or use another link."
    )
