"""Programs that speak the protocol: as it was released, and badly."""

import json
import sys

import pytest

import pyverify
from pyverify import PyverifyError

# Written for the first release, and strict about it: anything unforeseen in a request kills it.
FIRST_RELEASE = """
import json, sys
import numpy as np

for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "describe":
        assert set(request) == {"id", "op", "options", "penalty"}
        takes = ["intercept", "weights", "integer", "csr", "column-major", "zero-penalty"]
        reply = {"name": "old", "version": "1", "takes": takes, "least": [2, 1]}
        reply["convention"] = "half"
    else:
        assert request["op"] == "fit" and request["refit"] is None
        assert len(request) == 11 and request["container"] in ("array", "csr", "column-major")
        assert request["dtypes"]["X"] in ("float64", "int32", "int64")
        X, y = np.array(request["X"], float), np.array(request["y"], float)
        w = np.array(request["weights"] or [1] * len(y), float)
        mean, level = (w @ values / w.sum() * request["intercept"] for values in (X, y))
        A = (X.T * w) @ X - w.sum() * np.outer(mean, mean) + request["lam"] / 2 * np.eye(len(mean))
        try:
            coef = np.linalg.solve(A, (X - mean).T * w @ (y - level))
            reply = {"coef": [value.hex() for value in coef], "intercept": level - mean @ coef}
        except np.linalg.LinAlgError:
            reply = {"error": "singular"}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
"""
FIRST_RELEASE_KNOWN = '"coef.offset" = "centres in one pass; see the tracker"\n'
ECHO = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    reply = sys.argv[1 if request["op"] == "describe" else 2]
    print('{"id": %d, %s}' % (request["id"], reply), flush=True)
"""
LEAST_SQUARES = """
import json, sys
import numpy as np
for line in sys.stdin:
    request, reply = json.loads(line), {}
    if request["op"] == "fit":
        coef, _, rank, _ = np.linalg.lstsq(request["X"], request["y"], rcond=1e-7)
        reply["coef"] = coef.tolist() if rank == len(coef) else ["NA"] * len(coef)
    print(json.dumps({"id": request["id"], **reply}), flush=True)
"""


def test_a_program_and_a_known_file_of_the_first_release_still_work(check, tmp_path):
    (known := tmp_path / "known.toml").write_text(FIRST_RELEASE_KNOWN)
    regimes = ("no-intercept", "offset", "weights", "integer", "sparse", "layout", "refit")
    result = check(None, *regimes, command=[sys.executable, "-c", FIRST_RELEASE], known=known)
    assert result.ok, result
    assert [finding.id for finding in result.known] == ["coef.offset"]


def test_least_squares_may_leave_out_an_aliased_column(check):
    command = [sys.executable, "-c", LEAST_SQUARES]
    result = check(None, "collinear", "degenerate", "wide", command=command, penalty="none")
    assert (result.ok, result.model) == (True, "least-squares")


@pytest.mark.parametrize(
    "description",
    [
        *('"least": 3', '"least": ["a", 1]', '"least": [1e9, 1]', '"takes": 7', '"fixed": []'),
        *('"convention": 1', '"convention": "thirds"', '"model": "other"', '"error": [1]'),
    ],
)
def test_a_malformed_description_is_an_error(description):
    with pytest.raises(PyverifyError):
        pyverify.check(command=[sys.executable, "-c", ECHO, description, '"coef": 0'])


@pytest.mark.parametrize(
    "reply",
    [
        *('"coef": {"a": 1}', '"coef": [[1], 2]', '"coef": "x"', f'"coef": 1{"0" * 400}'),
        *('"coef": null', '"error": {}, "blame": []', '"error": "\\u001b[2J\\n::error::"'),
        *('"coef": [1, 2, 3], "modified": 3', '"coef": [1, 2, 3], "kernel": 3'),
        *('"coef": [1, 2, 3], "lam": "NaN"', '"coef": [1, 2, 3], "l1": [1, 2], "grid": []'),
        f'"coef": {"[" * 500}{"]" * 500}',
    ],
    ids=lambda reply: reply[:40],
)
def test_a_malformed_reply_is_a_finding_in_plain_text(check, reply):
    result = check(None, command=[sys.executable, "-c", ECHO, '"name": "\\u001b"', reply])
    assert not result.ok
    assert str(result).replace("\n", "").isprintable()
    json.dumps(result.to_json(), allow_nan=False)
