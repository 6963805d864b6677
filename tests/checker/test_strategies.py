import itertools
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from pyverify import InputError
from pyverify.checker import REGIMES, Problem, problems, regimes_of
from pyverify.checker.drawing import draw, sweep
from pyverify.checker.driver.containers import SPARSE
from pyverify.checker.regimes import BY_NAME, compatible, for_response


def centred(problem):
    return problem.X - problem.X.mean(axis=0)


def collinear(problem):
    singular = np.linalg.svd(centred(problem) / problem.X.std(axis=0), compute_uv=False)
    return singular[0] > 20 * singular[-1]


def degenerate(problem):
    data = np.column_stack([problem.X, problem.y])
    repeats = any(np.unique(data, axis=axis).shape != data.shape for axis in (0, 1))
    return repeats or not np.ptp(data, axis=0).all()


def outlier(problem):
    sizes = np.sort(np.abs(problem.X), axis=0)
    return (sizes[-1] > 100 * sizes[-2]).any()


def ties(problem):
    first, second, *_ = np.abs(np.corrcoef(problem.X.T, problem.y)[-1])
    return np.isclose(first, second)


def unusual_layout(problem):
    X, _ = problem.arguments()
    plain = isinstance(X, np.ndarray) and X.flags.c_contiguous and X.flags.writeable
    return not plain or X.shape[1] == 1


# Stated afresh, so that the strategies are not judged by their own labels.
REACHED = {
    "ordinary": lambda p: len(p.X) > p.X.shape[1] and np.linalg.cond(centred(p)) < 1e3,
    "no-intercept": lambda p: not p.intercept,
    "wide": lambda p: p.X.shape[1] >= len(p.X),
    "collinear": collinear,
    "degenerate": degenerate,
    "offset": lambda p: max(np.abs(p.X).min(axis=0).max(), np.abs(p.y).min()) > 1000,
    "column-scales": lambda p: p.X.std(axis=0).max() > 30 * p.X.std(axis=0).min(),
    "outlier": outlier,
    "ties": ties,
    "units": lambda p: any(not 1e-3 < np.abs(a).max() < 1e4 for a in (p.X, p.y)),
    "penalty": lambda p: np.ndim(p.lam) or not 1e-4 < p.lam < 1e4,
    "weights": lambda p: p.weights.shape == (len(p.X),),
    "many-targets": lambda p: p.y.ndim == 2,
    "integer": lambda p: p.arguments()[0].dtype.kind in "biu",
    "float32": lambda p: p.arguments()[0].dtype == np.float32,
    "sparse": lambda p: sparse.issparse(p.arguments()[0]),
    "layout": unusual_layout,
    "refit": lambda p: p.refit is not None,
    "large": lambda p: len(p.X) > 2048 or np.linalg.matrix_rank(p.X) >= 64,
    "many-classes": lambda p: len(set(p.y)) > 2,
    "separable": lambda p: (p.y != (p.X[:, 0] > np.median(p.X[:, 0]))).sum() <= 1 and p.lam < 0.3,
    "rare-class": lambda p: min(p.y.mean(), 1 - p.y.mean()) < 0.1,
    "zero-counts": lambda p: np.mean(p.y > 0) < 0.1,
    "large-counts": lambda p: p.y.max() > 50,
    "overflow": lambda p: np.abs(p.X).max() > 100 * np.median(np.abs(p.X)),
    "row-offsets": lambda p: p.extras["offset"].any(),
    "class-weights": lambda p: "class_weights" in p.extras,
    "labels": lambda p: "labels" in p.extras,
}


@pytest.mark.parametrize("regime", REGIMES)
@settings(max_examples=12)
@given(data=st.data())
def test_each_strategy_reaches_its_regime(regime, data):
    assert REACHED[regime](data.draw(problems(regime)))


@settings(max_examples=12)
@given(problems("wide", "weights"))
def test_regimes_combine(problem):
    assert REACHED["wide"](problem)
    assert REACHED["weights"](problem)


def test_a_run_visits_every_regime_alone_and_every_pair():
    seen = {regimes_of(problem) for problem in sweep(0)}
    names = [regime.name for regime in for_response("real")]
    assert frozenset() in seen
    assert all(frozenset({regime}) in seen for regime in names)
    pairs = (set(pair) for pair in itertools.combinations(names, 2))
    assert [p for p in pairs if compatible(p) and not any(p <= s for s in seen)] == []


def test_a_seed_repeats_its_problems():
    skip = set(REGIMES) - {"wide", "weights"}
    first, other, again = ([p.fingerprint for p in sweep(seed, skip=skip)] for seed in (3, 4, 3))
    assert first == again != other


@pytest.mark.parametrize("regimes", [("tall",), ("integer", "float32")])
def test_impossible_requests_are_refused(regimes):
    with pytest.raises(InputError):
        problems(*regimes)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_any_mixture_can_be_drawn_softened_switched_off_and_saved(seed):
    chooser = random.Random(seed)
    cheap = [regime for regime in for_response("real") if not regime.costly]
    for _ in range(60):
        mixture = {r.name: chooser.choice(r.variants) for r in chooser.sample(cheap, 4)}
        if not compatible(mixture):
            continue
        with np.errstate(all="ignore"):
            problem = draw(chooser.choice, mixture)
            if not problem.well_formed:  # it overflows float32, and the checker leaves it out
                assert "float32" in mixture
                continue
            assert Problem.from_json(problem.to_json()).fingerprint == problem.fingerprint
            for regime in map(BY_NAME.get, regimes_of(problem)):
                assert list(regime.switch_off(problem))
                assert regime.soften(problem, chooser.choice).X.shape == problem.X.shape
                unchanged = regime.soften(problem, lambda options: options[-1])
                assert np.array_equal(unchanged.X, problem.X)
                assert np.array_equal(unchanged.lam, problem.lam)


@pytest.mark.parametrize("dtype", [float, "int8", bool])
@pytest.mark.parametrize("container", SPARSE)
def test_untidy_sparse_arrays_hold_the_same_numbers(container, dtype):
    X = np.array([[1, 0, -3], [0, 0, 0], [5, 2, 0], [0, 7, 1]]).astype(dtype)
    given, _ = Problem(X, np.ones(4), 1.0, container=container).arguments()
    assert given.nnz == (12 if "repeated" in container else 6)
    assert np.array_equal(given.toarray(), X)
    assert given.data.astype(float).sum() == X.sum()  # also if it is converted before it is summed
    assert "-" not in container or not given.has_canonical_format


def test_a_run_holds_the_inputs_that_defeat_narrow_types_and_indices():
    problems = sweep(0)
    assert {p.X.dtype.name for p in problems} >= {"bool", "int8", "uint8", "int16", "uint16"}
    assert max(len(p.X) for p in problems) > 2**16
    assert any(p.wide and not np.any(p.lam) and not p.w.all() for p in problems)
