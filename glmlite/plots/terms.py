"""What each predictor adds to the linear predictor."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.errors import GlmliteError
from glmlite.inference.distributions import critical_value, reference_df
from glmlite.models import Fit
from glmlite.models.rows import LocalRows, resampled
from glmlite.plots import canvas
from glmlite.plots.data import Predictor, chosen_names
from glmlite.plots.scales import Scale, scales_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PANELS = 24


def plot_terms(fit: Fit, predictors: str | Sequence[str] | None = None, *, level: float = 0.95) -> Figure:
    """R's `termplot`: a panel for each predictor, with its centred share of the linear predictor and a band.

    Terms of one column, such as `x` and `I(x^2)`, share a panel. Interactions are left out: see `plot_fit(x, by=)`.
    """
    rows, scales, design = fit.local_rows("plot_terms()"), scales_of(fit), fit.design
    alone, interacting = _terms_by_predictor(fit)
    if not alone:
        raise GlmliteError("No term of this model depends on one predictor alone. plot_fit(x, by=) shows interactions.")
    names = list(alone)[:MOST_PANELS] if predictors is None else chosen_names("predictors", predictors, alone)
    reach = critical_value(level, reference_df(fit)) * np.sqrt(fit.dispersion)
    centres = rows.blocks.total(lambda block: block.x.sums(np.ones(block.x.n_rows))) / rows.frame.n_rows
    colours = canvas.colours(len(scales), str(design.terms.response))
    figure, made = canvas.panels(len(names), (3.6, 3.1) if len(names) > 1 else (6.4, 4.2))
    for ax, name in zip(made, names, strict=True):
        x, columns = Predictor.of(rows.frame, name), np.flatnonzero(np.isin(design.assign, alone[name]))
        picks = x.spread_rows(150)
        centred = _design_rows(rows, picks, columns) - centres[columns] * design.terms.intercept
        handles = []
        for k, (scale, colour) in enumerate(zip(scales, colours, strict=True)):
            effect, error = _effect(fit, scale, columns, centred)
            at = x.positions[picks] + x.is_discrete * 0.5 * ((k + 0.5) / len(scales) - 0.5)
            handles.append(_draw(ax, x, at, effect, reach * error, colour, k))
        ax.axhline(0, **canvas.GUIDE)
        x.mark_axis(ax)
        if not x.is_discrete:
            rug = x.on_axis(x.positions[canvas.sample(len(x.positions), 1_000)])
            ax.plot(rug, np.zeros(len(rug)), "|", color=canvas.GREY, alpha=0.3, transform=ax.get_xaxis_transform())
        infinite = any(fit.estimate.infinite[scale.positions[columns]].any() for scale in scales)
        note = "Infinite: the data are separated" if infinite else "Without its interactions" * (name in interacting)
        canvas.label(ax, name, f"Partial for {name}", note)
    if len(scales) > 1:
        canvas.legend(made[-1], handles, [scale.label for scale in scales], str(design.terms.response))
    left_out = f" (the first {len(names)} of {len(alone)} predictors)" * (
        predictors is None and len(names) < len(alone)
    )
    figure.suptitle(canvas.plain(f"Contributions to the {scales[0].linear}{left_out}"), fontsize="medium")
    return figure


def _terms_by_predictor(fit: Fit) -> tuple[dict[str, list[int]], set[str]]:
    """For each data column, the terms that read it and no other; and the columns that some term reads with another."""
    design, alone, interacting = fit.design, defaultdict(list), set[str]()
    for number, term in enumerate(design.terms.terms, 1):
        names = {name for i in term for name in design.terms.variables[i].names if name in design.columns_read}
        if len(names) == 1:
            alone[names.pop()].append(number)
        else:
            interacting |= names
    return dict(alone), interacting


def _design_rows(rows: LocalRows, picks: Ints, columns: Ints) -> Floats:
    return resampled(rows.frame, picks).matrix().to_dense()[columns].T


def _effect(fit: Fit, scale: Scale, columns: Ints, x: Floats) -> tuple[Floats, Floats]:
    """The contribution of some columns, and its standard error for a dispersion of 1."""
    estimate, own = fit.estimate, scale.positions[columns]
    if estimate.infinite[own].any():
        return np.full(len(x), np.nan), np.full(len(x), np.nan)
    return x @ estimate.values[own], np.linalg.norm(x @ estimate.root[:, own].T, axis=1)


def _draw(ax: Axes, x: Predictor, at: Floats, effect: Floats, reach: Floats, colour: str, k: int) -> object:
    if x.is_discrete:
        ax.vlines(at, effect - reach, effect + reach, color=colour)
        return ax.plot(at, effect, canvas.MARKERS[k % len(canvas.MARKERS)], color=colour)[0]
    ax.fill_between(x.on_axis(at), effect - reach, effect + reach, color=colour, alpha=0.2, linewidth=0)
    return ax.plot(x.on_axis(at), effect, color=colour, linestyle=canvas.LINE_STYLES[k % len(canvas.LINE_STYLES)])[0]
