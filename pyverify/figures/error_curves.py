"""Errors against λ: in theory, on new data, and by cross-validation."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pyverify.data import Array, as_floats, as_grid, as_rows, as_weights, in_memory, new_rows
from pyverify.errors import InputError
from pyverify.solvers.choice import Choice
from pyverify.solvers.decomposition import decompose, select
from pyverify.solvers.results import Path

from . import canvas
from .canvas import BLUE, GREEN, GREY, INK, RED, short
from .inputs import (
    decompose_design,
    drawable,
    fits_log_axis,
    on_log_axis,
    one_target,
    refuse_data,
    visible_range,
)


def bias_variance(
    X: Any, lams: Any = None, *, beta: Any, sigma: float, ax: Axes | None = None, **model: Any
) -> Axes:
    """The squared bias, variance and MSE of β̂, shaded where the MSE is below least squares'.

    `beta` is the true coefficients and `sigma` the standard deviation of the noise.
    """
    whole = decompose_design(X, model)
    if lams is None:
        # With little noise, ridge wins only at penalties that hardly shrink anything.
        visible, wide = visible_range(whole), whole.risk(beta=beta, sigma=sigma)
        least = min(visible[0], wide.lams[wide.mse.argmin()] / 30)
        lams = np.geomspace(least, visible[-1], canvas.CURVE_POINTS)
    lams = as_grid(lams)
    risk = whole.risk(lams[on_log_axis(lams)], beta=beta, sigma=sigma)
    baseline = whole.risk(0, beta=beta, sigma=sigma).mse[0]
    drawable(np.append(risk.mse, baseline), "the squared errors")
    rival = "least squares" if whole.rank == len(whole.scales) else "minimum-norm least squares"

    ax = canvas.prepare(ax, "λ", "squared error of the coefficients", log_x=True)
    ax.plot(risk.lams, risk.squared_bias, color=RED, label="bias²")
    ax.plot(risk.lams, risk.variance, color=BLUE, label="variance")
    ax.plot(risk.lams, risk.mse, color=INK, lw=2.2, label="MSE")
    ax.axhline(baseline, color=GREY, ls="--", lw=1, label=rival)
    shade: dict[str, Any] = {"color": GREEN, "alpha": 0.2, "lw": 0, "label": "ridge is better"}
    better = risk.mse < baseline
    ax.fill_between(risk.lams, risk.mse, baseline, where=better, interpolate=True, **shade)
    ax.set_ylim(0, 1.05 * min(max(risk.mse.max(), baseline), 2.5 * baseline) or None)
    canvas.legend(ax)
    return ax


def train_test_error(
    X: Any,
    y: Any,
    X_test: Any,
    y_test: Any,
    lams: Any = None,
    *,
    test_weights: Any = None,
    ax: Axes | None = None,
    **model: Any,
) -> Axes:
    """The mean squared error of the predictions, on the rows that were fitted and on others."""
    whole = decompose(X, y, **model)
    lams = visible_range(whole) if lams is None else as_grid(lams)
    path = whole.path(lams[on_log_axis(lams)])
    training = _mean_squares(path, X, y, model.get("weights"), "y")
    test = _mean_squares(path, X_test, y_test, test_weights, "y_test")
    best = path.lams[test.argmin()]

    ax = canvas.prepare(ax, "λ", "mean squared error", log_x=True)
    ax.plot(path.lams, training, color=BLUE, label="training")
    ax.plot(path.lams, test, color=RED, label="test")
    ax.plot(best, test.min(), "o", color=RED, label=f"least at λ = {short(best)}")
    ax.set_ylim(bottom=0)
    canvas.legend(ax)
    return ax


@np.errstate(all="ignore")
def _mean_squares(path: Path, X: Any, y: Any, weights: Any, name: str) -> Array:
    try:
        rows = in_memory(as_rows(X, y, weights))
    except InputError as error:
        raise InputError(f"{name} does not go with its X: {error}") from None
    X = new_rows(rows.X, path.coefs.shape[1], path.names, given=rows.names)
    predictions, y = one_target(path.predict(X), 2), one_target(as_floats(rows.y, name), 1)
    squares = np.average((predictions - y) ** 2, axis=1, weights=as_weights(rows.weights, len(y)))
    return drawable(squares, "the squared errors")


def cross_validation(
    X: Any, y: Any = None, lams: Any = None, *, ax: Axes | None = None, **options: Any
) -> Axes:
    """The cross-validation error against λ, with the one-standard-error line if it has folds.

    `X` may be a `Selection`, in place of the data. `options` are those of `select`, except that
    the method is "kfold" by default.
    """
    if isinstance(X, Choice):
        refuse_data(X, y=y, lams=lams, **options)
        choice = X
    else:
        choice = select(X, y, lams, **{"method": "kfold", **options})
    shown, best = on_log_axis(choice.lams), choice.scores.argmin()
    lams, scores = choice.lams[shown], drawable(choice.scores[shown], "the scores")

    ax = canvas.prepare(ax, "λ", "mean squared error", log_x=True)
    ax.plot(lams, scores, color=BLUE, label="cross-validation")
    marks = {
        f"least, at the grid's {choice.edge}" if choice.edge else "least": (choice.lams[best], "o")
    }
    if (errors := choice.standard_errors) is not None:
        low, high, limit = scores - errors[shown], scores + errors[shown], choice.scores + errors
        ax.fill_between(lams, low, high, color=BLUE, alpha=0.15, lw=0, label="± 1 standard error")
        ax.axhline(limit[best], color=GREY, ls="--", lw=1, label="least + 1 standard error")
        marks["largest within it"] = (choice.lams[choice.scores <= limit[best]].max(), "s")
    for (name, (lam, marker)), colour in zip(marks.items(), (RED, GREEN), strict=False):
        score = choice.scores[choice.lams == lam][0]
        point = ([lam], [score]) if fits_log_axis(lam) else ([], [])
        ax.plot(
            *point, marker, color=colour, clip_on=not point[0], label=f"{name}: λ = {short(lam)}"
        )
    canvas.legend(ax, ncols=2)
    return ax
