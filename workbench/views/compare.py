"""The baseline against the current document."""

from collections.abc import Callable

import ipywidgets
import polars as pl

from workbench.core import units
from workbench.views.base import Detail, Invitation, View
from workbench.views.charts import ChartPane
from workbench.views.history import HistoryCard
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import column, row, set_visible, split
from workbench.views.parts.table import DataTable
from workbench.views.runs import RunsCard
from workbench.views.state import State

_NOTABLE, _ALL = "notable rows", "all rows"
_SUBTITLE = ("change", "what_changed")
# A report has room for these.
_IN_DETAILS = ("before_tile", "before_perf", "after_perf")


class CompareView(View):
    """The diff's tables on the left. On the right its charts, the selected row, or the two runs.

    `detail` is the card for rows of the diff's main table. `details_first` suits a diff that is read
    row by row rather than from a chart.
    """

    def __init__(
        self, state: State, detail: Callable[[State], Detail] = Detail, *, details_first: bool = False
    ) -> None:
        super().__init__(state)
        guard = state.guard
        self._details_first = details_first
        self.rows = Choice("Rows", guard(lambda _: self._show_table()))
        self.side = Choice("Beside the table", guard(self._choose_side))
        self.table = DataTable("Changes", guard(self._on_pick))
        self.threshold = ipywidgets.IntSlider(
            round(state.threshold * 100), min=1, max=50, description="Threshold %", continuous_update=False
        )
        self.threshold.observe(guard(self._set_threshold), "value")
        self._detail, self._plain_detail = detail(state), Detail(state)
        self._charts = ChartPane(state, compact=True)
        self._runs, self._history = RunsCard(state), HistoryCard(state)
        self._right = column()
        self._content = split(column(row(self.rows, self.threshold), self.table), self._right)
        advice = "Choose an earlier run of this kind to see what changed, and whether it is real."
        self._invitation = Invitation(state, "Nothing to compare with", advice)

    def refresh(self) -> None:
        self.children = [self._content if self.state.baseline else self._invitation]
        if not self.state.baseline:
            return
        diff = self.state.diff
        extra = {name: units.format_heading(name).capitalize() for name in diff.table_names[1:]}
        self.rows.offer({_NOTABLE: "Changes", _ALL: "All", **extra})
        self._offered = self.state.list_charts(diff)
        sides = ["Charts", "Details"] if self._offered else ["Details"]
        past = ["History"] if self.state.verbs.has_history(self.state.document) else []
        self.side.offer([*(sides[::-1] if self._details_first else sides), *past, "Runs"])
        set_visible(self.threshold, {"verdict", "as_recorded"} & set(diff.table().columns))
        self._show_table()
        self._start_on_the_worst()

    def select(self) -> None:
        if not self.state.baseline or not self._on_main_table:
            return
        self.table.select(self.state.selection)
        if self.side.value == "Charts":
            self._charts.plot.select(self.state.selection)
        else:
            self._show_side()

    @property
    def _on_main_table(self) -> bool:
        return self.rows.value in (_NOTABLE, _ALL)

    def _show_table(self) -> None:
        diff = self.state.diff
        self.table.look = self.state.look()
        if self._on_main_table:
            frame = diff.changes() if self.rows.value == _NOTABLE else diff.table()
            empty = "Nothing changed. Choose All to see every row."
            columns = [name for name in diff.brief_columns() if name not in (*_SUBTITLE, *_IN_DETAILS)]
            self.table.show(frame, columns, selection=self.state.selection, empty=empty, subtitle=_SUBTITLE)
        else:
            self.table.show(diff.table(self.rows.value), diff.brief_columns(self.rows.value), selection=())
        self._show_side()

    def _show_side(self) -> None:
        diff = self.state.diff
        pane: ipywidgets.Box
        if self.side.value == "Charts":
            pane = self._charts
            pane.show(self._offered, diff.table())
        elif self.side.value == "Runs":
            pane = self._runs
            pane.show()
        elif self._on_main_table:
            pane = self._history if self.side.value == "History" else self._detail
            pane.show(diff.table().filter(pl.col("id").is_in(self.state.selection)))
        else:
            pane = self._plain_detail
            pane.show(self.table.selected_rows)
        self._right.children = [self.side, pane]

    def _choose_side(self, _side: str) -> None:
        self._show_side()
        self._start_on_the_worst()

    def _start_on_the_worst(self) -> None:
        chosen = self.state.diff.table()["id"].is_in(self.state.selection).any()
        if self.side.value == "Details" and self.rows.value == _NOTABLE and not chosen:
            self.state.select(self.state.diff.changes()["id"].head(1))
            self.select()

    def _on_pick(self, ids: list[int]) -> None:
        if self._on_main_table:
            self.state.select(ids)
        else:
            self.side.choose("Details")

    def _set_threshold(self, _change: object) -> None:
        if self.threshold.value != round(self.state.threshold * 100):
            self.state.threshold = self.threshold.value / 100
            self.state.publish("document")
