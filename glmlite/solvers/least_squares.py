"""Weighted least squares over blocks: Cholesky where it is accurate, QR where not, and R's rule for aliasing."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

import numpy as np
from scipy.linalg import lapack

from glmlite.arrays import Floats, Ints
from glmlite.blocks import Block, Blocks, Matrix, combine_columns, select_columns
from glmlite.solvers.aliasing import guess_aliased, guess_aliased_absorbed, null_rows
from glmlite.solvers.factor import Factor, Triangle, absorb, cholesky

GLM_TOLERANCE, LM_TOLERANCE = 1e-11, 1e-7  # a column is aliased if less than this share of its norm is new

# The reciprocal condition number down to which Cholesky is trusted. A big factor lowers the estimate by the square of
# its levels without costing those digits, and would make the QR route dense.
DENSE_RCOND, CODED_RCOND, ABSORBED_RCOND = 1e-6, 1e-10, 1e-8
ROUGH_RCOND = 1e-14  # down to which its factor still serves to whiten the columns
FEWEST_ABSORBED = 100  # dummies; for fewer, a triangle is quicker


class HasRows(Protocol):
    @property
    def x(self) -> Matrix: ...


# A block's weights w, and w times its response.
type Weighing[T: HasRows] = Callable[[T], tuple[Floats | None, Floats | None]]


def least_squares[T: HasRows](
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
    columns = np.arange(blocks.layout.n_columns) if columns is None else columns
    factor: Factor | None
    if factor := _by_absorbing(blocks, weighing, packed, columns, tolerance):
        return factor, factor.solve(score)
    gram = blocks.layout.unpack(packed)
    rcond = CODED_RCOND if blocks.layout.cells else rcond
    if factor := cholesky(gram, columns, rcond):
        return factor, factor.solve(score)
    if not blocks.is_small and (solved := _by_whitening(blocks, weighing, gram, columns, rcond, tolerance)):
        return solved
    if (factor := guess_aliased(gram, columns, rcond)) and _truly_aliased(blocks, weighing, factor, tolerance):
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


def _by_absorbing[T: HasRows](
    blocks: Blocks[T], weighing: Weighing[T], packed: Floats, columns: Ints, tolerance: float
) -> Factor | None:
    layout = blocks.layout
    if len(layout.orthogonal_columns) < FEWEST_ABSORBED:
        return None
    if factor := absorb(layout, packed, columns, ABSORBED_RCOND):
        return factor
    guess = guess_aliased_absorbed(layout, packed, columns, ABSORBED_RCOND)
    return guess if guess and _truly_aliased(blocks, weighing, guess, tolerance) else None


def _by_whitening[T: HasRows](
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
    factor = Triangle(columns, np.sqrt(gram.diagonal()), fine.null, 0.0, upper)
    none_aliased = (upper.diagonal() > 2 * tolerance * factor.norms[columns]).all()
    return (factor, solution) if none_aliased else None


def _truly_aliased[T: HasRows](blocks: Blocks[T], weighing: Weighing[T], factor: Factor, tolerance: float) -> bool:
    """The Gram matrix shows only half the digits, so check the guess on the rows themselves."""
    direction = factor.any_null

    def add_up(block: T) -> tuple[float, Floats]:
        residual, weights = block.x.dot(direction), weighing(block)[0]
        weighted = residual if weights is None else residual * weights
        return float(weighted @ residual), block.x.sums(weighted)

    squares, sums = blocks.total(add_up)
    return bool(squares - sums @ factor.solve(sums) <= tolerance**2)


def _by_qr[T: HasRows](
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
    return Triangle(kept, norms, null_rows(aliased, solved[:-1]), 0.0, upper), solved[-1]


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
