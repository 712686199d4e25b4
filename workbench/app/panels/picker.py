"""Open files from the kernel's disk or from git, or upload one."""

from pathlib import Path

from workbench.actions.registry import load_source
from workbench.app import opening
from workbench.app.panels.folder import FolderPanel
from workbench.core.source import Source
from workbench.core.units import shorten_name
from workbench.documents.document import Document
from workbench.views.notice import Action, Notice
from workbench.views.open_file import OpenFile
from workbench.views.parts import markup
from workbench.views.parts.layout import button, set_visible
from workbench.views.parts.upload import Upload
from workbench.views.state import State

_ADVICE = "Ctrl+click the earlier file or folder, then the later, to compare them. A built library is a folder."


class Picker(FolderPanel):
    """The panel that opens files. With `comparing`, what is chosen goes beside the current file, not in its place."""

    def __init__(self, state: State, *, comparing: bool = False) -> None:
        guard = state.guard
        self._comparing = comparing
        self._swap = button("Swap", guard(self._swap_sides), tooltip="Reverse which is before and which is after")
        beside = guard(lambda: opening.load_then(state, self.folder, self.list_chosen(), self._add))
        self._as_baseline = button("Compare with", beside, tooltip="Open as the earlier run")
        title = "Choose the earlier run" if comparing else "Open"
        super().__init__(state, title, "Open selected", self._swap, Upload(guard(self._on_upload)), self._as_baseline)

    def refresh(self) -> None:
        set_visible(self._as_baseline, self.state.current and not self._comparing)
        set_visible(self.back, self.state.current or self.state.review)
        super().refresh()

    def describe(self) -> None:
        names = [shorten_name(path.name, 44) for path in self.selected]
        is_pair = len(names) > 1 and not self._comparing
        set_visible(self._swap, is_pair)
        if is_pair:
            self.advice.show(markup.facts([("Before", names[0]), ("After, to edit", names[-1])]))
        else:
            self.advice.show(markup.hint("" if self._comparing else _ADVICE))

    def take(self, sources: list[Path | str]) -> None:
        if self._comparing or not opening.open_special(self.state, self.folder, sources):
            opening.load_then(self.state, self.folder, sources, self._add if self._comparing else self._open)

    def _swap_sides(self) -> None:
        self.table.select(reversed(self.table.selection))
        self.describe()

    def _open(self, documents: list[Document]) -> None:
        opening.replace_files(self.state, [OpenFile(document) for document in documents])

    def _add(self, documents: list[Document]) -> None:
        opening.add_baselines(self.state, documents)
        # A tab that asked for a second file gets it.
        self.state.go_to("" if self._comparing else "Compare")

    def _on_upload(self, name: str, data: bytes) -> None:
        documents = [load_source(Source.from_stored(name, data))]
        if self.state.current and self.state.document.kind == documents[0].kind:
            actions = (
                Action("Open it", lambda: self._open(documents)),
                Action("Compare with it", lambda: self._add(documents)),
            )
            self.state.tell(Notice(f"{name} is uploaded.", "plain", actions))
        else:
            self._open(documents)
