"""Down a path of penalties by coordinate descent, with a Newton step wherever that gets stuck."""

import numpy as np

from pyverify.data import Array, Indices

from . import loops
from .columns import Columns
from .compilation import is_worth_compiling, run
from .face import minimise_on_face

_MAX_FACE = 5_000
_MAX_DENSE_FACE = 100_000_000
_FAST_FACTORISATIONS = 6
_MAX_ROUNDS = 200
_STRIDE, _MAX_STRIDES, _STRIDE_TOL = 4.0, 12, 1e-5
_UNINTERRUPTED_VALUES = 2**24
_SPARSE_PATIENCE = 3.0
"""A Newton step on sparse columns costs about this many times its arithmetic."""


def descend(
    design: Columns,
    target: Array,
    orthogonal_rss: float,
    rates: Array,
    lams: Array,
    lam2s: Array,
    tol: float,
) -> tuple[Array, Array, float]:
    """Minimises ½‖y − Xβ‖² + λ₁ Σ ρⱼ|βⱼ| + ½λ₂ Σ ρⱼ²βⱼ² at each of the falling `lams`.

    `orthogonal_rss` is the part of ‖y‖² that was projected out of `target`, and `rates` are the ρⱼ.
    Returns the coefficients, their duality gaps, and the worst gap at which it had to give up.
    """
    X, correlations = design.storage, design.correlate(target)
    top = (np.abs(correlations) / np.where(rates > 0, rates, np.inf)).max()
    grid, asked = _with_intermediate(loops.Grid(lams, lam2s, np.full(len(lams), tol), rates), top)
    count, p = len(grid.lams), len(rates)
    state = loops.State(
        np.zeros(p), target.copy(), correlations, np.zeros(count, bool), orthogonal_rss
    )
    coefs, gaps = np.empty((count, p)), np.empty(count)
    newton_steps = np.zeros(count, int)
    # Compiled code does not notice Ctrl-C, so it is given little at a time.
    size = len(X.values) + p
    at_once = 1 + _UNINTERRUPTED_VALUES // size
    stop, patience = 0, _SPARSE_PATIENCE if len(X.rows) else 1.0
    while stop < count:
        last = min(stop + (at_once if is_worth_compiling(size) else 1), count)
        stop = run(
            loops.follow, size, X, state, grid, stop, last, _MAX_ROUNDS, patience, coefs, gaps
        )
        if stop == last:
            continue
        newton_steps[stop] += 1
        if newton_steps[stop] > _MAX_ROUNDS:
            stop += 1
        elif 0 < np.count_nonzero(state.coef) <= _MAX_FACE:
            _newton_step(design, state, grid, stop, newton_steps[stop] > _FAST_FACTORISATIONS)
            patience = 1 / 8
        else:
            patience = np.inf  # no Newton step is coming, so the sweeps get their full number
    unfinished = gaps[asked][newton_steps[asked] > _MAX_ROUNDS]
    return coefs[asked], gaps[asked], unfinished.max(initial=0.0)


def _with_intermediate(grid: loops.Grid, top: float) -> tuple[loops.Grid, Indices]:
    """The grid with rough points between those far apart, and where the given ones then are.

    One long leap would bring in many columns that then have to leave one at a time.
    """
    lams, lam2s, tols, rates = grid
    places = np.arange(len(lams))
    if len(rates) <= loops.ALL_COLUMNS:
        return grid, places
    strides = np.append(top, lams[:-1])[:, None] / _STRIDE ** np.arange(1, _MAX_STRIDES + 1)
    needed = strides >= 2 * lams[:, None]
    before = needed.nonzero()[0]
    longer = loops.Grid(
        np.insert(lams, before, strides[needed]),
        np.insert(lam2s, before, lam2s[before]),
        np.insert(tols, before, np.maximum(tols[before], _STRIDE_TOL)),
        rates,
    )
    return longer, places + needed.sum(axis=1).cumsum()


def _newton_step(
    design: Columns, state: loops.State, grid: loops.Grid, stop: int, stable: bool
) -> None:
    l1, l2 = np.empty((2, len(state.coef)))
    run(loops.penalties, len(l1), grid, stop, l1, l2)
    used = np.flatnonzero(state.coef)
    coef, residual, noise = (
        state.coef[used],
        state.residual,
        run(loops.sizes, len(state.residual), state)[1],
    )
    stable = stable and len(used) * len(residual) <= _MAX_DENSE_FACE
    minimise_on_face(design.columns(used), l1[used], l2[used], coef, residual, noise, stable=stable)
    state.coef[used] = coef
    state.correlations[:] = design.correlate(residual)
