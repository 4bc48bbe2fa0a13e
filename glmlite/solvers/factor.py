"""Factorisations of a Gram matrix."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from glmlite.arrays import Floats, Ints
from glmlite.blocks import Layout, computing


@dataclass(frozen=True, eq=False)
class Factor(ABC):
    """X' W X over the columns that are not aliased, in a form that is quick to solve."""

    kept: Ints
    norms: Floats  # of all the weighted columns
    null: Floats  # a row v with X v = 0 for each aliased column, which is 1 there
    rcond: float  # the scaled Gram matrix's reciprocal condition number; 0 if that matrix was too inaccurate to use

    @property
    @abstractmethod
    def upper(self) -> Floats:
        """The triangular R with R' R = X' W X."""

    @abstractmethod
    def solve(self, score: Floats) -> Floats:
        """(X' W X)^-1 times `score`: zero where aliased."""

    def whitened(self, values: Floats) -> Floats:
        """Coordinates for b, or for each row of a matrix, in which its length is that of W^½ X b."""
        return np.asarray(values[..., self.kept] @ self.upper.T)

    def variances(self) -> Floats:
        """The diagonal of (X' W X)^-1."""
        return np.asarray(np.einsum("ij,ij->j", self.root, self.root))

    @property
    def conditioned(self) -> bool:
        return self.rcond > 0

    @property
    def rank(self) -> int:
        return len(self.kept)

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
        return np.asarray(mixture / np.where(sizes > 0, sizes, 1) @ self.null)

    def without_noise(self, direction: Floats, level: float) -> Floats:
        """`direction`, less the entries that are too small to be more than rounding error."""
        sizes = np.abs(direction) * self.norms
        return np.where((sizes > level * sizes.max(initial=0)) | (self.norms == 0), direction, 0.0)


@dataclass(frozen=True, eq=False)
class Triangle(Factor):
    """From Cholesky's method or from a QR."""

    triangle: Floats

    @property
    def upper(self) -> Floats:
        return self.triangle

    def solve(self, score: Floats) -> Floats:
        out = np.zeros(score.shape)
        if self.rank:
            out[self.kept] = lapack.dpotrs(self.upper.T, score[self.kept], lower=True)[0]
        return out


@dataclass(frozen=True, eq=False)
class Absorbed(Factor):
    """A big factor's dummies are orthogonal, so they are eliminated first, in time linear in their number."""

    layout: Layout
    packed: Floats
    dummies: Ints
    others: Ints
    means: Floats  # of each other column, at each dummy's level
    within: Triangle  # of the other columns, less those means

    @cached_property
    @computing()
    def upper(self) -> Floats:
        whole = cholesky(self.layout.unpack(self.packed), self.kept)
        assert whole is not None
        return whole.upper

    def solve(self, score: Floats) -> Floats:
        out = np.zeros(score.shape)
        out[self.others] = slopes = self.within.solve(score[self.others] - self.means @ score[self.dummies])
        out[self.dummies] = (score[self.dummies].T / self.norms[self.dummies] ** 2 - slopes.T @ self.means).T
        return out

    def whitened(self, values: Floats) -> Floats:
        slopes = values[..., self.others]
        between = self.norms[self.dummies] * (values[..., self.dummies] + slopes @ self.means)
        return np.concatenate([between, self.within.whitened(slopes)], axis=-1)

    def variances(self) -> Floats:
        out = np.zeros(len(self.norms))
        out[self.others] = self.within.variances()
        out[self.dummies] = self.norms[self.dummies] ** -2 + np.square(self.within.root @ self.means).sum(axis=0)
        return out


def cholesky(gram: Floats, columns: Ints | None = None, rcond: float = 0.0) -> Triangle | None:
    """The factor of these `columns` of a symmetric matrix; None if indefinite, or conditioned worse than `rcond`."""
    norms = np.sqrt(gram.diagonal())
    kept: Ints = np.arange(len(gram))
    scale = norms
    if columns is not None and len(columns) < len(gram):
        kept, scale, gram = columns, norms[columns], gram[np.ix_(columns, columns)]
    unit = gram / scale
    unit /= scale[:, None]
    found = 1.0
    if len(kept):
        size = lapack.dlange("I", unit.T)
        lower, failed = lapack.dpotrf(unit.T, lower=True, overwrite_a=True)  # a third quicker than the upper
        if failed or not size < np.inf or not (found := lapack.dpocon(lower, size, uplo="L")[0]) > rcond:
            return None
        unit = lower.T
    unit *= scale
    return Triangle(kept, norms, np.empty((0, len(norms))), found, unit)


def absorb(layout: Layout, packed: Floats, kept: Ints, rcond: float, ridge: float = 0.0) -> Absorbed | None:
    """As `cholesky`, for a design with `orthogonal_columns`. The others' diagonal grows by the share `ridge`."""
    is_dummy = np.isin(kept, layout.orthogonal_columns)
    dummies, others = kept[is_dummy], kept[~is_dummy]
    diagonal, rows = layout.diagonal(packed), layout.some_rows(packed, others)
    across = rows[:, dummies]
    means = across / diagonal[dummies]
    spread = rows[:, others] - means @ across.T + np.diag(ridge * diagonal[others])
    if not diagonal[dummies].all() or not (within := cholesky(spread)):
        return None
    found = within.rcond * (spread.diagonal() / diagonal[others]).min(initial=1)
    if not found > rcond:
        return None
    no_null = np.empty((0, len(diagonal)))
    return Absorbed(kept, np.sqrt(diagonal), no_null, found, layout, packed, dummies, others, means, within)
