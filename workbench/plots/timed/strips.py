"""Real values by group, on a log axis: the points, and a box where there are enough for one."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
import polars as pl

from workbench.core import units
from workbench.plots import theme

_MAX_GROUPS = 16
_BOX_FROM = 8


def plot_strips(
    rows: pl.DataFrame,
    *,
    group: str,
    value: str,
    axis: Callable[[pl.Series, str], dict[str, Any]],
    title: str,
    colour: Callable[[str], str],
    link: str = "id",
    reference: float | None = None,
    order: Sequence[str] | None = None,
    label: Callable[[str], str] = str,
) -> go.Figure:
    """Plot the first groups of `order`, or else the largest by their medians. `rows` also has `problem` and `link`."""
    rows = rows.filter(pl.col(value) > 0, pl.col(value).is_finite()).drop_nulls(group)
    if rows.is_empty():
        return theme.draw_message("There are no times to plot.")
    sizes = rows.group_by(group).agg(n=pl.len(), median=pl.col(value).median())
    shown = sizes.sort(["n", group], descending=[True, False]).head(_MAX_GROUPS).sort("median", group)
    if order is not None:
        shown = pl.DataFrame({group: order}).join(sizes, on=group, maintain_order="left").head(_MAX_GROUPS)
    crowded = rows.height > theme.MAX_POINTS
    traces: list[Any] = []
    for position, name in enumerate(shown[group]):
        members = rows.filter(pl.col(group) == name)
        if members.height >= _BOX_FROM:
            traces.append(_draw_box(members[value], position, colour(name)))
        if not crowded or members.height < _BOX_FROM:
            traces.append(_draw_points(members, value, position, colour(name), name, link))
    notes = [f"Only {shown.height} of {sizes.height} rows."] if shown.height < sizes.height else []
    notes += [f"{rows.height:,} values are shown as boxes, whose whiskers reach the extremes."] if crowded else []
    names = units.shorten_distinctly(list(map(label, shown[group])), 26)
    labels = [f"{name} ({n:,})" for name, n in zip(names, shown["n"], strict=True)]
    figure = theme.build_figure(
        traces,
        xaxis=axis(rows[value], title),
        yaxis=theme.build_category_axis(labels),
        showlegend=False,
        note=" ".join(notes),
    )
    return figure if reference is None else figure.update_layout(shapes=[theme.draw_rule(x=reference)])


def jitter(count: int, width: float) -> list[float]:
    """Give offsets that spread points evenly across a strip, the same on every drawing."""
    return [0.0] if count == 1 else list((np.arange(count) * 0.618034 % 1 - 0.5) * width)


def _draw_box(values: pl.Series, position: int, colour: str) -> go.Box:
    low, q1, median, q3, high = ([float(q)] for q in np.quantile(values.to_numpy(), [0, 0.25, 0.5, 0.75, 1]))
    return go.Box(
        y=[position],
        **{"lowerfence": low, "q1": q1, "median": median, "q3": q3, "upperfence": high},
        orientation="h",
        width=0.62,
        line={"color": colour, "width": 1.2},
        fillcolor=theme.fade(colour),
        hoverinfo="skip",
    )


def _draw_points(rows: pl.DataFrame, value: str, position: int, colour: str, name: str, link: str) -> go.Scatter:
    pairs = rows.select("problem", value).rows()
    return go.Scatter(
        x=rows[value].to_list(),
        y=[position + offset for offset in jitter(rows.height, 0.45)],
        mode="markers",
        marker={"color": colour, "size": 6, "opacity": 0.8},
        **theme.build_hover(
            f"{theme.label(text)}<br>{theme.label(name)}: {units.format_cell(value, v)}" for text, v in pairs
        ),
        **theme.link(rows[link], link),
    )
