"""The negative binomial's theta, estimated together with the coefficients."""

from typing import NamedTuple

import numpy as np
from scipy import special

from glmlite.arrays import Floats
from glmlite.blocks import Block, Blocks, computing
from glmlite.errors import GlmliteError
from glmlite.families import find_link, poisson
from glmlite.families.catalogue import with_known_theta
from glmlite.solvers.estimate import Control, Estimate
from glmlite.solvers.glm import solve_glm
from glmlite.solvers.least_squares import well_posed
from glmlite.solvers.likelihood import GlmLikelihood
from glmlite.solvers.newton import Quadratic, newton


class Theta(NamedTuple):
    value: float  # infinite if the counts vary no more than Poisson's
    se: float


@computing()
def solve_negative_binomial(blocks: Blocks[Block], control: Control) -> tuple[Estimate, Theta]:
    """With the log link. The Poisson fit settles aliasing and separation, which do not depend on theta."""
    rough = solve_glm(blocks, poisson(), control)
    finite = GlmLikelihood(poisson()).finite_part(blocks, rough.direction)

    def excess_variance(block: Block) -> tuple[float, float]:
        mu = np.exp(block.predictor(rough.values))
        return block.total((block.y - mu) ** 2 - block.y), block.total(mu * mu)

    excess, squares = finite.total(excess_variance)
    work, basis = well_posed(finite, rough.factor)
    kept = rough.values[rough.factor.kept]
    start = kept if rough.factor.conditioned else rough.factor.upper @ kept
    profile = _JointLikelihood(work)
    if excess > 1e-9 * squares:
        summit = newton(profile, np.append(start, np.log(squares / excess)))
    else:
        # Poisson's is a local maximum, but a few far counts can put a higher one at a small theta.
        at_infinity = profile.poisson_deviance(start)
        candidates = [np.append(start, log_theta) for log_theta in (-2.0, 0.0, 2.0)]
        best = min(candidates, key=lambda point: profile(point).deviance)
        if not len(start) or profile(best).deviance > at_infinity + 2 * len(start) + 10:
            return rough, Theta(np.inf, np.nan)
        summit = newton(profile, best, budget=12)
        if not summit.converged or summit.deviance > at_infinity - 1e-6:
            return rough, Theta(np.inf, np.nan)
    if not summit.converged:
        raise GlmliteError('The estimate of theta does not settle. Use glm() with family="quasipoisson".')
    theta = float(np.exp(summit.point[-1]))
    estimate = solve_glm(blocks, with_known_theta(theta, find_link("log")), control, summit.point[:-1] @ basis)
    return estimate, Theta(theta, theta / float(np.sqrt(summit.information[-1, -1])))


class _JointLikelihood:
    """Minus twice the log-likelihood, up to a constant, in the coefficients and log(theta)."""

    def __init__(self, blocks: Blocks[Block]) -> None:
        self.blocks = blocks
        # The gamma functions depend on the count alone, and counts repeat.
        counts, which = np.unique(blocks.gather(lambda block: block.y), return_inverse=True)
        frequencies = np.bincount(which, blocks.gather(Block.prior_weights))
        self.counts, self.frequencies = counts[counts > 0], frequencies[counts > 0]

    def __call__(self, point: Floats) -> Quadratic:
        values, theta = point[:-1], np.exp(point[-1])

        def add_up(block: Block) -> tuple[Floats, Floats, Floats]:
            eta = block.predictor(values)
            mu = np.exp(eta)
            log_growth, share = np.log1p(mu / theta), mu / (mu + theta)
            score = (block.y - mu) * (theta / (mu + theta))
            weight, across = (block.y + theta) * share * (1 - share), -score * share
            parts = (block.y * eta - (block.y + theta) * log_growth, (block.y + theta) * share - theta * log_growth)
            totals = np.array([*map(block.total, parts), block.total(weight - 2 * theta * share + theta * log_growth)])
            return totals, block.x.sums(block.weigh(np.array([score, across]))), block.x.gram(block.weigh(weight))

        totals, (score, across), packed = self.blocks.total(add_up)
        y = self.counts
        rising = special.gammaln(y) - special.betaln(y, theta) - y * np.log(theta)
        slope = theta * (special.digamma(y + theta) - special.digamma(theta))
        curve = theta**2 * (special.polygamma(1, theta) - special.polygamma(1, y + theta)) - slope
        loglik, own_score, own_information = totals + np.array([rising, slope - y, curve]) @ self.frequencies
        gram = self.blocks.layout.unpack(packed)
        information = np.block([[gram, across[:, None]], [across, own_information]])
        return Quadratic(-2 * loglik, np.append(score, own_score), information)

    def poisson_deviance(self, values: Floats) -> float:
        """The limit as theta grows."""

        def add_up(block: Block) -> float:
            eta = block.predictor(values)
            return block.total(block.y * eta - np.exp(eta))

        return -2 * self.blocks.total(add_up)
