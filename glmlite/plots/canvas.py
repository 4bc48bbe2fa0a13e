"""What all the plots share: their axes, colours and labels, and marks that stay legible however many the rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.errors import GlmliteError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which readers of any colour vision can tell apart, with grey for their black.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#777777", "#F0E442")
BLUE, RED, GREY = COLOURS[0], COLOURS[1], COLOURS[6]
MARKERS = "o^sDvPX<>*"
LINE_STYLES = ("-", "--", ":", "-.")
GUIDE: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 1}

MOST_POINTS = 10_000
MOST_TICKS = 30


def axes(ax: Axes | None, height: float = 4.2) -> Axes:
    """The caller's axes, or new ones."""
    return ax or panels(1, (6.4, height))[1][0]


def panels(count: int, size: tuple[float, float] = (4.2, 3.3)) -> tuple[Figure, list[Axes]]:
    """A figure of `count` axes, each of this size in inches."""
    from matplotlib import pyplot

    across = count if count < 4 else 2 if count == 4 else 3 if count < 10 else 4
    down = -(-count // across)
    figure = pyplot.figure(figsize=(size[0] * across, size[1] * down), layout="constrained")
    made = [figure.add_subplot(down, across, i + 1) for i in range(count)]
    for ax in made:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, made


def plain(text: object) -> str:
    """Text in which Matplotlib finds no mathematics."""
    return str(text).replace("$", r"\$")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def label(ax: Axes, x: object, y: object, title: str = "") -> Axes:
    ax.set(xlabel=plain(x), ylabel=plain(y))
    if title:
        ax.set_title(plain(title), fontsize="medium", loc="left", wrap=True)
    return ax


def legend(ax: Axes, handles: Sequence[Any], names: Sequence[object], title: str = "") -> None:
    """Beside the axes, where it hides nothing and takes no search for a place."""
    box = ax.legend(handles, [" "] * len(handles), title=plain(title), loc="upper left", bbox_to_anchor=(1, 1))
    box.set_frame_on(False)
    for text, name in zip(box.get_texts(), names, strict=True):  # legend() would drop a name such as "_a"
        text.set_text(plain(name))


def level_ticks(ax: Axes, levels: Sequence[str], *, vertical: bool = False) -> None:
    """Name the positions 0, 1, ... along an axis, or evenly spaced ones among many."""
    shown = range(0, len(levels), -(-len(levels) // MOST_TICKS))
    names = [plain(levels[i]) for i in shown]
    if vertical:
        ax.set_yticks(shown, names)
        return
    crowded = len(names) * (max(map(len, names)) + 1) > 9 * ax.bbox.width / ax.figure.dpi
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor", "fontsize": "small"}
    ax.set_xticks(shown, names, **slant if crowded else {})
    ax.set_xlim(-0.5, len(levels) - 0.5)


def date_ticks(axis: Axis) -> None:
    dates = _dates()
    locator = dates.AutoDateLocator(minticks=3, maxticks=7)
    axis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator))


def day_numbers(times: Any) -> Any:
    """Where Matplotlib puts these times on an axis."""
    return _dates().date2num(times)


def _dates() -> Any:
    from matplotlib import dates  # which has no annotations

    return dates


def colours(count: int, what: str) -> Sequence[Any]:
    """One for each of some groups."""
    if count <= len(COLOURS):
        return COLOURS[:count]
    if count > MOST_TICKS:
        raise GlmliteError(f"{what} has {count:,} levels, and a plot can tell at most {MOST_TICKS} apart.")
    from matplotlib import colormaps

    return list(colormaps["viridis"](np.linspace(0, 1, count)))


def sample(count: int, most: int = MOST_POINTS) -> Ints:
    """Positions, all or a repeatable random choice of them."""
    return np.random.default_rng(0).choice(count, min(count, most), replace=False)


def sample_note(count: int) -> str:
    return f"{MOST_POINTS:,} of {count:,} rows shown" if count > MOST_POINTS else ""


def dots(ax: Axes, x: Any, y: Floats, colour: Any, among: int, marker: str = "o") -> Any:
    """Points that are the smaller and fainter, the more they are `among`."""
    crowd = np.log10(np.clip(among, 30, MOST_POINTS))
    size, alpha = np.interp(crowd, (1.5, 3.7), (26, 7)), np.interp(crowd, (1.5, 3.7), (0.85, 0.3))
    return ax.scatter(x, y, size, color=colour, marker=marker, alpha=alpha, linewidths=0)


def cloud(ax: Axes, x: Floats, y: Floats) -> None:
    """Every row: as a point or, among very many, as a cell that is the darker the more it holds."""
    finite = np.isfinite(x) & np.isfinite(y)
    x, y = x[finite], y[finite]
    if len(x) <= MOST_POINTS or not np.ptp(x) or not np.ptp(y):
        shown = sample(len(x))
        dots(ax, x[shown], y[shown], BLUE, len(x))
        return
    from matplotlib.colors import LinearSegmentedColormap

    cells = 120
    column, row = (np.minimum((v - v.min()) / np.ptp(v) * cells, cells - 1).astype(np.intp) for v in (x, y))
    counts = np.bincount(row * cells + column, minlength=cells**2).reshape(cells, cells)
    shades = LinearSegmentedColormap.from_list("density", [COLOURS[5], BLUE, "#00243A"])
    edges = (np.linspace(v.min(), v.max(), cells + 1) for v in (x, y))
    mesh = ax.pcolormesh(*edges, np.ma.masked_equal(counts, 0), cmap=shades, norm="log", rasterized=True)
    mesh.sticky_edges.x.clear()
    mesh.sticky_edges.y.clear()
    ax.autoscale_view()
