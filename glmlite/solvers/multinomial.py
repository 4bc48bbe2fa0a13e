"""The multinomial logit. Class 0 is the baseline; the parameters are each other class's coefficients in turn."""

from dataclasses import dataclass, replace

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.blocks import Block, Blocks, Layout, Matrix
from glmlite.solvers.classes import ClassLikelihood
from glmlite.solvers.estimate import Estimate
from glmlite.solvers.separation import Pulls


@dataclass(frozen=True)
class MultinomialLikelihood(ClassLikelihood):
    n_classes: int

    def log_probabilities(self, block: Block, values: Floats) -> Floats:
        """A row per class. An offset, if any, has a row per class too."""
        eta = self._by_class(block.x, values)
        if block.offset is not None:
            eta += block.offset
        eta -= eta.max(axis=0)
        eta -= np.log(np.exp(eta).sum(axis=0))
        return eta

    def slope(self, block: Block, values: Floats) -> tuple[float, Floats]:
        return self._slope(block, values)[:2]

    def expand(self, block: Block, values: Floats) -> tuple[float, Floats, Floats]:
        deviance, score, p = self._slope(block, values)
        weighted = block.weigh(p)
        curvature = np.vstack([p[k:] * -weighted[k] for k in range(len(p))])
        curvature[np.equal(*np.triu_indices(len(p)))] += weighted
        return deviance, score, block.x.grams(curvature)

    def unpack(self, layout: Layout, packed: Floats) -> Floats:
        m, p = self.n_classes - 1, layout.n_columns
        information = np.empty((m, p, m, p))
        for a, b, piece in zip(*np.triu_indices(m), packed, strict=True):
            information[a, :, b] = information[b, :, a] = layout.unpack(piece)
        return information.reshape(m * p, m * p)

    def start(self, blocks: Blocks[Block]) -> Floats:
        return np.zeros((self.n_classes - 1) * blocks.layout.n_columns)

    def largest_move(self, block: Block, step: Floats) -> float:
        return float(np.abs(self._by_class(block.x, step)).max(initial=0))

    def pulls(self, block: Block, values: Floats) -> Pulls:
        """Each class seen in a row pulls its own linear predictor above every other class's."""
        others = ~np.eye(self.n_classes, dtype=bool)
        seen, rival, row = np.nonzero(others[:, :, None] & (block.y > 0)[:, None, :])
        pull = block.weigh(block.y)[seen, row] * np.exp(self.log_probabilities(block, values))[rival, row]
        contrast = np.eye(self.n_classes)[1:, seen] - np.eye(self.n_classes)[1:, rival]
        return Pulls(self._spread(block.x.take(row), contrast), np.ones(len(row)), pull, pull)

    def at_limit(self, block: Block, direction: Floats) -> Block:
        gains = self._by_class(block.x, direction)
        rounding = 1e-11 * block.x.magnitudes(direction.reshape(self.n_classes - 1, -1)).sum(axis=0)
        offset = np.zeros_like(gains) if block.offset is None else block.offset
        return replace(block, offset=np.where(gains < gains.max(axis=0) - rounding, -np.inf, offset))

    def means(self, block: Block, estimate: Estimate) -> Floats:
        return np.exp(self._log_means(block, estimate))

    def losses(self, block: Block, estimate: Estimate) -> Floats:
        return self._losses(block, self._log_means(block, estimate))

    def scores(self, block: Block, estimate: Estimate) -> Matrix:
        return self._spread(block.x, block.weigh(block.y - self.means(block, estimate))[1:])

    def mean_gradient(self, block: Block, estimate: Estimate, weights: Floats) -> Floats:
        p = self.means(block, estimate)
        own = np.eye(self.n_classes)[:, 1:, None]
        return np.array([block.x.sums(weights * p[k] * (own[k] - p[1:])).ravel() for k in range(self.n_classes)])

    def parameter_layout(self, layout: Layout) -> Layout:
        return Layout.beside([layout] * (self.n_classes - 1))

    def parameters_of(self, columns: Ints, n_columns: int) -> Ints:
        return np.add.outer(np.arange(self.n_classes - 1) * n_columns, columns).ravel()

    def lift(self, basis: Floats) -> Floats:
        return np.asarray(np.kron(np.eye(self.n_classes - 1), basis))

    def _slope(self, block: Block, values: Floats) -> tuple[float, Floats, Floats]:
        """The deviance, the score, and the probabilities of the classes other than the baseline."""
        log_p = self.log_probabilities(block, values)
        p = np.exp(log_p[1:])
        return block.total(self._losses(block, log_p)), block.x.sums(block.weigh(block.y[1:] - p)).ravel(), p

    def _by_class(self, x: Matrix, values: Floats) -> Floats:
        return x.dot(np.concatenate([np.zeros(x.layout.n_columns), values]).reshape(self.n_classes, -1))

    def _log_means(self, block: Block, estimate: Estimate) -> Floats:
        limit = block if estimate.direction is None else self.at_limit(block, estimate.direction)
        return self.log_probabilities(limit, estimate.values)

    def _spread(self, x: Matrix, multipliers: Floats) -> Matrix:
        return Matrix.beside(self.parameter_layout(x.layout), [x.scaled(row) for row in multipliers])

    @staticmethod
    def _losses(block: Block, log_p: Floats) -> Floats:
        losses: Floats = -2 * np.einsum("ki,ki->i", block.y, log_p)
        if np.isnan(losses.sum()):  # an impossible class that was not seen costs nothing
            return np.asarray(-2 * np.where(block.y > 0, block.y * log_p, 0).sum(axis=0))
        return losses
