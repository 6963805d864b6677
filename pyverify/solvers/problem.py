"""A ridge problem apart from its λ: the data, the model, and the passes over the data."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar, cast

import numpy as np

from pyverify.data import Array, ArrayRows, Block, Rows, absent, as_flag, as_rows, is_sparse
from pyverify.data.numbers import to_float64
from pyverify.data.rows import (
    BLOCK_VALUES,
    merge_present,
    require_loadable,
    sum_present,
    summarise_positive,
)
from pyverify.errors import InputError
from pyverify.limits import MAX_ORDER

from .centring import Centre
from .outliers import Subset, factorise_others, find_outliers
from .summaries import Moments, QRFactor
from .sums import STEP_VALUES

T = TypeVar("T")


_SMALL_VALUES = 2**16
"""Up to this size the most careful methods cost little, and need not be avoided."""
_TINY_VALUES = 2**12
"""Up to this size they cost little beside the call itself."""

_GRAM_CONDITION = 1e5
_SMALLEST_BLOCK_VALUES = 2**16
_AFFORDABLE_VALUES = 2**20
_SPARSE_BLOCK_VALUES = 2**24


class RegressionProblem:
    def __init__(self, rows: Rows, intercept: bool, standardize: bool) -> None:
        self.rows, self.intercept, self.standardize = rows, intercept, standardize
        self.n, self.p, self.k = rows.n_rows, rows.n_columns, rows.n_targets or 1
        self.tall = self.n > self.p
        self.small = self.n * self.p <= _SMALL_VALUES
        self.tiny = self.small and self.n * self.p <= _TINY_VALUES
        self.centred = intercept or standardize
        self.sparse = isinstance(rows, ArrayRows) and is_sparse(rows.X)

    @staticmethod
    def of(X: Any, y: Any, weights: Any, intercept: Any, standardize: Any) -> "RegressionProblem":
        flags = as_flag(intercept, "intercept"), as_flag(standardize, "standardize")
        return RegressionProblem(as_rows(X, y, weights), *flags)

    @property
    def gram_limit(self) -> float:
        """The largest condition number at which a Gram matrix stands in for X's own factors.

        Its error grows like κ, and the bound for orthogonal factors like max(n, p)·√κ.
        """
        return min(_GRAM_CONDITION, max(self.n, self.p) ** 2)

    def require_direct(self) -> None:
        require_factorisable(self.n, self.p)

    def block_rows(self, per_row: int = 0) -> int:
        """Rows for a block that fits in cache with `per_row` results, or else is small beside X."""
        width, values = self.p + self.k + per_row, BLOCK_VALUES
        if not per_row:
            values = min(values, max(_SMALLEST_BLOCK_VALUES, self.n * self.p // 8))
        # A summary of a tall block also costs about p², which its rows must outweigh.
        affordable = max(self.p + 1, self.n // 10, _AFFORDABLE_VALUES // width)
        fewest = min(4 * self.p, affordable) if self.tall else 16
        return max(values // width, fewest, self.n if self.small and not self.tall else 1)

    def sum(
        self, summarise: Callable[[Block], T], merge: Callable[[T, T], T], task: str, **how: Any
    ) -> T:
        """One pass over the rows of positive weight."""
        how.setdefault("block_rows", self.block_rows())
        return sum_present(
            self.rows, partial(summarise_positive, summarise), merge, task=task, **how
        )

    def moment_pass(self) -> tuple[Callable[[Block], Moments | None], dict[str, Any]]:
        """How to summarise a block by its moments, and how to read the blocks for that."""
        # Each step also costs a few passes over p².
        step = max(self.block_rows(), 2 * self.p, min(self.n // 20, STEP_VALUES // self.p))
        if self.sparse:
            rows = _SPARSE_BLOCK_VALUES // self.p
        elif isinstance(self.rows, ArrayRows) and self.rows.X.dtype == np.float64:
            rows = self.n  # blocks are views, and cost no memory
        else:
            rows = min(self.n // 32, _AFFORDABLE_VALUES // self.p)
        how = {"block_rows": max(step, rows), "sparse": True, "finite": False}
        return partial(Moments.of, centred=self.centred, step=step), how

    @property
    def has_moments(self) -> bool:
        return "moments" in vars(self)

    @cached_property
    def moments(self) -> Moments:
        self.require_direct()
        summarise, how = self.moment_pass()
        rows = self.rows
        if (
            isinstance(rows, ArrayRows)
            and rows.X.dtype == np.float32
            and rows.weights is None
            and not (self.sparse or rows.mapped)
        ):
            # The sums convert as they shift, which spares a copy of each block and the merges.
            y = to_float64(rows.y, "y").reshape(self.n, -1)
            return cast(Moments, summarise(Block(rows.X, y, None, 0)))
        return sum_present(self.rows, summarise, Moments.merge, task="Summing", **how)

    @cached_property
    def qr_factor(self) -> QRFactor:
        self.require_direct()
        if not self.tall:
            require_loadable(self.n, self.p)
        summarise = partial(QRFactor.of, centred=self.centred)
        rows = self.block_rows() if self.tall else self.n
        return self.sum(summarise, QRFactor.merge, "Factorising", block_rows=rows)

    @cached_property
    def outliers(self) -> Subset | None:
        """The rows that dwarf the others in several columns. Asking may cost a pass."""
        return find_outliers(self.rows, self.block_rows())

    def factorise_without(self, apart: Subset) -> QRFactor | None:
        """The factor of the other rows, if any of them has weight."""
        self.require_direct()
        summarise = partial(factorise_others, apart=apart, centred=self.centred)
        merge, rows = partial(merge_present, QRFactor.merge), self.block_rows()
        factor: QRFactor | None = self.rows.reduce(
            summarise, merge, task="Factorising", block_rows=rows
        )
        return factor

    def origin(self, centre: Centre) -> Centre:
        """The point that the fit passes through: the means, or zero without an intercept."""
        if self.intercept:
            return centre
        zero = np.zeros(self.p + self.k)
        return Centre(centre.count, centre.weight, zero, zero)

    def like_y(self, values: Array) -> Any:
        """`values` without their last axis, which runs over targets, if y is a vector."""
        if self.rows.n_targets is not None:
            return values
        return values[..., 0] if values.ndim > 1 else float(values[0])

    def intercept_like_y(self, values: Array) -> Any:
        return self.like_y(values) if self.intercept else absent(self.like_y(values))


def require_factorisable(n: int, p: int) -> None:
    if min(n, p) > MAX_ORDER:
        raise InputError(
            f"X is {n:,} × {p:,}; either its rows or its columns must number at most "
            f"{MAX_ORDER:,}, except for one fit of sparse X with lam > 0"
        )
