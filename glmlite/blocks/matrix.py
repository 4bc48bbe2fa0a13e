"""Some rows of a design matrix, in which a big factor stays a vector of codes.

The design is X = U T. The *stored* columns U are the dense ones, followed by one indicator per cell of each coded
part; the sparse matrix T applies the contrasts and puts the columns in R's order.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glmlite.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Coded(NamedTuple):
    """The indicator columns of `codes` (of dtype intp), each times `values` if there are any."""

    codes: Ints
    values: Floats | None = None


@dataclass(frozen=True, eq=False)
class Layout:
    """How the stored columns make the design's. All the blocks of a design share one."""

    n_dense: int
    cells: tuple[int, ...] = ()  # how many each coded part has
    transform: csr_array | None = None  # T, stored columns by design columns; None if nothing is coded


@dataclass(frozen=True, eq=False)
class Matrix:
    """Rows of a design matrix. `dense` has a row per stored column, so that each column is contiguous."""

    layout: Layout
    dense: Floats
    coded: tuple[Coded, ...] = ()

    def to_dense(self) -> Floats:
        """The design's columns, a row each."""
        if self.layout.transform is None:
            return self.dense
        edges = list(accumulate(self.layout.cells, initial=self.layout.n_dense))
        out = self.layout.transform[: edges[0]].T @ self.dense
        for part, a, b in zip(self.coded, edges, edges[1:]):
            rows = self.layout.transform[a:b][part.codes].toarray().T
            out += rows if part.values is None else rows * part.values
        return out
