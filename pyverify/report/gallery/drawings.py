"""Each figure is a function that draws it, and names the claims that it shows."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pyverify import figures
from pyverify.figures import canvas
from pyverify.report.pages import Picture
from pyverify.report.sample import simulate

Drawing = Callable[[Axes], str]
"""Draws on the axes and returns the caption."""

DRAWINGS: dict[str, Drawing] = {}
X, y = simulate()
LAMS = np.logspace(-2, 4, canvas.CURVE_POINTS)
NO_INTERCEPT: dict[str, Any] = {"intercept": False}
ONE_PREDICTOR = [[2], [1]], [4, 1]


def pictures(claim_ids: Iterable[str]) -> dict[str, Picture]:
    return {claim: _picture(DRAWINGS[claim]) for claim in claim_ids if claim in DRAWINGS}


@cache
def _picture(drawing: Drawing) -> Picture:
    ax = figures.new_axes()
    return Picture.of(ax, drawing(ax))


def shows(*claim_ids: str) -> Callable[[Drawing], None]:
    return lambda drawing: DRAWINGS.update(dict.fromkeys(claim_ids, drawing))


def draw_curves(ax: Axes, x: Any, curves: dict[str, Any], ylabel: str, xlabel: str = "λ") -> None:
    canvas.prepare(ax, xlabel, ylabel, log_x=xlabel == "λ")
    labels, columns = dict(enumerate(curves)), np.column_stack(list(curves.values()))
    canvas.legend(ax, canvas.draw_curves(ax, x, columns, labels))


def mark(ax: Axes, x: float, label: str) -> None:
    """A labelled vertical line."""
    ax.axvline(x, color=canvas.GREY, ls=":", lw=1.2)
    place: dict[str, Any] = {"xycoords": ax.get_xaxis_transform(), "textcoords": "offset points"}
    ax.annotate(label, (x, 0.93), (-4, 0), ha="right", fontsize=9, **place)
