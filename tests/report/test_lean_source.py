from dataclasses import replace

from pyverify.proofs import Record, Theorem
from pyverify.report import write_site
from pyverify.report.lean_source import LeanSource

SOURCE = """
/-! A header, with a line that looks like code:
def ghost := 0 -/
namespace A
/-- Twice a number. -/
def twice (n : ℕ) : ℕ :=
  n + n

def unused := 1
section B
def four := twice 2
end B
/-- It is four. -/
@[simp] theorem is_four (h : f (k := 1)) :
    let m := four
    m = 4 := by
  have := rfl
  rfl
end A
"""


def test_a_theorem_loses_its_proof_and_brings_the_definitions_under_it():
    source = LeanSource([SOURCE])
    written = source.theorems["A.is_four"]
    assert written.doc == "It is four."
    assert written.code == "theorem is_four (h : f (k := 1)) :\n    let m := four\n    m = 4"
    used = source.definitions([Theorem("A.is_four", "A", "A.is_four : A.four = 4 ∧ ghost", [])])
    assert [definition.code for definition in used] == [
        "def twice (n : ℕ) : ℕ :=\n  n + n",
        "def four := twice 2",
    ]


def test_every_recorded_theorem_is_found_unless_the_sources_differ_from_the_record():
    record = Record.load()
    names = {theorem.name for theorems in record.claims.values() for theorem in theorems}
    assert names - set(LeanSource.of(record).theorems) == set()
    assert LeanSource.of(replace(record, sources_sha256="other")).theorems == {}


def test_a_page_shows_the_readable_statement_first(recorded, tmp_path):
    record = Record.load()
    (verdict,) = (v for v in recorded.verdicts if v.claim.id == "normal-equations")
    verdict = replace(verdict, theorems=tuple(record.claims["normal-equations"]))
    proofs = replace(recorded.proofs, record=record)
    write_site(replace(recorded, proofs=proofs, verdicts=(verdict,)), tmp_path)
    page = (tmp_path / "normal-equations.html").read_text(encoding="utf-8")
    marks = [
        "In Ridge.Statements.",
        "own theorems",
        "In Ridge.Basic.",
        "The ridge objective <code>",
    ]
    assert sorted(marks, key=page.index) == marks
