import re

import pytest
from matplotlib import pyplot

import glmlite
from docs import pages

every_page = pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: page.relative_to(pages.ROOT).as_posix())


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    monkeypatch.setattr("pooch.retrieve", lambda url, *_: pytest.skip(f"GLMLITE_DATA lacks {url.rpartition('/')[2]}"))
    monkeypatch.chdir(tmp_path)


def check_picture(figure, path):
    figure.draw_without_rendering()
    assert 0 < path.stat().st_size < 80_000


@every_page
def test_examples_print_what_the_page_says(page):
    pages.run(page, check_picture)


@every_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", ["from-r.md", "from-statsmodels.md"])
def test_every_translation_runs(name):
    page = pages.ROOT / "docs" / name
    variables = pages.run(page, check_picture)
    tables = re.findall(r"\| glmlite \|\n\|---\|---\|\n((?:\|.*\n)+)", page.read_text("utf-8"))
    calls = [call for row in "".join(tables).splitlines() for call in re.findall("`(.+?)`", row.split(" | ")[1])]
    assert len(calls) > 30
    for call in calls:
        assert eval(call, variables) is not None
    pyplot.close("all")


def test_the_reference_has_every_public_name():
    reference = set(re.findall(r"\w+", (pages.ROOT / "docs/api.md").read_text("utf-8")))
    assert set(glmlite.__all__) <= reference


def test_every_picture_is_drawn_by_an_example():
    drawn = {block.picture.resolve() for page in pages.PAGES for block in pages.blocks(page) if block.picture}
    assert set(pages.ROOT.glob("docs/pictures/*")) == drawn


def test_a_wrong_output_is_caught_at_its_line(tmp_path):
    page = tmp_path / "page.md"
    page.write_text('```pycon\n>>> x = 1\n>>> print("a\\n\\nb")\na\n\nb\n```\n\n```pycon\n>>> x + 1\n3\n```\n')
    with pytest.raises(AssertionError, match=r"page.md:10\n>>> x \+ 1\nExpected:\s+3\s+Got:\s+2"):
        pages.run(page, check_picture)
