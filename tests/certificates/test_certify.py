import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array, eye_array

import pyverify
from pyverify import InputError, certify, exact
from pyverify.certificates import observations, precise, refinement
from pyverify.certificates.certificate import _certificate
from pyverify.certificates.fast import FastBound
from pyverify.certificates.problem import CertifiedProblem
from pyverify.checker import REGIMES, problems
from pyverify.solvers.design import Design


def outcome(campaign, case, fit=None):
    fit = exact.rounded(case.answer) if fit is None else fit
    return campaign.audit(case, fit, certify(**case.arguments(fit)))


@pytest.mark.parametrize("regime", [r for r in REGIMES if r not in ("refit", "large")])
@settings(max_examples=6)
@given(st.data(), st.booleans())
def test_bounds_are_true_and_tight_in_every_regime(campaign, regime, data, standardize):
    drawn = data.draw(problems(regime))
    X, y = drawn.arguments()
    y = drawn.y[:, 0] if drawn.y.ndim == 2 else y
    lam = np.ravel(drawn.lam)[0] if np.ndim(drawn.lam) == 2 else drawn.lam
    case = campaign.Case(drawn.X, np.asarray(y), lam, drawn.intercept, drawn.weights, standardize)
    fit = exact.rounded(case.answer) * data.draw(st.sampled_from([1, 1 + 1e-12, 1.01]))
    certificate = certify(**case.arguments(fit) | {"X": X, "y": y})
    assert campaign.audit(case, fit, certificate) in ("sharp", "not unique")


def test_hard_problems_get_true_and_tight_bounds(campaign):
    outcomes = [outcome(campaign, *campaign.trial(seed)[1:]) for seed in range(200)]
    assert set(outcomes) == {"sharp", "not unique"}


def test_even_the_fast_bounds_that_are_set_aside_are_true(campaign):
    loose = 0
    for seed in range(1000, 1300):
        _, case, fit = campaign.trial(seed)
        model = CertifiedProblem.of(**vars(dataclasses.replace(case)))
        with np.errstate(all="ignore"):
            for enclosure in FastBound(model).enclosures(fit):
                assert campaign.audit(case, fit, _certificate(model, enclosure, None)) != "false"
                loose += not enclosure.is_tight()
    assert loose > 10


def test_a_coarse_gradient_that_would_cost_digits_is_followed_by_a_fine_one(monkeypatch):
    monkeypatch.setattr(refinement, "witnesses", None)
    rng = np.random.default_rng(9)
    X = rng.standard_normal((500, 4))
    y = X @ [1, 2, 3, 1e-9]
    best = exact.Ridge(X, y, intercept=False).fit(0)
    assert certify(X, y, 0, best.coef, intercept=None).coef_digits.min() >= 15


def test_hard_problems_cut_into_blocks_of_two_rows(campaign, monkeypatch):
    monkeypatch.setattr(observations, "_MAX_BLOCK_ROWS", 2)
    monkeypatch.setattr(observations, "_SPARSE_BLOCK_ROWS", 2)
    monkeypatch.setattr(observations, "_LARGE_BLOCK_VALUES", 0)
    outcomes = [outcome(campaign, *campaign.trial(seed)[1:]) for seed in range(2000, 2050)]
    assert set(outcomes) <= {"sharp", "not unique"}


@pytest.mark.parametrize(
    ("field", "factor"),
    [("upper", 0.9), ("lower", 1.1), ("coef_bounds", 1 + 1e-15), ("digits", 2), ("coef_digits", 2)],
)
def test_the_audit_notices_a_false_bound(campaign, data, field, factor):
    case = campaign.Case(*data, 1.0)
    fit = exact.rounded(case.answer) * (1 + 1e-9)
    honest = certify(**case.arguments(fit))
    false = dataclasses.replace(honest, **{field: getattr(honest, field) * factor})
    assert [campaign.audit(case, fit, c) for c in (honest, false)] == ["sharp", "false"]


@pytest.mark.parametrize("shape", [(9000, 3), (150, 40), (12, 300)])
@pytest.mark.parametrize(
    "options", [{}, {"standardize": True, "weighted": True}, {"sparse": True, "weighted": True}]
)
def test_ordinary_data_need_no_exact_arithmetic(campaign, monkeypatch, shape, options):
    monkeypatch.setattr(refinement, "witnesses", None)
    rng = np.random.default_rng(4)
    X, y = rng.integers(-9, 99, shape) / 8, rng.standard_normal(shape[0])
    X = csr_array(X * (X > 6)) if "sparse" in options else X
    weights = rng.integers(0, 9, len(y)) / 4 if "weighted" in options else None
    case = campaign.Case(X, y, 2.0, True, weights, "standardize" in options)
    assert outcome(campaign, case) == "sharp"


@pytest.mark.parametrize(
    ("name", "degree"),
    [("Norris", 1), ("Pontius", 2), ("NoInt1", 1), ("Filip", 10), ("Longley", 1), ("Wampler1", 5)],
)
def test_the_nist_files_are_certified_with_no_penalty(campaign, shared, name, degree):
    table = np.loadtxt(shared / "data" / f"{name}.dat", skiprows=60)
    X = np.hstack([table[:, 1:] ** k for k in range(1, degree + 1)])
    case = campaign.Case(X, table[:, 0], 0.0, name != "NoInt1")
    by_qr = np.linalg.qr(np.column_stack([X, np.ones(len(X))]) if case.intercept else X)
    assert outcome(campaign, case, np.linalg.solve(by_qr.R, by_qr.Q.T @ case.y)) == "sharp"
    assert certify(**case.arguments(exact.rounded(case.answer))).coef_digits.min() >= 15


def test_digits_are_counted_for_each_coefficient(data):
    fit = exact.ridge(*data, 1.0)
    coef = fit.coef * (1 + np.array([0, 3e-6, 3e-4]))
    certificate = certify(*data, 1.0, coef, intercept=fit.intercept * 1.002)
    assert certificate.coef_digits[0] >= 15
    assert certificate.coef_digits[1:].tolist() == [5, 3]
    assert (certificate.digits, certificate.intercept_digits) == (4, 2)


@pytest.mark.parametrize("standardize", [False, True])
def test_a_constant_column_is_known_to_be_zero(data, standardize):
    X, y = data
    X[:, 1] = 0.1
    fit = exact.ridge(X, y, 1.0, standardize=standardize)
    certificate = certify(X, y, 1.0, fit.coef, intercept=fit.intercept, standardize=standardize)
    assert certificate.coef_bounds[1].tolist() == [0, 0]
    assert certificate.coef_digits[1] == 16


@pytest.mark.parametrize("rows", [30, 2])
def test_dependent_columns_with_no_penalty_get_a_reason_and_no_bound(data, rows, tmp_path):
    X, y = data[0][:rows], data[1][:rows]
    X[:, 2] = 2 * X[:, 0]
    certificate = certify(X, y, 0, np.ones(3), intercept=0.0)
    assert (certificate.bounded, certificate.upper, certificate.digits) == (False, np.inf, 0)
    assert "not unique" in certificate.reason
    with pytest.raises(InputError, match="not unique"):
        certificate.save(tmp_path / "fit.cert")


def test_an_answer_past_the_largest_float_gets_a_reason_and_no_bound():
    certificate = certify([[1e-300]], [1e300], 0, [1.0], intercept=None)
    assert not certificate.bounded
    assert "too large" in certificate.reason


def test_past_the_work_limit_bounds_are_true_and_marked_loose(campaign, data, monkeypatch):
    monkeypatch.setattr(precise, "_MAX_WORK", 1000)
    X, y = data
    X[:, 2] = X[:, 0]
    case = campaign.Case(X, y, 1e-40)
    fit = exact.rounded(case.answer)
    certificate = certify(**case.arguments(fit))
    assert campaign.audit(case, fit, certificate) == "loose"
    assert "loose" in certificate.reason


@pytest.mark.parametrize("lam", [1.0, 1e-30])
def test_memory_maps_and_dask_arrays_give_the_same_bounds(data, lam, tmp_path):
    da, distributed = pytest.importorskip("dask.array"), pytest.importorskip("distributed")
    X, y = data
    X[:, 2] = X[:, 0]
    weights = np.r_[np.zeros(12), np.arange(1.0, 19)]
    fit = exact.ridge(X, y, lam, weights=weights, standardize=True)

    def upper(X):
        options = {"intercept": fit.intercept, "weights": weights, "standardize": True}
        return certify(X, y, lam, fit.coef * (1 + 1e-9), **options).upper

    expected = pytest.approx(upper(X), rel=0.1, abs=0)
    np.save(tmp_path / "X.npy", X)
    assert upper(np.load(tmp_path / "X.npy", mmap_mode="r")) == expected
    with distributed.Client(processes=False, n_workers=2, dashboard_address=None):
        assert upper(da.from_array(X, chunks=10)) == expected


def test_inputs_are_left_as_they_were(data):
    X, y = data
    coef, weights = np.ones(3), np.ones(30)
    for array in (X, y, coef, weights):
        array.flags.writeable = False
    assert certify(X, y, 1e-30, coef, intercept=1, weights=weights, standardize=True).bounded


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"coef": [1, 2]}, "coef must have one entry per column"),
        ({"coef": [1, np.nan, 2]}, "coef must be finite"),
        ({"intercept": True}, "intercept must be the fitted value"),
        ({"intercept": [1, 2]}, "intercept must be the fitted value"),
        ({"intercept": np.inf}, "intercept must be finite"),
        ({"lam": -1}, "lam must not be negative"),
        ({"y": np.ones((30, 2))}, "one at a time"),
        ({"X": np.full((30, 3), np.nan)}, "X must be finite"),
        ({"weights": np.zeros(30)}, "weights are all zero"),
        ({"standardize": "no"}, "standardize must be True or False"),
        ({"X": csr_array((30, 3_000_000))}, "the limit is 2,000,000"),
    ],
)
def test_bad_arguments_are_named(data, change, message):
    arguments = {"X": data[0], "y": data[1], "lam": 1, "coef": np.ones(3), "intercept": 0}
    with pytest.raises(InputError, match=message):
        pyverify.certify(**arguments | change)


@pytest.mark.parametrize("form", [np.ascontiguousarray, np.asfortranarray, csr_array])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize(("row", "weight"), [(70, 1), (299, 1), (70, 0)])
def test_one_bad_value_is_found_wherever_it_is(form, value, row, weight):
    X, weights = np.random.default_rng(5).random((300, 3)), np.ones(300)
    X[row, 1], weights[row] = value, weight
    with pytest.raises(InputError, match=rf"X\[{row}, 1\] is"):
        pyverify.certify(form(X), np.ones(300), 1, np.ones(3), intercept=0, weights=weights)


@pytest.mark.parametrize("row", [0, 15, 16, 287, 288, 299])
def test_the_survey_finds_the_extremes_in_any_row(row):
    X = np.random.default_rng(6).random((300, 3))
    X[row] = -5, 7, 0.5
    low, high, *_ = CertifiedProblem.of(
        X, X[:, 0], 1, intercept=True, weights=None, standardize=False
    ).observations.summary
    assert list(low) == [*X.min(axis=0), 1, -5]
    assert list(high) == [*X.max(axis=0), 1, X[:, 0].max()]


def test_a_certified_fit_is_accurate_and_its_bounds_are_true(campaign):
    outcomes = []
    for seed in range(3000, 3080):
        _, case, _ = campaign.trial(seed)
        fit, certificate = pyverify.certified_fit(**vars(dataclasses.replace(case)))
        unknowns = np.append(fit.coef, [fit.intercept] * case.intercept)
        outcomes.append(campaign.audit(case, unknowns, certificate))
        apart = pyverify.fit(**vars(dataclasses.replace(case)))
        unknowns = np.append(apart.coef, [apart.intercept] * case.intercept)
        assert certificate.digits >= min(12, certify(**case.arguments(unknowns)).digits - 2)
    assert set(outcomes) <= {"sharp", "not unique"}


@pytest.mark.parametrize("standardize", [False, True])
def test_a_certified_fit_sums_one_gram_matrix(monkeypatch, standardize):
    monkeypatch.setattr("pyverify.solvers.summaries.Moments.of", None)
    rng = np.random.default_rng(7)
    X, y = rng.normal(1e9, 1, (9000, 40)), rng.normal(1e6, 1, 9000)
    X[:, 3] = 0.1
    options = {"weights": rng.integers(0, 3, 9000), "standardize": standardize}
    fit, certificate = pyverify.certified_fit(X, y, 2, **options)
    assert certificate.digits >= 13
    assert certificate.upper == pytest.approx(
        certify(X, y, 2, fit.coef, intercept=fit.intercept, **options).upper
    )


@pytest.mark.parametrize("options", [{}, {"standardize": True}, {"intercept": False}])
def test_a_certified_fit_of_wide_data_factorises_once(campaign, monkeypatch, options):
    kernels, kernel = [], Design.kernel
    monkeypatch.setattr(Design, "kernel", lambda self: kernels.append(self) or kernel(self))
    rng = np.random.default_rng(7)
    X, y, lam = (
        rng.integers(-9, 99, (12, 400)) / 8,
        rng.standard_normal(12),
        rng.integers(1, 3, 400),
    )
    fit, certificate = pyverify.certified_fit(X, y, lam, **options)
    case = campaign.Case(X, y, lam, **options)
    unknowns = np.append(fit.coef, [fit.intercept] * case.intercept)
    assert campaign.audit(case, unknowns, certificate) == "sharp"
    assert len(kernels) == 1


def test_nearly_square_data_get_true_bounds_without_an_inverse(campaign, monkeypatch):
    trials = [campaign.trial(seed)[1:] for seed in range(4000, 4100)]
    with_inverse = [outcome(campaign, *trial) for trial in trials]
    monkeypatch.setattr("pyverify.certificates.fast._INVERSE_COSTS_A_PASS", 0)
    assert [outcome(campaign, *trial) for trial in trials] == with_inverse
    assert "false" not in with_inverse
    monkeypatch.setattr("pyverify.certificates.fast.Inverse", None)
    X = np.random.default_rng(0).normal(3, 1, (30, 30))
    assert pyverify.certified_fit(X, X[:, 0], 1).certificate.digits >= 14


@pytest.mark.parametrize("options", [{}, {"standardize": True}, {"intercept": False}])
def test_a_certified_fit_of_square_data_factorises_once(campaign, monkeypatch, options):
    monkeypatch.setattr("pyverify.certificates.fast._INVERSE_COSTS_A_PASS", 0)
    for unused in "Inverse", "Cholesky":
        monkeypatch.setattr(f"pyverify.certificates.fast.{unused}", None)
    rng = np.random.default_rng(7)
    X, y = rng.integers(-9, 99, (20, 18)) / 8, rng.standard_normal(20)
    fit, certificate = pyverify.certified_fit(X, y, 2.0, **options)
    case = campaign.Case(X, y, 2.0, **options)
    unknowns = np.append(fit.coef, [fit.intercept] * case.intercept)
    assert campaign.audit(case, unknowns, certificate) == "sharp"


@pytest.mark.filterwarnings("error")
def test_a_rough_correction_is_no_cause_for_a_warning():
    X, y = eye_array(10_001, format="csr"), np.arange(1.0, 10_002)
    assert certify(X, y, 1e-7, y / (1 + 1e-7), intercept=None).digits >= 15


def test_a_certified_fit_keeps_its_digits_beside_one_very_heavy_row():
    rng = np.random.default_rng(8)
    X, y = rng.normal(100, 1, (3000, 30)), rng.standard_normal(3000)
    weights = np.append(3e26, np.ones(2999))
    assert pyverify.certified_fit(X, y, 2, weights=weights).certificate.digits >= 12


def test_slopes_that_are_exactly_zero_have_every_digit(tmp_path):
    X, y = [[7, -9], [-9, 7], [-6, -6], [4, 4], [6, 6], [-8, -8]], [0, 0, 0, 0, 1, 1]
    certificate = pyverify.certify(X, y, 1.0, [0, 0], intercept=1 / 3)
    assert (certificate.upper, certificate.digits) == (0, 16)
    certificate.save(tmp_path / "zero.cert")
    assert pyverify.certify(X, [0, 0, 0, 1e-300, 1, 1], 1.0, [0, 0], intercept=1 / 3).upper > 0
