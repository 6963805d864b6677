"""The one intake: a user's data become exactly the numbers and rows meant, or are refused."""

from .arguments import (
    Indices,
    as_flag,
    as_floats,
    as_grid,
    as_matrix,
    as_number,
    as_targets,
    as_weights,
    new_rows,
)
from .containers import Names, column_names, is_sparse
from .intercepts import absent, is_absent
from .labels import by_column, by_row, column_order, row_labels
from .numbers import Array, dense, numeric, to_float64, unrounded
from .penalties import as_penalty
from .rows import Block, Chunk, Rows
from .sources import ArrayRows, as_arrays, as_rows, design_rows, in_memory

__all__ = [
    "Array",
    "ArrayRows",
    "Block",
    "Chunk",
    "Indices",
    "Names",
    "Rows",
    "absent",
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
    "by_column",
    "by_row",
    "column_names",
    "column_order",
    "dense",
    "design_rows",
    "in_memory",
    "is_absent",
    "is_sparse",
    "new_rows",
    "numeric",
    "row_labels",
    "to_float64",
    "unrounded",
]
