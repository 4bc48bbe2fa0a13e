"""The cumulative link model P(y <= k) = F(cut_k - eta), for a symmetric F.

The design's first column is the intercept, whose place the cuts take: the parameters are the other columns'
coefficients and then the cuts. A row's likelihood is F(upper) - F(lower), between the two cuts around its class.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.blocks import Block, Blocks, Layout, Matrix
from glmlite.blocks.products import tally
from glmlite.families import Link
from glmlite.solvers.classes import ClassLikelihood
from glmlite.solvers.estimate import Estimate
from glmlite.solvers.separation import Pulls

FARTHEST = {"logit": 700.0, "probit": 37.0}  # beyond these F underflows


class _Ends(NamedTuple):
    """The probability between two ends. The other fields have a row for the lower and a row for the upper end."""

    probability: Floats
    pull: Floats  # the density at the end, over the probability
    bend: Floats


@dataclass(frozen=True)
class OrdinalLikelihood(ClassLikelihood):
    n_classes: int
    link: Link

    def split(self, values: Floats) -> tuple[Floats, Floats]:
        """The coefficient of every column, and the cuts."""
        n_slopes = len(values) - self.n_classes + 1
        return np.concatenate([[0.0], values[:n_slopes]]), values[n_slopes:]

    def slope(self, block: Block, values: Floats) -> tuple[float, Floats]:
        return self._slope(block, self._ends(block, values))

    def expand(self, block: Block, values: Floats) -> tuple[float, Floats, Floats]:
        ends, classes, k = self._ends(block, values), block.y.astype(np.intp), self.n_classes
        (lower, upper), (low, up) = ends.pull, block.weigh(ends.pull)
        at_lower, at_upper, between = low * (lower + ends.bend[0]), up * (upper - ends.bend[1]), -low * upper
        neighbours = np.diag(tally(classes, between, k)[1:-1], 1)
        cuts = np.diag(self._by_cut(classes, at_lower, at_upper)) + neighbours + neighbours.T
        at_lower += between
        at_upper += between
        across = -(block.x.sums_by(classes, k, at_lower)[1:] + block.x.sums_by(classes, k, at_upper)[:-1])
        packed = [block.x.gram(at_lower + at_upper, signed=True), across.ravel(), cuts.ravel()]
        return *self._slope(block, ends), np.concatenate(packed)

    def unpack(self, layout: Layout, packed: Floats) -> Floats:
        m = self.n_classes - 1
        gram, across, cuts = np.split(packed, [layout.packed_size, len(packed) - m * m])
        across = across.reshape(m, -1)[:, 1:]
        return np.block([[layout.unpack(gram)[1:, 1:], across.T], [across, cuts.reshape(m, m)]])

    def start(self, blocks: Blocks[Block]) -> Floats:
        counts = blocks.total(lambda block: tally(block.y.astype(np.intp), block.prior_weights(), self.n_classes))
        cuts = self.link.link(np.cumsum(counts)[:-1] / counts.sum())
        return np.concatenate([np.zeros(blocks.layout.n_columns - 1), cuts])

    def largest_move(self, block: Block, step: Floats) -> float:
        slopes, cuts = self.split(step)
        return float(np.abs(cuts[:, None] - block.x.dot(slopes)).max(initial=0))

    def pulls(self, block: Block, values: Floats) -> Pulls:
        """A row pulls its upper end up and its lower end down."""
        end, row = np.nonzero(np.stack([block.y > 0, block.y < self.n_classes - 1]))
        at_cut = np.eye(self.n_classes - 1)[:, block.y[row].astype(np.intp) + end - 1]
        pull, sides = block.weigh(self._ends(block, values).pull)[end, row], 2.0 * end - 1
        return Pulls(self._spread(block.x.take(row), -np.ones(len(row)), at_cut), sides, sides * pull, pull)

    def at_limit(self, block: Block, direction: Floats) -> Block:
        """The offset gets a row for each cut, which is infinite where the direction moves the row past that cut."""
        slopes, cuts = self.split(direction)
        moves = block.x.dot(slopes) - cuts[:, None]
        moved = np.abs(moves) > 1e-11 * (block.x.magnitudes(slopes) + np.abs(cuts)[:, None])
        return replace(block, offset=np.where(moved, moves * np.inf, 0 if block.offset is None else block.offset))

    def means(self, block: Block, estimate: Estimate) -> Floats:
        edges = self._edges(self._limit(block, estimate), estimate.values)
        return self._between(np.array([edges[:-1], edges[1:]])).probability

    def losses(self, block: Block, estimate: Estimate) -> Floats:
        return -2 * np.log(self._ends(self._limit(block, estimate), estimate.values).probability)

    def scores(self, block: Block, estimate: Estimate) -> Matrix:
        low, up = block.weigh(self._ends(self._limit(block, estimate), estimate.values).pull)
        cut = np.arange(self.n_classes - 1)[:, None]
        return self._spread(block.x, low - up, up * (cut == block.y) - low * (cut == block.y - 1))

    def mean_gradient(self, block: Block, estimate: Estimate, weights: Floats) -> Floats:
        edges = self._edges(self._limit(block, estimate), estimate.values)[1:-1]
        density = weights * self.link.slope(edges, self.link.mean(edges))
        cumulative = np.hstack([-block.x.sums(density)[:, 1:], np.diag(density.sum(axis=1))])
        return np.diff(cumulative, axis=0, prepend=0, append=0)

    def parameter_layout(self, layout: Layout) -> Layout:
        return Layout.beside([layout.select(np.arange(1, layout.n_columns))[0], Layout(self.n_classes - 1)])

    def parameters_of(self, columns: Ints, n_columns: int) -> Ints:
        return np.concatenate([columns[1:], n_columns + np.arange(self.n_classes - 1)]) - 1

    def lift(self, basis: Floats) -> Floats:
        m = self.n_classes - 1
        return np.block([[basis[1:, 1:], -basis[1:, :1].repeat(m, 1)], [np.zeros((m, basis.shape[1] - 1)), np.eye(m)]])

    def _slope(self, block: Block, ends: _Ends) -> tuple[float, Floats]:
        low, up = block.weigh(ends.pull)
        score = np.concatenate([block.x.sums(low - up)[1:], self._by_cut(block.y.astype(np.intp), -low, up)])
        return -2 * block.total(np.log(ends.probability)), score

    def _by_cut(self, classes: Ints, at_lower: Floats, at_upper: Floats) -> Floats:
        """For each cut, the sum over the rows that have it for their lower or their upper end."""
        return tally(classes, at_lower, self.n_classes)[1:] + tally(classes, at_upper, self.n_classes)[:-1]

    def _limit(self, block: Block, estimate: Estimate) -> Block:
        return block if estimate.direction is None else self.at_limit(block, estimate.direction)

    def _edges(self, block: Block, values: Floats) -> Floats:
        """cut - eta for every cut, between rows for minus and plus infinity."""
        slopes, cuts = self.split(values)
        inner = cuts[:, None] - block.x.dot(slopes) - (0 if block.offset is None else block.offset)
        edges = np.pad(inner, ((1, 1), (0, 0)), constant_values=((-np.inf, np.inf), (0, 0)))
        return np.clip(edges, -FARTHEST[self.link.name], FARTHEST[self.link.name])

    def _ends(self, block: Block, values: Floats) -> _Ends:
        around = block.y.astype(np.intp) + np.arange(2)[:, None]
        if block.offset is not None and block.offset.ndim == 2:
            at = np.take_along_axis(self._edges(block, values), around, axis=0)
        else:
            slopes, cuts = self.split(values)
            at = np.concatenate([[-np.inf], cuts, [np.inf]]).take(around) - block.predictor(slopes)
            np.clip(at, -FARTHEST[self.link.name], FARTHEST[self.link.name], out=at)
        return self._between(at)

    def _between(self, at: Floats) -> _Ends:
        """F(upper) - F(lower) is taken in whichever tail keeps its digits."""
        flip = np.copysign(1.0, -at[0] - at[1])
        flipped = at * flip
        tails = self.link.mean(flipped)
        probability = flip * (tails[1] - tails[0]) + 0.0  # never -0
        pull = self.link.slope(flipped, tails) / probability
        return _Ends(probability, pull, flip * self.link.bend(flipped, tails))

    def _spread(self, x: Matrix, for_slopes: Floats, for_cuts: Floats) -> Matrix:
        slopes = x.select(*x.layout.select(np.arange(1, x.layout.n_columns))).scaled(for_slopes)
        return Matrix.beside(self.parameter_layout(x.layout), [slopes, Matrix(Layout(len(for_cuts)), for_cuts)])
