"""What a view's menus, filters and boxes are set to, as plain data from which the view can be restored."""

from collections.abc import Iterator, Mapping
from typing import Any

import ipywidgets

from workbench.core.errors import WorkbenchError
from workbench.views.parts.base import Part


def _list_parts(widget: ipywidgets.Widget) -> Iterator[Part]:
    """List the parts that show, in reading order."""
    if widget.layout.display != "none":
        if isinstance(widget, Part):
            yield widget
        for child in getattr(widget, "children", ()):
            yield from _list_parts(child)


def read_settings(view: ipywidgets.Widget) -> dict[str, Any]:
    return {
        name: value for part in _list_parts(view) for name, value in part.read_settings().items() if value is not None
    }


def apply_settings(view: ipywidgets.Widget, settings: Mapping[str, Any]) -> None:
    """Set each in turn. One may bring up the control of another, so that waits until it shows."""
    # These two decide what the other menus offer.
    waiting = {name: settings[name] for name in ("View", "Table") if name in settings} | dict(settings)
    while waiting:
        owners = {name: part for part in _list_parts(view) for name in part.read_settings()}
        if (name := next((name for name in waiting if name in owners), None)) is None:
            raise WorkbenchError(
                f"This view has no setting {next(iter(waiting))!r}. It has: {', '.join(owners) or 'none'}."
            )
        owners[name].apply_setting(name, waiting.pop(name))
