"""Refit a small glm under many sets of weights at once: a resample or a fold is a row of one matrix product."""

from dataclasses import replace

import numpy as np

from glmlite.arrays import Floats
from glmlite.blocks import Block, Layout, Matrix
from glmlite.families import Family
from glmlite.solvers.estimate import Estimate

MOST_COLUMNS = 32
STEPS = 8


class Batch:
    """Newton steps from the parent's estimate, on columns that its information whitens."""

    def __init__(self, block: Block, family: Family, parent: Estimate) -> None:
        self.family, self.parent = family, parent
        whitened = Matrix(Layout(len(parent.root)), block.x.dot(parent.root))
        self.block = replace(block, x=whitened, offset=block.predictor(parent.values))
        self.first = family.at(block.y, block.predictor(parent.values), binary=block.binary, observed=True)
        self.reach = np.sqrt(np.square(whitened.dense).sum(axis=0).max())

    def refit(self, counts: Floats) -> Floats:
        """A row of coefficients for each row of `counts`; NaN where a refit needs the care of the full solver."""
        block, local, weights = self.block, self.first, self.block.weigh(counts)
        rank = block.x.layout.n_dense
        out = np.full((len(counts), rank), np.nan)
        active, values = np.arange(len(counts)), np.zeros_like(out)
        for _ in range(STEPS):
            score = block.x.sums(weights * local.score)
            information = block.x.grams(weights * local.weight).reshape(-1, rank, rank)
            sound = np.isfinite(information.sum(axis=(1, 2)) + local.deviance.sum(axis=-1))
            sound[sound] = np.linalg.eigvalsh(information[sound])[:, 0] > 1e-3
            information[~sound] = np.eye(rank)
            step = np.linalg.solve(information, score[:, :, None])[:, :, 0]
            values += step
            done = sound & (self._is_last(step) | self.family.is_linear)
            out[active[done]] = values[done]
            if not (going := sound & ~done).all():
                active, values, weights = active[going], values[going], weights[going]
            if not len(active):
                break
            local = self.family.at(block.y, block.predictor(values), binary=block.binary, observed=True)
        return self.parent.values + out @ self.parent.root

    def _is_last(self, step: Floats) -> Floats:
        """No linear predictor moves by over 1e-4, so the error after this step is about its square."""
        assert self.block.offset is not None
        unit = 1.0 if self.family.link.power is None else np.abs(self.block.offset).min()
        return np.asarray(np.linalg.norm(step, axis=1) * self.reach < 1e-4 * unit)
