"""How well a fit tells classes apart: the confusion matrix, the ROC curve and lift."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.blocks import Block, computing
from glmlite.errors import GlmliteError
from glmlite.formatting import Part, Printable, Table, format_number
from glmlite.inference.predict import observed_blocks
from glmlite.inference.residuals import observed_shares
from glmlite.models import ClassFit, GlmFit

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class Confusion(Printable):
    """What `fit.confusion()` gives. With more than two classes a rate is a Series: each class against the rest."""

    table: pd.DataFrame
    """Counts, with a row for each predicted class and a column for each observed one."""

    @property
    def accuracy(self) -> float:
        """The share of all that are classified rightly."""
        return float(np.trace(self.table) / self.table.to_numpy().sum())

    @property
    def sensitivity(self) -> Any:
        """The share of successes that are predicted so."""
        return self._rate(self.table.to_numpy().diagonal(), self.table.sum(axis=0))

    @property
    def specificity(self) -> Any:
        """The share of failures that are predicted so."""
        counts = self.table.to_numpy()
        others = counts.sum() - self.table.sum(axis=0)
        return self._rate(others - (counts.sum(axis=1) - counts.diagonal()), others)

    @property
    def precision(self) -> Any:
        """The share of predicted successes that are successes."""
        return self._rate(self.table.to_numpy().diagonal(), self.table.sum(axis=1))

    def parts(self) -> Sequence[Part]:
        names = ["accuracy", "sensitivity", "specificity", "precision"][: 4 if len(self.table) == 2 else 1]
        rates = ", ".join(f"{name} {getattr(self, name):.4f}" for name in names)
        return Table(self.table, footer=f"\n{rates.capitalize()}").parts()

    def _rate(self, hits: Any, totals: pd.Series[Any]) -> Any:
        rates = (hits / totals.where(totals > 0)).rename_axis(None)
        return float(rates.iloc[1]) if len(rates) == 2 else rates


@dataclass(frozen=True, eq=False)
class Roc(Printable):
    """What `fit.roc()` gives."""

    table: pd.DataFrame
    """The `sensitivity` and `specificity` of predicting success where p > `threshold`."""
    auc: float
    """The area under the curve: the chance that a success is ranked above a failure."""

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the curve."""
        from glmlite.plots.curves import plot_roc

        return plot_roc(self.table, self.auc, ax)

    def parts(self) -> Sequence[Part]:
        return [f"Area under the curve: {format_number(self.auc, 4)}"]


@dataclass(frozen=True, eq=False)
class Lift(Printable):
    """What `fit.lift()` gives. It prints a line for each tenth of the rows."""

    table: pd.DataFrame
    """For targeting the rows with p >= `threshold`: `share_targeted`, `share_captured` of the successes, and `lift`."""

    def at(self, share: Any) -> Any:
        """The share of the successes that is captured by targeting this share of the rows, or each of several."""
        targeted, captured = (np.append(0, self.table[name]) for name in ("share_targeted", "share_captured"))
        found = np.interp(share, targeted, captured)
        return found if np.ndim(share) else float(found)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the share captured against the share targeted."""
        from glmlite.plots.curves import plot_lift

        return plot_lift(self.table, ax)

    def parts(self) -> Sequence[Part]:
        shares = np.arange(1, 11) / 10
        tenths = pd.DataFrame(
            {"share_targeted": shares, "share_captured": self.at(shares), "lift": self.at(shares) / shares}
        )
        return Table(tenths.round(3).set_axis([""] * 10)).parts()


@computing()
def confusion(fit: GlmFit | ClassFit, newdata: Any = None, threshold: float = 0.5) -> Confusion:
    """Predicted against observed classes, on the fit's rows or on `newdata`. A row counts as often as its weight.

    Of two classes, success is predicted where p > `threshold`; of more, the most probable class is.
    """
    probabilities, shares, k = _probabilities(fit, "confusion"), observed_shares(fit), len(fit.classes)
    if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise GlmliteError(f"threshold is a probability, from 0 to 1, not {threshold!r}.")
    if k > 2 and threshold != 0.5:
        raise GlmliteError(f"A threshold is for two classes. Of these {k}, the most probable is predicted.")

    def count(block: Block) -> Floats:
        p = probabilities(block)
        predicted = p[1] > threshold if k == 2 else p.argmax(axis=0)
        return np.asarray((predicted == np.arange(k)[:, None]) @ block.weigh(shares(block)).T)

    counts = observed_blocks(fit, newdata).total(count)
    whole = np.rint(counts).astype(np.int64)
    labels = (pd.Index(fit.classes, name=name) for name in ("predicted", "observed"))
    return Confusion(pd.DataFrame(whole if np.allclose(counts, whole, rtol=1e-12) else counts, *labels))


def roc(fit: GlmFit | ClassFit, newdata: Any = None) -> Roc:
    """The ROC curve, on the fit's rows or on `newdata`. The result has `.auc`, `.table` and `.plot()`."""
    scores, *counts = _ranked(fit, newdata, "roc")
    alarms, hits = (np.append(0, count / count[-1]) for count in counts)
    table = pd.DataFrame({"threshold": np.append(scores, -np.inf), "sensitivity": hits, "specificity": 1 - alarms})
    return Roc(table, float(np.diff(alarms) @ (hits[1:] + hits[:-1]) / 2))


def lift(fit: GlmFit | ClassFit, newdata: Any = None) -> Lift:
    """The gain from targeting the most probable rows first. The result has `.table`, `.at(share)` and `.plot()`."""
    scores, failures, successes = _ranked(fit, newdata, "lift")
    targeted, captured = (failures + successes) / (failures[-1] + successes[-1]), successes / successes[-1]
    columns = {"threshold": scores, "share_targeted": targeted, "share_captured": captured, "lift": captured / targeted}
    return Lift(pd.DataFrame(columns))


def _probabilities(fit: GlmFit | ClassFit, operation: str) -> Callable[[Block], Floats]:
    if isinstance(fit, ClassFit):
        return fit.probabilities  # type: ignore[no-any-return]
    if not fit.classes:
        raise GlmliteError(f"{operation} is for a response of classes, and this fit's family is {fit.family.name}.")
    likelihood, estimate = fit.likelihood, fit.current
    return lambda block: np.array([1 - (p := likelihood.means(block, estimate)), p])


def _ranked(fit: GlmFit | ClassFit, newdata: Any, operation: str) -> tuple[Floats, Floats, Floats]:
    """The distinct probabilities from the highest down, with the failures and the successes at or above each."""
    probabilities, shares = _probabilities(fit, operation), observed_shares(fit)
    if len(fit.classes) > 2:
        raise GlmliteError(f"{operation} is for two classes, not {len(fit.classes)}. Fit one against the rest.")
    blocks = observed_blocks(fit, newdata).derive(Block.without_weightless, keep=False)
    scores, *counts = blocks.gather(lambda block: np.vstack([probabilities(block)[1], block.weigh(shares(block))]))
    order = np.argsort(-scores)
    scores, (failures, successes) = scores[order], (count[order].cumsum() for count in counts)
    if not (failures[-1] and successes[-1]):
        raise GlmliteError(f"{operation} needs both classes, and every row is {fit.classes[bool(successes[-1])]!r}.")
    # Equal rows are a tie even where rounding has made their probabilities differ.
    last = np.append(scores[1:] < scores[:-1] * (1 - 1e-14), True)
    return scores[last], failures[last], successes[last]
