"""What the widget tells or asks the user, above the tabs."""

from collections.abc import Callable
from typing import NamedTuple

from workbench.core.summary import Tone


class Action(NamedTuple):
    """A button of a notice. `run` holds all that the notice named, and reads nothing from the screen again."""

    label: str
    run: Callable[[], object]


class Notice(NamedTuple):
    text: str
    tone: Tone = "plain"
    actions: tuple[Action, ...] = ()
