"""The spread of the Bayesian posterior."""

from ..answers import NOISE_VARIANCE
from .quantity import Law, Quantity

COVARIANCE = Quantity(
    "covariance",
    (Law("posterior-covariance", "posterior", "covariance", "the posterior covariance is σ²A⁻¹"),),
    lambda problem: 2 * problem.X.shape[1:],
    parameters=(NOISE_VARIANCE,),
)
PREDICTIVE_VARIANCE = Quantity(
    "predictive_variance",
    (Law("predictive-variance", "posterior", "predictive_variance", "it is σ²(1 + xᵀA⁻¹x)"),),
    lambda problem: (len(problem.X_new),),
    parameters=(NOISE_VARIANCE,),
)
