"""Cells of text laid out as R's console lays out matrices and named vectors."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

LINE_WIDTH = 80
_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


def display_width(text: str) -> int:
    """The columns that `text` takes in a terminal: two for a CJK character, none for a combining accent."""
    if text.isascii():
        return len(text)
    visible = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)


def justify(cells: Sequence[str], *, left: bool = False, width: int = 0) -> list[str]:
    """Pad `cells` to the width of the widest, or to `width` if that is more."""
    widths = [display_width(cell) for cell in cells]
    width = max([width, *widths])
    pads = (" " * (width - own) for own in widths)
    return [cell + pad if left else pad + cell for cell, pad in zip(cells, pads, strict=True)]


def _escaped(cells: Sequence[str]) -> list[str]:
    return [cell.translate(_ESCAPES) for cell in cells]


@dataclass(frozen=True)
class Grid:
    """A matrix of formatted cells. As text it is cut into panels that fit the line."""

    headers: Sequence[str]
    columns: Sequence[Sequence[str]]
    row_labels: Sequence[str]
    left_aligned: Collection[int] = ()
    """The positions of the columns that are set flush left."""
    row_title: str = ""
    column_title: str = ""

    def __str__(self) -> str:
        labels = justify(_escaped([self.row_title, *self._indented_labels()]), left=True)
        columns = [
            justify(_escaped([header, *cells]), left=at in self.left_aligned)
            for at, (header, cells) in enumerate(zip(self.headers, self.columns, strict=True))
        ]
        margin = display_width(labels[0])
        lines = []
        for panel in _panels(columns, LINE_WIDTH - margin):
            if self.column_title:
                lines.append(" " * margin + self.column_title)
            lines.extend(map(" ".join, zip(labels, *panel, strict=True)))
        return "\n".join(lines)

    def _indented_labels(self) -> Sequence[str]:
        """Under the titles of a two-way table, the labels stand in by at least two spaces."""
        if not self.column_title:
            return self.row_labels
        spare = display_width(self.row_title) - max(map(display_width, self.row_labels), default=0)
        return [" " * max(2, spare) + label for label in self.row_labels]


def _panels(columns: list[list[str]], room: int) -> Iterator[list[list[str]]]:
    panel: list[list[str]] = []
    used = 0
    for column in columns:
        width = 1 + display_width(column[0])
        if panel and used + width >= room:
            yield panel
            panel, used = [], 0
        panel.append(column)
        used += width
    yield panel


@dataclass(frozen=True)
class NamedVector:
    """Formatted cells under their names, all of one width, as many to a line as fit."""

    names: Sequence[str]
    cells: Sequence[str]
    gap: int = 1

    def __str__(self) -> str:
        padded = [cell + " " * self.gap for cell in justify(_escaped([*self.names, *self.cells]))]
        names, cells = padded[: len(self.names)], padded[len(self.names) :]
        per_line = max(1, LINE_WIDTH // display_width(padded[0]))
        starts = range(0, len(names), per_line)
        return "\n".join("".join(row[start : start + per_line]) for start in starts for row in (names, cells))

    def as_grid(self) -> Grid:
        """For a page, which does not wrap: one row if the entries are few, else one column."""
        if len(self.names) <= 6:
            return Grid(self.names, [[cell] for cell in self.cells], [""])
        return Grid([""], [self.cells], self.names)
