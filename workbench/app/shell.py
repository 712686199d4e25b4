"""What concerns the widget as a whole: styles, keyboard shortcuts, progress and downloads."""

from collections.abc import Callable, Mapping
from pathlib import Path

import traitlets

from workbench.views.parts.base import Part, read_script_beside

_PACKAGE = Path(__file__).parents[1]
# Lower layers and shallower files first, so that a part or a format can refine the base.
_STYLE_SHEETS = [
    path
    for layer in ("views", "app", "formats")
    for path in sorted((_PACKAGE / layer).rglob("*.css"), key=lambda path: (len(path.parts), path))
]


class Shell(Part):
    """The script inside the element with the class `wb-app`. `shortcuts` maps undo, redo, save, close and copy.

    `on_view` learns whether any page shows the widget, and `on_return` that the user has come back to it.
    `on_copy` gets a sentence that says where a copied cell went.
    """

    _esm = read_script_beside(__file__)
    _css = "\n".join(path.read_text(encoding="utf-8") for path in _STYLE_SHEETS)
    #: This is empty when idle, and otherwise [text, fraction done or None].
    activity: traitlets.List[object] = traitlets.List().tag(sync=True)
    unsaved = traitlets.Bool().tag(sync=True)

    def __init__(
        self,
        shortcuts: Mapping[str, Callable[[], None]] | None = None,
        on_view: Callable[[bool], None] = lambda _: None,
        on_return: Callable[[], None] = lambda: None,
        on_copy: Callable[[str], None] = lambda _: None,
    ) -> None:
        super().__init__()
        self.add_class("wb-shell")
        self._shortcuts, self._report_copy = shortcuts or {}, on_copy
        self._report_view, self._on_return, self._shown_in = on_view, on_return, set[str]()

    def download(self, name: str, data: bytes) -> None:
        self.send({"type": "download", "name": name}, [data])

    def copy(self, text: str, name: str, advice: str) -> None:
        """Put a text on the clipboard, and give this `advice`. If the browser refuses, download it under `name`."""
        self._copying = name, advice
        self.send({"type": "copy", "text": text})

    def _on_copied(self, text: str, *, worked: bool) -> None:
        name, advice = self._copying
        if not worked:
            self.download(name, text.encode())
        refused = f"The browser refused the clipboard, so it was downloaded as {name}."
        self._report_copy(f"Copied. {advice}" if worked else refused)

    def _on_view(self, view: str, *, shown: bool) -> None:
        (self._shown_in.add if shown else self._shown_in.discard)(view)
        self._report_view(bool(self._shown_in))

    def _on_shortcut(self, name: str) -> None:
        if name in self._shortcuts:
            self._shortcuts[name]()
