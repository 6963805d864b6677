"""Users' files: tables of data, and coefficients that other tools wrote."""

from pyverify.files.coefficients import Coefficients, read_coefficients
from pyverify.files.dataset import Dataset, Roles
from pyverify.files.tables import open_table

__all__ = ["Coefficients", "Dataset", "Roles", "open_table", "read_coefficients"]
