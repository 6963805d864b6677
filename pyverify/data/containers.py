"""What kind of container holds a user's data. No library is imported just to ask."""

import sys
from typing import Any

import numpy as np

Names = tuple[str, ...]

_ARROW_INDEX = "__index_level_"


def is_sparse(value: Any) -> bool:
    if type(value) is np.ndarray:  # the usual case, and SciPy's own test is slow
        return False
    # A sparse matrix cannot exist before its module is loaded, so dense users never import it.
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(value)


def is_lazy(value: Any) -> bool:
    """Whether it is a Dask collection."""
    return hasattr(type(value), "__dask_graph__") and type(value).__module__.startswith("dask")


def is_pandas(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series | pandas.DataFrame)


def is_frame(value: Any) -> bool:
    """Whether it is a table with labelled columns: pandas', Dask's, Arrow's or Polars'."""
    return hasattr(type(value), "columns") and getattr(value, "ndim", 2) == 2


def column_names(X: Any) -> Names | None:
    """The labels of a data frame's columns, as text."""
    if not is_frame(X):
        return None
    if hasattr(type(X), "column_names"):
        return tuple(name for name in X.column_names if not name.startswith(_ARROW_INDEX))
    return tuple(map(str, X.columns.tolist() if is_pandas(X) else X.columns))


def columns(frame: Any) -> list[tuple[Any, Any]]:
    """Each label with its column, less the index that Arrow keeps of a pandas frame."""
    if is_pandas(frame):
        return list(frame.items())
    if hasattr(type(frame), "column_names"):
        found = zip(frame.column_names, frame.columns, strict=True)
        return [(name, column) for name, column in found if not name.startswith(_ARROW_INDEX)]
    return [(name, frame[name]) for name in frame.columns]
