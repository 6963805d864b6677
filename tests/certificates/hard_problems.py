"""Seeded hard problems, and an audit of their certificates in exact arithmetic."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from pyverify import exact

DIFFICULTIES = (
    *("wide", "collinear", "degenerate", "offset", "column-scales", "units", "extreme-units"),
    *("scattered-exponents", "tiny-penalty", "zero-penalty", "column-penalties", "weights"),
    *("standardize", "no-intercept", "sparse"),
)


@dataclass
class Case:
    X: object
    y: np.ndarray
    lam: object
    intercept: bool = True
    weights: np.ndarray | None = None
    standardize: bool = False

    @cached_property
    def model(self):
        return exact.Ridge(
            self.X,
            self.y,
            intercept=self.intercept,
            weights=self.weights,
            standardize=self.standardize,
        )

    @cached_property
    def answer(self):
        """The exact slopes, and then the intercept if there is one."""
        fit = self.model.fit(self.lam)
        return np.append(fit.rational_coef, [fit.rational_intercept.item()][: self.intercept])

    def is_unique(self):
        """Standardising gives a constant column the coefficient 0, unless it acts as intercept."""
        gram = self.model.gram(self.lam)
        gram = gram + np.diag(np.where(np.diag(gram) == 0, (np.asarray(self.lam) > 0) * 1, 0))
        identity = np.eye(len(gram), dtype=object)
        return (exact.matmul(gram, exact.solve(gram, identity)) == identity).all()

    def arguments(self, fit):
        """Those of `certify`, for the slopes and intercept in `fit`."""
        p = self.X.shape[1]
        return {
            **{name: getattr(self, name) for name in ("X", "y", "lam", "weights", "standardize")},
            "coef": fit[:p],
            "intercept": fit[p] if self.intercept else None,
        }


def hard_case(rng, difficulties):
    def power(low, high, size=None):
        return 10.0 ** rng.uniform(low, high, size)

    p = rng.integers(2, 7)
    n = rng.integers(1, p + 1) if "wide" in difficulties else p + rng.integers(1, 20)
    X = rng.standard_normal((n, p)) if rng.random() < 0.7 else rng.integers(-9, 10, (n, p)) / 1.0
    lam, weights = power(-2, 2), None
    if "collinear" in difficulties:
        X[:, 1] = X[:, 0] + power(-18, -3) * X[:, 1]
        lam *= power(-12, 0)
    y = X @ rng.standard_normal(p) + power(-16, 1) * rng.standard_normal(n)
    if "degenerate" in difficulties:
        index, value = [((..., 0), 0.3), ((..., 0), 0), ((..., 0), X[:, 1]), (0, X[-1])][
            rng.integers(4)
        ]
        X[index] = value
        y = y if rng.random() < 0.8 else np.full(n, rng.choice([0, 0.7]))
    if "offset" in difficulties:
        X, y = X + power(2, 13, p) * (rng.random(p) < 0.6), y + power(-2, 12)
    if "sparse" in difficulties:
        X *= rng.random((n, p)) < 0.5
    if "column-scales" in difficulties:
        X *= power(-12, 12, p)
    if "scattered-exponents" in difficulties:
        X, y = X * power(-30, 0, (n, p)), y * power(-30, 0, n)
        X[rng.integers(n), rng.integers(p)] = rng.choice([5e-324, 1e-310, 1e-200])
    if "units" in difficulties or "extreme-units" in difficulties:
        most = 140 if "extreme-units" in difficulties else 40
        unit = power(-most, most)
        X, y, lam = X * unit, y * power(-most, most), lam * unit**2
    if "tiny-penalty" in difficulties:
        lam *= power(-40, -8)
    if "column-penalties" in difficulties:
        lam = lam * power(-4, 4, p) * (rng.random(p) < 0.8)
    if "zero-penalty" in difficulties:
        lam = 0.0
    if "weights" in difficulties:
        weights = power(-1, 1, n) ** rng.choice([1, 12]) * (rng.random(n) < 0.8)
        weights[rng.integers(n)] = power(-3, 3)
    X = csr_array(X) if "sparse" in difficulties else X
    return Case(
        X, y, lam, "no-intercept" not in difficulties, weights, "standardize" in difficulties
    )


def some_fit(rng, case):
    """The best floats, or those spoilt by anything from a rounding to all their digits."""
    best = np.nan_to_num(exact.rounded(case.answer), posinf=1, neginf=-1)
    noise = 10.0 ** rng.uniform(-16, 0) * rng.standard_normal(len(best))
    return [best, best * (1 + noise), best + abs(best).max() * noise, 0 * best][
        rng.choice(4, p=[0.35, 0.4, 0.2, 0.05])
    ]


def audit(case, fit, certificate):
    """One of "false", "not unique", "no bound", "loose" and "sharp"."""
    if not certificate.bounded:
        return "no bound" if case.is_unique() else "not unique"
    p, answer = case.X.shape[1], case.answer
    errors = abs(exact.rational(fit) - answer)
    squared, norm = errors[:p] @ errors[:p], answer[:p] @ answer[:p]
    lower, upper = exact.rational([certificate.lower, certificate.upper]) ** 2
    bounds, digits = certificate.coef_bounds.tolist(), certificate.coef_digits.tolist()
    if case.intercept:
        bounds, digits = (
            [*bounds, certificate.intercept_bounds],
            [
                *digits,
                certificate.intercept_digits,
            ],
        )
    low, high = exact.rational(bounds).T
    sound = (
        lower <= squared <= upper
        and ((low <= answer) & (answer <= high)).all()
        and all(
            not d or e * 10**d <= abs(a) for d, e, a in zip(digits, errors, answer, strict=True)
        )
        and (not certificate.digits or squared * 100**certificate.digits <= norm)
    )
    if not sound:
        return "false"
    floor = exact.rational(Fraction(1, 10**30)) * norm
    return "sharp" if upper <= max(4 * squared, floor) else "loose"


def trial(seed):
    """The difficulties, the problem and a fit for this seed."""
    rng = np.random.default_rng(seed)
    difficulties = set(rng.choice(DIFFICULTIES, rng.integers(1, 5), replace=False).tolist())
    case = hard_case(rng, difficulties)
    return difficulties, case, some_fit(rng, case)
