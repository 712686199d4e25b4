"""The candidates of one problem with their charts, and the card that removes some."""

from collections.abc import Sequence
from typing import Protocol, cast

import ipywidgets
import polars as pl

from workbench.core.units import count, format_change
from workbench.documents.document import Document
from workbench.plots.chart import Chart
from workbench.views.base import Detail
from workbench.views.charts import ChartPane
from workbench.views.parts import markup
from workbench.views.parts.layout import add_classes, button, row, set_visible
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


class DropsCandidates(Protocol):
    def remove_candidate(self, problem: pl.Series, kernel: pl.Series, /) -> Document: ...


class CandidateCard(Detail):
    """The card beside the candidates of a document that can lose some."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._rows = pl.DataFrame()
        self._remove = button("", state.guard(self._remove_rows))
        self.children = [row(self._remove), self.text]

    def show(self, rows: pl.DataFrame) -> None:
        self._rows = rows
        super().show(rows)
        set_visible(self._remove, rows.height)
        self._remove.description = self._remove.tooltip = f"Remove {count(rows.height, 'candidate')}"

    def _remove_rows(self) -> None:
        document = cast(DropsCandidates, self.state.document)
        self.state.edit(document.remove_candidate(self._rows["problem"], self._rows["kernel"]))
