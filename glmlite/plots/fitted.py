"""Fitted values: along a predictor, and against another model's."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.errors import GlmliteError
from glmlite.formula.values import take
from glmlite.inference.predict import predict, predict_classes
from glmlite.inference.residuals import observed_shares
from glmlite.models import ClassFit, Fit, GlmFit
from glmlite.models.rows import LocalRows
from glmlite.plots import canvas
from glmlite.plots.binning import Bins
from glmlite.plots.data import (
    Predictor,
    caption,
    class_names,
    fitted_means,
    predictor,
    predictor_names,
    prior_weights,
    scenario,
    table_positions,
)
from glmlite.plots.scales import mean_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _Groups(NamedTuple):
    names: list[str]
    rows: Ints  # a row that has each group's value
    codes: Ints  # each row's group
    by: str = ""


def plot_fit(fit: Fit, x: str, by: str | None = None, *, level: float = 0.95, ax: Axes | None = None) -> Axes:
    """The fitted mean along the predictor `x`, with its confidence band, over the data.

    `by` draws a curve for each level of another predictor, or for three of its values. The other predictors are held at
    their medians or commonest levels. If there are none, large dots show the share of a class among neighbouring rows.
    """
    rows = fit.local_rows("plot_fit()")
    if by == x:
        raise GlmliteError(f"x and by are both {x!r}. Name another predictor as by, or leave it out.")
    along, across = predictor(fit, rows.frame, x), None if by is None else predictor(fit, rows.frame, by)
    groups = _groups(across, rows.frame.n_rows)
    grid, values = along.span(200)
    varied = {x: take(values, np.tile(np.arange(len(grid)), len(groups.names)))}
    if across:
        varied[across.name] = take(across.values, groups.rows.repeat(len(grid)))
    table, held = scenario(fit, rows.frame, varied)
    shape = (len(groups.names), len(grid), -1)
    if isinstance(fit, ClassFit):
        curves = predict_classes(fit, table, "probs").to_numpy().reshape(shape)
        ax = _class_curves(fit, rows, along, groups, grid, curves, ax)
    else:
        assert isinstance(fit, GlmFit)
        curves = predict(fit, table, "response", interval="confidence", level=level).to_numpy().reshape(shape)
        ax = _mean_curves(fit, rows, along, groups, grid, curves, ax)
        held = caption(held, canvas.sample_note(rows.frame.n_rows))
    along.mark_axis(ax)
    return canvas.label(ax, x, mean_label(fit), caption(held))


def plot_against(fit: Fit, other: Fit, newdata: Any = None, *, ax: Axes | None = None) -> Axes:
    """This model's fitted values against another's, on their own rows or on `newdata`."""
    if not isinstance(other, Fit):
        raise GlmliteError(f"plot_against() takes another fit, and was given one of type {type(other).__name__}.")
    own, theirs = (model.local_rows("plot_against()", newdata) for model in (fit, other))
    y, x = fitted_means(fit, own), fitted_means(other, theirs)
    if len(x) != len(y) or (len(x) > 1 and getattr(fit, "classes", ()) != getattr(other, "classes", ())):
        raise GlmliteError("The two models do not predict the same thing, so their fitted values cannot be paired.")
    if newdata is None and not own.frame.table.index.equals(theirs.frame.table.index):
        raise GlmliteError("The two models were fitted to different tables. Pass the rows to compare as newdata.")
    _, mine, yours = np.intersect1d(table_positions(own), table_positions(theirs), return_indices=True)
    if not len(mine):
        raise GlmliteError("The two models have no complete row in common. Pass some as newdata.")
    x, y, ax = x[:, yours].ravel(), y[:, mine].ravel(), canvas.axes(ax)
    canvas.cloud(ax, x, y)
    ax.axline((float(np.nanmin(x)),) * 2, slope=1, color=canvas.RED, linewidth=1)
    names = [textwrap.fill(str(model.formula), 45, max_lines=3, placeholder=" ...") for model in (other, fit)]
    if names[0] == names[1]:
        names = [f"{name}\n{_kind(model)}" for name, model in zip(names, (other, fit), strict=True)]
    return canvas.label(ax, names[0], names[1], f"Fitted values: {mean_label(fit)}")


def _groups(by: Predictor | None, n_rows: int) -> _Groups:
    if by is None:
        return _Groups([""], np.zeros(1, np.intp), np.zeros(n_rows, np.intp))
    if by.is_discrete or len(by.factor.levels) <= 5:
        return _Groups(list(by.factor.levels), by.level_rows, by.factor.codes, by.name)
    rows = by.quantile_rows(np.array([0.1, 0.5, 0.9]))
    boundaries = (by.positions[rows[1:]] + by.positions[rows[:-1]]) / 2
    return _Groups([by.describe(row) for row in rows], rows, np.searchsorted(boundaries, by.positions), by.name)


def _mean_curves(
    fit: GlmFit, rows: LocalRows, x: Predictor, groups: _Groups, grid: Floats, curves: Floats, ax: Axes | None
) -> Axes:
    colours, ax = canvas.colours(len(curves), groups.by), canvas.axes(ax)
    y, weights, handles = rows.outcomes.y, prior_weights(rows), []
    shown = canvas.sample(len(y))
    for g, (colour, curve) in enumerate(zip(colours, curves, strict=True)):
        (mean, low, high), shift = curve.T, _dodge(x, g, len(curves))
        style, marker = (choices[g % len(choices)] for choices in (canvas.LINE_STYLES, canvas.MARKERS))
        members = shown[(groups.codes[shown] == g) & (weights[shown] > 0)]
        jitter = x.is_discrete * np.random.default_rng(g).uniform(-0.2, 0.2, len(members)) / len(curves)
        canvas.dots(ax, x.on_axis(x.positions[members] + shift + jitter), y[members], colour, len(y), marker)
        if fit.classes and rows.outcomes.binary and _shares_compare(fit, x, groups):
            _observed_shares(ax, x, y, weights * (groups.codes == g), colour, marker)
        if x.is_discrete:
            ax.vlines(grid + shift, low, high, color=colour, linewidth=2, zorder=3)
            handles += ax.plot(
                grid + shift, mean, marker, color=colour, markeredgecolor="black", markersize=8, zorder=4
            )
        else:
            ax.fill_between(x.on_axis(grid), low, high, color=colour, alpha=0.2, linewidth=0)
            if len(y) > 1_000 and not fit.classes:  # or the line would be lost among the points
                ax.plot(x.on_axis(grid), mean, color="white", linewidth=4)
            handles += ax.plot(x.on_axis(grid), mean, color=colour, linestyle=style, linewidth=2)
    if groups.by:
        canvas.legend(ax, handles, groups.names, groups.by)
    return ax


def _class_curves(
    fit: ClassFit, rows: LocalRows, x: Predictor, groups: _Groups, grid: Floats, curves: Floats, ax: Axes | None
) -> Axes:
    names, response = class_names(fit), str(fit.design.terms.response)
    if len(curves) > len(canvas.LINE_STYLES):
        raise GlmliteError(f"{groups.by} has {len(curves):,} levels. With a curve per class, only four fit.")
    colours, ax = canvas.colours(len(names), response), canvas.axes(ax)
    shares, shown, handles = rows.blocks.gather(observed_shares(fit)), canvas.sample(rows.frame.n_rows, 1_000), []
    for k, colour in enumerate(colours):
        marker = canvas.MARKERS[k % len(canvas.MARKERS)]
        for g, curve in enumerate(curves):
            style = canvas.LINE_STYLES[g if groups.by else k % len(canvas.LINE_STYLES)]
            look: dict[str, Any] = {"linestyle": style, "marker": marker, "markevery": None if x.is_discrete else []}
            handles += ax.plot(x.on_axis(grid), curve[:, k], color=colour, **look)
        if not x.is_discrete:
            seen = shown[shares[k, shown] * prior_weights(rows)[shown] > 0]
            rug = np.full(len(seen), -0.03 - 0.1 * k / len(names))
            ax.plot(x.on_axis(x.positions[seen]), rug, "|", color=colour, markersize=5, alpha=0.5)
        if not groups.by and _shares_compare(fit, x, groups):
            _observed_shares(ax, x, shares[k], prior_weights(rows), colour, marker)
    ax.set_ylim(-0.04 if x.is_discrete else -0.13, 1.04)
    entries = [f"{name}, {group}" if groups.by else name for name in names for group in groups.names]
    canvas.legend(ax, handles, entries, f"{response}, {groups.by}" if groups.by else response)
    return ax


def _shares_compare(fit: Fit, x: Predictor, groups: _Groups) -> bool:
    """Observed shares mix all values of the predictors that the curve holds fixed, and would seem to contradict it."""
    return not x.is_discrete and set(predictor_names(fit)) <= {x.name, groups.by}


def _observed_shares(ax: Axes, x: Predictor, y: Floats, weights: Floats, colour: Any, marker: str) -> None:
    """In stretches of equal width, so that the thin tails, where a rare outcome lives, get their own."""
    used = (weights > 0) & ~np.isnan(x.positions)
    at = x.positions[used]
    if not len(at):
        return
    count = int(np.clip(np.cbrt(weights.sum()), 3, 20))
    bins = Bins(((at - at.min()) / (np.ptp(at) or 1) * (count - 1e-9)).astype(np.intp), weights[used])
    enough = bins.sizes >= 5
    centres, shares = bins.means(at)[enough], bins.means(y[used])[enough]
    ax.scatter(
        x.on_axis(centres), shares, 36, color=colour, marker=marker, edgecolors="white", linewidths=0.7, zorder=3
    )


def _dodge(x: Predictor, group: int, n_groups: int) -> float:
    return x.is_discrete * 0.7 * (group - (n_groups - 1) / 2) / n_groups


def _kind(fit: Fit) -> str:
    return f"{fit.family.name}, {fit.family.link.name}" if isinstance(fit, GlmFit) else fit.call.function
