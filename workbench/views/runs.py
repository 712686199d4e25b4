"""The two sides of a comparison: their labels, the small print, and the gate."""

import ipywidgets

from workbench.diffs.reports import build_diff_report
from workbench.report.html import write_page
from workbench.views.gate import render_gate_callout
from workbench.views.parts import markup
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, row
from workbench.views.state import State


class RunsCard(ipywidgets.Box):
    def __init__(self, state: State) -> None:
        super().__init__()
        add_classes(self, "wb-column wb-card wb-grow")
        self._state = state
        relabel = state.guard(self._relabel)
        self.before = Field("Label for before", relabel, placeholder="GPU, driver or commit")
        self.after = Field("Label for after", relabel, placeholder="GPU, driver or commit")
        self._text = markup.Html()
        report = button("Download report", state.guard(self._download), tooltip="One HTML file with the plots")
        self.children = [self._text, self.before, self.after, row(button("Set labels", relabel), report)]

    def show(self) -> None:
        state = self._state
        self.before.value, self.after.value = state.baseline.label if state.baseline else "", state.file.label
        self._text.show(render_gate_callout(state.diff), *map(markup.hint, state.diff.summary().notes))

    def _relabel(self) -> None:
        state = self._state
        if state.baseline:
            state.baseline.label, state.file.label = self.before.value.strip(), self.after.value.strip()
            state.publish("document")

    def _download(self) -> None:
        state = self._state
        state.download(
            "diff.html", write_page(build_diff_report(state.diff, gate=True), state.list_charts(state.diff)).encode()
        )
