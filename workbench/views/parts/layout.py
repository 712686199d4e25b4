"""Rows, columns and buttons."""

from collections.abc import Callable

import ipywidgets

from workbench.views.parts.divider import Divider


def row(*children: ipywidgets.Widget, classes: str = "") -> ipywidgets.Box:
    """Put widgets side by side, wrapping when narrow. A child with the class `wb-grow` takes the spare width."""
    return add_classes(ipywidgets.Box(children), f"wb-row {classes}")


def column(*children: ipywidgets.Widget, classes: str = "") -> ipywidgets.Box:
    """Stack widgets. A child with the class `wb-grow` takes the spare height."""
    return add_classes(ipywidgets.Box(children), f"wb-column {classes}")


def split(main: ipywidgets.Widget, side: ipywidgets.Widget, classes: str = "") -> ipywidgets.Box:
    """Make two panes that can be resized, and that stack when narrow. `wb-halves` makes the second the wider."""
    divider = add_classes(Divider(), "wb-divider")
    return add_classes(ipywidgets.Box([main, divider, side]), f"wb-split wb-grow {classes}")


def add_classes(widget: ipywidgets.DOMWidget, classes: str) -> ipywidgets.DOMWidget:
    for name in classes.split():
        widget.add_class(name)
    return widget


def set_visible(widget: ipywidgets.DOMWidget, visible: object) -> None:
    widget.layout.display = None if visible else "none"


def hide(widget: ipywidgets.DOMWidget) -> ipywidgets.DOMWidget:
    set_visible(widget, False)
    return widget


def button(label: str, action: Callable[[], None], *, tooltip: str = "", classes: str = "") -> ipywidgets.Button:
    """Make a button. `action` should come from `State.guard`. The class `wb-primary` marks the main button of a view.

    A double click runs it once, unless it has the class `wb-repeats`.
    """
    widget = ipywidgets.Button(description=label, tooltip=tooltip or label)
    widget.on_click(lambda _: action())
    return add_classes(widget, f"wb-button {classes}")
