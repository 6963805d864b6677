"""The site's figures. Each function draws one, and names the claims that it illustrates."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

import pyverify
from pyverify import figures
from pyverify.figures import canvas

from .pages import Picture
from .sample import BETA, SIGMA, simulate

Drawing = Callable[[Axes], str]
"""Draws on the axes and returns the caption."""

DRAWINGS: dict[str, Drawing] = {}
X, y = simulate()
LAMS = np.logspace(-2, 4, canvas.CURVE_POINTS)
NO_INTERCEPT: dict[str, Any] = {"intercept": False}
ONE_PREDICTOR = [[2], [1]], [4, 1]


def pictures(claim_ids: Iterable[str]) -> dict[str, Picture]:
    @cache
    def picture(drawing: Drawing) -> Picture:
        ax = figures.new_axes()
        return Picture.of(ax, drawing(ax))

    return {claim: picture(DRAWINGS[claim]) for claim in claim_ids if claim in DRAWINGS}


def shows(*claim_ids: str) -> Callable[[Drawing], None]:
    return lambda drawing: DRAWINGS.update(dict.fromkeys(claim_ids, drawing))


def _curves(ax: Axes, x: Any, curves: dict[str, Any], ylabel: str, xlabel: str = "λ") -> None:
    canvas.prepare(ax, xlabel, ylabel, log_x=xlabel == "λ")
    labels, columns = dict(enumerate(curves)), np.column_stack(list(curves.values()))
    canvas.legend(ax, canvas.draw_curves(ax, x, columns, labels))


@shows("gram-posdef", "perturbation")
def _conditioning(ax: Axes) -> str:
    condition = pyverify.decompose(X, y).condition_number(LAMS)
    _curves(ax, LAMS, {"the sample": condition}, "condition number of A")
    return "A larger λ makes A better conditioned, and the fit less sensitive to its data."


@shows(
    "normal-equations", "closed-form", "augmented-data", "least-squares-limit", "monotone-path"
)  # fmt: skip
def _trace(ax: Axes) -> str:
    figures.ridge_trace(X, y, LAMS, ax=ax)
    return "The sample has one solution β̂ for each λ: least squares on the left, 0 on the right."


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
    _curves(ax, LAMS, fits, "first coefficient for cX")
    return "Doubling the sample’s X halves the curve and moves it to four times the λ."


@shows("standardisation")
def _units(ax: Axes) -> str:
    def predictions(X: Any, **model: Any) -> Any:
        return pyverify.path(X, y, LAMS, **model).predict(X)[:, 0]

    curves = {"X/10": predictions(X / 10), "10X": predictions(10 * X)}
    curves["either, standardised"] = predictions(10 * X, standardize=True)
    _curves(ax, LAMS, curves, "prediction for the first row")
    return "A change of units moves the sample’s predictions, unless it is standardised away."


@shows("shrink-to-target")
def _target(ax: Axes) -> str:
    whole = pyverify.decompose(X, y)
    coefs = np.array([whole.fit(lam, shrink_to=np.ones(len(BETA))).coef for lam in LAMS])
    figures.ridge_trace(replace(whole.path(LAMS), coefs=coefs), ax=ax)
    return "The sample, with β₀ = (1, …, 1): the coefficients are drawn to 1, and not to 0."


@shows("constrained-form", "elastic-net-kkt")
def _balls(ax: Axes) -> str:
    figures.penalty_balls([[1, 0.3], [0.3, 1]], [2.2, 1.3], radius=1, ax=ax, **NO_INTERCEPT)
    return (
        "Each fit is where a contour of the training error touches its ball. "
        "The lasso’s is at a corner, where a coefficient is 0."
    )


@shows("svd-shrinkage", "hat-matrix", "no-principal-zeros", "pitfall-projection")
def _shrinkage(ax: Axes) -> str:
    figures.shrinkage_factors(X, LAMS, ax=ax)
    return (
        "The sample’s shrinkage factors, which are eigenvalues of H. None reaches 0 or 1, "
        "the only eigenvalues that a projection has."
    )


@shows("degrees-of-freedom")
def _trace_by_df(ax: Axes) -> str:
    figures.ridge_trace(X, y, LAMS, against="df", ax=ax, **NO_INTERCEPT)
    return "The sample’s coefficients against tr H, which runs from 0 to the rank, 5."


@shows("bias-variance", "hoerl-kennard-derivative", "hoerl-kennard", "theobald", "gauss-markov")
def _risk(ax: Axes) -> str:
    figures.bias_variance(X, LAMS, beta=BETA, sigma=SIGMA, ax=ax)
    return "On the sample, a little bias buys a larger fall in variance, so ridge wins at first."


@shows("orthonormal-optimum")
def _orthonormal(ax: Axes) -> str:
    figures.bias_variance(np.eye(2), beta=[1, 1], sigma=0.8, ax=ax, **NO_INTERCEPT)
    return "For X = I, β = (1, 1) and σ = 0.8, the MSE is least at λ* = 0.64."


@shows("optimism")
def _optimism(ax: Axes) -> str:
    rows, draws = X[:10], 200
    fresh = rows @ BETA + SIGMA * np.random.default_rng(0).standard_normal((draws, len(rows)))
    figures.train_test_error(rows, y[:10], np.tile(rows, (draws, 1)), fresh.ravel(), LAMS, ax=ax)
    return "The training error on ten rows of the sample, and the error on new y at the same rows."


@shows("map-estimate", "posterior")
def _posterior(ax: Axes) -> str:
    figures.posterior(X, y, SIGMA**2, sigma=SIGMA, ax=ax)
    return "The posterior for the sample, with τ = 1. Its mean and mode are the ridge fit."


@shows("bayes-risk")
def _bayes_risk(ax: Axes) -> str:
    def averaged(tau: float) -> Any:
        # The MSE is quadratic in β, so points with the prior's second moments give its mean.
        points = tau * np.sqrt(len(BETA)) * np.eye(len(BETA))
        return np.mean([pyverify.risk(X, LAMS, beta=b, sigma=1).mse for b in points], axis=0)

    _curves(ax, LAMS, {f"τ = {tau}": averaged(tau) for tau in (0.3, 0.5, 1)}, "average MSE")
    ax.set_ylim(0, 2)
    return "For the sample’s X and σ = 1, each curve is least at λ = 1/τ²."


@shows("leave-one-out", "gcv")
def _shortcuts(ax: Axes) -> str:
    methods = {"leave-one-out": "loo", "GCV": "gcv"}
    scores = {name: pyverify.select(X, y, LAMS, method=m).scores for name, m in methods.items()}
    _curves(ax, LAMS, scores, "mean squared error")
    return "Both curves come from one factorisation of the sample. They part as the Hᵢᵢ differ."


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


@shows("duality-gap", "grouping")
def _three_paths(ax: Axes) -> str:
    figures.penalty_paths(X[:, :3], y, ax=ax)
    return "The minimisers for the sample’s first three predictors, under the three penalties."


@shows("soft-threshold", "bridge-threshold")
def _thresholds(ax: Axes) -> str:
    z = np.linspace(-3, 3, 601)
    curves = {f"q = {q}": pyverify.bridge_threshold(z, 2, q) for q in (2, 1, 0.5)}
    _curves(ax, z, curves, "the minimiser b", xlabel="z")
    return "At λ = 2: ridge (q = 2) scales, the lasso (q = 1) soft-thresholds, and q = ½ jumps."


@shows("push-through")
def _wide(ax: Axes) -> str:
    figures.ridge_trace(X[:3], y[:3], ax=ax, **NO_INTERCEPT)
    return "With three rows of the sample, a 3×3 system gives all five coefficients."


@shows("residual-bound", "error-enclosure")
def _certified(ax: Axes) -> str:
    fit, places = pyverify.fit(X, y, 1, **NO_INTERCEPT), np.arange(1, 16)
    found = [pyverify.certify(X, y, 1, fit.coef.round(k), intercept=None) for k in places]
    canvas.prepare(ax, "decimal places kept", "‖β − β̂‖")
    ax.semilogy(places, [bound.upper for bound in found], "v", color=canvas.RED, label="at most")
    ax.semilogy(places, [bound.lower for bound in found], "^", color=canvas.BLUE, label="at least")
    canvas.legend(ax)
    return "The sample’s coefficients, rounded and then certified. The two bounds all but meet."


@shows("pitfall-derivative-power")
def _slope(ax: Axes) -> str:
    lams = np.linspace(0, 0.4)
    mse = pyverify.risk([[2]], lams, beta=[1], sigma=1, **NO_INTERCEPT).mse
    curves = {"MSE": mse, "slope −1/2": mse[0] - lams / 2, "slope −1/8": mse[0] - lams / 8}
    _curves(ax, lams, curves, "MSE", xlabel="λ, near 0")
    return "For d = 2, σ = 1 and α = 1, only the line of slope −1/8 is a tangent."


@shows("pitfall-sup-norm")
def _sup_norm(ax: Axes) -> str:
    beta = np.linspace(0, 1.5, 151)
    squares = np.array([beta, 2 - beta]) ** 2
    curves = {"Euclidean": squares.sum(axis=0) + beta**2, "sup norm": squares.max(axis=0) + beta**2}
    _curves(ax, beta, curves, "objective", xlabel="β")
    return "The true objective is least at β̂ = 2/3, and the one with the sup norm at 1."


@shows("pitfall-coefficient-path")
def _sign_change(ax: Axes) -> str:
    figures.ridge_trace([[0, 1], [1, 1]], [2, 1], mark=1, ax=ax, **NO_INTERCEPT)
    return "The first coefficient is exactly 0 at λ = 1, changes sign, and grows before it fades."


@shows("pitfall-hat-spectrum")
def _hat_spectrum(ax: Axes) -> str:
    hats = pyverify.path(ONE_PREDICTOR[0], np.eye(2), LAMS, **NO_INTERCEPT).predict([[2], [1]])
    least, greatest = np.linalg.eigvalsh(hats).T
    _curves(ax, LAMS, {"along x": greatest, "across x": least}, "eigenvalue of H")
    return "For the one column x = (2, 1), one of H’s two eigenvalues is 0 at every λ."


@shows("pitfall-df-start")
def _df_start(ax: Axes) -> str:
    df = pyverify.path([[1, 1]], [0], LAMS, **NO_INTERCEPT).df
    _curves(ax, LAMS, {"tr H": df, "p": np.full_like(df, 2)}, "degrees of freedom")
    return "X = [[1, 1]] has two columns, and never more than one degree of freedom."


@shows("pitfall-prior-optimum")
def _two_optima(ax: Axes) -> str:
    lams, design = np.linspace(0.5, 4), np.diag([1, 2])
    curves = {
        f"α = {alpha}": pyverify.risk(design, lams, beta=alpha, sigma=1, **NO_INTERCEPT).mse
        for alpha in [(1, 0), (0, 1)]
    }
    _curves(ax, lams, curves, "MSE", xlabel="λ, near 2")
    for mse, colour in zip(curves.values(), canvas.COLOURS, strict=False):
        ax.plot(lams[mse.argmin()], mse.min(), "o", color=colour)
    ax.axvline(2, color=canvas.GREY, ls=":")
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
    _curves(ax, LAMS, curves, "prediction for the first row")
    return "For x = (2, 1) and y = (4, 1), doubling x acts as a penalty of λ/4."


@shows("pitfall-intercept-df")
def _intercept_df(ax: Axes) -> str:
    path = pyverify.path([[-1], [1]], [0, 0], LAMS)
    curves = {"tr H": path.df, "Σ d²/(d² + λ)": path.shrinkage.sum(axis=1)}
    _curves(ax, LAMS, curves, "degrees of freedom")
    return "For x = (−1, 1) with an intercept, the sum is short by 1 at every λ."
