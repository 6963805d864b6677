"""Users' files: tables of data, and coefficients that other tools wrote."""

from pyverify.files.coding import Feature
from pyverify.files.coefficients import Coefficients, read_model
from pyverify.files.dataset import Dataset
from pyverify.files.formats import open_table
from pyverify.files.frames import ModelMatrix, model_matrix
from pyverify.files.roles import Roles
from pyverify.files.tables import ReadOptions

__all__ = [
    "Coefficients",
    "Dataset",
    "Feature",
    "ModelMatrix",
    "ReadOptions",
    "Roles",
    "model_matrix",
    "open_table",
    "read_model",
]
