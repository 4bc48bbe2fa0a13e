import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glmlite.formatting import Grid, NamedVector
from glmlite.formatting.layout import display_width
from tests.formatting.samples import stacked, trimmed

CASES = 15


def words(random, size):
    letters = ["a", "b", "c", "é", "e\u0301", "年", "\\"]
    return ["".join(random.choice(letters, random.integers(1, 12))) for _ in range(size)]


@pytest.fixture
def cases():
    random = np.random.default_rng(3)
    sizes = random.integers(1, 12, CASES)
    return [pd.DataFrame({"name": words(random, size), "cell": words(random, size)}) for size in sizes]


def each_in_r(r, call, cases):
    code = f'sapply(split(d, d$case), function(x) paste(sub(" +$", "", capture.output({call})), collapse = "\\n"))'
    return r(code, d=stacked(cases))


@pytest.mark.parametrize("gap", [1, 2])
def test_named_vectors_wrap(r, cases, gap):
    expected = each_in_r(r, f"print(setNames(x$cell, x$name), quote = FALSE, print.gap = {gap})", cases)
    assert [trimmed(NamedVector(list(case.name), list(case.cell), gap)) for case in cases] == expected


def test_matrices_wrap(r, cases):
    call = 'print(matrix(x$cell, 1, dimnames = list("row", x$name)), quote = FALSE, right = TRUE)'
    ours = [trimmed(Grid(list(case.name), [[cell] for cell in case.cell], ["row"])) for case in cases]
    assert ours == each_in_r(r, call, cases)


@given(st.lists(st.text("ab年é", min_size=1, max_size=20), min_size=1, max_size=30))
def test_no_line_passes_eighty_columns(names):
    for layout in (NamedVector(names, names), Grid(names, [[name] for name in names], ["row"])):
        assert max(map(display_width, trimmed(layout).split("\n"))) <= 80
