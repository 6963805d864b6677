"""Why a little ridge always helps: the slope of the mean squared error at λ = 0."""

import pyverify

# Change these: the singular values, the true coefficients along them, and the noise.
derivation = pyverify.derive("hoerl-kennard-derivative", d=[2, "1/2"], alpha=[1, 1], sigma=1)
print(derivation.text())
print("The slope at 0 for these numbers is", derivation.results["MSE′(0)"])
