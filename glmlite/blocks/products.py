"""Products of arrays, each by the route that measured quickest.

Threads run side by side only inside calls that release the interpreter's lock, and handing it over costs more than a
short call does. So these make a few long calls.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.blocks.threads import blas_is_avx2

if TYPE_CHECKING:
    from scipy.sparse import csc_array

# Up to this many multiplications OpenBLAS has a general product that beats its symmetric one several times over.
SMALL_PRODUCT = 1_000_000
NARROW = 24  # columns; past this the symmetric product wins
NARROW_ON_AVX2 = 8  # which lacks that general product
LOCKED_RESULT = 500  # `@` keeps the lock for a result of up to this many numbers, however long it takes; `dot` does not
LONG_TALLY = 50_000  # enough to repay making a sparse matrix


def dense_gram(columns: Floats, weights: Floats | None, *, signed: bool) -> Floats:
    """The weighted inner products of the rows of `columns` with one another."""
    if len(columns) > (NARROW_ON_AVX2 if blas_is_avx2() else NARROW) and not signed:
        rooted = columns if weights is None else columns * np.sqrt(weights)
        return np.asarray(np.dot(rooted, rooted.T))
    # Without the copy NumPy would choose the symmetric product.
    return inner_products(columns, columns.copy() if weights is None else columns * weights)


def inner_products(left: Floats, right: Floats) -> Floats:
    """Of each row of `left` with each row of `right`."""
    size, length = len(left) * len(right), left.shape[1]
    if size > NARROW**2 or size * length <= SMALL_PRODUCT:
        return np.asarray(np.dot(left, right.T))
    count = max(size * length // SMALL_PRODUCT, LOCKED_RESULT // size) + 1
    end = length - length % count
    lefts, rights = (rows[:, :end].reshape(len(rows), count, -1) for rows in (left, right))
    pieces = lefts.transpose(1, 0, 2) @ rights.transpose(1, 2, 0)
    return np.asarray(pieces.sum(axis=0) + left[:, end:] @ right[:, end:].T)


def tally(codes: Ints, weights: Floats, n_cells: int) -> Floats:
    """The sum of the weights in each cell. The codes must be in range: nothing checks them."""
    if len(codes) > LONG_TALLY:
        from scipy.sparse import csr_array

        # A sparse row adds up its repeated entries, and releases the lock to do so.
        ends = np.array([0, len(codes)], np.int32)
        return np.asarray(csr_array((weights, codes, ends), shape=(1, n_cells)).toarray()[0])
    out = np.zeros(n_cells)
    np.add.at(out, codes, weights)  # a third quicker than bincount, which first scans for the largest code
    return out


def indicators(codes: Ints, values: Sequence[Floats | None], n_cells: int) -> csc_array:
    """A row for each cell. Each row of `codes` puts its `values`, or ones, in one cell of every column."""
    from scipy.sparse import csc_array

    entries = np.ones(codes.shape[::-1])
    for j, given in enumerate(values):
        if given is not None:
            entries[:, j] = given
    starts = np.arange(0, codes.size + 1, len(codes), dtype=np.promote_types(codes.dtype, np.int32))
    return csc_array((entries.ravel(), np.stack(tuple(codes), axis=1).ravel(), starts), shape=(n_cells, codes.shape[1]))
