"""Plots for a response of classes: calibration, boxplots, and the regions of the most probable class."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import GlmliteError
from glmlite.formula.values import take
from glmlite.inference.distributions import critical_value
from glmlite.inference.residuals import observed_shares
from glmlite.models import Fit, GlmFit
from glmlite.plots import canvas
from glmlite.plots.binning import Bins
from glmlite.plots.data import (
    Predictor,
    caption,
    class_names,
    fitted_means,
    predictor,
    prior_weights,
    scenario,
    table_positions,
    with_classes,
)
from glmlite.plots.scales import mean_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_calibration(fit: Fit, newdata: Any = None, *, bins: int = 10, ax: Axes | None = None) -> Axes:
    """The share observed against the probability predicted, in `bins` groups of rows, with 95% intervals."""
    fit = with_classes(fit, "plot_calibration()")
    if not (isinstance(bins, Integral) and bins >= 1):
        raise GlmliteError(f"bins must be a whole number of at least 1, not {bins!r}.")
    rows = fit.local_rows("plot_calibration()", newdata, observed=True)
    fitted, weights, response = fitted_means(fit, rows), prior_weights(rows), str(fit.design.terms.response)
    observed = rows.blocks.gather(observed_shares(fit))[-len(fitted) :]
    used = (weights > 0) & ~np.isnan(fitted[0])
    if not used.any():
        raise GlmliteError("The new data has no complete row that the fit can predict.")
    colours, ax, handles = canvas.colours(len(fitted), response), canvas.axes(ax), []
    ax.axline((0, 0), slope=1, **canvas.GUIDE)
    for k, (p, y) in enumerate(zip(fitted[:, used], observed[:, used], strict=True)):
        groups = Bins.along(p, weights[used], bins)
        predicted, shares = groups.means(p), groups.means(y)
        ax.vlines(predicted, *_wilson(shares, groups.sizes), color=colours[k], linewidth=1)
        handles += ax.plot(predicted, shares, marker=canvas.MARKERS[k % len(canvas.MARKERS)], color=colours[k])
    if len(fitted) > 1:
        canvas.legend(ax, handles, class_names(fit), response)
    return canvas.label(ax, "Predicted probability", "Observed share", f"Calibration. {mean_label(fit)}")


def plot_box(fit: Fit, x: str, *, ax: Axes | None = None) -> Axes:
    """Boxplots of the numeric column `x` in each class of the response. Weights count as repeated rows."""
    fit = with_classes(fit, "plot_box()")
    rows = fit.local_rows("plot_box()")
    column, names = Predictor.of(rows.frame, x), class_names(fit)
    if column.is_discrete:
        raise GlmliteError(f"A boxplot needs numbers, and {x} is a factor.")
    counts = rows.blocks.gather(observed_shares(fit)) * prior_weights(rows) * np.isfinite(column.positions)
    present = np.flatnonzero(counts.any(axis=1))
    boxes = [_box(column.positions[counts[k] > 0], counts[k][counts[k] > 0]) for k in present]
    colours, ax = canvas.colours(len(names), str(fit.design.terms.response)), canvas.axes(ax)
    if column.is_time:  # bxp takes numbers only
        boxes = [{name: canvas.day_numbers(column.on_axis(v)) for name, v in box.items()} for box in boxes]
        column.mark_axis(ax, vertical=True)
    fliers = {"markersize": 3, "markeredgecolor": canvas.GREY}
    drawn = ax.bxp(boxes, present, widths=0.55, patch_artist=True, flierprops=fliers)
    for k, box, median in zip(present.tolist(), drawn["boxes"], drawn["medians"], strict=True):
        box.set_facecolor((colours[k], 0.55))
        median.set(color=box.get_edgecolor(), linewidth=2)
    canvas.level_ticks(ax, names)
    return canvas.label(ax, fit.design.terms.response, x)


def plot_regions(fit: Fit, x: str, y: str, *, ax: Axes | None = None) -> Axes:
    """The most probable class over the plane of two predictors, under the data. Other predictors are typical."""
    fit = with_classes(fit, "plot_regions()")
    rows = fit.local_rows("plot_regions()")
    if x == y:
        raise GlmliteError(f"x and y are both {x!r}, and the regions need two predictors.")
    across, up = predictor(fit, rows.frame, x), predictor(fit, rows.frame, y)
    (x_grid, x_values), (y_grid, y_values) = across.span(300), up.span(300)
    i, j = np.divmod(np.arange(len(x_grid) * len(y_grid)), len(x_grid))
    table, held = scenario(fit, rows.frame, {x: take(x_values, j), y: take(y_values, i)})
    grid = fit.local_rows("plot_regions()", table)
    p, winners = fitted_means(fit, grid), np.full(len(i), np.nan)
    best = p[0] > 0.5 if isinstance(fit, GlmFit) else p.argmax(axis=0)
    winners[table_positions(grid)] = np.where(np.isnan(p[0]), np.nan, best)

    from matplotlib.colors import ListedColormap

    names, response = class_names(fit), str(fit.design.terms.response)
    colours, ax = canvas.colours(len(names), response), canvas.axes(ax, 4.8)
    look: dict[str, Any] = {"cmap": ListedColormap(list(colours)), "vmin": -0.5, "vmax": len(names) - 0.5}
    plane = winners.reshape(len(y_grid), len(x_grid))
    ax.pcolormesh(across.on_axis(x_grid), up.on_axis(y_grid), plane, alpha=0.22, rasterized=True, **look)

    shown = canvas.sample(rows.frame.n_rows)
    counts = (rows.blocks.gather(observed_shares(fit)) * prior_weights(rows))[:, shown]
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, (2, len(shown)))
    at = [v.on_axis(v.positions[shown] + v.is_discrete * noise) for v, noise in zip((across, up), jitter, strict=True)]
    handles = {}
    for k in np.argsort(-counts.sum(axis=1)):  # the rarest class on top
        marker = canvas.MARKERS[k % len(canvas.MARKERS)]
        canvas.dots(ax, at[0][counts[k] > 0], at[1][counts[k] > 0], colours[k], len(shown), marker).set_clip_on(False)
        (handles[k],) = ax.plot([], [], marker, color=colours[k])
    canvas.legend(ax, [handles[k] for k in sorted(handles)], names, response)
    across.mark_axis(ax)
    up.mark_axis(ax, vertical=True)
    return canvas.label(ax, x, y, caption("Most probable class", held, canvas.sample_note(rows.frame.n_rows)))


def _wilson(shares: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Wilson's interval, which has some width even for a share of 0 or 1."""
    pull = critical_value(0.95, None) ** 2 / sizes
    reach = np.sqrt(pull * np.maximum(shares * (1 - shares), 0) + pull**2 / 4)
    return (shares + pull / 2 - reach) / (1 + pull), (shares + pull / 2 + reach) / (1 + pull)


def _box(values: Floats, weights: Floats) -> dict[str, Any]:
    """Tukey's hinges and whiskers, as R's `boxplot` has them."""
    order = np.argsort(values)
    values, below = values[order], np.cumsum(weights[order])
    n = below[-1]
    if np.array_equal(weights, np.rint(weights)):
        hinge = np.floor((n + 3) / 2) / 2
        ranks = np.array([hinge, (n + 1) / 2, n + 1 - hinge])
        q1, median, q3 = np.mean(
            [values[np.searchsorted(below, whole(ranks))] for whole in (np.floor, np.ceil)], axis=0
        )
    else:
        q1, median, q3 = values[np.searchsorted(below, n * np.array([0.25, 0.5, 0.75]))]
    inside = (values >= q1 - 1.5 * (q3 - q1)) & (values <= q3 + 1.5 * (q3 - q1))
    outside = values[~inside]
    distinct = np.unique(np.rint((outside - values[0]) / (np.ptp(values) or 1) * 500), return_index=True)[1]
    low, high = values[inside][[0, -1]]
    return {"q1": q1, "med": median, "q3": q3, "whislo": low, "whishi": high, "fliers": outside[distinct]}
