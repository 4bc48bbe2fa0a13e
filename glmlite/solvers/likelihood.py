"""What a model's likelihood must say of a block, so that solvers and inference can be written once for all."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.blocks import Block, Blocks, Layout, Matrix
from glmlite.families import Family
from glmlite.families.variances import PowerVariance
from glmlite.solvers.estimate import Estimate
from glmlite.solvers.newton import Objective, Quadratic
from glmlite.solvers.scoring import locate
from glmlite.solvers.separation import Pulls


class Likelihood(ABC):
    """By default the parameters are the coefficients of the design's columns."""

    @abstractmethod
    def expand(self, block: Block, values: Floats) -> tuple[float, Floats, Floats]:
        """The block's deviance, score and packed observed information."""

    @abstractmethod
    def pulls(self, block: Block, values: Floats) -> Pulls:
        """The block as the search for separation sees it."""

    @abstractmethod
    def at_limit(self, block: Block, direction: Floats) -> Block:
        """The block with the outcomes that `direction` rules out taken away."""

    @abstractmethod
    def means(self, block: Block, estimate: Estimate) -> Floats:
        """The fitted mean of each row, or a row of probabilities for each class."""

    @abstractmethod
    def losses(self, block: Block, estimate: Estimate) -> Floats:
        """Each row's deviance, for a prior weight of 1."""

    @abstractmethod
    def scores(self, block: Block, estimate: Estimate) -> Matrix:
        """Each row's contribution to the score."""

    @abstractmethod
    def mean_gradient(self, block: Block, estimate: Estimate, weights: Floats) -> Floats:
        """The derivative in the parameters of the weighted sum of `means`: a row for each row of those."""

    def unpack(self, layout: Layout, packed: Floats) -> Floats:
        return layout.unpack(packed)

    def parameter_layout(self, layout: Layout) -> Layout:
        """The layout of `pulls` and `scores`."""
        return layout

    def parameters_of(self, columns: Ints, n_columns: int) -> Ints:
        """The parameters of the model that has only these of the design's columns."""
        return columns

    def lift(self, basis: Floats) -> Floats:
        """The map to the parameters from those of the model whose columns are the rows of `basis`."""
        return basis

    def objective(self, blocks: Blocks[Block]) -> Objective:
        def quadratic(values: Floats) -> Quadratic:
            deviance, score, packed = blocks.total(lambda block: self.expand(block, values))
            return Quadratic(deviance, score, self.unpack(blocks.layout, packed))

        return quadratic

    def finite_part(self, blocks: Blocks[Block], direction: Floats | None) -> Blocks[Block]:
        """What is left to fit in the limit along `direction`."""
        return blocks if direction is None else blocks.derive(lambda block: self.at_limit(block, direction))


def linear_predictor(block: Block, estimate: Estimate) -> Floats:
    """A glm's, which is infinite in separated rows."""
    eta = block.predictor(estimate.values)
    if estimate.direction is None:
        return eta
    signs = block.x.signs(estimate.direction)
    return np.where(signs == 0, eta, signs * np.inf)


@dataclass(frozen=True)
class GlmLikelihood(Likelihood):
    family: Family
    observed: bool = True  # else the expected information

    def expand(self, block: Block, values: Floats) -> tuple[float, Floats, Floats]:
        local = self.family.at(block.y, block.predictor(values), binary=block.binary, observed=self.observed)
        gram = block.x.gram(block.weigh(local.weight), signed=self.observed and not self.family.is_canonical)
        deviance = block.total(local.deviance)
        if self.family.variance == PowerVariance(2) and not block.y.all():
            # R cuts the deviance of a zero off at 0, but it is the uncut one whose slope is the score.
            deviance += block.total(np.where(block.y == 0, np.minimum(2 * (np.log(local.mu) - 1), 0), 0))
        return deviance, block.x.sums(block.weigh(local.score)), gram

    def pulls(self, block: Block, values: Floats) -> Pulls:
        local = locate(self.family, block, values)
        sides = self.family.sides(block.y)
        if self.family.link.name == "log":
            sides = np.minimum(sides, 0)  # a probability of 1 is then at a finite linear predictor
        return Pulls(block.x, sides, block.weigh(local.score), block.weigh(local.weight))

    def at_limit(self, block: Block, direction: Floats) -> Block:
        return block.take(block.x.signs(direction) == 0)

    def means(self, block: Block, estimate: Estimate) -> Floats:
        return self.family.link.mean(linear_predictor(block, estimate))

    def losses(self, block: Block, estimate: Estimate) -> Floats:
        return self.family.at(block.y, linear_predictor(block, estimate), binary=block.binary).deviance

    def working(self, block: Block, estimate: Estimate) -> tuple[Floats, Floats]:
        """The working weights and residuals. As in R, the weights are one step behind the estimates."""
        eta = linear_predictor(block, estimate)
        if self.family.is_linear:
            return block.prior_weights(), block.y - eta
        local = self.family.at(block.y, eta, binary=block.binary)
        weight = (
            local.weight
            if self.family.has_constant_weights
            else locate(self.family, block, estimate.weighted_at).weight
        )
        residuals = local.score / local.weight
        if not np.isfinite(residuals.sum()):  # a mean that has reached its response has no weight left
            reached = ~np.isfinite(residuals)
            weight, residuals[reached] = np.where(reached, 0, weight), np.sign(eta[reached])
        return block.weigh(weight), residuals

    def scores(self, block: Block, estimate: Estimate) -> Matrix:
        return block.x.scaled(np.multiply(*self.working(block, estimate)))

    def slopes(self, eta: Floats) -> Floats:
        """d mu / d eta, which is zero at either infinity."""
        return np.where(np.isinf(eta), 0, self.family.link.slope(eta, self.family.link.mean(eta)))

    def mean_gradient(self, block: Block, estimate: Estimate, weights: Floats) -> Floats:
        return block.x.sums(weights * self.slopes(linear_predictor(block, estimate)))
