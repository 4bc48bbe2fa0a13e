"""Weighted least squares over blocks: Cholesky where it is accurate, QR where not, and R's rule for aliasing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, TypeAlias, TypeVar

import numpy as np
from scipy.linalg import lapack, norm

from glmlite.arrays import Floats, Ints
from glmlite.blocks import Block, Blocks, Matrix, combine_columns, computing, select_columns

GLM_TOLERANCE, LM_TOLERANCE = 1e-11, 1e-7  # a column is aliased if less than this share of its norm is new

# The reciprocal condition number down to which Cholesky is trusted. A big factor lowers the estimate by the square of
# its levels without costing those digits, and would make the QR route dense.
DENSE_RCOND, CODED_RCOND = 1e-6, 1e-10
ROUGH_RCOND = 1e-14  # down to which its factor still serves to whiten the columns


class HasRows(Protocol):
    @property
    def x(self) -> Matrix: ...


T = TypeVar("T", bound=HasRows)
# A block's weights w, and w times its response.
Weighing: TypeAlias = Callable[[T], tuple[Floats | None, Floats | None]]


@dataclass(frozen=True, eq=False)
class Factor:
    """R' R = X' W X, over the columns that are not aliased."""

    kept: Ints
    upper: Floats  # R
    norms: Floats  # of all the weighted columns
    null: Floats  # a row v with X v = 0 for each aliased column, which is 1 there
    rcond: float = 0.0  # the scaled Gram matrix's reciprocal condition number, if R came from that matrix

    @property
    def conditioned(self) -> bool:
        """Whether the Gram matrix alone was accurate enough."""
        return self.rcond > 0

    @property
    def rank(self) -> int:
        return len(self.kept)

    def solve(self, score: Floats) -> Floats:
        """(X' W X)^-1 times `score`: zero where aliased."""
        out = np.zeros(score.shape)
        if self.rank:
            out[self.kept] = lapack.dpotrs(self.upper.T, score[self.kept], lower=True)[0]
        return out

    @cached_property
    @computing()
    def root(self) -> Floats:
        """A row per kept column, such that root' root = (X' W X)^-1."""
        out = np.zeros((self.rank, len(self.norms)))
        if self.rank:
            out[:, self.kept] = lapack.dtrtri(self.upper.T, lower=True)[0]
        return out

    @cached_property
    def any_null(self) -> Floats:
        """A direction with X v = 0 that involves every column that some such direction does."""
        sizes = np.abs(self.null * self.norms).max(axis=1, initial=0)
        mixture = np.random.default_rng(0).uniform(1, 2, len(sizes))
        return mixture / np.where(sizes > 0, sizes, 1) @ self.null

    def without_noise(self, direction: Floats, level: float) -> Floats:
        """`direction`, less the entries that are too small to be more than rounding error."""
        sizes = np.abs(direction) * self.norms
        return np.where((sizes > level * sizes.max(initial=0)) | (self.norms == 0), direction, 0.0)


def cholesky(gram: Floats, columns: Ints | None = None, rcond: float = 0.0) -> Factor | None:
    """The factor of these `columns` of a symmetric matrix; None if indefinite, or conditioned worse than `rcond`."""
    norms = np.sqrt(gram.diagonal())
    kept, scale = np.arange(len(gram)), norms
    if columns is not None and len(columns) < len(gram):
        kept, scale, gram = columns, norms[columns], gram[np.ix_(columns, columns)]
    unit = gram / scale
    unit /= scale[:, None]
    found = 1.0
    if len(kept):
        size = norm(unit, 1, check_finite=False)
        lower, failed = lapack.dpotrf(unit.T, lower=True, overwrite_a=True)  # a third quicker than the upper
        if failed or not size < np.inf or not (found := lapack.dpocon(lower, size, uplo="L")[0]) > rcond:
            return None
        unit = lower.T
    unit *= scale
    return Factor(kept, unit, norms, np.empty((0, len(norms))), found)


def least_squares(
    blocks: Blocks[T],
    weighing: Weighing[T],
    *,
    sums: tuple[Floats, Floats] | None = None,
    columns: Ints | None = None,
    tolerance: float = GLM_TOLERANCE,
    rcond: float = DENSE_RCOND,
) -> tuple[Factor, Floats]:
    """The factor and the solution, on `columns` if given. `sums` are the packed X' W X and X' W z, if already known."""
    packed, score = sums or blocks.total(lambda block: _sums(block.x, *weighing(block)))
    gram = blocks.layout.unpack(packed)
    rcond = CODED_RCOND if blocks.layout.cells else rcond
    if factor := cholesky(gram, columns, rcond):
        return factor, factor.solve(score)
    columns = np.arange(len(gram)) if columns is None else columns
    if not blocks.is_small and (solved := _by_whitening(blocks, weighing, gram, columns, rcond, tolerance)):
        return solved
    if (factor := _guess_aliased(gram, columns, rcond)) and _truly_aliased(blocks, weighing, factor, tolerance):
        return factor, factor.solve(score)
    return _by_qr(blocks, weighing, columns, np.sqrt(gram.diagonal()), tolerance)


def prior_factor(blocks: Blocks[Block], tolerance: float = GLM_TOLERANCE) -> Factor:
    """The factor of the design under its prior weights."""
    return least_squares(blocks, lambda block: (block.weights, None), tolerance=tolerance)[0]


def well_posed(blocks: Blocks[Block], factor: Factor) -> tuple[Blocks[Block], Floats]:
    """The same model on independent, well-conditioned columns, and a row for each with its recipe."""
    if factor.conditioned:
        return select_columns(blocks, factor.kept), np.eye(len(factor.norms))[factor.kept]
    return combine_columns(blocks, factor.root), factor.root


def _sums(x: Matrix, weights: Floats | None, weighted: Floats | None) -> tuple[Floats, Floats]:
    return x.gram(weights), np.zeros(x.layout.n_columns) if weighted is None else x.sums(weighted)


def _by_whitening(
    blocks: Blocks[T], weighing: Weighing[T], gram: Floats, columns: Ints, rcond: float, tolerance: float
) -> tuple[Factor, Floats] | None:
    """Where numeric columns such as a year and its square are to blame, whiten them roughly and try Cholesky again.

    That is as accurate as QR, several times quicker, and leaves big factors as codes.
    """
    dense = blocks.layout.dense_columns
    corner, chosen = gram[np.ix_(dense, dense)], np.flatnonzero(np.isin(dense, columns))
    if cholesky(corner, chosen, DENSE_RCOND) or not (rough := cholesky(corner, chosen, ROUGH_RCOND)):
        return None
    whitening = np.eye(len(dense))
    whitening[chosen] = rough.root
    packed, score = blocks.total(lambda b: _sums(replace(b.x, dense=whitening @ b.x.dense), *weighing(b)))
    if not (fine := cholesky(blocks.layout.unpack(packed), columns, rcond)):
        return None
    solution, upper, whitened = fine.solve(score), fine.upper.copy(), np.isin(columns, dense)
    solution[dense] = solution[dense] @ whitening
    upper[:, whitened] = upper[:, whitened] @ rough.upper
    factor = Factor(columns, upper, np.sqrt(gram.diagonal()), fine.null)
    none_aliased = (upper.diagonal() > 2 * tolerance * factor.norms[columns]).all()
    return (factor, solution) if none_aliased else None


def _guess_aliased(gram: Floats, columns: Ints, rcond: float) -> Factor | None:
    """The factor without the columns that look like combinations of earlier ones, if the rest are well conditioned."""
    norms = np.sqrt(gram.diagonal())
    filled = columns[norms[columns] > 0]
    ridged = cholesky(gram + np.diag(1e-12 * norms**2), filled)
    if ridged is None:
        return None
    kept = filled[ridged.upper.diagonal() > 1e-4 * norms[filled]]
    if len(kept) == len(columns) or not (factor := cholesky(gram, kept, rcond)):
        return None
    aliased = np.setdiff1d(columns, kept)
    return replace(factor, null=_null_rows(aliased, factor.solve(gram[:, aliased]).T))


def _truly_aliased(blocks: Blocks[T], weighing: Weighing[T], factor: Factor, tolerance: float) -> bool:
    """The Gram matrix shows only half the digits, so check the guess on the rows themselves."""
    direction = factor.any_null

    def add_up(block: T) -> tuple[float, Floats]:
        residual, weights = block.x.dot(direction), weighing(block)[0]
        weighted = residual if weights is None else residual * weights
        return float(weighted @ residual), block.x.sums(weighted)

    squares, sums = blocks.total(add_up)
    return bool(squares - sums @ factor.solve(sums) <= tolerance**2)


def _by_qr(
    blocks: Blocks[T], weighing: Weighing[T], columns: Ints, norms: Floats, tolerance: float
) -> tuple[Factor, Floats]:
    def triangle(block: T) -> Floats:
        weights, weighted = weighing(block)
        root = np.ones(block.x.n_rows) if weights is None else np.sqrt(weights)
        response = np.zeros_like(root) if weighted is None else np.where(root > 0, weighted / root, 0)
        out: Floats = np.empty((0, len(columns) + 1))
        step = max(4 * len(columns), 4_000_000 // len(norms))  # a coded block is too big to expand all at once
        for rows in (slice(start, start + step) for start in range(0, len(root), step)):
            some = np.vstack([block.x.take(rows).to_dense()[columns] * root[rows], response[rows]])
            out = _stack(out, _triangle(some.T))
        return out

    reduced = blocks.total(triangle, _stack)
    independent = _skip_aliased(reduced, tolerance * norms[columns])
    kept, aliased, rank = columns[independent], np.delete(columns, independent), len(independent)
    upper = np.ascontiguousarray(np.triu(reduced[:rank, independent]))
    solved = np.zeros((len(aliased) + 1, len(norms)))
    if rank:
        solved[:, kept] = lapack.dtrtrs(upper, np.delete(reduced[:rank], independent, axis=1))[0].T
    return Factor(kept, upper, norms, _null_rows(aliased, solved[:-1])), solved[-1]


def _triangle(rows: Floats) -> Floats:
    reflected: Floats = lapack.dgeqrt(min(32, *rows.shape), rows, overwrite_a=True)[0]
    return np.triu(reflected[: rows.shape[1]])


def _stack(a: Floats, b: Floats) -> Floats:
    return _triangle(np.vstack([a, b])) if len(a) and len(b) else a if len(a) else b


def _skip_aliased(triangle: Floats, thresholds: Floats) -> Ints:
    """The columns, in order, that add more than their threshold to the earlier ones; they end up triangular."""
    kept: list[int] = []
    for j, threshold in enumerate(thresholds):
        rest = triangle[len(kept) : j + 1, j:]
        length = np.linalg.norm(rest[:, 0])
        if not length > threshold:
            rest[:, 0] = 0
            continue
        if len(rest) > 1:
            mirror = rest[:, 0].copy()
            mirror[0] += np.copysign(length, mirror[0])
            rest -= np.outer(mirror, 2 * (mirror @ rest) / (mirror @ mirror))
        kept.append(j)
    return np.array(kept, np.intp)


def _null_rows(aliased: Ints, recipes: Floats) -> Floats:
    null = -recipes
    null[np.arange(len(aliased)), aliased] = 1
    return null
