"""What each of a list of problems hits."""

from pathlib import Path

from workbench.formats.hipdnn.coverage import Coverage
from workbench.formats.hipdnn.problem import EXAMPLE
from workbench.widgets.parts import markup
from workbench.widgets.parts.choice import Choice
from workbench.widgets.parts.field import Field
from workbench.widgets.parts.layout import button, column, set_visible, split
from workbench.widgets.parts.table import DataTable
from workbench.widgets.screens import look_of
from workbench.widgets.state import State
from workbench.widgets.views.base import View

_ADVICE = "One problem a line, with calls=N and # a name if you like; or the path of such a file, or of a CSV."


class CoverageView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        run = state.guard(self.refresh)
        self._coverage: Coverage | None = None
        self.problems = Field("Problems", run, placeholder=f"{EXAMPLE} calls=2  # stem", lines=6)
        self.which = Choice(
            "Table", state.guard(lambda _: self._show_table()), {"problems": "Problems", "unused": "Unused entries"}
        )
        self.table = DataTable("Coverage")
        self._summary = markup.Html()
        self._empty = markup.Html(
            markup.empty_state("No problems listed", "Paste a model's layers to see which are tuned.")
        )
        check = button("Check coverage", run, classes="wb-primary")
        card = column(self.problems, markup.Html(markup.hint(_ADVICE)), check, self._summary, classes="wb-card")
        self.children = [split(column(self._empty, self.which, self.table), card)]

    def refresh(self) -> None:
        config, text = self.state.document, self.problems.value.strip()
        self._coverage = None
        self._show_table()
        if text:
            beside = (config.path.parent if config.path else Path()) / text
            self._coverage = config.coverage(f"{text}\n" if "=" in text else text if text[0] == "~" else beside)
            self._show_table()

    def _show_table(self) -> None:
        coverage = self._coverage
        for widget, shown in ((self._empty, not coverage), (self.which, coverage), (self.table, coverage)):
            set_visible(widget, shown)
        if coverage is None:
            self._summary.show()
            return
        summary, name = coverage.summary(), self.which.value
        figures = markup.facts((figure.label, figure.value) for figure in summary.figures)
        self._summary.show(markup.heading(summary.sentence), figures, *map(markup.hint, summary.notes))
        self.table.look = look_of(self.state)
        columns = [column for column in coverage.brief_columns(name) if column not in ("engine", "shares_key")]
        self.table.show(coverage.table(name), columns, empty="Every entry is used.")
