"""Ridge beside the lasso and the elastic net."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon
from scipy.optimize import brentq

from pyverify.data import Array, as_number
from pyverify.errors import InputError
from pyverify.solvers.decomposition import decompose
from pyverify.solvers.lasso.fits import fit_lasso, lasso_path

from . import canvas
from .canvas import BLUE, INK, RED, short
from .inputs import drawable, one_target, visible_range

_MOST_NAMED = 5


def penalty_balls(
    X: Any,
    y: Any,
    *,
    radius: float | None = None,
    intercept: bool = True,
    weights: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """For two predictors, the ℓ₂ and ℓ₁ balls and the contours of the loss that touch them.

    By default the radius is half the norm of the least-squares coefficients.
    """
    model = {"intercept": intercept, "weights": weights}
    whole = decompose(X, y, **model)
    if not len(whole.scales) == whole.rank == 2:
        raise InputError(
            f"X must have two independent columns, not {len(whole.scales)} of rank {whole.rank}"
        )
    least_squares = whole.fit(0)
    centre = one_target(least_squares.coef, 1)
    if radius is None:
        radius = np.hypot(*centre) / 2 or 1.0
    radius = as_number(radius, "radius", positive=True)
    ridge = whole.fit(radius=radius).coef.ravel()
    lasso = _lasso_within(X, y, radius, model) if np.abs(centre).sum() > radius else centre

    ax = canvas.prepare(ax, "", "")
    for axis, name in zip(
        (ax.xaxis, ax.yaxis), canvas.column_labels(least_squares.names, 2), strict=True
    ):
        axis.set_label_text(f"coefficient of {name}", parse_math=False, usetex=False)
    canvas.draw_zero(ax)
    ax.axvline(0, color=canvas.FAINT, lw=0.8, zorder=0)
    corners = radius * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    ax.add_patch(Circle((0, 0), radius, color=BLUE, alpha=0.18, label="ℓ₂ ball"))
    ax.add_patch(Polygon(corners, color=RED, alpha=0.22, label="ℓ₁ ball"))
    angles = np.linspace(0, 2 * np.pi, canvas.CURVE_POINTS)
    d, V = whole.singular_values, whole.directions
    unit_contour = (V / d) @ [np.cos(angles), np.sin(angles)]
    for name, point, colour in ("lasso", lasso, RED), ("ridge", ridge, BLUE):
        level = np.hypot(*(d * (V.T @ (point - centre))))
        ax.plot(*(centre[:, None] + level * unit_contour), color=colour, lw=1)
        ax.plot(*point, "o", color=colour, zorder=3, label=name)
    for share in 1 / 3, 2 / 3:
        ax.plot(*(centre[:, None] + share * level * unit_contour), color=canvas.FAINT, lw=1)
    ax.plot(*centre, "+", color=INK, ms=9, label="least squares")
    ax.set_aspect("equal", adjustable="datalim")
    canvas.legend(ax)
    return ax


def _lasso_within(X: Any, y: Any, radius: float, model: dict[str, Any]) -> Array:
    def excess(lam: float) -> float:
        return float(np.abs(fit_lasso(X, y, lam, **model).coef).sum()) - radius

    top = 2 * lasso_path(X, y, **model).lams[0]
    share = brentq(lambda share: excess(share * top), 0, 1, xtol=1e-300, maxiter=2000)
    return fit_lasso(X, y, share * top, **model).coef.ravel()


def penalty_paths(
    X: Any, y: Any, *, lam2: float | None = None, ax: Axes | None = None, **model: Any
) -> Axes:
    """The ridge, lasso and elastic-net paths against their ℓ₁ norms, with a colour per column.

    `lam2` is the elastic net's λ₂; by default a tenth of the mean eigenvalue of XᵀX. The five
    largest coefficients are named.
    """
    whole = decompose(X, y, **model)
    if lam2 is None:
        with np.errstate(over="ignore"):
            eigenvalues = drawable(whole.singular_values**2, "the eigenvalues of XᵀX")
        lam2 = eigenvalues.sum() / max(whole.rank, 1) / 10
    lam2 = as_number(lam2, "lam2")
    ridge = whole.path(visible_range(whole))
    paths = {
        ("ridge", "-"): one_target(ridge.coefs, 2),
        ("lasso", "--"): one_target(lasso_path(X, y, **model).coefs, 2),
        (f"elastic net,\nλ₂ = {short(lam2)}", ":"): one_target(
            lasso_path(X, y, lam2=lam2, **model).coefs, 2
        ),
    }
    names = canvas.column_labels(ridge.names, len(whole.scales))
    sizes = np.abs(np.vstack(list(paths.values()))).max(axis=0)
    labels = {j: names[j] for j in canvas.largest(sizes, _MOST_NAMED)}

    ax = canvas.prepare(ax, "ℓ₁ norm of the coefficients", "coefficient")
    canvas.draw_zero(ax)
    colours, *_ = [
        canvas.draw_curves(ax, np.abs(coefs).sum(axis=1), coefs, labels, ls=style)
        for (_, style), coefs in paths.items()
    ]
    styles = [(Line2D([], [], color=INK, ls=style), name) for name, style in paths]
    canvas.legend_beside(ax, [*styles, *colours])
    return ax
