"""Models for a response of several classes: the multinomial logit, and cumulative links for ordered classes."""

from __future__ import annotations  # only pandas' stubs let a Series or an Index take a type

from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.blocks import Block, Blocks, select_columns
from glmlite.design import ModelFrame
from glmlite.errors import GlmliteError, check_choice, did_you_mean
from glmlite.families import find_link
from glmlite.formula import Columns, Factor, as_factor
from glmlite.formula.functions.factors import in_levels_of
from glmlite.formula.functions.registry import MAX_COLUMNS
from glmlite.formula.values import numbers, sample
from glmlite.models.fit import Fit
from glmlite.models.glm import checked_control
from glmlite.models.response import class_shares, has_columns
from glmlite.models.rows import Outcomes, columns_named, each_frame
from glmlite.solvers.classes import ClassLikelihood, solve_classes
from glmlite.solvers.estimate import Estimate
from glmlite.solvers.multinomial import MultinomialLikelihood
from glmlite.solvers.ordinal import OrdinalLikelihood

MAX_CLASSES = 200


class ClassFit(Fit):
    """A model of the probabilities of several classes."""

    likelihood: ClassLikelihood
    response: Factor  # without rows: the classes in the response's own order
    order: Ints  # the same classes' positions, in the likelihood's order

    def find_classes(self) -> int:
        response, name = self.design.response, self.design.terms.response
        if has_columns(response):
            levels = tuple(label or str(k + 1) for k, label in enumerate(response.names))
            response = Factor(np.empty(0, np.intp), levels)
        elif not isinstance(response, Factor):
            response = as_factor(np.concatenate(each_frame(self.frame, _distinct_numbers)))
        self.response, count = response.with_codes(np.empty(0, np.intp)), len(response.levels)
        self.order = np.arange(count)
        if not 2 <= count <= MAX_CLASSES:
            raise GlmliteError(
                f"The response {name} has {count:,} distinct values ({sample(response.levels)}), and "
                f"{self.call.function}() takes 2 to {MAX_CLASSES} classes. For a measurement, use lm() or glm()."
            )
        return count

    def solve(self, blocks: Blocks[Block], start: Floats | None = None) -> Estimate:
        return solve_classes(blocks, self.likelihood, checked_control(self.call.settings), start)

    @property
    def classes(self) -> tuple[Any, ...]:
        """The response's labels, in level order."""
        return self.response.labels

    def position_of(self, label: Any) -> int:
        """Where a class stands among `classes`."""
        for labels in (self.classes, self.response.levels):
            if label in labels:
                return labels.index(label)
        levels = self.response.levels
        raise GlmliteError(f"{label!r} is not one of the classes {sample(levels)}.{did_you_mean(str(label), levels)}")

    @property
    def probabilities(self) -> Any:
        """The function from a block to a row of probabilities for each of `classes`."""
        likelihood, estimate, back = self.likelihood, self.current, np.argsort(self.order)
        return lambda block: likelihood.means(block, estimate)[back]

    @property
    def fitted(self) -> Any:
        """Each row's fitted probabilities, with a column per class."""
        return self.rows.per_row(self.probabilities, columns_named(list(self.classes)))

    @property
    def nobs(self) -> float:
        """The sum of the weights, which here count observations."""
        return int(self.tally.weight) if float(self.tally.weight).is_integer() else float(self.tally.weight)

    @cached_property
    def null_estimate(self) -> Estimate:
        return self.solve(select_columns(self.weighted_blocks, np.arange(int(self.design.terms.intercept))))

    @property
    def null_deviance(self) -> float:
        """The deviance of the model without predictors."""
        return self.null_estimate.deviance

    @property
    def df_null(self) -> float:
        """The degrees of freedom of `null_deviance`."""
        return self.df_residual + self.rank - self.rank_of(self.null_estimate)


class MultinomFit(ClassFit):
    """A multinomial logit model."""

    def prepare(self) -> None:
        count, baseline = self.find_classes(), self.call.settings["baseline"]
        if (count - 1) * len(self.design.names) > MAX_COLUMNS:
            raise GlmliteError(
                f"{count} classes by {len(self.design.names):,} columns are over {MAX_COLUMNS:,} in all."
            )
        if count > 2 and self.has_offset:
            raise GlmliteError("With more than two classes, one offset does not say whose log odds it shifts.")
        first = 0 if baseline is None else self.position_of(baseline)
        self.order = np.array([first, *np.delete(self.order, first)])
        self.likelihood = MultinomialLikelihood(count)
        self.observe = partial(_multinomial_outcomes, self.response, self.order)

    @property
    def baseline(self) -> Any:
        """The class against which the others' log odds are taken."""
        return self.classes[self.order[0]]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.response.levels[k]}:{name}" for k in self.order[1:] for name in self.design.names)

    @property
    def coef(self) -> pd.DataFrame:
        """A row of coefficients for each class other than the baseline."""
        return self._by_class(self.parameters)

    @property
    def se(self) -> pd.DataFrame:
        """The standard errors, laid out as `coef`."""
        return self._by_class(self.standard_errors)

    @property
    def df_residual(self) -> float:
        return self.tally.count * (len(self.classes) - 1) - self.rank

    def _by_class(self, values: Floats) -> pd.DataFrame:
        others = [self.classes[k] for k in self.order[1:]]
        return pd.DataFrame(values.reshape(len(others), -1), others, list(self.design.names))


class PolrFit(ClassFit):
    """A cumulative link model for an ordered response."""

    likelihood: OrdinalLikelihood

    def prepare(self) -> None:
        link, name, response = self.call.settings["link"], self.design.terms.response, self.design.response
        check_choice("link", link, ("logit", "probit"))
        if isinstance(response, Columns) or (isinstance(response, Factor) and response.kind == "text"):
            raise GlmliteError(
                f"polr() needs the order of the classes, which {name} does not give. Make it a pandas Categorical, "
                'or write factor(y, levels = c("low", "mid", "high")).'
            )
        if (count := self.find_classes()) < 3:
            raise GlmliteError(f"polr() needs three or more classes, and {name} has two. Use glm().")
        if not self.design.terms.intercept:
            raise GlmliteError("polr()'s cut points are its intercepts, so the formula cannot remove the intercept.")
        self.likelihood, self.observe = (
            OrdinalLikelihood(count, find_link(link)),
            partial(_ordinal_outcomes, self.response),
        )

    def solve(self, blocks: Blocks[Block], start: Floats | None = None) -> Estimate:
        counts = blocks.total(lambda block: np.bincount(block.y.astype(np.intp), minlength=len(self.classes)))
        if not counts.all():
            raise GlmliteError(
                f"No row of positive weight has the class {self.response.levels[counts.argmin()]!r}, so polr() cannot "
                "place its cut points. Merge it with a neighbour, or leave its rows out with subset=."
            )
        return super().solve(blocks, start)

    @cached_property
    def names(self) -> tuple[str, ...]:
        levels = self.response.levels
        return (*self.design.names[1:], *(f"{low}|{high}" for low, high in pairwise(levels)))

    @property
    def coef(self) -> pd.Series[float]:
        """The slopes. A positive one makes the higher classes more likely."""
        return pd.Series(self.parameters, self.parameter_index).iloc[: 1 - len(self.classes)]

    @property
    def se(self) -> pd.Series[float]:
        """The standard errors of the slopes and then of the cut points."""
        return pd.Series(self.standard_errors, self.parameter_index)

    @property
    def zeta(self) -> pd.Series[float]:
        """The cut points between neighbouring classes."""
        return pd.Series(self.parameters, self.parameter_index).iloc[1 - len(self.classes) :]


def _distinct_numbers(frame: ModelFrame) -> Floats:
    assert frame.response is not None
    return np.asarray(pd.unique(numbers(frame.response)))


def _class_codes(classes: Factor, frame: ModelFrame) -> Ints:
    assert frame.response is not None
    if isinstance(frame.response, Factor):
        return frame.response.codes
    return in_levels_of(classes, as_factor(frame.response)).codes


def _multinomial_outcomes(classes: Factor, order: Ints, frame: ModelFrame) -> Outcomes:
    offset = None if frame.offset is None else np.outer(order, frame.offset)
    if frame.response is None:
        return Outcomes(np.zeros(frame.n_rows), None, offset)
    if has_columns(frame.response):
        shares, totals = class_shares(frame, frame.response)
        return Outcomes(shares[order], totals if frame.weights is None else totals * frame.weights, offset, totals)
    return Outcomes((order[:, None] == _class_codes(classes, frame)).astype(float), frame.weights, offset)


def _ordinal_outcomes(classes: Factor, frame: ModelFrame) -> Outcomes:
    y = np.zeros(frame.n_rows) if frame.response is None else _class_codes(classes, frame).astype(float)
    return Outcomes(y, frame.weights, frame.offset)
