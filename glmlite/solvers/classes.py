"""The maximum of a likelihood for several classes, by Newton's method."""

from abc import abstractmethod

import numpy as np

from glmlite.arrays import Floats
from glmlite.blocks import Block, Blocks, computing
from glmlite.errors import GlmliteError
from glmlite.solvers.estimate import Control, Estimate
from glmlite.solvers.factor import cholesky
from glmlite.solvers.least_squares import LM_TOLERANCE, prior_factor, well_posed
from glmlite.solvers.likelihood import Likelihood
from glmlite.solvers.newton import BUDGET, Summit, newton, restrict
from glmlite.solvers.separation import find_separation


class ClassLikelihood(Likelihood):
    """A concave likelihood in which every row pulls towards certainty of its own class."""

    @abstractmethod
    def start(self, blocks: Blocks[Block]) -> Floats:
        """Parameters at which every class is possible."""

    @abstractmethod
    def slope(self, block: Block, values: Floats) -> tuple[float, Floats]:
        """The deviance and score of `expand`, without the cost of the information."""

    @abstractmethod
    def largest_move(self, block: Block, step: Floats) -> float:
        """The most that `step` changes any linear predictor."""


@computing()
def solve_classes(
    blocks: Blocks[Block], likelihood: ClassLikelihood, control: Control, start: Floats | None = None
) -> Estimate:
    """All the rows must have positive weight."""
    columns = prior_factor(blocks, LM_TOLERANCE**1.5)
    work, basis = well_posed(blocks, columns)
    lifted = None if work is blocks else likelihood.lift(basis)
    origin = likelihood.start(work)
    floor = 1e-2 * work.total(lambda block: float(block.prior_weights().sum()))
    budget = control.maxit or BUDGET
    warm = start is not None and lifted is None
    summit = newton(likelihood.objective(work), start if warm else origin, budget=budget, floor=floor)  # type: ignore[arg-type]
    stopped = not summit.converged and summit.iterations == control.maxit
    direction = None
    if not stopped and not _is_finite(work, likelihood, summit):
        point, step = (v if lifted is None else v @ lifted for v in (summit.point, summit.step))
        layout = likelihood.parameter_layout(blocks.layout)
        pulls = blocks.derive(lambda block: likelihood.pulls(block, point), layout, keep=False)
        if separation := find_separation(
            pulls, point, step, likelihood.parameters_of(columns.kept, len(columns.norms))
        ):
            direction = separation.direction
            objective = likelihood.objective(well_posed(likelihood.finite_part(blocks, direction), columns)[0])
            scale = np.sqrt(likelihood.objective(work)(origin).information.diagonal())
            span = _informed_span(objective(origin).information, scale, separation.finite_rank)
            finite = newton(restrict(objective, origin, span), np.zeros(len(span)), floor=floor)
            summit = finite._replace(point=origin + finite.point @ span, iterations=summit.iterations)
            basis = span if lifted is None else span @ lifted
    factor = cholesky(summit.information)
    if factor is None or not (summit.converged or stopped):
        raise GlmliteError("Newton's method cannot reach the maximum: the model has too many terms for these data.")
    values = summit.point if lifted is None else summit.point @ lifted
    coordinates = lifted if direction is None else basis
    return Estimate(
        values,
        abs(summit.deviance),
        summit.iterations,
        summit.converged,
        columns,
        factor,
        coordinates,
        values,
        direction,
    )


def _is_finite(blocks: Blocks[Block], likelihood: ClassLikelihood, summit: Summit) -> bool:
    """On the way to infinity each Newton step moves some linear predictor by about 1, if rounding lets it."""
    if not summit.converged or not cholesky(summit.information, rcond=1e-11):
        return False
    return blocks.total(lambda block: likelihood.largest_move(block, summit.step), max) < 0.01


def _informed_span(information: Floats, scale: Floats, rank: int) -> Floats:
    """`rank` directions in which a singular information matrix is positive.

    The `scale` is from all the rows, since the matrix's own diagonal would blow rounding error up into a direction.
    """
    vectors = np.linalg.eigh(information / scale / scale[:, None])[1]
    return np.asarray(vectors[:, len(scale) - rank :].T / scale)
