"""Users' data: checks on arguments, and blocks of rows to sum over."""

from .arguments import (
    Array,
    Indices,
    as_flag,
    as_floats,
    as_grid,
    as_matrix,
    as_number,
    as_penalty,
    as_targets,
    as_weights,
    column_names,
    dense,
)
from .rows import Block, Chunk, Rows
from .sources import ArrayRows, as_arrays, as_rows

__all__ = [
    "Array",
    "ArrayRows",
    "Block",
    "Chunk",
    "Indices",
    "Rows",
    "as_arrays",
    "as_flag",
    "as_floats",
    "as_grid",
    "as_matrix",
    "as_number",
    "as_penalty",
    "as_rows",
    "as_targets",
    "as_weights",
    "column_names",
    "dense",
]
