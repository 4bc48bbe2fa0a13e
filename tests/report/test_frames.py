import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glmlite import datasets
from glmlite.errors import GlmliteError
from glmlite.report.frames import quartiles, summarise_frame
from tests.formatting.samples import awkward, stacked, trimmed

CASES = 12


@pytest.mark.parametrize("name", ["Default", "Titanic", "Auto", "Wage"])
def test_bundled_data(r, name):
    frame = datasets.load(name)
    assert trimmed(summarise_frame(frame)) == r("printed(summary(d))", d=frame)


def mixed(random):
    size = random.integers(1, 30)
    gaps = random.random(size) < random.choice([0, 0, 0.3, 1], p=[0.3, 0.3, 0.35, 0.05])
    columns = {
        "x": awkward(random, size),
        "a_column_with_a_long_name": np.where(gaps, np.nan, awkward(random, size)),
        "count": random.integers(0, 10 ** random.integers(1, 8), size),
        "flag": pd.Series(random.random(size) < 0.3, dtype="boolean").mask(gaps),
        "町": pd.Series(random.choice(["a", "B", "cé", "dd", "e", "f", "G", "東京", "i"], size)).mask(gaps),
    }
    return pd.DataFrame(columns).astype({"町": "string"})


def test_random_frames(r):
    random = np.random.default_rng(7)
    cases = [mixed(random) for _ in range(CASES)]
    code = "sapply(split(d[-1], d$case), function(x) {x[[5]] <- factor(x[[5]]); printed(summary(x))})"
    for case, expected in zip(cases, r(code, d=stacked(cases)), strict=True):
        assert trimmed(summarise_frame(case)) == expected


@pytest.mark.parametrize("step", [0.5, 1, 61, 86_400, 345_600])
def test_dates_and_times(r, step):
    seconds = 1_577_836_800 + step * np.array([0, 1, np.nan, 3, 10, 4, 4, 1])
    times = pd.to_datetime(pd.Series(seconds), unit="s")
    code = "printed(summary(data.frame(time = .POSIXct(d$s, 'UTC'), day = .Date(d$s %/% 86400))))"
    ours = summarise_frame({"time": times, "day": times.dt.date})
    assert trimmed(ours) == r(code, d=pd.DataFrame({"s": seconds}))


@pytest.mark.parametrize("rows", [0, 5])
def test_infinities_and_no_rows(r, rows):
    frame = pd.DataFrame({"a": [np.inf, 1.25, 2, 3, 4], "b": [-np.inf, np.inf, 1, 2, 3]})[:rows]
    assert trimmed(summarise_frame(frame)) == r("printed(summary(d))", d=frame)


@pytest.mark.parametrize("container", [dict, pl.DataFrame, pa.table])
def test_any_table_gives_the_same(container):
    columns = {"x": [1.5, None, 4.0], "g": ["b", "a", None], "flag": [True, False, True]}
    assert str(summarise_frame(container(columns))) == str(summarise_frame(pd.DataFrame(columns)))


def test_the_table_is_unrounded_and_the_page_has_a_cell_for_each_figure():
    summary = summarise_frame({"x": [0, 0, 1], "g": ["a", "a", "b"]})
    assert summary.table.value["x", "Mean"] == 1 / 3
    assert summary.table.value["g"].to_dict() == {"a": 2, "b": 1}
    assert summary.to_markdown().splitlines()[2].replace(" ", "") == "|Min.|0.0000|a|2|"


def test_a_series_is_one_column():
    frame = datasets.load("Portfolio")
    assert str(summarise_frame(frame.X)) == str(summarise_frame(frame[["X"]]))


def test_something_else_is_refused():
    with pytest.raises(GlmliteError):
        summarise_frame(3)


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=30))
def test_quartiles_are_numpys_for_finite_values(values):
    assert quartiles(np.array(values)) == pytest.approx(np.quantile(values, [0, 0.25, 0.5, 0.75, 1]), abs=1e-6)
