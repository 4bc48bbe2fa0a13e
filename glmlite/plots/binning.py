"""Means over groups of neighbouring rows, which show what a cloud of zeros and ones hides."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glmlite.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Bins:
    """Rows in groups. The weights must be positive."""

    codes: Ints
    weights: Floats

    @staticmethod
    def along(x: Floats, weights: Floats, count: int) -> Bins:
        """Up to `count` bins of about as many rows each. Equal values share a bin."""
        edges = np.unique(np.quantile(x, np.linspace(0, 1, count + 1)[1:-1], method="lower")) if len(x) else x
        return Bins(np.searchsorted(edges, x), weights)

    @cached_property
    def sizes(self) -> Floats:
        """The weight in each bin that has any rows."""
        return self.sums(np.ones(len(self.codes)))

    @cached_property
    def _filled(self) -> Ints:
        return np.flatnonzero(np.bincount(self.codes))

    def sums(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.codes, self.weights * values)[self._filled], float)

    def means(self, values: Floats) -> Floats:
        return self.sums(values) / self.sizes
