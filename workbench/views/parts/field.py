"""A labelled box to type in."""

from collections.abc import Callable
from typing import Any

import traitlets

from workbench.views.parts.base import Part, read_script_beside


class Field(Part):
    """A text field, whose `value` follows the typing. Enter calls `on_submit`, unless it has several `lines`.

    One that `is_setting` changes only what is shown, and so is restored with its view.
    """

    _esm = read_script_beside(__file__)
    label = traitlets.Unicode().tag(sync=True)
    placeholder = traitlets.Unicode().tag(sync=True)
    lines = traitlets.Int(1).tag(sync=True)
    value = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        label: str,
        on_submit: Callable[[], None] = lambda: None,
        *,
        value: str = "",
        placeholder: str = "",
        lines: int = 1,
        is_setting: bool = False,
    ) -> None:
        super().__init__(label=label, value=value, placeholder=placeholder, lines=lines)
        self.add_class("wb-field-host")
        self._submit, self._is_setting = on_submit, is_setting
        self._pieces: list[str] = []

    def read_settings(self) -> dict[str, Any]:
        return {self.label: self.value or None} if self._is_setting else {}

    def apply_setting(self, name: str, value: Any) -> None:
        self.value = str(value)
        self._submit()

    def _on_piece(self, value: str) -> None:
        self._pieces.append(value)

    def _on_submit(self, value: str) -> None:
        self._on_input(value)
        self._submit()

    def _on_input(self, value: str) -> None:
        text, self._pieces = "".join([*self._pieces, value]), []
        # Set without an echo, which would overwrite what has been typed since.
        with self._lock_property(value=text):
            self.value = text
