"""One fitted model: its posterior, or its curve through the data."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pyverify.data import as_floats, as_grid, as_weights, by_row, row_labels
from pyverify.errors import InputError
from pyverify.solvers.decomposition import decompose
from pyverify.solvers.kernel.fits import fit_kernel

from . import canvas
from .canvas import BLUE, GREY, RED, short
from .inputs import one_target

_MOST_INTERVALS = 20


def posterior(
    X: Any, y: Any, lam: float, *, sigma: float | None = None, ax: Axes | None = None, **model: Any
) -> Axes:
    """Each coefficient's posterior mean and credible intervals, beside its least-squares value.

    Of more than twenty coefficients, the largest are shown.
    """
    whole = decompose(X, y, **model)
    belief = whole.posterior(lam, sigma=sigma)
    mean = one_target(belief.mean, 1)
    shown = canvas.largest(np.abs(mean), _MOST_INTERVALS)
    names, rows = canvas.column_labels(belief.fit.names, len(mean)), np.arange(len(shown))
    subset = f" (the largest {len(shown)} of {len(mean):,})" * (len(shown) < len(mean))

    ax = canvas.prepare(ax, f"coefficient{subset}", "")
    ax.axvline(0, color=canvas.FAINT, lw=0.8, zorder=0)
    for level, width in (0.95, 1.3), (0.5, 5):
        low, high = (end.ravel()[shown] for end in belief.credible_interval(level))
        ax.hlines(rows, low, high, color=BLUE, lw=width, label=f"{level:.0%} interval")
    ax.plot(mean[shown], rows, "o", color=BLUE, mfc="white", ms=7, label="posterior mean")
    if whole.rank == len(mean):
        ax.plot(whole.fit(0).coef.ravel()[shown], rows, "x", color=RED, label="least squares")
    ax.set_yticks(rows, [names[j] for j in shown], parse_math=False, usetex=False)
    ax.set_ylim(len(rows) - 0.5, -0.5)
    canvas.legend(ax, ncols=2)
    return ax


def kernel_fit(
    x: Any, y: Any, lams: Any, *, kernel: Any = "rbf", ax: Axes | None = None, **model: Any
) -> Axes:
    """The data of one predictor, and the kernel ridge curve for each of `lams`.

    `model` holds options of `fit_kernel`. A point's area shows its weight.
    """
    index = row_labels(x, y)
    x, y = as_floats(x, "x"), one_target(as_floats(by_row(y, index, "y"), "y"), 1)
    lams, weights = as_grid(lams), as_weights(model.get("weights"), len(y), index)
    model["weights"] = weights
    if not x.ndim or x.shape[1:] not in ((), (1,)):
        raise InputError(f"x must be one column of numbers, but its shape is {x.shape}")
    if len(lams) > len(canvas.COLOURS):
        raise InputError(f"lams has {len(lams)} values; a figure can show {len(canvas.COLOURS)}")
    if kernel == "precomputed":
        raise InputError("a precomputed kernel has no values between the points to draw")
    fits = [fit_kernel(x.reshape(-1, 1), y, lam, kernel=kernel, **model) for lam in lams]
    grid = np.linspace(x.min(), x.max(), canvas.CURVE_POINTS)

    ax = canvas.prepare(ax, "x", "y")
    ax.scatter(x, y, 16 if weights is None else 120 * (weights / weights.max()), GREY, lw=0)
    for lam, fit, colour in zip(lams, fits, canvas.COLOURS, strict=False):
        ax.plot(grid, fit.predict(grid[:, None]), color=colour, label=f"λ = {short(lam)}")
    canvas.legend(ax, ncols=4)
    return ax
