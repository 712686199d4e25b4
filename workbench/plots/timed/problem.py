"""The candidates of one problem: ranked, as distributions, and sample by sample."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import plotly.graph_objects as go
import polars as pl

from workbench.core.units import format_change, format_duration, shorten
from workbench.plots import theme
from workbench.plots.chart import Chart
from workbench.plots.timed.strips import jitter
from workbench.stats.samples import IS_SAMPLE

_MAX_RANKED = 20
_MAX_DISTRIBUTIONS = 6
_MAX_SAMPLES = 400
_VIOLIN_FROM = 10


def list_problem_charts(ranked: pl.DataFrame, samples: pl.DataFrame, palette: theme.Palette) -> list[Chart]:
    """List the charts of one problem, given its `ranked` candidates and its tidy `samples`."""
    ranked, raw = ranked.drop_nulls("time_ms"), samples.filter(IS_SAMPLE)
    ranking = Chart("Ranking", "Each candidate against the best", "", lambda _: plot_ranking(ranked, palette))
    if raw.is_empty() or ranked.is_empty():
        return [ranking]
    return [
        Chart(
            "Distributions",
            "Each engine's samples",
            "Each has its own scale.",
            lambda _: plot_distributions(ranked, raw, palette),
        ),
        ranking,
        Chart(
            "By iteration",
            "Each engine's samples in order",
            "A slow first sample shows on the left.",
            lambda _: plot_iterations(ranked, raw, palette),
        ),
    ]


def _note_slower(ranked: pl.DataFrame, most: int) -> str:
    return f"Only the best {most} of {ranked.height:,}." if ranked.height > most else ""


def _note_samples(ranked: pl.DataFrame, raw: pl.DataFrame) -> str:
    is_cut = (raw.group_by("engine_name", "knobs").len()["len"] > _MAX_SAMPLES).any()
    return f"{_note_slower(ranked, _MAX_DISTRIBUTIONS)} {f'Only the first {_MAX_SAMPLES} samples.' * is_cut}".strip()


def _name_candidates(ranked: pl.DataFrame) -> list[str]:
    """Name the candidates. An engine's knobs are named only where it has several variants."""
    pairs = zip(ranked["engine_name"], ranked["knobs"], ranked["engine_name"].is_duplicated(), strict=True)
    return [f"{name} {shorten(knobs, 18)}".strip() if several else name for name, knobs, several in pairs]


def _attach_samples(ranked: pl.DataFrame, raw: pl.DataFrame) -> Iterator[tuple[str, dict[str, Any], pl.DataFrame]]:
    top = ranked.head(_MAX_DISTRIBUTIONS)
    for name, row in zip(_name_candidates(top), top.rows(named=True), strict=True):
        yield name, row, raw.filter(engine_name=row["engine_name"], knobs=row["knobs"]).head(_MAX_SAMPLES)


def plot_ranking(ranked: pl.DataFrame, palette: theme.Palette) -> go.Figure:
    if ranked.is_empty():
        return theme.draw_message("No candidate ran.")
    top = ranked.head(_MAX_RANKED)
    points = go.Scatter(
        x=top["slowdown"].to_list(),
        y=list(range(top.height)),
        mode="markers+text",
        marker={"color": [palette(name) for name in top["engine_name"]], "size": 10},
        text=[f" {format_duration(time)}" for time in top["time_ms"]],
        textposition="middle right",
        cliponaxis=False,
        **theme.build_hover(
            f"{theme.label(n)}: {format_change(s)}" for n, s in zip(_name_candidates(top), top["slowdown"], strict=True)
        ),
    )
    return theme.build_figure(
        [points],
        xaxis=theme.build_factor_axis(top["slowdown"], f"{top['statistic'][0]} time over the best"),
        yaxis=theme.build_category_axis(_name_candidates(top), 26),
        shapes=[theme.draw_rule(x=1)],
        note=_note_slower(ranked, _MAX_RANKED),
        margin={"r": 60, "t": 18},
    )


def plot_distributions(ranked: pl.DataFrame, raw: pl.DataFrame, palette: theme.Palette) -> go.Figure:
    """Give each engine an axis, since engines differ by factors while each varies by a percent."""
    rows = list(_attach_samples(ranked, raw))
    traces: list[Any] = []
    layout: dict[str, Any] = {"annotations": [], "showlegend": False, "margin": {"t": 2, "l": 150, "b": 2}}
    for position, (name, row, samples) in enumerate(rows):
        scale, unit = (1000, "µs") if row["time_ms"] < 1 else (1, "ms")
        times, colour = (samples["time_ms"] * scale).to_list(), palette(row["engine_name"])
        suffix = str(position + 1) if position else ""
        axes = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
        if len(times) >= _VIOLIN_FROM:
            shape = {"line": {"color": colour, "width": 1}, "fillcolor": theme.fade(colour), "spanmode": "hard"}
            traces.append(go.Violin(x=times, y0=0, width=1, points=False, hoverinfo="skip", **shape, **axes))
        marker = {"color": colour, "size": 3.5 if len(times) >= _VIOLIN_FROM else 7, "opacity": 0.75}
        hover = theme.build_hover(map(format_duration, samples["time_ms"]))
        traces.append(go.Scatter(x=times, y=jitter(len(times), 0.5), mode="markers", marker=marker, **hover, **axes))
        top, height = 1 - position / len(rows), 1 / len(rows)
        layout[f"yaxis{suffix}"] = {
            "domain": [max(top - 0.62 * height, 0), top],
            "visible": False,
            "range": [-0.55, 0.55],
        }
        layout[f"xaxis{suffix}"] = {
            "anchor": f"y{suffix}",
            "ticksuffix": f" {unit}",
            "nticks": 3,
            "tickfont": {"size": 10},
            "tickangle": 0,
        }
        standing = format_change(row["slowdown"]) if position else "best"
        text = f"<b>{theme.label(name, 19)}</b><br>{format_duration(row['time_ms'])}, {standing}"
        layout["annotations"].append(
            {"text": text, "xref": "paper", "yref": "paper", "x": 0, "y": top, "xanchor": "left", "xshift": -148}
            | {"yanchor": "top", "align": "left", "showarrow": False, "font": {"size": 11}}
        )
    return theme.build_figure(traces, note=_note_samples(ranked, raw), **layout)


def plot_iterations(ranked: pl.DataFrame, raw: pl.DataFrame, palette: theme.Palette) -> go.Figure:
    traces = [
        go.Scatter(
            x=samples["iteration"].to_list() if samples["iteration"].count() else None,
            y=((samples["time_ms"] / row["time_ms"] - 1) * 100).to_list(),
            name=theme.label(name, 22),
            mode="lines+markers",
            line={"color": palette(row["engine_name"]), "width": 1},
            marker={"size": 4, "symbol": symbol},
            **theme.build_hover(f"{theme.label(name)}: {format_duration(time)}" for time in samples["time_ms"]),
        )
        for symbol, (name, row, samples) in zip(theme.SYMBOLS, _attach_samples(ranked, raw), strict=False)
    ]
    yaxis = {"title": {"text": "against its median"}, "ticksuffix": "%"}
    return theme.build_figure(
        traces, xaxis={"title": {"text": "iteration"}}, yaxis=yaxis, note=_note_samples(ranked, raw)
    )


def offer_for_each_problem(ranked: pl.DataFrame, samples: pl.DataFrame, palette: theme.Palette) -> list[Chart]:
    """Offer the charts of one problem with a variant for each problem, as `wb.plot` takes them."""

    def list_charts(problem: str) -> dict[str, Chart]:
        charts = list_problem_charts(ranked.filter(problem=problem), samples.filter(problem=problem), palette)
        return {chart.name: chart for chart in charts}

    def draw(name: str, problem: str) -> go.Figure:
        chart = list_charts(problem).get(name)
        return chart.draw("") if chart else theme.draw_message("This problem has no samples.")

    problems = tuple(ranked["problem"].unique(maintain_order=True))
    return [
        replace(chart, draw=partial(draw, chart.name), variants=problems, variant_label="Problem", place="card")
        for chart in list_problem_charts(ranked, samples, palette)
        if problems
    ]
