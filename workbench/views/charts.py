"""Charts that share a selection with a table."""

from collections.abc import Callable, Sequence

import ipywidgets
import polars as pl

from workbench.plots.chart import Chart
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import add_classes, row, set_visible
from workbench.views.parts.plot import Plot
from workbench.views.state import State


class ChartPane(ipywidgets.Box):
    """A choice of charts, and the chosen one under its caption. Only the chosen one is drawn."""

    def __init__(
        self,
        state: State,
        *,
        compact: bool = False,
        linked: bool = True,
        on_select: Callable[[list[int]], None] | None = None,
        get_selection: Callable[[], Sequence[int]] | None = None,
    ) -> None:
        """With `on_select`, the rows are not the document's, and have a selection of their own."""
        super().__init__()
        add_classes(self, "wb-column wb-holds-plot")
        self._get_selection = get_selection or (lambda: () if on_select else state.selection)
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
        self.chooser.offer(list(self._charts), hints={chart.name: chart.title for chart in offered if len(offered) > 5})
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
        variant, caption = self.variant.value, f"{chart.caption} {self._lead}".strip()
        self.plot.show(
            chart.draw(variant), self._rows, self._get_selection(), title=chart.write_title(variant), caption=caption
        )
