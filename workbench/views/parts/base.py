"""What our browser-side widgets share."""

import uuid
from pathlib import Path
from typing import Any

import anywidget
import traitlets


def read_script_beside(module_file: str) -> str:
    """Read the `.js` file named like a module, after our own. Given text, anywidget starts no file watcher."""
    return "\n".join(Path(file).with_suffix(".js").read_text(encoding="utf-8") for file in (__file__, module_file))


class Part(anywidget.AnyWidget):
    """A message `{"type": "x", ...}` from the page calls the method `_on_x` with its other keys."""

    own_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        own_id = uuid.uuid4().hex
        super().__init__(model_id=own_id, own_id=own_id, **traits)
        self.on_msg(self._dispatch)

    def _dispatch(self, _widget: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        fields = {key: value for key, value in message.items() if key != "type"}
        getattr(self, f"_on_{message['type']}")(*buffers, **fields)
