"""The Gaussian family with the identity link, which one factorisation solves."""

from functools import partial

from glmlite.arrays import Floats
from glmlite.blocks import Block, Blocks
from glmlite.solvers.estimate import Control, Estimate, Iterate
from glmlite.solvers.least_squares import least_squares
from glmlite.solvers.scoring import EPSILON

HARMLESS_LOSS = 1e4  # rounding errors that grow no more than this leave twelve digits


def solve_linear(blocks: Blocks[Block], control: Control) -> Estimate:
    gram, score, squares = blocks.total(_moments)
    factor, values = least_squares(blocks, _weighing, sums=(gram, score), tolerance=control.tolerance)
    deviance = squares - float(values @ score)
    # The normal equations lose digits to the design's condition and to this subtraction. The residuals win them back.
    if blocks.is_small or not squares < HARMLESS_LOSS * factor.rcond * deviance:
        deviance, score = blocks.total(partial(_residual_sums, values))
        if factor.conditioned:
            step = factor.solve(score)
            values, gain = values + step, float(step @ score)
            deviance = deviance - gain if gain < 1e-6 * deviance else blocks.total(partial(_residual_sums, values))[0]
    # R needs a second iteration to see that the first one was exact, unless the start was.
    iterations = 1 if deviance < (control.epsilon or EPSILON) * (deviance + 0.1) else 2
    path = (Iterate(None, 0.0), *[Iterate(values, deviance)] * iterations)
    return Estimate(values, deviance, iterations, True, factor, factor, weighted_at=values, path=path)


def _response(block: Block) -> Floats:
    return block.y if block.offset is None else block.y - block.offset


def _weighing(block: Block) -> tuple[Floats | None, Floats]:
    return block.weights, block.weigh(_response(block))


def _moments(block: Block) -> tuple[Floats, Floats, float]:
    weights, weighted = _weighing(block)
    return block.x.gram(weights), block.x.sums(weighted), float(weighted @ _response(block))


def _residual_sums(values: Floats, block: Block) -> tuple[float, Floats]:
    residuals = _response(block) - block.x.dot(values)
    weighted = block.weigh(residuals)
    return float(weighted @ residuals), block.x.sums(weighted)
