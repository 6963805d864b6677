"""The look that the figures share. Nothing here changes matplotlib's global settings."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from pyverify.data import Array
from pyverify.errors import InputError

# Okabe and Ito's colours, which colour-blind readers can tell apart, with a darker yellow.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b5aa6", "#857a00")
BLUE, RED, GREEN = COLOURS[:3]
INK, GREY, FAINT = "#22272e", "#6b7480", "#c9ced6"
CURVE_POINTS = 241

_FIGURE: dict[str, Any] = {"figsize": (5.1, 3.6), "layout": "constrained"}
_ABOVE: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": 3}
_LONGEST_NAME = 24


def new_axes() -> Axes:
    """Axes in a figure that pyplot does not know, so that it needs no display and no closing."""
    return Figure(**_FIGURE).subplots()


def prepare(ax: Axes | None, xlabel: str, ylabel: str, *, log_x: bool = False) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # which picks a backend, so only when it is wanted

        ax = pyplot.figure(**_FIGURE).subplots()
    elif not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    ax.spines[["top", "right"]].set_visible(False)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    if log_x:
        ax.set_xscale("log")
        ax.margins(x=0)
    return ax


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]] = (), **placement: Any) -> None:
    """A legend of `entries`, or of everything labelled. By default it is above the plot."""
    handles, labels = zip(*entries, strict=True) if entries else ax.get_legend_handles_labels()
    # Labels are set afterwards, as matplotlib hides those that start with an underscore.
    box = ax.legend(
        handles,
        [" "] * len(handles),
        frameon=False,
        fontsize=9,
        handlelength=1.6,
        columnspacing=1.2,
        borderaxespad=0.2,
        **(_ABOVE | placement),
    )
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False, usetex=False)


def legend_beside(ax: Axes, entries: Sequence[tuple[Artist, str]]) -> None:
    legend(ax, entries, loc="upper left", bbox_to_anchor=(1, 1), ncols=1)


def column_labels(names: Sequence[str] | None, count: int) -> list[str]:
    if names is None:
        return [f"x{j + 1}" for j in range(count)]
    lines = (textwrap.wrap(name, _LONGEST_NAME) or [""] for name in names)
    return [first + "…" * bool(rest) for first, *rest in lines]


def short(number: float) -> str:
    """Three significant digits, with no exponent below a million."""
    return f"{float(f'{number:.3g}'):g}"


def largest(sizes: Array, count: int = len(COLOURS)) -> list[int]:
    """The places of the `count` largest sizes, in their own order."""
    return sorted(np.argsort(-sizes, kind="stable")[:count].tolist())


def draw_curves(
    ax: Axes, x: Array, curves: Array, labels: Mapping[int, str], **style: Any
) -> list[tuple[Artist, str]]:
    """One curve per column: in colour if it has a label, and else faint. Returns the legend."""
    others = np.delete(curves, list(labels), axis=1).T
    if len(others):
        segments = np.stack(np.broadcast_arrays(x, others), axis=-1)
        ax.add_collection(LineCollection(list(segments), color=FAINT, lw=0.6, zorder=1, **style))
    return [
        (ax.plot(x, curves[:, j], color=colour, label=label, **style)[0], label)
        for (j, label), colour in zip(labels.items(), COLOURS, strict=False)
    ]


def draw_zero(ax: Axes) -> None:
    ax.axhline(0, color=FAINT, lw=0.8, zorder=0)
