import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pyverify.checker import MODELS, Finding, Problem, Result, Trial
from pyverify.checker.answers import Comparison
from pyverify.checker.diagnosis import Diagnosis
from pyverify.checker.judge import Judge
from pyverify.checker.protocol import Reply
from pyverify.checker.results import ClaimRow, Note
from pyverify.checker.script import Script
from pyverify.checker.trials import Failure
from pyverify.claims.registry import join
from pyverify.claims.verification import ClaimStatus, LawResult, Proofs, Verification
from pyverify.derivations import DERIVATIONS
from pyverify.proofs import Dependency, Record, Theorem
from pyverify.report import write_site
from pyverify.statements.catalogue import claim_texts

STATEMENT = """Ridge.an_example.{u_1, u_2} {m : Type u_1} {n : Type u_2} [Fintype m] [Fintype n]
  (X : Matrix m n ℝ) {l : ℝ} (hl : 0 < l) : (Xᵀ * X + l • 1).PosDef"""
BROWSER_FLAGS = """
    --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync
"""


@pytest.fixture(scope="session")
def markup():
    """Text that would change a page if it were not escaped."""
    return '</pre></title><b id="injected">$\\frac{ & {{ 7 * 7 }}</b>'


@pytest.fixture(scope="session")
def recorded():
    """Every real claim and derivation, with made-up proofs and property results."""
    theorem = Theorem("Ridge.an_example", "Ridge.Example", STATEMENT, ["propext"])
    record = Record("", "4.0.0", {"mathlib": Dependency("a" * 40, "a" * 40, False)}, [], 1, {})
    laws = (LawResult("a-law", 30, None),)
    verdicts = [
        ClaimStatus(claim, "recorded", (theorem,), claim.derivation and "derived", None, laws)
        for claim in join(claim_texts(), {}, DERIVATIONS, [])
    ]
    return Verification(Proofs("recorded", record, "Mathlib is not installed."), tuple(verdicts))


@pytest.fixture(scope="session")
def one_claim(recorded):
    """Makes a verification of the first claim alone, with some of its verdict changed."""

    def make(proof="recorded", **changes):
        verdict = replace(recorded.verdicts[0], proof=proof, **changes)
        return Verification(replace(recorded.proofs, status=proof), (verdict,))

    return make


@pytest.fixture(scope="session")
def site(recorded, tmp_path_factory):
    return write_site(recorded, tmp_path_factory.mktemp("site")).parent


@pytest.fixture(scope="session")
def hostile_result(markup):
    problem, ones = Problem(np.eye(2), np.ones(2), 1.0), np.ones((2, 1))

    def trial(status, condition=None, digits=0):
        measures = (1.0, 10.0**-digits, 1e-9, "", None, condition)
        compared = [Comparison("coef", "coef", ones, ones, ones, *measures)] if condition else []
        return Trial(problem, Reply(), comparisons=compared, status=status)

    trials = [trial("passed", 100.0, 15), trial("failed", np.inf, 2), trial("warned", np.nan)]
    trials.append(trial("refused"))
    failure = Failure("answer", "crash", f"{markup} {'x' * 300} \udcff")
    finding = Finding(
        Judge(MODELS["ridge"]), trials[1], failure, ("wide",), cause=Diagnosis(markup, id=markup),
        reproduction=Script(("module", "name", ""), (), Path(), markup),
    )  # fmt: skip
    known, rows = replace(finding, reason=markup), (ClaimRow("closed-form", "fails", 4, 1),)
    notes = (Note("refused", markup, markup),)
    return Result(markup, "ridge", markup, 3, (finding,), (known,), rows, notes, tuple(trials))


@pytest.fixture(scope="module")  # Playwright keeps an event loop running until it is closed
def browser():
    found = map(
        shutil.which, ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser"]
    )
    # A snap has its own /tmp, and so cannot read the pages.
    if (chromium := next((path for path in found if path and "/snap/" not in path), None)) is None:
        pytest.skip("neither Chrome nor a Chromium that is not a snap is on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS.split())


@pytest.fixture
def phone(browser):
    """A narrow tab, with a list of its console errors and its requests for anything but a page."""
    tab = browser.new_page(viewport={"width": 360, "height": 740})
    tab.set_default_timeout(300_000)
    tab.complaints = []

    def note_request(request):
        if not (request.is_navigation_request() or request.url.startswith("data:")):
            tab.complaints.append(request.url)

    tab.on("console", lambda message: tab.complaints.append(message.text))
    tab.on("pageerror", lambda error: tab.complaints.append(error.message))
    tab.on("request", note_request)
    yield tab
    tab.close()
