"""Scores of K-fold or leave-one-out cross-validation, the penalty that they choose, and its grid.

The refit needs no quantity of its own: every fit is judged at the penalty that the solver states.
"""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pyverify import exact
from pyverify.errors import InputError

from ..answers import Answer, Comparison, Expected, Parameter, compare, one_number
from ..budget import norms, rounding_units
from ..problem import Floats, Problem
from ..protocol import as_numbers, as_text
from ..regimes import is_hard
from ..scorers import SCORERS, Interval, score
from .quantity import Context, Law, Quantity, Reference

# Each candidate costs a right answer for every fold.
MOST_RIVALS = 6
UNKNOWN = Interval(-np.inf, np.inf)


def _flat(value: object, problem: Problem) -> Floats:
    return as_numbers(value).ravel()


def _folds(value: object, problem: Problem) -> Floats:
    folds = _flat(value, problem)
    if len(folds) != len(problem.X) or not np.isin(folds, range(len(folds))).all():
        raise ValueError("it must give each row's fold, counted from 0")
    return folds


def _scorer(value: object, problem: Problem) -> str:
    if value not in SCORERS:
        raise InputError(f"no scorer is called {as_text(value)}; choose from {', '.join(SCORERS)}")
    return str(value)


CANDIDATES = Parameter("candidates", _flat)
CANDIDATE_L1 = Parameter("candidate_l1", _flat)
PER_WEIGHT = Parameter("penalty_per_weight", one_number)
FOLDS = Parameter("folds", _folds)
SCORER = Parameter("scorer", _scorer)
WEIGHTED_SCORES = Parameter("weighted_scores", one_number)
FOLD_SCORES = Parameter("fold_scores", _flat)


@dataclass
class Validation:
    """The right scores for one answer. A penalty is a pair: λ₂, and λ₁ or None."""

    context: Context
    problem: Problem
    answer: Answer

    @cached_property
    def candidates(self) -> list[tuple[float, float | None]]:
        lams = self.answer.get(CANDIDATES, np.empty(0)).tolist()
        l1 = self.answer.get(CANDIDATE_L1, np.empty(0)).tolist()
        return list(zip(lams, l1 if len(l1) == len(lams) else [None] * len(lams), strict=True))

    @cached_property
    def chosen(self) -> tuple[float, float | None]:
        l1 = self.answer.parameters.get("l1")
        return float(self.answer.lam(self.problem)), l1 if isinstance(l1, float) else None

    @cached_property
    def places(self) -> list[int]:
        """Where the chosen penalty stands among the candidates."""
        pairs = np.nan_to_num(np.array([self.chosen, *self.candidates], float))
        return np.flatnonzero(np.isclose(pairs[1:], pairs[0], 1e-5, 0).all(axis=1)).tolist()

    @cached_property
    def fold_count(self) -> int:
        """0 for leave-one-out, whose predictions are all scored together."""
        return int(self.answer.get(FOLDS, np.array([-1])).max()) + 1

    @cached_property
    def reported(self) -> Floats | None:
        """The solver's own score of each candidate on each fold."""
        scores, shape = (
            self.answer.get(FOLD_SCORES, np.empty(0)),
            (len(self.candidates), self.fold_count),
        )
        return scores.reshape(shape) if scores.size == shape[0] * shape[1] > 0 else None

    def _reference(self, problem: Problem, penalty: tuple[float, float | None]) -> Reference | None:
        share = problem.w.sum() / self.problem.w.sum() if self.answer.get(PER_WEIGHT, 0.0) else 1.0
        answer = self.answer.at(penalty[0] * share)
        if penalty[1] is not None:
            answer = replace(answer, parameters={**answer.parameters, "l1": penalty[1] * share})
        return self.context.reference(problem, answer)

    def _scored(self, rows: Problem, predicted: Expected) -> Interval:
        """Unless the solver says whether its scorer gets the weights, either is right."""
        scorer, stated = (
            self.answer.get(SCORER, "neg_mean_squared_error"),
            self.answer.get(WEIGHTED_SCORES, None),
        )
        rounding = rounding_units(rows.eps, *rows.X.shape)[0]
        options = [np.ones(len(rows.X)), rows.w]
        options = options if stated is None else [options[bool(stated)]]
        found = np.array([score(scorer, rows.Y, predicted, w, rounding) for w in options])
        return Interval(found.min(), found.max()) if np.isfinite(found).all() else UNKNOWN

    def on_fold(self, penalty: tuple[float, float | None], fold: int) -> Interval:
        held = self.answer.get(FOLDS, np.empty(0)) == fold
        if (key := ("fold", held.tobytes())) not in self.problem.cache:
            self.problem.cache[key] = self.problem.part(rows=~held), self.problem.part(rows=held)
        train, test = self.problem.cache[key]
        if not (held.any() and train.w.any()):
            return UNKNOWN
        if train.response == "classes" and set(train.y[train.w > 0]) != set(self.problem.y):
            return UNKNOWN
        reference = self._reference(train, penalty)
        predicted = reference and reference.held_out(test)
        if not predicted:
            return UNKNOWN
        return self._scored(replace(test, y=self.problem.Y[held], response="real"), predicted)

    def overall(self, penalty: tuple[float, float | None]) -> Interval:
        if self.fold_count:
            scores = [self.on_fold(penalty, fold) for fold in range(self.fold_count)]
            return Interval(*np.mean(scores, axis=0))
        reference = self._reference(self.problem, penalty)
        name = "loo_predictions" if SCORER.name in self.answer else "loo_losses"
        found = reference and reference.expected(name, self.answer)
        if not isinstance(found, Expected):
            return UNKNOWN
        if SCORER.name in self.answer:
            return self._scored(self.problem, found)
        mean, slack = found.exact.mean(), found.allowed[self.problem.w > 0].sum() / found.exact.size
        slack += rounding_units(self.problem.eps, *found.exact.shape)[0] * mean
        return Interval(-mean - slack, -mean + slack)


def _validation(context: Context, problem: Problem, answer: Answer) -> Validation | None:
    one_penalty = not answer.lam(problem).ndim
    return Validation(context, problem, answer) if problem.small and one_penalty else None


def _expected(intervals: Floats) -> Expected:
    low, high = intervals[..., 0], intervals[..., 1]
    known = np.isfinite(high - low)
    middle = np.where(known, (low + high) / 2, 0)
    # Twice the half-width is allowed, so that a score at an end of its interval is well inside.
    return Expected(
        middle, np.where(known, high - low, np.inf), np.where(middle, np.abs(middle), 1)
    )


class _FoldScores(Quantity):
    def compare(
        self, context: Context, problem: Problem, answer: Answer, reference: Reference
    ) -> Comparison | None:
        """Two entries of the table, which change from problem to problem."""
        validation = _validation(context, problem, answer)
        if validation is None or validation.reported is None:
            return None
        intervals = np.full((*validation.reported.shape, 2), UNKNOWN)
        chooser = np.random.default_rng(zlib.crc32(problem.X.tobytes()))
        for place in [*validation.places[:1], int(chooser.integers(len(intervals)))]:
            fold = int(chooser.integers(validation.fold_count))
            intervals[place, fold] = validation.on_fold(validation.candidates[place], fold)
        return compare(self.name, validation.reported, _expected(intervals))


class _BestScore(Quantity):
    def compare(
        self, context: Context, problem: Problem, answer: Answer, reference: Reference
    ) -> Comparison | None:
        validation = _validation(context, problem, answer)
        if validation is None:
            return None
        expected = _expected(np.array([validation.overall(validation.chosen)]))
        found = compare(BEST_SCORE.name, answer[BEST_SCORE.name].reshape(1), expected)
        return found and replace(found, quantity=self.name)


class _MeanOverTargets(_BestScore):
    """It comes before the held-out predictions, so that a fault in those does not hide it."""

    def compare(
        self, context: Context, problem: Problem, answer: Answer, reference: Reference
    ) -> Comparison | None:
        scored = SCORER.name in answer and FOLDS.name not in answer and not is_hard(problem)
        several = problem.y.ndim == 2 and problem.y.shape[1] > 1 and problem.weights is None
        return super().compare(context, problem, answer, reference) if scored and several else None


class _Choice(Quantity):
    def compare(
        self, context: Context, problem: Problem, answer: Answer, reference: Reference
    ) -> Comparison | None:
        """A choice is wrong only if another candidate wins whatever the rounding."""
        validation = _validation(context, problem, answer)
        if validation is None or not validation.candidates:
            return None
        candidates, places = validation.candidates, validation.places
        if validation.reported is not None:  # those scores are judged apart
            means = validation.reported.mean(axis=1)
            slack = 16 * problem.eps * np.abs(validation.reported).sum(axis=1)
            scores = dict(enumerate(map(Interval, means - slack, means + slack)))
        else:
            rivals = np.linspace(0, len(candidates) - 1, MOST_RIVALS).round().astype(int).tolist()
            scores = {i: validation.overall(candidates[i]) for i in {*rivals, *places[:1]}}
        if not np.isfinite(list(scores.values())).all():
            return None
        best = max(scores, key=lambda place: scores[place].low)
        own = max((scores[place].high for place in places if place in scores), default=-np.inf)
        wrong, column = own < scores[best].low, int(bool(validation.chosen[1]))
        remark = f"its score is at most {own:.6g}, and another's is at least {scores[best].low:.6g}"
        got, right = (np.array([pair[column]]) for pair in (validation.chosen, candidates[best]))
        remark = remark if places else "it is not among the candidates"
        return Comparison(
            self.name,
            ("lam", "l1")[column],
            got,
            right,
            right * 1e-6,
            2.0 * wrong,
            float(wrong),
            0,
            remark,
        )


class _GridTop(Quantity):
    def compare(
        self, context: Context, problem: Problem, answer: Answer, reference: Reference
    ) -> Comparison | None:
        X, y = problem.X.astype(float), problem.Y[:, 0]
        data = exact.Ridge(X, y, intercept=problem.intercept, weights=problem.w)
        top = exact.rounded(exact.kkt_violation(data, 0, np.zeros(X.shape[1]))).max(keepdims=True)
        root_w, gamma = np.sqrt(problem.w), rounding_units(problem.eps, *X.shape)[0]
        allowed = 4 * gamma * norms(root_w[:, None] * X).max() * norms(root_w * y)
        # Where every coefficient is 0 with no penalty at all, any grid will do.
        expected = Expected(top, np.where(top > allowed, allowed, np.inf), top)
        return compare(self.name, answer[self.name].reshape(1), expected)


def _law(name: str, claim: str, statement: str) -> tuple[Law]:
    return (Law(name.replace("_", "-"), claim, name, statement),)


GRID_TOP = _GridTop(
    "grid_top",
    _law("grid_top", "elastic-net-kkt", "it is the least λ₁ at which every coefficient is 0"),
    lambda _: (),
)
SCORES_ON_FOLDS = _FoldScores(
    FOLD_SCORES.name,
    _law(FOLD_SCORES.name, "k-fold", "each is the score of a fit to the other folds"),
    parameters=(FOLD_SCORES, CANDIDATES, CANDIDATE_L1, PER_WEIGHT, FOLDS, SCORER, WEIGHTED_SCORES),
)
BEST_SCORE = _BestScore(
    "best_score",
    _law("best_score", "k-fold", "it is the chosen penalty's score on held-out rows"),
    lambda _: (),
)
MEAN_OVER_TARGETS = _MeanOverTargets(
    "mean_score",
    _law("mean_score", "leave-one-out", "the score of several targets is the mean of their scores"),
    needs=BEST_SCORE.name,
)
CHOICE = _Choice(
    "choice", _law("choice", "k-fold", "no candidate has a better score"), needs=CANDIDATES.name
)
