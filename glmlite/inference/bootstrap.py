"""The nonparametric bootstrap: refits on rows drawn with replacement."""

from __future__ import annotations  # only pandas' stubs let a Series or an Index take a type

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from glmlite.arrays import Floats
from glmlite.blocks import computing
from glmlite.errors import GlmliteError, check_choice, warn
from glmlite.formatting import Part, Printable, Table
from glmlite.inference.covariance import settled_parameters
from glmlite.inference.distributions import tail_labels, tail_of
from glmlite.inference.refits import Refits
from glmlite.models import Fit

type Seed = int | np.random.Generator | None
type Statistic = Callable[[Any], Any]

FEWEST_GROUPS = 200  # of rows that the jackknife leaves out in turn
HUGE = 1e300  # stands in for infinity while quantiles are interpolated


@dataclass(frozen=True, eq=False)
class Bootstrap(Printable):
    """What `fit.bootstrap()` gives."""

    estimate: pd.Series[float]
    """The coefficients, or the statistic, of the fit itself."""
    replicates: pd.DataFrame
    """A row for each resample: NaN if it failed, and infinite where it was separated."""
    failed: int
    """How many resamples could not be fitted, or lacked a level."""
    separated: int
    """How many resamples had an infinite estimate."""
    fit: Fit = field(repr=False)
    statistic: Statistic | None = field(repr=False)

    @property
    def se(self) -> pd.Series[float]:
        """The standard deviation of the finite replicates."""
        return self._finite.std()

    @property
    def bias(self) -> pd.Series[float]:
        """The mean of the finite replicates, less the estimate."""
        return self._finite.mean() - self.estimate

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"original": self.estimate, "bias": self.bias, "std. error": self.se})

    @computing()
    def confint(self, level: float = 0.95, method: str = "percentile") -> pd.DataFrame:
        """Intervals by the replicates' percentiles or, with `method="bca"`, corrected for bias and skew."""
        check_choice("method", method, ("percentile", "bca"))
        tails, limits = np.array([tail_of(level), 1 - tail_of(level)]), np.full((len(self.estimate), 2), np.nan)
        for j, column in enumerate(self.replicates.to_numpy().T):
            values, shares = np.clip(column[~np.isnan(column)], -HUGE, HUGE), tails
            if method == "bca" and len(values):
                shift = special.ndtri(np.mean(values < self.estimate.iloc[j]))
                shifted = shift + special.ndtri(tails)
                shares = special.ndtr(shift + shifted / (1 - self._acceleration[j] * shifted))
            if len(values) and np.isfinite(shares).all():
                limits[j] = np.quantile(values, shares, method="weibull")
        limits = np.where(np.abs(limits) > 1e-20 * HUGE, limits * np.inf, limits)
        return pd.DataFrame(limits, self.estimate.index, tail_labels(level))

    def parts(self) -> Sequence[Part]:
        return Table(self.table, f"Bootstrap of {len(self.replicates):,} resamples\n", self.mishaps).parts()

    @property
    def mishaps(self) -> str:
        """A sentence on the resamples that failed or were separated; empty if none were."""
        counts = {"could not be fitted or lacked a level": self.failed, "were separated": self.separated}
        said = " and ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        return said and f"Of the resamples, {said}. The standard errors use only finite replicates."

    @property
    def _finite(self) -> pd.DataFrame:
        return self.replicates.where(self.replicates.abs() < np.inf)

    @cached_property
    def _acceleration(self) -> Floats:
        """From the skew of the jackknife, which leaves out groups of rows when there are many."""
        refits = Refits(self.fit, "bootstrap")
        count = min(refits.n_rows, max(len(self.replicates), FEWEST_GROUPS))
        groups = np.random.default_rng(0).permutation(refits.n_rows) % count

        def left_out(batch: range) -> Floats:
            return np.asarray(groups != np.array(batch)[:, None], float)

        values = _replicate(refits, count, left_out, self.statistic, len(self.estimate))[0]
        values = np.ma.masked_invalid(values)
        influence = values.mean(axis=0) - values
        return np.asarray(np.ma.filled((influence**3).sum(axis=0) / (6 * (influence**2).sum(axis=0) ** 1.5), np.nan))


def bootstrap(fit: Fit, n: int = 1000, seed: Seed = None, statistic: Statistic | None = None) -> Bootstrap:
    """Refit on `n` resamples of the rows, which a `seed` repeats.

    The result has `.replicates`, `.se` and `.confint()`, of the coefficients or of `statistic`, a function from a
    refit to one or more numbers.
    """
    if not (isinstance(n, Integral) and n >= 2):
        raise GlmliteError(f"n is the number of resamples, a whole number of at least 2, not {n!r}.")
    refits, entropy = Refits(fit, "bootstrap"), generator(seed).integers(2**63)
    estimate = (
        pd.Series(settled_parameters(fit), fit.parameter_index) if statistic is None else _as_series(statistic(fit))
    )

    def drawn(batch: range) -> Floats:
        random, counts = np.random.default_rng([entropy, batch.start]), np.empty((len(batch), refits.n_rows))
        for row in counts:
            row[:] = np.bincount(random.integers(len(row), size=len(row)), minlength=len(row))
        return counts

    values, failed, separated = _replicate(refits, n, drawn, statistic, len(estimate))
    result = Bootstrap(estimate, pd.DataFrame(values, columns=estimate.index), failed, separated, fit, statistic)
    if result.mishaps:
        warn(result.mishaps)
    return result


def generator(seed: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except TypeError, ValueError:
        raise GlmliteError(f"seed must be a whole number that is not negative, not {seed!r}.") from None


def _replicate(
    refits: Refits[Any], count: int, counts_of: Callable[[range], Floats], statistic: Statistic | None, width: int
) -> tuple[Floats, int, int]:
    """A row of values for each refit, and how many failed and were separated."""
    parent = refits.fit
    aliased = np.isnan(settled_parameters(parent))

    def work(batch: range) -> tuple[Floats, int, int]:
        counts, failed, separated = counts_of(batch), 0, 0
        quick = refits.quickly(counts)
        values = np.where(aliased, np.nan, quick) if statistic is None else np.full((len(batch), width), np.nan)
        for i, start in enumerate(quick):
            if (found := not np.isnan(start).any()) and statistic is None:
                continue
            refit = _comparable_refit(refits, counts[i], start if found else None, statistic is not None)
            if refit is None:
                failed += 1
                continue
            separated += bool(refit.separated)
            values[i] = refit.parameters if statistic is None else _values_of(statistic(refit), width)
        return values, failed, separated

    # The user's function is called on the user's own thread.
    values, failed, separated = zip(*refits.in_batches(count, "Resampling", work, threaded=not statistic), strict=True)
    return np.vstack(values), sum(failed), sum(separated)


def _comparable_refit(refits: Refits[Any], counts: Floats, start: Floats | None, for_user: bool) -> Fit | None:
    """None unless its coefficients mean what the parent's do, which they no longer do without some level."""
    try:
        refit: Fit = refits.carefully(counts, start, for_user=for_user)
    except GlmliteError:
        return None
    return refit if refit.converged and (refit.names, refit.rank) == (refits.fit.names, refits.fit.rank) else None


def _values_of(result: Any, width: int) -> Floats:
    values = np.asarray(_as_series(result), np.float64)
    if len(values) != width:
        raise GlmliteError(f"statistic gave {width} numbers for the fit, but {len(values)} for a resample.")
    return values


def _as_series(value: Any) -> pd.Series[float]:
    try:
        if isinstance(value, pd.Series | dict):
            return pd.Series(value, dtype=float)
        numbers = np.ravel(np.asarray(value, float))
    except TypeError, ValueError:
        raise GlmliteError(f"statistic must give a number or several, not a {type(value).__name__}.") from None
    return pd.Series(numbers, [f"t{i}" for i in range(1, len(numbers) + 1)])
