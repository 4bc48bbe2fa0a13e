"""Models that use some of one design's columns: what anova, drop1, add1, step and subsets all compare."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from glmlite.arrays import Floats, Ints
from glmlite.blocks import Block, Blocks, Layout, LocalBlocks, Matrix, computing, select_columns
from glmlite.inference.progress import progress
from glmlite.models import Fit, GlmFit
from glmlite.solvers.batch import climb, survey_of
from glmlite.solvers.estimate import Control, Estimate
from glmlite.solvers.factor import cholesky
from glmlite.solvers.least_squares import DENSE_RCOND, LM_TOLERANCE, least_squares
from glmlite.solvers.linear import solve_linear
from glmlite.solvers.newton import Quadratic

FACTOR_CELLS = 10_000_000  # how many numbers the submodels that climb together may keep in their factors


class Submodel(NamedTuple):
    deviance: float
    rank: int


class Nested:
    """Submodels of `fit` or, given `blocks` with more columns and its coefficients among those, larger models too."""

    def __init__(self, fit: Fit, blocks: Blocks[Block] | None = None, values: Floats | None = None) -> None:
        self.fit, self.estimate = fit, fit.estimate
        self.blocks = fit.weighted_blocks if blocks is None else blocks
        self.values = self.estimate.values if values is None else values

    @computing()
    def measure(self, column_sets: Sequence[Ints]) -> list[Submodel]:
        """Each set of columns is in increasing order."""
        fit = self.fit
        if isinstance(fit, GlmFit) and fit.family.is_linear:
            return [self._by_least_squares(columns) for columns in column_sets]
        size = max(FACTOR_CELLS // max(len(self.values), 1) ** 2, 1)
        batches = (column_sets[start : start + size] for start in range(0, len(column_sets), size))
        found = zip(column_sets, (model for batch in batches for model in self._by_climbing(batch)), strict=True)
        pairs = progress(found, "Fitting", len(column_sets))
        return [model or self._submodel(self.solve(columns)) for columns, model in pairs]

    def solve(self, columns: Ints) -> Estimate:
        """With the full solver, from its own start."""
        return self.fit.solve(select_columns(self.blocks, columns))

    def score_test(self, smaller: Ints, larger: Ints) -> float:
        """Rao's statistic for the columns that `larger` adds."""
        assert isinstance(self.fit, GlmFit)
        likelihood, estimate, selection = self.fit.likelihood, self.solve(smaller), self.blocks.layout.select(smaller)

        def working(block: Block) -> Block:
            weights, residuals = likelihood.working(replace(block, x=block.x.select(*selection)), estimate)
            return Block(block.x, residuals, weights)

        return explained_squares(select_columns(self.blocks.derive(working), larger), self.fit.design.terms.intercept)

    def _submodel(self, estimate: Estimate) -> Submodel:
        return Submodel(estimate.deviance, self.fit.rank_of(estimate))

    def _by_climbing(self, column_sets: Sequence[Ints]) -> list[Submodel | None]:
        fit, out = self.fit, list[Submodel | None]([None] * len(column_sets))
        if (isinstance(fit, GlmFit) and fit.method == "firth") or self.estimate.direction is not None:
            return out
        deviance, score, information = self._quadratic
        free = (fit.likelihood.parameters_of(columns, self.blocks.layout.n_columns) for columns in column_sets)
        factors = {i: f for i, c in enumerate(free) if (f := cholesky(information, c, DENSE_RCOND**1.5))}
        if not factors:
            return out
        guides, pull = list(factors.values()), score + information @ self.values
        summits = climb(
            survey_of(fit.likelihood, self.blocks),
            lambda scores, active: np.array([guides[i].solve(row) for i, row in zip(active, scores, strict=True)]),
            np.array([factor.solve(pull) for factor in guides]),
            1e-11 * deviance,
        )
        for (i, factor), found in zip(factors.items(), summits.deviances, strict=True):
            out[i] = None if np.isnan(found) else Submodel(float(found), factor.rank)
        return out

    @cached_property
    def _quadratic(self) -> Quadratic:
        return self.fit.likelihood.objective(self.blocks)(self.values)

    def _by_least_squares(self, columns: Ints) -> Submodel:
        reduced, norms, k = *self._reduced, len(columns)
        diagonal = np.abs(lapack.dgeqrf(reduced[np.append(columns, -1)].T, overwrite_a=True)[0].diagonal())
        if len(diagonal) > k and (diagonal[:k] > LM_TOLERANCE * norms[columns]).all():
            return Submodel(float(diagonal[k] ** 2), k)
        block = Block(Matrix(Layout(k), reduced[columns]), reduced[-1])
        return self._submodel(solve_linear(LocalBlocks(block.x.layout, [block]), Control(tolerance=LM_TOLERANCE)))

    @cached_property
    def _reduced(self) -> tuple[Floats, Floats]:
        """The columns and the response, rotated so that p + 1 numbers give all their sums of squares; and the norms."""
        whole = self.estimate if self.blocks is self.fit.weighted_blocks else self.fit.solve(self.blocks)
        factor, p = whole.factor, len(whole.values)
        recipes = np.vstack([np.eye(p), whole.values])[:, factor.kept]
        recipes[np.delete(np.arange(p), factor.kept)] = -factor.null[:, factor.kept]
        rest = np.append(np.zeros(p), np.sqrt(whole.deviance))
        return np.column_stack([recipes @ factor.upper.T, rest]), factor.norms


def explained_squares(blocks: Blocks[Block], intercept: bool) -> float:
    """The weighted sum of squares that the columns explain: of working residuals, that is the score statistic."""
    factor, values = least_squares(blocks, lambda block: (block.weights, block.weigh(block.y)))
    return float(np.square(factor.upper @ values[factor.kept])[int(intercept) :].sum())
