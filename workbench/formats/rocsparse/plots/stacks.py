"""Horizontal bars that are split into named parts."""

from collections.abc import Mapping
from typing import NamedTuple

import plotly.graph_objects as go
import polars as pl

from workbench.plots import theme

MAX_ROWS = 20
# A part with less of the width has no room for its number, which is still in its hover text.
_LABELLED = 0.05


class Fill(NamedTuple):
    """The hatching tells parts apart without their colour."""

    colour: str
    hatching: str = ""


STATUS_FILLS = {
    "execution_failed": Fill(theme.BAD, "x"),
    "test_failed": Fill(theme.COLOURS[3], "\\"),
    "non_reproducible": Fill(theme.WARN, "/"),
    "non_tested": Fill(theme.GREY, "."),
    "irrelevant": Fill(theme.GREY, "-"),
    "reproducible": Fill(theme.GOOD),
}


def plot_stacks(
    frame: pl.DataFrame, *, name: str, parts: Mapping[str, Fill], title: str, as_shares: bool = False
) -> go.Figure:
    """Plot the first rows of a frame with a column of counts per part. A bar selects the rows with its `name`."""
    shown = frame.head(MAX_ROWS)
    note = f"Only the first {shown.height} of {frame.height:,}." if shown.height < frame.height else ""
    names, totals = shown[name].to_list(), shown.select(pl.sum_horizontal(*parts)).to_series().to_list()
    traces = []
    for part, fill in parts.items():
        if any(amounts := shown[part].to_list()):
            rows = list(zip(names, amounts, totals, strict=True))
            pattern = {"shape": fill.hatching, "fillmode": "overlay", "fgcolor": "#fff", "fgopacity": 0.4, "size": 6}
            traces.append(
                go.Bar(
                    name=part,
                    x=[amount / max(total, 1) for _, amount, total in rows] if as_shares else amounts,
                    y=list(range(len(names))),
                    orientation="h",
                    width=min(0.72, 0.12 * len(names) + 0.15),
                    marker={"color": fill.colour, "pattern": pattern},
                    text=[
                        f"{amount:,}" if amount > _LABELLED * (total if as_shares else max(totals)) else ""
                        for _, amount, total in rows
                    ],
                    textposition="inside",
                    insidetextanchor="middle",
                    textangle=0,
                    constraintext="none",
                    textfont={"color": "#111", "size": 11},
                    **theme.build_hover(
                        f"{theme.label(row)}: {amount:,} of {total:,} {part}" for row, amount, total in rows
                    ),
                    **theme.link(names, name),
                )
            )
    scale = {"tickformat": ".0%", "range": [0, 1]} if as_shares else {"dtick": 1 if max(totals) < 8 else None}
    return theme.build_figure(
        traces,
        note=note,
        barmode="stack",
        showlegend=True,
        legend={"traceorder": "normal"},
        xaxis={"title": {"text": title}, **scale},
        yaxis=theme.build_category_axis(names, 24, ticklabelstandoff=4),
    )
