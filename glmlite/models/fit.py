"""What every fitted model has: its call, its rows, its estimate, and the numbers that follow at once from those."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.blocks import Block, Blocks, computing
from glmlite.design import Design, ModelFrame, Table, build_frame
from glmlite.design.partitioned import build_partitioned_frame
from glmlite.errors import GlmliteError, warn
from glmlite.formula import Columns, Formula, parse_formula
from glmlite.formula.functions.registry import MAX_COLUMNS
from glmlite.models.call import Call
from glmlite.models.rows import Frame, LocalRows, Observer, Rows, new_rows, training_rows
from glmlite.solvers.estimate import Estimate
from glmlite.solvers.likelihood import Likelihood


@dataclass(frozen=True)
class Tally:
    """The rows of positive weight."""

    count: int
    weight: float


class Fit(ABC):
    """A fitted model."""

    likelihood: Likelihood
    observe: Observer
    current: Estimate  # as the solver left it; see `estimate`
    separation_cure: ClassVar[str] = "Merge or drop those terms for finite estimates."

    def __init__(
        self, call: Call, frame: Frame | None = None, *, start: Floats | None = None, quiet: bool = False
    ) -> None:
        self.call = call
        with computing():
            self.frame = frame or self.read(call)
            self.prepare()
            if not self.tally.count:
                raise GlmliteError("Every row has a weight of zero: there is nothing to fit.")
            self.current = self.first_estimate(start)
        if not quiet:
            self.announce()

    def read(self, call: Call) -> Frame:
        """The model frame of a call like this fit's."""
        if call.formula.left is None:
            raise GlmliteError(f'The formula has no response. Write it before the tilde: "y {call.formula}".')
        limit = None if call.settings.get("method") == "gradient" else MAX_COLUMNS
        if isinstance(call.table, Table):
            return build_frame(call.formula, call.table, call.options, max_columns=limit)
        return build_partitioned_frame(call.formula, call.table, call.options, max_columns=limit)

    @abstractmethod
    def prepare(self) -> None:
        """Check the call's settings, and choose `likelihood` and `observe`."""

    @abstractmethod
    def solve(self, blocks: Blocks[Block], start: Floats | None = None) -> Estimate:
        """This model's estimate on other columns or rows, all of positive weight."""

    def first_estimate(self, start: Floats | None) -> Estimate:
        return self.solve(self.weighted_blocks, start)

    def announce(self) -> None:
        """Warn of anything about the fit that its reader must know."""
        if not self.current.converged:
            hint = " The data may be separated, which fit.separated will tell." if self.current.provisional else ""
            warn(
                f"The fit did not converge in {self.iterations} iterations: these estimates are not at a maximum.{hint}"
            )
        if self.current.direction is not None:
            names = self.separated
            listed = ", ".join(names[:20]) + (f" and {len(names) - 20} more" if len(names) > 20 else "")
            warn(f"The data are separated, so these estimates are infinite: {listed}. {self.separation_cure}")

    def update(self, formula: str | Formula = ". ~ .", **changes: Any) -> Self:
        """Fit again with a changed formula, in which a dot stands for what was there, or with other keywords."""
        change = parse_formula(formula)
        changed = self.call.formula if str(change) in (". ~ .", "~.") else self.formula.update(change)
        return type(self)(self.call.changed(changed, changes))

    # The rows

    @property
    def design(self) -> Design:
        return self.frame.design

    @property
    def has_offset(self) -> bool:
        return bool(self.design.terms.offsets) or self.call.options.offset is not None

    @cached_property
    def rows(self) -> Rows:
        return training_rows(self.frame, self.observe)

    def rows_of(self, newdata: Any, *, observed: bool = False) -> Rows:
        """New rows, with their response if `observed`, or with None the fit's own."""
        return self.rows if newdata is None else new_rows(self.design, newdata, self.observe, observed=observed)

    def local_rows(self, operation: str, newdata: Any = None, *, observed: bool = False) -> LocalRows:
        """`rows_of`, for an operation that needs them all at hand."""
        rows = self.rows_of(newdata, observed=observed)
        if not isinstance(rows, LocalRows):
            raise GlmliteError(
                f"{operation} does not work on a Dask DataFrame. Use a sample of it that fits in memory."
            )
        return rows

    @cached_property
    def weighted_blocks(self) -> Blocks[Block]:
        """The rows that count."""
        return self.without_weightless(self.rows.blocks)

    def without_weightless(self, blocks: Blocks[Block]) -> Blocks[Block]:
        return blocks if self.tally.count == self.frame.n_rows else blocks.derive(Block.without_weightless)

    @cached_property
    def tally(self) -> Tally:
        def count(weights: Floats | None, n_rows: int) -> tuple[int, float]:
            return (n_rows, n_rows) if weights is None else (int(np.count_nonzero(weights)), float(weights.sum()))

        if isinstance(self.rows, LocalRows):
            return Tally(*count(self.rows.outcomes.weights, self.frame.n_rows))
        if self.design.weights is None and not isinstance(self.design.response, Columns):
            return Tally(*count(None, self.frame.n_rows))
        return Tally(*self.rows.blocks.total(lambda block: count(block.weights, block.x.n_rows)))

    # The parameters, in one flat list

    @property
    def estimate(self) -> Estimate:
        """The estimate, with its aliasing, separation and information known."""
        return self.current

    @property
    def names(self) -> tuple[str, ...]:
        return self.design.names

    @property
    def parameter_index(self) -> pd.Index:
        return index_of(self.names).view()

    @property
    def determined(self) -> Ints:
        """The positions of the parameters that are not aliased."""
        return self.likelihood.parameters_of(self.current.columns.kept, len(self.design.names))

    @property
    def parameters(self) -> Floats:
        """NaN where aliased, and infinite where separated."""
        estimate, determined = self.current, self.determined
        out = np.full(len(estimate.values), np.nan)
        out[determined] = estimate.values[determined]
        if estimate.direction is not None:
            out[estimate.infinite] = estimate.direction[estimate.infinite] * np.inf
        return out

    @property
    def standard_errors(self) -> Floats:
        estimate = self.estimate
        with computing():
            errors = np.sqrt(self.dispersion * estimate.variances())
        return np.where(np.isfinite(self.parameters), errors, np.nan)

    # R's numbers

    @property
    def formula(self) -> Formula:
        """The formula, with any dot spelled out."""
        return self.design.terms.formula

    @property
    def separated(self) -> list[str]:
        """The names of the coefficients whose estimates are infinite."""
        return [self.names[j] for j in np.flatnonzero(self.estimate.infinite)]

    @property
    def deviance(self) -> float:
        """The residual deviance. An lm's is its sum of squared residuals."""
        return float(self.current.deviance)

    @property
    def iterations(self) -> int:
        """How many the solver took."""
        return self.current.iterations

    @property
    def converged(self) -> bool:
        """Whether the estimates are at the maximum or, under separation, at its limit."""
        return bool(self.current.converged)

    @property
    def rank(self) -> int:
        """How many coefficients are not aliased."""
        return self.rank_of(self.estimate)

    def rank_of(self, estimate: Estimate) -> int:
        return len(self.likelihood.parameters_of(estimate.columns.kept, len(estimate.columns.norms)))

    @property
    def n_parameters(self) -> int:
        """As `AIC` counts them."""
        return self.rank

    @property
    def nobs(self) -> float:
        """How many observations the fit used."""
        return self.tally.count

    @property
    def df_residual(self) -> float:
        """The observations, less the rank."""
        return self.nobs - self.rank

    @property
    @abstractmethod
    def null_deviance(self) -> float:
        """The deviance of the model without predictors."""

    @property
    @abstractmethod
    def df_null(self) -> float:
        """The degrees of freedom of `null_deviance`."""

    @property
    def dispersion(self) -> float:
        """The factor by which the variance exceeds the family's variance function."""
        return 1.0

    @property
    def estimates_dispersion(self) -> bool:
        """If so, tests and intervals use t and F."""
        return False

    @property
    def loglik(self) -> float:
        """The log-likelihood; NaN for a quasi family."""
        return self.loglik_of(self.deviance)

    def loglik_of(self, deviance: float) -> float:
        """The log-likelihood of a model for the same rows that has this deviance."""
        return -deviance / 2

    @property
    def aic(self) -> float:
        """Akaike's criterion: 2 for each parameter, less twice the log-likelihood."""
        return 2 * self.n_parameters - 2 * self.loglik

    @property
    def bic(self) -> float:
        """The Bayesian criterion: log(n) for each parameter, less twice the log-likelihood."""
        return float(np.log(self.nobs)) * self.n_parameters - 2 * self.loglik

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the model's own columns, and nothing that can be made again from them."""
        state = {name: value for name, value in vars(self).items() if name not in ("rows", "weighted_blocks")}
        if isinstance(self.frame, ModelFrame):
            table = self.frame.table.keep(self.design.columns_read)
            text, env = str(self.call), self.call.options.env
            env = env and {k: v for k, v in env.items() if re.search(rf"(?<![\w.]){re.escape(k)}(?![\w.])", text)}
            call = replace(self.call, table=table, options=replace(self.call.options, env=env))
            state |= {"call": call, "frame": replace(self.frame, table=table)}
        return state

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: Any) -> Self:
        """Nothing that a fit holds is ever changed, so a copy shares it, and keeps the columns that a pickle drops."""
        return self.__copy__()


@lru_cache(maxsize=64)
def index_of(names: tuple[str, ...]) -> pd.Index:
    """Making an index of text takes a tenth of a small fit's time."""
    return pd.Index(names, dtype=str)
