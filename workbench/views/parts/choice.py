"""One of several options, as tabs, as a segmented control or as a menu."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

import traitlets

from workbench.core.errors import WorkbenchError
from workbench.core.units import make_printable, shorten
from workbench.views.parts.base import Part, read_script_beside


class Choice(Part):
    """A menu or a row of buttons. `on_choose` runs only when the user chooses, and never when Python sets it.

    `label` names the control for screen readers. It stands before a "menu", and not before a "bare-menu". A menu of
    "actions" shows it in place of a value.
    """

    _esm = read_script_beside(__file__)
    look = traitlets.Unicode().tag(sync=True)
    label = traitlets.Unicode().tag(sync=True)
    #: Each is a value, its text, and small print for a menu.
    options = traitlets.List(traitlets.List(traitlets.Unicode())).tag(sync=True)
    #: value -> [text, tone], shown after an option's own text.
    badges = traitlets.Dict().tag(sync=True)
    value = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        label: str,
        on_choose: Callable[[str], None],
        options: Iterable[str] | Mapping[str, str] = (),
        *,
        look: Literal["tabs", "segments", "menu", "bare-menu", "actions"] = "segments",
    ) -> None:
        super().__init__(label=label, look=look)
        self.add_class(f"wb-{look.removeprefix('bare-')}-host")
        self._report = on_choose
        self.offer(options)

    def offer(
        self,
        options: Iterable[str] | Mapping[str, str],
        value: str | None = None,
        hints: Mapping[str, str] | None = None,
    ) -> None:
        """Set the options, as values or as value -> text. The value stays if it is still on offer."""
        texts = options if isinstance(options, Mapping) else {option: option for option in options}
        wanted = self.value if value is None else value
        with self.hold_sync():
            self.options = [
                [key, make_printable(text), make_printable((hints or {}).get(key, ""))] for key, text in texts.items()
            ]
            self.value = wanted if wanted in texts else next(iter(texts), "")

    def choose(self, value: str) -> None:
        """Do what a click on that option does."""
        self.value = value
        self._report(value)

    def read_settings(self) -> dict[str, Any]:
        return {} if self.look == "actions" else {self.label: self.value if self.options[1:] else None}

    def apply_setting(self, name: str, value: Any) -> None:
        offered = [key for key, *_ in self.options]
        if str(value) not in offered:
            raise WorkbenchError(
                f"{name} has no choice {value!r}. It has: {shorten(', '.join(map(repr, offered)), 600)}."
            )
        self.choose(str(value))

    def _on_choose(self, value: str) -> None:
        self.choose(value)
