"""One way of exploring: its controls, the rows of its table, and its plot."""

from collections.abc import Callable, Sequence

import ipywidgets
import polars as pl

from workbench.analysis.exploration import Exploration
from workbench.model.speed_limits import Hardware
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
        #: The GPU that the roofline's menu names holds for every mode.
        self.hardware = Hardware()
        self._explorations: dict[bool, Exploration] = {}

    def explore(self, *, diff: bool = False) -> Exploration:
        """Give the exploration of the document or of the diff, which lasts until that changes."""
        subject = self.state.diff if diff else self.state.document
        if (
            not (known := self._explorations.get(diff))
            or known.subject is not subject
            or known.hardware != self.hardware
        ):
            self._explorations[diff] = Exploration(subject, self.hardware)
        return self._explorations[diff]

    def list_entries(self) -> pl.DataFrame:
        exploration = self.explore()
        return self.state.filter_by_workload(exploration.main_name, exploration.table())

    def keep_shown(self, rows: pl.DataFrame, *, is_diff: bool = False) -> tuple[pl.DataFrame, str]:
        """Give the rows that pass the table's filter, and a note that says whose they are and what narrows them."""
        state = self.state
        names = [state.name_file(file) for file in (state.baseline, state.file) if file] if state.baseline else []
        note = f"{' to '.join(names) if is_diff else names[-1]}." if names else ""
        note = f"{note} Only what the workload calls.".strip() if state.coverage else note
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
