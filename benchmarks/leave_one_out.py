"""Leave-one-out selection of λ beside scikit-learn."""

from functools import partial

import harness
import numpy as np
from sklearn.linear_model import RidgeCV

import pyverify

if __name__ == "__main__":
    lams = np.logspace(-3, 5, 100)
    cases = (
        (name, partial(pyverify.select, X, y, lams), partial(RidgeCV(alphas=lams).fit, X, y))
        for name, X, y in harness.problems()
    )
    print(harness.machine(), end="\n\n")
    harness.compare("leave-one-out, 100 λ", "RidgeCV", cases, budget=0.3)
