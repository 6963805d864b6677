"""HTML that works offline: the site of the claims, and the page for one checked solver."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
