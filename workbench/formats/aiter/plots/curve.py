"""Time or speed against M, or against the number of tokens, for one layer on one GPU."""

from typing import Any, Literal

import plotly.graph_objects as go
import polars as pl

from workbench.core.units import format_duration
from workbench.formats.aiter.check import IS_FAR_SLOWER
from workbench.plots import theme

Measure = Literal["time_ms", "tflops"]
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star")


def plot_curve(rows: pl.DataFrame, size: str, y: Measure, palette: theme.Palette, asked: int = 0) -> go.Figure:
    """Plot one of `JoinedFamily.curves` against the column `size`. A line marks the size that was `asked` for."""
    rows = rows.filter(pl.col(y).is_not_null(), pl.col("size") > 0).with_columns(pl.col("backend").fill_null("unknown"))
    if rows.is_empty():
        return theme.draw_message(f"No row of this layer has {'a time' if y == 'time_ms' else 'TFLOPS'}.")
    total = rows.height
    if total > theme.MAX_POINTS:
        band = pl.int_range(pl.len()) * theme.MAX_POINTS // pl.len()
        rows = rows.with_columns(band=band).sort("time_ms").unique("band", keep="last").sort("size")
    line = go.Scatter(
        **_list_coordinates(rows, y), mode="lines", line={"color": theme.FAINT}, hoverinfo="skip", showlegend=False
    )
    dot = 8 if rows.height < 100 else 5
    traces = [
        line,
        *(_draw_points(part, y, palette, dot) for part in rows.sort("backend", "size").partition_by("backend")),
    ]
    if (slow := rows.filter(IS_FAR_SLOWER)).height:
        ring = {"symbol": "circle-open", "size": dot + 8, "color": theme.BAD, "line": {"width": 1.5}}
        name = f"far slower than a larger {size}"
        traces.append(
            go.Scatter(**_list_coordinates(slow, y), mode="markers", name=name, marker=ring, hoverinfo="skip")
        )
    thinned = f"{total:,} rows: the slowest in each of {rows.height:,} bands" if total > rows.height else ""
    speed = {"title": {"text": "TFLOPS"}, "rangemode": "tozero"}
    return theme.build_figure(
        traces,
        xaxis=_build_size_axis([*rows["size"], asked], size),
        yaxis=theme.build_time_axis(rows["time_ms"], "time") if y == "time_ms" else speed,
        shapes=[theme.draw_rule(x=asked, colour=theme.ACCENT)] if asked else [],
        annotations=theme.write_remark(thinned, below_legend=True),
        showlegend=True,
    )


def _list_coordinates(rows: pl.DataFrame, y: Measure) -> dict[str, Any]:
    return {"x": rows["size"].to_list(), "y": rows[y].to_list()}


def _draw_points(rows: pl.DataFrame, y: Measure, palette: theme.Palette, dot: int) -> go.Scatter:
    colour = palette(backend := rows["backend"][0])
    symbol = _SYMBOLS[theme.COLOURS.index(colour)] if colour in theme.COLOURS else "circle-open"
    described = rows.select("size", "time_ms", "tflops", "winner").iter_rows()
    return go.Scatter(
        **_list_coordinates(rows, y),
        mode="markers",
        name=theme.label(backend, 20),
        marker={"color": colour, "symbol": symbol, "size": dot},
        **theme.build_hover(
            f"{size}: {format_duration(time)}{f', {speed:,.4g} TFLOPS' if speed else ''}"
            f"<br>{theme.label(winner or '', 70)}"
            for size, time, speed, winner in described
        ),
        **theme.link(rows["id"]),
    )


def _build_size_axis(sizes: list[int], name: str) -> dict[str, Any]:
    """Build a log axis, since tuned sizes are mostly powers of two."""
    low, high = min(filter(None, sizes)).bit_length() - 1, max(sizes).bit_length()
    ticks = [1 << power for power in range(low, high + 1, 1 + (high - low) // 9)]
    title = "M (rows of the input)" if name == "M" else "tokens"
    return {"type": "log", "title": {"text": title}, "tickvals": ticks, "ticktext": list(map(str, ticks))}
