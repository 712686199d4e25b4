"""The card beside a diff: one problem before and after."""

from typing import Any

import polars as pl

from workbench.core.units import format_change, format_duration
from workbench.formats.hipdnn.plots.intervals import plot_intervals
from workbench.views.base import Detail
from workbench.views.parts import markup
from workbench.views.parts.look import TONES
from workbench.views.parts.plot import Plot
from workbench.views.state import State


class ChangeDetail(Detail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._plot, self._below = Plot("What each run recorded for its winner"), markup.Html()

    def show(self, rows: pl.DataFrame) -> None:
        if rows.height != 1:
            super().show(rows)
            self.children = [self.text]
            return
        row, diff = rows.row(0, named=True), self.state.diff
        pills = (
            markup.pill(row[key], TONES[key].get(row[key], "plain")) + " " for key in ("change", "verdict") if row[key]
        )
        self.text.show(
            markup.tag("div", "wb-mono", row["problem"]),
            markup.tag("div", "", *pills, row["what_changed"] or row["engine"]),
        )
        sides = (
            config.table().filter(pl.col("id") == row[key]).with_columns(side=pl.lit(side))
            for side, key, config in (("before", "before_id", diff.before), ("after", "id", diff.after))
            if row[key] is not None
        )
        self._plot.show(plot_intervals(pl.concat(sides, how="diagonal_relaxed"), self.state.palette))
        self._below.show(
            *(
                markup.tag("div", "", text)
                for text in (row["reason"], _describe_winner_change(row), row["note"])
                if text
            )
        )
        self.children = [self.text, self._below, self._plot]


def _describe_winner_change(row: dict[str, Any]) -> str:
    old, cost = (
        row["before_engine"],
        f"{format_change(row['keep_ratio'])} ({format_duration(row['keep_cost_ms'], signed=True)})",
    )
    return {
        "better": f"The change matters: in the new run, keeping {old} would cost {cost}.",
        "tie": f"A tie: in the new run {old} is as fast, at {cost}.",
        "worse": f"The old engine is better: in the new run {old} is at {cost}.",
        "unknown": "The new run has no time for both engines, so the difference cannot be credited to the engine.",
    }.get(row["winner"], "")
