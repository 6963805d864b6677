"""Three of the figures side by side. Run it with a file name to say where the picture goes."""

import sys

import numpy as np
from matplotlib.figure import Figure

from pyverify import figures

# Five predictors that share a common cause, so that least squares is unsteady.
random = np.random.default_rng(4)
X = random.standard_normal((30, 1)) + 0.4 * random.standard_normal((30, 5))
beta, sigma = np.array([1.5, -1.0, 0.8, 0.0, 0.4]), 1.5
y = X @ beta + sigma * random.standard_normal(30)

figure = Figure(figsize=(13, 3.9), layout="constrained")
left, middle, right = figure.subplots(1, 3, gridspec_kw={"wspace": 0.06})
figures.ridge_trace(X, y, ax=left)
figures.bias_variance(X, beta=beta, sigma=sigma, ax=middle)
figures.penalty_balls([[1, 0.3], [0.3, 1]], [2.2, 1.3], radius=1, intercept=False, ax=right)
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "figures.png", dpi=120)
