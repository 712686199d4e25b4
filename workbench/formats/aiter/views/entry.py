"""The card beside the entries, and the one beside a diff."""

from collections.abc import Iterator

import polars as pl

from workbench.analysis.exploration import Exploration
from workbench.core import units
from workbench.diffs.entry_diff import EntryDiff
from workbench.formats.aiter import columns
from workbench.formats.aiter.document import TunedTable
from workbench.model.kernel_changes import ABSENT
from workbench.views.base import Detail
from workbench.views.parts import markup
from workbench.views.parts.layout import button, row, set_visible
from workbench.views.state import State


def render_kernels(winner: str | None) -> Iterator[object]:
    return (markup.tag("div", "wb-kernel-name", name) for name in (winner or "").split(" + ") if name)


class EntryDetail(Detail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._ids: list[int] = []
        self._remove = button(
            "Remove", state.guard(lambda: state.edit(state.get_document(TunedTable).remove_entry(self._ids)))
        )
        self._actions = row(self._remove, button("Plot its layer", state.guard(self._plot_layer)))
        self.children = [self._actions, self.text]

    def _plot_layer(self) -> None:
        document = self.state.document
        layer, size = (
            document.name_layers().filter(document.entries["id"] == self._ids[0])[0],
            Exploration(document).size_column,
        )
        settings = {
            "View": "Columns",
            "Table": "entries",
            "X": size,
            "Y": "time_ms",
            "Panels": "",
            "Filter Rows": f'layer="{layer}"',
        }
        self.state.restore(
            "Explore", settings if self.state.baseline else {k: v for k, v in settings.items() if k != "Table"}
        )

    def show(self, rows: pl.DataFrame) -> None:
        document, self._ids = self.state.get_document(TunedTable), rows["id"].to_list()
        set_visible(self._actions, self._ids)
        set_visible(self._remove, not document.read_only)
        set_visible(
            self._actions.children[1],
            rows.height == 1 and document.size_columns and rows["time_ms"][0] and rows["in_force"][0],
        )
        if rows.height != 1:
            super().show(rows)
            return
        entry = rows.row(0, named=True)
        shown = ("id", "problem", *document.key, "kernel", "winner", "in_force", *columns.KERNELS, "err1", "err2")
        headings = {"backend": "back end", "tflops": "TFLOPS", "bw": "GB/s", "error_share": "wrong elements"}
        headings |= {"us1": "stage 1, µs", "us2": "stage 2, µs", "time_ms": "time"}
        facts = (
            (headings.get(name, name), units.format_cell(name, v)) for name, v in entry.items() if name not in shown
        )
        is_fallback = entry.get(columns.TAG) == columns.FALLBACK
        unused = f"AITER does not use this row. {'It is tagged as a fallback' if is_fallback else 'Findings says why'}."
        self.text.show(
            markup.tag("div", "wb-mono", entry["problem"]),
            "" if entry["in_force"] else markup.callout("warn", unused),
            *render_kernels(entry["winner"]),
            markup.facts(facts),
        )


class ChangeDetail(Detail):
    def show(self, rows: pl.DataFrame) -> None:
        if rows.height != 1:
            super().show(rows)
            return
        pair = rows.row(0, named=True)
        names = ("what_changed", "ratio", "verdict", "reason") if pair["ratio"] else ("change",)
        parts = [
            markup.tag("div", "wb-mono", pair["problem"]),
            markup.facts((units.format_heading(n), units.format_cell(n, pair[n])) for n in names),
        ]
        # A kernel of another kind has other parameters altogether, and its name below shows those.
        found = self.state.get_diff(EntryDiff).parameters(pair["id"]).drop("id").rows()
        if differences := [one for one in found if ABSENT not in one]:
            parts.append(markup.grid(("parameter", "before", "after"), differences))
        for side in ("before", "after"):
            if kernel := pair[f"{side}_kernel"]:
                time = units.format_duration(pair[f"{side}_ms"]) or "no time"
                parts += [markup.heading(f"{side.capitalize()}: {time}"), markup.join(render_kernels(kernel))]
        self.text.show(*parts)
