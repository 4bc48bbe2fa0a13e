"""Average marginal effects: how the mean prediction responds to each variable, through all its terms."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.blocks import Block, computing
from glmlite.design import ModelFrame
from glmlite.design.frame import on_rows
from glmlite.errors import GlmliteError
from glmlite.formula import Factor, Value
from glmlite.formula.evaluate import Scope
from glmlite.formula.values import plain
from glmlite.inference.coefficients import wald_frame
from glmlite.inference.covariance import Covariance, covariance
from glmlite.inference.distributions import critical_value, reference_df
from glmlite.inference.progress import progress
from glmlite.models import ClassFit, Fit, PolrFit
from glmlite.models.rows import LocalRows, Outcomes


@computing()
def margins(fit: Fit, *, level: float = 0.95, vcov: Covariance = None) -> pd.DataFrame:
    """The average effect on the fitted mean of one more unit of each variable, or of each level against the baseline.

    The standard errors are by the delta method. With several classes there is a row for each class's probability.
    """
    if fit.separated and not len(fit.estimate.root):
        raise GlmliteError(f"The data are completely separated, so every effect is a jump. {fit.separation_cure}")
    effects = _Effects(fit)
    if not (wanted := dict(effects.wanted())):
        raise GlmliteError("margins needs a model with a predictor.")
    found = np.array([compute() for compute in progress(wanted.values(), "Averaging")])
    index = list(wanted)
    if isinstance(fit, ClassFit):
        found = found[:, np.argsort(fit.order)].swapaxes(0, 1)
        index = [f"{label}:{name}" for label in fit.response.levels for name in wanted]
    found = found.reshape(len(index), -1)
    values, gradients, df = found[:, 0], found[:, 1:], reference_df(fit)
    errors = np.sqrt(((gradients @ covariance(fit, vcov)) * gradients).sum(axis=1))
    reach = critical_value(level, df) * errors
    return wald_frame(values, errors, df, index).assign(conf_low=values - reach, conf_high=values + reach)


class _Effects:
    """Each effect has a row for each of the likelihood's means: the effect, and then its gradient."""

    def __init__(self, fit: Fit) -> None:
        rows = fit.local_rows("margins")
        self.fit, self.frame, self.terms = fit, rows.frame, fit.design.terms
        weights = rows.outcomes.weights
        # A class model's weights count observations. A glm's rows count alike, as in R.
        counts = (
            np.ones(self.frame.n_rows) if weights is None else weights if isinstance(fit, ClassFit) else weights > 0
        )
        self.shares = counts / counts.sum()

    def wanted(self) -> Iterator[tuple[str, Callable[[], Floats]]]:
        """The name of each effect, and the function that computes it."""
        frame, design = self.frame, self.fit.design
        seen = {str(self.terms.variables[i]) for i in self.terms.in_use if isinstance(frame.variables[i], Factor)}
        seen = {name for name in seen if name in frame.table}
        for i in sorted(self.terms.in_use):
            variable, value = self.terms.variables[i], frame.variables[i]
            if isinstance(value, Factor):
                last = design.contrasts[variable.text] == "contr.SAS"
                yield from self._shifts(variable.label, value, partial(self._at_level, i), last)
                continue
            for name in (name for name in design.columns_read if name in variable.names and name not in seen):
                seen.add(name)
                if isinstance(column := frame.table.column(name), Factor):
                    yield from self._shifts(name, column.drop_unused(frame.rows), partial(self._with_column, name))
                else:
                    yield name, partial(self._slope, name, column)

    def _shifts(
        self, label: str, factor: Factor, set_to: Callable[[Value], ModelFrame], last_is_baseline: bool = False
    ) -> Iterator[tuple[str, Callable[[], Floats]]]:
        def at(level: int) -> Floats:
            return self._average(set_to(factor.with_codes(np.full(len(factor), level))), self.shares)

        baseline = len(factor.levels) - 1 if last_is_baseline else 0
        reference = at(baseline)
        for k, level in enumerate(factor.levels):
            if k != baseline:
                yield label + level, partial(lambda k: at(k) - reference, k)

    def _slope(self, name: str, column: Any) -> Floats:
        """A central difference, whose step stays clear of zero, where log and sqrt end."""
        used = on_rows(column, self.frame.rows)
        step = np.minimum(1e-5 * (np.nanstd(used) or 1), np.where(used.min() > 0, 1e-4 * np.abs(column), np.inf))
        step = np.maximum(step, 1e-12 * np.abs(column))
        above, below = column + step, column - step
        weights = self.shares / np.nan_to_num(on_rows(above - below, self.frame.rows), nan=1.0)
        high, low = (self._average(self._with_column(name, moved), weights) for moved in (above, below))
        return (high - low) * (np.nan if name in self._separating else 1)

    @cached_property
    def _separating(self) -> set[str]:
        """The columns that a term with an infinite coefficient reads: along those the mean jumps, and has no slope."""
        fit, design = self.fit, self.fit.design
        # A multinomial's parameters are the columns again for each class, and polr's begin after the intercept.
        owners = np.resize(design.assign, len(fit.names)) if not isinstance(fit, PolrFit) else design.assign[1:]
        separated = owners[fit.estimate.infinite[: len(owners)] & (owners > 0)]
        return {
            name
            for owner in set(separated)
            for i in self.terms.terms[owner - 1]
            for name in self.terms.variables[i].names
        }

    def _at_level(self, i: int, value: Value) -> ModelFrame:
        frame, text = self.frame, self.terms.variables[i].text
        frame = self._with_column(text, value) if text in frame.table else frame
        return replace(frame, variables=(*frame.variables[:i], value, *frame.variables[i + 1 :]))

    def _with_column(self, name: str, value: Value) -> ModelFrame:
        """The numeric variables that read the column follow it. Factors, such as cut() of it, have their own rows."""
        frame = self.frame
        scope = Scope(frame.table.replace(name, value), {}, frame.design.memory)
        variables = [
            plain(scope.evaluate(expr))
            if i in self.terms.in_use and name in expr.names and not isinstance(old, Factor)
            else old
            for i, (expr, old) in enumerate(zip(self.terms.variables, frame.variables, strict=True))
        ]
        return replace(frame, variables=tuple(variables))

    def _average(self, frame: ModelFrame, weights: Floats) -> Floats:
        likelihood, estimate = self.fit.likelihood, self.fit.estimate
        offset = self.fit.local_rows("margins").outcomes.offset
        rows = LocalRows(frame, lambda _: Outcomes(np.zeros(frame.n_rows), weights, offset))

        def add_up(block: Block) -> Floats:
            # A cell without data has no mean.
            shares = block.prior_weights() * (np.nan if estimate.undetermined(block.x).any() else 1)
            sums = np.atleast_1d(likelihood.means(block, estimate) @ shares)
            return np.column_stack([sums, np.atleast_2d(likelihood.mean_gradient(block, estimate, shares))])

        return rows.blocks.total(add_up)
