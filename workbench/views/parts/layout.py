"""Rows, columns and buttons."""

from collections.abc import Callable

import ipywidgets


def row(*children: ipywidgets.Widget, classes: str = "") -> ipywidgets.Box:
    """Side by side, wrapping when narrow. A child with the class `wb-grow` takes the spare width."""
    return styled(ipywidgets.Box(children), f"wb-row {classes}")


def column(*children: ipywidgets.Widget, classes: str = "") -> ipywidgets.Box:
    """Stacked. A child with the class `wb-grow` takes the spare height."""
    return styled(ipywidgets.Box(children), f"wb-column {classes}")


def split(main: ipywidgets.Widget, side: ipywidgets.Widget) -> ipywidgets.Box:
    """A wide pane and a narrower one beside it, both as tall as the tab."""
    return styled(ipywidgets.Box([main, side]), "wb-split wb-grow")


def styled(widget: ipywidgets.DOMWidget, classes: str) -> ipywidgets.DOMWidget:
    for name in classes.split():
        widget.add_class(name)
    return widget


def set_visible(widget: ipywidgets.DOMWidget, visible: object) -> None:
    widget.layout.display = None if visible else "none"


def hidden(widget: ipywidgets.DOMWidget) -> ipywidgets.DOMWidget:
    set_visible(widget, False)
    return widget


def button(label: str, action: Callable[[], None], *, tooltip: str = "", classes: str = "") -> ipywidgets.Button:
    """`action` should come from `State.guard`. The class `wb-primary` marks the main button of a view.

    A double click runs it once, unless it has the class `wb-repeats`.
    """
    widget = ipywidgets.Button(description=label, tooltip=tooltip or label)
    widget.on_click(lambda _: action())
    return styled(widget, f"wb-button {classes}")
