"""The open runs as a series."""

import polars as pl

from workbench.formats.hipdnn.plots.history import plot_history
from workbench.stats import history
from workbench.views.base import View
from workbench.views.parts import markup
from workbench.views.parts.layout import column, split
from workbench.views.parts.plot import Plot
from workbench.views.parts.table import DataTable
from workbench.views.state import State

_CAPTION = "Runs in the order opened. Select entries to add their lines. ★ marks changes of winner."


class HistoryView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.plot = Plot("History")
        self.table = DataTable("Entries across runs", state.guard(state.select))
        self.children = [split(column(self.plot, markup.Html(markup.hint(_CAPTION))), column(self.table))]

    def refresh(self) -> None:
        state = self.state
        files = [file for file in state.files if file.document.kind == state.document.kind]
        labels = {position: file.label for position, file in enumerate(files) if file.label}
        run = pl.col("run_index").replace_strict(labels, default=pl.col("run")) if labels else pl.col("run")
        self._entries = history.per_entry(state.verbs.scan([file.document for file in files]).with_columns(run=run))
        self._runs = history.per_run(self._entries)
        switches = self._entries.group_by("problem").agg(new_winners=pl.sum("new_winner"))
        rows = state.document.table().join(switches, on="problem", how="left", maintain_order="left")
        self.table.look = state.look()
        self.table.show(rows, ["problem", "new_winners"])
        self.select()

    def select(self) -> None:
        self.table.select(self.state.selection)
        chosen = self._entries.join(self.table.selected_rows.head(10), on="problem", how="semi", maintain_order="left")
        self.plot.show(plot_history(self._runs, chosen, self.state.palette))
