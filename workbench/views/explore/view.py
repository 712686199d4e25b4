"""The Explore tab: a plot beside the table whose filter and selection it shares."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from workbench.analysis.contests import has_candidates
from workbench.views.base import Tab, View
from workbench.views.explore.columns import DIFF, ColumnsMode
from workbench.views.explore.headroom import HeadroomMode
from workbench.views.explore.mode import Mode, Stage
from workbench.views.explore.named import NamedMode
from workbench.views.explore.portfolio import PortfolioMode
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import column, row, set_visible, split
from workbench.views.parts.table import DataTable, table_pane
from workbench.views.state import State
from workbench.views.workload_filter import add_calls_column

_HEADINGS = {"share_of_limit": "of limit", "share_within": "served", "worst_ratio": "worst", "proven_gain_ms": "proven"}
_HEADINGS |= {"tflops": "TFLOPS"}


class ExploreView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        guard = state.guard
        self.rows = DataTable("Rows", guard(self._on_pick), on_filter=guard(lambda: self.mode.draw()))
        self._kernels = DataTable("Kernels", guard(self._on_pick))
        stage = Stage(state, self.rows, self._on_pick, self.refresh)
        self._columns = ColumnsMode(stage)
        self._modes: dict[str, Mode] = {
            "Columns": self._columns,
            "Roofline": HeadroomMode(stage),
            "Portfolio": PortfolioMode(Stage(state, self._kernels, self._on_pick, self.refresh)),
            "Charts": NamedMode(stage),
        }
        self.chooser = Choice("View", guard(lambda _: self.refresh()))
        self._bar, self._left = row(classes="wb-explore-bar"), column()
        self._right = table_pane(self.rows, self._columns.which)
        self.children = [self._bar, split(self._left, self._right, "wb-plot-first")]

    @property
    def mode(self) -> Mode:
        return self._modes[self.chooser.value]

    def refresh(self) -> None:
        state, document = self.state, self.state.document
        is_timed = document.has_measured_times
        has_charts = is_timed or any(chart.place == "menu" for chart in document.list_own_charts(state.palette))
        has_work = is_timed and document.limits is not None
        offered = {
            "Columns": "Columns",
            "Roofline": "Roofline" if has_work else "Headroom" if is_timed and document.size_columns else "",
            "Portfolio": "Portfolio" if is_timed and has_candidates(document) else "",
            "Charts": "Charts" if has_charts else "",
        }
        self.chooser.offer({name: text for name, text in offered.items() if text})
        mode, look = self.mode, state.look()
        table = mode.stage.table
        self._bar.children, self._left.children = [self.chooser, *mode.controls], [mode.body]
        self._right.children = [self._columns.which, table]
        texts: dict[str, Callable[[Any], str]] = {
            "group": partial(look.write_text, next(iter(document.group_columns), "")),
            "tflops": _write_speed,
        }
        table.look = replace(look, headings={**_HEADINGS, **look.headings}, texts={**look.texts, **texts})
        rows, columns = mode.list_rows()
        set_visible(self.chooser, self.chooser.options[1:])
        set_visible(self._columns.which, mode is self._columns and self._columns.which.options[1:])
        self._listed = rows
        table.show(
            rows,
            add_calls_column([name for name in columns if name != "calls"], rows),
            selection=self._read_selection(),
        )
        mode.draw()

    def select(self) -> None:
        table = self.mode.stage.table
        if self.mode.has_problems and set(self._to_shared(table.selection)) != set(self.state.selection):
            query = table.query
            table.select(self._read_selection())
            if table.query != query:
                self.mode.draw()
        self.mode.follow_selection()

    @property
    def _has_shared_ids(self) -> bool:
        return self.mode.table_name in (DIFF, self.state.document.table_names[0])

    def _read_selection(self) -> list[int]:
        if self._has_shared_ids:
            return list(self.state.selection)
        return _match_problems(self.state.document.table(), list(self.state.selection), self._listed)

    def _to_shared(self, ids: list[int]) -> list[int]:
        return ids if self._has_shared_ids else _match_problems(self._listed, ids, self.state.document.table())

    def _on_pick(self, ids: list[int]) -> None:
        self.mode.stage.table.select(ids)
        if self.mode.has_problems:
            self.state.select(self._to_shared(ids))
        self.mode.follow_selection()


def _write_speed(tflops: float) -> str:
    return f"{tflops:,.0f}" if tflops >= 100 else f"{tflops:.3g}"


def _match_problems(source: pl.DataFrame, ids: list[int], target: pl.DataFrame) -> list[int]:
    """Give the rows of one table that have the problems of these rows of another."""
    if not ids or "problem" not in source or "problem" not in target:
        return []
    problems = source.filter(pl.col("id").is_in(ids))["problem"]
    return target.filter(pl.col("problem").is_in(problems.implode()))["id"].to_list()


def _has_entries(state: State) -> bool:
    # A built library reads its entries only when they are asked for.
    return state.document.table_names[0] != state.document.entries_name or not state.document.entries.is_empty()


EXPLORE = Tab("Explore", ExploreView, has_content=_has_entries)
