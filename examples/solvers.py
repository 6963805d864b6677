"""Solvers to try `pyverify check` on, as in `pyverify check examples/solvers.py:halved`."""

import numpy as np


def right(X, y, lam):
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    x_mean, y_mean = X.mean(axis=0), y.mean(axis=0)
    centred = X - x_mean
    coef = np.linalg.solve(centred.T @ centred + lam * np.eye(X.shape[1]), centred.T @ (y - y_mean))
    return coef, y_mean - x_mean @ coef


def halved(X, y, lam):
    return right(X, y, lam / 2)


def one_pass(X, y, lam):
    """Right in exact arithmetic. It centres after forming XᵀX, which cancels far from 0."""
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    x_mean, y_mean = X.mean(axis=0), y.mean(axis=0)
    gram = X.T @ X - len(X) * np.outer(x_mean, x_mean)
    coef = np.linalg.solve(gram + lam * np.eye(X.shape[1]), X.T @ (y - y_mean))
    return coef, y_mean - x_mean @ coef
