"""A document's tables, with the selected row beside them."""

from collections.abc import Callable, Mapping, Sequence

from workbench.core import units
from workbench.views.base import Detail, View
from workbench.views.history import HistoryCard
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import column, set_visible, split
from workbench.views.parts.table import DataTable
from workbench.views.state import State
from workbench.views.workload_filter import add_calls_column


class BrowseView(View):
    """A file's tables. `details` gives the card for a table by name, and `tables` limits and orders those on offer.

    The main table shares the widget's selection; each other table keeps its own.
    """

    def __init__(
        self,
        state: State,
        details: Mapping[str, Callable[[State], Detail]] | None = None,
        tables: Sequence[str] | None = None,
    ) -> None:
        super().__init__(state)
        self._detail_makers, self._offered = details or {}, tables
        self._panes: dict[str, tuple[DataTable, Detail]] = {}
        self.chooser = Choice("Table", state.guard(lambda _: self.refresh()))
        self.side = Choice("Beside the table", state.guard(lambda _: self._show_side()), ["Details", "History"])
        self._history = HistoryCard(state)
        self._left, self._right = column(), column()
        self.children = [split(self._left, self._right)]

    def refresh(self) -> None:
        document = self.state.document
        names = [name for name in self._offered or document.table_names if name in document.table_names]
        self.chooser.offer({name: units.format_heading(name).capitalize() for name in names})
        set_visible(self.chooser, len(names) > 1)
        name = self.chooser.value
        table, _ = self._get_pane(name)
        self._left.children = [self.chooser, table]
        table.look = self.state.look()
        selection = self.state.selection if self._is_main(name) else None
        rows = self.state.table(name)
        empty = (
            "The workload calls none of them." if "calls" in rows else f"This file has no {units.format_heading(name)}."
        )
        table.show(rows, add_calls_column(document.brief_columns(name), rows), selection=selection, empty=empty)
        self._show_side()

    def select(self) -> None:
        if self._is_main(self.chooser.value):
            self._get_pane(self.chooser.value)[0].select(self.state.selection)
            self._show_side()

    def reveal(self, table: str, row_id: int) -> None:
        self.chooser.choose(table)
        self._get_pane(table)[0].select([row_id])
        self._on_pick(table, [row_id])

    def _show_side(self) -> None:
        table, detail = self._get_pane(self.chooser.value)
        in_git = self._is_main(self.chooser.value) and self.state.verbs.has_history(self.state.document)
        card = self._history if in_git and self.side.value == "History" else detail
        self._right.children = [self.side, card] if in_git else [card]
        card.show(table.selected_rows)

    def _is_main(self, name: str) -> bool:
        return bool(name == self.state.document.table_names[0])

    def _get_pane(self, name: str) -> tuple[DataTable, Detail]:
        if name not in self._panes:
            picked = self.state.guard(lambda ids: self._on_pick(name, ids))
            table = DataTable(units.format_heading(name).capitalize(), picked)
            self._panes[name] = table, self._detail_makers.get(name, Detail)(self.state)
        return self._panes[name]

    def _on_pick(self, name: str, ids: list[int]) -> None:
        if self._is_main(name):
            self.state.select(ids)
        else:
            self._show_side()
