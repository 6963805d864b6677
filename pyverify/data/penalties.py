"""The shapes that λ may have, for the solvers, the certificates and the exact answers alike."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numpy.typing import NDArray

from pyverify.errors import InputError

from .arguments import as_floats, require_non_negative
from .containers import Names, is_pandas
from .labels import axis_labels, by_column

_nearest_floats = partial(as_floats, rounding=True)


def as_penalty(
    lam: Any,
    n_columns: int | None,
    n_targets: int | None,
    names: Names | None = None,
    target_names: Names | None = None,
    *,
    name: str = "lam",
    convert: Callable[[Any, str], NDArray[Any]] = _nearest_floats,
) -> NDArray[Any]:
    """λ with shape (1, 1), or (p, 1) for one per column, or (1, k) for one per target.

    `n_columns` is None for a model that has no λ per column. `convert` makes the numbers.
    """
    p, k = n_columns, n_targets or 1
    if is_pandas(lam):
        lam = _by_label(lam, name, p, names, target_names)
    array = convert(lam, name)
    require_non_negative(array, name)
    if array.shape in ((), (1,), (1, 1)):
        return array.reshape(1, 1)
    if array.shape == (p,) == (k,):
        raise InputError(
            f"{name} is ambiguous with {p} columns and {k} targets: give it the shape "
            f"({p}, 1) for one per column or (1, {k}) for one per target"
        )
    if array.shape in ((p,), (p, 1)):
        return array.reshape(-1, 1)
    if array.shape in ((k,), (1, k)):
        return array.reshape(1, k)
    per_column = "" if p is None else f", one per column ({p})"
    raise InputError(
        f"{name} must be one number{per_column} or one per target ({k}), "
        f"but its shape is {array.shape}"
    )


def _by_label(
    lam: Any, name: str, p: int | None, names: Names | None, targets: Names | None
) -> Any:
    """A labelled λ in the data's order, and as a column or a row if its labels say which."""
    if lam.ndim == 2:
        in_a_row = len(lam) == 1 < lam.shape[1]
        return by_column(lam, targets, name, 1) if in_a_row else by_column(lam, names, name)
    # Numbers that pandas may have given by default say nothing of what they are for.
    labels = set(axis_labels(lam) or ()) - set(map(str, range(len(lam))))
    of_columns, of_targets = (not labels.isdisjoint(known or ()) for known in (names, targets))
    if of_targets and not of_columns:
        return by_column(lam, targets, name).to_frame().T
    if of_columns and not of_targets:
        return by_column(lam, names, name).to_frame()
    if len(lam) == 1:
        return lam
    return by_column(lam, names if len(lam) == p else targets, name)
