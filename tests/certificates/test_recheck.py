"""Everything that runs the Lean checker is in this one file, so that it is built once."""

import codecs
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import numpy as np
import platformdirs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from pyverify import InputError, PyverifyError, certify, exact, recheck
from pyverify.certificates import confirm_exact, data_digest, files, lean
from pyverify.checker import problems

VERSION_1 = Path(__file__).with_name("version-1.cert")
LINES = VERSION_1.read_text().splitlines(keepends=True)[:-1]


@pytest.fixture(scope="module")
def checker(needs_lean, pytestconfig):
    with pytest.MonkeyPatch.context() as patch:
        cache = pytestconfig.cache.mkdir("lean")
        patch.setattr(platformdirs, "user_cache_path", lambda name: cache)
        yield lean.build()


def edited(pattern, replacement):
    """The committed certificate with one change, and a checksum to match."""
    text, count = re.subn(pattern, replacement, "".join(LINES), count=1, flags=re.M)
    assert count == 1
    return b"".join(files.sealed([text]))


def verdict_on(contents, folder):
    (folder / "fit.cert").write_bytes(contents)
    return recheck(folder / "fit.cert")


def test_a_version_1_file_opens(checker):
    """This file must never be written again: users keep theirs."""
    statement = recheck(VERSION_1).statement
    X, y, weights = [[1, 2], [2, 0.1], [3, 5], [4, 3]], [1, 2, 2, 5], [1, 2, 0.5, 1]
    assert statement.data_sha256 == data_digest(X, y, weights) != data_digest(X, y)
    fit = exact.ridge(X, y, 0.5, weights=weights, standardize=True)
    distance = np.linalg.norm(statement.coef - fit.coef)
    assert (statement.lower, statement.upper) == pytest.approx((distance, distance), rel=1e-9)
    assert statement.intercept_bounds == pytest.approx((fit.intercept,) * 2)


def test_lean_accepts_the_very_bounds_that_certify_gave(checker, campaign, tmp_path):
    accepted = 0
    for seed in range(3000, 3100):
        _, case, fit = campaign.trial(seed)
        certificate = certify(**case.arguments(fit))
        if certificate.bounded:
            certificate.save(tmp_path / "fit.cert")
            verdict = recheck(tmp_path / "fit.cert")
            assert verdict.accepted, (seed, verdict.reason)
            statement, wide = verdict.statement, np.ptp(certificate.coef_bounds, axis=1) > 0
            assert statement.lower == certificate.lower
            assert statement.upper == certificate.upper or not certificate.upper
            assert (statement.coef_bounds[wide] == certificate.coef_bounds[wide]).all()
            assert statement.data_sha256 == data_digest(case.X, case.y, case.weights)
            accepted += 1
    assert accepted > 80


@pytest.mark.parametrize(
    ("pattern", "replacement", "reason"),
    [
        (r"^(upper 0x1\.)[0-9a-f]+", r"\g<1>0", "upper bound"),
        (r"^upper ", "upper -", "upper bound"),
        (r"^(lower 0x1\.)[0-9a-f]+", r"\1ffff", "lower bound"),
        (r"^(coefficients\n\S+) (\S+) (\S+)", r"\1 \3 \3", "interval"),
        (r"^(coefficients\n\S+) (\S+) (\S+)", r"\1 \2 \2", "interval"),
        (r"^(coefficients\n)\S+", r"\g<1>0x1p+3", "upper bound"),
        (r"0x1.999999999999ap-4", "0x1.999999999999bp-4", "radius"),
        (r"^penalties \S+", "penalties 0x1.0000000000001p-1", "radius"),
        (r"^standardize yes", "standardize no", "radius|unique"),
        (r"^radius \S+", "radius 0x0p+0", "radius"),
        (r"^radius ", "radius -", "radius"),
        (r"^floor \S+", "floor 0x1p+200", "unique"),
        (r"^ratio \S+", "ratio 0x1p+200", "unique"),
        (r"^anchor-rows \d", "anchor-rows 4", "unique"),
        (r"^anchor-columns \d", "anchor-columns 0", "unique"),
        (r"^inverse \S+", "inverse 0x0p+0", "unique"),
        (r"^data\n", "data\n-", "negative"),
        (r"^penalties ", "penalties -", "negative"),
        (r"certificate 1", "certificate 2", "line 1: expected format version 1"),
        (r"^rows 4", "rows 5", "line 10: expected a finite"),
        (r"^rows 4", "rows 0", "from 1 to"),
        (r"^rows 4", "rows " + "9" * 40, "from 1 to"),
        (r"^anchors 1", "anchors 99999999999", "at most"),
        (r"^upper \S+", "upper inf", "finite"),
        (r"^upper \S+", "upper 0.5", "hexadecimal"),
        (r"^upper \S+", "upper 0x1p+1024", "finite"),
        (r"^upper \S+", "upper 0x1.00000000000001p+0", "64-bit"),
        (r"^radius \S+", "radius 0x1p-99999999999999999999", "exponent"),
        pytest.param(r"^radius \S+", "radius 0x" + "f" * 10**5 + "p+0", "characters", id="long"),
    ],
)
def test_lean_rejects_with_a_reason(checker, tmp_path, pattern, replacement, reason):
    verdict = verdict_on(edited(pattern, replacement), tmp_path)
    assert not verdict
    assert re.search(reason, verdict.reason)


def test_any_changed_or_missing_byte_is_rejected_before_lean_runs(tmp_path):
    contents = VERSION_1.read_bytes().rstrip()
    for i in range(0, len(contents), 7):
        changed = contents[:i] + bytes([contents[i] ^ 1]) + contents[i + 1 :]
        assert verdict_on(changed, tmp_path).reason
        assert verdict_on(contents[:i], tmp_path).reason


def test_lean_itself_rejects_a_file_cut_short_or_added_to(checker):
    for stop in range(len(LINES) + 1):
        accepted, reason = lean.run("".join(LINES[:stop]).encode())
        assert (accepted, "the file ends" in reason) == (False, True)
    assert "follows the checksum" in lean.run(VERSION_1.read_bytes() + b"x")[1]


def test_other_line_ends_and_a_byte_order_mark_change_nothing(checker, tmp_path):
    contents = codecs.BOM_UTF8 + VERSION_1.read_bytes().replace(b"\n", b" \r\n") + b"\r\n"
    expected = recheck(VERSION_1).statement.data_sha256
    assert verdict_on(contents, tmp_path).statement.data_sha256 == expected


WORDS = st.one_of(
    st.binary(max_size=6),
    st.text("0123456789abcdefpx.+-", max_size=12).map(str.encode),
    st.floats().map(float.hex).map(str.encode),
    st.integers(0, 10**30).map(str).map(str.encode),
    st.sampled_from(VERSION_1.read_bytes().split()),
)


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 70), WORDS), min_size=1, max_size=3))
def test_a_fuzzed_file_is_rejected_or_is_true(checker, changes):
    words = VERSION_1.read_bytes().split()
    for position, word in changes:
        words[position % len(words)] = word
    contents = b" ".join(words)
    accepted, message = lean.run(contents)
    assert message
    if accepted:
        read, words = json.loads(message), contents.decode("latin-1").split()
        numbers = words[words.index("data") + 1 : words.index("penalties")]
        table = np.reshape([*map(float.fromhex, numbers)], (read["rows"], -1))
        lam, low, high = ([*map(float.fromhex, read[key])] for key in ("lam", "low", "high"))
        options = {"weights": table[:, 0], "standardize": read["standardize"]}
        fit = exact.ridge(table[:, 2:], table[:, 1], lam, **options)
        answer = np.append(fit.coef, fit.intercept)
        assert ((low <= answer) & (answer <= high)).all()


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=20))
def test_lean_reads_every_float_exactly(checker, values):
    assert confirm_exact(np.eye(len(values)), values, 0, values, intercept=None)


@given(problems(), st.booleans(), st.sampled_from([1, Fraction(1, 3)]))
def test_lean_confirms_the_exact_solver_and_no_other_answer(checker, drawn, standardize, share):
    X, y = drawn.X[:40, :12], drawn.Y[:40, 0]
    lam = exact.rational(np.ravel(drawn.lam)[:12] if np.ndim(drawn.lam) == 1 else np.max(drawn.lam))
    lam = lam * exact.rational(share)
    weights = None if drawn.weights is None else drawn.weights[:40]
    options = {"weights": weights, "standardize": standardize}
    fit = exact.ridge(X, y, lam, intercept=drawn.intercept, **options)
    options["intercept"] = fit.rational_intercept if drawn.intercept else None
    assert confirm_exact(X, y, lam, fit.rational_coef, **options)
    wrong = fit.rational_coef + exact.rational(Fraction(1, 10**60))
    still_best = not np.any(lam) or standardize  # a direction may then have no curvature
    assert still_best or not confirm_exact(X, y, lam, wrong, **options)


def test_the_command_prints_the_verdict(checker, cli, tmp_path):
    result = cli("recheck", VERSION_1)
    assert (result.exit_code, "4 × 2" in result.output) == (0, True)
    assert json.loads(cli("recheck", VERSION_1, "--json").stdout)["lam"] == [0.5, 0.5]
    (tmp_path / "bad.cert").write_bytes(edited(r"^upper \S+", "upper 0x0p+0"))
    result = cli("recheck", tmp_path / "bad.cert")
    assert (result.exit_code, "upper bound" in result.output) == (1, True)
    assert cli("recheck", tmp_path / "absent.cert").exit_code == 2


def test_nothing_in_the_checker_escapes_its_proofs():
    escapes = rb"\b(implemented_by|extern|unsafe|partial|sorry|axiom|native_decide|csimp)\b"
    sources = lean.sources()
    assert Path("Checker/Check.lean") in sources
    assert [name for name, text in sources.items() if re.search(escapes, text)] == []


def test_data_past_the_size_limit_are_refused_and_nothing_is_written(tmp_path):
    X = csr_array((4000, 4000))
    certificate = certify(X, np.zeros(4000), 1.0, np.zeros(4000), intercept=None)
    with pytest.raises(InputError, match="past the limit"):
        certificate.save(tmp_path / "fit.cert")
    assert list(tmp_path.iterdir()) == []


def test_data_changed_since_certify_are_not_saved(data, tmp_path):
    X, y = data
    certificate = certify(X, y, 1.0, np.ones(3), intercept=0.0)
    y[0] += 1
    with pytest.raises(InputError, match="data have changed"):
        certificate.save(tmp_path / "fit.cert")


@pytest.fixture
def fake_lake(tmp_path, monkeypatch):
    """An empty cache, and a way to put a Python script on PATH as `lake`."""
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(script):
        (tmp_path / "lake").write_text(f"#!{sys.executable}\n{script}")
        (tmp_path / "lake").chmod(0o755)

    return install


def test_without_lean_the_command_says_what_is_missing(fake_lake, cli):
    result = cli("recheck", VERSION_1)
    assert (result.exit_code, "lake" in result.stderr) == (2, True)


def test_a_failed_build_leaves_nothing_behind(fake_lake):
    fake_lake("raise SystemExit('no such toolchain')")
    with pytest.raises(PyverifyError, match="no such toolchain"):
        lean.build()
    assert list(lean.location().parent.iterdir()) == []


def test_builds_at_the_same_time_each_end_with_a_whole_program(fake_lake):
    fake_lake(
        "import os, time\n"
        "os.makedirs('.lake/build/bin')\n"
        "with open('.lake/build/bin/ridge-check', 'wb', 0) as file:\n"
        "    file.write(b'first half'); time.sleep(0.05); file.write(b', second half')\n"
    )
    with ThreadPoolExecutor(4) as pool:
        programs = set(pool.map(lambda _: lean.build().read_text(), range(4)))
    assert programs == {"first half, second half"}
    assert list(lean.location().parent.iterdir()) == [lean.location()]
