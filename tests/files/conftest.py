import numpy as np
import pytest

from pyverify.files import Dataset, ReadOptions, Roles, open_table


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read():
    """(names, rows of features then target, notes) of a file."""

    def read(path, target="y", **roles):
        options = {key: roles.pop(key) for key in vars(ReadOptions()) if key in roles}
        data = Dataset(open_table(path, target, ReadOptions(**options)), Roles(target, **roles))
        X, y, weights, _ = data.load()
        columns = [X, y] if weights is None else [X, y, weights]
        return data.names, np.column_stack(columns).tolist(), data.notes

    return read
