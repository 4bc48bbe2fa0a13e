"""`scale` and `poly`."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from math import comb

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import GlmliteError
from glmlite.formula.functions.registry import Transform, check_width, function, scalar
from glmlite.formula.operators import elementwise
from glmlite.formula.values import Columns, Operand, is_kind, numbers

_MAX_DEGREE = 100


@dataclass(frozen=True)
class _Standardised(Transform):
    center: Floats
    scale: Floats
    from_data: bool
    spans_polynomials = True

    def __call__(self, x: Operand) -> Operand:
        if len(_rows_of(x)) != len(self.center):
            raise GlmliteError(f"the fit had {len(self.center)} columns here.")
        return elementwise(lambda values: ((values - self.center) / self.scale).reshape(values.shape), x)


def _rows_of(x: Operand) -> Floats:
    return x.values if isinstance(x, Columns) else numbers(x)[None]


@function("scale", role="transform")
def scale(x: Operand, center: Operand | None = None, scale: Operand | None = None) -> Transform:
    columns = _rows_of(x)

    def given(argument: Operand | None, if_false: float) -> Floats | None:
        """A number for each column, or None where they are to be estimated."""
        if argument is None or is_kind(argument, "logical"):
            return None if argument is None or scalar(argument) else np.full((len(columns), 1), if_false)
        if len(argument) != len(columns):
            raise GlmliteError("center and scale must be TRUE, FALSE, or one number for each column.")
        return numbers(argument)[:, None]

    middle, spread = given(center, 0.0), given(scale, 1.0)
    from_data = middle is None or spread is None
    present = [column[~np.isnan(column)] for column in columns]
    if middle is None:
        middle = np.array([[column.sum() / len(column)] for column in present])
    if spread is None:
        squares = [
            ((column - at) ** 2).sum() / max(len(column) - 1, 1) for column, at in zip(present, middle, strict=True)
        ]
        spread = np.sqrt(squares)[:, None]
    if from_data and not (np.isfinite(middle) & (spread > 0)).all():
        raise GlmliteError("the values must vary, and be finite.")
    return _Standardised(middle, spread, from_data)


@dataclass(frozen=True)
class _Recurrence:
    """Orthonormal polynomials: p[k+1] * norms[k+1] = (x - centers[k]) * p[k] - norms[k] * p[k-1]."""

    centers: list[float]
    norms: list[float]

    @staticmethod
    def learn(x: Floats, degree: int) -> _Recurrence:
        if not np.isfinite(x).all():
            raise GlmliteError(
                "orthogonal polynomials take no missing or infinite values. Drop those rows from the data."
            )
        if len(np.unique(x[:1000])) <= degree and (distinct := len(np.unique(x))) <= degree:
            raise GlmliteError(f"the degree must be less than the number of distinct values, which is {distinct}.")
        recurrence = _Recurrence([], [float(np.sqrt(len(x)))])
        previous, current = np.zeros(1), np.full(len(x), 1 / recurrence.norms[0])
        for k in range(degree):
            recurrence.centers.append(float(np.einsum("i,i,i", x, current, current)))
            previous, current = current, recurrence.step(k, x, current, previous, np.empty(len(x)))
            recurrence.norms.append(float(np.sqrt(np.einsum("i,i", current, current))))
            current /= recurrence.norms[-1]
        return recurrence

    def step(self, k: int, x: Floats, current: Floats, previous: Floats, out: Floats) -> Floats:
        np.subtract(x, self.centers[k], out=out)
        out *= current
        out -= self.norms[k] * previous
        return out

    def __call__(self, x: Floats) -> Floats:
        out = np.empty((len(self.centers), len(x)))
        previous: Floats = np.zeros(1)
        current: Floats = np.array([1 / self.norms[0]])
        for k, row in enumerate(out):
            previous, current = current, self.step(k, x, current, previous, row)
            current /= self.norms[k + 1]
        return out


@dataclass(frozen=True)
class _Polynomials(Transform):
    degree: int
    n_variables: int
    recurrences: tuple[_Recurrence, ...]  # none for raw powers
    from_data: bool
    spans_polynomials = True

    def __call__(self, x: Operand, *others: Operand) -> Columns:
        variables = _variables(x, others)[: self.n_variables]
        if len(variables) < self.n_variables or len(set(map(len, variables))) > 1:
            raise GlmliteError("the variables must have the same length.")
        if self.recurrences:
            bases = [recurrence(values) for recurrence, values in zip(self.recurrences, variables, strict=True)]
        else:
            bases = [_powers(values, self.degree) for values in variables]
        if len(bases) == 1:
            return Columns.numbered(bases[0])
        exponents = list(_exponents(len(bases), self.degree))[1:]
        products = [np.prod([b[k - 1] for b, k in zip(bases, each, strict=True) if k], axis=0) for each in exponents]
        return Columns(np.array(products), tuple(".".join(map(str, each)) for each in exponents))


def _powers(x: Floats, degree: int) -> Floats:
    return np.array(list(accumulate([x] * degree, np.multiply)))


def _variables(x: Operand, others: tuple[Operand, ...]) -> list[Floats]:
    return [*_rows_of(x), *map(numbers, others)]


def _exponents(n_variables: int, degree: int) -> Iterator[tuple[int, ...]]:
    """All the exponents that sum to at most `degree`, the first variable's changing fastest."""
    if n_variables == 0:
        yield ()
        return
    for last in range(degree + 1):
        yield from ((*rest, last) for rest in _exponents(n_variables - 1, degree - last))


@function("poly", "polym", role="transform")
def poly(x: Operand, *others: Operand, degree: int | None = None, raw: bool = False, simple: bool = False) -> Transform:
    order = 1.0 if degree is None else float(degree)
    if degree is None and others and len(others[-1]) == 1:
        order, others = scalar(others[-1]), others[:-1]
    if not 1 <= order <= _MAX_DEGREE or not order.is_integer():
        raise GlmliteError(f"the degree must be a whole number from 1 to {_MAX_DEGREE}.")
    degree, variables = int(order), _variables(x, others)
    check_width(comb(len(variables) + degree, degree) - 1 if len(variables) <= _MAX_DEGREE else 2**31)
    recurrences = () if raw else tuple(_Recurrence.learn(values, degree) for values in variables)
    return _Polynomials(degree, len(variables), recurrences, from_data=not raw)
