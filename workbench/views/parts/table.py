"""A sortable, filterable table of any length. The page only ever holds a window of its rows."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import ipywidgets
import polars as pl
import traitlets

from workbench.core.errors import WorkbenchError
from workbench.views.parts.base import Part, read_script_beside
from workbench.views.parts.layout import add_classes
from workbench.views.parts.look import Look
from workbench.views.parts.row_filter import RowFilter
from workbench.views.parts.table_content import TableContent

_WINDOW_ROWS = 100


class DataTable(Part):
    """A table of a frame that has an `id` column. Its callbacks run only on the user's actions."""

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
        on_filter: Callable[[], None] = lambda: None,
        look: Look | None = None,
    ) -> None:
        super().__init__(label=label)
        self.add_class("wb-grow")
        self.add_class("wb-table-host")
        self.look = look or Look()
        self._report, self._activate, self._report_filter = on_select, on_activate, on_filter
        self._frame = pl.DataFrame(schema={"id": pl.Int64})
        self._content = TableContent(self._frame, (), self.look, {})
        self._empty = self._filter_error = ""
        self._selected = pl.Series(dtype=pl.Int64)
        self._query, self._sort, self._descending = "", "", False
        #: The columns that the user has added or taken away.
        self._toggled: dict[str, bool] = {}
        self._layout = self._content.lay_out(None, {})
        # The positions in the frame that pass the filter, then the same as sorted, and their ids.
        self._passing = self._order = self._ids = pl.Series(dtype=pl.Int64)
        self._start = self._anchor = self._arrangement = self._reveals = self._revealed = 0

    def show(
        self,
        frame: pl.DataFrame,
        columns: Sequence[str] | None = None,
        *,
        selection: Iterable[int] | None = None,
        empty: str = "No rows.",
    ) -> None:
        """Replace the rows. The filter, the sort and the scroll position stay.

        The column `problem` stands for the problem's own columns. Whatever has no room in a row goes under it.
        """
        wanted = self._selected if selection is None else pl.Series(list(selection), dtype=pl.Int64)
        # An edit must not make its own row vanish, whether by the filter or by the sort.
        kept, place = self._shown_selection if wanted.equals(self._selected) else wanted.clear(), self._find_selection()
        self._frame, self._empty = frame, empty
        self._content = TableContent(frame, columns or frame.columns, self.look, self._toggled)
        self._filter_rows(kept)
        if not self._set_selection(wanted) and self._sort and place != self._find_selection():
            self._reveal_selection()
        self._publish()

    def select(self, ids: Iterable[int]) -> None:
        """Highlight rows, and scroll to the first if the selection is new."""
        if self._set_selection(ids):
            self._publish()

    def select_first(self, among: pl.Series | None = None) -> None:
        """Select the first row that the filter shows, of all or of those with these ids. The filter stays."""
        self.select((self._ids if among is None else self._ids.filter(self._ids.is_in(among.implode()))).head(1))

    @property
    def selected_rows(self) -> pl.DataFrame:
        """The selected rows that the filter shows, since an edit must not reach what the user cannot see."""
        return self._frame.filter(pl.col("id").is_in(self._shown_selection.implode()))

    @property
    def selection(self) -> list[int]:
        """The ids of `selected_rows`, in the order in which they were picked."""
        return self._shown_selection.to_list()

    @property
    def shown_ids(self) -> pl.Series | None:
        """The ids of the rows that pass the filter, or None while there is no filter."""
        return self._ids if self._query.strip() else None

    @property
    def query(self) -> str:
        return self._query

    def read_settings(self) -> dict[str, Any]:
        order = f"{'-' * self._descending}{self._sort}"
        return {
            f"Filter {self.label}": self._query or None,
            f"Sort {self.label}": order or None,
            f"Select {self.label}": self.selection or None,
        }

    def apply_setting(self, name: str, value: Any) -> None:
        if name.startswith("Filter"):
            self._on_filter(str(value))
        elif name.startswith("Sort"):
            self._sort, self._descending = str(value).removeprefix("-"), str(value).startswith("-")
            self._sort_rows()
            self._return_to_top()
        else:
            self.select(value)
            self._report(self.selection)

    def clear_filter(self) -> None:
        self._query = ""
        self._filter_rows()
        self._return_to_top()

    @property
    def _shown_selection(self) -> pl.Series:
        return self._selected.filter(self._selected.is_in(self._ids.implode()))

    def _set_selection(self, ids: Iterable[int]) -> bool:
        selected = pl.Series(list(ids), dtype=pl.Int64)
        if selected.equals(self._selected):
            return False
        self._selected = selected
        if self._query and len(self._shown_selection) < self._frame["id"].is_in(selected.implode()).sum():
            # Rows that were selected elsewhere are shown, whatever was filtered for before.
            self._query = ""
            self._filter_rows()
        self._reveal_selection()
        return True

    def _find_selection(self) -> int | None:
        return (
            next(iter(self._ids.is_in(self._selected.implode()).arg_true().head(1)), None)
            if len(self._selected)
            else None
        )

    def _reveal_selection(self) -> None:
        if (place := self._find_selection()) is not None:
            self._anchor = self._revealed = place
            self._reveals += 1
            if not self._start + 25 <= self._revealed < self._start + _WINDOW_ROWS - 25:
                self._start = max(0, self._revealed - _WINDOW_ROWS // 2)

    def _filter_rows(self, kept: pl.Series | None = None) -> None:
        content, mask, self._filter_error = self._content, None, ""
        row_filter = RowFilter(content.rows, self.look, content.list_visible(), content.problem_columns)
        if self._query.strip():
            try:
                mask = row_filter.select(self._query)
                mask = mask if kept is None else mask | self._frame["id"].is_in(kept.implode())
            except WorkbenchError as error:
                mask, self._filter_error = pl.repeat(False, self._frame.height, eager=True), str(error)
        self._passing = pl.int_range(self._frame.height, eager=True) if mask is None else mask.arg_true()
        self._layout = content.lay_out(mask, row_filter.list_names())
        self._sort_rows()

    def _sort_rows(self) -> None:
        order, rows = self._passing, self._content.rows
        if self._sort in rows:
            keyed = pl.DataFrame({"position": order, "key": rows[self._sort].gather(order)})
            order = keyed.sort("key", descending=self._descending, nulls_last=True, maintain_order=True)["position"]
        ids = rows["id"].gather(order)
        if not ids.equals(self._ids):
            self._arrangement += 1
        self._order, self._ids = order, ids

    def _publish(self) -> None:
        self._start = max(0, min(self._start, len(self._ids) - _WINDOW_ROWS))
        visible = self._content.rows[self._order.slice(self._start, _WINDOW_ROWS)]
        self.window = self._layout | {
            "cells": [self._content.write_cells(visible[column["name"]]) for column in self._layout["columns"]],
            "selected": visible["id"].is_in(self._selected.implode()).to_list(),
            "selectedCount": len(self._shown_selection),
            "start": self._start,
            "rows": len(self._ids),
            "total": self._frame.height,
            "arrangement": self._arrangement,
            "reveal": [self._reveals, self._revealed],
            "query": self._query,
            "isQueryWrong": bool(self._filter_error),
            "sort": [self._sort, self._descending],
            "empty": (self._filter_error or "No row matches the filter.") if self._frame.height else self._empty,
        }

    def _on_scroll(self, start: int) -> None:
        self._start = start
        self._publish()

    def _on_filter(self, query: str) -> None:
        self._query, shown = query, len(self._shown_selection)
        self._filter_rows()
        self._return_to_top()
        if len(self._shown_selection) != shown:
            self._selected = self._shown_selection
            self._report(self.selection)
        self._report_filter()

    def _on_sort(self, name: str) -> None:
        """Sort ascending, then descending, and then in the file's order."""
        again = name == self._sort
        self._sort = "" if again and self._descending else name
        self._descending = again and not self._descending
        self._sort_rows()
        self._return_to_top()

    def _on_column(self, name: str, shown: bool) -> None:
        self._toggled[name] = shown
        self._filter_rows()
        self._publish()

    def _return_to_top(self) -> None:
        self._start = self._anchor = self._revealed = 0
        self._reveals += 1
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


def table_pane(table: DataTable, menu: ipywidgets.Widget) -> ipywidgets.Box:
    """Put a menu on the line of a table's filter, where it takes no height of its own."""
    return add_classes(ipywidgets.Box([menu, table]), "wb-table-pane wb-grow")
