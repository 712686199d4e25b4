"""Load, diff, plot, edit and safely save the tuning files of AMD's GPU libraries.

The names here are the public interface. They load on first use, so that importing is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench import hipdnn
    from workbench.core.errors import WorkbenchError
    from workbench.core.limits import limits
    from workbench.formats.comparing import diff, merge
    from workbench.formats.loading import load
    from workbench.formats.scanning import scan
    from workbench.plots.catalog import plot
    from workbench.widgets.app import show

__all__ = ["WorkbenchError", "diff", "hipdnn", "limits", "load", "merge", "plot", "scan", "show"]

_HOMES = {
    "WorkbenchError": "core.errors",
    "diff": "formats.comparing",
    "limits": "core.limits",
    "load": "formats.loading",
    "merge": "formats.comparing",
    "plot": "plots.catalog",
    "scan": "formats.scanning",
    "show": "widgets.app",
}


def __getattr__(name: str) -> object:
    if name == "hipdnn":
        return import_module("workbench.hipdnn")
    if name in _HOMES:
        return getattr(import_module(f"workbench.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'workbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
