"""The coefficients with their intervals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from glmlite.errors import GlmliteError
from glmlite.inference.intervals import confint
from glmlite.models import Fit
from glmlite.plots import canvas
from glmlite.plots.data import chosen_names
from glmlite.plots.scales import scales_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROWS = 120


@np.errstate(over="ignore")
def plot_coef(
    fit: Fit,
    terms: str | Sequence[str] | None = None,
    *,
    exponentiate: bool = False,
    level: float = 0.95,
    method: str = "profile",
    ax: Axes | None = None,
) -> Axes:
    """Each coefficient with its interval or, with `exponentiate`, each odds ratio or rate ratio.

    `terms` names the coefficients or terms to show; by default all but the intercept. `method` is `confint`'s.
    """
    scales, columns = scales_of(fit), _chosen(fit, terms)
    if exponentiate and not scales[0].ratio:
        raise GlmliteError(f"These coefficients add to the {scales[0].linear}, so their exponentials mean nothing.")
    colours = canvas.colours(len(scales), str(fit.design.terms.response))
    ax, handles = canvas.axes(ax, 1.3 + len(columns) * (0.18 + 0.1 * len(scales))), []
    for k, (scale, colour) in enumerate(zip(scales, colours, strict=True)):
        positions, at = scale.positions[columns], np.arange(len(columns)) + 0.7 * ((k + 0.5) / len(scales) - 0.5)
        limits = confint(fit, level, method, parm=[fit.names[j] for j in positions])
        own = np.column_stack([fit.parameters[positions], limits])
        estimate, low, high = np.where(np.isfinite(own[:, :1]), np.exp(own) if exponentiate else own, np.nan).T
        ax.hlines(at, low, high, color=colour)
        handles += ax.plot(estimate, at, canvas.MARKERS[k % len(canvas.MARKERS)], color=colour)
        for value, height in zip(own[:, 0], at, strict=True):
            if not np.isfinite(value):
                text, side = ("aliased", 0.5) if np.isnan(value) else ("+∞ →", 1) if value > 0 else ("← −∞", 0)
                align = {0: "left", 0.5: "center", 1: "right"}[side]
                ax.text(side, height, text, transform=ax.get_yaxis_transform(), color=colour, ha=align, va="center")
    ax.axvline(int(exponentiate), **canvas.GUIDE)
    if exponentiate:
        _ratio_axis(ax)
    ax.set_yticks(range(len(columns)), [canvas.plain(fit.design.names[j]) for j in columns])
    ax.set_ylim(len(columns) - 0.5, -0.5)
    if len(scales) > 1:
        canvas.legend(ax, handles, [scale.label for scale in scales], str(fit.design.terms.response))
    what = canvas.capitalised(scales[0].ratio) if exponentiate else f"Coefficient ({scales[0].linear})"
    return canvas.label(ax, f"{what}, with {100 * level:g}% interval", "")


def _chosen(fit: Fit, terms: str | Sequence[str] | None) -> list[int]:
    """The positions of some of the design's columns."""
    design = fit.design
    shown = np.flatnonzero(scales_of(fit)[0].positions >= 0).tolist()
    if terms is None:
        chosen = [j for j in shown if design.assign[j]] or shown
    else:
        by_name = {label: np.flatnonzero(design.assign == i).tolist() for i, label in enumerate(design.terms.labels, 1)}
        by_name |= {design.names[j]: [j] for j in shown}
        chosen = [j for name in chosen_names("terms", terms, by_name) for j in by_name[name]]
    if not 0 < len(chosen) <= MOST_ROWS:
        raise GlmliteError(f"plot_coef() shows 1 to {MOST_ROWS} coefficients, not {len(chosen):,}. Choose with terms=.")
    return chosen


def _ratio_axis(ax: Axes) -> None:
    """Logarithmic, so that a half lies as far from 1 as a double, but with plain numbers."""
    from matplotlib import ticker

    ax.set_xscale("log")
    low, high = ax.get_xlim()
    if high < 1e4 * low:
        ax.xaxis.set_major_locator(ticker.AutoLocator() if high < 8 * low else ticker.LogLocator(subs=(1, 2, 5)))
    ax.xaxis.set(major_formatter="{x:g}", minor_locator=ticker.NullLocator())
