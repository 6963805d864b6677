"""The prover against real Lean, on a small project that needs no Mathlib."""

import json
import time

import pytest

from pyverify.proofs import LeanProject, ProofError, Record, prove, theorem_file
from pyverify.proofs.theorem_file import faults_in

HONEST = "theorem two : 1 + 1 = 2 := rfl\n"
CLAIMS = {"sum": ["two"]}

# Adds a theorem of False to the environment without asking the kernel.
SMUGGLED = """import Lean
open Lean in
set_option debug.skipKernelTC true in
run_meta addDecl <| .thmDecl {
  name := `smuggled, levelParams := [], type := mkConst ``False, value := mkConst ``True.intro }
"""


@pytest.fixture(scope="module")
def folder(needs_lean, tmp_path_factory, root):
    folder = tmp_path_factory.mktemp("lake")
    (folder / "lean").mkdir()
    (folder / "lean-toolchain").write_text((root / "lean-toolchain").read_text())
    (folder / "lakefile.lean").write_text(
        "import Lake\nopen Lake DSL\npackage small\n"
        '@[default_target] lean_lib Ridge where srcDir := "lean"\n'
    )
    manifest = {"version": "1.2.0", "name": "small", "lakeDir": ".lake", "packages": []}
    (folder / "lake-manifest.json").write_text(json.dumps(manifest))
    return folder


@pytest.fixture
def project_with(folder, monkeypatch):
    monkeypatch.setenv("PYVERIFY_LAKE_PACKAGES", str(folder / "no-setting.json"))

    def write(source):
        (folder / "lean" / "Ridge.lean").write_text(source, encoding="utf-8")
        project = LeanProject(folder)
        project.record_path.unlink(missing_ok=True)
        return project

    return write


def test_a_successful_build_writes_the_record(project_with):
    project = project_with(HONEST)
    record = prove(project, CLAIMS, print)
    assert Record.load(project.record_path) == record
    assert record.claims["sum"][0].statement == "two : 1 + 1 = 2"
    assert record.sources_sha256 == project.sources_sha256()
    assert record.provenance() == "Checked by Lean 4.33.0."


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (HONEST + "private theorem unlisted : 1 = 2 := sorry", "unlisted depends on sorryAx"),
        (HONEST + "example : 1 = 2 := sorry", "uses .sorry."),
        (HONEST + "axiom unused : False", "unused depends on unused"),
        ("theorem two : 1 + 1 = 2 := by native_decide", "two depends on"),
        ("theorem renamed : 1 + 1 = 2 := rfl", "no theorem two"),
        ("def two := 2", "no theorem two"),
        ("theorem two : 1 + 1 = 3 := rfl", "the build failed"),
        (SMUGGLED + HONEST, "leanchecker failed"),
    ],
    ids=["sorry", "example", "axiom", "native", "missing", "definition", "false", "unchecked"],
)
def test_a_flawed_proof_fails_and_writes_no_record(project_with, source, reason):
    project = project_with(source)
    with pytest.raises(ProofError, match=reason):
        prove(project, CLAIMS, print)
    assert not project.record_path.exists()


def test_an_edit_during_the_check_is_not_recorded(project_with):
    def edit_late(step):
        if "leanchecker" in step:
            project_with(HONEST + "-- edited")

    with pytest.raises(ProofError, match="changed during the check"):
        prove(project_with(HONEST), CLAIMS, edit_late)


def test_each_theorem_of_a_file_is_judged_by_itself(project_with):
    source = """import Ridge
axiom anything : False
theorem good : 2 = 1 + 1 := two.symm
theorem wrong : 1 = 2 := rfl
theorem unfinished : 1 = 2 := sorry
theorem assumed : 1 = 2 := anything.elim
"""
    names = ["good", "wrong", "unfinished", "assumed", "absent"]
    faults = faults_in(project_with(HONEST), source, names)
    assert sorted(faults) == sorted(names[1:])
    assert faults["wrong"].startswith("Lean said")
    assert faults["unfinished"] == "unfinished depends on sorryAx"
    assert faults["assumed"] == "assumed depends on anything"


def test_lean_is_ended_at_its_time_limit_and_what_it_had_reported_stays_checked(
    project_with, monkeypatch
):
    early = "".join(f"theorem early{k} : True := trivial\n" for k in range(100))
    source = f"""import Ridge
{early}
#eval show IO Unit from do
  for k in [0:100000] do IO.FS.writeFile "pulse" (toString k); IO.sleep 10
theorem late : True := trivial
"""
    monkeypatch.setattr(theorem_file, "MAX_LEAN_SECONDS", 8)
    monkeypatch.setattr(theorem_file, "MAX_THEOREM_SECONDS", 1)
    project = project_with(HONEST)
    faults = faults_in(project, source, ["early0", "late"])
    assert faults == {"late": "Lean was stopped at its time limit of 10 s"}
    last = (project.root / "pulse").read_text()
    time.sleep(0.2)
    assert (project.root / "pulse").read_text() == last


def test_a_build_that_passes_its_time_limit_checks_nothing(project_with, monkeypatch):
    monkeypatch.setattr(theorem_file, "MAX_LEAN_BUILD_SECONDS", 0.5)
    with pytest.raises(ProofError, match=r"time limit of 0\.5 s, before the tactics were built"):
        faults_in(project_with("#eval IO.sleep 600000"), "import Ridge", [])
