"""A problem's candidates: their time against one of their settings."""

import plotly.graph_objects as go
import polars as pl

from workbench.core.units import format_duration, format_heading
from workbench.formats.timings.reading import ROBUST
from workbench.plots import theme
from workbench.stats.samples import SCHEMA

_NOT_SETTINGS = {*SCHEMA, "id", "slowdown", "rank", "kernel_name", "solution_name", "gflops", ROBUST} - {
    "workspace_size"
}


def find_varying_settings(ranked: pl.DataFrame) -> tuple[str, ...]:
    usable = (column for column in ranked if column.name not in _NOT_SETTINGS and not column.dtype.is_nested())
    return tuple(column.name for column in usable if column.n_unique() > 1)


def plot_settings(ranked: pl.DataFrame, setting: str) -> go.Figure:
    rows = ranked.drop_nulls(["time_ms", setting]).head(theme.MAX_POINTS)
    values = rows[setting]
    points = go.Scatter(
        x=values.to_list() if values.dtype.is_numeric() else [theme.label(value, 24) for value in values],
        y=rows["time_ms"].to_list(),
        mode="markers",
        marker={
            "color": [theme.GOOD if rank == 1 else theme.ACCENT for rank in rows["rank"]],
            "symbol": ["star" if rank == 1 else "circle" for rank in rows["rank"]],
            "size": [13 if rank == 1 else 7 for rank in rows["rank"]],
        },
        **theme.build_hover(
            f"{theme.label(n)}: {format_duration(t)}" for n, t in rows.select("engine_name", "time_ms").rows()
        ),
    )
    xaxis = {
        "title": {"text": theme.label(format_heading(setting))},
        "type": "linear" if values.dtype.is_numeric() else "category",
    }
    return theme.build_figure([points], xaxis=xaxis, yaxis=theme.build_time_axis(rows["time_ms"], "time"))
