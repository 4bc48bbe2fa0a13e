"""`bs` and `ns`, held as a polynomial for each interval between knots."""

from dataclasses import dataclass
from math import factorial
from typing import Any

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import GlmliteError, warn
from glmlite.formula.functions.registry import Transform, function
from glmlite.formula.functions.summaries import quantiles
from glmlite.formula.values import Columns

_MAX_KNOTS = 1_000
_MAX_DEGREE = 20
_CELLS_IN_CACHE = 32_768


@dataclass(frozen=True)
class _Spline(Transform):
    """Piece i starts at `origins[i]`; the first and last also serve for everything beyond them."""

    cuts: Floats  # where each piece but the first takes over
    origins: Floats
    coefficients: Floats  # power (falling), column, piece
    from_data: bool
    trusted: tuple[float, float] = (-np.inf, np.inf)

    def __call__(self, x: Floats) -> Columns:
        if ((x < self.trusted[0]) | (x > self.trusted[1])).any():
            warn("Some values lie beyond the boundary knots of bs(), where its polynomials are unreliable.")
        width = self.coefficients.shape[1]
        out = np.empty((width, len(x)))
        step = max(_CELLS_IN_CACHE // width, 256)
        for start in range(0, len(x), step):
            part = x[start : start + step]
            piece = self._pieces(part)
            distance = part - self.origins.take(piece)
            values = self.coefficients[0].take(piece, axis=1)
            for coefficient in self.coefficients[1:]:
                values *= distance
                values += coefficient.take(piece, axis=1)
            out[:, start : start + step] = values
        return Columns.numbered(out)

    def _pieces(self, x: Floats) -> Any:
        if len(self.cuts) > 32:
            return np.searchsorted(self.cuts, x, "right")
        # For a few knots, counting is several times as fast as a binary search.
        return np.greater_equal(x, self.cuts[:, None]).sum(axis=0, dtype=np.int8).astype(np.intp)


def _knots(x: Floats, n_inner: int, knots: Floats | None, boundary: Floats | None) -> tuple[Floats, float, float]:
    """The inner knots, at quantiles unless they are given, and the two boundary knots."""
    if (n_inner if knots is None else len(knots)) > _MAX_KNOTS:
        raise GlmliteError(f"a spline takes at most {_MAX_KNOTS:,} knots.")
    if boundary is None:
        boundary = np.array([np.fmin.reduce(x, initial=np.inf), np.fmax.reduce(x, initial=-np.inf)])
    if len(boundary) != 2 or not np.isfinite(boundary).all() or boundary[0] == boundary[1]:
        raise GlmliteError("a spline needs finite values that vary, or two distinct Boundary.knots.")
    low, high = sorted(boundary.tolist())
    if knots is None and n_inner > 0:
        if not len(inside := x[(x >= low) & (x <= high)]):
            raise GlmliteError("no value lies between the Boundary.knots.")
        knots = quantiles(inside, np.linspace(0, 1, n_inner + 2)[1:-1])
    knots = np.empty(0) if knots is None else np.sort(knots)
    if not np.isfinite(knots).all():
        raise GlmliteError("the knots must be finite.")
    return knots, low, high


def _b_splines(knots: Floats, low: float, high: float, degree: int) -> tuple[Floats, Any]:
    """The distinct knots, and a function that gives a derivative of each B-spline at some points."""
    from scipy.interpolate import BSpline

    sequence = np.sort(np.concatenate([knots, np.repeat([low, high], degree + 1)]))
    n = len(sequence) - degree - 1
    # Knots repeated at the upper end would leave SciPy an empty last interval, so the sequence is extended past it.
    padded = np.concatenate([sequence, sequence[-1] + (high - low) * np.arange(1, degree + 2)])
    basis = BSpline(padded, np.eye(n + degree + 1, n), degree)
    return np.unique(sequence[degree : n + 1]), basis


def _taylor(basis: Any, points: Floats, degree: int) -> Floats:
    return np.array([basis(points, nu=k).T / factorial(k) for k in range(degree, -1, -1)])


@function("bs", role="transform")
def bs(
    x: Floats,
    df: int | None = None,
    knots: Floats | None = None,
    degree: int = 3,
    intercept: bool = False,
    boundary_knots: Floats | None = None,
) -> Transform:
    if not 1 <= degree <= _MAX_DEGREE:
        raise GlmliteError(f"the degree must be from 1 to {_MAX_DEGREE}.")
    n_inner = _inner_knots(df, degree + intercept, knots)
    inner, low, high = _knots(x, n_inner, knots, boundary_knots)
    edges, basis = _b_splines(inner, low, high, degree)
    coefficients = _taylor(basis, edges[:-1], degree)[:, 0 if intercept else 1 :]
    from_data = boundary_knots is None or n_inner > 0
    return _Spline(edges[1:-1], edges[:-1], coefficients, from_data, trusted=(low, high))


@function("ns", role="transform")
def ns(
    x: Floats,
    df: int | None = None,
    knots: Floats | None = None,
    intercept: bool = False,
    boundary_knots: Floats | None = None,
) -> Transform:
    n_inner = _inner_knots(df, 1 + intercept, knots)
    inner, low, high = _knots(x, n_inner, knots, boundary_knots)
    if len(inner) and (inner[0] < low or inner[-1] >= high):
        raise GlmliteError(f"the knots must lie between {low:g} and {high:g}. Give other knots, or a smaller df.")
    edges, basis = _b_splines(inner, low, high, 3)
    cubics = _taylor(basis, edges[:-1], 3)[:, 0 if intercept else 1 :]
    first, last = cubics[:, :, 0], _shifted(cubics[:, :, -1], high - edges[-2])
    # The natural splines are those with no curvature at either boundary, beyond which they go on straight.
    curvature = np.column_stack([first[1], last[1]])
    curvature[:-3, 1] = 0.0  # exactly, because the signs of rounding errors would pick another basis than R's
    natural = np.linalg.qr(curvature, mode="complete").Q[:, 2:]
    straight = np.array([0.0, 0.0, 1.0, 1.0])[:, None]
    pieces = np.dstack([first * straight, cubics, last * straight])
    return _Spline(edges, np.append(low, edges), natural.T @ pieces, boundary_knots is None or n_inner > 0)


def _shifted(cubic: Floats, by: float) -> Floats:
    """A cubic's coefficients about an origin further on."""
    shift: Floats = np.array([[1, 0, 0, 0], [3 * by, 1, 0, 0], [3 * by**2, 2 * by, 1, 0], [by**3, by**2, by, 1]])
    return np.asarray(shift @ cubic)


def _inner_knots(df: int | None, fewest: int, knots: Floats | None) -> int:
    """How many knots must be placed for `df` columns."""
    if df is None or knots is not None:
        return 0
    if df < fewest:
        warn(f"df = {df} is too small for this spline, so {fewest} was used.")
    return max(df - fewest, 0)
