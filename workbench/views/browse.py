"""A document's tables, with the selected row beside them."""

from collections.abc import Callable, Mapping, Sequence

from workbench.core import units
from workbench.views.base import Detail, View
from workbench.views.history import HistoryCard
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import column, set_visible, split
from workbench.views.parts.table import DataTable
from workbench.views.state import State
from workbench.views.weighing import with_calls


class BrowseView(View):
    """`details` gives the card for a table, by name. `tables` limits and orders the tables on offer.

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
        self.chooser.offer({name: units.heading(name).capitalize() for name in names})
        set_visible(self.chooser, len(names) > 1)
        name = self.chooser.value
        table, _ = self._pane(name)
        self._left.children = [self.chooser, table]
        table.look = self.state.look()
        selection = self.state.selection if self._is_main(name) else None
        rows = self.state.table(name)
        empty = "The workload calls none of them." if "calls" in rows else f"This file has no {units.heading(name)}."
        table.show(rows, with_calls(document.brief_columns(name), rows), selection=selection, empty=empty)
        self._show_side()

    def select(self) -> None:
        if self._is_main(self.chooser.value):
            self._pane(self.chooser.value)[0].select(self.state.selection)
            self._show_side()

    def reveal(self, table: str, row_id: int) -> None:
        self.chooser.choose(table)
        self._pane(table)[0].select([row_id])
        self._picked(table, [row_id])

    def _show_side(self) -> None:
        table, detail = self._pane(self.chooser.value)
        in_git = self._is_main(self.chooser.value) and self.state.verbs.has_history(self.state.document)
        card = self._history if in_git and self.side.value == "History" else detail
        self._right.children = [self.side, card] if in_git else [card]
        card.show(table.selected_rows)

    def _is_main(self, name: str) -> bool:
        return bool(name == self.state.document.table_names[0])

    def _pane(self, name: str) -> tuple[DataTable, Detail]:
        if name not in self._panes:
            picked = self.state.guard(lambda ids: self._picked(name, ids))
            table = DataTable(units.heading(name).capitalize(), picked)
            self._panes[name] = table, self._detail_makers.get(name, Detail)(self.state)
        return self._panes[name]

    def _picked(self, name: str, ids: list[int]) -> None:
        if self._is_main(name):
            self.state.select(ids)
        else:
            self._show_side()
