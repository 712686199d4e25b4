"""What was recorded for one problem, against the dates of the commits."""

import plotly.graph_objects as go
import polars as pl

from workbench.core import units
from workbench.plots import theme


def plot_dates(rows: pl.DataFrame) -> go.Figure:
    """Plot rows of a history's `times`. A value holds until the next commit, so the line has steps."""
    column = "time_ms" if rows["time_ms"].count() else "perf"
    rows = rows.filter(pl.col(column) > 0).reverse()
    switched = (rows["change"] != "unchanged").to_list()
    trace = go.Scatter(
        x=rows["date"].to_list(),
        y=rows[column].to_list(),
        mode="lines+markers",
        line={"color": theme.GREY, "width": 1.2, "shape": "hv"},
        marker={
            "color": [theme.WARN if new else theme.ACCENT for new in switched],
            "symbol": ["star" if new else "circle" for new in switched],
            "size": [13 if new else 7 for new in switched],
        },
        cliponaxis=False,
        **theme.build_hover(
            f"{theme.label(text)}<br>{units.format_cell(column, value)}"
            for text, value in rows["subject", column].rows()
        ),
    )
    axis = (
        theme.build_time_axis(rows[column], "recorded time")
        if column == "time_ms"
        else {"title": {"text": "recorded perf"}}
    )
    return theme.build_figure([trace], yaxis=axis, xaxis={"showgrid": False}, note="★ marks another kernel.")
