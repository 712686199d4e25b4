"""From a chart of all routines down to one routine's classes, and to a class's tests."""

import polars as pl

from workbench.formats.rocsparse.document import SparseReport
from workbench.formats.rocsparse.model import STATUSES
from workbench.formats.rocsparse.plots.statuses import sort_worst_first
from workbench.formats.rocsparse.views.details import LOOK, ResultDetail
from workbench.views.base import View
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import column, set_visible, split
from workbench.views.parts.plot import Plot
from workbench.views.parts.table import DataTable
from workbench.views.state import State

_TEST = "Test"


class OverviewView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        guard = state.guard
        self.chart = Choice("Chart", guard(lambda _: self._draw()))
        self.plot = Plot("Routines", guard(self._on_bar_pick))
        self.routine = Choice("Routine", guard(lambda _: self._show_routine()), look="menu")
        self.classes = DataTable("Classes", guard(lambda _: self._show_tests()), look=LOOK)
        self.tests = DataTable("Tests", guard(self._on_test_pick), look=LOOK)
        self._card = ResultDetail(state)
        self._content = split(
            column(self.chart, self.plot, self._card), column(self.routine, self.classes, self.tests), "wb-halves"
        )
        self._nothing = markup.Html(markup.empty_state("No test ran", "Check the run's --gtest_filter."))

    def refresh(self) -> None:
        document = self.state.get_document(SparseReport)
        routines = sort_worst_first(document.table("routines"))
        self.children = [self._content if routines.height else self._nothing]
        self._charts = {chart.name: chart for chart in self.state.list_charts(document)}
        self.chart.offer([*self._charts, *([_TEST] if document.level != 2 else [])])
        self.routine.offer({name: f"{name} ({status})" for name, status in routines["routine", "worst_status"].rows()})
        set_visible(self.tests, document.level != 2)
        self._show_routine()
        self.select()

    def select(self) -> None:
        """Bring a test that was selected elsewhere into view."""
        selected = self.state.document.table().filter(pl.col("id").is_in(self.state.selection))
        if selected.height == 1 and selected["id"][0] not in self._listed:
            self.routine.value, self.chart.value = selected["routine"][0], _TEST
            self._show_routine()
        self.tests.select(self.state.selection)
        self._card.show(self.tests.selected_rows)

    def _on_bar_pick(self, ids: list[int]) -> None:
        if ids:
            self.routine.choose(self.state.document.table("routines").filter(id=ids[0])["routine"][0])

    def _on_test_pick(self, ids: list[int]) -> None:
        self.state.select(ids)
        self.chart.choose(_TEST)

    def _draw(self) -> None:
        chart = self._charts.get(self.chart.value)
        for widget, visible in ((self.plot, chart), (self._card, not chart)):
            set_visible(widget, visible)
        if chart:
            advice = "" if chart.variant_label else " Click a bar to open its routine."
            routines = self.state.document.table("routines")
            self.plot.show(chart.draw(self.routine.value), routines, title=chart.title, caption=chart.caption + advice)

    def _show_routine(self) -> None:
        classes = _sort_by_status(
            self.state.document.table("classes").filter(routine=self.routine.value), "worst_status"
        )
        self.classes.show(classes, ["arguments", "worst_status", "num_tests"], selection=())
        self._draw()
        self._show_tests()

    def _show_tests(self) -> None:
        tests = self.state.document.table().filter(routine=self.routine.value)
        if (classes := self.classes.selected_rows).height:
            tests = tests.filter(pl.col("class_id").is_in(classes["id"].implode()))
        if self.state.baseline and "before_hash" in (diff := self.state.diff).table().columns:
            tests = tests.join(
                diff.table().select("id", "outcome", "what_changed"), on="id", how="left", maintain_order="left"
            )
        self._listed = tests["id"]
        empty = "No test had these arguments."
        self.tests.show(
            _sort_by_status(tests, "status"),
            ["problem", "status", "outcome"],
            selection=self.state.selection,
            empty=empty,
        )
        self._card.show(self.tests.selected_rows)


def _sort_by_status(rows: pl.DataFrame, status: str) -> pl.DataFrame:
    return rows.sort(pl.col(status).cast(pl.Enum(STATUSES)), maintain_order=True)
