"""One way of exploring: its controls, the rows of its table, and its plot."""

from collections.abc import Callable, Sequence

import ipywidgets
import polars as pl

from workbench.analysis.exploration import Exploration
from workbench.plots.explore.scales import Words
from workbench.views.parts.plot import Plot
from workbench.views.parts.table import DataTable
from workbench.views.state import State


class Stage:
    """What the modes share. `on_pick` gets the rows picked in a plot, and `refresh` shows the mode again."""

    def __init__(
        self, state: State, table: DataTable, on_pick: Callable[[list[int]], None], refresh: Callable[[], None]
    ) -> None:
        self.state, self.table, self.on_pick, self.refresh = state, table, on_pick, refresh
        self._explorations: dict[bool, Exploration] = {}

    def explore(self, *, diff: bool = False) -> Exploration:
        """Give the exploration of the document or of the diff, which lasts until that changes."""
        subject = self.state.diff if diff else self.state.document
        if diff not in self._explorations or self._explorations[diff].subject is not subject:
            self._explorations[diff] = Exploration(subject)
        return self._explorations[diff]

    def list_entries(self) -> pl.DataFrame:
        exploration = self.explore()
        return self.state.filter_by_workload(exploration.main_name, exploration.table())

    def keep_shown(self, rows: pl.DataFrame) -> tuple[pl.DataFrame, str]:
        """Give the rows that pass the table's filter, and a note that says what narrows them."""
        note = "Only what the workload calls." if self.state.coverage else ""
        if (ids := self.table.shown_ids) is None:
            return rows, note
        return rows.filter(
            pl.col("id").is_in(ids.implode())
        ), f"{note} Only {len(ids):,} of {rows.height:,} rows: {self.table.query}.".strip()

    @property
    def words(self) -> Words:
        return Words(self.table.look.write_heading, self.table.look.write_text)


class Mode:
    #: Whether the rows are about problems, so that the selection is shared and the filter narrows the plot.
    has_problems = True

    def __init__(self, stage: Stage) -> None:
        self.stage, self.state = stage, stage.state
        self.controls: Sequence[ipywidgets.Widget] = ()
        #: The document's table whose ids the rows have.
        self.table_name = ""
        self.plot = Plot("Plot", self.state.guard(stage.on_pick))
        self.body: ipywidgets.Widget = self.plot

    def list_rows(self) -> tuple[pl.DataFrame, Sequence[str]]:
        """Bring the controls up to date, and give the table's rows with the columns to show."""
        raise NotImplementedError

    def draw(self) -> None:
        raise NotImplementedError

    def follow_selection(self) -> None:
        self.plot.select(self.stage.table.selection)
