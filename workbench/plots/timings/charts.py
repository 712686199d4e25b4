"""The charts on offer for timings, and for a diff of two sets."""

import plotly.graph_objects as go
import polars as pl

from workbench.formats.timings.diff import TimingsDiff
from workbench.formats.timings.document import Timings
from workbench.plots import theme
from workbench.plots.bars import plot_bars
from workbench.plots.chart import Chart
from workbench.plots.timed.diff_charts import timed_diff_charts
from workbench.plots.timed.engines import engine_charts
from workbench.plots.timed.problem import problem_charts
from workbench.plots.timed.strips import plot_strips
from workbench.plots.timings.settings import plot_settings, varying_settings


def document_charts(timings: Timings, palette: theme.Palette) -> list[Chart]:
    ranked, problems = timings.table("candidates"), timings.table("problems")
    palette.learn(problems["winner"]).learn(ranked["engine_name"])

    def spread(_: str) -> go.Figure:
        rows = ranked.with_columns(block="problem", problem="engine_name")
        title = "time of each candidate"
        figure = plot_strips(
            rows,
            group="block",
            value="time_ms",
            axis=theme.time_axis,
            title=title,
            colour=lambda _: theme.ACCENT,
            link="block",
        )
        return figure.update_traces(meta={"column": "problem"})

    def margins(_: str) -> go.Figure:
        rows = problems.drop_nulls("margin_ratio").with_columns(percent=(pl.col("margin_ratio") - 1) * 100)
        return plot_bars(
            rows, name="problem", value="percent", title="runner-up behind the winner (%)", text="{:.1f}%".format
        )

    offered = [
        Chart("Candidates", "A point is one candidate. The leftmost won.", spread),
        Chart("Margins", "A small margin may be noise.", margins),
    ]
    # Comparing engines across problems needs the same engines on several.
    shared = ranked["engine_name"].n_unique() * 2 <= ranked.height
    return [*engine_charts(ranked, palette), *offered] if shared else offered


def charts_of_problem(ranked: pl.DataFrame, samples: pl.DataFrame, palette: theme.Palette) -> list[Chart]:
    offered = problem_charts(ranked, samples, palette)
    if settings := varying_settings(ranked):
        offered.append(Chart("Settings", "The star won.", lambda name: plot_settings(ranked, name), settings, "By"))
    return offered


def diff_charts(diff: TimingsDiff, _palette: theme.Palette) -> list[Chart]:
    return timed_diff_charts(diff.table())
