"""What keeps the theorems honest: examples that meet their hypotheses, and pinned axioms."""

import re

from pyverify.proofs import Record

STATEMENTS = "Ridge.Statements"
# Hypotheses are named h…. An SVD and a single column are hypotheses too.
HYPOTHESIS = re.compile(r"\((?!hl : 0 [<≤] l\))h\S* :|\(s : X\.ThinSVD|\[Subsingleton")


def listed_theorems():
    return [theorem for theorems in Record.load().claims.values() for theorem in theorems]


def names_in_examples(*sources):
    text = "\n".join(source.read_text(encoding="utf-8") for source in sources)
    examples = re.findall(r"^example\b.*(?:\n .*)*", text, re.M)
    return set(re.findall(r"\w+", " ".join(examples)))


def test_an_example_applies_each_theorem_that_assumes_more_than_a_positive_penalty(root):
    theory = root / "lean" / "Ridge"
    headline = names_in_examples(theory / "Statements.lean")
    other = names_in_examples(*(theory / "Examples").glob("*.lean"))
    # What follows ¬∀ is a refuted statement, and assumes nothing.
    conditional = [t for t in listed_theorems() if HYPOTHESIS.search(t.statement.split("¬∀")[0])]
    assert "Ridge.theobald" in [theorem.name for theorem in conditional]
    assert [
        t.name
        for t in conditional
        if t.name.rpartition(".")[2] not in (headline if t.module == STATEMENTS else other)
    ] == []


def test_each_headline_result_belongs_to_a_claim_and_has_its_axioms_pinned(root):
    text = (root / "lean" / "Ridge" / "Statements.lean").read_text(encoding="utf-8")
    stated = re.findall(r"^theorem (\w+)", text, re.M)
    assert re.findall(r"^#guard_msgs .* #print axioms (\w+)", text, re.M) == stated
    listed = {theorem.name for theorem in listed_theorems() if theorem.module == STATEMENTS}
    assert listed == {f"{STATEMENTS}.{name}" for name in stated}
