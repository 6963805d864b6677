"""What the figures ask of their arguments, and the penalties at which they draw."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyverify.data import Array, design_rows
from pyverify.errors import InputError
from pyverify.solvers.decomposition import Decomposition, decompose

from .canvas import CURVE_POINTS

_FLAT = 0.005
LARGEST_DRAWN = 1e200
"""Matplotlib puts ticks well beyond the data, and those must not overflow."""


def decompose_design(X: Any, model: Mapping[str, Any]) -> Decomposition:
    """For figures that do not depend on y."""
    options = dict(model)
    return decompose(design_rows(X, options.pop("weights", None)), None, **options)


def visible_range(whole: Decomposition) -> Array:
    """Penalties from where shrinkage starts to show to where it is all but complete."""
    grid = whole.grid(CURVE_POINTS)
    kept = whole.shrinkage(grid)
    moving = grid[((kept > _FLAT) & (kept < 1 - _FLAT)).any(axis=1)]
    return np.geomspace(moving[0], moving[-1], CURVE_POINTS) if len(moving) else grid


def on_log_axis(lams: Array) -> NDArray[np.intp]:
    """The places of the penalties that a logarithmic axis can show, from the least up."""
    order = np.argsort(lams)
    shown: NDArray[np.intp] = order[fits_log_axis(lams[order])]
    if not len(shown):
        raise InputError(
            f"lams needs a positive value, from {1 / LARGEST_DRAWN:g} to {LARGEST_DRAWN:g}, as λ "
            "is drawn on a logarithmic axis"
        )
    return shown


def fits_log_axis(lams: Any) -> Any:
    return (lams >= 1 / LARGEST_DRAWN) & (lams <= LARGEST_DRAWN)


def drawable(values: Array, name: str) -> Array:
    if not (np.abs(values) <= LARGEST_DRAWN).all():
        raise InputError(f"{name} pass {LARGEST_DRAWN:g}, too large to draw; rescale X or y")
    return values


def one_target(values: Array, axes: int) -> Array:
    """`values` without their axis of targets, if they have one."""
    if values.ndim > axes and values.shape[-1] > 1:
        raise InputError(f"a figure shows one target, but y has {values.shape[-1]} columns")
    return values.reshape(values.shape[:axes])


def refuse_data(result: object, **arguments: Any) -> None:
    """A finished result cannot follow options that say how to compute it."""
    if given := [name for name, value in arguments.items() if value is not None]:
        raise InputError(f"{', '.join(given)} cannot be given with a {type(result).__name__}")
