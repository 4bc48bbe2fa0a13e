"""A Dask DataFrame gets the design that its rows would have in memory."""

import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from glmlite.design import FrameOptions, Table, build_frame
from glmlite.design.partitioned import PartitionedTable, build_partitioned_frame, is_partitioned
from glmlite.errors import GlmliteError
from tests.design.samples import table

# Sorted, so that partitions lack levels. One of them is empty, and one has a single row.
DATA = table().sort_values(["g", "k"])
EDGES = [(0, 9), (9, 9), (9, 10), (10, 35), (35, 60)]


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def partitioned(data, reads=None):
    def read(edges):
        if reads is not None:
            reads.append(edges)
        return data.iloc[slice(*edges)]

    return dd.from_map(read, EDGES, meta=data.iloc[:0])


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ .", {}),
        ("g ~ x * big + ok - m", {"weights": "k", "offset": "log(x)"}),
        ("cbind(k, 10 - k) ~ g * o", {"subset": "g != 'a' & o != 'M' & m > 1", "contrasts": {"o": "contr.sum"}}),
        ("y ~ poly(x, 2) + ns(m, 3) + I(z - mean(z[g == 'b'])) + cut(x, 3)", {"subset": "x > median(x)"}),
        ("f ~ relevel(factor(g), 'C') + as.numeric(factor(k)) + interaction(g, k > 2, drop = TRUE)", {}),
        ("y ~ cut(x, at) + factor(k, labels = 1:4) + twice(z)", {"env": {"at": [0, 4, 9], "twice": np.square}}),
    ],
)
def test_partitions_add_up_to_the_frame_in_memory(formula, options):
    whole = build_frame(formula, Table.of(DATA), FrameOptions(**options))
    frame = build_partitioned_frame(formula, PartitionedTable.of(partitioned(DATA)), FrameOptions(**options))
    assert (frame.design.names, frame.n_rows, frame.n_missing) == (whole.design.names, whole.n_rows, whole.n_missing)
    parts = list(map(pickle.loads(pickle.dumps(frame.reader)), dask.compute(*frame.partitions)))
    assert tuple(part.n_rows for part in parts) == frame.sizes
    assert_allclose(np.hstack([part.matrix().to_dense() for part in parts]), whole.matrix().to_dense(), atol=1e-13)
    for name in ("response", "weights", "offset"):
        if (expected := getattr(whole, name)) is not None:
            assert_array_equal(np.hstack([bare(getattr(part, name)) for part in parts]), bare(expected))


def bare(value):
    return getattr(value, "codes", getattr(value, "values", value))


def test_categories_that_each_partition_found_alone():
    data = partitioned(DATA).astype({"g": "category"})
    frame = build_partitioned_frame("y ~ g + as.numeric(g):x", PartitionedTable.of(data), FrameOptions())
    whole = build_frame("y ~ g + as.numeric(g):x", Table.of(data.compute()), FrameOptions())
    blocks = [frame.reader(part).matrix().to_dense() for part in dask.compute(*frame.partitions)]
    assert_array_equal(np.hstack(blocks), whole.matrix().to_dense())


@pytest.mark.parametrize(
    ("right", "passes"), [("g * x + log(k) + cut(z, c(-9, 0, 9))", 1), ("poly(x, 2) + ns(z, 2) + factor(k)", 2)]
)
def test_passes_over_the_data(right, passes):
    reads = []
    data = PartitionedTable.of(partitioned(DATA, reads))
    build_partitioned_frame(f"y ~ {right}", data, FrameOptions())
    assert len(reads) == passes * len(EDGES)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ xx", {}, "Did you mean 'x'"),
        ("y ~ uneven", {}, "letter case"),
        ("y ~ log(k - 1)", {}, "Partition \\d.*-Inf"),
        ("y ~ g", {"subset": "g == 'a'"}, "only one level"),
        ("y ~ m", {"subset": "is.na(m)"}, "of 6 rows, m is missing in 6"),
        ("y ~ x", {"weights": np.ones(60)}, "must be an expression"),
        ("y ~ x", {"subset": "1:5"}, "must be a condition"),
    ],
)
def test_mistakes_are_named(formula, options, message):
    data = PartitionedTable.of(partitioned(DATA.assign(uneven=["no"] * 30 + ["yes"] * 29 + ["No"])))
    with pytest.raises(GlmliteError, match=message):
        build_partitioned_frame(formula, data, FrameOptions(**options))


def test_only_a_dask_frame_is_partitioned():
    assert is_partitioned(partitioned(DATA))
    assert not any(map(is_partitioned, [DATA, DATA.assign(npartitions=1), {}, partitioned(DATA).x]))
