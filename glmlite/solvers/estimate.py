"""What every solver is told, and what it returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from glmlite.arrays import Bools, Floats
from glmlite.blocks import Matrix, computing
from glmlite.solvers.factor import Factor
from glmlite.solvers.least_squares import GLM_TOLERANCE


@dataclass(frozen=True)
class Control:
    """The caller's say in an iteration. None leaves a choice to the solver."""

    epsilon: float | None = None
    maxit: int | None = None
    tolerance: float = GLM_TOLERANCE


class Iterate(NamedTuple):
    values: Floats | None  # None for the starting means, which come from no coefficients
    deviance: float


@dataclass(frozen=True, eq=False)
class Estimate:
    """The parameters `values + t * direction` as t grows without bound. There is a direction only under separation."""

    values: Floats  # finite, and zero where aliased
    deviance: float
    iterations: int
    converged: bool
    columns: Factor  # which of the design's columns are aliased, and how
    factor: Factor  # of the information
    basis: Floats | None = None  # a row for each of the factor's coordinates, if they are not the parameters
    weighted_at: Floats | None = None  # where the information was taken; None is at the starting means
    direction: Floats | None = None
    path: tuple[Iterate, ...] = ()  # Fisher scoring's start and iterates, if they led here
    provisional: bool = False  # nothing is known yet of aliasing, separation or the information

    @cached_property
    @computing()
    def root(self) -> Floats:
        """root' root is the covariance for a dispersion of 1."""
        return self.factor.root if self.basis is None else self.factor.root @ self.basis

    def variances(self) -> Floats:
        """The diagonal of that covariance."""
        return self.factor.variances() if self.basis is None else np.square(self.root).sum(axis=0)

    @property
    def infinite(self) -> Bools:
        return np.zeros(len(self.values), bool) if self.direction is None else self.direction != 0

    def undetermined(self, x: Matrix) -> Bools:
        """The rows whose prediction would depend on an aliased coefficient."""
        if not len(self.columns.null):
            return np.zeros(x.n_rows, bool)
        return np.asarray(x.signs(self.columns.without_noise(self.columns.any_null, 1e-6), 1e-5) != 0)
