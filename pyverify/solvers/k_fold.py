"""K-fold cross-validation. For tall data, one pass summarises every fold and one scores them."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from pyverify.data import Array, ArrayRows, Block
from pyverify.data.rows import (
    check_zero_weights,
    drop_zero_weights,
    merge_present,
    summarise_positive,
    take,
)
from pyverify.errors import InputError

from .choice import is_own_seed
from .factorisation import from_parts, gram_spectrum, spectrum_of
from .held_out import Predictor
from .outliers import Subset, among, positions_of
from .problem import RegressionProblem
from .spectrum import Spectrum
from .summaries import Moments, QRFactor

T = TypeVar("T")


class Folds(NamedTuple):
    """A split of the rows: into runs of consecutive rows, unless each row has a label."""

    size: int
    n_rows: int
    labels: Any

    @staticmethod
    def of(folds: Any, seed: Any, n_rows: int) -> "Folds":
        """From a number of folds, shuffled if there is a seed, or from a label for each row."""
        if seed is not None and not (_is_integer(seed) and seed >= 0):
            raise InputError(f"seed must be a whole number that is not negative, not {seed!r}")
        if _is_integer(folds):
            if not 2 <= folds <= n_rows:
                raise InputError(f"folds must be from 2 to the {n_rows} rows of X, not {folds}")
            runs = Folds(int(folds), n_rows, None)
            if seed is None:
                return runs
            return runs._replace(labels=np.random.default_rng(seed).permutation(runs.by_row()))
        if is_own_seed(seed):
            raise InputError("seed shuffles a number of folds; it cannot be used with labels")
        if np.shape(folds) != (n_rows,):
            raise InputError(f"folds must be a whole number, or one label per row of X ({n_rows})")
        names, labels = np.unique(np.asarray(folds), return_inverse=True)
        if len(names) < 2:
            raise InputError("folds must have at least two different labels")
        return Folds(len(names), n_rows, labels)

    def _edges(self) -> Any:
        length, longer = divmod(self.n_rows, self.size)
        folds = np.arange(self.size + 1)
        return folds * length + np.minimum(folds, longer)

    def by_row(self) -> Any:
        """Each row's fold, from 0."""
        if self.labels is not None:
            return self.labels
        folds = np.arange(self.size, dtype=np.min_scalar_type(self.size))
        return np.repeat(folds, np.diff(self._edges()))

    def split(self, block: Block) -> Iterator[tuple[int, Block]]:
        start, stop = block.start, block.start + len(block.y)
        if self.labels is not None:
            check_zero_weights(block)  # while the rows have their numbers
            labels = self.labels[start:stop]
            for fold in np.flatnonzero(np.bincount(labels)):
                yield int(fold), take(block, np.flatnonzero(labels == fold))
            return
        edges = np.clip(self._edges(), start, stop) - start
        for fold in np.flatnonzero(np.diff(edges)):
            rows = take(block, slice(edges[fold], edges[fold + 1]))
            yield int(fold), rows._replace(start=start + edges[fold])


def _is_integer(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


class KFold:
    """Each training set is the merge of the other folds; subtracting one could cancel."""

    def __init__(self, problem: RegressionProblem, folds: Folds) -> None:
        self._problem, self._folds = problem, folds
        problem.require_direct()
        if problem.tall:
            summarise, how = problem.moment_pass()
            parts = self._by_fold([summarise] * folds.size, Moments.merge, "Summing", **how)
            self._training, problem.moments = _all_but_each(_require_weight(parts), Moments.merge)

    def scores(self, spectrum: Spectrum, lams: Array) -> Array:
        """The mean squared error by fold and λ."""
        summarised = self._problem.tall or spectrum.outliers
        sums = (self._summarised_sums if summarised else self._wide_sums)(spectrum, lams)
        table: Array = np.array(list(sums))
        return table[:, :-1] / table[:, -1:]

    def _by_fold(
        self,
        summarisers: Sequence[Callable[[Block], T | None]],
        merge: Callable[[T, T], T],
        task: str,
        apart: Subset | None = None,
        **how: Any,
    ) -> list[T | None]:
        """Each fold's summary, of the rows not set `apart`; None if they have no weight."""
        folds = self._folds

        def summarise(block: Block) -> dict[int, T | None]:
            if apart:
                weights = np.ones(len(block.y)) if block.weights is None else block.weights
                block = block._replace(
                    weights=np.where(among(apart, positions_of(block)), 0, weights)
                )
            return {f: summarisers[f](rows) for f, rows in folds.split(block)}

        def merge_folds(a: dict[int, T | None], b: dict[int, T | None]) -> dict[int, T | None]:
            return a | {f: merge_present(merge, a.get(f), part) for f, part in b.items()}

        found = self._problem.rows.reduce(summarise, merge_folds, task=task, **how)
        return [part for _, part in sorted(found.items())]

    def _summarised_sums(self, spectrum: Spectrum, lams: Array) -> list[Array]:
        problem = self._problem

        @cache
        def factors() -> list[QRFactor | None]:
            summarise = partial(summarise_positive, partial(QRFactor.of, centred=problem.centred))
            parts = self._by_fold(
                [summarise] * self._folds.size, QRFactor.merge, "Factorising", problem.outliers,
                block_rows=problem.block_rows(),
            )  # fmt: skip
            return _all_but_each(parts, partial(merge_present, QRFactor.merge))[0]

        def predictor(fold: int) -> Predictor:
            if not spectrum.outliers and (fast := gram_spectrum(problem, self._training[fold])):
                return Predictor.of(fast, lams)
            outliers = problem.outliers
            if outliers is None:
                return Predictor.of(from_parts(problem, factors()[fold], None), lams)
            held_out = self._folds.by_row()[outliers.positions] == fold
            model = Predictor.of(
                from_parts(problem, factors()[fold], outliers.where(~held_out)), lams
            )
            model.require_accuracy(outliers.where(held_out))
            return model

        scorers = [partial(summarise_positive, predictor(f).sums) for f in range(self._folds.size)]
        how: dict[str, Any] = {"block_rows": problem.block_rows(len(lams)), "finite": False}
        return _require_weight(self._by_fold(scorers, np.add, "Cross-validating", **how))

    def _wide_sums(self, spectrum: Spectrum, lams: Array) -> Iterator[Array]:
        problem = self._problem
        block, labels = problem.rows.load(sparse=True, finite=False), self._folds.by_row()
        if block.weights is not None:
            labels, block = labels[block.weights > 0], drop_zero_weights(block)
            _require_weight(
                [count or None for count in np.bincount(labels, minlength=self._folds.size)]
            )
        U, benign = spectrum.left, spectrum.gram_condition > 0 and not problem.standardize
        benign = benign and spectrum.d[0] <= problem.gram_limit * spectrum.d[-1]
        if benign and U is not None and U.shape[1] == len(spectrum.d):
            # Every fit lies in the span of the rows, so n principal components can stand for X.
            roots = 1 if block.weights is None else np.sqrt(block.weights)[:, None]
            block = block._replace(X=U * spectrum.d / roots)
        for fold in range(self._folds.size):
            training = ArrayRows(*take(block, labels != fold)[:3])
            part = RegressionProblem(training, problem.intercept, problem.standardize)
            model = Predictor.of(spectrum_of(part), lams)
            held_out = ArrayRows(*take(block, labels == fold)[:3])
            yield held_out.reduce(model.sums, np.add, task="Cross-validating", finite=False)


def _require_weight(parts: list[T | None]) -> list[T]:
    present = [part for part in parts if part is not None]
    if len(present) < len(parts):
        raise InputError("weights are all zero in one of the folds")
    return present


def _all_but_each(parts: list[T], merge: Callable[[T, T], T]) -> tuple[list[T], T]:
    """The merge of the other parts for each part, and the merge of all, in 3K merges."""
    before = list(itertools.accumulate(parts, merge))
    after = list(itertools.accumulate(parts[:0:-1], merge))[::-1]
    return [after[0], *map(merge, before, after[1:]), before[-2]], before[-1]
