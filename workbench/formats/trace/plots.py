"""Where a trace's time goes, and how the times of its calls are spread."""

import plotly.graph_objects as go
import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.units import format_duration
from workbench.plots import theme
from workbench.plots.bars import plot_bars
from workbench.plots.chart import Chart
from workbench.plots.timed.strips import plot_strips
from workbench.problems.convolution import Convolution

CALLS_TITLE = "Each call's time, in order"


def abridge_problem(problem: str) -> str:
    """Write a problem as briefly as an axis needs it."""
    text, _, _ = problem.partition(" (")
    try:
        convolution = str(Convolution.from_key(text.removesuffix("+W")))
    except WorkbenchError:
        return (
            text.replace("m=", "", 1)
            .replace(" n=", "×")
            .replace(" batch=1 k=", "×")
            .replace(" batch=", "×")
            .replace(" k=", "×")
        )
    return convolution.replace(" ", "+W " if text.endswith("+W") else " ", 1)


def list_trace_charts(entries: pl.DataFrame, samples: pl.DataFrame) -> list[Chart]:
    if entries.is_empty():
        return []
    problems = tuple(entries["problem"])

    def draw_totals(_: str) -> go.Figure:
        return plot_bars(
            entries,
            name="problem",
            value="total_ms",
            title="total time (ms)",
            text=format_duration,
            label=abridge_problem,
        )

    def draw_distributions(_: str) -> go.Figure:
        costliest = entries.sort("total_ms", descending=True, maintain_order=True)["problem"].to_list()
        return plot_strips(
            samples,
            group="problem",
            value="time_ms",
            axis=theme.build_time_axis,
            title="time of a call",
            colour=lambda _: theme.ACCENT,
            link="problem",
            order=costliest,
            label=abridge_problem,
        )

    return [
        Chart("Costliest", "The problems that take the most time", "", draw_totals),
        Chart("Distributions", "Every call's time", "The costliest problems come first.", draw_distributions),
        Chart(
            "Calls",
            CALLS_TITLE,
            "",
            lambda own: plot_calls(samples.filter(problem=own)),
            problems,
            "Problem",
            place="card",
        ),
    ]


def plot_calls(samples: pl.DataFrame) -> go.Figure:
    """Draw one problem's calls. Of very many, the slowest are always among those that are drawn."""
    step = samples.height // theme.MAX_POINTS + 1
    shown = samples.filter(
        (pl.col("iteration") % step == 0) | (pl.col("time_ms").rank("ordinal", descending=True) <= 50)
    )
    scale, unit = (1000, "µs") if samples.select(pl.median("time_ms")).item() < 1 else (1, "ms")
    traces = [
        go.Scatter(
            x=(calls["iteration"] + 1).to_list(),
            y=(calls["time_ms"] * scale).to_list(),
            mode="markers",
            marker={"size": 6, "color": colour, "symbol": symbol},
            name=theme.label(kernel or "no kernel", 40),
            **theme.build_hover(map(format_duration, calls["time_ms"])),
        )
        for ((kernel,), calls), colour, symbol in zip(
            shown.group_by("kernel", maintain_order=True), theme.COLOURS, theme.SYMBOLS, strict=False
        )
    ]
    return theme.build_figure(
        traces,
        xaxis={"title": {"text": "call"}, "dtick": 1 if samples.height < 8 else None},
        yaxis={"title": {"text": f"time ({unit})"}, "rangemode": "tozero"},
        showlegend=len(traces) > 1,
        note=f"Only one call in {step}, and the 50 slowest." if step > 1 else "",
    )
