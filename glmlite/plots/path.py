"""An iteration's path over the contours of the deviance."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.blocks import computing
from glmlite.errors import GlmliteError, check_choice
from glmlite.formatting import format_number
from glmlite.models import Fit, GlmFit
from glmlite.models.rows import LocalRows, resampled
from glmlite.plots import canvas
from glmlite.solvers.scoring import visit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ROWS = 20_000


@computing()
def plot_path(fit: Fit, table: pd.DataFrame, x: str | None, y: str | None, ax: Axes | None) -> Axes:
    """For a glm with two coefficients or more. Otherwise the deviance is drawn against the iteration."""
    deviances, values = table.to_numpy()[:, 0], np.nan_to_num(table.to_numpy()[:, 1:])
    if not isinstance(fit, GlmFit) or fit.rank < 2:
        if x or y:
            raise GlmliteError("Contours are for a glm with two coefficients or more. Call plot() without names.")
        ax = canvas.axes(ax)
        ax.plot(table.index, deviances, "o-", color=canvas.BLUE)
        ax.locator_params("x", integer=True)
        return canvas.label(ax, "Iteration", "Deviance")
    pair, end = _pair(fit, x, y), values[-1]
    # The other coefficients follow the two as their covariance says: to second order, this is the profile.
    covariance = (
        np.eye(len(end)) if fit.separated or not fit.dispersion > 0 else fit.estimate.root.T @ fit.estimate.root
    )
    own = covariance[np.ix_(pair, pair)]
    follow, errors = np.linalg.solve(own, covariance[pair]), np.sqrt(own.diagonal() * np.nan_to_num(fit.dispersion))
    path = values[:, pair]
    margin = np.maximum(0.2 * np.ptp(path, axis=0), 0 if fit.separated else errors)
    margin = np.where(margin > 1e-9 * np.abs(end).max(), margin, 1)  # an exact fit has neither path nor error
    low, high = path.min(axis=0) - margin, path.max(axis=0) + margin

    # The grid leans along the valley and is finest at the estimate, since the valley may be very narrow.
    lean, fine = own[0, 1] / own[0, 0], np.sinh(np.linspace(-3.5, 3.5, 45)) / np.sinh(3.5)
    across = np.linspace(low[0], high[0], 41)[:, None] - end[pair[0]]
    up = lean * across + fine * (high[1] - low[1] + abs(lean) * (high[0] - low[0]))
    moves = np.stack(np.broadcast_arrays(across, up), axis=2)
    surface = np.ma.masked_invalid(np.apply_along_axis(_deviance_near(fit, end), 2, moves @ follow))

    ax = canvas.axes(ax, 4.8)
    rise = max(deviances.max() - deviances[-1], np.nan_to_num(fit.dispersion)) or 1
    levels = deviances[-1] + rise * np.array([0.01, 0.05, 0.2, 0.5, 1, 2, 4])
    contours = ax.contour(*(end[pair] + moves).T, surface.T, levels, colors=canvas.COLOURS[5], linewidths=1)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    ax.clabel(contours, fmt=lambda level: format_number(level, 4), fontsize="x-small", colors=canvas.BLUE)
    ax.plot(*path.T, "o-", color=canvas.RED, markersize=4)
    apart = np.abs(np.diff(path, axis=0, prepend=np.inf) / (high - low)).max(axis=1) > 0.025
    for t, point in zip(table.index[apart], path[apart], strict=True):
        ax.annotate(str(t), point, (4, 4), textcoords="offset points")
    return canvas.label(ax, fit.names[pair[0]], fit.names[pair[1]], "Fisher scoring over the contours of the deviance")


def _pair(fit: Fit, x: str | None, y: str | None) -> Ints:
    positions = {fit.names[j]: j for j in fit.determined}
    x = x or next(name for name in positions if name != y)
    y = y or next(name for name in positions if name != x)
    check_choice("x", x, positions)
    check_choice("y", y, [name for name in positions if name != x])
    return np.array([positions[x], positions[y]])


def _deviance_near(fit: GlmFit, centre: Floats) -> Callable[[Floats], float]:
    """The deviance at a move from `centre`. Of very many rows a sample gives the shape, all give the slope."""
    rows, family = fit.local_rows("The plot of steps()"), fit.family
    n_rows = rows.frame.n_rows
    picks = np.sort(canvas.sample(n_rows, _MOST_ROWS))
    some = fit.without_weightless(LocalRows(resampled(rows.frame, picks), fit.observe, keep=True).blocks)
    whole, part = (visit(blocks, family, centre, gram=False) for blocks in (fit.weighted_blocks, some))
    scale = n_rows / len(picks)

    def deviance(move: Floats) -> float:
        sampled = some.total(lambda b: b.total(family.at(b.y, b.predictor(centre + move), binary=b.binary).deviance))
        return float(whole.deviance + scale * (sampled - part.deviance) - 2 * (whole.score - scale * part.score) @ move)

    return deviance
