"""A fit made again with each of its rows counted some number of times: a resample, or a fold left out."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from glmlite.arrays import Bools, Floats
from glmlite.blocks import computing
from glmlite.blocks.threads import in_order
from glmlite.design import ModelFrame
from glmlite.formula import Factor
from glmlite.inference.progress import progress
from glmlite.models import ClassFit, Fit, GlmFit, NbFit
from glmlite.models.rows import resampled
from glmlite.solvers.batch import Reweighting

BATCH_CELLS = 1_000_000  # counts, or cells of information matrices, in the refits that are solved together


class Refits[F: Fit]:
    """All keep the parent's design, so that their coefficients mean what its own do."""

    def __init__(self, fit: F, operation: str) -> None:
        self.fit, self.rows = fit, fit.local_rows(operation)
        self.n_rows = self.rows.frame.n_rows

    def in_batches[R](self, count: int, task: str, work: Callable[[range], R], *, threaded: bool = True) -> list[R]:
        """`work` on batches of the numbers below `count`. The batches do not depend on the machine."""
        size = min(max(BATCH_CELLS // max(self.n_rows, len(self.fit.names) ** 2), 1), 250)
        batches = [range(start, min(start + size, count)) for start in range(0, count, size)]
        if not (threaded and self._reweighting):
            return list(progress(map(work, batches), task, len(batches)))
        with computing():
            return list(progress(in_order(work, batches), task, len(batches)))

    def quickly(self, counts: Floats) -> Floats:
        """A row of coefficients for each row of `counts`, or of NaN where only `carefully` can find them."""
        if self._reweighting is None:
            return np.full((len(counts), len(self.fit.names)), np.nan)
        return self._reweighting.refit(counts)

    def carefully(
        self,
        counts: Floats | Bools,
        start: Floats | None = None,
        frame: ModelFrame | None = None,
        *,
        for_user: bool = False,
    ) -> F:
        """A refit `for_user` also has a call on its own rows, so that `update` and `step` keep to them."""
        fit, frame = (
            self.fit,
            resampled(frame or self.rows.frame, np.arange(self.n_rows).repeat(counts.astype(np.intp))),
        )
        if isinstance(fit, ClassFit) and isinstance(fit.design.response, Factor) and not fit.separated:
            start = fit.estimate.values
        assert frame.rows is not None
        return type(fit)(fit.call.on_rows(frame.rows) if for_user else fit.call, frame, start=start, quiet=True)

    @cached_property
    def _reweighting(self) -> Reweighting | None:
        fit, estimate = self.fit, self.fit.estimate
        if not isinstance(fit, GlmFit) or isinstance(fit, NbFit) or fit.method == "firth":
            return None
        if estimate.direction is not None or not (estimate.converged and fit.rank and fit.dispersion > 0):
            return None
        with computing():
            return Reweighting(self.rows.blocks, fit.likelihood, estimate, fit.dispersion)
