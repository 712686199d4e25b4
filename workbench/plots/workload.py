"""Where a workload's calls or time go, and what a change does to them."""

from collections.abc import Callable

import plotly.graph_objects as go
import polars as pl

from workbench.core import units
from workbench.core.workload import calls_text
from workbench.plots import theme
from workbench.plots.chart import Chart
from workbench.problems.tensors import without_strides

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


def coverage_charts(table: pl.DataFrame, brief: Brief = without_strides) -> list[Chart]:
    """`brief` shortens a problem's text."""
    caption = "The whole workload, then its most called problems."
    calls = Chart("Calls", caption, lambda _: _shares(table, "calls", "outcome", "calls", brief))
    if not table["total_ms"].count():
        return [calls]
    caption = "Calls times time. A miss has no time, so it shows only under Calls."
    return [calls, Chart("Time", caption, lambda _: _shares(table, "total_ms", "outcome", "weighted time", brief))]


def impact_charts(table: pl.DataFrame, brief: Brief = without_strides) -> list[Chart]:
    caption = "The whole workload, then its most called problems."
    calls = Chart("Calls", caption, lambda _: _shares(table, "calls", "change", "calls", brief))
    if not (table["delta_total_ms"] != 0).any():
        return [calls]
    return [Chart("Time", "The problems that move the total the most.", lambda _: _moves(table, brief)), calls]


def _shares(table: pl.DataFrame, weight: str, by: str, title: str, brief: Brief) -> go.Figure:
    """The whole has a scale of its own, since one problem of hundreds is a sliver of it."""
    rows = table.filter(pl.col(weight) > 0).with_columns(length=pl.col(weight) / pl.sum(weight), kind=by)
    if rows.is_empty():
        return theme.empty("No problem of the workload is for this file.")
    parts = rows.group_by("kind").agg(pl.sum("length"), pl.len()).rows()
    traces, start = [], 0.0
    for kind, share, amount in sorted(parts, key=lambda part: (list(_LOOKS).index(_tone(part[0])), part[0])):
        told = theme.hover([f"{kind}: {units.count(amount, 'problem')}"])
        traces.append(
            _bars(kind, x=[share], y=[0], base=start, name=f"{kind} {share:.0%}", xaxis="x2", yaxis="y2", **told)
        )
        start += share
    top = rows.sort("length", descending=True, maintain_order=True).head(_BARS)
    figure = _ranked(top, [f"{share:.1%}" for share in top["length"]], brief, traces)
    return figure.update_layout(
        xaxis={"title": {"text": f"Share of {title}"}, "tickformat": "~%", "range": [0, top["length"][0] * 1.2]},
        yaxis={"domain": [0, 0.89]},
        xaxis2={"visible": False, "range": [0, 1], "anchor": "y2"},
        yaxis2={"visible": False, "domain": [0.92, 1], "anchor": "x2"},
    )


def _moves(table: pl.DataFrame, brief: Brief) -> go.Figure:
    delta, verdict = pl.col("delta_total_ms"), pl.col("verdict")
    kind = pl.when(verdict.is_in(["slower", "faster"])).then(verdict).otherwise(pl.lit("within noise"))
    top = (
        table.filter(delta != 0).with_columns(length=delta.abs(), kind=kind).sort("length", descending=True).head(_BARS)
    )
    figure = _ranked(top, [units.duration(ms, signed=True) for ms in top["delta_total_ms"]], brief, [])
    title = {"text": "Calls times the change of time (ms)"}
    return figure.update_layout(xaxis={"title": title, "range": [0, top["length"][0] * 1.3]}, showlegend=True)


def _ranked(top: pl.DataFrame, texts: list[str], brief: Brief, others: list[go.Bar]) -> go.Figure:
    """Names are long, so each stands above its bar."""
    top = top.with_row_index("place").with_columns(text=pl.Series(texts))
    traces = []
    for (kind,), rows in top.group_by("kind", maintain_order=True):
        told = (
            f"{theme.label(text)}<br>{calls_text(calls)}, {kind}"
            for text, calls in rows.select("problem", "calls").rows()
        )
        bars = _bars(
            kind,
            name=kind,
            x=list(rows["length"]),
            y=list(rows["place"]),
            text=list(rows["text"]),
            width=0.3,
            showlegend=not others,
        )
        traces.append(
            bars.update(theme.hover(told) | theme.link(rows["id"]), textposition="outside", constraintext="none")
        )
    above = {"x": 0, "xanchor": "left", "yanchor": "bottom", "showarrow": False, "font": {"size": 10}, "borderpad": 0}
    names = [
        {"text": theme.label(name or brief(problem), 56), "y": place - 0.13, **above}
        for place, name, problem in top.select("place", "name", "problem").rows()
    ]
    yaxis = {"visible": False, "range": [max(top.height, 5) - 0.6, -0.7]}
    return theme.figure([*others, *traces], yaxis=yaxis, annotations=names, barmode="overlay")


def _tone(kind: str) -> str:
    return _TONES.get(kind, "warn")


def _bars(kind: str, **bars: object) -> go.Bar:
    colour, hatching = _LOOKS[_tone(kind)]
    pattern = {"shape": hatching, "fillmode": "overlay", "size": 6, "solidity": 0.2, "fgopacity": 0.5}
    return go.Bar(orientation="h", marker={"color": colour, "pattern": pattern}, **bars)
