"""What is drawn is compared with textbook formulas, which share no code with the solvers."""

import io
import runpy

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose

import pyverify
from pyverify import InputError, figures

RANDOM = np.random.default_rng(0)
X = RANDOM.standard_normal((20, 3)) @ [[1, 0.8, 0], [0, 0.6, 0.5], [0, 0, 0.4]]
BETA = np.array([2.0, -1.0, 0.5])
y = X @ BETA + RANDOM.standard_normal(20)
GRAM = X.T @ X
LAMS = np.logspace(-2, 3, 26)

CALLS = {
    "ridge_trace": lambda X, y, **more: figures.ridge_trace(X, y, **more),
    "shrinkage_factors": lambda X, y, **more: figures.shrinkage_factors(X, **more),
    "bias_variance": lambda X, y, **more: figures.bias_variance(
        X, beta=np.ones(X.shape[1]), sigma=1, **more
    ),
    "train_test_error": lambda X, y, **more: figures.train_test_error(X, y, X, -y, **more),
    "cross_validation": lambda X, y, **more: figures.cross_validation(X, y, **more),
    "penalty_paths": lambda X, y, **more: figures.penalty_paths(X, y, **more),
    "posterior": lambda X, y, **more: figures.posterior(X, y, 1, **more),
    "penalty_balls": lambda X, y, **more: figures.penalty_balls(X[:, :2], y, **more),
    "kernel_fit": lambda X, y, **more: figures.kernel_fit(X[:, 0], y, 1, **more),
}


@pytest.fixture
def ax():
    return figures.new_axes()


def ridge(lam, X=X, y=y):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def drawn(ax, label):
    (artist,) = (a for a in ax.get_children() if str(a.get_label()).startswith(label))
    return artist


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("name", CALLS)
def test_draws_on_the_given_axes_and_changes_no_setting(name, ax):
    before = dict(matplotlib.rcParams.copy())
    assert CALLS[name](X, y, ax=ax, weights=np.arange(20)) is ax
    assert ax.has_data()
    assert dict(matplotlib.rcParams.copy()) == before


def test_without_axes_it_makes_a_pyplot_figure_but_only_for_good_input():
    pyplot.switch_backend("agg")
    pyplot.close("all")
    with pytest.raises(InputError, match="y has 3 rows"):
        figures.ridge_trace(X, y[:3])
    assert pyplot.get_fignums() == []
    assert figures.ridge_trace(X, y).figure is pyplot.gcf()
    pyplot.close("all")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", list(CALLS)[:-2])
def test_wide_data_with_a_constant_column_keeps_a_short_legend(name, ax):
    wide = np.random.default_rng(1).standard_normal((20, 60))
    wide[:, 0] = 1
    assert len(legend(CALLS[name](wide, y, ax=ax))) <= 8


def test_trace_is_sorted_and_leaves_zero_off_the_logarithmic_axis(ax):
    figures.ridge_trace(X, y, [10, 0, 1], intercept=False, mark=2, ax=ax)
    assert_allclose(drawn(ax, "x2").get_xydata(), [[1, ridge(1)[1]], [10, ridge(10)[1]]])
    assert legend(ax) == ["x1", "x2", "x3", "λ = 2"]


def test_trace_of_a_path_against_df(ax):
    figures.ridge_trace(pyverify.path(X, y, [0, 5], intercept=False), against="df", ax=ax)
    df = np.trace(np.linalg.solve(GRAM + 5 * np.eye(3), GRAM))
    assert_allclose(drawn(ax, "x1").get_xydata(), [[3, ridge(0)[0]], [df, ridge(5)[0]]])


def test_trace_names_the_largest_coefficients_and_still_draws_the_rest(ax):
    figures.ridge_trace(np.eye(12), np.arange(12), intercept=False, ax=ax)
    assert legend(ax) == [f"x{j}" for j in range(5, 13)]
    assert len(ax.collections[0].get_segments()) == 4


def test_shrinkage_is_a_half_at_the_squared_singular_value(ax):
    figures.shrinkage_factors(np.diag([3, 2]), [4, 9], intercept=False, ax=ax)
    assert_allclose(drawn(ax, "d = 3").get_ydata(), [9 / 13, 1 / 2])
    assert_allclose(drawn(ax, "d = 2").get_ydata(), [1 / 2, 4 / 13])


@pytest.mark.parametrize("sigma", [0.5, 0.02])
def test_shaded_region_ends_where_ridge_stops_winning(ax, sigma):
    figures.bias_variance(np.eye(2), beta=[1, 1], sigma=sigma, intercept=False, ax=ax)
    lams, mse = drawn(ax, "MSE").get_data()
    assert_allclose(mse, 2 * (lams**2 + sigma**2) / (1 + lams) ** 2)
    assert_allclose(drawn(ax, "bias²").get_ydata() + drawn(ax, "variance").get_ydata(), mse)
    (region,) = drawn(ax, "ridge is better").get_paths()
    assert region.vertices[:, 0].max() == pytest.approx(2 * sigma**2 / (1 - sigma**2), rel=0.01)


def test_training_and_test_errors(ax):
    figures.train_test_error(X[:12], y[:12], X[12:], y[12:], LAMS, intercept=False, ax=ax)
    squares = np.array([(y - X @ ridge(lam, X[:12], y[:12])) ** 2 for lam in LAMS])
    assert_allclose(drawn(ax, "training").get_ydata(), squares[:, :12].mean(axis=1))
    assert_allclose(drawn(ax, "test").get_ydata(), squares[:, 12:].mean(axis=1))


def test_one_standard_error_line_and_choice(ax):
    figures.cross_validation(X, y, LAMS, folds=4, seed=None, intercept=False, ax=ax)
    held_out = np.arange(20) // 5 == np.arange(4)[:, None]
    scores = np.array(
        [[np.mean((y[k] - X[k] @ ridge(lam, X[~k], y[~k])) ** 2) for k in held_out] for lam in LAMS]
    )
    best = scores[scores.mean(axis=1).argmin()]
    limit = best.mean() + best.std(ddof=1) / 2
    assert_allclose(drawn(ax, "least + 1").get_ydata(), limit)
    assert_allclose(drawn(ax, "largest").get_xdata(), LAMS[scores.mean(axis=1) <= limit].max())


def test_a_selection_without_folds_has_no_standard_error_line(ax):
    selection = pyverify.select(X, y, LAMS)
    figures.cross_validation(selection, ax=ax)
    assert len(legend(ax)) == 2
    assert_allclose(drawn(ax, "least").get_xydata(), [[selection.lam, selection.score]])


@pytest.mark.parametrize("radius", [0.5, 1.8])
def test_each_fit_is_the_best_point_of_its_ball_and_lies_on_a_level_curve(ax, radius):
    two = X[:, :2]
    figures.penalty_balls(two, y, radius=radius, intercept=False, ax=ax)
    angles = np.linspace(0, 2 * np.pi, 4001)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])

    def loss(points):
        return ((y - points @ two.T) ** 2).sum(axis=1)

    for name, order in ("ridge", 2), ("lasso", 1):
        point = drawn(ax, name).get_xydata()
        edge = radius * circle / np.linalg.norm(circle, order, axis=1, keepdims=True)
        assert np.linalg.norm(point[0], order) == pytest.approx(radius)
        assert loss(point) <= loss(edge).min() + 1e-9
        contours = (line.get_xydata() for line in ax.lines if len(line.get_xdata()) > 2)
        assert any(np.allclose(loss(contour), loss(point)) for contour in contours)


def test_a_large_ball_holds_least_squares(ax):
    figures.penalty_balls(X[:, :2], y, radius=50, intercept=False, ax=ax)
    for name in "ridge", "lasso":
        assert_allclose(drawn(ax, name).get_xydata()[0], ridge(0, X[:, :2]))


def test_only_the_lasso_and_the_elastic_net_have_zeros(ax):
    figures.penalty_paths(np.eye(2), [3, 1], lam2=1, intercept=False, ax=ax)
    second = {line.get_linestyle(): line for line in ax.lines if line.get_label() == "x2"}
    norm, coef = second["-"].get_data()
    assert_allclose(coef, norm / 4)
    for style, entry in ("--", 2), (":", 1):
        norm, coef = second[style].get_data()
        assert_allclose(coef, np.maximum(norm - entry, 0) / 2, atol=1e-12)


def test_posterior_intervals(ax):
    figures.posterior(X, y, 2, sigma=0.5, intercept=False, ax=ax)
    reach = 1.959964 * 0.5 * np.sqrt(np.linalg.inv(GRAM + 2 * np.eye(3)).diagonal())
    ends = np.array(drawn(ax, "95%").get_segments())[:, :, 0]
    assert_allclose(ends.T, [ridge(2) - reach, ridge(2) + reach], atol=1e-6)
    assert_allclose(drawn(ax, "least squares").get_xdata(), ridge(0))


def test_kernel_curve(ax):
    x = X[:, 0]
    figures.kernel_fit(x, y, [0.5, 1000], gamma=2, intercept=False, ax=ax)
    grid, curve = drawn(ax, "λ = 0.5").get_data()
    duals = np.linalg.solve(np.exp(-2 * (x[:, None] - x) ** 2) + 0.5 * np.eye(20), y)
    assert_allclose(curve, np.exp(-2 * (grid[:, None] - x) ** 2) @ duals, atol=1e-10)
    assert legend(ax) == ["λ = 0.5", "λ = 1000"]


@pytest.mark.parametrize("name", ["ridge_trace", "penalty_paths", "posterior", "penalty_balls"])
def test_column_names_stay_text(name, ax):
    names = [r"$\oops{$", "_hidden"]
    frame = pd.DataFrame(X[:, :2], columns=names)
    getattr(figures, name)(frame, y, *[1] * (name == "posterior"), ax=ax)
    svg = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg, format="svg")
    assert all(f"{name}</text>" in svg.getvalue() for name in names)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: figures.ridge_trace(X, y, against="x"), "against must be"),
        (lambda: figures.ridge_trace(X, y, ax="here"), "ax must be"),
        (lambda: figures.ridge_trace(X, y, [0]), "needs a positive value"),
        (lambda: figures.ridge_trace(X, X), "one target, but y has 3"),
        (lambda: figures.ridge_trace(pyverify.path(X, y), standardize=True), "cannot be given"),
        (lambda: figures.shrinkage_factors(np.ones((3, 2))), "no variation"),
        (lambda: figures.train_test_error(X, y, X, y[:1]), "y_test does not go with its X"),
        (lambda: figures.penalty_balls(X, y), "two independent columns"),
        (lambda: figures.penalty_balls(X[:, [0, 0]], y), "of rank 1"),
        (lambda: figures.kernel_fit(X, y, 1), "one column"),
        (lambda: figures.kernel_fit(y, y, LAMS), "can show 8"),
        (lambda: figures.kernel_fit(y, y, 1, kernel="precomputed"), "precomputed"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_example_draws_the_readmes_picture(root, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["example", str(tmp_path / "drawn.png")])
    runpy.run_path(str(root / "examples/teaching_figures.py"), run_name="__main__")
    shipped = pyplot.imread(root / "docs/figures.png")
    assert pyplot.imread(tmp_path / "drawn.png").shape == shipped.shape


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("lam", [0, 1e308])
def test_a_penalty_off_the_logarithmic_axis_is_only_named(lam, ax):
    figures.ridge_trace(X, y, [lam, 1, 2], mark=lam, ax=ax)
    ax.figure.draw_without_rendering()
    assert legend(ax)[-1].endswith("off the axis")
    figures.cross_validation(
        X, y, [lam, 1, 2], ax=figures.new_axes()
    ).figure.draw_without_rendering()


@pytest.mark.filterwarnings("error")
def test_errors_too_large_to_draw_are_refused(ax):
    with pytest.raises(InputError, match="too large to draw"):
        figures.train_test_error(X, y * 1e300, X, y, ax=ax)
