"""The maximum of a glm's likelihood: by R's iteration where that finds it, and otherwise all the same."""

from dataclasses import dataclass, replace

import numpy as np

from glmlite.arrays import Floats
from glmlite.blocks import Block, Blocks, computing
from glmlite.families import Family
from glmlite.solvers.estimate import Control, Estimate
from glmlite.solvers.least_squares import prior_factor
from glmlite.solvers.likelihood import GlmLikelihood
from glmlite.solvers.linear import solve_linear
from glmlite.solvers.rescue import rescue
from glmlite.solvers.scoring import Scored, fisher_scoring, visit
from glmlite.solvers.separation import find_separation

MANY_ROWS, PATIENCE = 100_000, 12


@computing()
def solve_glm(blocks: Blocks[Block], family: Family, control: Control, start: Floats | None = None) -> Estimate:
    """All the rows must have positive weight."""
    if family.is_linear:
        return solve_linear(blocks, control)
    lookout = _Lookout(blocks, family, control)
    scored = fisher_scoring(blocks, family, control, start, lookout.sees_separation)
    if lookout.limit:
        return lookout.limit
    if scored and _needs_no_more(blocks, family, control, scored):
        return scored.estimate
    if family.link.power is None and (limit := _limit(blocks, family, control, scored)):
        return limit
    rescued = rescue(blocks, family, control)
    return scored.estimate if scored and _agrees(blocks, family, scored, rescued) else rescued


@dataclass
class _Lookout:
    """The march to infinity is slow on many rows, so look for separation once the steps grow many or need a QR."""

    blocks: Blocks[Block]
    family: Family
    control: Control
    looked: bool = False
    limit: Estimate | None = None

    def sees_separation(self, scored: Scored) -> bool:
        estimate = scored.estimate
        labouring = estimate.iterations >= PATIENCE or (
            estimate.columns.conditioned and not estimate.factor.conditioned
        )
        if labouring and not self.looked and self.family.link.power is None and self.control.maxit is None:
            self.looked = True
            if self.blocks.total(lambda block: block.x.n_rows) >= MANY_ROWS:
                self.limit = _limit(self.blocks, self.family, self.control, scored)
        return self.limit is not None


def _needs_no_more(blocks: Blocks[Block], family: Family, control: Control, scored: Scored) -> bool:
    estimate = scored.estimate
    if not estimate.converged:
        return estimate.iterations == control.maxit
    # Towards an edge Fisher scoring may creep, so there a far smaller drift is a warning.
    if not scored.settled or scored.drift >= (0.01 if family.has_edge else 0.5):
        return False
    if estimate.factor.conditioned or family.link.power is not None:
        return True
    # If some direction rests on rows of vanishing weight alone, rounding may have hidden its drift.
    stretch = np.abs(estimate.factor.upper.diagonal() / estimate.columns.upper.diagonal())
    return bool(stretch.min() > 1e-5 * stretch.max())


def _limit(blocks: Blocks[Block], family: Family, control: Control, scored: Scored | None) -> Estimate | None:
    """The estimate under separation, if the data are separated."""
    likelihood, nowhere = GlmLikelihood(family), np.zeros(blocks.layout.n_columns)
    point, step = (scored.estimate.values, scored.step) if scored else (nowhere, nowhere)
    separation = find_separation(blocks.derive(lambda block: likelihood.pulls(block, point)), point, step)
    if separation is None:
        return None
    remaining = likelihood.finite_part(blocks, separation.direction)
    columns = prior_factor(blocks, control.tolerance)
    if remaining.total(lambda block: block.x.n_rows):
        finite = solve_glm(remaining, family, Control(epsilon=min(control.epsilon or 1, 1e-12)))
    else:
        finite = Estimate(nowhere, 0.0, 0, True, columns, prior_factor(remaining), weighted_at=nowhere)
    direction = separation.direction
    if (further := finite.direction) is not None:  # rows whose margins were too thin to see beside the others'
        room = blocks.total(lambda block: _room(block, direction, further), min)
        direction = direction + room / 2 * further
    iterations, path = (scored.estimate.iterations, scored.estimate.path) if scored else (finite.iterations, ())
    return replace(finite, iterations=iterations, columns=columns, direction=direction, path=path)


def _room(block: Block, direction: Floats, other: Floats) -> float:
    """How much of `other` can be added to `direction` before it changes sides in a row that it separates."""
    ratios = np.abs(block.x.dot(direction) / block.x.dot(other))
    return float(ratios[block.x.signs(direction) != 0].min(initial=1.0))


def _agrees(blocks: Blocks[Block], family: Family, scored: Scored, rescued: Estimate) -> bool:
    """Whether R's iteration had reached the maximum after all."""
    estimate, factor = scored.estimate, rescued.factor
    gap = rescued.values - estimate.values
    near = estimate.converged and np.square(factor.whitened(gap)).sum() <= 1e-7 * rescued.deviance
    if not (scored.settled or near) or estimate.deviance > rescued.deviance + 1e-6 * (rescued.deviance + 0.1):
        return False
    return visit(blocks, family, estimate.values, gram=False, step=gap).drift < 0.1
