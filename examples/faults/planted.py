"""A right ridge estimator, and faults planted in it one at a time, from gross to subtle."""

import numpy as np
import scipy.linalg
import scipy.sparse.linalg
import textbook


class Right:
    """Ridge in the style of scikit-learn, in steps that a fault can replace."""

    def __init__(self, alpha=1.0, fit_intercept=True):
        self.alpha, self.fit_intercept = alpha, fit_intercept

    def set_params(self, **params):
        vars(self).update(params)

    def read(self, X):
        X = X.toarray() if hasattr(X, "toarray") else np.asarray(X)
        return X.astype(np.float32 if X.dtype == np.float32 else float)

    def weights(self, w):
        return w

    def mean(self, values, w):
        return np.average(values, axis=0, weights=w)

    def penalty(self, lam, Z, w):
        return lam

    def solve(self, Z, z, lam):
        return textbook.augmented_qr(Z, z, np.full(Z.shape[1], lam, Z.dtype))

    def finish(self, coef):
        return coef

    def offset(self, x_mean, y_mean, coef):
        return y_mean - x_mean @ coef

    def fit(self, X, y, sample_weight=None):
        X = self.read(X)
        Y = np.asarray(y, X.dtype).reshape(len(X), -1)
        w = self.weights(np.asarray(np.ones(len(X)) if sample_weight is None else sample_weight))
        w = w.astype(X.dtype)
        x_mean, y_mean = (self.mean(a, w) * self.fit_intercept for a in (X, Y))
        Z, z = np.sqrt(w)[:, None] * (X - x_mean), np.sqrt(w)[:, None] * (Y - y_mean)
        lams = self.penalties(self.alpha, Y.shape[1])
        solved = [self.solve(Z, z[:, [j]], self.penalty(lam, Z, w)) for j, lam in enumerate(lams)]
        coef = self.finish(np.hstack(solved))
        offset = self.offset(x_mean, y_mean, coef)
        self.coef_, self.intercept_ = (
            (coef.T, offset) if np.ndim(y) == 2 else (coef[:, 0], offset[0])
        )
        return self

    def penalties(self, alpha, targets):
        return np.broadcast_to(alpha, targets).tolist()

    def predict(self, X):
        return Right.read(self, X) @ self.coef_.T + self.intercept_


class RightCV(Right):
    """Chooses λ by leave-one-out, and keeps each row's loss as scikit-learn's RidgeCV does."""

    def __init__(self, alphas=(1.0,), fit_intercept=True, store_cv_results=True):
        self.alphas, self.fit_intercept = alphas, fit_intercept

    def basis(self, root):
        """Of the residuals' space: orthogonal to √w if there is an intercept."""
        return scipy.linalg.qr(root)[0][:, int(self.fit_intercept) :]

    def losses(self, X, Y, w, lam):
        root = np.sqrt(w)[:, None]
        Z, z, _, _ = textbook.prepared(X, Y, w, self.fit_intercept)
        basis = self.basis(root)
        U, d, _ = np.linalg.svd(basis.T @ Z)
        U, shares = basis @ U, lam / (np.pad(d, (0, len(U) - len(d))) ** 2 + lam)
        losses = ((U * shares) @ (U.T @ z) / (U**2 @ shares)[:, None]) ** 2
        for row in self.refitted_rows(X, w):
            others = w * (np.arange(len(w)) != row)
            coef, offset = textbook.qr(X, Y, lam, others, self.fit_intercept)
            losses[row] = w[row] * (Y[row] - offset - X[row] @ coef) ** 2
        return losses

    def refitted_rows(self, X, w):
        """Those that dominate a column, for which the shortcut is 0/0."""
        counted = np.flatnonzero(w)
        distances = np.abs(X - np.median(X[counted], axis=0))[counted]
        ordered = np.sort(distances, axis=0)
        if len(counted) < 4:
            return []
        return np.unique(counted[distances.argmax(axis=0)][ordered[-1] > 10 * ordered[-2]])

    def choose(self, scores):
        return np.argmin(scores)

    def fit(self, X, y, sample_weight=None):
        data = self.read(X).astype(float)
        if not 1 < len(data) < 200:
            raise ValueError("this takes from 2 to 199 rows")
        Y = np.asarray(y, float).reshape(len(data), -1)
        w = np.ones(len(data)) if sample_weight is None else np.asarray(sample_weight, float)
        self.cv_results_ = np.dstack([self.losses(data, Y, w, lam) for lam in self.alphas])
        self.alpha = self.alpha_ = self.alphas[self.choose(self.cv_results_.sum(axis=(0, 1)))]
        return super().fit(X, y, sample_weight)


def conjugate_gradients(Z, z, lam, *, steps, tolerance):
    A, b = Z.T @ Z + lam * np.eye(Z.shape[1]), (Z.T @ z)[:, 0]
    return scipy.sparse.linalg.cg(A, b, rtol=tolerance, maxiter=steps)[0][:, None]


def filtered_svd(Z, z, lam, keep):
    U, d, Vt = np.linalg.svd(Z, full_matrices=False)
    return Vt.T @ (np.where(keep(d), d / (d * d + lam), 0)[:, None] * (U.T @ z))


def eigen_gram(self, Z, z, lam):
    values, V = np.linalg.eigh(Z.T @ Z)
    return V @ (V.T @ (Z.T @ z) / (values + lam)[:, None])


def always_dual(self, Z, z, lam):
    if len(Z) > 200:
        return Right.solve(self, Z, z, lam)
    return Z.T @ np.linalg.solve(Z @ Z.T + lam * np.eye(len(Z)), z)


def one_pass_gram(self, X, y, sample_weight=None):
    Right.fit(self, X, y, sample_weight)
    if self.fit_intercept and sample_weight is None and np.ndim(y) == 1:
        X, y = self.read(X), np.asarray(y)
        mean, n = X.mean(axis=0), len(X)
        gram = X.T @ X - n * np.outer(mean, mean) + self.alpha * np.eye(len(mean))
        self.coef_ = np.linalg.solve(gram, X.T @ y - n * mean * y.mean())
    return self


def hat_formula(self, X, Y, w, lam):
    Z, z, _, _ = textbook.prepared(X, Y, w, self.fit_intercept)
    U, d, _ = np.linalg.svd(Z, full_matrices=False)
    hat = (U * (d * d / (d * d + lam))) @ U.T
    return ((z - hat @ z) / (1 - np.diag(hat) - self.fit_intercept * w / w.sum())[:, None]) ** 2


def before_fit(change):
    """A fault that alters the arguments of a fit that is otherwise right."""

    def fit(self, X, y, sample_weight=None):
        return Right.fit(self, *change(self, X, y, sample_weight))

    return {"fit": fit}


def after_fit(change):
    def fit(self, X, y, sample_weight=None):
        change(Right.fit(self, X, y, sample_weight), X, y, sample_weight)
        return self

    return {"fit": fit}


def solving_if(condition, wrong):
    def solve(self, Z, z, lam):
        return wrong(Z, z, lam) if condition(Z, z, lam) else Right.solve(self, Z, z, lam)

    return {"solve": solve}


def right(Z, z, lam):
    return Right().solve(Z, z, lam)


def overwrite(array):
    if isinstance(array, np.ndarray) and array.flags.writeable and array.dtype.kind == "f":
        array -= array.mean(axis=0)


def whole_blocks(self, X, y, w):
    rows = slice(len(y) // 2048 * 2048 or None)
    return self.read(X)[rows], np.asarray(y)[rows], w if w is None else w[rows]


def distinct_rows(self, X, y, w):
    data = np.column_stack([self.read(X), y])
    rows = np.sort(np.unique(data, axis=0, return_index=True)[1])
    return self.read(X)[rows], np.asarray(y)[rows], w if w is None else w[rows]


def first_weights(self, X, y, w):
    return X, y, vars(self).setdefault("first", w)


def raw_memory(self, X):
    values = Right.read(self, X)
    return values.ravel(order="K").reshape(values.shape) if isinstance(X, np.ndarray) else values


def sorted_labels(self, X):
    return Right.read(self, X[sorted(X.columns)] if hasattr(X, "columns") else X)


def truncate_if_integer(self, X, y, w):
    if getattr(X, "dtype", np.dtype(float)).kind == "i":
        self.coef_ = np.trunc(self.coef_)


def uncentred_if_sparse(self, X, y, w):
    if hasattr(X, "toarray"):
        self.coef_ = Right(self.alpha, False).fit(X, y, w).coef_


def swap_if_many(self, X, y, w):
    if np.ndim(y) == 2 and np.shape(y)[1] > len(y):
        self.coef_ = self.coef_.T.reshape(self.coef_.shape)


def equilibrated(self, Z, z, lam):
    norms = np.linalg.norm(Z, axis=0)
    return right(Z, z, lam) * (norms / norms)[:, None]


FAULTS = {
    "halved penalty": {"penalty": lambda s, lam, Z, w: lam / 2},
    "penalty times n": {"penalty": lambda s, lam, Z, w: lam * len(Z)},
    "penalty times total weight": {"penalty": lambda s, lam, Z, w: lam * w.sum()},
    "squared penalty": {"penalty": lambda s, lam, Z, w: lam**2},
    "standardised columns": {
        "penalty": lambda s, lam, Z, w: lam * ((Z**2).sum(0) / w.sum() + ~Z.any(0))
    },
    "penalty off by 1e-8": {"penalty": lambda s, lam, Z, w: lam * (1 + 1e-8)},
    "jitter of 1e-12": {"penalty": lambda s, lam, Z, w: lam + 1e-12},
    "floor under λ": {"penalty": lambda s, lam, Z, w: max(lam, 1e-10)},
    "ceiling on λ": {"penalty": lambda s, lam, Z, w: min(lam, 1e10)},
    "λ rounded to float32": {"penalty": lambda s, lam, Z, w: float(np.float32(min(lam, 1e38)))},
    "last column unpenalised": {
        "penalty": lambda s, lam, Z, w: lam * (np.arange(Z.shape[1])[::-1] > 0)
    },
    "first target's λ for all": {
        "penalties": lambda s, alpha, k: Right.penalties(s, alpha, k)[:1] * k
    },
    "weights ignored": {"weights": lambda s, w: np.ones(len(w))},
    "weights squared": {"weights": lambda s, w: w**2},
    "weights normalised": {"weights": lambda s, w: w / w.mean()},
    "zero weights made tiny": {"weights": lambda s, w: np.where(w > 0, w, 1e-8)},
    "small weights dropped": {"weights": lambda s, w: np.where(w > 1e-5 * w.max(), w, 0)},
    "unweighted means": {"mean": lambda s, values, w: values.mean(axis=0)},
    "means in float32": {"mean": lambda s, v, w: Right.mean(s, v, w).astype("f4").astype(v.dtype)},
    "one mean for all targets": {"offset": lambda s, xm, ym, coef: ym.mean() - xm @ coef},
    "intercept is the mean of y": {"offset": lambda s, xm, ym, coef: ym},
    "intercept off by 1e-9": {"offset": lambda s, xm, ym, coef: (ym - xm @ coef) * (1 + 1e-9)},
    "intercept option ignored": before_fit(lambda s, *a: s.set_params(fit_intercept=True) or a),
    "prediction without intercept": {"predict": lambda s, X: s.read(X) @ s.coef_.T},
    "input cast to float32": {"read": lambda s, X: Right.read(s, X).astype("f4").astype(float)},
    "half precision for float32": {
        "finish": lambda s, c: c.astype("f2").astype("f4") if c.dtype == "f4" else c
    },
    "rounded to 12 decimals": {"finish": lambda s, coef: coef.round(12)},
    "tiny coefficients zeroed": {"finish": lambda s, coef: coef * (np.abs(coef) > 1e-14)},
    "huge coefficients clipped": {"finish": lambda s, coef: coef.clip(-1e10, 1e10)},
    "absolute rank cut-off": {"solve": lambda s, *a: filtered_svd(*a, lambda d: d > 1e-15)},
    "relative rank cut-off": {"solve": lambda s, *a: filtered_svd(*a, lambda d: d > 1e-7 * d[0])},
    "cut-off grows with rows": {
        "solve": lambda s, Z, z, lam: filtered_svd(
            Z, z, lam, lambda d: d > max(Z.shape) * np.finfo(Z.dtype).eps * d[0]
        )
    },
    "rank capped at 100": {"solve": lambda s, *a: filtered_svd(*a, lambda d: d >= d[:100][-1])},
    "eigenvalues of XᵀX": {"solve": eigen_gram},
    "dual form on tall data": {"solve": always_dual},
    "one-pass covariance": {"fit": one_pass_gram},
    "loose stopping rule": {
        "solve": lambda s, *a: conjugate_gradients(*a, steps=None, tolerance=1e-6)
    },
    "50 iterations at most": solving_if(
        lambda Z, *_: min(Z.shape) > 20, lambda *a: conjugate_gradients(*a, steps=50, tolerance=0)
    ),
    "no penalty when wide": solving_if(
        lambda Z, *_: Z.shape[1] > len(Z), lambda Z, z, lam: right(Z, z, lam * 1e-6)
    ),
    "wrong when square": solving_if(
        lambda Z, *_: Z.shape[1] == len(Z), lambda Z, z, lam: right(Z.T, z, lam)
    ),
    "crash on one row": solving_if(lambda Z, *_: len(Z) == 1, lambda Z, z, lam: Z[1]),
    "NaN for a constant column": {"solve": equilibrated},
    "NaN for constant y": solving_if(
        lambda Z, z, lam: not z.any(), lambda Z, z, lam: right(Z, z, lam) / z.std()
    ),
    "repeated rows dropped": before_fit(distinct_rows),
    "last block dropped": before_fit(whole_blocks),
    "first fit's weights kept": before_fit(first_weights),
    "column-major read as row-major": {"read": raw_memory},
    "frame's columns sorted": {"read": sorted_labels},
    "integer output for integer X": after_fit(truncate_if_integer),
    "sparse X not centred": after_fit(uncentred_if_sparse),
    "axes swapped for many targets": after_fit(swap_if_many),
    "X centred in place": after_fit(lambda s, X, y, w: overwrite(X)),
    "weights changed in place": after_fit(lambda s, X, y, w: overwrite(w)),
}
CV_FAULTS = {
    "leverage without the intercept": {"basis": lambda s, root: np.eye(len(root))},
    "leave-one-out ignores weights": {
        "losses": lambda s, X, Y, w, lam: RightCV.losses(s, X, Y, w**0, lam)
    },
    "1 − h cancels on wide data": {"losses": hat_formula},
    "shortcut at a lone outlier": {"refitted_rows": lambda s, X, w: []},
    "worst λ chosen": {"choose": lambda s, scores: np.argmax(scores)},
    "last λ never chosen": {"choose": lambda s, scores: np.argmin(scores[:-1])},
}
PLANTED = {
    name: type("Planted", (base,), methods)
    for base, faults in ((Right, FAULTS), (RightCV, CV_FAULTS))
    for name, methods in faults.items()
}
