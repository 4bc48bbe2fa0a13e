"""A printout as a list of parts, and those parts as text, HTML, LaTeX and Markdown."""

import html
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from glmlite.formatting.layout import LINE_WIDTH, Grid, NamedVector


@dataclass(frozen=True)
class Code:
    """Source code. With a `language`, it is a program for the reader to copy."""

    source: str
    language: str = ""

    def __str__(self) -> str:
        return self.source


class Sentences(str):
    """Prose that is broken into lines for a console, and left to flow on a page."""

    def __str__(self) -> str:
        return textwrap.fill(self[:], LINE_WIDTH, break_long_words=False, break_on_hyphens=False)


type Part = str | Code | Grid | NamedVector
"""A string is one or more lines of prose, among which an empty line ends a paragraph."""

type _Paragraph = list[str]


class Printable(ABC):
    """A result that prints as R's text, shows as HTML in a notebook, and exports to LaTeX and Markdown."""

    @abstractmethod
    def parts(self) -> Sequence[Part]:
        """The prose and tables of the printout, from top to bottom."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        # @dataclass writes a __repr__ for any class that has none of its own.
        if "__repr__" not in vars(cls):
            cls.__repr__ = Printable.__repr__  # type: ignore[method-assign]

    def __str__(self) -> str:
        return "\n".join(map(str, self.parts()))

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self.to_html()

    def to_html(self) -> str:
        """A fragment of HTML that takes its colours from the page, whether light or dark."""
        body = self._render(_html_paragraph, _html_code, _html_table, "\n")
        # The classes keep MathJax from reading a pair of dollar signs in a label as mathematics.
        return f'<div class="glmlite tex2jax_ignore mathjax_ignore">\n{body}\n</div>'

    def to_latex(self) -> str:
        """A fragment of LaTeX that needs no package."""
        return self._render(_latex_paragraph, _latex_code, _latex_table, "\n\n")

    def to_markdown(self) -> str:
        """Markdown with pipe tables, as GitHub, Jupyter and Quarto read it."""
        return self._render(_markdown_paragraph, _markdown_code, _markdown_table, "\n\n")

    def _render(
        self,
        paragraph: Callable[[_Paragraph], str],
        code: Callable[[Code], str],
        table: Callable[[Grid], str],
        between: str,
    ) -> str:
        return between.join(
            code(block) if isinstance(block, Code) else table(block) if isinstance(block, Grid) else paragraph(block)
            for block in _blocks(self.parts())
        )


def _blocks(parts: Sequence[Part]) -> Iterator[_Paragraph | Code | Grid]:
    """The parts without what only a console needs: padding, rules and blank lines."""
    for is_prose, run in groupby(parts, lambda part: isinstance(part, str)):
        if is_prose:
            prose = "\n".join(part for part in run if isinstance(part, str))
            lines = (" ".join(line.split()) for line in re.split("\n| \t", prose) if line != "---")
            yield from (list(paragraph) for filled, paragraph in groupby(lines, bool) if filled)
        else:
            yield from (p.as_grid() if isinstance(p, NamedVector) else p for p in run if not isinstance(p, str))


def _cells(grid: Grid, escape: Callable[[str], str]) -> tuple[list[list[str]], list[str]]:
    """The grid's rows, with the header first, and each column's alignment."""
    columns = [[header, *cells] for header, cells in zip(grid.headers, grid.columns, strict=True)]
    aligns = ["left" if at in grid.left_aligned or _is_stars(c) else "right" for at, c in enumerate(columns)]
    if any(grid.row_labels):
        corner = " / ".join(filter(None, [grid.row_title, grid.column_title]))
        columns, aligns = [[corner, *grid.row_labels], *columns], ["left", *aligns]
    return [[escape(" ".join(cell.split())) for cell in row] for row in zip(*columns, strict=True)], aligns


def _is_stars(column: list[str]) -> bool:
    return not "".join(column).strip("*. ")


def _tabulated(grid: Grid, escape: Callable[[str], str], style: str) -> str:
    from tabulate import tabulate

    rows, aligns = _cells(grid, escape)
    if len(rows) < 2:
        return ""
    return tabulate(rows[1:], rows[0], style, colalign=aligns, disable_numparse=True)


# Styles are inline, since notebooks strip <style> from untrusted output. A translucent grey suits any theme.
_RULE = "1px solid rgba(128,128,128,0.6)"
_TABLE_STYLE = (
    f"border-collapse:collapse;border-top:{_RULE};border-bottom:{_RULE};margin:0.4em 0 0.8em;width:auto;"
    "table-layout:auto;color:inherit;font-size:inherit;font-variant-numeric:tabular-nums"
)


def _html_paragraph(lines: _Paragraph) -> str:
    return f'<p style="margin:0.6em 0">{"<br>".join(html.escape(line, quote=False) for line in lines)}</p>'


def _html_code(code: Code) -> str:
    source = html.escape(code.source, quote=False)
    return f'<pre style="margin:0.6em 0;white-space:pre-wrap;word-break:normal;color:inherit">{source}</pre>'


def _html_table(grid: Grid) -> str:
    rows, aligns = _cells(grid, html.escape)

    def row(cells: list[str], tag: str) -> str:
        styles = (f"text-align:{align};padding:0.2em 0.7em;white-space:nowrap" for align in aligns)
        return "".join(f'<{tag} style="{style}">{cell}</{tag}>' for cell, style in zip(cells, styles, strict=True))

    head = "".join(f'<tr style="border-bottom:{_RULE}">{row(cells, "th")}</tr>' for cells in rows[:1] if any(cells))
    body = "\n".join(f"<tr>{row(cells, 'td')}</tr>" for cells in rows[1:])
    table = f'<table style="{_TABLE_STYLE}">\n<thead>{head}</thead>\n<tbody>\n{body}\n</tbody>\n</table>'
    return f'<div style="overflow-x:auto">{table}</div>'


_LATEX_ESCAPES = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    # After a line break, LaTeX would take a bracket or a star for the break's own argument.
    | {char: f"{{{char}}}" for char in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
    }
)


def escape_latex(text: str) -> str:
    """`text` such that LaTeX prints it and obeys none of it."""
    return text.translate(_LATEX_ESCAPES)


def _latex_paragraph(lines: _Paragraph) -> str:
    return "\\noindent " + " \\\\\n".join(map(escape_latex, lines))


def _latex_code(code: Code) -> str:
    # Not a verbatim environment, which a column's name could end.
    lines = (escape_latex(line).replace(" ", "~") or "~" for line in code.source.split("\n"))
    return "\\noindent\\texttt{" + " \\\\\n".join(lines) + "}"


def _latex_table(grid: Grid) -> str:
    return "\\noindent\n" + _tabulated(grid, escape_latex, "latex_raw")


def _escape_markdown(text: str) -> str:
    # A `<` before a number, as in a p-value, opens no tag.
    return re.sub(r"[\\`*_\[\]|&$~]|<(?![ \d])", r"\\\g<0>", text)


def _markdown_paragraph(lines: _Paragraph) -> str:
    starts_a_block = r"^\d+(?=[.)]( |$))|^(?=[-+#>=])"
    return "  \n".join(re.sub(starts_a_block, r"\g<0>\\", _escape_markdown(line)) for line in lines)


def _markdown_code(code: Code) -> str:
    if not code.language:
        return _markdown_paragraph([" ".join(code.source.split())])
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code.source))])
    return f"{fence}{code.language}\n{code.source}\n{fence}"


def _markdown_table(grid: Grid) -> str:
    return _tabulated(grid, _escape_markdown, "pipe")
