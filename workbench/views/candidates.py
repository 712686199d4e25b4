"""Every candidate of one problem: the margin, the charts, and why some failed."""

from collections.abc import Sequence

import ipywidgets
import polars as pl

from workbench.core.units import format_change
from workbench.plots.chart import Chart
from workbench.views.charts import ChartPane
from workbench.views.parts import markup
from workbench.views.parts.layout import add_classes
from workbench.views.state import State

_MAX_FAILURES = 5


class CandidatesPane(ipywidgets.Box):
    def __init__(self, state: State) -> None:
        super().__init__()
        add_classes(self, "wb-column wb-holds-plot")
        self.charts = ChartPane(state, compact=True, linked=False)
        self._text = markup.Html()
        self.children = [self.charts, self._text]

    def show(self, ranked: pl.DataFrame, charts: Sequence[Chart], runner_up: str = "") -> None:
        """Show the candidates. `runner_up` is what to say of it where the chosen kernel may not be the fastest."""
        ran, failed = ranked.drop_nulls("time_ms"), ranked.drop_nulls("error")
        lead = "The figures are medians." if (ranked["statistic"] == "median").all() else ""
        if runner_up:
            lead += f" {runner_up}"
        elif ran.height > 1:
            lead += f" The runner-up, {ran['engine_name'][1]}, is at {format_change(ran['slowdown'][1])}."
        self.charts.show(charts, pl.DataFrame(schema={"id": pl.Int64}), lead)
        reasons = failed.select("engine_name", "error").head(_MAX_FAILURES).rows()
        self._text.show(
            *(markup.hint(markup.pill("failed", "bad"), f" {name}: {reason}") for name, reason in reasons),
            markup.hint(f"{failed.height - len(reasons)} more failed.") if failed.height > len(reasons) else "",
        )
