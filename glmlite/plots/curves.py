"""The ROC curve and the lift curve."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_roc(table: pd.DataFrame, auc: float, ax: Axes | None) -> Axes:
    ax = canvas.axes(ax)
    _rising_curve(ax, 1 - table["specificity"].to_numpy(float), table["sensitivity"].to_numpy(float), f"AUC {auc:.3f}")
    ax.legend(loc="lower right", frameon=False)
    return canvas.label(ax, "False positive rate (1 − specificity)", "True positive rate (sensitivity)", "ROC curve")


def plot_lift(table: pd.DataFrame, ax: Axes | None) -> Axes:
    ax = canvas.axes(ax)
    _rising_curve(ax, table["share_targeted"].to_numpy(float), table["share_captured"].to_numpy(float), "")
    return canvas.label(ax, "Share of rows targeted, most probable first", "Share of successes captured", "Lift curve")


def _rising_curve(ax: Axes, x: Floats, y: Floats, name: str) -> None:
    """From (0, 0) to (1, 1), over the diagonal of guessing. A second curve on the same axes gets another look."""
    drawn = sum(line.get_gid() == "curve" for line in ax.lines)
    if not drawn:
        ax.plot([0, 1], [0, 1], **canvas.GUIDE)
    x, y = (np.concatenate([[0], v, [1]]) for v in (x, y))
    order = np.argsort(x + y, kind="stable")
    # Of the points within a small fraction of a pixel, the first and the last are enough.
    moved = np.diff(np.floor((x + y)[order] * 2_000)) != 0
    kept = order[np.append(moved, True) | np.append(True, moved)]
    colour, style = canvas.COLOURS[drawn % len(canvas.COLOURS)], canvas.LINE_STYLES[drawn % len(canvas.LINE_STYLES)]
    ax.plot(x[kept], y[kept], color=colour, linestyle=style, label=name or None, gid="curve")
