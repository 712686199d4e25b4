"""The candidates of one entry of a cache, each with its three quantiles."""

import plotly.graph_objects as go
import polars as pl

from workbench.core.units import count, format_change, format_duration
from workbench.formats.triton.parameters import abridge_kernel
from workbench.plots import theme
from workbench.plots.chart import Chart

TITLE, CAPTION = "Each candidate's time", "A dot is the median, and its bar runs from the 20th to the 80th percentile."
_MOST_SHOWN = 14


def offer_intervals(candidates: pl.DataFrame) -> list[Chart]:
    problems = tuple(candidates["problem"].unique(maintain_order=True))

    def draw(problem: str) -> go.Figure:
        return plot_intervals(candidates.filter(problem=problem))

    return [Chart("Intervals", TITLE, CAPTION, draw, problems, "Problem", place="card")] if problems else []


def plot_intervals(candidates: pl.DataFrame) -> go.Figure:
    """Draw the fastest candidates. The band is the winner's interval, so a bar that reaches it is a near tie."""
    ran = candidates.drop_nulls("time_ms")
    if ran.is_empty():
        return theme.draw_message("No candidate ran.")
    top, failed = ran.head(_MOST_SHOWN), candidates.height - ran.height
    scale, unit = (1000, "µs") if top["time_ms"][0] < 1 else (1, "ms")
    median, low, high = (top[name].fill_null(top["time_ms"]) * scale for name in ("time_ms", "p20_ms", "p80_ms"))
    bars = {"array": (high - median).to_list(), "arrayminus": (median - low).to_list(), "width": 3, "thickness": 1.5}
    others = top.height - 1
    points = go.Scatter(
        x=median.to_list(),
        y=list(range(top.height)),
        mode="markers",
        marker={
            "color": [theme.GOOD] + [theme.ACCENT] * others,
            "symbol": ["diamond"] + ["circle"] * others,
            "size": 9,
        },
        error_x={"type": "data", "symmetric": False, "color": theme.GREY, **bars},
        **theme.build_hover(
            f"{theme.label(kernel, 200)}<br>{format_duration(time)}, {format_change(slowdown)}"
            for kernel, time, slowdown in top["kernel", "time_ms", "slowdown"].rows()
        ),
    )
    band = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "x0": low[0], "x1": high[0], "line": {"width": 0}}
    notes = (
        f"Only the best {top.height} of {ran.height:,}." * (top.height < ran.height),
        f"{count(failed, 'candidate')} failed." * bool(failed),
    )
    return theme.build_figure(
        [points],
        xaxis={"title": {"text": f"time ({unit})"}},
        yaxis=theme.build_category_axis(list(map(abridge_kernel, top["kernel"])), 30),
        shapes=[band | {"fillcolor": theme.fade(theme.GOOD), "layer": "below"}],
        note=" ".join(filter(None, notes)),
        margin={"t": 8},
    )
