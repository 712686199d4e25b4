"""The M by N grid, with its choice of K and batch."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import ipywidgets
import polars as pl

from workbench.core.units import count
from workbench.formats.tensile.plots.charts import GRID_TITLE
from workbench.formats.tensile.plots.grid import Question, Slice, count_changes_by_slice, list_slices, plot_grid
from workbench.problems.gemm import DIMENSIONS
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import add_classes, row
from workbench.views.parts.plot import Plot
from workbench.views.parts.table import DataTable
from workbench.views.state import State


def show_beside_grid(state: State, table: DataTable, sizes: pl.DataFrame, selection: Sequence[int]) -> None:
    table.look = replace(state.look(), headings={"solution": "#"})
    columns = [*DIMENSIONS, "calls" if "calls" in sizes else "solution", "tile"]
    table.show(sizes, columns, selection=selection, empty="There is no table of sizes here.")


class GridPane(ipywidgets.Box):
    """A grid that turns to the K and batch of a selection that it does not show. `controls` go before its own menu."""

    def __init__(
        self,
        state: State,
        on_select: Callable[[list[int]], None] | None = None,
        *controls: ipywidgets.Widget,
    ) -> None:
        super().__init__()
        add_classes(self, "wb-column wb-holds-plot")
        self._sizes = pl.DataFrame()
        self._slices: dict[str, Slice] = {}
        self._selection: Sequence[int] = ()
        self._asked: Question | None = None
        self._changes: pl.DataFrame | None = None
        self.at = Choice("At", state.guard(lambda _: self._draw()), look="menu")
        self.plot = Plot(GRID_TITLE, on_select and state.guard(on_select))
        self.children = [row(*controls, self.at), self.plot]

    def show(
        self,
        sizes: pl.DataFrame,
        selection: Sequence[int] = (),
        asked: Question | None = None,
        *,
        keep_place: bool = False,
        changes: pl.DataFrame | None = None,
    ) -> None:
        """Show the rows of one table. `keep_place` stays at the same K and batch, if they still have it."""
        self._sizes, self._slices, self._selection, self._asked = sizes, list_slices(sizes, changes), selection, asked
        self._changes = changes
        changed = {} if changes is None else count_changes_by_slice(changes)
        labels = {at: f"{at} ({count(changed[at], 'change')})" if at in changed else at for at in self._slices}
        self.at.offer(labels, None if keep_place else "")
        self._turn_to_selection()
        self._draw()

    def select(self, selection: Sequence[int]) -> None:
        self._selection = selection
        if self._turn_to_selection():
            self._draw()
        else:
            self.plot.select(selection)

    def _turn_to_selection(self) -> bool:
        wanted = [self._asked.row_id] if self._asked and self._asked.row_id is not None else self._selection
        rows = self._sizes.filter(pl.col("id").is_in(wanted))
        if rows.is_empty() and self._changes is not None:
            rows = self._changes.filter(pl.col("id").is_in(wanted))
        if rows.is_empty() or not self._slices[self.at.value].select_from(rows).is_empty():
            return False
        place = str(Slice(rows["k"][0], rows["batch"][0]))
        self.at.value = place if place in self._slices else str(Slice())
        return True

    def _draw(self) -> None:
        k, batch = self._slices[self.at.value]
        figure = plot_grid(self._sizes, k=k, batch=batch, asked=self._asked, changes=self._changes)
        self.plot.show(figure, self._sizes, self._selection)
