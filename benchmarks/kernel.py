"""Choosing an RBF kernel's λ among 30 on 2,000 rows, against himalaya's 5-fold search."""

from functools import partial

import harness
import numpy as np
from himalaya.kernel_ridge import KernelRidgeCV

import pyverify

LAMS = np.logspace(-3, 3, 30)


def rows():
    X, y = harness.synthetic(2_000, 20)
    peer = KernelRidgeCV(LAMS, kernel="rbf", kernel_params={"gamma": 0.05}, fit_intercept=True)
    theirs = harness.seconds(partial(peer.fit, X, y))
    yield "himalaya, 5-fold", harness.duration(theirs), "", f"{peer.best_alphas_[0]:.3g}"
    for name, method in (("leave-one-out", "loo"), ("the same 5 folds", "kfold")):
        job = partial(pyverify.select_kernel, X, y, LAMS, gamma=0.05, method=method, seed=None)
        lam, ours = job().lam, harness.seconds(job)
        yield f"pyverify, {name}", harness.duration(ours), f"{theirs / ours:.1f}×", f"{lam:.3g}"


if __name__ == "__main__":
    print(harness.machine(), end="\n\n")
    harness.print_table(["choosing λ", "time", "speed-up", "λ chosen"], rows())
