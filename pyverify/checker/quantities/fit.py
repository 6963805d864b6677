"""That there is a fit, and its coefficients, intercept and predictions."""

from .quantity import Law, Quantity

ANSWER = Quantity(
    "answer",
    (Law("answers", "gram-posdef", "answer", "A is invertible, so there is an answer to return"),),
)
INPUTS = Quantity(
    "inputs",
    (Law("inputs-unchanged", "closed-form", "inputs", "a fit leaves its inputs as they were"),),
)
COEF = Quantity(
    "coef",
    (
        Law("posterior-mean", "posterior", "coef", "the posterior mean is β̂", "covariance"),
        Law(
            "least-squares", "least-squares-limit", "coef", "λ = 0 is least squares", "unpenalised"
        ),
        Law("weighted-fit", "sample-weights", "coef", "weights scale the rows by √w", "weights"),
        Law("wide-fit", "push-through", "coef", "β̂ = Xᵀ(XXᵀ + λI)⁻¹y when p ≥ n", "wide"),
        Law("rescaled-fit", "equivariance", "coef", "β̂ follows a change of units", "units"),
        Law("coefficients", "closed-form", "coef", "the coefficients are A⁻¹Xᵀy"),
    ),
    lambda problem: (problem.X.shape[1], problem.Y.shape[1]),
    per_target=True,
    part_of_fit=True,
)
OPTIMALITY = Quantity(
    "optimality",
    (Law("optimality", "elastic-net-kkt", "optimality", "the objective is at its least"),),
    needs="coef",
    part_of_fit=True,
)
DUAL_COEF = Quantity(
    "dual_coef",
    (Law("dual-coefficients", "kernel-ridge", "dual_coef", "they are (K + λI)⁻¹y"),),
    lambda problem: problem.Y.shape,
    per_target=True,
    part_of_fit=True,
)
INTERCEPT = Quantity(
    "intercept",
    (Law("intercept", "intercept", "intercept", "the intercept is ȳ − x̄ᵀβ̂"),),
    lambda problem: problem.Y.shape[1:],
    per_target=True,
    part_of_fit=True,
)
PREDICTIONS = Quantity(
    "predictions",
    (Law("predictions", "closed-form", "predictions", "the predictions are b + xβ̂"),),
    lambda problem: (len(problem.X_new), problem.Y.shape[1]),
    per_target=True,
    part_of_fit=True,
)
OBJECTIVE = Quantity(
    "objective",
    (Law("minimises", "normal-equations", "objective", "the objective is no worse than at β = 0"),),
)
