"""A block of rows with their response, and collections of blocks that can be mapped and summed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from glmlite.arrays import Bools, Floats, Ints
from glmlite.blocks.layout import Layout
from glmlite.blocks.matrix import Matrix
from glmlite.blocks.threads import computing, in_order

BLOCK_CELLS = 300_000  # so that a block stays in cache through a pass
FEWEST_ROWS, MOST_ROWS = 2_048, 32_768

# glibc hands spare memory back to the system once there is twice as much as the largest array yet freed, and a block's
# temporaries are then paged in anew on every pass. Freeing a larger array first halves the time of a mid-sized fit.
np.empty(8 * BLOCK_CELLS)


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows of a model. `y` is a vector, or has a row per class with each class's share of the weight."""

    x: Matrix
    y: Floats
    weights: Floats | None = None
    offset: Floats | None = None
    trials: Floats | None = None  # of a binomial response given as counts; `weights` includes them
    binary: bool = False  # every y is 0 or 1

    def predictor(self, coefficients: Floats) -> Floats:
        eta = self.x.dot(coefficients)
        if self.offset is not None:
            eta += self.offset
        return eta

    def weigh(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights

    def total(self, values: Floats) -> float:
        """The weighted sum."""
        return float(values.sum() if self.weights is None else values @ self.weights)

    def prior_weights(self) -> Floats:
        return np.ones(self.x.n_rows) if self.weights is None else self.weights

    def take(self, rows: Ints | Bools | slice) -> Block:
        weights, offset, trials = (
            None if v is None else v[..., rows] for v in (self.weights, self.offset, self.trials)
        )
        return Block(self.x.take(rows), self.y[..., rows], weights, offset, trials, self.binary)

    def without_weightless(self) -> Block:
        return self if self.weights is None or self.weights.all() else self.take(self.weights > 0)


def add(a: Any, b: Any) -> Any:
    """a + b, item by item for tuples."""
    return tuple(map(add, a, b, strict=True)) if isinstance(a, tuple) else a + b


class Blocks[T](ABC):
    """The rows of a design in pieces, wherever they are held. Results combine in row order, so they repeat exactly."""

    layout: Layout

    @property
    def is_small(self) -> bool:
        """Whether even the costliest arithmetic on these rows is quick."""
        return False

    @abstractmethod
    def total[R](self, function: Callable[[T], R], combine: Callable[[R, R], R] = add) -> R:
        """The function's results on every block, combined."""

    @abstractmethod
    def derive[R](self, function: Callable[[T], R], layout: Layout | None = None, *, keep: bool = True) -> Blocks[R]:
        """The blocks that `function` makes of these. Unless `keep`, they are made anew for each pass."""

    def gather(self, function: Callable[[T], Any]) -> Floats:
        """Per-row results, joined along their last axis."""
        pieces = self.total(lambda block: [function(block)])
        return np.asarray(pieces[0] if len(pieces) == 1 else np.concatenate(pieces, axis=-1))


@dataclass(frozen=True, eq=False)
class LocalBlocks[T](Blocks[T]):
    """Blocks in this process: `make` of each of the `sources`."""

    layout: Layout
    sources: Sequence[Any]
    make: Callable[[Any], T] = lambda block: block

    @property
    def is_small(self) -> bool:
        return len(self.sources) == 1 and self.layout.n_columns < 100

    @computing()
    def total[R](self, function: Callable[[T], R], combine: Callable[[R, R], R] = add) -> R:
        if len(self.sources) == 1:
            return function(self.make(self.sources[0]))
        return reduce(combine, in_order(lambda source: function(self.make(source)), self.sources))

    def derive[R](self, function: Callable[[T], R], layout: Layout | None = None, *, keep: bool = True) -> Blocks[R]:
        if keep:
            return LocalBlocks(layout or self.layout, self.total(lambda block: [function(block)]))
        return LocalBlocks(layout or self.layout, self.sources, lambda source: function(self.make(source)))


def row_slices(n_rows: int, layout: Layout) -> list[slice]:
    """Cut rows into blocks of equal size. The cuts depend on the design alone, never on the machine."""
    size = min(max(BLOCK_CELLS // (layout.n_dense + len(layout.cells) + 1), FEWEST_ROWS), MOST_ROWS)
    if layout.cells:  # each block makes its own table of two factors, which should cost less than filling it
        size = max(size, layout.packed_size // (len(layout.cells) ** 2))
    count = max(-(-n_rows // size), 1)
    return [slice(n_rows * i // count, n_rows * (i + 1) // count) for i in range(count)]


def select_columns(blocks: Blocks[Block], columns: Ints) -> Blocks[Block]:
    """The same rows with only some of the design's columns, given in increasing order."""
    if len(columns) == blocks.layout.n_columns:
        return blocks
    selection = blocks.layout.select(columns)
    return blocks.derive(lambda block: replace(block, x=block.x.select(*selection)), selection[0])


def combine_columns(blocks: Blocks[Block], basis: Floats) -> Blocks[Block]:
    """The same rows with a column X b for each row b of `basis`."""
    layout = Layout(len(basis))
    return blocks.derive(lambda block: replace(block, x=Matrix(layout, block.x.dot(basis))), layout)
