"""How a ridge fit changes with λ."""

from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from pyverify.data import as_number
from pyverify.errors import InputError
from pyverify.solvers.decomposition import decompose
from pyverify.solvers.results import Path

from . import canvas
from .canvas import short
from .inputs import (
    decompose_design,
    fits_log_axis,
    on_log_axis,
    one_target,
    refuse_data,
    visible_range,
)


def ridge_trace(
    X: Any,
    y: Any = None,
    lams: Any = None,
    *,
    against: Literal["lam", "df"] = "lam",
    mark: float | None = None,
    ax: Axes | None = None,
    **model: Any,
) -> Axes:
    """Each coefficient against λ or the degrees of freedom. The eight largest are named.

    `X` may be a `Path`, in place of the data. `mark` puts a line at that value of the x axis.
    """
    if against not in ("lam", "df"):
        raise InputError(f'against must be "lam" or "df", not {against!r}')
    mark = None if mark is None else as_number(mark, "mark")
    if isinstance(X, Path):
        refuse_data(X, y=y, lams=lams, **model)
        path = X
    else:
        whole = decompose(X, y, **model)
        path = whole.path(visible_range(whole) if lams is None else lams)
    by_lam = against == "lam"
    shown = on_log_axis(path.lams) if by_lam else np.argsort(path.lams)
    x, coefs = (path.lams if by_lam else path.df)[shown], one_target(path.coefs, 2)[shown]
    names = canvas.column_labels(path.names, coefs.shape[1])

    ax = canvas.prepare(ax, "λ" if by_lam else "degrees of freedom", "coefficient", log_x=by_lam)
    canvas.draw_zero(ax)
    labels = {j: names[j] for j in canvas.largest(np.abs(coefs).max(axis=0))}
    entries = canvas.draw_curves(ax, x, coefs, labels)
    if mark is not None:
        style: dict[str, Any] = {"color": canvas.GREY, "ls": ":"}
        label = f"{'λ' if by_lam else 'df'} = {short(mark)}"
        if fits_log_axis(mark) or not (by_lam or mark > 1):
            entries.append((ax.axvline(mark, **style), label))
        else:
            entries.append((Line2D([], [], **style), f"{label}, off the axis"))
    canvas.legend_beside(ax, entries)
    return ax


def shrinkage_factors(X: Any, lams: Any = None, *, ax: Axes | None = None, **model: Any) -> Axes:
    """d²/(d² + λ) against λ, for each singular value d. Up to eight, evenly spread, are named."""
    whole = decompose_design(X, model)
    if not whole.rank:
        raise InputError("X has no variation, so there is nothing to shrink")
    path = whole.path(visible_range(whole) if lams is None else lams)
    shown, d = on_log_axis(path.lams), whole.singular_values
    named = np.linspace(0, whole.rank - 1, len(canvas.COLOURS)).round().astype(int).tolist()

    ax = canvas.prepare(ax, "λ", "shrinkage factor d²/(d² + λ)", log_x=True)
    labels = {j: f"d = {short(d[j])}" for j in named}
    entries = canvas.draw_curves(ax, path.lams[shown], path.shrinkage[shown], labels)
    ax.set_ylim(-0.02, 1.02)
    canvas.legend_beside(ax, entries)
    return ax
