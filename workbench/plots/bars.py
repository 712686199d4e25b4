"""Horizontal bars, one per name."""

from collections.abc import Callable

import plotly.graph_objects as go
import polars as pl

from workbench.core.units import shorten_distinctly
from workbench.plots import theme

_MAX_BARS = 20


def plot_bars(
    frame: pl.DataFrame,
    *,
    name: str,
    value: str,
    title: str,
    text: Callable[[float], str] = "{:,.0f}".format,
    colour: Callable[[str], str] = lambda _: theme.ACCENT,
    label: Callable[[str], str] = str,
) -> go.Figure:
    """Plot the largest values of a frame that has a row per `name`. A bar selects the rows with its name."""
    if frame.is_empty():
        return theme.draw_message("There is nothing to count.")
    shown = frame.sort([value, name], descending=[True, False]).head(_MAX_BARS)
    note = f"Only the largest {shown.height} of {frame.height:,}." if shown.height < frame.height else ""
    names, values = shown[name].to_list(), shown[value].to_list()
    bars = go.Bar(
        x=values,
        y=list(range(len(names))),
        orientation="h",
        width=min(0.7, 0.12 * len(names) + 0.15),
        marker={"color": [colour(item) for item in names]},
        text=[text(amount) for amount in values],
        textposition="outside",
        cliponaxis=False,
        **theme.build_hover(f"{theme.label(item)}: {text(amount)}" for item, amount in zip(names, values, strict=True)),
        **theme.link(names, name),
    )
    xaxis = {"title": {"text": title}, "range": [0, max(values) * 1.22 or 1]}
    return theme.build_figure(
        [bars], xaxis=xaxis, yaxis=theme.build_category_axis(shorten_distinctly(list(map(label, names)), 36)), note=note
    )
