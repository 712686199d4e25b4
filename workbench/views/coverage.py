"""How the document answers each of a list of problems."""

import os

from workbench.core.coverage import Covers
from workbench.core.tabular import Tabular
from workbench.views.base import View
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.field import Field
from workbench.views.parts.layout import button, column, set_visible, split
from workbench.views.parts.table import DataTable
from workbench.views.state import State


class CoverageView(View):
    """For a document that has `coverage`. `example` and `advice` show how its list is written."""

    def __init__(self, state: State, example: str, advice: str) -> None:
        super().__init__(state)
        run = state.guard(self.refresh)
        self._coverage: Tabular | None = None
        self.problems = Field("Problems", run, placeholder=example, lines=6)
        self.which = Choice("Table", state.guard(lambda _: self._show()))
        self.table = DataTable("Coverage", state.guard(lambda _: self._explain()))
        self._summary, self._reason = markup.Html(), markup.Html()
        self._empty = markup.Html(
            markup.empty_state("No problems listed", "List those of a model, to see which are tuned.")
        )
        check = button("Check coverage", run, classes="wb-primary")
        card = column(
            self.problems, markup.Html(markup.hint(advice)), check, self._summary, self._reason, classes="wb-card"
        )
        self.children = [split(column(self._empty, self.which, self.table), card)]

    def refresh(self) -> None:
        # Cleared first, so that a list with a mistake is not shown with the last one's answer.
        self._coverage = None
        self._show()
        if (text := self.problems.value.strip()) and isinstance(self.state.document, Covers):
            path = self.state.beside_the_file(text)
            self._coverage = self.state.document.coverage(path if os.path.lexists(path) else text)
            self._show()

    def _show(self) -> None:
        coverage = self._coverage
        set_visible(self._empty, not coverage)
        set_visible(self.table, coverage)
        set_visible(self.which, coverage and len(coverage.table_names) > 1)
        self._summary.show()
        self._reason.show()
        if coverage is None:
            return
        self.which.offer({name: name.capitalize() for name in coverage.table_names})
        summary, name = coverage.summary(), self.which.value
        figures = markup.facts((figure.label, figure.value) for figure in summary.figures)
        self._summary.show(markup.heading(summary.sentence), figures, *map(markup.hint, summary.notes))
        self.table.look = self.state.look()
        table, below = coverage.table(name), ("name", "engine")
        columns = [column for column in coverage.brief_columns(name) if column not in below]
        self.table.show(table, columns, selection=(), subtitle=below)

    def _explain(self) -> None:
        reasons = self.table.selected_rows.get_column("reason", default=())
        self._reason.show(*(markup.callout("plain", reason) for reason in reasons[:1]))
