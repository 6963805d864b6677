import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from pyverify.checker import REGIMES

UNRULY = """
import os, sys, time
import numpy as np

def right(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)

def noisy(X, y, lam):
    print('{"id": 1, "coef": "chatter"}', sys.stdin.read())
    os.write(1, b"\\xff no newline")
    return right(X, y, lam)

def dies(X, y, lam):
    return os._exit(7) if X.shape[1] >= len(X) else right(X, y, lam)

def dies_later(X, y, lam, seen=[]):
    if seen:
        os._exit(7)
    seen += [X] * (X.shape[1] >= len(X))
    return right(X, y, lam)

def hangs(X, y, lam):
    return time.sleep(600) if X.shape[1] >= len(X) else right(X, y, lam)

def raises(X, y, lam):
    return X[99] if X.shape[1] >= len(X) else right(X, y, lam)

def overwrites(X, y, lam):
    coef = right(X, y, lam)
    y *= 2
    return coef

class Targets:
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, y):
        alphas = np.full(y[0].size, np.ravel(self.alpha)[0])
        self.coef_ = np.array([right(X, t, a) for t, a in zip(np.atleast_2d(y.T), alphas)])
"""
PROGRAM = """
import json, sys
import numpy as np

for line in sys.stdin:
    request = json.loads(line)
    print("thinking...", end="")
    if request["op"] == "describe":
        factor, reply = request["options"].get("factor", 1), {"name": "mine", "takes": []}
    else:
        X, lam = np.array(request["X"]), factor * request["lam"]
        coef = np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ request["y"])
        reply = {"coef": [value.hex() for value in coef]}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
"""


def only(*regimes):
    return "--skip", ",".join(set(REGIMES) - {"ordinary", *regimes})


@pytest.fixture
def unruly(tmp_path):
    path = tmp_path / "unruly.py"
    path.write_text(UNRULY)
    return path


def run_script(folder):
    (script,) = folder.iterdir()
    assert "import pyverify" not in script.read_text()
    assert not re.search("[\"']/", script.read_text())  # no absolute path
    return subprocess.run([sys.executable, script], capture_output=True, text=True, cwd=folder)


def test_a_faulty_solver_gets_a_table_an_example_a_page_and_a_script(cli, root, tmp_path):
    target, page = f"{root}/examples/solvers.py:halved", tmp_path / "page.html"
    result = cli("check", target, *only("wide"), "--save", tmp_path / "out", "--html", page)
    assert result.exit_code == 1
    for text in ("push-through", "convention.half", "--convention half", "exact coef", "returned"):
        assert text in result.stdout
    assert "convention.half" in page.read_text()
    assert "AssertionError" in run_script(tmp_path / "out").stderr


def test_a_saved_script_passes_once_the_fault_is_mended(cli, unruly, tmp_path):
    regimes = only("penalty", "many-targets")
    assert cli("check", f"{unruly}:Targets", *regimes, "--save", tmp_path / "out").exit_code == 1
    assert "AssertionError" in run_script(tmp_path / "out").stderr
    unruly.write_text(UNRULY.replace("np.ravel(self.alpha)[0]", "self.alpha"))
    assert run_script(tmp_path / "out").returncode == 0


def test_lean_confirms_the_exact_answer(cli, root, needs_lean):
    result = cli("check", f"{root}/examples/solvers.py:halved", *only(), "--lean", "--json")
    assert json.loads(result.stdout)["findings"][0]["confirmed_by_lean"] is True


def test_printing_does_not_corrupt_the_json(cli, unruly):
    result = cli("check", f"{unruly}:noisy", *only("wide"), "--python", sys.executable, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"], report["findings"]) == (0, True, [])


@pytest.mark.parametrize(
    ("name", "expected", "status"),
    [
        ("dies", "crash.wide", 7),
        ("raises", "crash.wide", 1),
        ("overwrites", "modified-input.ordinary", 1),
    ],
)
def test_misbehaviour_is_a_finding_with_a_script(cli, unruly, tmp_path, name, expected, status):
    result = cli("check", f"{unruly}:{name}", *only("wide"), "--json", "--save", tmp_path / "out")
    assert result.exit_code == 1
    assert [finding["id"] for finding in json.loads(result.stdout)["findings"]] == [expected]
    assert run_script(tmp_path / "out").returncode == status


@pytest.mark.parametrize(("name", "doubted"), [("dies", False), ("dies_later", True)])
def test_a_death_that_does_not_recur_is_not_blamed_on_its_input(cli, unruly, name, doubted):
    result = cli("check", f"{unruly}:{name}", *only("wide"), "--json")
    assert (result.exit_code, "an earlier one may be" in result.stdout) == (1, doubted)


def test_a_hang_is_a_finding(cli, unruly):
    result = cli("check", f"{unruly}:hangs", *only("wide"), "--json", "--timeout", 1)
    assert "hang" in [finding["kind"] for finding in json.loads(result.stdout)["findings"]]


def test_known_failures_come_from_a_file(cli, unruly, tmp_path):
    known = tmp_path / "known.toml"
    known.write_text('"crash.wide" = "wide data come later"')
    result = cli("check", f"{unruly}:raises", *only("wide"), "--known", known)
    assert result.exit_code == 0
    assert "wide data come later" in result.stdout


def test_any_program_can_speak_the_protocol(cli, tmp_path):
    (tmp_path / "a program.py").write_text(PROGRAM)
    command = ("--command", shlex.join([sys.executable, str(tmp_path / "a program.py")]))
    assert cli("check", *command, *only("wide", "units")).exit_code == 0
    result = cli("check", *command, *only(), "--set", "factor=2", "--save", tmp_path / "out")
    assert "--convention double" in result.stdout
    assert "AssertionError" in run_script(tmp_path / "out").stderr


@pytest.mark.parametrize(("script", "package"), [("glmnet", "glmnet"), ("lm_ridge", "MASS")])
def test_r_solvers(cli, root, script, package):
    probe = ["Rscript", "-e", f"find.package(c('jsonlite', '{package}'))"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip(f"R with {package} and jsonlite is not installed")
    command = ("--command", shlex.join(["Rscript", f"{root}/examples/r/{script}.R"]))
    report = json.loads(cli("check", *command, *only("weights"), "--json").stdout)
    assert report["ok"], report["findings"]
    assert report["trials"] > 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "either a solver or a command"),
        (("numpy",), "module:name"),
        (("no_such_module:fit",), "No module named"),
        (("no_such_file.py:fit",), "no_such_file.py"),
        (("math:no_such_name",), "no_such_name"),
        (("m:f", "--python", "no-such-python"), "cannot run no-such-python"),
        (("--command", "false"), "the process ended"),
        (("--command", "'"), "cannot read the command"),
        (("m:f", "--set", "alpha"), "key=JSON"),
        (("m:f", "--set", "alpha=[1,"), "not JSON"),
    ],
)
def test_a_check_that_cannot_run_exits_2(cli, arguments, message):
    result = cli("check", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_one_fault_fails_one_test_also_in_a_class_and_under_xdist(unruly, tmp_path):
    pytest.importorskip("xdist")
    (tmp_path / "test_mine.py").write_text(
        "from pyverify.checker import suite\n"
        f"settings = dict(skip={only('wide', 'degenerate')[1]!r})\n"
        f"class TestMine:\n    test_new = suite('{unruly}:raises', **settings)\n"
        f"test_known = suite('{unruly}:raises', known={{'crash.wide': 'later'}}, **settings)\n"
    )
    pytest_run = [sys.executable, "-m", "pytest", "-n", "1", "-rfxp", "-k", "gram-posdef"]
    output = subprocess.run(pytest_run, cwd=tmp_path, capture_output=True, text=True).stdout
    assert output.count("FAILED") == 1
    assert "FAILED test_mine.py::TestMine::test_new[gram-posdef-wide]" in output
    assert "PASSED test_mine.py::TestMine::test_new[gram-posdef-ordinary]" in output
    assert "XFAIL test_mine.py::test_known[gram-posdef-wide] - crash.wide: later" in output


def test_a_run_in_ci_logs_its_progress_and_annotates_its_findings(cli, root, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setattr("pyverify.cli.check.SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setenv("GITHUB_WORKSPACE", str(root))
    monkeypatch.chdir(root)
    result = cli("check", "examples/solvers.py:halved", *only(), "--json")
    assert json.loads(result.stdout)["model"]["name"] == "ridge"
    assert "Checking: 1 of" in result.stderr
    assert "::error file=examples/solvers.py,title=pyverify%3A convention.half" in result.stderr


def test_a_table_of_one_s_own_is_tried(cli, root, tmp_path):
    (table := tmp_path / "table.csv").write_text("a,b,y\n1,2,3\n4,1,0\n2,7,5\n0,3,1\n")
    arguments = (f"{root}/examples/solvers.py:right", *only(), "--data", table)
    assert "your data: 4 passed" in cli("check", *arguments, "--target", "y").stdout
    assert cli("check", *arguments).exit_code == 2
