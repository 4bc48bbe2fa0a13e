"""The rows of a fit or of a prediction, as blocks to compute on and as labels for the results."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.blocks import Block, Blocks, LocalBlocks, computing, row_slices
from glmlite.blocks.partitioned import PartitionedBlocks
from glmlite.design import Design, ModelFrame, Table
from glmlite.design.frame import on_rows
from glmlite.design.partitioned import PartitionedFrame, PartitionedTable, is_partitioned
from glmlite.design.rows import Selection


class Outcomes(NamedTuple):
    """A frame's response as the likelihood takes it. The fields are a `Block`'s."""

    y: Floats
    weights: Floats | None
    offset: Floats | None
    trials: Floats | None = None
    binary: bool = False


type Observer = Callable[[ModelFrame], Outcomes]
type Labeller = Callable[[ModelFrame, Floats], Any]


@dataclass(frozen=True, eq=False)
class LocalRows:
    """Rows in memory. Unless they are to be visited often (`keep`), each block is made only while it is needed."""

    frame: ModelFrame
    observe: Observer
    keep: bool = False

    @cached_property
    def outcomes(self) -> Outcomes:
        with computing():
            return self.observe(self.frame)

    @cached_property
    def slices(self) -> list[slice]:
        return row_slices(self.frame.n_rows, self.frame.design.layout)

    @cached_property
    def blocks(self) -> Blocks[Block]:
        frame, layout, (*arrays, binary) = self.frame, self.frame.design.layout, self.outcomes
        k = layout.n_dense
        # One large allocation gets huge pages, and so fills several times faster than many small ones.
        memory = np.empty(k * frame.n_rows) if self.keep else None

        def block(rows: slice) -> Block:
            out = None if memory is None else memory[k * rows.start : k * rows.stop].reshape(k, rows.stop - rows.start)
            y, weights, offset, trials = (None if array is None else array[..., rows] for array in arrays)
            return Block(frame.matrix(rows, out), y, weights, offset, trials, binary)  # type: ignore[arg-type]

        return LocalBlocks[slice](layout, self.slices).derive(block, keep=self.keep)

    @property
    def blocks_for_one_pass(self) -> Blocks[Block]:
        """Storing many blocks takes longer than a pass over them does."""
        return self.blocks if len(self.slices) == 1 else replace(self, keep=False).blocks

    def per_row(self, compute: Callable[[Block], Floats], label: Labeller) -> Any:
        return label(self.frame, self.blocks.gather(compute))


@dataclass(frozen=True, eq=False)
class PartitionedRows:
    """Rows of a Dask DataFrame. Per-row results stay lazy."""

    design: Design
    table: PartitionedTable
    read: Callable[[Any], ModelFrame]
    observe: Observer

    @cached_property
    def blocks(self) -> Blocks[Block]:
        read, observe = self.read, self.observe

        def blocks_of(partition: Any) -> Iterator[Block]:
            blocks = LocalRows(read(partition), observe).blocks
            assert isinstance(blocks, LocalBlocks)
            return map(blocks.make, blocks.sources)

        return PartitionedBlocks(self.design.layout, self._columns.to_delayed(), blocks_of)

    def per_row(self, compute: Callable[[Block], Floats], label: Labeller) -> Any:
        read, observe = self.read, self.observe

        def results(partition: Any) -> Any:
            return LocalRows(read(partition), observe).per_row(compute, label)

        from dask.dataframe.dispatch import make_meta

        return self._columns.map_partitions(results, meta=results(make_meta(self._columns)), enforce_metadata=False)

    @cached_property
    def _columns(self) -> Any:
        return self.table.select(self.design.columns_read)


type Rows = LocalRows | PartitionedRows
type Frame = ModelFrame | PartitionedFrame


def training_rows(frame: Frame, observe: Observer) -> Rows:
    if isinstance(frame, ModelFrame):
        return LocalRows(frame, observe, keep=True)
    return PartitionedRows(frame.design, frame.table, frame.reader, observe)


def new_rows(design: Design, data: Any, observe: Observer, *, observed: bool) -> Rows:
    def read(table: Any) -> ModelFrame:
        return design.apply(Table.of(table), observed=observed)

    if is_partitioned(data):
        return PartitionedRows(design, PartitionedTable.of(data), read, observe)
    return LocalRows(read(data), observe)


def each_frame[R](frame: Frame, function: Callable[[ModelFrame], R], also: Sequence[str] = ()) -> list[R]:
    """The function's result on the frame, or on each of its partitions, whose tables `also` have these columns."""
    if isinstance(frame, ModelFrame):
        return [function(frame)]
    read = frame.reader
    partitions = frame.table.select([*frame.design.columns_read, *also]).to_delayed()
    frames = PartitionedBlocks(frame.design.layout, partitions, lambda partition: [read(partition)])
    return frames.total(lambda piece: [function(piece)])


def resampled(frame: ModelFrame, picks: Ints) -> ModelFrame:
    """Some of a frame's rows, perhaps repeated, under the same design."""
    rows = picks if frame.rows is None else frame.rows[picks]
    response, weights, offset = (on_rows(values, picks) for values in (frame.response, frame.weights, frame.offset))
    return replace(frame, selection=Selection(rows, rows, None), response=response, weights=weights, offset=offset)


def named(name: str) -> Labeller:
    """Labels one value per row as a Series."""
    return lambda frame, values: frame.label(values, name)


def columns_named(names: Any) -> Labeller:
    """Labels a row of values for each name as a DataFrame."""
    return lambda frame, values: frame.label(values.T, columns=names)
