"""The committed record, and what happens where Mathlib is not to be had."""

import dataclasses
import json
import shutil

import pytest

from pyverify.claims import theorems_by_claim
from pyverify.claims.verification import proof_status
from pyverify.errors import MissingToolError
from pyverify.proofs import Dependency, LeanProject, Record, check_proofs
from pyverify.proofs.libraries import library_folders
from pyverify.proofs.prover import STANDARD_AXIOMS


@pytest.fixture
def copy(root, tmp_path, monkeypatch):
    """A checkout's Lean sources, for a user with no Mathlib and no setting."""
    shutil.copytree(root / "lean", tmp_path / "lean", ignore=shutil.ignore_patterns(".lake"))
    for name in ("lakefile.lean", "lean-toolchain", "lake-manifest.json"):
        shutil.copy(root / name, tmp_path)
    monkeypatch.setenv("PYVERIFY_LAKE_PACKAGES", str(tmp_path / "setting.json"))
    monkeypatch.setattr(LeanProject, "beside_package", lambda: LeanProject(tmp_path))
    return LeanProject(tmp_path)


def test_the_record_is_of_the_present_sources(root):
    assert Record.load().sources_sha256 == LeanProject(root).sources_sha256(), (
        "run `pyverify prove`"
    )


def test_the_record_has_every_theorem_that_the_registry_names():
    claims = Record.load().claims
    assert {
        id: [t.name for t in theorems] for id, theorems in claims.items()
    } == theorems_by_claim()
    assert {
        a for theorems in claims.values() for t in theorems for a in t.axioms
    } <= STANDARD_AXIOMS


def test_the_docs_say_what_the_record_was_checked_against(root):
    page = (root / "docs" / "proofs.md").read_text(encoding="utf-8")
    for name, library in Record.load().dependencies.items():
        assert f"| {name} | `{library.pinned[:12]}` | `{library.commit[:12]}`" in page


def test_lean_confirms_the_record(root):
    try:
        checked = check_proofs(LeanProject(root), theorems_by_claim(), print)
    except MissingToolError as missing:
        pytest.skip(str(missing))
    assert checked.claims == Record.load().claims


def test_without_mathlib_prove_says_so(cli, copy):
    result = cli("prove")
    assert result.exit_code == 2
    assert "Mathlib is missing" in result.stderr
    assert not copy.record_path.exists()


def test_without_mathlib_proofs_are_recorded_until_a_source_changes(copy):
    source = copy.root / "lean" / "Ridge" / "Statements.lean"
    source.write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
    assert proof_status(copy, print).status == "recorded"
    source.write_bytes(source.read_bytes() + b"-- edited")
    assert proof_status(copy, print).status == "stale"


def test_a_built_mathlib_is_named_once(cli, copy, monkeypatch):
    monkeypatch.setenv("PATH", "")
    packages = copy.root / "elsewhere"
    (packages / "mathlib").mkdir(parents=True)
    assert "not a built Mathlib" in cli("prove", "--mathlib", packages / "mathlib").stderr
    (packages / "mathlib" / ".lake" / "build" / "lib" / "lean" / "Mathlib").mkdir(parents=True)
    assert "dependency" in cli("prove", "--mathlib", packages / "mathlib").stderr
    assert not (copy.root / "setting.json").exists()

    expected = {name: packages / name for name in library_folders(copy.root)}
    for folder in expected.values():
        folder.mkdir(exist_ok=True)
    assert "Lean is not on PATH" in cli("prove", "--mathlib", packages / "mathlib").stderr
    assert library_folders(copy.root) == expected


def test_a_broken_setting_is_named(cli, copy):
    (copy.root / "setting.json").write_text(json.dumps({"mathlib": "here"}))
    result = cli("prove")
    assert result.exit_code == 2
    assert "setting.json" in result.stderr


def test_provenance_names_libraries_that_are_off_their_pins():
    libraries = {
        "mathlib": Dependency("abc", "abc", modified=False),
        "moved": Dependency("abc", "def", modified=False),
        "patched": Dependency("abc", "abc", modified=True),
    }
    sentence = dataclasses.replace(Record.load(), dependencies=libraries).provenance()
    assert sentence.endswith("against Mathlib abc. Not at their pins: moved, patched.")
