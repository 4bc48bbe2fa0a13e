"""Some rows of a design matrix, in which a big factor stays a vector of codes.

The design is X = U T. The *stored* columns U are the dense ones, followed by one indicator per cell of each coded
part; the sparse matrix T applies the contrasts and puts the columns in R's order.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glmlite.arrays import Bools, Floats, Ints
from glmlite.blocks.layout import Layout
from glmlite.blocks.products import dense_gram, indicators, inner_products, tally

if TYPE_CHECKING:
    from scipy.sparse import csc_array


class Coded(NamedTuple):
    """The indicator columns of `codes` (of dtype intp), each times `values` if there are any."""

    codes: Ints
    values: Floats | None = None

    def times(self, other: Floats) -> Floats:
        return other if self.values is None else other * self.values


@dataclass(frozen=True, eq=False)
class Matrix:
    """Rows of a design matrix. `dense` has a row per stored column, so that each column is contiguous."""

    layout: Layout
    dense: Floats
    coded: tuple[Coded, ...] = ()

    @property
    def n_rows(self) -> int:
        return int(self.dense.shape[1])

    def dot(self, coefficients: Floats) -> Floats:
        """X b, for a vector b or for each row of a matrix."""
        return self._stored_dot(self.layout.to_stored(coefficients))

    def sums(self, weights: Floats) -> Floats:
        """X' w, for a vector w or for each row of a matrix."""
        dense = np.dot(self.dense, weights) if weights.ndim == 1 else inner_products(weights, self.dense)
        if self.coded:
            dense = np.concatenate([dense, (self._indicators @ weights.T).T], axis=-1)
        return self.layout.to_design(dense)

    def squares(self, weights: Floats) -> Floats:
        """The diagonal of X' W X."""
        stored: Floats = np.einsum("ij,ij,j->i", self.dense, self.dense, weights)
        if self.coded:
            stored = np.concatenate([stored, self._squared_indicators @ weights])
        return stored if self.layout.transform is None else np.asarray(stored @ self.layout.transform.power(2))

    def gram(self, weights: Floats | None, *, signed: bool = False) -> Floats:
        """X' W X, packed: add these over the blocks, then let `Layout.unpack` make the matrix."""
        corner = dense_gram(self.dense, weights, signed=signed).ravel()
        if not self.coded:
            return corner
        weights = np.ones(self.n_rows) if weights is None else weights
        by_row = np.empty(self.dense.shape[::-1])  # as a sparse product wants them
        np.multiply(self.dense, weights, out=by_row.T)
        across = (self._indicators @ by_row).ravel()
        return np.concatenate([corner, across, self._squared_indicators @ weights, *self._cross_tables(weights)])

    def grams(self, weights: Floats) -> Floats:
        """A packed Gram matrix for each row of `weights`, which may be of either sign."""
        k = self.layout.n_dense
        if self.coded or len(weights) < 5:
            return np.array([self.gram(row, signed=True) for row in weights])
        # With many rows of weights it pays to multiply the columns in pairs just once.
        out = np.empty((len(weights), k, k))
        for j, column in enumerate(self.dense):
            out[:, j, j:] = out[:, j:, j] = inner_products(weights, self.dense[j:] * column)
        return out.reshape(len(weights), k * k)

    def variances(self, form: Floats) -> Floats:
        """x' V x for each row x, where `form` is V as `Layout.variance_form` prepared it."""
        if self.layout.transform is None:
            whitened = form @ self.dense
            return np.asarray(np.einsum("ij,ij->j", whitened, whitened))
        k, spans = self.layout.n_dense, self.layout.spans
        out: Floats = np.einsum("ij,ij->j", self.dense, form[:k, :k] @ self.dense)
        for part, span in zip(self.coded, spans, strict=True):
            across = np.einsum("ij,ij->j", self.dense, form[:k, span].take(part.codes, axis=1))
            out += part.times(2 * across + part.times(form.diagonal()[span].take(part.codes)))
        for (a, rows), (b, columns) in combinations(zip(self.coded, spans, strict=True), 2):
            out += 2 * a.times(b.times(form[rows, columns][a.codes, b.codes]))
        return np.maximum(out, 0)

    def sums_by(self, groups: Ints, n_groups: int, weights: Floats) -> Floats:
        """X' w within each group: a row per group."""
        pieces = [indicators(groups[None], [weights], n_groups) @ self.dense.T]
        for part, n in self._parts():
            pieces.append(tally(groups * n + part.codes, part.times(weights), n_groups * n).reshape(n_groups, n))
        return self.layout.to_design(np.hstack(pieces))

    def signs(self, direction: Floats, tolerance: float = 1e-11) -> Floats:
        """The sign of X d: zero where its terms cancel to within `tolerance`."""
        value = self.dot(direction)
        return np.sign(value) * (np.abs(value) > tolerance * self.magnitudes(direction))

    def magnitudes(self, direction: Floats) -> Floats:
        """|X| |d|, which bounds the rounding error of X d."""
        parts = tuple(Coded(codes, None if values is None else np.abs(values)) for codes, values in self.coded)
        transform = self.layout.transform
        stored = np.abs(direction) if transform is None else np.abs(direction) @ abs(transform).T
        return Matrix(self.layout, np.abs(self.dense), parts)._stored_dot(stored)

    def to_dense(self) -> Floats:
        """The design's columns, a row each."""
        transform = self.layout.transform
        if transform is None:
            return self.dense
        out: Floats = transform[: self.layout.n_dense].T @ self.dense
        for part, span in zip(self.coded, self.layout.spans, strict=True):
            out += part.times(transform[span][part.codes].toarray().T)
        return out

    def take(self, rows: Ints | Bools | slice) -> Matrix:
        parts = tuple(Coded(codes[rows], None if values is None else values[rows]) for codes, values in self.coded)
        if isinstance(rows, slice):
            return Matrix(self.layout, self.dense[:, rows], parts)
        return Matrix(self.layout, self.dense.take(np.arange(self.n_rows)[rows], axis=1), parts)

    def select(self, layout: Layout, dense: Ints, parts: list[int]) -> Matrix:
        """Some of the columns, as `Layout.select` describes them."""
        return Matrix(layout, self.dense[dense], tuple(self.coded[i] for i in parts))

    def scaled(self, multipliers: Floats) -> Matrix:
        """Each row times its multiplier."""
        parts = tuple(Coded(part.codes, part.times(multipliers)) for part in self.coded)
        return Matrix(self.layout, self.dense * multipliers, parts)

    @staticmethod
    def beside(layout: Layout, matrices: Sequence[Matrix]) -> Matrix:
        """The matrices side by side, where `layout` is `Layout.beside` of theirs."""
        return Matrix(layout, np.vstack([x.dense for x in matrices]), tuple(p for x in matrices for p in x.coded))

    @cached_property
    def _positions(self) -> Ints:
        """Each part's codes, counted on from the cells of the parts before it."""
        starts = (span.start - self.layout.n_dense for span in self.layout.spans)
        kind = np.int32 if sum(self.layout.cells) ** 2 < 2**31 else np.intp  # with room for a table of them
        return np.array([part.codes + start for part, start in zip(self.coded, starts, strict=True)], kind)

    @cached_property
    def _indicators(self) -> csc_array:
        """The stored columns of all the coded parts, a row each."""
        return indicators(self._positions, [part.values for part in self.coded], sum(self.layout.cells))

    @cached_property
    def _squared_indicators(self) -> csc_array:
        return self._indicators if all(part.values is None for part in self.coded) else self._indicators.power(2)

    def _cross_tables(self, weights: Floats) -> Iterator[Floats]:
        """The weighted table of each part's cells by those of all the later parts."""
        weighted, n_cells = np.array([part.times(weights) for part in self.coded[1:]]), sum(self.layout.cells)
        start = 0
        for i, (part, m) in enumerate(self._parts()[:-1]):
            width = n_cells - start - m
            cells = self._positions[i + 1 :] + (self._positions[i] * width - (start * width + start + m))
            yield tally(cells.ravel(), part.times(weighted[i:]).ravel(), m * width)
            start += m

    def _parts(self) -> list[tuple[Coded, int]]:
        return list(zip(self.coded, self.layout.cells, strict=True))

    def _stored_dot(self, stored: Floats) -> Floats:
        if not self.coded:
            return np.asarray(stored @ self.dense)
        out: Floats = stored[..., : self.layout.n_dense] @ self.dense
        for part, span in zip(self.coded, self.layout.spans, strict=True):
            out += part.times(stored[..., span].take(part.codes, axis=-1))
        return out
