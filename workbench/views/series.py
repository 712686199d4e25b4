"""The open runs, or the commits of the one open file, as a series."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.summary import Tone
from workbench.diffs.reports import build_series_report
from workbench.plots.timed.series import plot_line, plot_runs
from workbench.report.html import write_page
from workbench.views.base import Invitation, Tab, View
from workbench.views.gate import render_gate_pill
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import add_classes, button, column, row, set_visible, split
from workbench.views.parts.plot import Plot
from workbench.views.parts.table import DataTable, table_pane
from workbench.views.state import State

_ALL, _ONE = "All problems", "The selected one"
_TONES: dict[str, Tone] = {"step": "warn", "creep": "warn", "flips": "warn", "tie": "plain"}
_COLUMNS = {
    "events": ["problem", "ratio", "kind", "since", "what_changed"],
    "problems": ["problem", "ratio", "noise_share"],
    "runs": ["run", "ratio", "note"],
    "missing": ["problem", "state", "run"],
}


class SeriesView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        guard = state.guard
        self.which = Choice("Table", guard(lambda _: self._show_table()), look="bare-menu")
        self.chart = Choice("Chart", guard(lambda _: self._draw()), [_ALL, _ONE])
        self.table = DataTable("Across runs", guard(lambda _: self._on_choose(_ONE)))
        self.picture, self.line = (
            Plot("How each problem's time moved from run to run", guard(self._on_pick)),
            Plot("The time in each run, and the level that it held"),
        )
        self._names = pl.DataFrame()
        self._gate, self._reason = add_classes(markup.Html(), "wb-grow"), markup.Html()
        report = button("Download report", guard(self._download), tooltip="One HTML file with the plots")
        left = column(table_pane(self.table, self.which), row(self._gate, report), self._reason)
        self._content = [split(left, column(self.chart, self.picture, self.line), "wb-halves")]

    def refresh(self) -> None:
        try:
            series, look = self.state.series, self.state.look()
        except WorkbenchError as error:
            self.children = [Invitation(self.state, "Too few runs", str(error))]
            return
        self.children = self._content
        self.which.offer(
            {name: name.capitalize() for name in _COLUMNS if name != "missing" or series.table(name).height}
        )
        self.table.look = replace(look, tones={"kind": _TONES}, headings={**look.headings, "noise_share": "noise"})
        everything = pl.concat([series.table(name).select("problem") for name in ("events", "problems")]).unique(
            maintain_order=True
        )
        self._names = everything.with_columns(id=pl.int_range(pl.len()))
        self.picture.show(plot_runs(series, series.slots, beside_a_table=True), self._names)
        self._gate.show(render_gate_pill(series, "last run"))
        self._show_table()

    def _show_table(self) -> None:
        rows, columns = self.state.series.table(self.which.value), _COLUMNS[self.which.value]
        if "event" in rows:
            kind = pl.when("tie").then(pl.lit("tie")).otherwise("event")
            rows = rows.with_columns(kind=kind, since="run")
        empty = "Every time is steady, and no choice flips."
        self.table.show(rows, columns, selection=(), empty=empty)
        self.table.select_first()
        self._draw()

    def _on_pick(self, ids: list[int]) -> None:
        picked = pl.col("problem").is_in(self._names["problem"].gather(ids).implode())
        for name in ("events", "problems"):
            if (rows := self.state.series.table(name).filter(picked)).height:
                self.which.choose(name)
                self.table.select(rows["id"].head(1))
                self._on_choose(_ALL)
                return

    def _on_choose(self, chart: str) -> None:
        """Let the other tabs follow, if the open run has this problem."""
        self.chart.choose(chart)
        rows, own = self.table.selected_rows, self.state.document.table()
        if "problem" in rows and "problem" in own:
            self.state.select(own.join(rows, on="problem", how="semi")["id"])

    def _draw(self) -> None:
        series, rows = self.state.series, self.table.selected_rows.head(1)
        chosen = rows.row(0, named=True) if rows.height else {}
        slot = chosen.get("id" if self.which.value == "problems" else "problem_id")
        set_visible(self.picture, self.chart.value == _ALL)
        set_visible(self.line, self.chart.value == _ONE)
        if self.chart.value == _ONE:
            self.line.show(plot_line(series, slot, self.state.palette))
        self.picture.select(self._names.filter(pl.col("problem") == chosen.get("problem", ""))["id"])
        if "reason" in chosen and series.about.decide_alone:
            about = [chosen["reason"], "The gate is that of the last commit's review."]
        elif "reason" in chosen:
            others = (finding.message for finding in series.about.gate_failures)
            about = [chosen["reason"], "It fails the gate." * chosen["fails_gate"], *others]
        else:
            about = [*series.gate(), *series.summary().notes[1:]]
        self._reason.show(markup.hint(" ".join(about)))

    def _download(self) -> None:
        series = self.state.series
        self.state.download(
            "series.html", write_page(build_series_report(series), self.state.list_charts(series)).encode()
        )


def _require_runs(state: State) -> Callable[[State], View] | None:
    advice = "Open a folder or a pattern of runs, three or more picked with Ctrl+click, or one file that is in git."
    return None if state.has_series else partial(Invitation, title="Too few runs", advice=advice)


HISTORY = Tab("History", SeriesView, _require_runs, lambda state: state.has_runs, "History over runs or commits…")
