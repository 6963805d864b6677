"""Ridge regression: the exact value of each quantity, and the error allowed in it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from pyverify import exact
from pyverify.exact.rational import Rationals

from ..answers import NOISE_VARIANCE, Answer, Expected
from ..budget import Budget, Standard, norms
from ..problem import SMALL_COLUMNS, SMALL_ROWS, Floats, Numbers, Problem
from ..quantities.quantity import Reference
from ..regimes.outlier import lone_entries
from .model import Model

# Past Cholesky's reach the first-order bound on the fitted values is only a guide.
FITTED_MARGIN = 100
# There an explicit inverse, too, is now and then worse than β = 0, but seldom by this factor.
HOPELESS_FACTOR = 1e4
# A lone outlier defeats the shortcut for leave-one-out, but not refitting. It is owed this much.
OUTLIER_ERROR = 1e-2


class Ridge(Model):
    name = "ridge"
    objective = "Σ wᵢ(yᵢ − b − xᵢβ)² + λ‖β‖²"

    def reference(self, problem: Problem, answer: Answer, standard: Standard) -> Reference | None:
        return ridge_reference(problem, answer.lam(problem), standard)

    def prepare(self, problem: Problem, usual: Answer, standard: Standard) -> None:
        if "lam" not in usual and np.ndim(problem.lam) < 2:
            reference = self.reference(problem, usual, standard)
            if reference and "predictions" in usual:
                reference.expected("predictions", usual)

    def implied_penalty(self, problem: Problem, answer: Answer) -> float | None:
        """From the normal equations, Zᵀ(z − Zβ) = λβ."""
        if "coef" not in answer:
            return None
        coef = answer["coef"]
        return max(
            float(np.sum(coef * residual_correlations(problem, coef)) / np.sum(coef**2)), 0.0
        )


def residual_correlations(problem: Problem, coef: Floats) -> Floats:
    """Zᵀ(z − Zβ) in floats, where Z and z are centred if there is an intercept, and weighted."""
    X, Y = problem.X.astype(float), problem.Y
    if problem.intercept:
        X, Y = (values - np.average(values, 0, problem.w) for values in (X, Y))
    return np.asarray((X.T * problem.w) @ (Y - X @ coef))


def ridge_reference(problem: Problem, lam: Floats, standard: Standard) -> Reference | None:
    if "penalized-intercept" in standard.convention and problem.intercept:
        if lam.ndim:
            return None
        ones = np.ones((len(problem.X), 1), problem.X.dtype)
        widened = replace(problem, X=np.hstack([problem.X, ones]), intercept=False)
        whole = _with_free_intercept(widened, lam, standard)
        return whole and _PenalisedIntercept(problem, whole)
    return _with_free_intercept(problem, lam, standard)


def _with_free_intercept(
    problem: Problem, lam: Floats, standard: Standard
) -> "RidgeReference | None":
    penalty = problem.penalties(lam, standard.convention)
    if not (np.isfinite(penalty) & (penalty >= 0)).all():
        return None
    key = (penalty.tobytes(), standard)
    if key not in problem.cache:
        # Under a convention, which norm is the least is an open question.
        least_norm = standard.minimum_norm and not penalty.any() and not standard.convention
        owed = least_norm or penalty.all() or exact_data(problem).rank(penalty) == len(penalty)
        problem.cache[key] = RidgeReference(problem, penalty, standard) if owed else None
    reference: RidgeReference | None = problem.cache[key]
    return reference


def exact_data(problem: Problem) -> exact.Ridge:
    if "exact" not in problem.cache:
        X = problem.X.astype(int) if problem.X.dtype == bool else problem.X
        problem.cache["exact"] = exact.Ridge(
            X, problem.Y, intercept=problem.intercept, weights=problem.weights
        )
    data: exact.Ridge = problem.cache["exact"]
    return data


def sample(count: int, small: int) -> Numbers:
    """All of a few indices; of many, the ends, since each costs an exact solve."""
    return np.arange(count) if count <= small else np.array([0, count - 1])


class RidgeReference(Reference):
    """For a problem with one penalty for all its targets, given here for each column."""

    def __init__(self, problem: Problem, penalty: Floats, standard: Standard) -> None:
        self.problem, self.penalty = problem, penalty
        model = self.data = exact_data(problem)
        self.X = problem.X.astype(float)
        self.rank = model.rank(penalty)
        self.fit = model.fit(penalty[:, None])
        self.root_w = np.sqrt(problem.w)[:, None]
        self.x_mean = exact.rounded(model.x_mean)
        self.budget = Budget(
            Z=self.root_w * self._centred(self.X, model.x_mean),
            z=self.root_w * self._centred(problem.Y, model.y_mean),
            x_norms=norms(self.root_w * self.X),
            y_norms=norms(self.root_w * problem.Y),
            penalty=penalty,
            coef=self.fit.coef,
            rank=self.rank,
            intercept=problem.intercept,
            eps=problem.eps,
            standard=standard,
        )
        self.condition = self.budget.condition
        self.hopeless = not np.isfinite(self.budget.coefficients).all()

    @staticmethod
    def _centred(values: Floats, mean: Rationals) -> Floats:
        """Right to rounding, from the mean split into two floats."""
        head = exact.rounded(mean)
        return np.asarray(values - head - exact.rounded(mean - exact.rational(head)))

    def _at(self, rows: Floats, coef_error: Floats) -> Floats:
        """The error allowed in predictions at these rows, given that in the coefficients."""
        budget, total = self.budget, np.sqrt(self.problem.w.sum())
        level = (budget.moved + budget.standard.accuracy * budget.y_norms) / total
        products = np.abs(rows) @ np.abs(self.fit.coef) + np.abs(self.fit.intercept)
        slopes = np.abs(rows - self.x_mean) @ coef_error
        return np.asarray(slopes + level * self.problem.intercept + budget.gamma * products)

    def coef(self, answer: Answer) -> Expected:
        d = np.where(self.budget.d > 0, self.budget.d, 1)[:, None]
        scale = np.abs(d * self.fit.coef).max(axis=0) / d
        return Expected(self.fit.coef, self.budget.coefficients, scale)

    def intercept(self, answer: Answer) -> Expected:
        origin = np.zeros((1, len(self.x_mean)))
        allowed = self._at(origin, self.budget.coefficients)[0] if self.problem.intercept else 0
        scale = np.maximum(np.abs(self.fit.intercept), np.abs(self.problem.Y).max(axis=0))
        return Expected(self.fit.intercept, allowed + np.zeros_like(scale), scale)

    def predicted_at(self, rows: Floats) -> Expected:
        values = self.fit.predict(rows)
        allowed = self._at(rows, self.budget.coefficients)
        return Expected(values, allowed, np.abs(values).max(axis=0))

    def held_out(self, rows: Problem) -> Expected:
        return self.predicted_at(rows.X.astype(float))

    @cached_property
    def _predictions(self) -> Expected:
        return self.predicted_at(self.problem.X_new.astype(float))

    def predictions(self, answer: Answer) -> Expected:
        return self._predictions

    @cached_property
    def loo_residuals(self) -> Expected:
        w, Y = self.problem.w, self.problem.Y
        values, allowed = np.zeros_like(Y), np.full_like(Y, np.inf)
        if np.count_nonzero(w) > 1 and self.penalty.all():
            outliers = np.flatnonzero(lone_entries(self.problem).any(axis=1))[:4]
            rows = np.union1d(sample(len(w), SMALL_ROWS), outliers)
            rows = rows[w[rows] > 0]
            remainders = 1 - self.data.leverages(self.penalty, rows)
            residuals = self.data.y[rows] - self.fit.rational_predict(self.X[rows])
            values[rows] = exact.rounded(residuals / remainders[:, None])
            root_w = self.root_w[rows]
            scaled = self.budget.leave_one_out(
                rows, exact.rounded(remainders), root_w * values[rows]
            )
            allowed[rows] = scaled / root_w
            for row in outliers:
                owed = np.maximum(self._refitted(row), OUTLIER_ERROR * np.abs(values[row]))
                allowed[row] = np.fmin(allowed[row], owed)
        return Expected(values, allowed, 1.0)

    def _refitted(self, row: int) -> Floats:
        """The error allowed in the prediction of this row, by Cholesky on all the others."""
        others = self.problem.part(rows=np.arange(len(self.X)) != row)
        # A column of zeros gets the coefficient 0 exactly, however large it is in this row.
        used = np.asarray(others.X.any(axis=0))
        if not used.any():
            return np.full(others.Y.shape[1], np.inf)
        standard = replace(self.budget.standard, strict=False)
        refit = RidgeReference(others.part(columns=used), self.penalty[used], standard)
        budget = refit.budget
        slopes = budget.coefficients if standard.accuracy else budget.coefficients_by_columns
        return np.asarray(refit._at(self.X[None, row, used], slopes)[0])

    def loo_predictions(self, answer: Answer) -> Expected:
        residuals, allowed, _ = self.loo_residuals
        Y = self.problem.Y
        rounding = self.budget.gamma * (np.abs(Y).max(axis=0) + np.abs(residuals))
        return Expected(Y - residuals, allowed + rounding, np.abs(residuals).max(axis=0))

    def loo_losses(self, answer: Answer) -> Expected:
        residuals, allowed, _ = self.loo_residuals
        w = self.problem.w[:, None]
        losses = w * residuals**2
        return Expected(losses, w * allowed * (2 * np.abs(residuals) + allowed), losses.max(axis=0))

    @cached_property
    def _inverse(self) -> Expected:
        p = len(self.penalty)
        columns = sample(p, SMALL_COLUMNS)
        values, allowed = self.budget.inverse.copy(), np.full((p, p), np.inf)
        units = np.eye(p, dtype=object)[:, columns]
        values[:, columns] = exact.rounded(exact.solve(self.data.gram(self.penalty), units))
        allowed[:, columns] = self.budget.covariance()[:, columns]
        return Expected(values, allowed, np.sqrt(np.outer(np.diag(values), np.diag(values))))

    def covariance(self, answer: Answer) -> Expected:
        (values, allowed, scale), noise = self._inverse, answer.get(NOISE_VARIANCE, 1.0)
        return Expected(noise * values, noise * allowed, noise * scale)

    def predictive_variance(self, answer: Answer) -> Expected:
        """σ²(1 + x̃ᵀA⁻¹x̃), which leaves out the intercept's own variance."""
        inverse, allowed, _ = self._inverse
        X_new, gamma = self.problem.X_new.astype(float), self.budget.gamma
        rows = self._centred(X_new, self.data.x_mean)
        shifts = gamma * (np.abs(X_new) + self.budget.x_norms / np.sqrt(self.problem.w.sum()))
        sizes = np.abs(rows) + shifts
        error = (sizes @ allowed + 2 * shifts @ np.abs(inverse)) * sizes
        values = 1 + ((rows @ inverse) * rows).sum(axis=1)
        noise = answer.get(NOISE_VARIANCE, 1.0)
        return Expected(
            noise * values, noise * (error.sum(axis=1) + gamma * values), noise * values
        )

    def worse_than_zero(self, answer: Answer) -> bool:
        """The objective exceeds its least value by the squared distance from β̂ in A's norm."""
        if "coef" not in answer:
            return loss_worse_than_zero(self.problem, answer, self._predictions.allowed)
        budget, total = self.budget, self.problem.w.sum()
        margin = budget.fitted * (FITTED_MARGIN if self.hopeless else 1)
        if self.hopeless and not (margin <= budget.y_norms).all():
            return False

        def squared_length(coef: Floats) -> Floats:
            return np.asarray(norms(budget.Z @ coef) ** 2 + self.penalty @ coef**2)

        error = answer["coef"] - self.fit.coef
        squared_distance = squared_length(error)
        if "intercept" in answer and self.problem.intercept:
            level = answer["intercept"] - self.fit.intercept + self.x_mean @ error
            squared_distance += total * level**2
            margin = margin + budget.gamma * budget.x_norms @ np.abs(answer["coef"])
        limit = np.sqrt(squared_length(self.fit.coef)) + margin
        limit *= HOPELESS_FACTOR if self.hopeless else 1
        return not (np.isfinite(limit) & (np.sqrt(squared_distance) <= limit)).all()


class _PenalisedIntercept(Reference):
    """A penalised intercept is the coefficient of a column of ones, the last of `whole`."""

    def __init__(self, problem: Problem, whole: RidgeReference) -> None:
        self.problem, self.whole = problem, whole
        self.condition, self.hopeless = whole.condition, whole.hopeless
        self.loo_predictions, self.loo_losses = whole.loo_predictions, whole.loo_losses

    def _rows(self, rows: slice | int, answer: Answer) -> Expected:
        values, allowed, scale = self.whole.coef(answer)
        return Expected(values[rows], allowed[rows], np.asarray(scale)[rows])

    def coef(self, answer: Answer) -> Expected:
        return self._rows(slice(-1), answer)

    def intercept(self, answer: Answer) -> Expected:
        return self._rows(-1, answer)

    def predictions(self, answer: Answer) -> Expected:
        X_new = self.problem.X_new
        return self.whole.predicted_at(np.column_stack([X_new, np.ones(len(X_new))]))

    def worse_than_zero(self, answer: Answer) -> bool:
        if "coef" not in answer or "intercept" not in answer:
            return False
        stacked = np.vstack([answer["coef"], answer["intercept"]])
        return self.whole.worse_than_zero(Answer({"coef": stacked}))


def loss_worse_than_zero(problem: Problem, answer: Answer, allowed: Floats) -> bool:
    """The same question from predictions alone: their loss is a part of the objective."""
    rows, w = problem.predicted_rows, problem.w
    if "predictions" not in answer or not np.isfinite(allowed).all():
        return False
    root_w, count = np.sqrt(w[rows, None]), len(rows)
    loss = norms(root_w * (problem.Y[rows] - answer["predictions"][:count]))
    centre = np.average(problem.Y, axis=0, weights=w) * problem.intercept
    zero = np.sqrt(w @ (problem.Y - centre) ** 2)
    return not (loss <= zero + norms(root_w * allowed[:count])).all()
