import functools

import pytest

from pyverify.derivations import DERIVATIONS, derive
from pyverify.derivations.numbers import parameters

NUMBERS = {
    "X": [[2, 1], [1, 2], [0, 0]], "y": [1, -2, "1/2"], "d": [2, "1/2"], "alpha": [1, -1],
    "beta0": [1, 1], "lam": "1/2", "lam1": 1, "sigma": 2, "tau": 3,
}  # fmt: skip
DESIGNS = {"one-predictor": [1, 2, 3], "soft-threshold": [["3/5", "4/5"], ["4/5", "-3/5"], [0, 0]]}


@pytest.fixture(scope="session")
def derived():
    """The derivations of a claim: one for each of its worked examples, or just the general one."""

    @functools.cache
    def run(claim_id):
        numbers = NUMBERS | {"X": DESIGNS.get(claim_id, NUMBERS["X"])}
        if claim_id in ("logistic-ridge", "poisson-ridge", "glm-error-bound"):
            numbers["y"] = [1, 0, 1]
        wanted = [parameters(example) for example in DERIVATIONS[claim_id].examples] or [[]]
        return [derive(claim_id, **{name: numbers[name] for name in names}) for names in wanted]

    return run


@pytest.fixture(params=DERIVATIONS)
def claim_id(request):
    return request.param
