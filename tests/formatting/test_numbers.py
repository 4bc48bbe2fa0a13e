import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glmlite.formatting import numbers
from tests.formatting.samples import awkward, p_values, stacked

CASES = 80


def vectors(draw):
    random = np.random.default_rng(1)
    return [pd.DataFrame({"x": draw(random, random.integers(1, 6))}) for _ in range(CASES)]


def each_in_r(r, code, cases):
    return r(f'sapply(split(d$x, d$case), function(x) paste({code}, collapse = "|"))', d=stacked(cases))


@pytest.mark.parametrize(("digits", "nsmall"), [(1, 0), (4, 0), (7, 2)])
def test_format(r, digits, nsmall):
    cases = vectors(lambda random, size: awkward(random, size, gaps=0.1))
    ours = ["|".join(numbers.format_numbers(numbers.nan_as_na(case.x), digits, nsmall)) for case in cases]
    assert ours == each_in_r(r, f"format(x, digits = {digits}, nsmall = {nsmall})", cases)


@pytest.mark.parametrize("digits", [1, 3, 4])
def test_p_values(r, digits):
    cases = vectors(p_values)
    ours = ["|".join(numbers.format_p_values(list(case.x), digits)) for case in cases]
    assert ours == each_in_r(r, f"format.pval(x, digits = {digits})", cases)


@pytest.mark.parametrize(
    ("code", "function"),
    [
        ("formatC(x, digits = 4)", lambda xs: [numbers.format_g(x, 4) for x in xs]),
        ("as.character(signif(x, 12))", lambda xs: [numbers.as_character(numbers.signif(x, 12)) for x in xs]),
        ("sprintf('%.9g', signif(x, 3) + 0)", lambda xs: [f"{numbers.signif(x, 3) + 0:.9g}" for x in xs]),
        ("sprintf('%.9g', round(x, 2) + 0)", lambda xs: [f"{x + 0:.9g}" for x in numbers.round_all(xs, 2)]),
        ("sprintf('%.9g', zapsmall(x, 5) + 0)", lambda xs: [f"{x + 0:.9g}" for x in numbers.zapsmall(xs, 5)]),
    ],
    ids=["formatC", "as.character", "signif", "round", "zapsmall"],
)
def test_rounding(r, code, function):
    cases = vectors(awkward)
    assert ["|".join(function(list(case.x))) for case in cases] == each_in_r(r, code, cases)


def test_extremes_and_special_values(r):
    values = [1e5, 123456.0, 1e-4, 0.1 + 0.2, 1 / 3, 1e15, -0.0, 1e-99, 1e100, 5e-324, 1.5e308, math.inf, math.nan]
    code = "c(1e5, 123456, 1e-4, 0.1 + 0.2, 1 / 3, 1e15, -0, 1e-99, 1e100, 5e-324, 1.5e308, Inf, NaN)"
    assert [numbers.as_character(x) for x in values] == r(f"as.character({code})")
    assert numbers.format_numbers([*values, None, -math.inf], 4) == r(f"format(c({code}, NA, -Inf), digits = 4)")
    assert numbers.zapsmall([1.25, math.inf, None]) == [1, math.inf, None]


@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=6), st.integers(1, 15))
def test_cells_share_a_width_and_keep_the_digits_asked_for(values, digits):
    cells = numbers.format_numbers(values, digits)
    assert max(map(len, cells)) - min(map(len, cells)) <= 1
    assert [float(cell) for cell in cells] == pytest.approx(values, rel=0.51 * 10.0 ** (1 - digits), abs=1e-320)
