"""L-BFGS on centred and scaled columns, for designs too wide for a p × p matrix."""

from collections import deque

import numpy as np

from glmlite.arrays import Floats
from glmlite.blocks import Block, Blocks, computing
from glmlite.errors import GlmliteError
from glmlite.families import Family
from glmlite.solvers.estimate import Control, Estimate
from glmlite.solvers.factor import Triangle
from glmlite.solvers.rescue import central_mean
from glmlite.solvers.scoring import visit

EPSILON, MAXIT = 1e-8, 10_000  # a step is negligible under this share of the scaled coefficients
MEMORY = 30


class _Scaling:
    """The inverse of X' W X if the centred columns were uncorrelated: L-BFGS then need not learn their units."""

    def __init__(self, blocks: Blocks[Block], intercept: bool) -> None:
        def moments(block: Block) -> tuple[float, Floats, Floats]:
            weights = block.prior_weights()
            return float(weights.sum()), block.x.sums(weights), block.x.squares(weights)

        weight, sums, squares = blocks.total(moments)
        self.means = sums / weight * intercept
        self.means[:1] = 0
        spread = squares - weight * self.means**2
        self.precision = np.where(spread > 1e-13 * squares, 1 / spread, 0)

    def apply(self, score: Floats) -> Floats:
        step: Floats = self.precision * (score - self.means * score[0])
        step[0] -= self.means @ step
        return step

    def size(self, values: Floats) -> float:
        """The largest coefficient of the scaled columns."""
        centred = values.copy()
        centred[0] += self.means @ values
        return float(np.abs(centred / np.sqrt(self.precision))[self.precision > 0].max(initial=0))


@computing()
def gradient_ascent(
    blocks: Blocks[Block], family: Family, control: Control, start: Floats | None, *, intercept: bool
) -> Estimate:
    """If there is an `intercept`, it is the first column."""
    scaling = _Scaling(blocks, intercept)
    values = np.zeros(blocks.layout.n_columns) if start is None else start
    if start is None and intercept:
        offset, count = blocks.total(lambda b: (0.0 if b.offset is None else float(b.offset.sum()), b.x.n_rows))
        values[0] = family.link.link(np.array(central_mean(blocks, family))) - offset / count
    here = visit(blocks, family, values, gram=False, step=np.zeros_like(values))
    if not np.isfinite(here.deviance):
        raise GlmliteError('method="gradient" needs valid means to start from: give start=, or add an intercept.')

    stretch = blocks.total(lambda block: float(block.prior_weights().sum())) / here.weight
    pairs: deque[tuple[Floats, Floats]] = deque(maxlen=MEMORY)
    calm, floor = 0, 1e-13 * here.deviance
    for iteration in range(1, (control.maxit or MAXIT) + 1):
        step = _direction(here.score, pairs, scaling, stretch)
        calm = calm + 1 if scaling.size(step) <= (control.epsilon or EPSILON) * scaling.size(values) else 0
        slope = float(step @ here.score)
        if calm == 2 or slope <= 1e-24 * here.deviance:
            return _provisional(values + step, here.deviance, iteration, True)
        for length in 0.5 ** np.arange(50):
            there = visit(blocks, family, values + length * step, gram=False)
            # Near the top, rounding hides the gain in the deviance, but the slope still shows it.
            level = there.deviance <= here.deviance * (1 + 1e-13) and step @ there.score > -0.9 * slope
            if level or there.deviance < here.deviance - 1e-4 * length * slope:
                break
        else:
            return _provisional(values, here.deviance, iteration, calm > 0)
        step, change = length * step, here.score - there.score
        if step @ change > 0:
            pairs.append((step, change))
            stretch = float(step @ change / (change @ scaling.apply(change)))
        values, here = values + step, there
        if here.deviance < floor and not family.is_linear:  # an exact fit, perhaps by separation
            break
    return _provisional(values, here.deviance, iteration, False)


def _direction(score: Floats, pairs: deque[tuple[Floats, Floats]], scaling: _Scaling, stretch: float) -> Floats:
    """The two-loop recursion."""
    shares = []
    for step, change in reversed(pairs):
        shares.append(step @ score / (step @ change))
        score = score - shares[-1] * change
    direction = stretch * scaling.apply(score)
    for (step, change), share in zip(pairs, reversed(shares), strict=True):
        direction += (share - change @ direction / (step @ change)) * step
    return direction


def _provisional(values: Floats, deviance: float, iterations: int, converged: bool) -> Estimate:
    p = len(values)
    unexamined = Triangle(np.arange(p), np.ones(p), np.empty((0, p)), 0.0, np.empty((0, 0)))
    return Estimate(values, deviance, iterations, converged, unexamined, unexamined, provisional=True)
