"""The card beside the table of entries: the selected entry's details, plots and editor."""

from collections.abc import Iterator
from typing import Any

import ipywidgets
import polars as pl

from workbench.core.units import count, format_change, format_duration
from workbench.formats.hipdnn.content import CURRENT_VERSION
from workbench.formats.hipdnn.document import Config
from workbench.formats.hipdnn.flaws import find_flaws
from workbench.formats.hipdnn.plots.intervals import plot_intervals
from workbench.formats.hipdnn.problem import EXAMPLE
from workbench.formats.hipdnn.views.editor import EntryEditor, edit_and_follow
from workbench.formats.hipdnn.views.engine_picker import EnginePicker
from workbench.formats.hipdnn.views.tie import TieForm
from workbench.plots.timed.problem import list_problem_charts
from workbench.problems.tensors import drop_strides
from workbench.views.base import Detail, render_row_facts
from workbench.views.candidates import CandidatesPane
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.field import Field
from workbench.views.parts.layout import button, column
from workbench.views.parts.plot import Plot
from workbench.views.state import State

_SHOWN_ELSEWHERE = ("index", "op", "engine", "measured_time_ms", "rank")


def describe_runner_up(engine: str | None, ratio: float | None) -> str:
    """Word the best `engine` other than the entry's own, whose time is `ratio` times as long."""
    if engine is None:
        return "No other engine has a time."
    if ratio is None:
        return f"The entry's engine has no time here. The fastest is {engine}."
    ahead = " That is faster than the entry's engine." if ratio < 1 else ""
    return f"The runner-up, {engine}, is at {format_change(ratio)}.{ahead}"


class EntryDetail(Detail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        guard = state.guard
        self._rows = pl.DataFrame()
        self.picker, self.editor = EnginePicker(state), EntryEditor(state)
        sections = ["Engines", "Measurement", "Edit"]
        self.section = Choice("Section", guard(lambda _: self.show(self._rows)), sections)
        self.section.value = sections[state.get_document(Config).times is None]
        self._interval, self._facts = Plot("Minimum, mean and deviation", height=76), markup.Html()
        self._measurement = column(self._interval, self._facts)
        self._candidates, self._tie = CandidatesPane(state), TieForm(state)
        self._lift = button("Move above it", guard(self._move_above_shadower))
        self._delete = button(
            "Delete them", guard(lambda: state.edit(state.get_document(Config).delete_entry(self._rows["index"])))
        )
        add = guard(self._add)
        self.new_problem, self.new_engine = (
            Field("New problem", add, placeholder=EXAMPLE),
            Field("Its engine", add, placeholder="MIOPEN_ENGINE"),
        )
        self._adding = column(
            markup.Html(markup.heading("Add an entry")), self.new_problem, self.new_engine, button("Add entry", add)
        )
        self._back = button("Add an entry…", guard(lambda: state.select(())), classes="wb-link")

    def show(self, rows: pl.DataFrame) -> None:
        self._rows = rows
        editable = self.state.get_document(Config).version <= CURRENT_VERSION
        controls: list[ipywidgets.Widget]
        if rows.is_empty():
            self.text.show(markup.empty_state("No entry selected", "Click a row, or use the arrow keys."))
            controls = [self._adding] if editable else []
        elif rows.height > 1:
            timed = rows["min_time_ms"].count()
            which = "in all" if timed == rows.height else f"in the {timed:,} with a time"
            total = f", {format_duration(float(rows['min_time_ms'].sum()))} {which}" if timed else ""
            self.text.show(markup.heading(f"{count(rows.height, 'entry')}{total}"))
            self.picker.show(rows)
            controls = [self.picker, self._delete] if editable else []
        else:
            controls = self._show_entry(rows.row(0, named=True), editable)
        self.children = [self.text, *controls]

    def _show_entry(self, entry: dict[str, Any], editable: bool) -> list[ipywidgets.Widget]:
        title = markup.tag(
            "div", "", markup.tag("b", "", f"Entry {entry['index']} "), markup.mono(drop_strides(entry["problem"]))
        )
        self.text.show(title, *self._list_alerts(entry))
        self.picker.show(self._rows)
        self.section.offer(["Engines", "Measurement", *(["Edit"] if editable else [])])
        shadowed = self.state.get_document(Config).content.find_shadower(entry["index"]) is not None
        edits = [*([self._lift] if shadowed else []), self.picker] if editable else []
        return [*edits, self.section, *self._build_section(entry)]

    def _build_section(self, entry: dict[str, Any]) -> list[ipywidgets.Widget]:
        if self.section.value == "Edit":
            self.editor.show(entry)
            return [self.editor, self._back]
        if self.section.value == "Measurement":
            self._interval.show(plot_intervals(self._rows.with_columns(side=pl.lit("recorded")), self.state.palette))
            knobs = (
                markup.hint("This time was measured with knobs, which hipDNN does not apply.") if entry["knobs"] else ""
            )
            self._facts.show(knobs, render_row_facts(self._rows, *_SHOWN_ELSEWHERE))
            return [self._measurement]
        times = self.state.get_document(Config).times
        if times is None or (ranked := times.candidates.filter(problem=entry["problem"])).is_empty():
            self._tie.index = entry["index"]
            return [self._tie]
        samples = times.samples.filter(problem=entry["problem"])
        runner_up = describe_runner_up(entry["runner_up"], entry["margin_ratio"])
        self._candidates.show(ranked, list_problem_charts(ranked, samples, self.state.palette), runner_up)
        return [self._candidates]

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
        config, index = self.state.get_document(Config), self._rows["index"][0]
        if (shadower := config.content.find_shadower(index)) is not None:
            self.state.edit(config.move_entry(index, shadower))

    def _add(self) -> None:
        edit_and_follow(
            self.state, self.state.get_document(Config).add_entry(self.new_problem.value, self.new_engine.value.strip())
        )
