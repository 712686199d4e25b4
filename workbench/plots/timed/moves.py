"""How each time moved between two runs, against the time before."""

from typing import Any, Literal

import plotly.graph_objects as go
import polars as pl

from workbench.core.units import format_change, format_duration
from workbench.plots import theme

#: Colour and shape, so that colour is never the only signal.
VERDICT_MARKS = {
    "same": (theme.GREY, "circle"),
    "inconclusive": (theme.GREY, "circle-open"),
    "faster": (theme.GOOD, "triangle-down"),
    "slower": (theme.BAD, "triangle-up"),
}
_BINS = 40


def plot_moves(diff_table: pl.DataFrame, y: Literal["ratio", "delta_ms", "after_ms"]) -> go.Figure:
    """Plot each move against its time.

    A constant factor is a flat band of ratios. A constant overhead is a flat band of differences.
    """
    timed = diff_table.filter(pl.col("ratio").is_finite())
    if timed.is_empty():
        return theme.draw_message("No problem has a time on both sides.")
    scale = 1000 if y == "delta_ms" else 1
    timed = timed.with_columns(y=pl.col(y) * scale)
    crowded = timed.height > theme.MAX_POINTS
    shown = pick_most_telling(timed, theme.MAX_POINTS // 6) if crowded else timed
    traces = [*(_draw_band(timed) if crowded else []), *_draw_points(shown)]
    # Among hundreds of points the rings would hide the verdicts.
    traces += [] if crowded else _draw_changed_rings(shown)
    remark = f"{timed.height:,} problems: the median and 5–95% band, and {describe_part(shown, timed)}."
    layout: dict[str, Any] = {"xaxis": theme.build_time_axis(timed["before_ms"], "time before"), "showlegend": True}
    notes = []
    if y == "ratio":
        layout |= {"yaxis": theme.build_change_axis(timed["ratio"], "change in time"), "shapes": [theme.draw_rule(y=1)]}
    elif y == "after_ms":
        ends = [timed["before_ms"].min(), timed["before_ms"].max()]
        traces.insert(0, go.Scatter(x=ends, y=ends, mode="lines", line=theme.RULE, name="no change", hoverinfo="skip"))
        layout["yaxis"] = theme.build_time_axis(timed["after_ms"], "time after")
    else:
        median = timed.select(pl.median("y")).item()
        axis, clipped = _build_difference_axis(
            timed["y"], timed.filter(verdict="slower").select(pl.max("y")).item() or 0
        )
        text = f"median {format_duration(median / scale, signed=True)}{f'; {clipped} off the scale' if clipped else ''}"
        layout |= {"yaxis": axis, "shapes": [theme.draw_rule(y=0), theme.draw_rule(y=median, colour=theme.ACCENT)]}
        notes.append({"text": text, "xref": "paper", "x": 1, "y": median, "yanchor": "bottom", "showarrow": False})
    return theme.build_figure(traces, annotations=notes, note=remark if crowded else "", **layout)


def pick_most_telling(timed: pl.DataFrame, amount: int) -> pl.DataFrame:
    """Pick the rows to draw where not all fit: the slower ones first, and then the largest of the other moves."""
    slower = timed.filter(verdict="slower").top_k(amount, by="ratio")
    others = timed.join(slower, on="id", how="anti").top_k(amount - slower.height, by=pl.col("ratio").log().abs())
    return pl.concat([slower, others])


def describe_part(shown: pl.DataFrame, timed: pl.DataFrame) -> str:
    drawn, slower = (rows.filter(verdict="slower").height for rows in (shown, timed))
    parts = (
        [f"all {slower:,} slower" if drawn == slower else f"the worst {drawn:,} of {slower:,} slower"] if slower else []
    )
    others = shown.height - drawn
    return " and ".join([*parts, *([f"the {others:,} largest {'other ' * bool(slower)}moves"] if others else [])])


def _build_difference_axis(microseconds: pl.Series, worst: float) -> tuple[dict[str, Any], int]:
    """Clip the few long problems that move by far more than the rest. The `worst` regression stays in view."""
    low, high = (microseconds.quantile(share) or 0.0 for share in (0.05, 0.95))
    room = max(high - low, abs(high), abs(low), 1e-3) * 0.5
    bounds = (min(low - room, 0), max(high + room, 1.05 * worst))
    clipped = int((~microseconds.is_between(*bounds)).sum())
    return {"title": {"text": "after − before (µs)"}, **({"range": bounds} if clipped else {})}, clipped


def describe(rows: pl.DataFrame) -> list[str]:
    columns = rows.select("problem", "before_ms", "after_ms", "ratio", "what_changed")
    return [
        f"{theme.label(problem)}<br>{format_duration(old)} → {format_duration(new)} "
        f"({format_change(ratio)}) {theme.label(what or '')}"
        for problem, old, new, ratio, what in columns.rows()
    ]


def _draw_points(rows: pl.DataFrame) -> list[go.Scatter]:
    verdict = pl.col("verdict").fill_null("inconclusive")
    groups = ((name, rows.filter(verdict == name)) for name in VERDICT_MARKS)
    return [
        go.Scatter(
            x=group["before_ms"].to_list(),
            y=group["y"].to_list(),
            mode="markers",
            name=name,
            marker={"color": VERDICT_MARKS[name][0], "symbol": VERDICT_MARKS[name][1], "size": 7},
            **theme.build_hover(describe(group)),
            **theme.link(group["id"]),
        )
        for name, group in groups
        if group.height
    ]


def _draw_changed_rings(rows: pl.DataFrame) -> list[go.Scatter]:
    changed = rows.filter(change="changed")
    marker = {"symbol": "circle-open", "size": 15, "color": theme.WARN, "line": {"width": 2}}
    x, y = changed["before_ms"].to_list(), changed["y"].to_list()
    return [go.Scatter(x=x, y=y, mode="markers", name="changed", marker=marker, hoverinfo="skip")] if x else []


def _draw_band(rows: pl.DataFrame) -> list[go.Scatter]:
    value = pl.col("y")
    bins = (
        rows.sort("before_ms")
        .group_by(pl.int_range(pl.len()).alias("bin") * _BINS // pl.len(), maintain_order=True)
        .agg(pl.median("before_ms"), low=value.quantile(0.05), high=value.quantile(0.95), median=value.median())
    )
    common = {"x": bins["before_ms"].to_list(), "mode": "lines", "hoverinfo": "skip", "showlegend": False}
    return [
        go.Scatter(y=bins["low"].to_list(), line={"width": 0}, **common),
        go.Scatter(y=bins["high"].to_list(), line={"width": 0}, fill="tonexty", fillcolor=theme.FAINT, **common),
        go.Scatter(y=bins["median"].to_list(), line={"color": theme.ACCENT}, **common),
    ]
