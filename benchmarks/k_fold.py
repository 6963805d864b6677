"""5-fold selection of λ beside the faster of scikit-learn and himalaya."""

from functools import partial
from statistics import geometric_mean

import harness
import himalaya.kernel_ridge
import himalaya.ridge
import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold

import pyverify

LAMS = np.logspace(-3, 5, 100)

# scikit-learn refits for each λ, so a tenth of the grid takes a tenth of the time. himalaya
# builds a test-rows × training-rows matrix for each λ, which exhausts memory on tall data.
search = GridSearchCV(
    Ridge(), {"alpha": LAMS[::10]}, cv=KFold(5), scoring="neg_mean_squared_error", refit=False
)
by_svd = himalaya.ridge.RidgeCV(alphas=LAMS, cv=KFold(5), fit_intercept=True)
by_kernel = himalaya.kernel_ridge.KernelRidgeCV(alphas=LAMS, cv=KFold(5), fit_intercept=True)


def rows():
    ratios = []
    for name, X, y in harness.problems():
        ours = harness.seconds(partial(pyverify.select, X, y, LAMS, method="kfold", seed=None))
        peers = {"scikit-learn": 10 * harness.seconds(partial(search.fit, X, y))}
        if X.size * len(X) <= 10**8:
            peers["himalaya"] = harness.seconds(partial(by_svd.fit, X, y))
        elif len(X) <= X.shape[1]:
            peers["himalaya"] = harness.seconds(partial(by_kernel.fit, X, y))
        peer = min(peers, key=peers.get)
        ratios.append(peers[peer] / ours)
        yield (
            name,
            harness.duration(ours),
            f"{harness.duration(peers[peer])} ({peer})",
            f"{ratios[-1]:.1f}×",
        )
    yield "geometric mean", "", "", f"**{geometric_mean(ratios):.1f}×**"


if __name__ == "__main__":
    print(harness.machine(), end="\n\n")
    harness.print_table(["5-fold, 100 λ", "pyverify", "the faster peer", "speed-up"], rows())
