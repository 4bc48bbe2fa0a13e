"""Firth's mean bias reduction, for any link: the root of the score once it is adjusted by the leverages."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from glmlite.arrays import Floats
from glmlite.blocks import Block, Blocks, computing
from glmlite.errors import GlmliteError
from glmlite.families import Family
from glmlite.solvers.estimate import Control, Estimate
from glmlite.solvers.factor import Factor
from glmlite.solvers.least_squares import least_squares, prior_factor
from glmlite.solvers.rescue import central_mean, valid_start
from glmlite.solvers.scoring import visit, weighing

EPSILON, MAXIT = 1e-9, 500  # a step is negligible under this many standard errors
MEMORY = 5  # of earlier steps, for Anderson's acceleration


class _Point(NamedTuple):
    values: Floats
    deviance: float
    factor: Factor
    score: Floats  # adjusted
    step: Floats

    @property
    def distance(self) -> float:
        """From the root, in standard errors."""
        return float(np.sqrt(abs(self.step @ self.score)))

    def resembles(self, other: Self) -> bool:
        """Whether the information is of like size. Far out it vanishes, and a point then only seems near the root."""
        return bool(
            np.abs(np.log(np.abs(other.factor.upper.diagonal() / self.factor.upper.diagonal()))).max(initial=0) < 1.5
        )

    def overshoots_to(self, other: Self) -> bool:
        return bool(other.score @ self.step < -0.5 * self.distance**2)


@computing()
def solve_firth(blocks: Blocks[Block], family: Family, control: Control, start: Floats | None = None) -> Estimate:
    columns = prior_factor(blocks, control.tolerance)
    measure = partial(_measure, blocks, family, columns)
    if start is None:
        start = least_squares(blocks, partial(weighing, family, None), columns=columns.kept)[1]

    def centre() -> _Point | None:
        return measure(valid_start(blocks, family, central_mean(blocks, family)))

    # Acceleration can circle a point that is nearly a root, which plain steps walk past.
    found = _walk(measure, measure(start) or centre(), control, near=1.0) or _walk(
        measure, centre(), control, near=1e-4
    )
    if found is None:
        cure = f"the {'logit' if family.is_binomial else 'log'} link" if not family.is_canonical else "fewer terms"
        raise GlmliteError(
            f"Firth's method finds no estimates inside the valid means of the {family.name} family with the "
            f"{family.link.name} link. Use {cure}."
        )
    root, iterations, converged = found
    return Estimate(root.values, root.deviance, iterations, converged, columns, root.factor, None, root.values)


def _walk(
    measure: Callable[[Floats], _Point | None], here: _Point | None, control: Control, near: float
) -> tuple[_Point, int, bool] | None:
    """The last point, the count of iterations and whether they converged. Steps are accelerated `near` the root."""
    history: list[_Point] = []
    for iteration in range(1, (control.maxit or MAXIT) + 1):
        if here is None:
            break
        rounding = 1e-14 * np.linalg.norm(here.values * here.factor.norms)
        converged = bool(here.distance <= (control.epsilon or EPSILON) + rounding)
        if converged or iteration == control.maxit:
            return here, iteration, converged
        history = [*history[-MEMORY:], here]
        leap = _extrapolate(history) if len(history) > 1 and here.distance < near else here.values
        # A leap against the score leads to a root that is a saddle of the penalised likelihood.
        there = measure(leap) if (leap - here.values) @ here.score > 0 else None
        if there is None or there.distance > here.distance or not here.resembles(there):
            trials = (measure(here.values + here.step / 2**k) for k in range(60))
            there = next((t for t in trials if t and here.resembles(t) and not here.overshoots_to(t)), None)
        here = there
    return None


def _measure(blocks: Blocks[Block], family: Family, columns: Factor, values: Floats) -> _Point | None:
    plain = visit(blocks, family, values)
    assert plain.gram is not None
    if not np.isfinite(plain.deviance + plain.gram.sum()):
        return None
    sums = (plain.gram, plain.score)
    factor = least_squares(blocks, partial(weighing, family, values), sums=sums, columns=columns.kept)[0]
    if factor.rank < columns.rank:
        return None
    form = blocks.layout.variance_form(factor.root)

    def adjustment(block: Block) -> Floats:
        eta = block.predictor(values)
        local = family.at(block.y, eta, binary=block.binary)
        leverage = block.weigh(local.weight) * block.x.variances(form)
        return block.x.sums(leverage * family.link.bend(eta, local.mu) / 2)

    score = plain.score + blocks.total(adjustment)
    return _Point(values, plain.deviance, factor, score, factor.solve(score))


def _extrapolate(history: list[_Point]) -> Floats:
    """Where the mixture of recent points with the shortest step leads. Plain steps converge only linearly."""
    last = history[-1]
    steps, targets = np.array([p.step for p in history]), np.array([p.values + p.step for p in history])
    whitened = last.factor.upper @ steps[:, last.factor.kept].T
    mixture = np.linalg.lstsq(np.diff(whitened), whitened[:, -1], rcond=1e-10)[0]
    return np.asarray(targets[-1] - mixture @ np.diff(targets, axis=0))
