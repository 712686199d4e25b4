"""From a kind of document to its tabs. Each format's `screens` module has `SCREENS`, by kind."""

from importlib import import_module

from workbench.formats.registry import folder_of
from workbench.widgets.parts.table import Look
from workbench.widgets.state import State
from workbench.widgets.views.base import Screen


def screen_of(state: State) -> Screen:
    kind = state.document.kind
    screens: dict[str, Screen] = import_module(f"workbench.widgets.{folder_of(kind)}.screens").SCREENS
    return screens[kind]


def look_of(state: State) -> Look:
    return screen_of(state).look(state)
