"""The registry that joins each claim to its Lean theorems, its derivation and its laws."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
