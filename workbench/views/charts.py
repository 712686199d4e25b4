"""Charts that share a selection with a table."""

from collections.abc import Callable, Sequence

import ipywidgets
import polars as pl

from workbench.plots.chart import Chart
from workbench.views.base import View
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import add_classes, column, row, set_visible, split
from workbench.views.parts.plot import Plot
from workbench.views.parts.table import DataTable
from workbench.views.state import State
from workbench.views.workload_filter import add_calls_column


class ChartPane(ipywidgets.Box):
    """A choice of charts, and the chosen one under its caption. Only the chosen one is drawn."""

    def __init__(
        self,
        state: State,
        *,
        compact: bool = False,
        linked: bool = True,
        on_select: Callable[[list[int]], None] | None = None,
    ) -> None:
        """With `on_select`, the rows are not the document's, and have a selection of their own."""
        super().__init__()
        add_classes(self, "wb-column wb-holds-plot")
        self._state, self._is_shared = state, on_select is None
        self._charts: dict[str, Chart] = {}
        self._rows, self._lead = pl.DataFrame(), ""
        redraw = state.guard(lambda _: self._draw())
        self.chooser = Choice("Chart", redraw, look="bare-menu" if compact else "segments")
        self.variant = Choice("", redraw, look="menu")
        self.plot = Plot("Plot", state.guard(on_select or state.select) if linked else None)
        self._nothing = markup.Html(markup.empty_state("Nothing to plot", "This file has no values to draw."))
        self._controls = row(self.chooser, self.variant)
        self.children = [self._controls, self.plot, self._nothing]

    def show(self, offered: Sequence[Chart], rows: pl.DataFrame, lead: str = "") -> None:
        """Show the charts on offer. `rows` is the table that the charts link to. `lead` follows each caption."""
        self._charts, self._rows, self._lead = {chart.name: chart for chart in offered}, rows, lead
        self.chooser.offer(list(self._charts))
        set_visible(self.chooser, len(offered) > 1)
        self._draw()

    def _draw(self) -> None:
        chart = self._charts.get(self.chooser.value)
        set_visible(self.plot, chart)
        set_visible(self.variant, chart and any(chart.variants))
        set_visible(self._controls, chart and (len(self._charts) > 1 or any(chart.variants)))
        set_visible(self._nothing, not chart)
        if chart is None:
            return
        self.variant.label = chart.variant_label
        self.variant.offer(chart.variants)
        selection = self._state.selection if self._is_shared else ()
        title = f"{chart.caption} {self._lead}".strip()
        self.plot.show(chart.draw(self.variant.value), self._rows, selection, title=title)


class ChartsView(View):
    """The document's charts beside its main table, of which `columns` are shown.

    `offer` replaces the charts of the catalog.
    """

    def __init__(
        self,
        state: State,
        columns: Sequence[str] | None = None,
        offer: Callable[[State], Sequence[Chart]] = lambda state: state.list_charts(
            state.get_plotted(type(state.document))
        ),
    ) -> None:
        super().__init__(state)
        self._columns, self._offer = columns, offer
        self.pane = ChartPane(state)
        self.table = DataTable("Plotted rows", state.guard(state.select))
        self.children = [split(column(self.pane), column(self.table), "wb-plot-first")]

    def refresh(self) -> None:
        document = self.state.document
        self.table.look = self.state.look()
        columns = self._columns or document.brief_columns()
        rows = self.state.table()
        self.table.show(rows, add_calls_column(columns, rows), selection=self.state.selection)
        self.pane.show(self._offer(self.state), rows, "Only what the workload calls." if self.state.coverage else "")

    def select(self) -> None:
        self.table.select(self.state.selection)
        self.pane.plot.select(self.state.selection)


def has_charts(state: State) -> bool:
    return bool(state.list_charts(state.document))
