"""The iterations that led to an estimate."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.blocks import Block, computing
from glmlite.errors import GlmliteError
from glmlite.formatting import Part, Printable, Table
from glmlite.models import ClassFit, Fit, GlmFit, NbFit
from glmlite.models.rows import named
from glmlite.plots.path import plot_path
from glmlite.solvers.classes import solve_classes
from glmlite.solvers.estimate import Control, Iterate
from glmlite.solvers.scoring import fisher_scoring, locate

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class Steps(Printable):
    """The way to the maximum. In Fisher scoring, each iteration is one weighted least-squares regression."""

    fit: Fit
    path: Sequence[Iterate]  # the start, and then each iteration's result
    heading: str

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each iteration, from 1: the deviance that it reached, and then its coefficients."""
        aliased = np.isnan(self.fit.parameters)
        rows = [[deviance, *np.where(aliased, np.nan, np.asarray(values))] for values, deviance in self.path[1:]]
        return pd.DataFrame(rows, pd.RangeIndex(1, len(self.path), name="iteration"), ["deviance", *self.fit.names])

    def parts(self) -> Sequence[Part]:
        return Table(self.table.rename_axis(None), self.heading).parts()

    def weights(self, t: int) -> Any:
        """Each row's weight in the regression of iteration `t`: p(1 - p) for a logit, at the iteration before."""
        family, before = self._before(t)
        return self._per_row("weights", lambda block: block.weigh(locate(family, block, before).weight))

    def adjusted_response(self, t: int) -> Any:
        """What iteration `t` regresses on the predictors: eta + (y - p) / (p(1 - p)) for a logit, less any offset."""
        family, before = self._before(t)

        def compute(block: Block) -> Floats:
            local = locate(family, block, before)
            return np.asarray(local.score / local.weight + (0 if before is None else block.x.dot(before)))

        return self._per_row("adjusted_response", compute)

    def plot(self, x: str | None = None, y: str | None = None, *, ax: Axes | None = None) -> Axes:
        """The path of two coefficients, by default the first two, over the contours of the deviance."""
        return plot_path(self.fit, self.table, x, y, ax)

    def _before(self, t: int) -> tuple[Any, Floats | None]:
        if not isinstance(self.fit, GlmFit):
            raise GlmliteError(
                f"An iteration of {self.fit.call.function}() is not a regression with one weight and one adjusted "
                "response for each row. Its steps have only a table and a plot."
            )
        if not (isinstance(t, Integral) and 1 <= t < len(self.path)):
            raise GlmliteError(f"The iterations are numbered from 1 to {len(self.path) - 1}, so t cannot be {t!r}.")
        return self.fit.family, self.path[t - 1].values

    def _per_row(self, name: str, compute: Callable[[Block], Floats]) -> Any:
        return self.fit.rows.per_row(compute, named(name))


@computing()
def steps(fit: Fit) -> Steps:
    """Each iteration's deviance and coefficients, with its weights and adjusted response, and a plot of the path."""
    if isinstance(fit, ClassFit):
        return Steps(fit, _newton_path(fit), "Newton's method, iteration by iteration")
    assert isinstance(fit, GlmFit)
    if fit.method != "fisher":
        raise GlmliteError(f'steps() shows Fisher scoring, and this fit used method="{fit.method}".')
    path, heading = fit.current.path, "Fisher scoring, iteration by iteration"
    if isinstance(fit, NbFit):  # whose own path starts from the fit for the theta before
        scored = fisher_scoring(fit.weighted_blocks, fit.family, fit.control, None)
        path = scored.estimate.path if scored and scored.settled else ()
        heading += ", with theta held at its estimate"
    if not path:
        raise GlmliteError(
            "Fisher scoring does not reach the maximum from its usual start on these data, so a safer search found it, "
            "and there are no steps to show. To see the last of them, refit with start=fit.coef."
        )
    return Steps(fit, path, heading)


def _newton_path(fit: ClassFit) -> list[Iterate]:
    """The solver keeps no path, so it is stopped after one iteration, after two, and so on."""
    if fit.current.direction is not None:
        raise GlmliteError("The data are separated, so the iterations run off to infinity and have no last step.")
    stops = [solve_classes(fit.weighted_blocks, fit.likelihood, Control(maxit=t)) for t in range(1, fit.iterations)]
    return [Iterate(None, np.nan), *(Iterate(stop.values, stop.deviance) for stop in (*stops, fit.current))]
