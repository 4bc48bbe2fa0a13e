"""R's four panels of residuals."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from glmlite.arrays import Floats, Ints
from glmlite.inference.influence import leverage_function
from glmlite.inference.residuals import observed_shares, residual_function
from glmlite.models import ClassFit, Fit, GlmFit, LmFit
from glmlite.models.rows import LocalRows
from glmlite.plots import canvas
from glmlite.plots.binning import Bins
from glmlite.plots.data import class_names, fitted_means, prior_weights, table_positions
from glmlite.solvers.likelihood import linear_predictor

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@np.errstate(all="ignore")
def plot(fit: Fit) -> Figure:
    """R's diagnostic panels: residuals against fitted values, normal Q-Q, scale-location, and leverage.

    The three most extreme rows are labelled by their number in the data, from 1. For a 0/1 response the first panel has
    binned residuals, and a model of several classes has such a panel for each class.
    """
    rows = fit.local_rows("plot()")
    if isinstance(fit, ClassFit):
        return _by_class(fit, rows)
    assert isinstance(fit, GlmFit)
    figure, (first, second, third, fourth) = canvas.panels(4)
    weights = prior_weights(rows)
    used = weights > 0
    numbers = 1 + table_positions(rows)[used]
    eta = rows.blocks.gather(lambda block: linear_predictor(block, fit.current))[used]
    deviance, pearson = (rows.blocks.gather(residual_function(fit, kind))[used] for kind in ("deviance", "pearson"))
    leverage = rows.blocks.gather(leverage_function(fit))[used]
    # A row of leverage 1 is fitted exactly whatever its response.
    spread = np.sqrt(fit.dispersion * np.where(leverage < 1, 1 - leverage, np.nan))
    is_lm = isinstance(fit, LmFit)
    along = "Fitted values" if is_lm else "Linear predictor"
    of_deviance, of_pearson = ("residuals",) * 2 if is_lm else ("deviance residuals", "Pearson residuals")

    if fit.classes and rows.outcomes.binary:
        _binned(first, fitted_means(fit, rows)[0, used], rows.outcomes.y[used], weights[used], "Binned residuals")
    else:
        residuals = pearson / np.sqrt(weights[used]) if is_lm else pearson
        _against(first, eta, residuals, numbers, np.abs(residuals))
        first.axhline(0, **canvas.GUIDE)
        canvas.label(first, along, canvas.capitalised(of_pearson), "Residuals vs Fitted")

    _normal_quantiles(second, deviance / spread, numbers)
    canvas.label(second, "Theoretical quantiles", f"Std. {of_deviance}", "Normal Q-Q")

    size = np.sqrt(np.abs(pearson / spread))
    _against(third, eta, size, numbers, size)
    canvas.label(third, along, f"√|Std. {of_pearson}|", "Scale-Location")

    _influence(fourth, leverage, pearson / spread, numbers, fit.rank)
    canvas.label(fourth, "Leverage", f"Std. {of_pearson}", "Residuals vs Leverage")
    return figure


def _by_class(fit: ClassFit, rows: LocalRows) -> Figure:
    names, weights = class_names(fit), prior_weights(rows)
    used = weights > 0
    figure, made = canvas.panels(len(names))
    fitted, observed = fitted_means(fit, rows), rows.blocks.gather(observed_shares(fit))
    for ax, name, p, y in zip(made, names, fitted, observed, strict=True):
        _binned(ax, p[used], y[used], weights[used], f"Binned residuals: {name}")
    return figure


def _binned(ax: Axes, p: Floats, y: Floats, weights: Floats, title: str) -> None:
    """If the model is right, about 19 bins in 20 lie within the band."""
    bins = Bins.along(p, weights, int(np.clip(np.sqrt(len(p)), 2, 60)))
    centres, reach = bins.means(p), 2 * np.sqrt(bins.means(p * (1 - p)) / bins.sizes)
    ax.fill_between(centres, -reach, reach, color=canvas.GREY, alpha=0.2, linewidth=0)
    ax.axhline(0, **canvas.GUIDE)
    canvas.dots(ax, centres, bins.means(y - p), canvas.BLUE, len(centres))
    canvas.label(ax, "Fitted probability", "Mean of observed − fitted", title)


def _against(ax: Axes, x: Floats, y: Floats, numbers: Ints, extremity: Floats) -> None:
    canvas.cloud(ax, x, y)
    finite = np.isfinite(x) & np.isfinite(y)
    count = np.count_nonzero(finite)
    bins = Bins.along(x[finite], np.ones(count), int(np.clip(np.cbrt(count), 2, 30)))
    ax.plot(bins.means(x[finite]), bins.means(y[finite]), color=canvas.RED)
    _name_extremes(ax, x, y, numbers, extremity)


def _normal_quantiles(ax: Axes, residuals: Floats, numbers: Ints) -> None:
    order = np.argsort(residuals)[: np.count_nonzero(~np.isnan(residuals))]
    n, sample = len(order), residuals[order]
    if not n:
        return
    shift = 3 / 8 if n <= 10 else 1 / 2
    normal = np.asarray(special.ndtri((np.arange(1, n + 1) - shift) / (n + 1 - 2 * shift)), np.float64)
    # Both coordinates rise, so points that would cover one another are neighbours.
    progress = np.floor(500 * (normal / (np.ptp(normal) or 1) + sample / (np.ptp(sample) or 1)))
    shown = np.diff(progress, prepend=-np.inf) != 0
    canvas.dots(ax, normal[shown], sample[shown], canvas.BLUE, int(shown.sum()))
    lower, upper = zip(special.ndtri([0.25, 0.75]), np.quantile(sample, [0.25, 0.75]), strict=True)
    ax.axline(lower, upper, **canvas.GUIDE)
    _name_extremes(ax, normal, sample, numbers[order], np.abs(sample))


def _influence(ax: Axes, leverage: Floats, residuals: Floats, numbers: Ints, rank: int) -> None:
    canvas.cloud(ax, leverage, residuals)
    _name_extremes(ax, leverage, residuals, numbers, residuals**2 * leverage / (1 - leverage))
    ax.axhline(0, **canvas.GUIDE)
    ax.set(xlim=(0, ax.get_xlim()[1]), ylim=ax.get_ylim())
    ax.locator_params("x", nbins=5)
    h = np.linspace(0, min(ax.get_xlim()[1], 1), 101)[1:]
    for distance, at in ((0.5, -20), (1, -2)):  # a label whose place is out of view is not drawn
        edge = np.sqrt(distance * rank * (1 - h) / h)
        for side in (edge, -edge):
            ax.plot(h, side, "--", color=canvas.RED, linewidth=1, zorder=0)  # the label must cover no point
            look: dict[str, Any] = {"color": canvas.RED, "fontsize": "x-small", "ha": "right", "va": "center"}
            ax.annotate(f"D = {distance}", (h[at], side[at]), backgroundcolor=ax.get_facecolor(), zorder=0.5, **look)


def _name_extremes(ax: Axes, x: Floats, y: Floats, numbers: Ints, extremity: Floats) -> None:
    known = np.flatnonzero(np.isfinite(x + y + extremity))
    worst = known[np.argpartition(extremity[known], -3)[-3:]] if len(known) > 3 else known
    # Towards the middle, and at three heights, since the three are often close.
    for i, up in zip(worst[np.argsort(y[worst])], (-6, 0, 6), strict=False):
        across, align = (4, "left") if x[i] < np.mean(ax.get_xlim()) else (-4, "right")
        place: dict[str, Any] = {"textcoords": "offset points", "ha": align, "va": "center", "fontsize": "x-small"}
        ax.annotate(str(numbers[i]), (x[i], y[i]), (across, up), **place)
