"""Predictions, with their standard errors and intervals."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.blocks import Block, Blocks, computing
from glmlite.design import ModelFrame
from glmlite.errors import GlmliteError, check_choice, warn
from glmlite.inference.distributions import critical_value, reference_df
from glmlite.models import ClassFit, Fit, GlmFit
from glmlite.models.rows import Labeller, LocalRows, columns_named, named
from glmlite.solvers.likelihood import linear_predictor


def predict(
    fit: GlmFit,
    newdata: Any = None,
    type: str = "link",
    *,
    se_fit: bool = False,
    interval: str | None = None,
    level: float = 0.95,
) -> Any:
    """Predict for the rows of `newdata`, or for the fit's own. An incomplete row gets NaN.

    `type` is "link" (the linear predictor), "response" (the mean), "class" (a binomial response's more probable
    label) or "terms" (each term's centred contribution). `se_fit` adds standard errors. `interval` is "confidence",
    for the mean, or "prediction", for a new observation of a linear model.
    """
    check_choice("type", type, ("link", "response", "class", "terms"))
    check_choice("interval", interval or "none", ("none", "confidence", "prediction"))
    interval = None if interval == "none" else interval
    if se_fit or interval:
        if type in ("class", "terms"):
            raise GlmliteError(f'Standard errors and intervals are for type="link" or "response", not "{type}".')
        return _uncertain(fit, newdata, type == "response", se_fit, interval, level)
    likelihood, estimate = fit.likelihood, fit.current
    if type == "terms":
        return per_row(fit, newdata, term_contributions(fit), columns_named(list(fit.design.terms.labels)))
    if type == "link":
        return per_row(fit, newdata, lambda block: linear_predictor(block, estimate), named("link"))
    if type == "response":
        return per_row(fit, newdata, lambda block: likelihood.means(block, estimate), named("response"))
    if not fit.classes:
        raise GlmliteError(f'type="class" is for a binomial response, and this one is {fit.family.name}.')
    return per_row(
        fit, newdata, lambda block: (likelihood.means(block, estimate) > 0.5).astype(float), _as_labels(fit.classes)
    )


def predict_classes(fit: ClassFit, newdata: Any = None, type: str = "class") -> Any:
    """Predict the most probable class or, with `type="probs"`, every class's probability."""
    check_choice("type", type, ("class", "probs"))
    probabilities = fit.probabilities
    if type == "probs":
        return per_row(fit, newdata, probabilities, columns_named(list(fit.classes)))
    label = _as_labels(fit.classes, ordered=fit.response.ordered)
    return per_row(fit, newdata, lambda block: probabilities(block).argmax(axis=0).astype(float), label)


@computing()
def per_row(fit: Fit, newdata: Any, compute: Callable[[Block], Floats], label: Labeller) -> Any:
    """A result for each row; NaN for a new row that the fit cannot determine."""
    rows, estimate = fit.rows_of(newdata), fit.current
    if newdata is None or not len(estimate.columns.null):
        return rows.per_row(compute, label)
    if isinstance(rows, LocalRows) and (count := rows.blocks.total(lambda b: int(estimate.undetermined(b.x).sum()))):
        warn(f"{count:,} of the new rows get NaN: {_why_undetermined(fit)}")
    return rows.per_row(lambda block: np.where(estimate.undetermined(block.x), np.nan, compute(block)), label)


def observed_blocks(fit: Fit, newdata: Any) -> Blocks[Block]:
    """The complete rows of `newdata` with their response, or the fit's own, all of which it must be able to predict."""
    blocks, estimate = fit.rows_of(newdata, observed=True).blocks, fit.current
    if newdata is not None:
        count, unknown = blocks.total(lambda block: (block.x.n_rows, int(estimate.undetermined(block.x).sum())))
        if not count:
            raise GlmliteError("The new data has no complete row.")
        if unknown:
            raise GlmliteError(f"For {unknown:,} of the new rows, {_why_undetermined(fit)}")
    return blocks


def _why_undetermined(fit: Fit) -> str:
    aliased = np.delete(fit.design.names, fit.current.columns.kept)
    return f"the predictions depend on aliased coefficients ({', '.join(aliased[:5])})."


def term_contributions(fit: GlmFit) -> Callable[[Block], Floats]:
    """The function from a block to a row for each term, centred on the fit's rows if there is an intercept."""
    design, estimate = fit.design, fit.current
    owned = design.assign == np.arange(1, len(design.terms.labels) + 1)[:, None]
    slopes = np.where(owned, estimate.values, 0)
    centres = np.zeros(len(slopes))
    if design.terms.intercept:
        centres = slopes @ fit.rows.blocks.total(lambda block: block.x.sums(np.ones(block.x.n_rows))) / fit.frame.n_rows
    centres[(owned & estimate.infinite).any(axis=1)] = np.nan  # infinity has no centre
    return lambda block: block.x.dot(slopes) - centres[:, None]


@computing()
def _uncertain(fit: GlmFit, newdata: Any, as_mean: bool, se_fit: bool, interval: str | None, level: float) -> Any:
    if interval == "prediction" and not fit.family.is_linear:
        raise GlmliteError(f'Prediction intervals are for linear models. For {fit.family.name}, use "confidence".')
    likelihood, link, estimate, dispersion = fit.likelihood, fit.family.link, fit.estimate, fit.dispersion
    form = fit.design.layout.variance_form(estimate.root)
    reach = critical_value(level, reference_df(fit)) if interval else 0.0
    lowest, highest = fit.family.valid_predictors

    def compute(block: Block) -> Floats:
        eta = linear_predictor(block, estimate)
        variance = dispersion * block.x.variances(form)
        if estimate.direction is not None:
            variance[np.isinf(eta)] = np.nan
        out = [link.mean(eta) if as_mean else eta]
        if se_fit:
            out.append(np.sqrt(variance) * np.abs(likelihood.slopes(eta)) if as_mean else np.sqrt(variance))
        if interval:
            noise = dispersion / block.prior_weights() if interval == "prediction" else 0
            ends = eta + np.array([[-reach], [reach]]) * np.sqrt(variance + noise)
            out.extend(np.sort(link.mean(np.clip(ends, lowest, highest)), axis=0) if as_mean else ends)
        return np.array(out)

    return per_row(
        fit, newdata, compute, columns_named(["fit", *["se_fit"] * se_fit, *["lwr", "upr"] * bool(interval)])
    )


def _as_labels(classes: Sequence[Any], *, ordered: bool = False) -> Labeller:
    """Labels the classes' positions. Integers and booleans stay so, unless a row has no class."""

    def label(frame: ModelFrame, positions: Floats) -> Any:
        codes = np.nan_to_num(positions, nan=-1).astype(np.intp)
        if all(isinstance(label, int) for label in classes):
            return frame.label(pd.api.extensions.take(np.array(classes), codes, allow_fill=True), "class")
        return frame.label(pd.Categorical.from_codes(codes, pd.Index(classes), ordered), "class")

    return label
