"""The charts that have a name and fixed axes."""

from collections.abc import Sequence

import polars as pl

from workbench.analysis.charts import EFFECTS, PARAMETERS, SharedCharts
from workbench.plots.theme import draw_message
from workbench.views.charts import ChartPane
from workbench.views.explore.mode import Mode, Stage


class NamedMode(Mode):
    """The filter narrows these charts. Those of parameters are about the selected rows, while there are any."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._pane = ChartPane(
            self.state, compact=True, on_select=stage.on_pick, get_selection=lambda: stage.table.selection
        )
        self.plot, self.body = self._pane.plot, self._pane
        self._rows = pl.DataFrame()
        self._drawn_for: list[int] = []

    def list_rows(self) -> tuple[pl.DataFrame, Sequence[str]]:
        self.table_name, self._rows = str(self.state.document.entries_name), self.stage.list_entries()
        return self._rows, ["problem", "tile" if "tile" in self._rows else "kernel", "time_ms"]

    def draw(self) -> None:
        state, document = self.state, self.state.document
        rows, note = self.stage.keep_shown(self._rows)
        is_narrowed = rows.height < document.entries.height
        self._drawn_for = self.stage.table.selection
        charts = document.list_charts(state.palette, rows["id"] if is_narrowed else None) if rows.height else []
        if self._drawn_for:
            selected = SharedCharts(document, state.palette, pl.Series(self._drawn_for)).list_charts()
            own = {chart.name: chart for chart in selected if chart.name in (PARAMETERS, EFFECTS)}
            charts = [own.get(chart.name, chart) for chart in charts]
        if self._rows.height and not rows.height:
            self.plot.show(draw_message("No row passes the filter."))
            return
        self._pane.show([chart for chart in charts if chart.place == "menu"], rows, note)

    def follow_selection(self) -> None:
        if self.stage.table.selection == self._drawn_for:
            super().follow_selection()
        else:
            self.draw()
