"""The contrast matrices that turn a factor's levels into columns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.errors import GlmliteError, check_choice

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CONTRAST_NAMES = ("contr.treatment", "contr.sum", "contr.helmert", "contr.poly", "contr.SAS")
_MAX_LEVELS = {"contr.poly": 95, "contr.helmert": 2_000}  # these two matrices are full


@dataclass(frozen=True, eq=False)
class Contrast:
    """A rule for coding a factor: one of R's by name, or a matrix with a row per level."""

    name: str
    base: int | None = None  # the position of a treatment contrast's baseline, if it is not the first level
    matrix: Floats | None = None
    suffixes: tuple[str, ...] = ()  # the names of the matrix's columns, if it has any
    by_number: bool = False  # whether columns are named for their levels' numbers

    @staticmethod
    def of(spec: Any) -> Contrast:
        """The contrast that a user means by a name or a matrix."""
        if isinstance(spec, Contrast):
            return spec
        if isinstance(spec, str):
            check_choice("A contrast", spec, CONTRAST_NAMES)
            return _NAMED[spec]
        try:
            matrix = np.array(spec, np.float64)
        except TypeError, ValueError:
            matrix = np.array(np.nan)
        if matrix.ndim not in (1, 2) or not matrix.size or not np.isfinite(matrix).all():
            raise GlmliteError('A contrast is a name such as "contr.sum", or a matrix of numbers with a row per level.')
        labelled = isinstance(spec, pd.DataFrame) and not isinstance(spec.columns, pd.RangeIndex)
        suffixes = tuple(map(str, spec.columns)) if labelled else ()
        return Contrast("custom", matrix=matrix.reshape(len(matrix), -1), suffixes=suffixes)

    def coding(self, levels: tuple[str, ...]) -> Coding:
        n = len(levels)
        levels = _numbered(n) if self.by_number else levels
        if self.matrix is not None:
            if len(self.matrix) != n:
                raise GlmliteError(f"its contrast matrix has {len(self.matrix)} rows, but {n} levels are in use.")
            matrix = self.matrix[:, : n - 1]
            return Coding(n, self.suffixes[: n - 1] or _numbered(matrix.shape[1]), matrix=matrix)
        if self.name in ("contr.treatment", "contr.SAS"):
            base = n - 1 if self.name == "contr.SAS" else self.base or 0
            if not 0 <= base < n:
                raise GlmliteError(f"the base of its contrast must be from 1 to {n}.")
            return Coding(n, levels[:base] + levels[base + 1 :], indicated=np.delete(np.arange(n), base))
        if n > _MAX_LEVELS.get(self.name, n):
            raise GlmliteError(
                f"{self.name} takes at most {_MAX_LEVELS[self.name]:,} levels, not {n:,}. Use contr.treatment."
            )
        degrees = (".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, n)))
        suffixes = degrees[: n - 1] if self.name == "contr.poly" else _numbered(n - 1)
        return Coding(n, suffixes, matrix=_matrix(self.name, n))


_NAMED = {name: Contrast(name) for name in CONTRAST_NAMES}


@dataclass(frozen=True, eq=False)
class Coding:
    """A factor's columns: the indicators of some levels, or else a matrix with a row per level."""

    n_levels: int
    suffixes: tuple[str, ...]
    indicated: Ints | None = None
    matrix: Floats | csr_array | None = None

    @staticmethod
    def dummies(levels: tuple[str, ...]) -> Coding:
        return Coding(len(levels), levels, indicated=np.arange(len(levels)))

    def sparse(self) -> csr_array:
        from scipy.sparse import csr_array

        if self.indicated is None:
            matrix: Any = self.matrix
            return csr_array(matrix)
        width = len(self.indicated)
        return csr_array((np.ones(width), (self.indicated, np.arange(width))), shape=(self.n_levels, width))

    def dense(self) -> Floats:
        if self.indicated is not None:
            return np.equal.outer(np.arange(self.n_levels), self.indicated).astype(np.float64)
        return self.matrix if isinstance(self.matrix, np.ndarray) else self.sparse().toarray()


def _numbered(n: int) -> tuple[str, ...]:
    return tuple(map(str, range(1, n + 1)))


@lru_cache(maxsize=32)
def _matrix(name: str, n_levels: int) -> Floats | csr_array:
    from formulaic.transforms.contrasts import HelmertContrasts, PolyContrasts, SumContrasts
    from scipy.sparse import csr_array

    levels = list(range(n_levels))
    if name == "contr.sum":
        return csr_array(SumContrasts().get_coding_matrix(levels, sparse=True))
    contrasts = PolyContrasts() if name == "contr.poly" else HelmertContrasts()
    return np.asarray(contrasts.get_coding_matrix(levels), np.float64)
