"""What our browser-side widgets share."""

from pathlib import Path
from typing import Any

import anywidget


def script_beside(module_file: str) -> str:
    """The `.js` file named like a module. As text, so that anywidget starts no file watcher."""
    return Path(module_file).with_suffix(".js").read_text(encoding="utf-8")


class Part(anywidget.AnyWidget):
    """A message `{"type": "x", ...}` from the page calls the method `_on_x` with its other keys."""

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.on_msg(self._dispatch)

    def _dispatch(self, _widget: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        fields = {key: value for key, value in message.items() if key != "type"}
        getattr(self, f"_on_{message['type']}")(*buffers, **fields)
