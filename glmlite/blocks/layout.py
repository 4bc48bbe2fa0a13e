"""How a design's columns are stored, and the way between stored columns and the design's own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, combinations, pairwise
from typing import TYPE_CHECKING

import numpy as np

from glmlite.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Layout:
    """How the stored columns U make the design X = U T. All the blocks of a design share one."""

    n_dense: int
    cells: tuple[int, ...] = ()  # how many each coded part has
    transform: csr_array | None = None  # T, stored columns by design columns; None if nothing is coded

    @property
    def n_columns(self) -> int:
        return self.n_dense if self.transform is None else int(self.transform.shape[1])

    @cached_property
    def dense_columns(self) -> Ints:
        """Which of the design's columns each dense one is."""
        return np.arange(self.n_dense) if self.transform is None else self.transform[: self.n_dense].indices

    @cached_property
    def spans(self) -> list[slice]:
        """Where each coded part lies among the stored columns."""
        return [slice(a, b) for a, b in pairwise(accumulate(self.cells, initial=self.n_dense))]

    @cached_property
    def packed_size(self) -> int:
        """How many numbers a packed Gram matrix holds."""
        crossed = sum(m * n for m, n in combinations(self.cells, 2))
        return self.n_dense**2 + (self.n_dense + 1) * sum(self.cells) + crossed

    def to_stored(self, coefficients: Floats) -> Floats:
        return coefficients if self.transform is None else np.asarray(self.transform @ coefficients.T).T

    def to_design(self, sums: Floats) -> Floats:
        if self.transform is None:
            return sums
        return np.asarray(self._transposed @ sums.T).T if self._picks is None else sums[..., self._picks]

    @cached_property
    def orthogonal_columns(self) -> Ints:
        """The design's columns that are cells of the largest coded part, so that no two share a row."""
        if not self.cells or self._picks is None:
            return np.empty(0, np.intp)
        span = self.spans[int(np.argmax(self.cells))]
        inside = np.flatnonzero((span.start <= self._picks) & (self._picks < span.stop))
        return np.sort(inside[np.unique(self._picks[inside], return_index=True)[1]])

    def unpack(self, packed: Floats) -> Floats:
        """X' W X, from the pieces of U' W U that `Matrix.gram` packed."""
        if self.transform is None:
            return packed.reshape(self.n_dense, self.n_dense)
        if self._picks is not None:
            return self.some_rows(packed, np.arange(self.n_columns))
        return self.to_design(self.to_design(self._stored_rows(packed, np.arange(self.transform.shape[0])).T).T)

    def some_rows(self, packed: Floats, wanted: Ints) -> Floats:
        """Of X' W X, for a design that has `orthogonal_columns`."""
        assert self._picks is not None
        return self._stored_rows(packed, self._picks[wanted]).take(self._picks, axis=1)

    def diagonal(self, packed: Floats) -> Floats:
        """Of X' W X, for such a design."""
        return self._stored_diagonal(packed)[self._picks]

    def variance_form(self, root: Floats) -> Floats:
        """V = root' root, in the form that `Matrix.variances` takes."""
        if self.transform is None:
            return root
        stored = self.to_stored(root)
        return np.asarray(stored.T @ stored)

    def select(self, columns: Ints) -> tuple[Layout, Ints, list[int]]:
        """The layout of some design columns, and the dense columns and the coded parts that it still stores."""
        if self.transform is None:
            return Layout(len(columns)), columns, []
        transform = self.transform[:, columns]
        used = np.diff(transform.indptr) > 0
        dense = np.flatnonzero(used[: self.n_dense])
        parts = [i for i, span in enumerate(self.spans) if used[span].any()]
        stored = np.concatenate([dense, *(np.arange(len(used))[self.spans[i]] for i in parts)])
        return Layout(len(dense), tuple(self.cells[i] for i in parts), transform[stored]), dense, parts

    @staticmethod
    def beside(layouts: Sequence[Layout]) -> Layout:
        """The layout of several designs side by side."""
        n_dense = sum(layout.n_dense for layout in layouts)
        if all(layout.transform is None for layout in layouts):
            return Layout(n_dense)
        from scipy import sparse

        each = [sparse.eye_array(x.n_dense, format="csr") if x.transform is None else x.transform for x in layouts]
        is_coded = np.concatenate([np.arange(t.shape[0]) >= x.n_dense for t, x in zip(each, layouts, strict=True)])
        transform = sparse.csr_array(sparse.block_diag(each))[np.argsort(is_coded, kind="stable")]
        return Layout(n_dense, tuple(n for layout in layouts for n in layout.cells), transform)

    def _stored_diagonal(self, packed: Floats) -> Floats:
        k, m = self.n_dense, sum(self.cells)
        return np.concatenate([packed[: k * k : k + 1], packed[(k + m) * k :][:m]])

    def _stored_rows(self, packed: Floats, wanted: Ints) -> Floats:
        k, n = self.n_dense, self.n_dense + sum(self.cells)
        out = np.zeros((len(wanted), n))
        out[np.arange(len(wanted)), wanted] = self._stored_diagonal(packed)[wanted]

        def place(piece: Floats, top: int, left: int) -> None:
            inside = (top <= wanted) & (wanted < top + len(piece))
            out[inside, left : left + piece.shape[1]] = piece[wanted[inside] - top]

        by_dense = packed[: n * k].reshape(n, k)
        place(by_dense.T, 0, 0)
        place(by_dense, 0, 0)
        at = n * k + n - k
        for span, m in zip(self.spans[:-1], self.cells, strict=False):
            table = packed[at : (at := at + m * (n - span.stop))].reshape(m, -1)
            place(table, span.start, span.stop)
            place(table.T, span.stop, span.start)
        return out

    @cached_property
    def _transposed(self) -> csr_array:
        assert self.transform is not None
        return self.transform.T.tocsr()

    @cached_property
    def _picks(self) -> Ints | None:
        """The stored column that each of the design's is, if they all are: so it is under treatment contrasts."""
        by_column = self._transposed
        only_picks = (np.diff(by_column.indptr) == 1).all() and (by_column.data == 1).all()
        return by_column.indices.astype(np.intp) if only_picks else None
