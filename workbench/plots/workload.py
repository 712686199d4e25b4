"""Where a workload's calls or time go, and what a change does to them."""

from collections.abc import Callable
from functools import partial

import plotly.graph_objects as go
import polars as pl

from workbench.core import units
from workbench.core.units import format_calls
from workbench.plots import theme
from workbench.plots.chart import Chart
from workbench.problems.tensors import drop_strides

Brief = Callable[[str], str]
_BARS = 8
#: A colour, and a hatching so that colour is not the only sign.
_LOOKS = {"good": (theme.GOOD, ""), "warn": (theme.WARN, "/"), "bad": (theme.BAD, "x"), "plain": (theme.GREY, "")}
_TONES = {
    "exact": "good",
    "faster": "good",
    "added": "good",
    "changed": "warn",
    "unchanged": "plain",
    "within noise": "plain",
}
_TONES |= dict.fromkeys(("miss", "unanswered", "unclear", "slower", "removed"), "bad")
_WHOLE_THEN_TOP = "The whole workload comes first, and then its most called problems."


def list_coverage_charts(table: pl.DataFrame, brief: Brief = drop_strides) -> list[Chart]:
    """List the charts of a coverage. `brief` shortens a problem's text."""
    calls = Chart(
        "Calls",
        "What the calls get",
        _WHOLE_THEN_TOP,
        lambda _: _draw_shares(table, "calls", "outcome", "calls", brief),
    )
    if "measured_total_ms" in table:
        caption = "The whole workload comes first, and then its costliest problems."
        draw = partial(_draw_shares, table, "measured_total_ms", "outcome", "measured time", brief)
        return [Chart("Measured", "What the measured time gets", caption, lambda _: draw()), calls]
    if not table["total_ms"].count():
        return [calls]
    caption = "Calls times time. A miss has no time, so it shows only under Calls."
    return [
        calls,
        Chart(
            "Time",
            "Where the time goes",
            caption,
            lambda _: _draw_shares(table, "total_ms", "outcome", "weighted time", brief),
        ),
    ]


def list_impact_charts(table: pl.DataFrame, brief: Brief = drop_strides) -> list[Chart]:
    calls = Chart(
        "Calls",
        "What changes for the calls",
        _WHOLE_THEN_TOP,
        lambda _: _draw_shares(table, "calls", "change", "calls", brief),
    )
    if not (table["delta_total_ms"] != 0).any():
        return [calls]
    return [Chart("Time", "The problems that move the total the most", "", lambda _: _draw_moves(table, brief)), calls]


def _draw_shares(table: pl.DataFrame, weight: str, by: str, title: str, brief: Brief) -> go.Figure:
    """Draw the shares. The whole has a scale of its own, since one problem of hundreds is a sliver of it."""
    rows = table.filter(pl.col(weight) > 0).with_columns(length=pl.col(weight) / pl.sum(weight), kind=by)
    if rows.is_empty():
        return theme.draw_message("No problem of the workload is for this file.")
    parts = rows.group_by("kind").agg(pl.sum("length"), pl.len()).rows()
    traces, start = [], 0.0
    for kind, share, amount in sorted(parts, key=lambda part: (list(_LOOKS).index(_pick_tone(part[0])), part[0])):
        told = theme.build_hover([f"{kind}: {units.count(amount, 'problem')}"])
        traces.append(
            _draw_bars(kind, x=[share], y=[0], base=start, name=f"{kind} {share:.0%}", xaxis="x2", yaxis="y2", **told)
        )
        start += share
    top = rows.sort("length", descending=True, maintain_order=True).head(_BARS)
    figure = _draw_ranking(top, [f"{share:.1%}" for share in top["length"]], brief, traces)
    return figure.update_layout(
        xaxis={"title": {"text": f"Share of {title}"}, "tickformat": "~%", "range": [0, top["length"][0] * 1.2]},
        yaxis={"domain": [0, 0.89]},
        xaxis2={"visible": False, "range": [0, 1], "anchor": "y2"},
        yaxis2={"visible": False, "domain": [0.92, 1], "anchor": "x2"},
    )


def _draw_moves(table: pl.DataFrame, brief: Brief) -> go.Figure:
    delta, verdict = pl.col("delta_total_ms"), pl.col("verdict")
    kind = pl.when(verdict.is_in(["slower", "faster"])).then(verdict).otherwise(pl.lit("within noise"))
    top = (
        table.filter(delta != 0).with_columns(length=delta.abs(), kind=kind).sort("length", descending=True).head(_BARS)
    )
    figure = _draw_ranking(top, [units.format_duration(ms, signed=True) for ms in top["delta_total_ms"]], brief, [])
    title = {"text": "Calls times the change of time (ms)"}
    return figure.update_layout(xaxis={"title": title, "range": [0, top["length"][0] * 1.3]}, showlegend=True)


def _draw_ranking(top: pl.DataFrame, texts: list[str], brief: Brief, others: list[go.Bar]) -> go.Figure:
    """Draw bars with their long names above them."""
    top = top.with_row_index("place").with_columns(text=pl.Series(texts))
    traces = []
    for (kind,), rows in top.group_by("kind", maintain_order=True):
        told = (
            f"{theme.label(text)}<br>{format_calls(calls)}, {kind}"
            for text, calls in rows.select("problem", "calls").rows()
        )
        bars = _draw_bars(
            kind,
            name=kind,
            x=list(rows["length"]),
            y=list(rows["place"]),
            text=list(rows["text"]),
            width=0.3,
            showlegend=not others,
        )
        traces.append(
            bars.update(theme.build_hover(told) | theme.link(rows["id"]), textposition="outside", constraintext="none")
        )
    above = {"x": 0, "xanchor": "left", "yanchor": "bottom", "showarrow": False, "font": {"size": 10}, "borderpad": 0}
    names = [
        {"text": theme.label(name or brief(problem), 56), "y": place - 0.13, **above}
        for place, name, problem in top.select("place", "name", "problem").rows()
    ]
    yaxis = {"visible": False, "range": [max(top.height, 5) - 0.6, -0.7]}
    return theme.build_figure([*others, *traces], yaxis=yaxis, annotations=names, barmode="overlay")


def _pick_tone(kind: str) -> str:
    return _TONES.get(kind, "warn")


def _draw_bars(kind: str, **bars: object) -> go.Bar:
    colour, hatching = _LOOKS[_pick_tone(kind)]
    pattern = {"shape": hatching, "fillmode": "overlay", "size": 6, "solidity": 0.2, "fgopacity": 0.5}
    return go.Bar(orientation="h", marker={"color": colour, "pattern": pattern}, **bars)
