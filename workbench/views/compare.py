"""The baseline against the current document."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from workbench.core import units
from workbench.views.base import Cards, Detail, Invitation, Tab, View
from workbench.views.charts import ChartPane
from workbench.views.groups import GROUPS, list_grouped_ids, show_groups
from workbench.views.impact import ImpactView
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import add_classes, split
from workbench.views.parts.table import DataTable, table_pane
from workbench.views.runs import RunsCard
from workbench.views.side_pane import SidePane, list_entry_cards
from workbench.views.state import State

_NOTABLE, _ALL = "notable rows", "all rows"
#: These come last, since they are the first to go under a row.
_IN_WORDS = ("verdict", "change", "what_changed")
#: A report has room for these.
_IN_DETAILS = ("before_tile", "after_tile", "before_perf", "after_perf")


class DiffCharts(Detail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        add_classes(self, "wb-frameless")
        self.pane = ChartPane(state, compact=True)
        self._drawn: object = None
        self.children = [self.pane]

    def show(self, rows: pl.DataFrame) -> None:
        if (diff := self.state.diff) is self._drawn:
            self.pane.plot.select(self.state.selection)
        else:
            self.pane.show(self.state.list_charts(diff), diff.table())
            self._drawn = diff


class CompareView(View):
    """The diff's tables on the left. On the right its charts, the selected row, or the two runs.

    `detail` is the card for rows of the diff's main table. `details_first` suits a diff that is read
    row by row rather than from a chart.
    """

    def __init__(
        self, state: State, detail: Callable[[State], Detail] = Detail, *, details_first: bool = False
    ) -> None:
        super().__init__(state)
        self._detail, self._details_first = detail, details_first
        self._has_charts = False
        self.rows = Choice("Rows", state.guard(lambda _: self._show_table()), look="bare-menu")
        self.table = DataTable("Changes", state.guard(self._on_pick), on_activate=state.guard(self._open_group))
        self.side = SidePane(state)
        self.children = [split(table_pane(self.table, self.rows), self.side)]

    def refresh(self) -> None:
        diff = self.state.diff
        extra = {
            name: units.format_heading(name).capitalize() for name in diff.table_names[1:] if diff.table(name).height
        }
        self.rows.offer({_NOTABLE: "Changes", GROUPS: GROUPS, _ALL: "All", **extra})
        self._has_charts = bool(self.state.list_charts(diff))
        self._show_table()
        if self.side.chooser.value == "Details" and self._on_main_table and not self.table.selection:
            self.table.select_first()
            self.state.select(self.table.selection)
            self._show_side()

    def select(self) -> None:
        if self._on_main_table:
            self.table.select(self.state.selection)
        if self._on_main_table or self.rows.value == GROUPS:
            self._show_side()

    @property
    def _on_main_table(self) -> bool:
        return self.rows.value in (_NOTABLE, _ALL)

    def _show_table(self) -> None:
        diff = self.state.diff
        look = self.state.look()
        # Most rows keep their kernel, and saying so in each would hide those that do not.
        self.table.look = replace(look, texts={**look.texts, "change": lambda change: change.replace("unchanged", "")})
        if self._on_main_table:
            frame = diff.changes() if self.rows.value == _NOTABLE else diff.table()
            brief = [name for name in diff.brief_columns() if name not in _IN_DETAILS]
            columns = [*(name for name in brief if name not in _IN_WORDS), *(n for n in _IN_WORDS if n in brief)]
            empty = "Nothing changed. Choose All in the menu to see every row."
            self.table.show(frame, columns, selection=self.state.selection, empty=empty)
        elif self.rows.value == GROUPS:
            show_groups(self.table, diff)
        else:
            self.table.show(diff.table(self.rows.value), diff.brief_columns(self.rows.value), selection=())
        self._show_side()

    def _show_side(self) -> None:
        if not self._on_main_table and self.rows.value != GROUPS:
            self.side.show({"Details": Detail, "Runs": RunsCard}, self.table.selected_rows)
            return
        charts: Cards = {"Charts": DiffCharts} if self._has_charts else {}
        details = {"Details": self._detail}
        cards = {**details, **charts} if self._details_first else {**charts, **details}
        rows = self.state.diff.table().filter(pl.col("id").is_in(self.state.selection))
        self.side.show({**cards, **list_entry_cards(self.state), "Runs": RunsCard}, rows)

    def _open_group(self, _: int) -> None:
        if self.rows.value == GROUPS:
            self.rows.choose(_NOTABLE)

    def _on_pick(self, ids: list[int]) -> None:
        if self._on_main_table:
            self.state.select(ids)
        elif self.rows.value == GROUPS:
            self.state.select(list_grouped_ids(self.table))
        else:
            self._show_side()


def make_compare_tab(build: Callable[[State], View] = CompareView) -> Tab:
    """Make the Compare tab. Under a workload it shows what the change does to that."""

    def pick_other_view(state: State) -> Callable[[State], View] | None:
        return _ask_for_baseline if not state.baseline else ImpactView if state.coverage else None

    return Tab("Compare", build, pick_other_view, lambda state: state.baseline)


def _ask_for_baseline(state: State) -> View:
    advice = "Choose an earlier run of this kind to see what changed, and whether it is real."
    return Invitation(state, "Nothing to compare with", advice)
