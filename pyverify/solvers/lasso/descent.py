"""Coordinate descent on a working set, carried from one penalty to the next."""

import math

import numpy as np

from pyverify.data import Array

from ..centring import EPS
from . import loops
from .design import Design, Indices
from .face import minimise_on_face

# A correlation is known to about this much, relative to the residual's norm.
_ROUNDING = 16 * EPS
_SMALLEST_RESIDUAL = 1e-12
_ALL_COLUMNS = 48
_MAX_FACE = 5_000
_MAX_DENSE_FACE = 100_000_000
_MAX_SWEEPS = 2_000
_FAST_FACTORISATIONS = 6
_MAX_ROUNDS = 200
_LARGEST_PENALTY = 1e290
_STRIDE, _MAX_STRIDES, _STRIDE_TOL = 4.0, 12, 1e-5


class Descent:
    """Minimises ½‖y − Xβ‖² + λ₁ Σ ρⱼ|βⱼ| + ½λ₂ Σ ρⱼ²βⱼ², each time starting from the last answer.

    The residual is updated, never recomputed. Its rounding errors then act as a tiny change of y,
    and the optimality conditions can be met relative to ‖r‖ however close the fit is.
    `unreachable` is the part of ‖y‖² that was projected out of `target`, and `rates` are the ρⱼ.
    """

    def __init__(self, design: Design, target: Array, unreachable: float, rates: Array) -> None:
        self.design = design
        self.residual = target.copy()
        self.unreachable = unreachable
        self.correlations = design.correlate(target)
        self.coef = np.zeros_like(self.correlations)
        self._every_column = np.arange(len(self.coef), dtype=np.int64)
        self._crawling = False
        self._rates = np.minimum(rates, _LARGEST_PENALTY)
        self._lam = float((np.abs(self.correlations) / np.where(rates > 0, rates, np.inf)).max())

    def solve(self, lam: float, lam2: float, tol: float) -> tuple[float, bool]:
        """The duality gap reached, and whether it is below `tol` or as low as rounding allows."""
        l2 = np.minimum(lam2 * self._rates * self._rates, _LARGEST_PENALTY)
        # One long leap would bring in many columns that then have to leave one at a time.
        for _ in range(_MAX_STRIDES if len(l2) > _ALL_COLUMNS else 0):
            self._lam /= _STRIDE
            if self._lam < 2 * lam:
                break
            self._minimise(self._lam, l2, max(tol, _STRIDE_TOL))
        self._lam = lam
        return self._minimise(lam, l2, tol)

    def _minimise(self, lam: float, l2: Array, tol: float) -> tuple[float, bool]:
        l1 = np.minimum(min(lam, _LARGEST_PENALTY) * self._rates, _LARGEST_PENALTY)
        factorisations = 0
        for remaining in range(_MAX_ROUNDS, -1, -1):
            rss = self.unreachable + float(self.residual @ self.residual)
            noise = _ROUNDING * max(math.sqrt(rss), _SMALLEST_RESIDUAL)
            gap, breach = loops.judge(self.correlations, self.coef, l1, l2, rss, noise)
            converged = gap < tol or breach <= 1
            if converged or not remaining:
                break
            if not self._sweep(l1, l2, noise, tol):
                self._finish(l1, l2, noise, stable=factorisations >= _FAST_FACTORISATIONS)
                factorisations += 1
            self.correlations = self.design.correlate(self.residual)
        return gap, converged

    def _working_set(self, l1: Array) -> Indices:
        """The columns in use, and at most as many again of those nearest to entering."""
        if len(l1) <= _ALL_COLUMNS:
            return self._every_column
        chosen = self.coef != 0
        room = max(_ALL_COLUMNS, int(np.count_nonzero(chosen)))
        near = np.flatnonzero((np.abs(self.correlations) > 0.9 * l1) & ~chosen)
        if len(near) > room:
            distances = l1[near] - np.abs(self.correlations[near])
            near = near[np.argpartition(distances, room)[:room]]
        chosen[near] = True
        return np.flatnonzero(chosen)

    def _sweep_budget(self, working: int) -> int:
        """As many sweeps as cost one Newton step, or only a few once they were not enough."""
        used = int(np.count_nonzero(self.coef))
        if used > _MAX_FACE:
            return _MAX_SWEEPS
        per_column = self.design.work_per_column
        newton = 400_000 + used * used * (per_column + used / 3) / 8
        sweeps = newton / (working * (40 + per_column))
        return int(min(3 + sweeps / (8 if self._crawling else 1), _MAX_SWEEPS))

    def _sweep(self, l1: Array, l2: Array, noise: float, tol: float) -> bool:
        working = self._working_set(l1)
        coef = self.coef[working]
        converged = loops.descend(
            *self.design.storage, working, l1[working], l2[working], coef, self.residual,
            self.unreachable, noise, tol / 2, self._sweep_budget(len(working)),
        )  # fmt: skip
        self.coef[working] = coef
        return converged

    def _finish(self, l1: Array, l2: Array, noise: float, *, stable: bool) -> None:
        used = np.flatnonzero(self.coef)
        if not 0 < len(used) <= _MAX_FACE:
            return
        self._crawling = True
        coef = self.coef[used]
        stable = stable and len(used) * len(self.residual) <= _MAX_DENSE_FACE
        face = self.design.columns(used)
        minimise_on_face(face, l1[used], l2[used], coef, self.residual, noise, stable=stable)
        self.coef[used] = coef
