"""What our browser-side widgets share."""

import re
import uuid
from pathlib import Path
from typing import Any

import anywidget
import traitlets

_IMPORT = re.compile(r'^import \{[^}]*\} from "(\.[^"]+)";$', re.MULTILINE)


def read_script_beside(module_file: str) -> str:
    """Read the `.js` file named like a module, after our own. Given text, anywidget starts no file watcher."""
    scripts = (Path(file).with_suffix(".js") for file in (__file__, module_file))
    return "\n".join(text for script in scripts for text in _read_with_imports(script).values())


def _read_with_imports(script: Path) -> dict[Path, str]:
    """Give a script after those that it imports. A widget's script has no address, so the page could not fetch them."""
    text, texts = script.read_text(encoding="utf-8"), dict[Path, str]()
    for name in _IMPORT.findall(text):
        texts |= _read_with_imports((script.parent / name).resolve())
    return texts | {script: _IMPORT.sub("", text)}


class Part(anywidget.AnyWidget):
    """A message `{"type": "x", ...}` from the page calls the method `_on_x` with its other keys."""

    own_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        own_id = uuid.uuid4().hex
        super().__init__(model_id=own_id, own_id=own_id, **traits)
        self.on_msg(self._dispatch)

    def read_settings(self) -> dict[str, Any]:
        """Give by name what the user can set here. A value is None while it is not worth restoring."""
        return {}

    def apply_setting(self, name: str, value: Any) -> None:
        """Set one of them, as the user would."""
        raise NotImplementedError

    def _dispatch(self, _widget: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        fields = {key: value for key, value in message.items() if key != "type"}
        getattr(self, f"_on_{message['type']}")(*buffers, **fields)
