"""A series: problems by runs, and one problem's line."""

import math
import os
from typing import Protocol

import numpy as np
import plotly.graph_objects as go
import polars as pl

from workbench.core.units import format_change, format_duration, shorten_name
from workbench.plots import theme
from workbench.plots.chart import Chart
from workbench.problems.tensors import drop_strides
from workbench.stats.series.events import EVERY_PROBLEM, Analysis

_LABELLED_ROWS, _MOST_ROWS, _TICKS = 16, 200, 8
_DIVERGING = ((0, theme.ACCENT), (0.5, "rgba(128,134,142,0.12)"), (1, theme.BAD))
# The two plots stand one above the other, with each run in one place.
_ALIGNED = {"l": 76, "r": 52}
_MARKS = {"step": "triangle-right", "creep": "diamond", "flips": "x"}


class Series(Protocol):
    """What these charts need of a series."""

    analysis: Analysis
    threshold: float

    @property
    def labels(self) -> list[str]: ...

    @property
    def slots(self) -> pl.Series: ...

    def table(self, name: str | None = None) -> pl.DataFrame: ...

    def list_problem_times(self, slot: int) -> pl.DataFrame: ...


def list_series_charts(series: Series, palette: theme.Palette, only: pl.Series | None = None) -> list[Chart]:
    """List the charts of all the problems of a series, or of `only` these."""
    slots = series.slots
    if only is not None:
        slots = slots.filter(series.analysis.runs.problems.gather(slots).is_in(only.implode()))
    names = dict(zip(series.analysis.runs.problems.gather(slots), slots, strict=True))
    return [
        Chart(
            "Runs",
            "How each problem's time moved from run to run",
            "Each is against its first level, worst first. ▶ step, ◆ creep, ✕ flips.",
            lambda _: plot_runs(series, slots),
        ),
        Chart(
            "Problem",
            "The time in each run",
            "The line is the level without noise. Points are coloured by choice.",
            lambda name: plot_line(series, names.get(name), palette),
            (*names, EVERY_PROBLEM),
            "Problem",
            variants_differ=True,
        ),
    ]


def plot_runs(series: Series, slots: pl.Series, *, beside_a_table: bool = False) -> go.Figure:
    """Plot the problems with an event, and then the slowest. The top row is what all problems share.

    `beside_a_table` it leaves the names to that table, since it has no room for them whole.
    """
    analysis, events = series.analysis, series.table()
    eventful = int(slots.is_in(events.filter(pl.col("tie").ne_missing(other=True))["problem_id"].implode()).sum())
    shown = slots.head(min(max(eventful, _LABELLED_ROWS), _MOST_ROWS)).to_numpy()
    effect, logs = analysis.together.effect, analysis.runs.logs[shown]
    moves = np.vstack([effect - np.median(effect[:3]), logs - analysis.levels[shown, :1]])
    if np.isnan(logs).all():
        return theme.draw_message("There are no times to plot.")
    problems = [EVERY_PROBLEM, *analysis.runs.problems.gather(shown)]
    reach = min(max(float(np.nanquantile(np.abs(moves), 0.99)), math.log1p(3 * series.threshold)), math.log(2))
    labels = list(map(theme.label, series.labels))
    heatmap = go.Heatmap(
        z=moves.round(4).tolist(),
        zmin=-reach,
        zmax=reach,
        colorscale=_DIVERGING,
        colorbar={
            "tickvals": [-reach, 0, reach],
            "ticktext": [
                f"{math.expm1(side):+.0%}".replace("-", "−").replace("+0%", "0%") for side in (-reach, 0, reach)
            ],
            "thickness": 8,
            "outlinewidth": 0,
            "xpad": 4,
        },
        xgap=int(len(labels) <= 60),
        ygap=int(len(problems) <= 60),
        hoverongaps=False,
        hovertext=[
            [f"{name}<br>{run}: {format_change(ratio)}" for run, ratio in zip(labels, row, strict=True)]
            for name, row in zip(map(theme.label, problems), np.exp(moves).tolist(), strict=True)
        ],
        hoverinfo="text",
        customdata=[[[problem]] * len(labels) for problem in problems],
        meta={"column": "problem"},
    )
    marked = events.join(pl.DataFrame({"problem": problems}).with_row_index("y"), on="problem", maintain_order="left")
    is_dense = len(problems) > 2 * _LABELLED_ROWS
    marks = go.Scatter(
        x=marked["run_index"].to_list(),
        y=marked["y"].to_list(),
        mode="markers",
        marker={
            "symbol": [_MARKS[name] for name in marked["event"]],
            "size": 4 if is_dense else 7,
            "color": "#fff",
            "line": {"color": "#24292f", "width": 1},
        },
        **theme.link(marked["problem"], "problem"),
        **theme.build_hover(
            f"{theme.label(problem)}<br>{theme.label(reason)}" for problem, reason in marked["problem", "reason"].rows()
        ),
    )
    names = theme.build_category_axis([drop_strides(name) for name in problems], 56, tickfont={"size": 10})
    part = f"the worst {len(shown)} of {len(slots):,}"
    if events.filter(pl.col("ratio") < 1, pl.col("problem_id").is_in(shown.tolist())).height:
        part = f"{len(shown)} of {len(slots):,}, events first"
    if is_dense or beside_a_table:
        names |= {"tickvals": [0], "ticktext": ["all"]}
    layout = {"xaxis": _build_run_axis(series), "yaxis": names, "dragmode": False, "showlegend": False}
    return theme.build_figure([heatmap, marks], note=f"Only {part}." if len(shown) < len(slots) else "", **layout)


def plot_line(series: Series, slot: int | None, palette: theme.Palette) -> go.Figure:
    """Of one problem, or with None, of what all share."""
    events = series.table().filter(pl.col("problem_id").eq_missing(slot), pl.col("event") != "flips")
    if slot is None:
        runs = series.table("runs")
        points = go.Scatter(
            y=runs["ratio"].to_list(),
            mode="lines+markers",
            line={"color": theme.ACCENT, "width": 1.2},
            **theme.build_hover(
                f"{theme.label(run)}: {format_change(ratio)}" for run, ratio in runs["run", "ratio"].rows()
            ),
        )
        traces, axis = [points], theme.build_change_axis(runs["ratio"], "all, against the first")
    else:
        rows = series.list_problem_times(slot).drop_nulls("time_ms").with_columns(pl.col("label").fill_null("none"))
        if rows.is_empty():
            return theme.draw_message("This problem has no time in any run.")
        own_or_shared = pl.col("problem_id").fill_null(slot) == slot
        steps = series.table().filter(own_or_shared, event="step")["run_index"].implode()
        # The old level holds until just before a step.
        corners = rows.with_columns(pl.col("level_ms").shift()).filter(pl.col("run_index").is_in(steps))
        level = pl.concat([corners, rows]).sort("run_index", maintain_order=True)
        line = go.Scatter(
            x=level["run_index"].to_list(),
            y=level["level_ms"].to_list(),
            mode="lines",
            line={"color": theme.GREY, "width": 1.5},
            hoverinfo="skip",
            showlegend=False,
        )
        groups = rows.partition_by("label")
        traces = [line, *(_draw_points(group, number, palette) for number, group in enumerate(groups))]
        axis = theme.build_time_axis(rows["time_ms"], "time")
    marks = [
        {
            "x": run,
            "y": 1,
            "yref": "paper",
            "text": f"{name} {format_change(ratio)}",
            "showarrow": False,
            "xanchor": "right" if 2 * run > len(series.labels) else "left",
            "yanchor": "top",
        }
        for name, run, ratio in events["event", "run_index", "ratio"].head(4).rows()
    ]
    shapes = [
        theme.draw_rule(x=run, colour=theme.BAD if ratio > 1 else theme.GOOD)
        for run, ratio in events["run_index", "ratio"].rows()
    ]
    return theme.build_figure(
        traces,
        xaxis=_build_run_axis(series),
        yaxis=axis,
        annotations=marks,
        shapes=shapes,
        showlegend=slot is not None,
        margin=_ALIGNED | {"t": 22},
    )


def _draw_points(rows: pl.DataFrame, number: int, palette: theme.Palette) -> go.Scatter:
    name, symbols = rows["label"][0], ("circle", "square", "diamond", "triangle-up", "cross")
    return go.Scatter(
        x=rows["run_index"].to_list(),
        y=rows["time_ms"].to_list(),
        name=theme.label(shorten_name(name, 20)),
        mode="markers",
        marker={"color": _pick_colour(name, number, palette), "symbol": symbols[number % len(symbols)], "size": 7},
        showlegend=number < 2,
        cliponaxis=False,
        **theme.build_hover(
            f"{theme.label(run)}: {format_duration(time)}<br>{theme.label(name)}"
            for run, time in rows["run", "time_ms"].rows()
        ),
    )


def _pick_colour(name: str, number: int, palette: theme.Palette) -> str:
    """Pick a kernel's colour.

    A file can have more kernels than there are colours, and one problem's must still differ.
    """
    return theme.COLOURS[number % len(theme.COLOURS)] if palette(name) == theme.GREY else palette(name)


def _build_run_axis(series: Series) -> dict[str, object]:
    """Build an axis that is labelled by what tells the runs apart."""
    labels = series.labels
    start = len(_find_common_start(labels))
    end = len(_find_common_start([label[start:][::-1] for label in labels]))
    ticks = range(
        0, len(labels), -(-len(labels) // (_TICKS if max(map(len, labels)) - start - end < 5 else _TICKS // 2))
    )
    texts = [theme.label(labels[n][start : len(labels[n]) - end] or labels[n], 12) for n in ticks]
    title = theme.label(labels[0][:start].strip("_-. /"), 30) if all(map(str.isdecimal, texts)) else ""
    return {
        "tickvals": list(ticks),
        "ticktext": texts,
        "tickangle": 0,
        "showgrid": False,
        "range": [-0.5, len(labels) - 0.5],
        "title": {"text": title or "run"},
    }


def _find_common_start(texts: list[str]) -> str:
    return os.path.commonprefix(texts).rstrip("0123456789")  # noqa: RUF071 (they are no paths)
