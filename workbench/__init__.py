"""Load, diff, plot, edit and safely save the tuning files of AMD's GPU libraries.

`__init__.pyi` lists the public names. They load on first use, so that importing is instant.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
