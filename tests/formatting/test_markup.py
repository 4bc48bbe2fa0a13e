import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glmlite.formatting import AnovaTable, Code, NamedVector, Printable, Sentences, Table

user_text = st.text("ab<>&|_*`[]$%#{}~^\\\"'", min_size=1, max_size=12)


class Page(Printable):
    def __init__(self, *parts):
        self.given = parts

    def parts(self):
        return self.given


def labelled(text):
    return Table(pd.DataFrame({text: [text]}, [text]), heading=text)


@given(user_text)
def test_users_text_stays_text_in_html(text):
    page = ElementTree.fromstring(labelled(text)._repr_html_())
    assert [piece for piece in page.itertext() if piece.strip()] == [text] * 4


@given(user_text)
def test_users_text_stays_text_in_markdown(text):
    row = labelled(text).to_markdown().splitlines()[-1]
    assert not re.search(r"[<&*`_\[$~]", re.sub(r"\\.", "", row))
    cells = re.findall(r"(?:\\.|[^|\\ ])+", row)
    assert [re.sub(r"\\(.)", r"\1", cell) for cell in cells] == [text, text]


@given(user_text)
def test_users_text_stays_text_in_latex(text):
    row = labelled(text).to_latex().splitlines()[-3]
    assert re.fullmatch(r" [ab\" ]*&[ab\" ]*\\\\", re.sub(r"\\text\w+\{\}|\\[&%$#_{}]|\{[\[\]*]\}", "", row))


def test_cells_keep_rs_digits_and_the_console_rule_is_dropped():
    table = AnovaTable(pd.DataFrame({"Df": [1, 10], "F": [2.5, 100.25], "Pr(>F)": [1e-20, 0.5]}, ["x", "z"]), "Title")
    assert table.to_markdown().splitlines()[:7] == [
        "Title",
        "",
        "|    |   Df |      F |   Pr(>F) |        |",
        "|:---|-----:|-------:|---------:|:-------|",
        r"| x  |    1 |   2.50 |   <2e-16 | \*\*\* |",
        "| z  |   10 | 100.25 |      0.5 |        |",
        "",
    ]
    assert "---" not in table.to_html() + table.to_latex()


def test_sentences_wrap_only_on_a_console():
    page = Page(Sentences("word " * 30))
    assert [len(text.splitlines()) for text in (str(page), page.to_markdown())] == [2, 1]


def test_code_and_prose_cannot_start_markdown_of_their_own():
    assert Page("# a\n1. b", Code("a | b")).to_markdown() == "\\# a  \n1\\. b\n\na \\| b"
    assert Page(Code("x ``` y", "python")).to_markdown() == "````python\nx ``` y\n````"


@pytest.mark.parametrize(("size", "rows"), [(3, 2), (10, 10)])
def test_a_long_vector_runs_down_the_page(size, rows):
    assert Page(NamedVector(["name"] * size, ["1"] * size)).to_html().count("<tr") == rows


@pytest.mark.parametrize("frame", [pd.DataFrame(), pd.DataFrame({"a": []}), pd.DataFrame(index=["x"])])
def test_an_empty_table_shows_in_every_format(frame):
    table = Table(frame, "Title")
    assert all("Title" in text for text in (str(table), table.to_html(), table.to_latex(), table.to_markdown()))
