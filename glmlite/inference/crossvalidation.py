"""Cross-validation: each row's loss under a fit that did not see it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from glmlite.arrays import Bools, Floats, Ints
from glmlite.blocks import Block, Layout, Matrix, computing
from glmlite.blocks.products import tally
from glmlite.design import ModelFrame, build_frame
from glmlite.errors import GlmliteError, check_choice, warn
from glmlite.formatting import Part, Printable, format_number
from glmlite.inference.bootstrap import Seed, generator
from glmlite.inference.groups import groups_of
from glmlite.inference.influence import leverage_function
from glmlite.inference.refits import Refits
from glmlite.inference.residuals import observed_shares
from glmlite.models import ClassFit, Fit, GlmFit
from glmlite.models.rows import LocalRows, resampled
from glmlite.solvers.estimate import Estimate

LOSSES = {"deviance": "deviance per row", "mse": "mean squared error", "error": "error rate"}


@dataclass(frozen=True, eq=False)
class CrossValidation(Printable):
    """What `fit.cv()` gives."""

    estimate: float
    """The mean loss per row."""
    se: float
    """Its standard error, from the spread of the folds."""
    loss: str
    k: int

    def parts(self) -> Sequence[Part]:
        figures = f"{format_number(self.estimate, 5)} (standard error {format_number(self.se, 2)})"
        return [f"{self.k}-fold cross-validated {LOSSES[self.loss]}: {figures}"]


@computing()
def cv(fit: Fit, k: int | str = 10, loss: str = "deviance", seed: Seed = None, folds: Any = None) -> CrossValidation:
    """Estimate the loss on new rows from `k` random folds, which a `seed` repeats, or with "loo" from one per row.

    `loss` is "deviance", "mse" or "error" (the share misclassified). `folds`, a column's name or a value per row,
    gives each row's fold. The result has `.estimate` and `.se`.
    """
    check_choice("loss", loss, LOSSES)
    if loss == "error" and isinstance(fit, GlmFit) and not fit.classes:
        raise GlmliteError(
            f'loss="error" is for classes, and the family is {fit.family.name}. Use "deviance" or "mse".'
        )
    refits = Refits[Any](fit, "cv")
    fold = (
        _random_folds(refits.n_rows, k, seed) if folds is None else groups_of(refits.rows.frame, "folds", folds).codes
    )
    if (count := int(fold.max()) + 1) < 2:
        raise GlmliteError("folds puts every row in one fold, and cross-validation needs two or more.")
    losses = np.full(refits.n_rows, np.nan)
    if isinstance(fit, GlmFit) and not fit.design.learns:
        eta = _left_out_predictors(refits, fold, count)
        y, weights, _, trials, binary = refits.rows.outcomes
        whole = Block(Matrix(Layout(0), np.empty((0, len(y)))), y, weights, eta, trials, binary)
        nothing = replace(fit.estimate, values=np.empty(0), direction=None)
        losses = np.where(np.isnan(eta), np.nan, _losses(fit, whole, loss, nothing))
    pending = np.unique(fold[np.isnan(losses)])

    def refit(batch: range) -> None:
        for held in (fold == pending[i] for i in batch):
            losses[held] = _refitted_losses(refits, held, loss)

    refits.in_batches(len(pending), "Cross-validating", refit, threaded=False)
    return _pooled(fit, refits.rows.outcomes.weights, losses, fold, loss)


def _random_folds(n_rows: int, k: int | str, seed: Seed) -> Ints:
    if k in ("loo", n_rows):
        return np.arange(n_rows)
    if not (isinstance(k, Integral) and 2 <= k <= n_rows):
        raise GlmliteError(f'k must be "loo" or a whole number of folds from 2 to {n_rows:,}, not {k!r}.')
    return generator(seed).permutation(np.arange(n_rows) % int(k))


def _left_out_predictors(refits: Refits[GlmFit], fold: Ints, count: int) -> Floats:
    """Each row's linear predictor from the other folds; NaN where that needs a full refit."""
    fit, rows = refits.fit, refits.rows
    if fit.family.is_linear and count == refits.n_rows:
        leverage, values = leverage_function(fit), fit.estimate.values

        def left_out(block: Block) -> Floats:
            rest = 1 - leverage(block)
            return np.where(rest > 1e-6, block.y - (block.y - block.predictor(values)) / rest, np.nan)

        return rows.blocks.gather(left_out)
    eta, blocks = np.empty(refits.n_rows), rows.blocks.total(lambda block: [block])

    def predict(batch: range) -> None:
        held = fold == np.array(batch)[:, None]
        values = refits.quickly(1.0 - held)
        for block, span in zip(blocks, rows.slices, strict=True):
            which, row = held[:, span].nonzero()
            eta[span][row] = block.predictor(values)[which, row]

    refits.in_batches(count, "Cross-validating", predict)
    return eta


def _refitted_losses(refits: Refits[Any], held: Bools, loss: str) -> Floats:
    fit, frame = refits.fit, refits.rows.frame
    frame = _relearned(fit, frame, held) if fit.design.learns else frame
    refit, unseen = refits.carefully(~held, frame=frame), resampled(frame, held.nonzero()[0])
    if isinstance(fit, ClassFit) and refit.classes != fit.classes:
        raise GlmliteError("One fold has all the rows of a class, so the other folds cannot predict them.")
    blocks, estimate = LocalRows(unseen, refit.observe).blocks, refit.estimate
    unknown = blocks.gather(lambda block: estimate.undetermined(block.x) * block.prior_weights())
    if unknown.any():
        aliased = np.delete(frame.design.names, estimate.columns.kept)
        raise GlmliteError(
            f"Without its fold, {unseen.describe_row(int(unknown.argmax()))} cannot be predicted: the other rows lack "
            f"one of its levels, and so cannot estimate {', '.join(aliased[:5])}. Merge the rare level with another."
        )
    return blocks.gather(lambda block: _losses(refit, block, loss, estimate))


def _relearned(fit: Fit, frame: ModelFrame, held: Bools) -> ModelFrame:
    """The fit's rows, with knots, breaks and means learned only from those that are not `held`."""
    positions, chosen = np.arange(frame.table.n_rows), frame.selection.chosen
    used = positions if frame.rows is None else frame.rows
    chosen = positions if chosen is None else chosen
    training = fit.read(fit.call.on_rows(chosen[~np.isin(chosen, used[held])]))
    relearned = build_frame(fit.call.formula, frame.table, fit.call.options, memory=training.design.memory)
    if relearned.n_rows != frame.n_rows:
        raise GlmliteError("Some rows fall outside the breaks that cut() learns without them. Give it fixed breaks.")
    return relearned


def _losses(fit: Any, block: Block, loss: str, estimate: Estimate) -> Floats:
    if loss == "deviance":
        return np.asarray(fit.likelihood.losses(block, estimate))
    if isinstance(fit, GlmFit):
        mu = fit.likelihood.means(block, estimate)
        return (block.y - mu) ** 2 if loss == "mse" else np.where(mu > 0.5, 1 - block.y, block.y)
    shares, probabilities = observed_shares(fit)(block), fit.probabilities(block)
    if loss == "mse":
        return np.asarray(np.square(shares - probabilities).sum(axis=0))
    return np.asarray(1 - np.take_along_axis(shares, probabilities.argmax(axis=0)[None], axis=0)[0])


def _pooled(fit: Fit, weights: Floats | None, losses: Floats, fold: Ints, loss: str) -> CrossValidation:
    sizes: Floats = np.ones(len(losses))
    if weights is not None:
        losses = np.where(weights > 0, losses if loss == "mse" and isinstance(fit, GlmFit) else losses * weights, 0)
        sizes = weights if loss == "error" or isinstance(fit, ClassFit) else (weights > 0).astype(float)
    totals, sizes = (tally(fold, values, int(fold.max()) + 1) for values in (losses, sizes))
    estimate, k = float(totals.sum() / sizes.sum()), int(np.count_nonzero(sizes))
    if estimate == np.inf:
        warn("The deviance is infinite: a separated refit is certain of the wrong outcome for a row that it left out.")
    spread = np.square(totals - estimate * sizes)[sizes > 0] / sizes[sizes > 0]
    return CrossValidation(estimate, float(np.sqrt(spread.sum() / sizes.sum() / (k - 1))), loss, k)
