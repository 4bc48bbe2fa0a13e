"""Design matrices cut into blocks of rows, and the map-and-sum that every computation runs over them."""

from glmlite.blocks.block import Block, Blocks, LocalBlocks, combine_columns, row_slices, select_columns
from glmlite.blocks.layout import Layout
from glmlite.blocks.matrix import Coded, Matrix
from glmlite.blocks.threads import computing

__all__ = [
    "Block",
    "Blocks",
    "Coded",
    "Layout",
    "LocalBlocks",
    "Matrix",
    "combine_columns",
    "computing",
    "row_slices",
    "select_columns",
]
