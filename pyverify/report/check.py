"""The page for one checked solver: its findings, and its correct digits against conditioning."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes

from pyverify.figures import canvas

from .pages import Picture, render

if TYPE_CHECKING:
    from pyverify.checker import Result, Trial

_LAST_DECADE = 20
_BEYOND = 23
_MARKS: dict[str, dict[str, Any]] = {
    "excused": {"marker": "o", "facecolor": "none", "edgecolor": canvas.GREY, "lw": 0.7},
    "passed": {"marker": "o", "color": canvas.BLUE, "alpha": 0.55, "lw": 0},
    "failed": {"marker": "x", "color": canvas.RED, "lw": 1.2},
}


def check_page(result: "Result") -> str:
    """One self-contained HTML page for a result of `pyverify.check`."""
    measured = [trial for trial in result.trials if trial.headline]
    caption = (
        f"The {len(measured)} of {len(result.trials)} trials that had numbers to compare with the "
        "exact answer. A trial fails below its grey dash, the digits that the error budget "
        "demands on that input. The last column has κ beyond 10²⁰, or not estimated."
    )
    with matplotlib.style.context("default"):
        picture = Picture.of(digits_against_conditioning(measured), caption) if measured else None
    page = render("check.html", generator="pyverify check", result=result, picture=picture)
    return page.encode(errors="backslashreplace").decode()  # a solver's message may be bad Unicode


def digits_against_conditioning(trials: Sequence["Trial"]) -> Axes:
    shown = [trial.headline for trial in trials if trial.headline]
    decades = np.log10(np.maximum([comparison.condition for comparison in shown], 1))
    decades = np.where(decades <= _LAST_DECADE, decades, _BEYOND)
    right = np.array([comparison.digits_right for comparison in shown])
    demanded = np.array([comparison.digits_supported for comparison in shown])
    kinds = np.array([trial.status if trial.status in _MARKS else "excused" for trial in trials])

    ax = canvas.prepare(canvas.new_axes(), "condition number κ of XᵀX + λI", "correct digits")
    ax.scatter(decades, demanded, 22, canvas.FAINT, marker="_", label="demanded")
    for kind, mark in _MARKS.items():
        if (chosen := kinds == kind).any():
            ax.scatter(decades[chosen], right[chosen], 16, label=kind, **mark)
    ticks = range(0, _LAST_DECADE + 1, 5)
    ax.set_xticks([*ticks, _BEYOND], [*(f"$10^{{{tick}}}$" for tick in ticks), "other"])
    ax.set(xlim=(-1, _BEYOND + 1), ylim=(-0.6, 17.6), yticks=range(0, 17, 4))
    canvas.legend(ax, ncols=4)
    return ax
