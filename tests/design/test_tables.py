"""The same values give the same design in any container."""

import datetime as dt
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

from glmlite.design import Table, model_matrix
from glmlite.errors import GlmliteError
from tests.design.samples import table


def columns_of(values, pandas_types, polars_types, arrow_types):
    """Tables whose column v holds the values, one of which is None."""
    yield {"v": values}
    yield [{"v": value} for value in values]
    for dtype in [object, *pandas_types, *map(pd.ArrowDtype, arrow_types)]:
        yield pd.DataFrame({"v": pd.Series(values, dtype=dtype)})
    for dtype in polars_types:
        yield pl.DataFrame({"v": pl.Series(values).cast(dtype)})
    for dtype in arrow_types:
        yield pa.table({"v": pa.chunked_array([values[:1], values[1:]], dtype)})
        yield {"v": pa.array(values, dtype)}


NUMBERS = ["Int8", "UInt64", "Float32", "float32", "Sparse[float64]"], [pl.Int8, pl.Decimal(9, 2)], [pa.int8()]
DAYS = [dt.date(1970, 1, 3), None, dt.date(1969, 12, 31)]
TIMES = [dt.datetime(1970, 1, 1, 0, 2), None, dt.datetime(1970, 1, 2)]
ZONED = [time and time.replace(tzinfo=dt.UTC) for time in TIMES]
PARIS = "Europe/Paris"


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        (columns_of([100, None, 3], *NUMBERS), [100, 3]),
        (columns_of([Decimal("1.5"), None, Decimal(3)], [], [], [pa.decimal128(5, 1)]), [1.5, 3]),
        (columns_of(DAYS, [], [pl.Date], [pa.date32(), pa.date64()]), [2, -1]),
        (columns_of(TIMES, ["M8[s]", "M8[ns]"], [pl.Datetime("ms")], [pa.timestamp("us")]), [120, 86400]),
        (
            columns_of(ZONED, [f"datetime64[ns, {PARIS}]"], [pl.Datetime("us", PARIS)], [pa.timestamp("s", PARIS)]),
            [120, 86400],
        ),
        (
            columns_of([dt.timedelta(1), None, dt.timedelta(0, 5)], ["m8[ms]"], [pl.Duration], [pa.duration("s")]),
            [86400, 5],
        ),
        ([{"v": np.ma.array([1, 2, 3], mask=[0, 1, 0])}, {"v": [1.0, pd.NA, 3]}, {"v": (1, pd.NaT, 3)}], [1, 3]),
    ],
)
def test_numbers_and_times(tables, expected):
    for data in tables:
        X = model_matrix("~ 0 + v + I(v * v)", data)
        assert X.index.tolist() == [0, 2]
        assert_array_equal(X, np.transpose([expected, np.square(expected)]), err_msg=repr(data))


def test_text_and_logicals():
    arrow_types = [pa.string(), pa.large_string()]
    for data in columns_of(["b", None, "C", "a"], ["string"], [pl.String, pl.Categorical], arrow_types):
        assert model_matrix("~ v - 1", data).idxmax(axis=1).to_dict() == {0: "vb", 2: "vC", 3: "va"}
        assert Table.of(data).column("v").levels == ("a", "b", "C")
    for data in columns_of([True, None, False], ["boolean"], [pl.Boolean], [pa.bool_()]):
        assert model_matrix("~ v", data)["vTRUE"].to_dict() == {0: 1, 2: 0}


def test_declared_levels_keep_their_order_and_types():
    assert list(model_matrix("~ v", pl.DataFrame({"v": pl.Series(["a", "z"], dtype=pl.Enum(["z", "a"]))}))) == [
        "(Intercept)",
        "va",
    ]
    assert Table.of(pa.table(table())).column("f").levels == ("lo", "hi")
    assert len(model_matrix("~ v", pl.DataFrame({"v": pl.Series(["a", "A"], dtype=pl.Categorical)})).columns) == 2
    ordered = pd.DataFrame({"v": pd.Categorical([1, 2], [2, 1], ordered=True)})
    for data in (ordered, pa.table(ordered)):
        column = Table.of(data).column("v")
        assert (column.levels, column.labels, column.ordered) == (("2", "1"), (2, 1), True)


def test_levels_are_spelled_by_the_type_of_their_column():
    data = {"i": [1, 100_000], "x": [1.0, 1e5], "day": DAYS[::2], "p": pd.period_range("2020-01", periods=2, freq="M")}
    names = model_matrix("~ factor(i) + factor(x) + factor(day) + p", data).columns[1:]
    assert list(names) == ["factor(i)100000", "factor(x)1e+05", "factor(day)1970-01-03", "p2020-02"]


def test_dates_compare_with_text():
    assert model_matrix("~ day", {"day": DAYS}, subset='day > "1970-01-01"').index.tolist() == [0]


@pytest.mark.parametrize("make", [pd.DataFrame, dict, pl.DataFrame])
def test_later_changes_do_not_reach_the_snapshot(make):
    data = make({"v": np.array([1.0, 2.0])})
    snapshot = Table.of(data)
    if make is dict:
        data["v"][0] = 9.0
    else:
        (data.loc if make is pd.DataFrame else data)[0, "v"] = 9.0
    assert snapshot.column("v").tolist() == [1, 2]


def test_a_kept_table_asks_for_the_columns_that_it_lost():
    kept = pickle.loads(pickle.dumps(Table.of(table()).keep(["x", "f"])))
    assert_frame_equal(kept.to_pandas(), table()[["x", "f"]])
    with pytest.raises(GlmliteError, match="data="):
        kept.column("z")


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_take_and_replace(make):
    original = Table.of(make({"a": [1, 2, 3], "g": ["u", "v", "w"], "nested": [[1], [2], [3]]}))
    changed = original.take(np.array([2, 0, 2])).take(np.array([1, 2])).replace("g", "q").to_pandas()
    assert changed[["a", "g"]].to_dict("index") == {0: {"a": 1, "g": "q"}, 2: {"a": 3, "g": "q"}}
    assert [list(cell) for cell in changed["nested"]] == [[1], [3]]
    assert original.column("g").levels == ("u", "v", "w")


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_a_removed_column_counts_only_by_its_gaps(make):
    data = make({"x": [1, 2, 3], "id": ["a", None, "A"], "ratio": [np.inf, 1.0, 1.0]})
    assert model_matrix("~ . - id - ratio - 1", data).to_dict() == {"x": {0: 1, 2: 3}}


def test_single_values_rows_and_series():
    assert model_matrix("~ 0 + a + b", {"a": 1, "b": [2, 3]}).to_numpy().tolist() == [[1, 2], [1, 3]]
    assert model_matrix("~ 0 + x", table().iloc[7]).to_dict() == {"x": {7: table().x[7]}}
    shuffled = {"a": pd.Series([1, 2], ["p", "q"]), "b": pd.Series([4, 3], ["q", "p"])}
    assert model_matrix("~ 0 + a + b", shuffled).loc["q"].tolist() == [2, 4]


@pytest.mark.parametrize(
    ("data", "advice"),
    [
        ("file.csv", "read_csv"),
        (np.zeros((3, 2)), "not a ndarray"),
        (pl.LazyFrame({"v": [1]}), "collect"),
        ({"v": [1, 2], "w": [1]}, "differ in length"),
        ({"v": []}, "no rows"),
        ({"v": np.array([1j, 2])}, "'v' cannot be used"),
        (pd.DataFrame({"v": [[1], [2]]}), "'v' cannot be used"),
        (pd.DataFrame([[1, 2]], columns=["v", "v"]), "2 columns named 'v'"),
        (pd.DataFrame({"v": [1], "w": [2]}).set_index("v"), "reset_index"),
    ],
)
def test_what_is_no_table_is_refused(data, advice):
    with pytest.raises(GlmliteError, match=advice):
        model_matrix("~ v", data)
