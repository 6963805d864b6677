import json
import re
from dataclasses import replace

import pytest

from pyverify.claims import all_claims, find_claim, registry, verification
from pyverify.derivations import DERIVATIONS, StepError
from pyverify.proofs import Record
from pyverify.statements.catalogue import ClaimText
from pyverify.statements.decision import decide_parsed

STATEMENTS = [ClaimText.of("sum", {"topic": "", "title": "", "statement": ""})]


@pytest.mark.parametrize(
    "parts", [({"typo": ["t"]}, [], []), ({}, ["typo"], []), ({}, [], [("typo", "law")])]
)
def test_an_id_that_does_not_exist_is_an_error(parts):
    with pytest.raises(LookupError, match="typo"):
        registry.join(STATEMENTS, *parts)


def test_every_claim_has_a_theorem_and_a_derivation():
    assert [claim.id for claim in all_claims() if not (claim.lean and claim.derivation)] == []


def test_claims_as_json(cli):
    claims = {claim["id"]: claim for claim in json.loads(cli("claims", "--json").stdout)}
    assert "ridge_minimizes" in claims["closed-form"]["lean"]
    assert claims["closed-form"]["derivation"] == "closed-form"
    assert claims["closed-form"]["laws"]


def test_one_claim_is_shown_as_lean_states_it(cli):
    assert re.search(
        r"theorem ridge_gram_posDef.*PosDef", cli("claims", "gram-posdef").stdout, re.S
    )
    unknown = cli("claims", "gram-posdf")
    assert unknown.exit_code == 2
    assert "did you mean gram-posdef" in unknown.stderr


@pytest.fixture
def one_claim(monkeypatch):
    monkeypatch.setattr(verification, "all_claims", lambda: [find_claim("closed-form")])
    monkeypatch.setattr(verification.LeanProject, "beside_package", lambda: None)


def test_verify_never_shows_a_recorded_proof_as_proved(cli, one_claim):
    result = cli("verify")
    assert result.exit_code == 0
    assert re.search(r"closed-form +recorded +derived +held on \d+", result.stdout)
    assert "proved" not in result.stdout
    assert "Lean did not run" in result.stdout


def test_verify_fails_on_a_wrong_derivation(cli, one_claim, monkeypatch):
    def wrong(_):
        raise StepError("step 2 does not hold")

    monkeypatch.setattr(verification, "derive", wrong)
    result = cli("verify", "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["claims"][0]["failures"] == ["step 2 does not hold"]


def test_verify_fails_on_a_formula_that_cannot_be_derived(cli, one_claim, monkeypatch):
    lesson = DERIVATIONS["closed-form"]
    spoiled = replace(lesson, claim=replace(lesson.claim, formulas=("beta_hat == X.T @ y",)))
    monkeypatch.setattr("pyverify.derivations.DERIVATIONS", {"closed-form": spoiled})
    result = cli("verify")
    assert result.exit_code == 1
    assert "beta_hat == X.T @ y" in result.stdout


@pytest.mark.parametrize("claim", [c for c in all_claims() if c.formulas], ids=lambda c: c.id)
def test_a_claims_formulas_are_true_and_a_pitfalls_are_false(claim):
    for formula in claim.parsed_formulas:
        assert decide_parsed(formula).verdict == ("false" if claim.is_pitfall else "true")


def test_a_claim_shows_its_formulas_typeset(cli):
    assert "A⁻¹Xᵀ = Xᵀ(K + λI)⁻¹" in cli("claims", "push-through").stdout


def test_verify_fails_on_a_wrong_solver(cli, one_claim, monkeypatch):
    import pyverify

    right = pyverify.fit
    monkeypatch.setattr(pyverify, "fit", lambda X, y, lam, **kw: right(X, y, lam / 2, **kw))
    result = cli("verify")
    assert result.exit_code == 1
    assert re.search(r"closed-form +recorded +derived +failed", result.stdout)


def test_verify_fails_on_a_theorem_that_was_never_checked(cli, one_claim, monkeypatch):
    record = Record.load()
    record.claims["closed-form"].pop()
    monkeypatch.setattr(Record, "load", lambda: record)
    result = cli("verify")
    assert result.exit_code == 1
    assert re.search(r"closed-form +stale", result.stdout)


def test_the_summary_counts_claims_that_have_no_proof(cli, one_claim, monkeypatch):
    assert "Without a Lean proof" not in cli("verify").stdout
    unproved = replace(find_claim("k-fold"), lean=())
    monkeypatch.setattr(verification, "all_claims", lambda: [unproved])
    monkeypatch.setattr(registry, "all_claims", lambda: [unproved])
    output = cli("verify").stdout
    assert "1 of 1 claims pass their checks. Without a Lean proof: 1 (k-fold)." in output
    assert re.search("k-fold +not proved +derived", output)
    assert "This claim is not proved in Lean." in cli("claims", "k-fold").stdout
