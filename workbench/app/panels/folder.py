"""Walking the kernel's disk, to choose files or a folder."""

from collections.abc import Callable
from pathlib import Path

import ipywidgets

from workbench.actions.folder_listing import list_folder
from workbench.app.panels.base import Panel
from workbench.core.units import make_printable
from workbench.views.parts import markup
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, row
from workbench.views.parts.table import DataTable
from workbench.views.state import State


class FolderPanel(Panel):
    """A browser of folders, which starts beside the open file. Subclasses `take` what is chosen and add `controls`."""

    def __init__(self, state: State, title: str, confirm: str, *controls: ipywidgets.Widget) -> None:
        super().__init__(state, title)
        guard = state.guard
        self.folder = state.document.path.parent if state.current and state.document.path else Path.cwd()
        self._paths: list[Path] = []
        follow = guard(lambda: self._visit(self._read_typed_path()))
        self.path = add_classes(Field("Path", follow, placeholder="A folder, a file, or REV:path"), "wb-grow")
        self.table = DataTable(
            "Files", guard(lambda _: self.describe()), on_activate=guard(lambda n: self._visit(self._paths[n]))
        )
        self.advice = add_classes(markup.Html(), "wb-grow")
        self.fill(
            row(button("Up", guard(lambda: self._enter(self.folder.parent))), self.path, classes="wb-nowrap"),
            self.table,
            row(
                self.advice,
                *controls,
                button(confirm, guard(lambda: self.take(self.list_chosen())), classes="wb-primary"),
            ),
        )

    def take(self, sources: list[Path | str]) -> None:
        raise NotImplementedError

    def describe(self) -> None:
        """Say what would become of the selection."""

    def refresh(self) -> None:
        self._enter(self.folder)

    @property
    def selected(self) -> list[Path]:
        """The selected paths, in the order of the clicks."""
        return [self._paths[position] for position in self.table.selection]

    def list_chosen(self) -> list[Path | str]:
        typed = self._read_typed_path()
        return [*self.selected] if self.selected and typed == self.folder else [typed]

    def _enter(self, folder: Path) -> None:
        self._paths, listing = list_folder(folder)
        self.folder, self.path.value = folder, make_printable(str(folder))
        self.table.show(listing, selection=(), empty="This folder is empty. Go up, or upload a file.")
        self.table.clear_filter()
        self.describe()

    def _read_typed_path(self) -> Path | str:
        text: str = self.path.value.strip()
        path = self.folder / (Path.home() / text[2:] if text[:2] in ("~", "~/") else text)
        return path if path.exists() or ":" not in text else text

    def _visit(self, path: Path | str) -> None:
        if isinstance(path, Path) and path.is_dir():
            self._enter(path.resolve())
        else:
            self.take([path])


class Browse(FolderPanel):
    """A panel that hands one path back to the tab that asked for it."""

    def __init__(self, state: State) -> None:
        super().__init__(state, "", "Use this")
        self._use: Callable[[Path], None] = lambda _: None
        self.advice.show(markup.hint("Select a file or a folder. With none selected, the folder shown is used."))

    def ask(self, title: str, use: Callable[[Path], None]) -> None:
        self.title.show(markup.heading(title))
        self._use = use

    def take(self, sources: list[Path | str]) -> None:
        self.state.go_to("")
        self._use(self.folder / sources[-1])
