"""Choose files on the kernel's disk, or upload one."""

from collections.abc import Callable, Sequence
from pathlib import Path

from workbench.core.document import Document
from workbench.core.source import Source
from workbench.core.units import printable
from workbench.formats.browsing import list_folder
from workbench.formats.loading import Openable, load_source
from workbench.widgets import opening
from workbench.widgets.panels.base import Panel
from workbench.widgets.parts import markup
from workbench.widgets.parts.field import Field
from workbench.widgets.parts.layout import button, row, set_visible, styled
from workbench.widgets.parts.table import DataTable
from workbench.widgets.parts.upload import Upload
from workbench.widgets.state import Action, Notice, OpenFile, State


class Picker(Panel):
    """With `comparing`, what is chosen goes beside the current file, not in its place."""

    def __init__(self, state: State, *, comparing: bool = False) -> None:
        super().__init__(state, "Choose the earlier run" if comparing else "Open")
        guard = state.guard
        self._comparing = comparing
        self._take = self._add if comparing else self._open
        self._folder = state.document.path.parent if state.current and state.document.path else Path.cwd()
        self._paths: list[Path] = []
        self.path = styled(Field("Path", guard(self._follow), placeholder="A folder, a file, or REV:path"), "wb-grow")
        self.table = DataTable("Files", on_activate=guard(self._activate))
        self._as_baseline = button(
            "Compare with",
            guard(lambda: self._use(self._chosen(), self._add)),
            tooltip="Open as the earlier run",
        )
        advice = "Select two files to compare them, or more for their history. A built Tensile library is a folder."
        self.fill(
            row(button("Up", guard(lambda: self._enter(self._folder.parent))), self.path, classes="wb-nowrap"),
            self.table,
            row(
                styled(markup.Html(markup.hint(advice)), "wb-grow"),
                Upload(guard(self._uploaded)),
                self._as_baseline,
                button(
                    "Open selected",
                    guard(lambda: self._use(self._chosen(), self._take)),
                    classes="wb-primary",
                ),
            ),
        )

    def refresh(self) -> None:
        set_visible(self._as_baseline, self.state.current and not self._comparing)
        set_visible(self.back, self.state.current)
        self._enter(self._folder)

    def _enter(self, folder: Path) -> None:
        self._paths, listing = list_folder(folder)
        self._folder, self.path.value = folder, printable(str(folder))
        self.table.show(listing, selection=(), empty="This folder is empty. Go up, or upload a file.")

    def _typed(self) -> Path | str:
        text: str = self.path.value.strip()
        path = self._folder / (Path.home() / text[2:] if text[:2] in ("~", "~/") else text)
        return path if path.exists() or ":" not in text else text

    def _chosen(self) -> Sequence[Path | str]:
        typed = self._typed()
        selected = [self._paths[position] for position in self.table.selected_rows["id"]]
        return selected if selected and typed == self._folder else [typed]

    def _follow(self) -> None:
        self._visit(self._typed())

    def _activate(self, position: int) -> None:
        self._visit(self._paths[position])

    def _visit(self, path: Path | str) -> None:
        if isinstance(path, Path) and path.is_dir():
            self._enter(path.resolve())
        else:
            self._use([path], self._take)

    def _use(self, sources: Sequence[Openable], use: Callable[[list[Document]], None]) -> None:
        opening.with_loaded(self.state, sources, use)

    def _open(self, documents: list[Document]) -> None:
        opening.replace_files(self.state, [OpenFile(document) for document in documents])

    def _add(self, documents: list[Document]) -> None:
        opening.add_baselines(self.state, documents)

    def _uploaded(self, name: str, data: bytes) -> None:
        documents = [load_source(Source(name, data))]
        if self.state.current and self.state.document.kind == documents[0].kind:
            actions = (
                Action("Open it", lambda: self._open(documents)),
                Action("Compare with it", lambda: self._add(documents)),
            )
            self.state.tell(Notice(f"{name} is uploaded.", "plain", actions))
        else:
            self._open(documents)
