"""The two sides of a comparison: the gate, its threshold, the small print, and their labels."""

import ipywidgets
import polars as pl

from workbench.diffs.reports import build_diff_report
from workbench.report.html import write_page
from workbench.views.base import Detail
from workbench.views.gate import render_gate_callout
from workbench.views.parts import markup
from workbench.views.parts.field import Field
from workbench.views.parts.layout import button, row, set_visible
from workbench.views.state import State


class RunsCard(Detail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        relabel = state.guard(self._relabel)
        self.before = Field("Label for before", relabel, placeholder="GPU, driver or commit")
        self.after = Field("Label for after", relabel, placeholder="GPU, driver or commit")
        self.threshold = ipywidgets.IntSlider(
            round(state.threshold * 100), min=1, max=50, description="Threshold %", continuous_update=False
        )
        self.threshold.observe(state.guard(self._set_threshold), "value")
        report = button("Download report", state.guard(self._download), tooltip="One HTML file with the plots")
        self.children = [self.text, self.threshold, self.before, self.after, row(button("Set labels", relabel), report)]

    def show(self, rows: pl.DataFrame) -> None:
        state = self.state
        set_visible(self.threshold, {"verdict", "as_recorded"} & set(state.diff.table().columns))
        self.before.value, self.after.value = state.baseline.label if state.baseline else "", state.file.label
        self.text.show(render_gate_callout(state.diff), *map(markup.hint, state.diff.summary().notes))

    def _set_threshold(self, _change: object) -> None:
        if self.threshold.value != round(self.state.threshold * 100):
            self.state.threshold = self.threshold.value / 100
            self.state.publish("document")

    def _relabel(self) -> None:
        state = self.state
        if state.baseline:
            state.baseline.label, state.file.label = self.before.value.strip(), self.after.value.strip()
            state.publish("document")

    def _download(self) -> None:
        state = self.state
        state.download(
            "diff.html", write_page(build_diff_report(state.diff, gate=True), state.list_charts(state.diff)).encode()
        )
