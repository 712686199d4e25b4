"""How each solver fares, on all problems or on those of one direction, type and layout."""

import polars as pl

from workbench.formats.miopen.document import FindDb
from workbench.formats.miopen.keys import FACETS
from workbench.formats.miopen.plots.charts import list_solver_charts
from workbench.problems.convolution import DIRECTIONS
from workbench.views.base import View
from workbench.views.charts import ChartPane
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import column, row, split
from workbench.views.parts.table import DataTable
from workbench.views.state import State

_COLUMNS = ("engine", "wins", "median_slowdown")


class SolversView(View):
    """The solvers' table and plots. Selecting solvers draws only those, and a point or a bar selects its entries."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        narrow = state.guard(lambda _: self._narrow())
        labels = zip(FACETS, ("Direction", "Type", "Layout"), strict=True)
        self.facets = {name: Choice(label, narrow, look="menu") for name, label in labels}
        self.pane = ChartPane(state)
        self.table = DataTable("Solvers", state.guard(lambda _: self._draw()))
        self.children = [row(*self.facets.values()), split(column(self.pane), column(self.table))]

    def refresh(self) -> None:
        entries = self.state.table()
        for name, menu in self.facets.items():
            values = entries[name].unique().drop_nulls().sort()
            menu.offer({"": "all", **{value: DIRECTIONS.get(value, value) for value in values}})
        self._narrow()

    def select(self) -> None:
        self.pane.plot.select(self.state.selection)

    @property
    def _chosen(self) -> dict[str, str]:
        return {name: menu.value for name, menu in self.facets.items() if menu.value}

    def _narrow(self) -> None:
        db = self.state.get_plotted(FindDb)
        self.table.look = self.state.look()
        solvers = db.solvers(**self._chosen) if self._chosen else db.table("solvers")
        self.table.show(solvers, _COLUMNS, empty="No entry has this direction, type and layout.")
        self._draw()

    def _draw(self) -> None:
        db, chosen, only = self.state.get_plotted(FindDb), self._chosen, tuple(self.table.selected_rows["engine"])
        entries = db.table().select("id", "problem", "winner", *chosen)
        charts = list_solver_charts(lambda _: db.filter_candidates(**chosen), self.state.palette, only)
        self.pane.show(charts, entries.filter(*(pl.col(name) == value for name, value in chosen.items())))
