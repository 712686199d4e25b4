"""Which problems are tuned: each root by its size and its kind of transform."""

from collections.abc import Mapping
from typing import NamedTuple

import plotly.graph_objects as go
import polars as pl

from workbench.core.units import count
from workbench.plots import theme


class Mark(NamedTuple):
    colour: str
    symbol: str


def list_size_points(roots: pl.DataFrame, by: str) -> pl.DataFrame:
    """Give a point per root, with `transform`, `points` and `roots`.

    Too many are pooled by power of two, without an id.
    """
    direction = pl.when(kind="real").then(" " + pl.col("direction")).otherwise(pl.lit(""))
    placed = roots.filter(pl.col("points") > 0).select(
        *("id", "problem", "points", by),
        transform=pl.format("{}D {}{} {}", "dimensions", "kind", direction, "placement"),
        roots=pl.lit(1),
    )
    if placed.height <= theme.MAX_POINTS:
        return placed
    pooled = placed.group_by("transform", by, points=2 ** pl.col("points").log(2).floor(), maintain_order=True)
    return pooled.agg(pl.col("roots").sum())


def plot_sizes(roots: pl.DataFrame, *, by: str, marks: Mapping[str, Mark]) -> go.Figure:
    """Plot the roots by size. `marks` gives each value of the column `by` its look, and its lane within a row."""
    points = list_size_points(roots, by)
    if points.is_empty():
        return theme.draw_message("No root has a token that tells its size.")
    is_pooled = "id" not in points.columns
    rows = sorted(set(points["transform"]))
    present = [name for name in marks if name in points[by]]
    traces = []
    for lane, name in enumerate(present):
        own = points.filter(pl.col(by) == name)
        offset = (lane - (len(present) - 1) / 2) * 0.44 / len(present)
        texts = [count(n, "root") for n in own["roots"]] if is_pooled else [theme.label(t) for t in own["problem"]]
        traces.append(
            go.Scatter(
                name=name,
                x=own["points"].to_list(),
                y=[rows.index(row) + offset for row in own["transform"]],
                mode="markers",
                marker={"color": marks[name].colour, "symbol": marks[name].symbol, "size": 9, "opacity": 0.85},
                **theme.build_hover(texts),
                **({} if is_pooled else theme.link(own["id"])),
            )
        )
    title = "Points per transform" + (f" ({roots.height:,} roots, pooled by power of two)" if is_pooled else "")
    xaxis = {"type": "log", "title": {"text": title}, "dtick": 1, "exponentformat": "SI", "minexponent": 2}
    return theme.build_figure(
        traces, xaxis=xaxis, yaxis=theme.build_category_axis(rows, showgrid=True), showlegend=True
    )
