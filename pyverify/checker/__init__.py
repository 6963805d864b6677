"""Checks any ridge solver against exact answers, on inputs found by search."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
