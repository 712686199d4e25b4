"""The charts on offer for a hipDNN config, and for a diff of two."""

import plotly.graph_objects as go
import polars as pl

from workbench.formats.hipdnn.document import Config
from workbench.model.diff import Diff
from workbench.plots import theme
from workbench.plots.chart import Chart
from workbench.plots.timed.diff_charts import list_timed_diff_charts
from workbench.plots.timed.problem import offer_for_each_problem
from workbench.plots.timed.strips import plot_strips
from workbench.problems.tensors import STRIDES

_SHORT_PROBLEM = pl.col("problem").str.replace_all(STRIDES, "")
_FIRST_TENSOR = pl.col("problem").str.extract(r"=([-0-9*x]*)").str.split("x")
_GROUPS = {
    "op": pl.col("op"),
    "engine": pl.col("engine"),
    **{f"dimension {axis}": _FIRST_TENSOR.list.get(axis, null_on_oob=True) for axis in range(4)},
}


def list_document_charts(config: Config, palette: theme.Palette) -> list[Chart]:
    palette.learn(config.entries["engine"])
    if "candidates" not in config.table_names:
        return []
    ranked, samples = (
        config.table(name).join(config.table(), on="problem", how="semi") for name in ("candidates", "samples")
    )
    return offer_for_each_problem(ranked, samples, palette.learn(ranked["engine_name"]))


def list_diff_charts(diff: Diff[Config], palette: theme.Palette) -> list[Chart]:
    table = diff.table()
    palette.learn(table["engine"])

    def plot_groups(by: str) -> go.Figure:
        return plot_strips(
            table.with_columns(group=_GROUPS[by]),
            group="group",
            value="ratio",
            axis=theme.build_change_axis,
            title="change in time",
            colour=palette if by == "engine" else lambda _: theme.ACCENT,
            reference=1,
        )

    offered = list_timed_diff_charts(table, _SHORT_PROBLEM)
    caption = "A dimension is one of the first tensor's; 0 is usually the batch."
    return (
        [*offered, Chart("By group", "The change in time of each group", caption, plot_groups, tuple(_GROUPS), "By")]
        if offered
        else []
    )
