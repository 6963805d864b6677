"""Figures of the counterexamples."""

import numpy as np
from matplotlib.axes import Axes

import pyverify
from pyverify import figures
from pyverify.figures import canvas

from .drawings import LAMS, NO_INTERCEPT, ONE_PREDICTOR, draw_curves, mark, shows


@shows("pitfall-derivative-power")
def _slope(ax: Axes) -> str:
    lams = np.linspace(0, 0.4)
    mse = pyverify.risk([[2]], lams, beta=[1], sigma=1, **NO_INTERCEPT).mse
    curves = {
        "MSE": mse,
        "False: slope −1/2": mse[0] - lams / 2,
        "True: slope −1/8": mse[0] - lams / 8,
    }
    draw_curves(ax, lams, curves, "MSE", xlabel="λ, near 0")
    return "For d = 2, σ = 1 and α = 1, only the line of slope −1/8 is a tangent."


@shows("pitfall-sup-norm")
def _sup_norm(ax: Axes) -> str:
    beta = np.linspace(0, 1.5, 151)
    squares = np.array([beta, 2 - beta]) ** 2
    curves = {"Euclidean": squares.sum(axis=0) + beta**2, "sup norm": squares.max(axis=0) + beta**2}
    draw_curves(ax, beta, curves, "objective", xlabel="β")
    return "The true objective is least at β̂ = 2/3, and the one with the sup norm at 1."


@shows("pitfall-coefficient-path")
def _sign_change(ax: Axes) -> str:
    figures.ridge_trace([[0, 1], [1, 1]], [2, 1], mark=1, ax=ax, **NO_INTERCEPT)
    return "The first coefficient is exactly 0 at λ = 1, changes sign, and grows before it fades."


@shows("pitfall-hat-spectrum")
def _hat_spectrum(ax: Axes) -> str:
    hats = pyverify.path(ONE_PREDICTOR[0], np.eye(2), LAMS, **NO_INTERCEPT).predict([[2], [1]])
    least, greatest = np.linalg.eigvalsh(hats).T
    draw_curves(ax, LAMS, {"along x": greatest, "across x": least}, "eigenvalue of H")
    return "For the one column x = (2, 1), one of H’s two eigenvalues is 0 at every λ."


@shows("pitfall-df-start")
def _df_start(ax: Axes) -> str:
    df = pyverify.path([[1, 1]], [0], LAMS, **NO_INTERCEPT).df
    draw_curves(ax, LAMS, {"tr H": df, "p": np.full_like(df, 2)}, "degrees of freedom")
    return "X = [[1, 1]] has two columns, and never more than one degree of freedom."


@shows("pitfall-prior-optimum")
def _two_optima(ax: Axes) -> str:
    lams, design = np.linspace(0.5, 4), np.diag([1, 2])
    curves = {
        f"α = {alpha}": pyverify.risk(design, lams, beta=alpha, sigma=1, **NO_INTERCEPT).mse
        for alpha in [(1, 0), (0, 1)]
    }
    draw_curves(ax, lams, curves, "MSE", xlabel="λ, near 2")
    for mse, colour in zip(curves.values(), canvas.COLOURS, strict=False):
        ax.plot(lams[mse.argmin()], mse.min(), "o", color=colour)
    mark(ax, 2, "the formula")
    return "Two signals of the same size. Neither is best served by λ = 2."


@shows("pitfall-zero-signal")
def _no_signal(ax: Axes) -> str:
    figures.bias_variance(np.eye(2), beta=[0, 0], sigma=1, ax=ax, **NO_INTERCEPT)
    return "With β = 0 there is no bias to pay, so the MSE is the variance and falls for ever."


@shows("pitfall-scale-invariance")
def _doubled(ax: Axes) -> str:
    x, response = np.array(ONE_PREDICTOR[0]), ONE_PREDICTOR[1]
    curves = {
        name: pyverify.path(column, response, LAMS, **NO_INTERCEPT).predict(column)[:, 0]
        for name, column in [("x", x), ("2x", 2 * x)]
    }
    draw_curves(ax, LAMS, curves, "prediction for the first row")
    return "For x = (2, 1) and y = (4, 1), doubling x acts as a penalty of λ/4."


@shows("pitfall-intercept-df")
def _intercept_df(ax: Axes) -> str:
    path = pyverify.path([[-1], [1]], [0, 0], LAMS)
    curves = {"tr H": path.df, "Σ d²/(d² + λ)": path.shrinkage.sum(axis=1)}
    draw_curves(ax, LAMS, curves, "degrees of freedom")
    return "For x = (−1, 1) with an intercept, the sum is short by 1 at every λ."


@shows("pitfall-separation")
def _separated(ax: Axes) -> str:
    slope = np.linspace(0, 8, 161)
    loss = 2 * np.logaddexp(0, -slope)
    curves = {"no penalty": loss, "λ = 0.05": loss + 0.05 * slope**2 / 2}
    draw_curves(ax, slope, curves, "objective", xlabel="β")
    return "For x = (−1, 1) and y = (0, 1), the loss falls for ever. A penalty gives it a bottom."
