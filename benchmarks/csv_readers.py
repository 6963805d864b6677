"""Why delimited text is cut by Arrow and not by DuckDB, whose reader finds a file's layout itself.

Needs `pip install duckdb`. Prints what DuckDB makes of small files that each hold the column
y = 930, 1100, 850, and what one pass over a large file costs each reader.
"""

import gzip
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import duckdb
import harness
import numpy as np
import pyarrow as pa
import pyarrow.csv

from pyverify import InputError
from pyverify.files import Dataset, Roles, open_table

CLEAN = "x,y\n1.5,930\n2.5,1100\n0.5,850\n"
SMALL = {
    "clean.csv": CLEAN,
    "gzip.csv.gz": gzip.compress(CLEAN.encode()),
    "zip.zip": CLEAN,
    "title.csv": "Survey\n\n" + CLEAN,
    "comment.csv": "# source: survey, 2020, city\n" + CLEAN,
    "footnote.csv": CLEAN + "\nSource: survey\n",
    "totals.csv": ",x,y\na,1.5,930\nb,2.5,1100\nc,0.5,850\nTotal,4.5,2880\n",
    "write-table.txt": '"x" "y"\n"1" 1.5 930\n"2" 2.5 1100\n"3" 0.5 850\n',
    "savetxt.txt": "# x y\n1.5 930\n2.5 1100\n0.5 850\n",
    "aligned.txt": "  x     y\n1.5   930\n2.5  1100\n0.5   850\n",
    "currency.csv": 'x,y\n1.5,$930\n2.5,"$1,100"\n0.5,$850\n',
    "thousands.tsv": "x\ty\n1,5\t930\n2,5\t1.100\n0,5\t850\n",
    "short-row.csv": "x,y,note\n1.5,930,a\n2.5,1100\n0.5,850,b\n",
    "open-quote.csv": 'x,y,note\n1.5,930,a\n2.5,1100,"b\n0.5,850,c\n',
    "utf-16.csv": CLEAN.encode("utf-16"),
}
PASSES = {
    "Arrow": "import pyarrow.csv as c\nfor _ in c.open_csv(PATH): pass",
    "DuckDB": "import duckdb\nfor _ in duckdb.read_csv(PATH).to_arrow_reader(2**16): pass",
}


def with_duckdb(path):
    return [row[0] for row in duckdb.read_csv(str(path)).select("y").fetchall()]


def with_pyverify(path):
    return Dataset(open_table(path, "y"), Roles("y", features=["x"])).load().y.ravel().tolist()


def outcome(read, path):
    try:
        values = read(path)
    except (duckdb.Error, InputError):
        return "refused"
    if any(isinstance(value, str) for value in values):
        return "left as text"
    return "right" if values == [930, 1100, 850] else f"wrong: {values}"


def small_files(folder):
    for name, content in SMALL.items():
        path = folder / name
        if path.suffix == ".zip":
            with zipfile.ZipFile(path, "w") as archive:
                archive.writestr("data.csv", content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        yield path.stem, outcome(with_duckdb, path), outcome(with_pyverify, path)


def cost(program):
    """CPU seconds and peak megabytes. A child's own count of memory leaves out this process's."""
    report = "import time; print(time.process_time(), open('/proc/self/status').read())"
    words = subprocess.check_output([sys.executable, "-c", f"{program}\n{report}"]).split()
    return float(words[0]), int(words[words.index(b"VmHWM:") + 1]) / 1e3


def large_file(folder):
    path, rng = folder / "large.csv", np.random.default_rng(0)
    schema = pa.schema([(f"x{column}", pa.float64()) for column in range(20)])
    with pa.csv.CSVWriter(path, schema) as writer:
        for _ in range(25):
            writer.write(pa.table(list(rng.standard_normal((20, 10_000))), schema=schema))
    for reader, program in PASSES.items():
        # Parquet needs Arrow anyway, so both are charged only for what they add to its import.
        start = cost(f"import pyarrow\n{program.splitlines()[0]}")[0]
        seconds, megabytes = cost(f"import pyarrow\nPATH = {str(path)!r}\n{program}")
        yield reader, f"{start:.2f} s", f"{seconds - start:.2f} s", f"{megabytes:.0f} MB"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        harness.print_table(["file", "DuckDB", "pyverify"], small_files(Path(name)))
        header = ["reader", "CPU to import", "CPU for 250,000 × 20", "peak memory"]
        harness.print_table(header, large_file(Path(name)))
    print(f"DuckDB {duckdb.__version__}, pyarrow {pa.__version__}; {harness.machine()}")
