"""A box for a path, with a way to browse for it."""

from collections.abc import Callable
from pathlib import Path

import ipywidgets

from workbench.views.parts.field import Field
from workbench.views.parts.layout import button, styled
from workbench.views.state import State


class PathField(ipywidgets.Box):
    """`use` runs on Enter, on the button named `action`, and after browsing."""

    def __init__(self, state: State, label: str, action: str, use: Callable[[], None], placeholder: str) -> None:
        super().__init__()
        styled(self, "wb-row wb-nowrap")
        self._state, submit = state, state.guard(use)
        self.field = styled(Field(label, submit, placeholder=placeholder), "wb-grow")

        def picked(path: Path) -> None:
            self.field.value = str(path)
            use()

        browse = state.guard(lambda: state.browse(f"Choose the {label.lower()}", picked))
        self.children = [self.field, button("Browse…", browse), button(action, submit, classes="wb-primary")]

    @property
    def path(self) -> Path | None:
        """A relative path starts at the open file's folder."""
        text = self.field.value.strip()
        return self._state.beside_the_file(text) if text else None
