"""The baseline against the current document, for what a workload calls."""

from workbench.core import units
from workbench.plots.workload import list_impact_charts
from workbench.views.base import View
from workbench.views.charts import ChartPane
from workbench.views.gate import render_gate_pill
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import column, split
from workbench.views.parts.table import DataTable, table_pane
from workbench.views.state import State


class ImpactView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.rows = Choice("Rows", state.guard(lambda _: self.refresh()), ["Changes", "All"], look="bare-menu")
        self.table = DataTable("Changes", state.guard(self._explain))
        self.charts = ChartPane(state, on_select=self._on_pick)
        self._detail = markup.Html()
        self._gate = markup.Html()
        self.children = [
            split(column(table_pane(self.table, self.rows), self._detail), column(self._gate, self.charts))
        ]

    def refresh(self) -> None:
        impact = self.state.impact
        self.table.look = self.state.look()
        self._gate.show(render_gate_pill(impact, "this change"))
        columns = [name for name in ("problem", "calls", "after_ms", "ratio") if name in impact.brief_columns()]
        empty = "Nothing that the workload calls has changed. Choose All in the menu to see each problem."
        rows = impact.changes() if self.rows.value == "Changes" else impact.table()
        self.table.show(rows, [*columns, "verdict", "change", "what_changed"], selection=(), empty=empty)
        self.table.select_first()
        self.charts.show(list_impact_charts(impact.table(), self.table.look.label_problem), impact.table())
        self._explain([])

    def _on_pick(self, ids: list[int]) -> None:
        if not self.state.impact.changes()["id"].is_in(ids).any():
            self.rows.choose("All")
        self.table.select(ids)
        self._explain(ids)

    def _explain(self, ids: list[int]) -> None:
        self.charts.plot.select(ids)
        self._detail.show(*map(_describe_row, self.table.selected_rows.head(1).iter_rows(named=True)))


def _describe_row(row: dict[str, str]) -> object:
    def describe_side(name: str) -> str:
        answer = filter(None, (row[f"{name}_outcome"] or "by GPU", row[f"{name}_kernel"]))
        return f"{name.capitalize()}: {', '.join(answer)}"

    return markup.hint(units.shorten(f"{describe_side('before')}. {describe_side('after')}.", 260), " ", row["reason"])
