"""Each override's time or speed against the size of its GEMM."""

from typing import Literal

import plotly.graph_objects as go
import polars as pl

from workbench.core.units import format_duration
from workbench.plots import theme

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star")
_OTHERS = "others"
_IN_LEGEND = 5


def list_work_points(entries: pl.DataFrame) -> pl.DataFrame:
    """List the timed rows with their `operations`. Of too many, keep the slowest for their size in each band."""
    timed = entries.filter(pl.col("gflops") > 0).with_columns(operations=pl.col("gflops") * pl.col("time_ms") * 1e6)
    if timed.height <= theme.MAX_POINTS:
        return timed
    band = (pl.col("operations").rank("ordinal").cast(pl.Int64) - 1) * theme.MAX_POINTS // pl.len()
    return timed.with_columns(band=band).sort("gflops").unique("band", keep="first").drop("band")


def plot_work(entries: pl.DataFrame, y: Literal["time_ms", "gflops"], palette: theme.Palette) -> go.Figure:
    points = list_work_points(entries)
    if points.is_empty():
        return theme.draw_message("No row has a time.")
    colours = {winner: palette(winner) for winner in points["winner"].unique()}
    frequent = points.group_by("winner").len().sort("len", "winner", descending=[True, False])["winner"]
    named = [winner for winner in frequent if colours[winner] != theme.GREY][:_IN_LEGEND]
    points = points.with_columns(group=pl.when(pl.col("winner").is_in(named)).then("winner").otherwise(pl.lit(_OTHERS)))
    groups = sorted(points.partition_by("group"), key=lambda rows: (rows["group"][0] == _OTHERS, rows["group"][0]))
    traces = [_trace(rows, y, colours.get(rows["group"][0], theme.GREY)) for rows in groups]
    speed = {"title": {"text": "GFLOP/s"}, "rangemode": "tozero"}
    total = int((entries["gflops"] > 0).sum())
    left_out = (
        f"{total:,} rows: the slowest in each of {points.height:,} bands of size" if total > points.height else ""
    )
    return theme.build_figure(
        traces,
        xaxis={"type": "log", "title": {"text": "operations: 2·M·N·K·batch"}, "exponentformat": "SI", "dtick": 1},
        yaxis=theme.build_time_axis(points["time_ms"], "time") if y == "time_ms" else speed,
        annotations=theme.write_remark(left_out, below_legend=True),
        showlegend=True,
    )


def _trace(rows: pl.DataFrame, y: str, colour: str) -> go.Scatter:
    symbol = _SYMBOLS[theme.COLOURS.index(colour)] if colour in theme.COLOURS else "circle-open"
    described = rows.select("problem", "winner", "time_ms", "gflops").iter_rows()
    return go.Scatter(
        x=rows["operations"].to_list(),
        y=rows[y].to_list(),
        mode="markers",
        name=theme.label(rows["group"][0].removeprefix("Gemm_"), 15),
        marker={"color": colour, "symbol": symbol, "size": 8 if rows.height < 100 else 5},
        **theme.build_hover(
            f"{theme.label(problem)}<br>{theme.label(winner)}: {format_duration(time)}, {speed:,.0f} GFLOP/s"
            for problem, winner, time, speed in described
        ),
        **theme.link(rows["id"]),
    )
