"""A box for a path, with a way to browse for it."""

from collections.abc import Callable
from pathlib import Path

import ipywidgets

from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button
from workbench.views.state import State


class PathField(ipywidgets.Box):
    """A field for a path. `use` runs on Enter, on the button named `action`, and after browsing."""

    def __init__(self, state: State, label: str, action: str, use: Callable[[], None], placeholder: str) -> None:
        super().__init__()
        add_classes(self, "wb-row wb-nowrap")
        self._state, submit = state, state.guard(use)
        self.field = add_classes(Field(label, submit, placeholder=placeholder), "wb-grow")

        def on_pick(path: Path) -> None:
            self.field.value = str(path)
            use()

        browse = state.guard(lambda: state.browse(f"Choose the {label.lower()}", on_pick))
        self.children = [self.field, button("Browse…", browse), button(action, submit, classes="wb-primary")]

    @property
    def path(self) -> Path | None:
        """A relative path starts at the open file's folder."""
        text = self.field.value.strip()
        return self._state.resolve_path(text) if text else None
