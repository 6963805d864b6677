"""Figures of the error of the fit, and of its estimates."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

import pyverify
from pyverify import figures
from pyverify.figures import canvas
from pyverify.report.sample import BETA, SIGMA

from .drawings import LAMS, NO_INTERCEPT, X, draw_curves, mark, shows, y


def _mse(lams: Any) -> Any:
    return pyverify.risk(X, lams, beta=BETA, sigma=SIGMA, **NO_INTERCEPT).mse


@shows("bias-variance")
def _trade(ax: Axes) -> str:
    figures.bias_variance(X, LAMS, beta=BETA, sigma=SIGMA, ax=ax, **NO_INTERCEPT)
    return "On the sample, a little bias buys a larger fall in variance, so ridge wins at first."


@shows("hoerl-kennard-derivative")
def _tangent(ax: Axes) -> str:
    lams, slope = np.linspace(0, 4), -2 * SIGMA**2 * np.sum(np.linalg.svdvals(X) ** -4.0)
    mse = _mse(lams)
    curves = {"MSE": mse, "the line of slope −2σ² Σ 1/d⁴": mse[0] + slope * lams}
    draw_curves(ax, lams, curves, "MSE", xlabel="λ, from 0")
    ax.plot(0, mse[0], "o", color=canvas.INK, clip_on=False)
    ax.set(xlim=(0, 4), ylim=(0.8 * mse.min(), 1.05 * mse[0]))
    return "The sample’s MSE leaves least squares, at λ = 0, along a tangent that points down."


@shows("hoerl-kennard")
def _promise(ax: Axes) -> str:
    bound = 2 * SIGMA**2 / np.max((np.linalg.svd(X).Vh @ BETA) ** 2)
    lams = np.linspace(0, 6 * bound, canvas.CURVE_POINTS)
    mse = _mse(lams)
    curves = {"ridge": mse, "least squares": np.full_like(mse, mse[0])}
    draw_curves(ax, lams, curves, "MSE", xlabel="λ, from 0")
    ax.axvspan(0, bound, color=canvas.GREEN, alpha=0.15, lw=0)
    ax.set_xlim(0, lams[-1])
    return (
        f"For the sample, the theorem promises a gain in the shaded range, up to λ = {bound:.2f}. "
        "The gain lasts somewhat longer."
    )


@shows("theobald")
def _worst_combination(ax: Axes) -> str:
    gram, bound = X.T @ X, 2 * SIGMA**2 / (BETA @ BETA)
    root, lams = np.linalg.cholesky(gram), np.linspace(0, 4 * bound, 101)

    def ratios(lam: float) -> Any:
        inverse = np.linalg.inv(gram + lam * np.eye(len(BETA)))
        moments = inverse @ (SIGMA**2 * gram + lam**2 * np.outer(BETA, BETA)) @ inverse
        return np.linalg.eigvalsh(root.T @ moments @ root) / SIGMA**2

    best, *_, worst = np.array(list(map(ratios, lams))).T
    curves = {"the worst combination": worst, "the best": best}
    draw_curves(ax, lams, curves, "error, as a share of least squares’", xlabel="λ, from 0")
    ax.axhline(1, color=canvas.GREY, ls="--", lw=1)
    ax.axvspan(0, bound, color=canvas.GREEN, alpha=0.15, lw=0)
    ax.set_xlim(0, lams[-1])
    return "On the sample, no combination is worse in the shaded range, where λ‖β‖² ≤ 2σ²."


@shows("orthonormal-optimum")
def _orthonormal(ax: Axes) -> str:
    beta, sigma = np.ones(2), 0.8
    figures.bias_variance(np.eye(2), beta=beta, sigma=sigma, ax=ax, **NO_INTERCEPT)
    best = len(beta) * sigma**2 / float(beta @ beta)
    least = pyverify.risk(np.eye(2), best, beta=beta, sigma=sigma, **NO_INTERCEPT).mse
    ax.plot(best, least, "o", color=canvas.INK)
    mark(ax, best, f"λ* = {best:.2f}")
    return f"For X = I, β = (1, 1) and σ = {sigma}, the MSE is least at λ* = {best:.2f}."


@shows("optimism")
def _optimism(ax: Axes) -> str:
    rows = X[:10]
    size, signal = len(rows), rows @ BETA
    hats = pyverify.path(rows, np.eye(size), LAMS, **NO_INTERCEPT).predict(rows)
    bias = ((hats @ signal - signal) ** 2).mean(axis=1)
    training = bias + SIGMA**2 * ((np.eye(size) - hats) ** 2).sum(axis=(1, 2)) / size
    fresh = bias + SIGMA**2 * (1 + (hats**2).sum(axis=(1, 2)) / size)
    gap = 2 * SIGMA**2 * np.trace(hats, axis1=1, axis2=2) / size
    curves = {"training": training, "new responses": fresh, "2σ² tr(H)/n": gap}
    draw_curves(ax, LAMS, curves, "expected mean squared error")
    return "For ten rows of the sample. The third curve is the gap between the other two."


@shows("bayes-risk")
def _bayes_risk(ax: Axes) -> str:
    def averaged(tau: float, lams: Any) -> Any:
        # The MSE is quadratic in β, so points with the prior's second moments give its mean.
        points = tau * np.sqrt(len(BETA)) * np.eye(len(BETA))
        return np.mean([pyverify.risk(X, lams, beta=b, sigma=1).mse for b in points], axis=0)

    taus = 0.3, 0.5, 1
    draw_curves(ax, LAMS, {f"τ = {tau}": averaged(tau, LAMS) for tau in taus}, "average MSE")
    for tau, colour in zip(taus, canvas.COLOURS, strict=False):
        ax.plot(tau**-2, averaged(tau, tau**-2), "o", color=colour)
    ax.set_ylim(0, 2)
    return "For the sample’s X and σ = 1, each curve is least at its dot, λ = σ²/τ²."


@shows("leave-one-out")
def _refits(ax: Axes) -> str:
    scores = pyverify.select(X, y, LAMS, method="loo").scores
    draw_curves(ax, LAMS, {"from one fit": scores}, "leave-one-out score")
    lams = LAMS[::20]
    errors = [
        pyverify.path(np.delete(X, i, 0), np.delete(y, i), lams).predict(X[[i]])[:, 0] - y[i]
        for i in range(len(y))
    ]
    ax.plot(lams, np.mean(np.square(errors), axis=0), "o", color=canvas.RED, label="by refitting")
    canvas.legend(ax)
    return "The formula gives the sample’s whole curve. Each dot took 30 refits, and lies on it."


@shows("gcv")
def _shortcuts(ax: Axes) -> str:
    methods = {"leave-one-out": "loo", "GCV": "gcv"}
    scores = {name: pyverify.select(X, y, LAMS, method=m).scores for name, m in methods.items()}
    draw_curves(ax, LAMS, scores, "score")
    return "The sample’s leverages differ at small λ, and so do the scores. At large λ they agree."
