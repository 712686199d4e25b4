"""A folder per format, each with one subclass of `Document`. No format imports another.

`__init__.pyi` lists the classes, and the quick tests that recognise their files. Each is imported on first use,
so that a commit hook pays only for the formats that it meets.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
