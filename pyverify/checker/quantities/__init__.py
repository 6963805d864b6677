"""The quantities that several models share. One that only one model has lives in its file."""

from . import cross_validation, evidence, fit, leave_one_out, posterior
from .quantity import Quantity

# An error in one quantity is taken to explain errors in those after it.
SHARED: tuple[Quantity, ...] = (
    fit.ANSWER,
    fit.INPUTS,
    fit.COEF,
    fit.OPTIMALITY,
    fit.DUAL_COEF,
    fit.INTERCEPT,
    fit.PREDICTIONS,
    fit.OBJECTIVE,
    evidence.EVIDENCE,
    posterior.COVARIANCE,
    posterior.PREDICTIVE_VARIANCE,
    cross_validation.MEAN_OVER_TARGETS,
    leave_one_out.LOO_PREDICTIONS,
    leave_one_out.LOO_LOSSES,
    leave_one_out.CHOSEN_PENALTY,
    cross_validation.GRID_TOP,
    cross_validation.SCORES_ON_FOLDS,
    cross_validation.BEST_SCORE,
    cross_validation.CHOICE,
)
