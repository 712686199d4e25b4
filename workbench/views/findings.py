"""What `check()` found, with the remedy for the selected finding."""

import polars as pl

from workbench.core.findings import Findings
from workbench.views.base import View
from workbench.views.parts import markup
from workbench.views.parts.layout import button, column, row, set_visible, split
from workbench.views.parts.look import TONES
from workbench.views.parts.table import DataTable
from workbench.views.state import State


class FindingsView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._findings = Findings()
        self._chosen = 0
        show_row = state.guard(self._show_row)
        self.table = DataTable("Findings", state.guard(self._on_pick), on_activate=lambda _: show_row())
        self._text = markup.Html()
        self._fix = button("", state.guard(self._mend), classes="wb-primary")
        self._go = button("Show the row", show_row)
        self._content = split(column(self.table), column(self._text, row(self._fix, self._go), classes="wb-card"))
        self._clean = markup.Html(markup.empty_state("No findings", "Every check passed on this file."))

    def refresh(self) -> None:
        self._findings = self.state.document.check()
        self.children = [self._content if self._findings else self._clean]
        if self._findings:
            frame = self._findings.table().with_columns(id=pl.int_range(pl.len()))
            self.table.show(frame, ["severity", "code", "where", "message"], selection=())
            self.table.select_first()
            self._chosen = 0
            self._on_pick(self.table.selection)

    def _on_pick(self, ids: list[int]) -> None:
        self._chosen = ids[0] if ids else self._chosen
        finding = self._findings[self._chosen]
        severity = markup.pill(finding.severity, TONES["severity"][finding.severity])
        self._text.show(
            markup.tag("div", "", severity, " ", markup.mono(finding.code)),
            markup.heading(finding.where),
            markup.tag("div", "", finding.message),
            markup.heading("What to do"),
            markup.tag("div", "", finding.remedy),
        )
        self._fix.description = (finding.fix or "").capitalize()
        set_visible(self._fix, finding.fix)
        set_visible(self._go, finding.row_id is not None)

    def _mend(self) -> None:
        if fix := self._findings[self._chosen].fix:
            self.state.edit(getattr(self.state.document, fix)())

    def _show_row(self) -> None:
        if (row_id := self._findings[self._chosen].row_id) is not None:
            self.state.show_row(row_id)
