"""A check as pytest tests. Nothing registers itself with pytest, so other runs pay nothing."""

import functools
from collections.abc import Callable
from typing import Any

import pytest

from .laws import CLAIMS
from .problem import REGIMES
from .run import check


def suite(solver: Any = None, **settings: Any) -> Callable[[str, str], None]:
    """`test_ridge = suite(MyRidge)` is a test for each claim and regime; see `check` for settings.

    Collecting them runs nothing. Each process runs the check once, for the first test that it gets.
    """

    @functools.cache
    def run() -> Any:
        try:
            return check(solver, **settings)
        except Exception as error:
            return error

    @pytest.mark.parametrize("regime", REGIMES)
    @pytest.mark.parametrize("claim", CLAIMS)
    def test(claim: str, regime: str) -> None:
        result = run()
        if isinstance(result, Exception):
            pytest.fail(f"the check could not run: {result}", pytrace=False)
        trials = [t for t in result.trials if claim in t.claims and regime in t.regimes]
        if not trials:
            pytest.skip("the solver does not offer this claim in this regime")
        causes = {cause for trial in trials if claim in trial.broken for cause in trial.findings}
        if new := [str(finding) for finding in result.findings if finding.id in causes]:
            pytest.fail("\n\n".join([*new, f"seed {result.seed}"]), pytrace=False)
        if known := [f"{f.id}: {f.reason}" for f in result.known if f.id in causes]:
            pytest.xfail("; ".join(known))

    # As a static method it takes no `self`, so it works in a class as well as in a module.
    anywhere = staticmethod(test)
    vars(anywhere).update(vars(test))
    return anywhere
