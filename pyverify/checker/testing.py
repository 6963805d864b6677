"""A check as pytest tests. Nothing registers itself with pytest, so other runs pay nothing."""

import functools
from collections.abc import Callable
from typing import Any

import pytest

from .findings import Finding
from .models import CLAIMS
from .regimes import REGIMES
from .results import Result
from .run import check

# The test that fails if the check cannot run or cannot decide.
FIRST = ("closed-form", "ordinary")


def _test_of(finding: Finding) -> tuple[str, str]:
    return finding.claim, (*finding.needs, "ordinary")[0]


def suite(solver: object = None, **settings: Any) -> Callable[[str, str], None]:
    """`test_ridge = suite(MyRidge)` is a test for each claim and regime; see `check` for settings.

    A finding fails one test: that of its claim, and of the first regime that it needs. Collecting
    the tests runs nothing. Each process runs the check once, for the first test that it gets.
    """

    @functools.cache
    def run() -> Result | str:
        try:
            return check(solver, **settings)
        except Exception as error:
            return f"the check could not run: {error}"

    @pytest.mark.parametrize("regime", REGIMES)
    @pytest.mark.parametrize("claim", CLAIMS)
    def test(claim: str, regime: str) -> None:
        result, here = run(), (claim, regime)
        if isinstance(result, str):
            if here == FIRST:
                pytest.fail(result, pytrace=False)
            pytest.skip(result)
        if new := [str(finding) for finding in result.failing if _test_of(finding) == here]:
            footing = f"model {result.model}, {result.objective}; seed {result.seed}"
            pytest.fail("\n\n".join([*new, footing]), pytrace=False)
        if result.verdict == "not judged" and here == FIRST:
            pytest.fail(result.summary, pytrace=False)
        findings = (*result.findings, *result.known)
        if accepted := [finding for finding in findings if _test_of(finding) == here]:
            slight = f"its severity is below {result.fail_on}"
            pytest.xfail("; ".join(f"{f.id}: {f.reason or slight}" for f in accepted))
        row = next((row for row in result.claims if row.claim == claim), None)
        if row is None or regime not in row.regimes:
            pytest.skip("the solver does not offer this claim in this regime")
        if regime in row.failed_in:
            pytest.skip("it fails here too, by a cause that another test reports")

    # As a static method it takes no `self`, so it works in a class as well as in a module.
    anywhere = staticmethod(test)
    vars(anywhere).update(vars(test))
    return anywhere
