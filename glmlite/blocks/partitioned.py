"""Blocks that are read from the partitions of a Dask DataFrame on each pass, by whatever scheduler is active."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from itertools import count
from typing import TYPE_CHECKING, Any

from glmlite.blocks.block import Blocks, add
from glmlite.blocks.layout import Layout
from glmlite.blocks.threads import computing
from glmlite.errors import GlmliteError

if TYPE_CHECKING:
    from dask.delayed import Delayed


@contextmanager
def in_partition(number: int) -> Iterator[None]:
    """An error counts rows within its partition, so say which that is."""
    try:
        yield
    except GlmliteError as error:
        raise GlmliteError(f"Partition {number} of the Dask DataFrame: {error}") from None


@dataclass(frozen=True, eq=False)
class PartitionedBlocks[T](Blocks[T]):
    """No pass leaves state on a worker, so Dask can repeat any task that a lost worker took with it."""

    layout: Layout
    partitions: Sequence[Delayed]
    read: Callable[[Any], Iterable[T]]  # a partition's blocks, one at a time

    def total[R](self, function: Callable[[T], R], combine: Callable[[R, R], R] = add) -> R:
        import dask

        read = self.read

        def add_up(partition: Any, number: int) -> R:
            with computing(), in_partition(number):
                return reduce(combine, map(function, read(partition)))

        task = dask.delayed(add_up, pure=False)
        results: Sequence[R] = dask.compute(*map(task, self.partitions, count()))
        with computing():
            return reduce(combine, results)

    def derive[R](self, function: Callable[[T], R], layout: Layout | None = None, *, keep: bool = True) -> Blocks[R]:
        read = self.read
        return PartitionedBlocks(layout or self.layout, self.partitions, lambda part: map(function, read(part)))
