"""Faults planted in the right solvers of family.py. `PLANTED` gives each its model."""

import family
import numpy as np
from family import floats, row_weights
from scipy import special

PLANTED = {}


def planted(model, *regimes):
    """`regimes` are enough to show the fault, which the tests use to be quick."""

    def register(solver):
        PLANTED[solver.__name__] = solver, model, regimes
        return solver

    return register


def logistic(
    X, y, lam, weights=None, offset=None, *, intercept=True, classes=2, terms=None, **more
):
    Y = family.indicators(y, classes)
    return family.newton(
        terms or family.softmax_terms, X, Y, lam, intercept, weights, offset, **more
    )


def poisson(X, y, lam, weights=None, offset=None, *, terms=family.poisson_terms, **more):
    return family.newton(terms, X, floats(y)[:, None], lam, True, weights, offset, **more)


@planted("logistic")
def logistic_mean_loss(X, y, lam):
    return logistic(X, y, lam * len(y))


@planted("logistic")
def logistic_penalised_intercept(X, y, lam):
    coef, _ = logistic(np.column_stack([floats(X), np.ones(len(y))]), y, lam, intercept=False)
    return coef[:-1], coef[-1]


@planted("logistic")
def logistic_flipped_classes(X, y, lam):
    return logistic(X, 1 - floats(y), lam)


@planted("logistic", "separable")
def logistic_eight_steps(X, y, lam):
    return logistic(X, y, lam, steps=8)


@planted("logistic", "weights")
def logistic_normalised_weights(X, y, lam, weights=None):
    w = row_weights(weights, y)
    return logistic(X, y, lam, w / w.mean())


@planted("logistic", "row-offsets")
def logistic_ignored_offset(X, y, lam, offset=None):
    return logistic(X, y, lam)


@planted("logistic", "separable", "overflow")
def logistic_clipped_predictor(X, y, lam):
    return logistic(X, y, lam, terms=lambda eta, Y: family.softmax_terms(eta.clip(-15, 15), Y))


@planted("logistic", "overflow", "penalty", "units")
def logistic_overflowing_probabilities(X, y, lam, X_new):
    coef, b = logistic(X, y, lam)
    odds = np.exp(floats(X_new) @ coef + b)
    return {"coef": coef, "intercept": b, "predictions": odds / (1 + odds)}


@planted("logistic", "rare-class")
def logistic_floored_intercept(X, y, lam):
    coef, b = logistic(X, y, lam)
    return coef, np.maximum(b, -2.5) if np.mean(y) < 0.05 else b


@planted("logistic", "many-classes")
def logistic_one_against_the_rest(X, y, lam, classes=2):
    targets = family.indicators(y, classes).T
    coefs, intercepts = zip(*(logistic(X, target, lam) for target in targets), strict=True)
    return np.hstack(coefs), np.hstack(intercepts)


@planted("logistic", "many-classes")
def logistic_unnormalised_probabilities(X, y, lam, X_new, classes=2):
    coef, b = logistic(X, y, lam, classes=classes)
    return {"coef": coef, "intercept": b, "predictions": special.expit(floats(X_new) @ coef + b)}


@planted("logistic")
def logistic_single_precision(X, y, lam):
    return tuple(part.astype(np.float32) for part in logistic(X, y, lam))


@planted("logistic")
def logistic_missed_tolerance(X, y, lam):
    coef, b = logistic(X, y, lam)
    return {"coef": coef * 1.001, "intercept": b, "gradient_tolerance": 1e-7}


class LogisticUnweightedClasses:
    def __init__(self, C=1.0, class_weight=None):
        self.C, self.class_weight = C, class_weight

    def fit(self, X, y):
        self.coef_, self.intercept_ = logistic(X, y, 1 / self.C)


planted("logistic", "class-weights")(LogisticUnweightedClasses)


@planted("poisson")
def poisson_whole_deviance(X, y, lam):
    return poisson(X, y, lam / 2)


@planted("poisson", "large-counts")
def poisson_no_line_search(X, y, lam):
    Z = np.column_stack([floats(X), np.ones(len(y))])
    penalty = np.append(family.column_penalties(lam, floats(X)), 0)
    theta = np.zeros(Z.shape[1])
    for _ in range(60):
        means = np.exp((Z @ theta).clip(max=300))
        hessian = (Z.T * means) @ Z + np.diag(penalty)
        theta -= np.linalg.lstsq(hessian, Z.T @ (means - floats(y)) + penalty * theta)[0]
    return theta[:-1], theta[-1]


@planted("poisson", "large-counts")
def poisson_counts_in_16_bits(X, y, lam):
    return poisson(X, np.minimum(floats(y), 2**15 - 1), lam)


@planted("poisson", "row-offsets")
def poisson_exposure_for_offset(X, y, lam, offset=None):
    return poisson(X, y, lam, offset=None if offset is None else np.log1p(np.abs(offset)))


@planted("poisson", "zero-counts")
def poisson_floored_counts(X, y, lam):
    return poisson(X, np.maximum(floats(y), 1e-8), lam)


@planted("poisson", "weights")
def poisson_root_weights(X, y, lam, weights=None):
    return poisson(X, y, lam, np.sqrt(row_weights(weights, y)))


@planted("poisson")
def poisson_predicts_the_logarithm(X, y, lam, X_new):
    coef, b = poisson(X, y, lam)
    return {"coef": coef, "intercept": b, "predictions": floats(X_new) @ coef + b}


@planted("poisson", "overflow", "penalty", "units")
def poisson_floored_means(X, y, lam, X_new):
    coef, b = poisson(X, y, lam)
    means = np.maximum(np.exp(floats(X_new) @ coef + b), 1e-8)
    return {"coef": coef, "intercept": b, "predictions": means}


def ridge(X, y, lam, weights=None):
    Y = floats(y).reshape(len(y), -1)
    return family.ridge_qr(floats(X), Y, lam, True, row_weights(weights, y))


@planted("nonnegative")
def nonnegative_by_clipping(X, y, lam):
    coef = np.maximum(ridge(X, y, lam)[0], 0)
    return coef, floats(y).mean(axis=0) - floats(X).mean(axis=0) @ coef


@planted("nonnegative")
def nonnegative_unconstrained(X, y, lam):
    return ridge(X, y, lam)


@planted("nonnegative", "units")
def nonnegative_absolute_tolerance(X, y, lam):
    coef, b = family.nonnegative_lawson_hanson(X, y, lam)
    tiny = np.abs(floats(X).T @ floats(y)).max() < 1e-10
    return (0 * coef, np.mean(y)) if tiny else (coef, b)


@planted("nonnegative")
def nonnegative_intercept_too(X, y, lam):
    coef, b = family.nonnegative_lawson_hanson(X, y, lam)
    return coef, max(b, 0)


@planted("gaussian-process", "units", "penalty")
def gp_explicit_inverse(X, y, lam, X_new):
    cross = np.exp(-family.squared_distances(X_new, X) / 50)
    inverse = np.linalg.inv(np.exp(-family.squared_distances(X, X) / 50) + lam * np.eye(len(y)))
    variance = 1 - np.sum(cross @ inverse * cross, axis=1)
    return {**family.gp_cholesky(X, y, lam, X_new=X_new), "predictive_variance": variance}


@planted("gaussian-process")
def gp_variance_with_noise(X, y, lam, X_new):
    fit = family.gp_cholesky(X, y, lam, X_new=X_new)
    return {**fit, "predictive_variance": fit["predictive_variance"] + lam}


@planted("gaussian-process")
def gp_likelihood_without_its_constant(X, y, lam, X_new):
    fit = family.gp_cholesky(X, y, lam, X_new=X_new)
    fit["log_marginal_likelihood"] += np.size(y) * np.log(2 * np.pi) / 2
    return fit


@planted("gaussian-process")
def gp_hidden_jitter(X, y, lam, X_new):
    return family.gp_cholesky(X, y, lam + 1e-8, X_new=X_new)


@planted("ridge-classifier", "labels")
def classifier_unsigned_codes(X, y, lam):
    return ridge(X, 2 * np.asarray(y) - 1, lam)


@planted("ridge-classifier")
def classifier_codes_0_and_1(X, y, lam):
    return ridge(X, y, lam)


@planted("ridge-classifier")
def classifier_threshold_at_a_half(X, y, lam, X_new):
    fit = family.classifier_qr(X, y, lam, X_new=X_new)
    return {**fit, "predicted_classes": fit["predictions"][:, 0] > 0.5}


def k_fold(X, y, lam, weights=None, fit=family.ridge_qr, score=family.squared_error):
    scoring = "neg_mean_squared_error", score, family.in_turn
    found, scores = family.validated(fit, *scoring, X, y, lam, True, weights)
    return {**found, "fold_scores": scores}


@planted("ridge", "weights")
def k_fold_unweighted_scores(X, y, lam, weights=None):
    return k_fold(X, y, lam, weights, score=lambda residuals, w: -np.mean(residuals**2))


@planted("ridge")
def k_fold_centred_on_all_rows(X, y, lam):
    x_mean, y_mean = floats(X).mean(axis=0), floats(y).mean(axis=0)

    def fit(X, Y, lam, intercept, w):
        coef, _ = family.ridge_qr(X - x_mean, Y - y_mean, lam, False, w)
        return coef, y_mean - x_mean @ coef

    return k_fold(X, y, lam, fit=fit)


@planted("ridge")
def k_fold_worst_candidate(X, y, lam):
    found = k_fold(X, y, lam)
    worst = found["candidates"][found.pop("fold_scores").mean(axis=1).argmin()]
    coef, b = ridge(X, y, worst)
    return {**found, "coef": coef, "intercept": b, "lam": worst}


@planted("ridge")
def k_fold_no_refit(X, y, lam):
    found, kept = k_fold(X, y, lam), family.in_turn(len(y)) > 0
    coef, b = ridge(floats(X)[kept], floats(y)[kept], found["lam"])
    return {**found, "coef": coef, "intercept": b}


@planted("ridge")
def k_fold_best_score_of_one_fold(X, y, lam):
    found = k_fold(X, y, lam)
    return {**found, "best_score": found["fold_scores"].max()}
