"""What estimators that cross-validate in scikit-learn's way have in common."""

from __future__ import annotations

from typing import Any

import numpy as np

from .adapter import Message

UNJUDGED_CHOICE = {"unjudged": "the scores of this scorer or splitter, and the choice of λ"}


def fold_count(cv: Any) -> int:
    """The folds of a `cv` option; 2 if only the data can tell."""
    return 5 if cv is None else cv if isinstance(cv, int) else getattr(cv, "n_splits", 2)


def for_folds(cv: Any) -> Message:
    """Its entries of a description. The fewer the folds, the more problems have enough rows."""
    return {"least": [2 * fold_count(cv), 1], "share": fold_count(cv) / 10}


def folds_of(cv: Any, request: Message, *, stratified: bool = False) -> Any:
    """Each row's fold; None unless the splits part the rows, and in the same way each time."""
    from sklearn.model_selection import check_cv

    # On a few rows two shuffles often agree, so comparing them is not enough.
    seeded = isinstance(getattr(cv, "random_state", 0), (int, np.integer))
    if getattr(cv, "shuffle", True) and not seeded:
        return None
    y = np.asarray(request["y"])
    found = []
    for _ in range(2):
        folds, held = np.full(len(y), -1), 0
        for fold, (train, test) in enumerate(check_cv(cv, y, classifier=stratified).split(y, y)):
            folds[test], held = fold, held + len(test)
            if len(train) + len(test) != len(y):
                return None
        found.append(folds)
    steady = np.array_equal(found[0], folds)
    return folds if steady and held == len(y) and folds.min() >= 0 else None


def require_weight_in_each_fold(cv: Any, request: Message, *, stratified: bool = False) -> None:
    """A fold with no weight has no score, so the solver owes no answer."""
    if request["weights"] is not None and not np.all(request["weights"]):
        folds = folds_of(cv, request, stratified=stratified)
        if folds is not None and not np.bincount(folds, request["weights"]).all():
            raise ValueError("a fold has no weight")


def times_total_weight(value: Any, y: Any, weights: Any, factor: Any) -> Any:
    return (
        factor
        * np.asarray(value, float)
        * (len(y) if weights is None else np.sum(weights, dtype=float))
    )


def elastic_net_candidates(alphas: Any, ratios: Any, request: Message) -> Message:
    """For a grid of RSS/(2Σw) + α(ρ‖β‖₁ + (1 − ρ)‖β‖²/2), with a row for each ρ."""
    ratios = np.reshape(ratios, (-1, 1)).astype(float)
    grid = alphas, request["y"], request["weights"]
    stated = {"candidates": times_total_weight(*grid, 1 - ratios), "penalty_per_weight": True}
    return (
        {**stated, "candidate_l1": times_total_weight(*grid, 2 * ratios)}
        if ratios.any()
        else stated
    )


def validation(cv: Any, request: Message, scorer: str, candidates: Message) -> Message:
    """The plan of a weighted K-fold search. Candidates with no folds would mean leave-one-out."""
    folds = folds_of(cv, request)
    if folds is None:
        return UNJUDGED_CHOICE
    return {"folds": folds, "scorer": scorer, "weighted_scores": True, **candidates}
