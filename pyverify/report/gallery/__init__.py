"""The site's figures. A claim has one only if the figure shows what the claim says."""

from . import fits, pitfalls, risk  # noqa: F401  (importing them fills DRAWINGS)
from .drawings import DRAWINGS, pictures

__all__ = ["DRAWINGS", "pictures"]
