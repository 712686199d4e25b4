"""The tabs of a table of configs, and of a folder of them."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from workbench.core.units import count, shorten_name
from workbench.diffs.entry_diff import EntryDiff
from workbench.formats.triton.config_table import ConfigTable
from workbench.formats.triton.parameters import abridge_kernel, write_value
from workbench.formats.triton.plots.ranges import offer_ranges
from workbench.views.base import Cards, Detail, Screen, Tab, View
from workbench.views.browse import BrowseView
from workbench.views.charts import ChartPane
from workbench.views.compare import CompareView, make_compare_tab
from workbench.views.coverage import COVERAGE
from workbench.views.explore.view import EXPLORE
from workbench.views.lookup import LookupView
from workbench.views.parts import markup
from workbench.views.parts.layout import add_classes, button, row, set_visible
from workbench.views.parts.look import Look
from workbench.views.state import State


def _get_table(state: State) -> ConfigTable[Any]:
    assert isinstance(state.document, ConfigTable)
    return state.document


def _render_config(config: Mapping[str, object] | None) -> object:
    return markup.facts((name, write_value(value)) for name, value in (config or {}).items())


class RangesCard(Detail):
    """The picture of the selected entry's table, or of the first."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        add_classes(self, "wb-frameless")
        self.pane = ChartPane(state, compact=True)

    def show(self, rows: pl.DataFrame) -> None:
        table = _get_table(self.state)
        file = table.rows[rows["id"][0]][0] if rows.height else next((one for one in table.files if one.served), None)
        self.children = [self.pane if file and file.served else self.text]
        if file and file.served:
            self.pane.show(
                offer_ranges([file], table.rows),
                table.table(),
                f"It is {shorten_name(file.name, 60)}." if table.read_only else "",
            )
        else:
            self.text.show(markup.empty_state("No ranges of M", "This table has no look-up by M. See Details."))


class ConfigDetail(Detail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._ids: list[int] = []
        self._remove = button("", state.guard(lambda: state.edit(state.document.remove_entry(self._ids))))
        self.children = [self.text, row(self._remove)]

    def show(self, rows: pl.DataFrame) -> None:
        table, self._ids = _get_table(self.state), rows["id"].to_list()
        set_visible(self._remove, self._ids and not table.read_only)
        self._remove.description = self._remove.tooltip = f"Remove {count(rows.height, 'entry')}"
        if rows.height != 1:
            super().show(rows)
            return
        entry = rows.row(0, named=True)
        self.text.show(
            markup.tag("div", "wb-mono", entry["problem"]),
            markup.hint(f"It answers M = {entry['m_range']}.") if entry["m_range"] else "",
            "" if entry["in_force"] else markup.callout("warn", "The library never uses this row. Findings says why."),
            _render_config(table.rows[entry["id"]][1].config) if table.rows[entry["id"]][1].config else entry["kernel"],
        )


class ChangeDetail(Detail):
    def show(self, rows: pl.DataFrame) -> None:
        if rows.height != 1:
            super().show(rows)
            return
        pair = rows.row(0, named=True)
        found = self.state.get_diff(EntryDiff).parameters(pair["id"]).drop("id").rows()
        self.text.show(
            markup.tag("div", "wb-mono", pair["problem"]),
            markup.hint(f"For M = {pair['m_range']}.") if pair.get("m_range") else "",
            markup.grid(("parameter", "before", "after"), found)
            if found
            else markup.tag("p", "", pair["what_changed"]),
            "" if found else markup.tag("div", "wb-kernel-name", pair["after_kernel"] or pair["before_kernel"]),
        )


class ConfigLookup(LookupView):
    help = "M=90 for one table. For a folder, also what its file's name says, as in the example."

    def write_question(self, entry: Mapping[str, Any]) -> str:
        return _get_table(self.state).write_question(entry)

    def answer(self, question: str) -> Sequence[object]:
        answer = self.state.document.resolve(question)
        if answer.row_id is not None:
            self.link("Show the entry", "Entries", "entries", answer.row_id)
        return [markup.callout("good" if answer.found else "warn", answer.reason), _render_config(answer.config)]


def _browse(state: State) -> View:
    cards: Cards = {"Ranges": RangesCard, "Details": ConfigDetail}
    has_ranges = any(file.served for file in _get_table(state).files)
    columns = ("problem", "m_range", "tile", *(() if state.document.read_only else ("num_warps", "num_stages")))
    return BrowseView(
        state, {"entries": cards if has_ranges else {"Details": ConfigDetail}}, columns={"entries": columns}
    )


def _look(state: State) -> Look:
    return Look(
        headings={"m_range": "answers M", "num_warps": "warps", "num_stages": "stages", "device_name": "device"},
        texts={"kernel": abridge_kernel},
        # A log's problems are the names of files, which read best whole.
        split_problems=lambda texts: pl.DataFrame() if texts.str.ends_with(".json").any() else None,
        minor=("B", "N4", "N8", "N16", "C") if state.document.read_only else (),
    )


_TABS = (
    Tab("Entries", _browse),
    make_compare_tab(lambda state: CompareView(state, ChangeDetail)),
    EXPLORE,
    Tab("Look up", ConfigLookup),
    COVERAGE,
)
SCREEN = Screen(_TABS, _look)
