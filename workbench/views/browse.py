"""A document's tables, with the selected row beside them."""

from collections.abc import Mapping, Sequence

from workbench.core import units
from workbench.documents.folder_document import FolderDocument
from workbench.views.base import Cards, Detail, View
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import button, column, set_visible, split
from workbench.views.parts.table import DataTable, table_pane
from workbench.views.side_pane import SidePane, list_entry_cards
from workbench.views.state import State
from workbench.views.workload_filter import add_calls_column


class BrowseView(View):
    """A file's tables. The main one shares the widget's selection, and each other keeps its own.

    `cards` and `columns` replace the defaults of a table by name, and `tables` limits and orders those on offer.
    """

    def __init__(
        self,
        state: State,
        cards: Mapping[str, Cards] | None = None,
        tables: Sequence[str] | None = None,
        columns: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        super().__init__(state)
        self._cards, self._offered, self._columns = cards or {}, tables, columns or {}
        self._tables: dict[str, DataTable] = {}
        self.chooser = Choice("Table", state.guard(lambda _: self.refresh()), look="bare-menu")
        self.side = SidePane(state)
        self._open_file = button("Open its file", state.guard(self._enter_file), tooltip="Or double-click the row")
        self._left = table_pane(self._get_table(state.document.table_names[0]), self.chooser)
        self.children = [split(self._left, column(self._open_file, self.side))]

    @property
    def table(self) -> DataTable:
        return self._get_table(self.chooser.value)

    def refresh(self) -> None:
        document = self.state.document
        names = [name for name in self._offered or document.table_names if name in document.table_names]
        self.chooser.offer({name: units.format_heading(name).capitalize() for name in names})
        set_visible(self.chooser, len(names) > 1)
        name, table = self.chooser.value, self.table
        self._left.children = [self.chooser, table]
        table.look, rows = self.state.look(), self.state.table(name)
        nothing = (
            "The workload calls none of them." if "calls" in rows else f"This file has no {units.format_heading(name)}."
        )
        columns = add_calls_column(self._columns.get(name) or document.brief_columns(name), rows)
        table.show(rows, columns, selection=self.state.selection if self._is_main else None, empty=nothing)
        self._show_side()

    def select(self) -> None:
        if self._is_main:
            self.table.select(self.state.selection)
            self._show_side()

    def reveal(self, table: str, row_id: int) -> None:
        self.chooser.choose(table)
        self.table.select([row_id])
        self._on_pick([row_id])

    @property
    def _is_main(self) -> bool:
        return bool(self.chooser.value == self.state.document.table_names[0])

    def _show_side(self) -> None:
        own = self._cards.get(self.chooser.value, {"Details": Detail})
        self.side.show({**own, **(list_entry_cards(self.state) if self._is_main else {})}, self.table.selected_rows)
        set_visible(self._open_file, self._get_row_of_a_file())

    def _get_table(self, name: str) -> DataTable:
        if name not in self._tables:
            guard = self.state.guard
            label = units.format_heading(name).capitalize()
            self._tables[name] = DataTable(label, guard(self._on_pick), on_activate=guard(lambda _: self._enter_file()))
        return self._tables[name]

    def _on_pick(self, ids: list[int]) -> None:
        if self._is_main:
            self.state.select(ids)
        else:
            self._show_side()

    def _get_row_of_a_file(self) -> Mapping[str, object] | None:
        document, rows = self.state.document, self.table.selected_rows
        is_folder = isinstance(document, FolderDocument) and document.read_only and document.origin.place is not None
        return rows.row(0, named=True) if is_folder and rows.height == 1 and "file" in rows else None

    def _enter_file(self) -> None:
        if row := self._get_row_of_a_file():
            self.state.open_file_of(row)
