"""Time against workspace, for the candidates of one convolution."""

import plotly.graph_objects as go
import polars as pl

from workbench.core.units import format_byte_size, format_duration
from workbench.plots import theme

TITLE = "Each candidate's time against the workspace that it needs"


def plot_workspace(ranked: pl.DataFrame, palette: theme.Palette) -> go.Figure:
    """Plot time against workspace. Points carry their rank. The steps are the time that each workspace limit leaves."""
    timed = ranked.filter(pl.col("time_ms") > 0)
    if timed.is_empty():
        return theme.draw_message("No solver of this entry has a measured time.")
    # Many solvers need none, so the axis has a place for each amount in turn, and is not to scale.
    timed = timed.with_columns(place=pl.col("workspace_bytes").rank("dense") - 1)
    amounts = timed["workspace_bytes"].unique().sort()
    best = timed.group_by("place").agg(pl.min("time_ms")).sort("place")["time_ms"].cum_min().to_list()
    steps = go.Scatter(
        x=[*range(len(best)), len(best) - 0.5],
        y=[*best, best[-1]],
        mode="lines",
        line={**theme.RULE, "shape": "hv"},
        hoverinfo="skip",
    )
    described = timed.select("engine", "time_ms", "workspace_bytes").rows()
    points = go.Scatter(
        x=timed["place"].to_list(),
        y=timed["time_ms"].to_list(),
        mode="markers+text",
        text=timed["rank"].cast(pl.String).to_list(),
        textposition=["middle left" if rank % 2 else "middle right" for rank in timed["rank"]],
        cliponaxis=False,
        marker={"color": [palette(name) for name in timed["engine"]], "size": 10},
        **theme.build_hover(
            f"{theme.label(name)}<br>{format_duration(ms)}, {format_byte_size(space)}" for name, ms, space in described
        ),
    )
    xaxis = {
        "title": {"text": "workspace, in rising order"},
        "tickvals": list(range(len(amounts))),
        "ticktext": [format_byte_size(amount) for amount in amounts],
        "range": [-0.5, len(amounts) - 0.5],
        "showgrid": False,
    }
    yaxis = theme.build_time_axis(timed["time_ms"], "time")
    return theme.build_figure([steps, points], xaxis=xaxis, yaxis=yaxis, showlegend=False, margin={"t": 6})
