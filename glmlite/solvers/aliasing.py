"""Guess from a Gram matrix which columns are aliased. As in R, those are combinations of earlier ones."""

from dataclasses import replace

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.blocks import Layout
from glmlite.solvers.factor import Factor, absorb, cholesky

RIDGE = 1e-12  # lets Cholesky's method pass a column that adds nothing
LITTLE_NEW = 1e-4  # share of a column's norm


def guess_aliased(gram: Floats, columns: Ints, rcond: float) -> Factor | None:
    """The factor without the columns that look like combinations of earlier ones, if the rest are well conditioned."""
    norms = np.sqrt(gram.diagonal())
    filled = columns[norms[columns] > 0]
    ridged = cholesky(gram + np.diag(RIDGE * norms**2), filled)
    if ridged is None:
        return None
    kept = filled[ridged.upper.diagonal() > LITTLE_NEW * norms[filled]]
    if len(kept) == len(columns) or not (factor := cholesky(gram, kept, rcond)):
        return None
    aliased = np.setdiff1d(columns, kept)
    return replace(factor, null=null_rows(aliased, factor.solve(gram[:, aliased]).T))


def guess_aliased_absorbed(layout: Layout, packed: Floats, columns: Ints, rcond: float) -> Factor | None:
    """The same with a big factor absorbed. That takes the columns out of order, so the blame is settled afterwards."""
    norms = np.sqrt(layout.diagonal(packed))
    empty = columns[norms[columns] == 0]

    def without(dependent: Ints) -> Factor | None:
        aliased = np.union1d(empty, dependent)
        if not len(aliased) or not (factor := absorb(layout, packed, np.setdiff1d(columns, aliased), rcond)):
            return None
        return replace(factor, null=null_rows(aliased, factor.solve(layout.some_rows(packed, aliased).T).T))

    if not (ridged := absorb(layout, packed, np.setdiff1d(columns, empty), 0.0, RIDGE)):
        return None
    dependent = ridged.others[ridged.within.upper.diagonal() <= LITTLE_NEW * norms[ridged.others]]
    if not (factor := without(dependent)) or not len(dependent):
        return factor
    return without(_last_involved(factor.null[np.isin(np.setdiff1d(columns, factor.kept), dependent)] * norms))


def _last_involved(relations: Floats) -> Ints:
    """The last column of each row, once the rows are combined so that no two end in the same one."""
    found = []
    while len(relations):
        relations = relations / np.abs(relations).max(axis=1, keepdims=True)
        last = np.flatnonzero((np.abs(relations) > 1e-9).any(axis=0))[-1]
        pivot = np.abs(relations[:, last]).argmax()
        cleared = relations - np.outer(relations[:, last] / relations[pivot, last], relations[pivot])
        relations = np.delete(cleared, pivot, axis=0)
        found.append(last)
    return np.array(found)


def null_rows(aliased: Ints, recipes: Floats) -> Floats:
    null = -recipes
    null[np.arange(len(aliased)), aliased] = 1
    return null
