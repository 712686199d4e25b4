"""The charts on offer for a hipDNN config, and for a diff of two."""

import plotly.graph_objects as go
import polars as pl

from workbench.core.diff import Diff
from workbench.core.units import duration
from workbench.formats.hipdnn.document import Config
from workbench.plots import theme
from workbench.plots.bars import plot_bars
from workbench.plots.chart import Chart
from workbench.plots.timed.diff_charts import timed_diff_charts
from workbench.plots.timed.engines import engine_charts
from workbench.plots.timed.strips import plot_strips
from workbench.problems.tensors import STRIDES

_ALL_OPS = "all"
_SHORT_PROBLEM = pl.col("problem").str.replace_all(STRIDES, "")
_FIRST_TENSOR = pl.col("problem").str.extract(r"=([-0-9*x]*)").str.split("x")
_GROUPS = {
    "op": pl.col("op"),
    "engine": pl.col("engine"),
    **{f"dimension {axis}": _FIRST_TENSOR.list.get(axis, null_on_oob=True) for axis in range(4)},
}


def document_charts(config: Config, palette: theme.Palette) -> list[Chart]:
    entries = config.table()
    palette.learn(entries["engine"])
    ops = (_ALL_OPS, *entries["op"].unique(maintain_order=True).head(32))

    def of(op: str) -> pl.DataFrame:
        return entries if op == _ALL_OPS else entries.filter(op=op)

    def times(op: str) -> go.Figure:
        title = "minimum time of the problems this engine won"
        return plot_strips(
            of(op), group="engine", value="min_time_ms", axis=theme.time_axis, title=title, colour=palette
        )

    def wins(op: str) -> go.Figure:
        return plot_bars(
            of(op).group_by("engine").len(), name="engine", value="len", title="entries won", colour=palette
        )

    def totals(by: str) -> go.Figure:
        sums = entries.drop_nulls("min_time_ms").group_by(by).agg(pl.sum("min_time_ms"))
        colour = palette if by == "engine" else lambda _: theme.ACCENT
        return plot_bars(
            sums, name=by, value="min_time_ms", title="sum of minimum times (ms)", text=duration, colour=colour
        )

    offered = [Chart("Wins", "Click a bar to select its entries.", wins, ops, "Op")]
    if entries["min_time_ms"].count():
        caption = "Engines win different problems, so this shows mostly problem size, not which engine is faster."
        offered.insert(0, Chart("Times", caption, times, ops, "Op"))
        offered.append(Chart("Total time", "Each entry counts once.", totals, ("engine", "op", "problem"), "By"))
    if "candidates" in config.table_names:
        ranked = config.table("candidates")
        palette.learn(ranked["engine_name"])
        offered = [*engine_charts(ranked, palette), *offered]
    return offered


def diff_charts(diff: Diff[Config], palette: theme.Palette) -> list[Chart]:
    table = diff.table()
    palette.learn(table["engine"])

    def grouped(by: str) -> go.Figure:
        return plot_strips(
            table.with_columns(group=_GROUPS[by]),
            group="group",
            value="ratio",
            axis=theme.change_axis,
            title="change in time",
            colour=palette if by == "engine" else lambda _: theme.ACCENT,
            reference=1,
        )

    offered = timed_diff_charts(table, _SHORT_PROBLEM)
    caption = "A dimension is one of the first tensor's; 0 is usually the batch."
    return [*offered, Chart("By group", caption, grouped, tuple(_GROUPS), "By")] if offered else []
