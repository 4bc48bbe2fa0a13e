"""Runs the examples in the manual's pages. As a script, it redraws the pictures of the pages named, or of all.

A `pycon` block is a doctest, in which output may have blank lines and a warning is printed output. A `python` block is
a script. A page's blocks share their variables. A picture right after a block is the last figure that the block drew.
"""

import doctest
import io
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib import pyplot
from matplotlib.figure import Figure
from PIL import Image

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(path for path in ROOT.glob("docs/**/*.md") if "_build" not in path.parts)]

_BLOCK = re.compile(r"^```(pycon|python)\n(.*?)^```\n(?:\n!\[[^\]]*\]\(([^)]+)\))?", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    source: str
    line: int
    picture: Path | None


def blocks(page: Path) -> Iterator[Block]:
    text = page.read_text("utf-8")
    for match in _BLOCK.finditer(text):
        language, source, picture = match.groups()
        yield Block(language, source, text.count("\n", 0, match.start(2)), picture and page.parent / picture)


def run(page: Path, on_picture: Callable[[Figure, Path], None]) -> dict[str, Any]:
    """The page's variables. Raises at the first example that fails, or that prints something else than the page has."""
    variables = {"__name__": "__main__"}
    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = lambda message, category, *_: print(f"{category.__name__}: {message}")
        for block in blocks(page):
            if block.language == "python":
                exec(compile("\n" * block.line + block.source, page, "exec"), variables)
            else:
                _run_doctest(page, block, variables)
            if block.picture:
                assert pyplot.get_fignums(), f"{page}:{block.line} draws nothing for {block.picture.name}"
                on_picture(pyplot.gcf(), block.picture)
            pyplot.close("all")
    return variables


def _run_doctest(page: Path, block: Block, variables: dict[str, Any]) -> None:
    source = re.sub(r"^ *\n(?!\n*(>>>|\Z))", "<BLANKLINE>\n", block.source, flags=re.MULTILINE)
    test = doctest.DocTestParser().get_doctest(source, {}, page.name, str(page), block.line)
    test.globs = variables
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    try:
        doctest.DebugRunner(verbose=False, optionflags=flags).run(test, clear_globs=False)
    except doctest.UnexpectedException as failure:
        raise failure.exc_info[1] from None
    except doctest.DocTestFailure as failure:
        example = failure.example
        difference = doctest.OutputChecker().output_difference(example, failure.got, doctest.DONT_ACCEPT_BLANKLINE)
        raise AssertionError(f"{page}:{block.line + example.lineno + 1}\n>>> {example.source}{difference}") from None


def save(figure: Figure, path: Path) -> None:
    """With a palette, which makes the file a third of the size."""
    drawn = io.BytesIO()
    figure.savefig(drawn, format="png", dpi=100)
    path.parent.mkdir(exist_ok=True)
    Image.open(drawn).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


if __name__ == "__main__":
    for chosen in map(Path, sys.argv[1:]) if sys.argv[1:] else PAGES:
        if any(block.picture for block in blocks(chosen)):
            run(chosen, save)
