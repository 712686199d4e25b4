"""How kernels fare against each other. Each is only ever compared with the best on the same problem."""

import math
from collections.abc import Callable

import numpy as np
import plotly.graph_objects as go
import polars as pl

from workbench.core.units import DEFAULT_THRESHOLD, count, format_change, shorten_distinctly
from workbench.plots import theme
from workbench.plots.chart import Chart
from workbench.plots.timed.strips import plot_strips
from workbench.problems.tensors import drop_strides

_STEPS = 200
_LAST_FACTOR = 10
_DASHES = ("solid", "dash", "dot", "dashdot")
_MOST_TIES = 15


def _rank_kernels(contests: pl.DataFrame) -> pl.DataFrame:
    """Rank the kernels by their share of all problems of their group, so that one that seldom applies is not first."""
    totals = contests.group_by("group").agg(problems=pl.col("number").n_unique())
    kernels = contests.group_by("group", "kernel").agg(
        "slowdown", near=(pl.col("slowdown") <= 1 + DEFAULT_THRESHOLD).sum()
    )
    kernels = kernels.join(totals, on="group").with_columns(
        name=_name_kernel(totals.height), median=pl.col("slowdown").list.median()
    )
    return kernels.sort(-(pl.col("near") / pl.col("problems")), "median", "name")


def _name_kernel(groups: int) -> pl.Expr:
    return pl.format("{}: {}", "group", "kernel") if groups > 1 else pl.col("kernel").cast(pl.String)


def plot_slowdowns(contests: pl.DataFrame, palette: theme.Palette, note: str) -> go.Figure:
    """Plot each kernel's slowdowns. `contests` has a row for each problem and kernel."""
    rivalled = contests.filter(pl.len().over("number") > 1)
    if rivalled.is_empty():
        return theme.draw_message("No problem here has two timed kernels.")
    kernels = _rank_kernels(rivalled)
    colours = {name: palette(kernel) for name, kernel in kernels.select("name", "kernel").rows()}
    figure = plot_strips(
        rivalled.with_columns(name=_name_kernel(kernels["group"].n_unique())),
        group="name",
        value="slowdown",
        axis=theme.build_factor_axis,
        title="time over the problem's best",
        colour=colours.__getitem__,
        link="problem",
        reference=1,
        order=kernels["name"].to_list(),
    )
    problems, alone = rivalled["number"].n_unique(), contests.height - rivalled.height
    notes = [note, f"In brackets, on how many of {count(problems, 'problem')} it was timed.", theme.read_note(figure)]
    notes += [f"Leaves out {count(alone, 'problem')} with one kernel."] if alone else []
    return figure.update_layout(title_text=theme.label(" ".join(filter(None, notes)), 1000), margin_t=4)


def plot_profile(contests: pl.DataFrame, palette: theme.Palette, note: str) -> go.Figure:
    """Plot how often each kernel is within a factor of the best. Where it has no time, it never is."""
    if contests.is_empty():
        return theme.draw_message("No problem here has a timed kernel.")
    kernels = _rank_kernels(contests)
    shown, traces = kernels.head(len(theme.COLOURS)), []
    end = min(max(float(np.quantile(shown["slowdown"].explode().to_numpy(), 0.97)), 1.1), _LAST_FACTOR)
    knots = np.geomspace(1, end, _STEPS)
    colours = palette.tell_apart(shown["kernel"].to_list())
    for n, name in enumerate(shorten_distinctly(shown["name"].to_list(), 24)):
        shares = np.searchsorted(np.sort(shown["slowdown"][n].to_numpy()), knots, "right") / shown["problems"][n]
        line = {"color": colours[n], "shape": "hv", "dash": _DASHES[n % len(_DASHES)], "width": 2}
        hover = f"{theme.label(shown['name'][n])}<br>within %{{x:.3g}}× on %{{y:.0%}}<extra></extra>"
        traces.append(
            go.Scatter(
                x=knots.tolist(),
                y=shares.tolist(),
                mode="lines",
                name=theme.label(name),
                line=line,
                hovertemplate=hover,
            )
        )
    left_out = f"Only the best {shown.height} of {kernels.height} kernels." if shown.height < kernels.height else ""
    axis = theme.build_factor_axis(pl.Series([1.0, end]), "time over the problem's best")
    return theme.build_figure(
        traces,
        xaxis=axis | {"range": [0, math.log10(end)]},
        yaxis={"title": {"text": "share of all problems"}, "tickformat": ".0%", "range": [0, 1.03]},
        showlegend=True,
        legend=theme.LEGEND_BELOW,
        margin={"t": 8},
        note=f"{note} {left_out}".strip(),
    )


def plot_ties(entries: pl.DataFrame, palette: theme.Palette) -> go.Figure:
    """Plot the entries whose runner-up is closest, since noise may have picked their winners."""
    rivalled = entries.drop_nulls("margin_ratio")
    if rivalled.is_empty():
        return theme.draw_message("No problem here has two timed kernels.")
    ties = rivalled.sort("margin_ratio", "id").head(_MOST_TIES)
    described = ties.select("problem", "kernel", "runner_up", "margin_ratio").rows()
    points = go.Scatter(
        x=((ties["margin_ratio"] - 1) * 100).to_list(),
        y=list(range(ties.height)),
        mode="markers",
        marker={"color": list(map(palette, ties["kernel"])), "size": 9},
        **theme.build_hover(
            f"{theme.label(problem)}<br>{theme.label(kernel)}, then {theme.label(second)} at {format_change(ratio)}"
            for problem, kernel, second, ratio in described
        ),
        **theme.link(ties["id"]),
    )
    near = int((rivalled["margin_ratio"] < 1 + DEFAULT_THRESHOLD).sum())
    note = f"{near:,} of {rivalled.height:,} are won by under {DEFAULT_THRESHOLD:.0%}."
    return theme.build_figure(
        [points],
        xaxis={"title": {"text": "runner-up behind the winner"}, "ticksuffix": "%", "rangemode": "tozero"},
        yaxis=theme.build_category_axis(
            list(map(drop_strides, ties["problem"])), 44, tickfont={"size": 10}, showgrid=True
        ),
        note=note + (f" Only the closest {ties.height} are shown." if ties.height < rivalled.height else ""),
        margin={"t": 4},
    )


def offer_portfolio(draw: Callable[[], go.Figure]) -> Chart:
    return Chart("Portfolio", "The share of problems that a few kernels serve", "", lambda _: draw(), place="view")


def plot_portfolio(steps: pl.DataFrame, name_group: Callable[[str], str], within: float, note: str) -> go.Figure:
    """Plot the share of problems that the first few kernels of each group serve."""
    if steps.is_empty():
        return theme.draw_message("No problem here has a timed kernel.")
    groups, traces = steps.partition_by("group"), []
    for rows, colour, symbol in zip(groups, theme.COLOURS, theme.SYMBOLS, strict=False):
        traces.append(
            go.Scatter(
                x=list(range(1, rows.height + 1)),
                y=rows["share_within"].to_list(),
                mode="lines+markers",
                name=theme.label(name_group(rows["group"][0]), 30),
                line={"color": colour},
                marker={"symbol": symbol, "size": 8},
                **theme.build_hover(
                    f"with {theme.label(name)}: {share:.1%}" for name, share in rows["kernel", "share_within"].rows()
                ),
                **theme.link(rows["id"]),
            )
        )
    longest = max(rows.height for rows in groups)
    return theme.build_figure(
        traces,
        xaxis={"title": {"text": "kernels kept"}, "dtick": -(-longest // 12), "range": [0.5, longest + 0.5]},
        yaxis={
            "title": {"text": f"problems within {within * 100:g}% of their best"},
            "tickformat": ".0%",
            "range": [0, 1.04],
        },
        showlegend=len(groups) > 1,
        note=note + (f" Only {len(traces)} of {len(groups)} groups." if len(traces) < len(groups) else ""),
    )
