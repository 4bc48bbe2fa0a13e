"""Find the direction, if there is one, along which a likelihood rises for ever.

Such a direction d has `side * (x . d) >= 0` in every row, and `x . d = 0` where the side is 0. The rows in which the
inequality is strict are *separated*; we want a direction that separates as many as any does.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from glmlite.arrays import Bools, Floats, Ints
from glmlite.blocks import Blocks, Matrix
from glmlite.errors import GlmliteError
from glmlite.solvers.factor import Factor
from glmlite.solvers.least_squares import least_squares

# Margins are measured with the columns whitened and the direction in the unit box.
SEPARATED, VIOLATED = 1e-8, -1e-9


class Pulls(NamedTuple):
    """Rows that each pull a linear predictor one way, as they stood when the iteration stopped."""

    x: Matrix
    sides: Floats  # 1 or -1 if the row is fitted best at that infinity, 0 if it is fitted best at a finite value
    score: Floats
    weight: Floats


class Separation(NamedTuple):
    direction: Floats  # nonzero for exactly the infinite parameters
    finite_rank: int  # how many combinations of the parameters the other rows determine


def find_separation(rows: Blocks[Pulls], point: Floats, step: Floats, columns: Ints | None = None) -> Separation | None:
    """Search among `columns`. `point` and `step`, where the iteration stopped and how it last moved, save work."""
    whole = least_squares(rows, lambda pulls: (None, None), columns=columns)[0]

    def factor_of(chosen: Callable[[Pulls], Bools]) -> Factor:
        return least_squares(rows, lambda pulls: (chosen(pulls).astype(float), None), columns=whole.kept)[0]

    pinned = factor_of(_provably_not_separated(rows, whole, step))
    if not len(pinned.null):
        return None
    search = _Search(rows, whole, pinned.null)
    direction = search.widest_direction([point, step])
    if direction is None:
        return None

    def remains(pulls: Pulls) -> Bools:
        return pulls.sides * pulls.x.dot(direction) <= SEPARATED

    remaining = factor_of(remains)
    if not len(remaining.null):
        return None

    # Every parameter that the remaining rows leave free is infinite, so tilt the direction to move them all.
    # A column may be all zero in those rows, so its units are taken from the whole design.
    tilt = replace(remaining, norms=whole.norms).any_null

    def room_to_tilt(pulls: Pulls) -> float:
        ratios = np.abs(pulls.x.dot(direction) / pulls.x.dot(tilt))
        return float(ratios[~remains(pulls)].min(initial=np.inf))

    tilted = direction + 1e-2 * rows.total(room_to_tilt, min) * tilt
    tilted -= remaining.solve(rows.total(lambda pulls: pulls.x.sums(remains(pulls) * pulls.x.dot(tilted))))
    free = whole.without_noise(tilt, 1e-9 if not rows.layout.cells else 1e-7) != 0
    return Separation(np.where(free, tilted, 0.0), remaining.rank)


def _provably_not_separated(rows: Blocks[Pulls], whole: Factor, step: Floats) -> Callable[[Pulls], Bools]:
    """A test for rows that no direction separates. Usually that is nearly all, which leaves little to search.

    If a Newton step on some rows alone changes none of their scores' signs, those rows have a finite maximum.
    """
    faint = 1e-7 * rows.total(lambda pulls: float(np.abs(pulls.score).max(initial=0)), max)

    def at_rest(pulls: Pulls) -> Bools:
        return np.asarray((pulls.sides == 0) | ((np.abs(pulls.x.dot(step)) < 0.01) & (np.abs(pulls.score) > faint)))

    def weighing(pulls: Pulls) -> tuple[Floats, Floats]:
        chosen = at_rest(pulls).astype(float)
        return chosen * np.maximum(pulls.weight, faint), chosen * pulls.score

    def flips(pulls: Pulls) -> bool:
        weight, score = weighing(pulls)
        return not (np.abs(pulls.sides * weight * pulls.x.dot(own_step)) <= np.abs(score) / 2).all()

    if not 0 < faint < np.inf:
        return lambda pulls: pulls.sides == 0
    own_step = least_squares(rows, weighing, columns=whole.kept)[1]
    return (lambda pulls: pulls.sides == 0) if rows.total(flips) else at_rest


class _Search:
    """Linear programs over the directions in the span of `null`, with constraints added as they are violated."""

    def __init__(self, rows: Blocks[Pulls], whole: Factor, null: Floats) -> None:
        self.rows, self.whole = rows, whole
        n_rows = rows.total(lambda pulls: pulls.x.n_rows)
        self.orthonormal, upper = np.linalg.qr(whole.whitened(null).T)
        self.basis = np.sqrt(n_rows) * np.linalg.solve(upper.T, null)
        self.constraints = np.empty((0, len(null)))

    def widest_direction(self, guesses: list[Floats]) -> Floats | None:
        """The sum of directions, each separating rows that the earlier ones did not, until no more can be."""
        found = next(filter(self._separates, map(self._nearest, guesses)), np.zeros(self.basis.shape[1]))
        while True:

            def waiting(pulls: Pulls, found: Floats = found) -> Floats:
                return pulls.sides * (pulls.sides * pulls.x.dot(found) <= SEPARATED)

            wish = self.basis @ self.rows.total(lambda pulls: pulls.x.sums(waiting(pulls)))
            if np.abs(wish).sum() <= SEPARATED:
                break
            more = self._maximise(wish / np.abs(wish).max())
            if not self.rows.total(lambda pulls, more=more: (waiting(pulls) * pulls.x.dot(more) > 2 * SEPARATED).sum()):  # type: ignore[misc]
                break
            found = found + more
        return found if found.any() else None

    def _nearest(self, guess: Floats) -> Floats:
        coordinates = self.whole.whitened(guess) @ self.orthonormal
        return np.asarray(coordinates / np.abs(coordinates).max() @ self.basis)

    def _separates(self, direction: Floats) -> bool:
        wrong = self.rows.total(lambda pulls: (~(pulls.sides * pulls.x.dot(direction) >= VIOLATED)).sum())
        return not wrong

    def _maximise(self, wish: Floats) -> Floats:
        from scipy.optimize import linprog

        coordinates = np.sign(wish)
        for _ in range(500):
            worst = self._worst_rows(coordinates @ self.basis, 10 * len(wish))
            if not len(worst):
                return np.asarray(coordinates @ self.basis)
            self.constraints = np.vstack([self.constraints, worst])
            tolerances = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
            solved = linprog(
                -wish, -self.constraints, np.zeros(len(self.constraints)), bounds=(-1, 1), options=tolerances
            )  # type: ignore[call-overload]
            if solved.x is None:
                break
            if np.array_equal(solved.x, coordinates):  # what is still violated is within the solver's rounding
                return np.asarray(coordinates @ self.basis)
            coordinates = solved.x
        raise GlmliteError('The data are too near to separation to tell. Fit with method="firth", or fewer terms.')

    def _worst_rows(self, direction: Floats, count: int) -> Floats:
        """The distinct constraints that `direction` violates most."""

        def worst(pulls: Pulls) -> tuple[Floats, Floats]:
            margins = pulls.sides * pulls.x.dot(direction)
            violated = np.flatnonzero(margins < VIOLATED)
            rows = violated[np.unique(margins[violated], return_index=True)[1][:count]]
            return margins[rows], (pulls.x.take(rows).dot(self.basis) * pulls.sides[rows]).T

        def keep_worst(a: tuple[Floats, Floats], b: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
            margins, first = np.unique(np.concatenate([a[0], b[0]]), return_index=True)
            return margins[:count], np.vstack([a[1], b[1]])[first[:count]]

        return self.rows.total(worst, keep_worst)[1]
