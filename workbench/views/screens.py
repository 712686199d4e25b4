"""From a kind of document to its tabs. Each format's `screens` module has `SCREENS`, by kind."""

from importlib import import_module

from workbench.actions.registry import folder_of
from workbench.views.base import Screen
from workbench.views.parts.table import Look
from workbench.views.state import State


def screen_of(state: State) -> Screen:
    kind = state.document.kind
    screens: dict[str, Screen] = import_module(f"workbench.formats.{folder_of(kind)}.views.screens").SCREENS
    return screens[kind]


def look_of(state: State) -> Look:
    return screen_of(state).look(state)
