"""The charts of a table, a folder or a diff."""

from functools import partial

import plotly.graph_objects as go
import polars as pl

from workbench.analysis.exploration import Exploration
from workbench.formats.aiter.document import TunedTable
from workbench.formats.aiter.names import find_common_words, shorten_problem
from workbench.model.diff import Diff
from workbench.plots.chart import Chart
from workbench.plots.explore.scatter import Axes, Scatter
from workbench.plots.theme import Palette
from workbench.plots.timed.diff_charts import list_timed_diff_charts


def list_presets(document: TunedTable, palette: Palette, ids: pl.Series | None) -> list[Chart]:
    """List presets of Explore, for all rows or for these. The layers with the most rows come first."""
    if document.entries.is_empty():
        return []
    exploration = Exploration(document)
    is_shown = pl.col("in_force") if ids is None else pl.col("in_force") & pl.col("id").is_in(ids.implode())
    timed = (
        document.entries.select(is_shown).to_series()
        & document.flag_yardsticks(None)
        & document.layers["size"].is_not_null()
    )
    counts = document.name_layers().filter(timed).to_frame().group_by("layer", maintain_order=True).len()
    layers = tuple(counts.sort("len", descending=True, maintain_order=True)["layer"])

    def draw_backends(_: str) -> go.Figure:
        rows = exploration.table().filter(is_shown)
        return Scatter(rows, Axes(exploration.size_column or "time_ms", "backend", "backend")).draw(palette)

    draw_layer = partial(exploration.draw_layer, is_shown=is_shown)
    curves = (("Time", "time_ms", "Time against size"), ("TFLOPS", "tflops", "Speed against size"))
    return [
        *(
            Chart(name, title, "", partial(draw_layer, y, palette), layers, "Layer", place="view")
            for name, y, title in curves
            if layers
        ),
        Chart("Back ends", "The sizes that each back end wins", "", draw_backends, place="view"),
    ]


def list_diff_charts(diff: Diff[TunedTable]) -> list[Chart]:
    table = diff.table()
    shorter = partial(shorten_problem, common=find_common_words(table["problem"]))
    return list_timed_diff_charts(table, pl.col("problem").map_elements(shorter, pl.String))
