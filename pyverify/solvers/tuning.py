"""The λ at which a fit has a wanted size: its degrees of freedom, or its norm."""

from collections.abc import Callable

import numpy as np
import scipy

from pyverify.data import Array
from pyverify.errors import InputError

from .centring import column_norms
from .spectrum import Spectrum

_LOG_RANGE = 700.0


def lam_for_df(spectrum: Spectrum, df: float, intercept: bool) -> float:
    least, most = intercept + spectrum.unpenalised, intercept + len(spectrum.d)
    if df == most:
        return 0.0
    if not least < df < most:
        counted = " (the intercept counts as 1)" if intercept else ""
        raise InputError(f"df must be above {least} and at most {most}{counted}, not {df:g}")
    return _falling_root(lambda lam: spectrum.kept(lam).sum() - (df - intercept), "df")


def lams_for_radius(spectrum: Spectrum, radius: float, target: Array | None) -> Array:
    """For each target, the least λ at which the penalised norm is at most `radius`."""
    c = spectrum.c
    if target is not None:
        c = c - spectrum.d[:, None] * spectrum.project(spectrum.scales[:, None] * target)

    def lam_for(column: Array) -> float:
        def excess(lam: Array) -> float:
            return float(column_norms(spectrum.gain(lam) * column[:, None])[0]) - radius

        return _falling_root(excess, "radius") if excess(np.zeros(1)) > 0 else 0.0

    return np.array([lam_for(column) for column in c.T])


def _falling_root(function: Callable[[Array], float], name: str) -> float:
    def of_log(log_lam: float) -> float:
        return function(np.exp([log_lam]))

    if not of_log(-_LOG_RANGE) >= 0 >= of_log(_LOG_RANGE):
        raise InputError(f"no lam that float64 can hold gives this {name}")
    root = scipy.optimize.brentq(of_log, -_LOG_RANGE, _LOG_RANGE, xtol=1e-15, maxiter=500)
    return float(np.exp(root))
