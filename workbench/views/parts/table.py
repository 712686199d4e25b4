"""A sortable, filterable table of any length. The page only ever holds a window of its rows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl
import traitlets

from workbench.core import units
from workbench.core.summary import Tone
from workbench.views.parts.base import Part, read_script_beside
from workbench.views.parts.query import parse_filter

_WINDOW_ROWS = 80
# These differ at their ends, so a cell that is too narrow gives up their middle.
_NAMES = ("name", "file", "shard", "token", "problem", "problem_type", "kernel_name")
TONES: dict[str, dict[str, Tone]] = {
    "change": {"changed": "warn", "added": "good", "removed": "bad"},
    "verdict": {"slower": "bad", "faster": "good", "inconclusive": "plain"},
    "severity": {"error": "bad", "warning": "warn", "info": "plain"},
}


@dataclass(frozen=True)
class Look:
    """How columns differ from the default, by name.

    `texts` rewrite a value (the tooltip keeps it whole), `missing` stands for a null, `tones` put values in
    pills, `swatches` give a colour to show before a value, and those `below` go under the first column.
    """

    headings: Mapping[str, str] = field(default_factory=dict)
    texts: Mapping[str, Callable[[Any], str]] = field(default_factory=dict)
    missing: Mapping[str, str] = field(default_factory=dict)
    tones: Mapping[str, Mapping[str, Tone]] = field(default_factory=dict)
    swatches: Mapping[str, Callable[[str], str]] = field(default_factory=dict)
    below: Sequence[str] = ()


class DataTable(Part):
    """A table of a frame that has an `id` column. `on_select` and `on_activate` run only on the user's actions."""

    _esm = read_script_beside(__file__)
    label = traitlets.Unicode().tag(sync=True)
    #: Everything on screen, in one value, so that the page never draws half an update.
    window = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        label: str,
        on_select: Callable[[list[int]], None] = lambda _: None,
        *,
        on_activate: Callable[[int], None] = lambda _: None,
        look: Look | None = None,
    ) -> None:
        super().__init__(label=label)
        self.add_class("wb-grow")
        self.add_class("wb-table-host")
        self.look = look or Look()
        self._report, self._activate = on_select, on_activate
        self._frame = pl.DataFrame(schema={"id": pl.Int64})
        self._brief: list[str] = []
        self._subtitle: list[str] = []
        self._empty = ""
        self._selected = pl.Series(dtype=pl.Int64)
        self._query, self._sort, self._descending, self._all_columns = "", "", False, False
        # Positions in the frame, and their ids, after filtering and sorting.
        self._order = self._ids = pl.Series(dtype=pl.Int64)
        self._start = self._anchor = self._arrangement = self._reveals = self._revealed = 0

    def show(
        self,
        frame: pl.DataFrame,
        columns: Sequence[str] | None = None,
        *,
        selection: Iterable[int] | None = None,
        empty: str = "No rows.",
        subtitle: Sequence[str] = (),
    ) -> None:
        """Replace the rows. The filter, the sort and the scroll position stay.

        The columns in `subtitle` go on a second line under the first column, where width is short.
        """
        below = [name for name in (columns or ())[1:] if name in self.look.below]
        self._subtitle = [name for name in (*subtitle, *below) if name in frame.columns]
        self._frame, self._empty = frame, empty
        self._brief = [name for name in columns or frame.columns if name in frame.columns and name != "id"]
        self._brief = [name for name in self._brief if name not in below]
        self._arrange()
        self._set_selection(self._selected if selection is None else selection)
        self._publish()

    def select(self, ids: Iterable[int]) -> None:
        """Highlight rows, and scroll to the first if the selection is new."""
        if self._set_selection(ids):
            self._publish()

    @property
    def selected_rows(self) -> pl.DataFrame:
        """The selected rows that the filter shows, since an edit must not reach what the user cannot see."""
        return self._frame.filter(pl.col("id").is_in(self._shown_selection.implode()))

    @property
    def selection(self) -> list[int]:
        """The ids of `selected_rows`, in the order in which they were picked."""
        return self._shown_selection.to_list()

    def clear_filter(self) -> None:
        self._query = ""
        self._restart()

    @property
    def _shown_selection(self) -> pl.Series:
        return self._selected.filter(self._selected.is_in(self._ids.implode()))

    @property
    def _columns(self) -> list[str]:
        rest = [name for name in self._frame.columns if name not in (*self._brief, "id", "before_id")]
        return self._brief + rest if self._all_columns else self._brief

    def _set_selection(self, ids: Iterable[int]) -> bool:
        selected = pl.Series(list(ids), dtype=pl.Int64)
        if selected.equals(self._selected):
            return False
        self._selected = selected
        if self._query and len(self._shown_selection) < self._frame["id"].is_in(selected.implode()).sum():
            # Rows that were selected elsewhere are shown, whatever was filtered for before.
            self._query = ""
            self._arrange()
        if len(rows := self._ids.is_in(selected.implode()).arg_true()):
            self._anchor = self._revealed = rows[0]
            self._reveals += 1
            if not self._start + 5 <= self._revealed < self._start + _WINDOW_ROWS - 30:
                self._start = max(0, self._revealed - _WINDOW_ROWS // 2)
        return True

    def _arrange(self) -> None:
        rows = self._frame.lazy().with_row_index("_position")
        if self._query.strip():
            rows = rows.filter(
                parse_filter(self._query, rows.collect_schema(), [*self._columns, *self._subtitle, "problem"])
            )
        if self._sort in self._frame.columns:
            key = pl.nth(1 + self._frame.columns.index(self._sort))
            rows = rows.sort(key, descending=self._descending, nulls_last=True, maintain_order=True)
        order, ids = rows.select("_position", "id").collect()
        if not ids.equals(self._ids):
            self._arrangement += 1
        self._order, self._ids = order, ids

    def _publish(self) -> None:
        self._start = max(0, min(self._start, len(self._ids) - _WINDOW_ROWS))
        visible = self._frame[self._order.slice(self._start, _WINDOW_ROWS)]
        sample = self._frame.gather_every(max(1, self._frame.height // 40))
        self.window = {
            "columns": [self._describe(sample[name]) for name in self._columns],
            "cells": [[self._build_cell(name, value) for value in visible[name].to_list()] for name in self._columns],
            "subtitles": self._build_subtitles(visible),
            "selected": visible["id"].is_in(self._selected.implode()).to_list(),
            "selectedCount": len(self._shown_selection),
            "start": self._start,
            "rows": len(self._ids),
            "total": self._frame.height,
            "arrangement": self._arrangement,
            "reveal": [self._reveals, self._revealed],
            "query": self._query,
            "sort": [self._sort, self._descending],
            "moreColumns": len({*self._frame.columns} - {*self._brief, "id", "before_id"}) > 0,
            "allColumns": self._all_columns,
            "empty": "No row matches the filter." if self._frame.height else self._empty,
        }

    def _format_text(self, name: str, value: object) -> str:
        if value is None:
            return self.look.missing.get(name, "")
        rewrite = self.look.texts.get(name)
        return units.make_printable(rewrite(value)) if rewrite else units.format_cell(name, value)

    def _build_cell(self, name: str, value: Any) -> str | dict[str, str]:
        text = units.shorten(self._format_text(name, value), 600)
        extras: dict[str, str] = {}
        if isinstance(value, str):
            if tone := self._get_tones(name).get(value):
                extras["tone"] = tone
            if name in self.look.swatches:
                extras["colour"] = self.look.swatches[name](value)
            if name in self.look.texts:
                extras["title"] = units.shorten(units.make_printable(value), 600)
        return {"text": text, **extras} if extras else text

    def _get_tones(self, name: str) -> Mapping[str, Tone]:
        return self.look.tones.get(name) or TONES.get(name, {})

    def _describe(self, sample: pl.Series) -> dict[str, object]:
        name = sample.name
        texts = (units.shorten(self._format_text(name, value), 80) for value in sample.to_list())
        return {
            "name": name,
            "heading": self.look.headings.get(name) or units.format_heading(name),
            "longest": max(texts, key=len, default=""),
            "decorated": name in self.look.swatches or bool(self._get_tones(name)),
            "isName": name in _NAMES,
            "numeric": sample.dtype.is_numeric(),
        }

    def _build_subtitles(self, rows: pl.DataFrame) -> list[list[object]] | None:
        if not self._subtitle:
            return None
        values, missing = rows.select(self._subtitle).rows(named=True), self.look.missing
        return [[self._build_cell(n, v) for n, v in row.items() if v is not None or n in missing] for row in values]

    def _on_scroll(self, start: int) -> None:
        self._start = start
        self._publish()

    def _on_filter(self, query: str) -> None:
        self._query, shown = query, len(self._shown_selection)
        self._restart()
        if len(self._shown_selection) != shown:
            self._selected = self._shown_selection
            self._report(self.selection)

    def _on_sort(self, name: str) -> None:
        """Sort ascending, then descending, and then in the file's order."""
        again = name == self._sort
        self._sort = "" if again and self._descending else name
        self._descending = again and not self._descending
        self._restart()

    def _on_columns(self) -> None:
        self._all_columns = not self._all_columns
        self._arrange()
        self._publish()

    def _restart(self) -> None:
        self._start = self._anchor = self._revealed = 0
        self._reveals += 1
        self._arrange()
        self._publish()

    def _on_pick(self, row: int, mode: str, arrangement: int) -> None:
        if arrangement != self._arrangement or not 0 <= row < len(self._ids):
            return  # The rows moved while the click was on its way.
        picked = self._ids[row]
        if mode == "activate":
            self._activate(picked)
            return
        if mode == "all":
            ids = self._ids.to_list()
        elif mode == "range":
            ids = self._ids[min(row, self._anchor) : max(row, self._anchor) + 1].to_list()
        else:
            kept = self._selected.to_list() if mode == "toggle" else []
            ids = [other for other in kept if other != picked] if picked in kept else [*kept, picked]
            self._anchor = row
        self._selected = pl.Series(ids, dtype=pl.Int64)
        self._publish()
        self._report(ids)
