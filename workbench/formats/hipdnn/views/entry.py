"""The cards beside the table of entries: the selected entry's candidates, its measurement and its editor."""

from collections.abc import Iterator
from typing import Any

import ipywidgets
import polars as pl

from workbench.core.units import count, format_change, format_duration
from workbench.formats.hipdnn.document import Config
from workbench.formats.hipdnn.flaws import find_flaws
from workbench.formats.hipdnn.plots.intervals import plot_intervals
from workbench.formats.hipdnn.problem import EXAMPLE
from workbench.formats.hipdnn.problem_columns import SIZE_COLUMNS
from workbench.formats.hipdnn.views.editor import EntryEditor, edit_and_follow
from workbench.formats.hipdnn.views.tie import TieForm
from workbench.plots.timed.problem import list_problem_charts
from workbench.views.base import Cards, Detail, render_row_facts
from workbench.views.candidates import CandidatesPane
from workbench.views.parts import markup
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, column
from workbench.views.parts.plot import Plot
from workbench.views.state import State

_SHOWN_ELSEWHERE = ("index", "problem", "kernel", "engine_name", "time_ms", "measured_time_ms", "rank", "in_force")


def describe_runner_up(engine: str | None, ratio: float | None) -> str:
    """Word the best `engine` other than the entry's own, whose time is `ratio` times as long."""
    if engine is None:
        return "No other engine has a time."
    if ratio is None:
        return f"The entry's engine has no time here. The fastest is {engine}."
    ahead = " That is faster than the entry's engine." if ratio < 1 else ""
    return f"The runner-up, {engine}, is at {format_change(ratio)}.{ahead}"


class _EntryCard(Detail):
    """A card about one entry, under whatever is wrong with that entry."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.rows = pl.DataFrame()
        self._lift = button("Move above it", state.guard(self._move_above_shadower))

    def build_content(self, entry: dict[str, Any]) -> list[ipywidgets.Widget]:
        raise NotImplementedError

    def show(self, rows: pl.DataFrame) -> None:
        self.rows, config = rows, self.state.get_document(Config)
        if rows.height != 1:
            self.children = [self.text]
        if rows.is_empty():
            self.text.show(markup.empty_state("No entry selected", "Click a row, or use the arrow keys."))
        elif rows.height > 1:
            timed = rows["min_time_ms"].count()
            which = "in all" if timed == rows.height else f"in the {timed:,} with a time"
            total = f", {format_duration(float(rows['min_time_ms'].sum()))} {which}" if timed else ""
            self.text.show(markup.heading(f"{count(rows.height, 'entry')}{total}"))
        else:
            entry = rows.row(0, named=True)
            self.text.show(markup.heading(f"Entry {entry['index']}: {entry['engine']}"), *self._list_alerts(entry))
            can_lift = config.can_set_kernel and config.content.find_shadower(entry["index"]) is not None
            self.children = [self.text, *([self._lift] if can_lift else []), *self.build_content(entry)]

    def _list_alerts(self, entry: dict[str, Any]) -> Iterator[object]:
        content = self.state.get_document(Config).content
        rule = content.get_rule(entry["index"])
        if rule.faults:
            yield markup.callout("bad", f"hipDNN ignores the whole file, because {rule.faults[0]}.")
        elif found := find_flaws(rule.problem):
            yield markup.callout("bad", f"This can never match: {found[0].cause}.")
        elif (first := content.find_shadower(entry["index"])) is not None:
            yield markup.callout("warn", f"Never used: entry {first} matches first.")
        if measured := entry["measured_engine_name"]:
            yield markup.hint(
                f"The recorded {format_duration(entry['measured_time_ms']) or 'time'} is that of {measured}."
            )

    def _move_above_shadower(self) -> None:
        config, index = self.state.get_document(Config), self.rows["index"][0]
        if (shadower := config.content.find_shadower(index)) is not None:
            self.state.edit(config.move_entry(index, shadower))


class CandidatesCard(_EntryCard):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        add_classes(self, "wb-frameless")
        self._candidates, self._tie = CandidatesPane(state), TieForm(state)

    def build_content(self, entry: dict[str, Any]) -> list[ipywidgets.Widget]:
        times = self.state.get_document(Config).times
        if times is None or (ranked := times.candidates.filter(problem=entry["problem"])).is_empty():
            self._tie.index = entry["index"]
            return [self._tie]
        samples = times.samples.filter(problem=entry["problem"])
        runner_up = describe_runner_up(entry["runner_up"], entry["margin_ratio"])
        self._candidates.show(ranked, list_problem_charts(ranked, samples, self.state.palette), runner_up)
        return [self._candidates]


class MeasurementCard(_EntryCard):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._interval, self._facts = Plot("What the tuner recorded for this engine"), markup.Html()

    def build_content(self, entry: dict[str, Any]) -> list[ipywidgets.Widget]:
        knobs = markup.hint("This time was measured with knobs, which hipDNN does not apply.") if entry["knobs"] else ""
        config = self.state.get_document(Config)
        repeated = (*_SHOWN_ELSEWHERE, *config.problem_columns, *config.kernel_columns, *SIZE_COLUMNS)
        self._facts.show(markup.tag("div", "wb-mono", entry["problem"]), knobs, render_row_facts(self.rows, *repeated))
        if entry["min_time_ms"] is None:
            return [self._facts]
        self._interval.show(plot_intervals(self.rows.with_columns(side=pl.lit("recorded")), self.state.palette))
        return [self._facts, self._interval]


class EditCard(_EntryCard):
    """One entry's tensors, problem and place. With none selected it adds one, and with many it deletes them."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        guard, add = state.guard, state.guard(self._add)
        self.editor = EntryEditor(state)
        self._delete = button(
            "Delete them", guard(lambda: state.edit(state.get_document(Config).delete_entry(self.rows["index"])))
        )
        self.new_problem = Field("New problem", add, placeholder=EXAMPLE)
        self.new_engine = Field("Its engine", add, placeholder="MIOPEN_ENGINE")
        heading = markup.Html(markup.heading("Add an entry"))
        self._adding = column(heading, self.new_problem, self.new_engine, button("Add entry", add))
        self._back = button("Add an entry…", guard(lambda: state.select(())), classes="wb-link")

    def show(self, rows: pl.DataFrame) -> None:
        super().show(rows)
        if rows.height != 1:
            self.children = [self.text, self._delete if rows.height else self._adding]

    def build_content(self, entry: dict[str, Any]) -> list[ipywidgets.Widget]:
        self.editor.show(entry)
        return [self.editor, self._back]

    def _add(self) -> None:
        config = self.state.get_document(Config)
        edit_and_follow(self.state, config.add_entry(self.new_problem.value, self.new_engine.value.strip()))


def list_cards(config: Config) -> Cards:
    """Where every engine was timed, that comes first."""
    cards = [("Candidates", CandidatesCard), ("Details", MeasurementCard)]
    return dict([*(cards if config.times else cards[::-1]), *([("Edit", EditCard)] if config.can_set_kernel else [])])
