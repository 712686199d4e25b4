"""The charts of any table that has a winner and its time in each row."""

import plotly.graph_objects as go
import polars as pl

from workbench.core.units import format_duration
from workbench.plots import theme
from workbench.plots.bars import plot_bars
from workbench.plots.chart import Chart
from workbench.plots.timed.strips import plot_strips

_ALL_OPS = "all"


def list_winner_charts(entries: pl.DataFrame, palette: theme.Palette, winner: str, time: str) -> list[Chart]:
    """List the charts of winners. `winner` and `time` name their columns."""
    palette.learn(entries[winner])
    ops = (_ALL_OPS, *(entries["op"].unique(maintain_order=True).head(32) if "op" in entries else ()))
    measured = "minimum time" if time == "min_time_ms" else "time"

    def select_op(op: str) -> pl.DataFrame:
        return entries if op == _ALL_OPS else entries.filter(op=op)

    def draw_times(op: str) -> go.Figure:
        title = f"{measured} of the problems this engine won"
        return plot_strips(
            select_op(op), group=winner, value=time, axis=theme.build_time_axis, title=title, colour=palette
        )

    def draw_wins(op: str) -> go.Figure:
        return plot_bars(
            select_op(op).group_by(winner).len(), name=winner, value="len", title="entries won", colour=palette
        )

    def draw_totals(by: str) -> go.Figure:
        sums = entries.drop_nulls(time).group_by(by).agg(pl.sum(time))
        colour = palette if by == winner else lambda _: theme.ACCENT
        return plot_bars(
            sums, name=by, value=time, title=f"sum of {measured}s (ms)", text=format_duration, colour=colour
        )

    offered = [Chart("Wins", "Click a bar to select its entries.", draw_wins, ops, "Op")]
    if entries[time].count():
        caption = "Engines win different problems, so this shows mostly problem size, not which engine is faster."
        groups = tuple(name for name in (winner, "op", "problem") if name in entries)
        offered.insert(0, Chart("Times", caption, draw_times, ops, "Op"))
        offered.append(Chart("Total time", "Each entry counts once.", draw_totals, groups, "By"))
    return offered
