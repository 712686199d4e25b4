"""The charts on offer for timings, and for a diff of two sets."""

import plotly.graph_objects as go
import polars as pl

from workbench.formats.timings.document import Timings
from workbench.formats.timings.plots.settings import find_varying_settings, plot_settings
from workbench.model.diff import Diff
from workbench.plots import theme
from workbench.plots.bars import plot_bars
from workbench.plots.chart import Chart
from workbench.plots.timed.diff_charts import list_timed_diff_charts
from workbench.plots.timed.engines import list_engine_charts
from workbench.plots.timed.problem import list_problem_charts
from workbench.plots.timed.strips import plot_strips


def _do_engines_recur(ranked: pl.DataFrame) -> bool:
    """Tell whether the same engines are tried on several problems, as hipDNN's are and a tuner's kernels are not."""
    return ranked["engine_name"].n_unique() * 2 <= ranked.height


def build_palette(timings: Timings, palette: theme.Palette) -> theme.Palette:
    """Give the winners the first colours. The rest get one only where it helps to follow an engine."""
    ranked = timings.table("candidates")
    palette.learn(timings.table("problems")["winner"])
    return palette.learn(ranked["engine_name"]) if _do_engines_recur(ranked) else palette


def list_document_charts(timings: Timings, palette: theme.Palette) -> list[Chart]:
    ranked, problems = timings.table("candidates"), timings.table("problems")
    build_palette(timings, palette)

    def spread(_: str) -> go.Figure:
        rows = ranked.with_columns(block="problem", problem="engine_name")
        title = "time of each candidate"
        figure = plot_strips(
            rows,
            group="block",
            value="time_ms",
            axis=theme.build_time_axis,
            title=title,
            colour=lambda _: theme.ACCENT,
            link="block",
        )
        return figure.update_traces(meta={"column": "problem"})

    def draw_margins(_: str) -> go.Figure:
        rows = problems.drop_nulls("margin_ratio").with_columns(percent=(pl.col("margin_ratio") - 1) * 100)
        return plot_bars(
            rows, name="problem", value="percent", title="runner-up behind the winner (%)", text="{:.1f}%".format
        )

    offered = [
        Chart("Candidates", "A point is one candidate. The leftmost won.", spread),
        Chart("Margins", "A small margin may be noise.", draw_margins),
    ]
    return [*list_engine_charts(ranked, palette), *offered] if _do_engines_recur(ranked) else offered


def list_charts_for_problem(ranked: pl.DataFrame, samples: pl.DataFrame, palette: theme.Palette) -> list[Chart]:
    offered = list_problem_charts(ranked, samples, palette)
    if settings := find_varying_settings(ranked):
        offered.append(Chart("Settings", "The star won.", lambda name: plot_settings(ranked, name), settings, "By"))
    return offered


def list_diff_charts(diff: Diff[Timings], _palette: theme.Palette) -> list[Chart]:
    return list_timed_diff_charts(diff.table())
