"""The best penalty at an orthonormal design, and how it grows with the noise."""

import pyverify

print(pyverify.derive("orthonormal-optimum").text())

for sigma in ("1/2", 1, 2):
    results = pyverify.derive("orthonormal-optimum", alpha=[3, 4], sigma=sigma).results
    print(
        f"σ = {sigma}: λ* = {results['λ*']}, MSE {results['MSE(λ*)']} against {results['MSE(0)']}"
    )
