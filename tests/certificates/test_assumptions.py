"""No bound is given where the arithmetic is not what the analysis assumes."""

import ctypes
import ctypes.util
import platform
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import dask
import dask.array as da
import numpy as np
import pytest

import pyverify
from pyverify.certificates import assumptions

X = np.random.default_rng(0).normal(size=(20, 3))
Y = X @ [1, 2, 3.0]
FIT = pyverify.fit(X, Y, 1)
MODES = {
    "flush to zero": (0x8000, "flushed"),
    "denormals are zero": (0x40, "flushed"),
    "downward": (0x2000, "nearest"),
    "upward": (0x4000, "nearest"),
    "toward zero": (0x6000, "nearest"),
}
on_x86 = pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="sets x86's MXCSR"
)


def set_mode(bits):
    """Switches these bits of the control register, which is the last word of a `fenv_t`."""
    libm, state = ctypes.CDLL(ctypes.util.find_library("m")), (ctypes.c_uint32 * 8)()
    libm.fegetenv(state)
    state[7] ^= bits
    libm.fesetenv(state)


@contextmanager
def mode(bits):
    set_mode(bits)
    try:
        yield
    finally:
        set_mode(bits)


@on_x86
@pytest.mark.parametrize(("bits", "cause"), MODES.values(), ids=MODES)
def test_no_bound_in_another_mode(bits, cause, tmp_path):
    sound = pyverify.certify(X, Y, 1, FIT.coef, intercept=FIT.intercept)
    with mode(bits):
        certificates = [
            pyverify.certify(X, Y, 1, FIT.coef, intercept=FIT.intercept),
            pyverify.certified_fit(X, Y, 1).certificate,
        ]
        gap = pyverify.certify_lasso(X, Y, 1, FIT.coef, intercept=FIT.intercept)
        with pytest.raises(pyverify.InputError, match=cause):
            sound.save(tmp_path / "fit.cert")
    for certificate in certificates:
        assert (certificate.bounded, certificate.upper, certificate.digits) == (False, np.inf, 0)
        assert cause in certificate.reason
    assert gap.gap == np.inf
    assert cause in gap.reason


@on_x86
def test_no_bound_if_only_a_worker_flushes():
    pool = ThreadPoolExecutor(1, initializer=set_mode, initargs=[0x8000])
    with pool, dask.config.set(pool=pool):
        found = pyverify.certify(da.from_array(X), Y, 1, FIT.coef, intercept=FIT.intercept)
    assert "flushed" in found.reason


@pytest.mark.parametrize(
    ("product", "cause"),
    [
        (lambda A, B: np.where(abs(A @ B) < 1e-308, 0, A @ B), "in BLAS, subnormal"),
        (lambda A, B: (A + A[::-1]) @ B - A[::-1] @ B, "each entry"),
        (lambda A, B: A @ B if B[0, 1] == 0 else np.trunc(A) @ B, "BLAS does not round"),
    ],
)
def test_an_unsound_blas_is_noticed(product, cause, monkeypatch):
    assumptions._require_sound_products.cache_clear()
    monkeypatch.setattr(np, "matmul", product)
    with pytest.raises(assumptions.UnsoundArithmetic, match=cause):
        assumptions.require_ieee_arithmetic()
