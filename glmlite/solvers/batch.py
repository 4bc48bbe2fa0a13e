"""Many models near one that is already fitted, solved at once: each is a row of one matrix product.

Submodels, profiles, folds and resamples all have nearly their parent's information. So quasi-Newton steps reach their
maxima in a few passes that need no Gram matrix. Whatever does not settle is left to the full solver.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.blocks import Block, Blocks, LocalBlocks, computing
from glmlite.solvers.classes import ClassLikelihood
from glmlite.solvers.estimate import Estimate
from glmlite.solvers.least_squares import well_posed
from glmlite.solvers.likelihood import GlmLikelihood, Likelihood

STEPS = 20
TILE = 80_000  # cells that are worked on at a time, to stay in cache

type Survey = Callable[[Floats, Ints], tuple[Floats, Floats]]
"""From the points of some of the models, and which those are, to their deviances and scores."""
type Guide = Callable[[Floats, Ints], Floats]
"""From the scores of some of the models to rough Newton steps, which are zero in any parameter that is held."""


class Summits(NamedTuple):
    """A row for each model: NaN if it did not settle."""

    points: Floats
    deviances: Floats
    scores: Floats


@computing()
def climb(survey: Survey, guide: Guide, starts: Floats, tolerance: float) -> Summits:
    """L-BFGS for every model at once, until a step would lower the deviance by less than `tolerance`."""
    out = Summits(np.full(starts.shape, np.nan), np.full(len(starts), np.nan), np.full(starts.shape, np.nan))
    active, points = np.arange(len(starts)), starts
    deviances, scores = survey(points, active)
    ceilings = deviances + 1e-9 * np.abs(deviances) + tolerance
    pairs: list[tuple[Floats, Floats]] = []
    for _ in range(STEPS):
        steps = _quasi_newton(scores, pairs, guide, active)
        gains = _dots(steps, scores)
        sound = (deviances <= ceilings[active]) & (gains > -tolerance)
        done = sound & (gains < tolerance)
        if done.any():
            # On the way to infinity the gain vanishes too, but only as the curvature does.
            done &= gains <= 1e3 * np.abs(_dots(guide(scores, active), scores))
            for whole, part in zip(out, (points + steps, deviances - gains, scores), strict=True):
                whole[active[done]] = part[done]
        if not (going := sound & ~done).any():
            break
        if not going.all():
            active, points, steps, scores = active[going], points[going], steps[going], scores[going]
            pairs = [(step[going], change[going]) for step, change in pairs]
        points, before = points + steps, scores
        deviances, scores = survey(points, active)
        pairs.append((steps, before - scores))
    return out


def _dots(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", a, b))


def _quasi_newton(scores: Floats, pairs: list[tuple[Floats, Floats]], guide: Guide, active: Ints) -> Floats:
    curvatures = [_dots(step, change) for step, change in pairs]
    shares = []
    for (step, change), curvature in zip(pairs[::-1], curvatures[::-1], strict=True):
        shares.append(_dots(step, scores) / curvature)
        scores = scores - shares[-1][:, None] * change
    steps = guide(scores, active)
    for (step, change), curvature, share in zip(pairs, curvatures, shares[::-1], strict=True):
        steps += (share - _dots(change, steps) / curvature)[:, None] * step
    return steps


def survey_of(likelihood: Likelihood, blocks: Blocks[Block]) -> Survey:
    """For models on the same rows."""
    return lambda points, _: blocks.total(lambda block: _measure(likelihood, block, points))


def _measure(
    likelihood: Likelihood, block: Block, points: Floats, counts: Floats | None = None
) -> tuple[Floats, Floats]:
    deviances, scores = np.empty(len(points)), np.empty(points.shape)
    if isinstance(likelihood, ClassLikelihood):
        for i, point in enumerate(points):
            deviances[i], scores[i] = likelihood.slope(block, point)
        return deviances, scores
    assert isinstance(likelihood, GlmLikelihood)
    size = max(TILE // max(block.x.n_rows, 1), 1)
    for tile in (slice(start, start + size) for start in range(0, len(points), size)):
        local = likelihood.family.at(block.y, block.predictor(points[tile]), binary=block.binary)
        weights = block.weights if counts is None else block.weigh(counts[tile])
        if weights is None:
            deviances[tile], scores[tile] = local.deviance.sum(axis=1), block.x.sums(local.score)
        else:
            deviances[tile] = np.einsum("...j,...j", local.deviance, weights)
            scores[tile] = block.x.sums(np.multiply(local.score, weights, out=local.score))
    return deviances, scores


class _Piece(NamedTuple):
    block: Block  # whose offset is the parent's linear predictor
    rows: slice
    deviance: Floats  # these three are weighted, and at the parent's estimate
    score: Floats
    weight: Floats


class Reweighting:
    """Refits of a glm, whose rows are in memory, with each row counted any number of times."""

    def __init__(self, blocks: Blocks[Block], likelihood: GlmLikelihood, parent: Estimate, dispersion: float) -> None:
        self.likelihood, self.parent, self.tolerance = likelihood, parent, 1e-10 * dispersion
        work, self.basis = well_posed(
            blocks.derive(lambda block: replace(block, offset=block.predictor(parent.values))), parent.factor
        )
        self.whitening = parent.root[:, parent.factor.kept] if parent.factor.conditioned else np.eye(len(self.basis))

        def located(block: Block) -> list[tuple[Block, Floats, Floats, Floats]]:
            assert block.offset is not None
            _, deviance, score, weight = likelihood.family.at(block.y, block.offset, binary=block.binary)
            return [(block, block.weigh(deviance), block.weigh(score), block.weigh(weight))]

        pieces, end = [], 0
        for block, *local in work.total(located):
            pieces.append(_Piece(block, slice(end, end := end + block.x.n_rows), *local))
        self.pieces = LocalBlocks[_Piece](work.layout, pieces)

    @computing()
    def refit(self, counts: Floats) -> Floats:
        """A row of coefficients for each row of `counts`; NaN where a refit needs the care of the full solver."""

        def at_parent(piece: _Piece) -> tuple[Floats, Floats, Floats]:
            x, own = piece.block.x, counts[:, piece.rows]
            return own @ piece.deviance, x.sums(own * piece.score), x.grams(own * piece.weight)

        deviances, scores, packed = self.pieces.total(at_parent)
        information = self.whitening @ np.array([self.pieces.layout.unpack(row) for row in packed]) @ self.whitening.T
        # A refit that has lost a level, or most of what it knew in some direction, is no longer near its parent.
        lost = ~(np.linalg.eigvalsh(np.nan_to_num(information))[:, 0] > 1e-3)
        information[lost], deviances[lost] = np.eye(len(self.basis)), np.nan
        inverses = self.whitening.T @ np.linalg.inv(information) @ self.whitening

        def survey(points: Floats, active: Ints) -> tuple[Floats, Floats]:
            if points is starts:
                return deviances, scores
            own = counts if len(active) == len(counts) else counts[active]
            return self.pieces.total(lambda piece: _measure(self.likelihood, piece.block, points, own[:, piece.rows]))

        starts = np.zeros_like(scores)
        summits = climb(survey, lambda s, active: np.einsum("mij,mj->mi", inverses[active], s), starts, self.tolerance)
        return np.asarray(self.parent.values + summits.points @ self.basis)
