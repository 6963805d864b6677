"""The slider page's panels: figures, and where each of their curves is at every λ."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from pyverify import figures
from pyverify.data import Array
from pyverify.solvers.decomposition import decompose

from .pages import Picture
from .sample import BETA, SIGMA, simulate

LAMS = np.logspace(-2, 4, 121)


class Curve(NamedTuple):
    """Each list has an entry for each λ. Places and widths are CSS percentages."""

    label: str
    colour: str
    values: list[str]
    heights: list[str]
    bar_starts: list[str]
    bar_widths: list[str]


class Panel(NamedTuple):
    title: str
    picture: Picture
    cursor: list[str]
    top: str
    bottom: str
    curves: list[Curve]


@cache
def explorer() -> dict[str, Any]:
    """The values of the page's template."""
    X, y = simulate()
    whole = decompose(X, y)
    path, mse = whole.path(LAMS), whole.risk([0, *LAMS], beta=BETA, sigma=SIGMA).mse
    ratios = mse[1:] / mse[0]
    panels = [
        _panel(
            "Coefficients",
            figures.ridge_trace(path, ax=figures.new_axes()),
            "Together they shrink as λ grows, though one of them may rise or change sign.",
        ),
        _panel(
            "Shrinkage factors",
            figures.shrinkage_factors(X, LAMS, ax=figures.new_axes()),
            "The share of its least-squares fit that each principal direction keeps. One with the "
            "singular value d is halved at λ = d², so the weakest go first.",
        ),
        _panel(
            "Bias and variance",
            figures.bias_variance(X, LAMS, beta=BETA, sigma=SIGMA, ax=figures.new_axes()),
            "At first the variance falls faster than the squared bias rises.",
        ),
    ]
    return {
        "lams": [np.format_float_positional(lam, 3, fractional=False, trim="-") for lam in LAMS],
        "summaries": [f"The MSE is {ratio:.0%} of that of least squares." for ratio in ratios],
        "freedoms": [
            f"Degrees of freedom: {df:.2f}. That is {factors:.2f}, the sum of the factors, plus 1 "
            "for the intercept."
            for df, factors in zip(path.df, path.shrinkage.sum(axis=1), strict=True)
        ],
        "start": int(ratios.argmin()),
        "panels": panels,
    }


def _percents(shares: Array) -> list[str]:
    return [f"{share:.2%}" for share in shares]


def _panel(title: str, ax: Axes, caption: str) -> Panel:
    """The moving parts are read off the drawn curves, so the two cannot disagree."""
    picture = Picture.of(ax, caption)  # drawing settles the layout
    to_picture = (ax.transData - ax.figure.transSubfigure).transform
    drawn = {line: np.asarray(line.get_xydata()) for line in ax.lines}
    drawn = {line: points for line, points in drawn.items() if len(points) == len(LAMS)}
    values = np.array([points[:, 1] for points in drawn.values()])
    low, high = min(values.min(), 0), values.max()
    curves = [
        Curve(
            str(line.get_label()),
            to_hex(line.get_color()),
            [f"{value:z.3f}".replace("-", "−") for value in row],
            _percents(1 - to_picture(points)[:, 1]),
            _percents((np.minimum(row, 0) - low) / (high - low)),
            _percents(np.abs(row) / (high - low)),
        )
        for (line, points), row in zip(drawn.items(), values, strict=True)
    ]
    cursor = _percents(to_picture(np.column_stack([LAMS, values[0]]))[:, 0])
    bottom, top = _percents(1 - ax.get_position().intervaly)
    return Panel(title, picture, cursor, top, bottom, curves)
