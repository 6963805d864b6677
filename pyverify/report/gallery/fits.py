"""Figures of the fit itself, and of its relatives."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

import pyverify
from pyverify import figures
from pyverify.figures import canvas
from pyverify.report.sample import BETA, SIGMA

from .drawings import LAMS, NO_INTERCEPT, ONE_PREDICTOR, X, draw_curves, shows, y


@shows("gram-posdef")
def _conditioning(ax: Axes) -> str:
    condition = pyverify.decompose(X, y).condition_number(LAMS)
    draw_curves(ax, LAMS, {"the sample": condition}, "condition number of A")
    return "A larger λ makes A better conditioned, and the fit less sensitive to its data."


@shows("one-predictor")
def _one_predictor(ax: Axes) -> str:
    figures.kernel_fit(*ONE_PREDICTOR, [0, 1, 5, 20], kernel="linear", ax=ax, **NO_INTERCEPT)
    return "The two points, and the lines of slope 9/5, 3/2, 9/10 and 9/25."


@shows("intercept")
def _pivot(ax: Axes) -> str:
    figures.kernel_fit(X[:, 0], y, [0, 30, 1000], kernel="linear", ax=ax)
    return "With the sample’s first predictor: every line passes through the point of means."


@shows("sample-weights")
def _weights(ax: Axes) -> str:
    weights = np.where(y > np.median(y), 8, 1)
    figures.kernel_fit(X[:, 0], y, [0, 100, 10_000], kernel="linear", weights=weights, ax=ax)
    return "The large points count eight times, and the lines turn about the weighted means."


@shows("equivariance")
def _rescaled(ax: Axes) -> str:
    fits = {f"c = {c}": pyverify.path(c * X, y, LAMS).coefs[:, 0] for c in (1, 2, 4)}
    draw_curves(ax, LAMS, fits, "first coefficient for cX")
    return "Doubling the sample’s X halves the curve and moves it to four times the λ."


@shows("standardisation")
def _units(ax: Axes) -> str:
    def predictions(X: Any, **model: Any) -> Any:
        return pyverify.path(X, y, LAMS, **model).predict(X)[:, 0]

    curves = {"X/10": predictions(X / 10), "10X": predictions(10 * X)}
    curves["either, standardised"] = predictions(10 * X, standardize=True)
    draw_curves(ax, LAMS, curves, "prediction for the first row")
    return "A change of units moves the sample’s predictions, unless it is standardised away."


@shows("shrink-to-target")
def _target(ax: Axes) -> str:
    whole = pyverify.decompose(X, y)
    coefs = np.array([whole.fit(lam, shrink_to=np.ones(len(BETA))).coef for lam in LAMS])
    figures.ridge_trace(replace(whole.path(LAMS), coefs=coefs), ax=ax)
    return "The sample, with β₀ = (1, …, 1): the coefficients are drawn to 1, and not to 0."


@shows("constrained-form")
def _balls(ax: Axes) -> str:
    figures.penalty_balls([[1, 0.3], [0.3, 1]], [2.2, 1.3], radius=1, ax=ax, **NO_INTERCEPT)
    return (
        "The ridge fit is where a contour of the training error touches the round ball. For "
        "comparison, the lasso’s ball has corners, at which a coefficient is 0."
    )


@shows("svd-shrinkage", "no-principal-zeros")
def _shrinkage(ax: Axes) -> str:
    figures.shrinkage_factors(X, LAMS, ax=ax)
    return (
        "The share that each principal direction of the sample keeps. Those with a small "
        "singular value d shrink first, and none ever reaches 0."
    )


@shows("hat-matrix", "pitfall-projection")
def _eigenvalues(ax: Axes) -> str:
    figures.shrinkage_factors(X, LAMS, ax=ax)
    return (
        "The sample’s shrinkage factors, which are eigenvalues of H. None reaches 0 or 1, "
        "the only eigenvalues that a projection has."
    )


@shows("map-estimate", "posterior")
def _posterior(ax: Axes) -> str:
    figures.posterior(X, y, SIGMA**2, sigma=SIGMA, ax=ax)
    return "The posterior for the sample, with τ = 1. Its mean and mode are the ridge fit."


@shows("k-fold")
def _folds(ax: Axes) -> str:
    figures.cross_validation(X, y, LAMS, ax=ax)
    return "Five-fold cross-validation of the sample, and the one-standard-error rule."


@shows("representer", "kernel-ridge")
def _kernel(ax: Axes) -> str:
    random = np.random.default_rng(1)
    x = np.sort(random.uniform(-3, 3, 30))
    figures.kernel_fit(x, np.sin(2 * x) + random.normal(0, 0.3, 30), [0.001, 0.3, 10], ax=ax)
    return "Fits to a noisy sine with the RBF kernel. Each is a constant plus a bump per point."


@shows("soft-threshold", "bridge-threshold")
def _thresholds(ax: Axes) -> str:
    z = np.linspace(-3, 3, 601)
    curves = {f"q = {q}": pyverify.bridge_threshold(z, 2, q) for q in (2, 1, 0.5)}
    draw_curves(ax, z, curves, "the minimiser b", xlabel="z")
    return "At λ = 2: ridge (q = 2) scales, the lasso (q = 1) soft-thresholds, and q = ½ jumps."


@shows("error-enclosure")
def _certified(ax: Axes) -> str:
    fit, places = pyverify.fit(X, y, 1, **NO_INTERCEPT), np.arange(1, 16)
    found = [pyverify.certify(X, y, 1, fit.coef.round(k), intercept=None) for k in places]
    canvas.prepare(ax, "decimal places kept", "‖β − β̂‖")
    ax.semilogy(places, [bound.upper for bound in found], "v", color=canvas.RED, label="at most")
    ax.semilogy(places, [bound.lower for bound in found], "^", color=canvas.BLUE, label="at least")
    canvas.legend(ax)
    return "The sample’s coefficients, rounded and then certified. The two bounds all but meet."


@shows("closed-form")
def _bowl(ax: Axes) -> str:
    rows, lam = X[:, :2], 10
    best = pyverify.fit(rows, y, lam, **NO_INTERCEPT).coef
    grid = np.stack(np.meshgrid(*(np.linspace(b - 2, b + 2, 81) for b in best)), axis=-1)
    objective = ((y - grid @ rows.T) ** 2).sum(axis=-1) + lam * (grid**2).sum(axis=-1)
    canvas.prepare(ax, "β₁", "β₂")
    levels = objective.min() + 5 * np.arange(1, 7) ** 2
    ax.contour(grid[..., 0], grid[..., 1], objective, levels, colors=canvas.BLUE, linewidths=1)
    ax.plot(*best, "o", color=canvas.RED, label="the closed form")
    canvas.legend(ax)
    return "Contours of J for two predictors of the sample, at λ = 10. The bowl has one bottom."


@shows("least-squares-limit")
def _limit(ax: Axes) -> str:
    design, lams = np.array([[1, 2]]), np.append(0, LAMS)
    path = pyverify.path(design, [5], lams, **NO_INTERCEPT).coefs
    canvas.prepare(ax, "β₁", "β₂")
    ax.axline((1, 2), (5, 0), color=canvas.GREY, label="exact fits")
    ax.plot(*path.T, color=canvas.BLUE, lw=2.2, label="ridge, for every λ")
    ax.plot(*path[0], "o", color=canvas.RED, label="λ → 0")
    ax.set(xlim=(-0.5, 5.2), ylim=(-0.3, 3), aspect="equal")
    canvas.legend(ax)
    return (
        "For the one row (1, 2) and y = 5, a whole line fits exactly. As λ falls, ridge moves "
        "from the origin to the nearest point of that line."
    )


@shows("monotone-path")
def _monotone(ax: Axes) -> str:
    path = pyverify.path(X, y, LAMS, **NO_INTERCEPT)
    lengths, errors = np.linalg.norm(path.coefs, axis=1), ((path.predict(X) - y) ** 2).sum(axis=1)
    curves = {"length of the fit": lengths / lengths[0], "training error": errors / (y @ y)}
    draw_curves(ax, LAMS, curves, "share of its largest value")
    return "On the sample, the length of the fit only falls, and the training error only rises."


@shows("degrees-of-freedom")
def _freedom(ax: Axes) -> str:
    df = pyverify.path(X, y, LAMS, **NO_INTERCEPT).df
    draw_curves(ax, LAMS, {"tr H": df, "rank of X": np.full_like(df, 5)}, "degrees of freedom")
    return "The sample with no intercept: the degrees of freedom fall from the rank, 5, to 0."


@shows("elastic-net-kkt")
def _correlations(ax: Axes) -> str:
    rows = X[:, :3]
    lams = np.linspace(0.002, 1.15, 150)[::-1] * 2 * np.abs(rows.T @ y).max()
    coefs = pyverify.lasso_path(rows, y, lams, **NO_INTERCEPT).coefs
    shares = 2 * (y - coefs @ rows.T) @ rows / lams[:, None]
    curves = dict(zip(("g₁/λ₁", "g₂/λ₁", "g₃/λ₁"), shares.T, strict=True))
    draw_curves(ax, lams, curves, "correlation, as a share of λ₁", xlabel="λ₁")
    ax.axhspan(-1, 1, color=canvas.FAINT, alpha=0.3, lw=0)
    ax.set_xscale("log")
    return (
        "The lasso on three predictors of the sample. The correlations with the residual stay "
        "between −λ₁ and λ₁, and a coefficient is 0 wherever its own is strictly between."
    )


@shows("gaussian-process")
def _process(ax: Axes) -> str:
    x, grid = np.array([[-2], [-1.5], [0], [0.4], [2]]), np.linspace(-4, 5, 181)[:, None]
    response, lam = np.sin(2 * x[:, 0]), 0.05

    def kernel(a: Any, b: Any) -> Any:
        return np.exp(-((a - b.T) ** 2))

    weights = np.linalg.solve(kernel(x, x) + lam * np.eye(len(x)), kernel(x, grid))
    mean, spread = response @ weights, np.sqrt(1 - (weights * kernel(x, grid)).sum(axis=0))
    canvas.prepare(ax, "x", "y")
    ax.plot(grid, mean, color=canvas.BLUE, label="mean")
    band: dict[str, Any] = {"color": canvas.BLUE, "alpha": 0.15, "lw": 0}
    ax.fill_between(
        grid[:, 0], mean - spread, mean + spread, label="± 1 standard deviation", **band
    )
    ax.plot(x, response, "o", color=canvas.INK, label="data")
    canvas.legend(ax)
    return "The variance is near 0 beside the data, and returns to k(x, x) = 1 far from them."
