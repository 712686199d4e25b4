"""The charts of a table, a folder or a diff."""

from functools import partial

import polars as pl

from workbench.formats.aiter.document import TunedTable
from workbench.formats.aiter.plots.layers import Layers
from workbench.formats.aiter.plots.names import find_common_words, shorten_problem
from workbench.model.diff import Diff
from workbench.plots.bars import plot_bars
from workbench.plots.chart import Chart
from workbench.plots.theme import Palette
from workbench.plots.timed.diff_charts import list_timed_diff_charts


def list_document_charts(document: TunedTable, palette: Palette) -> list[Chart]:
    layers = Layers(document, palette)
    names = tuple(layers.by_name)
    curves = [
        Chart(
            "Time",
            "Time should rise with size: a peak is badly tuned.",
            partial(layers.plot, "time_ms"),
            names,
            "Layer",
        ),
        Chart("TFLOPS", "Speed should level off at large sizes.", partial(layers.plot, "tflops"), names, "Layer"),
    ]
    wins = document.table().filter("in_force").group_by("backend").len().drop_nulls()
    bars = Chart(
        "Back ends",
        "A table holds only winners, so this does not say by how much a back end won.",
        lambda _: plot_bars(wins, name="backend", value="len", title="problems won", colour=palette),
    )
    return [*(curves if names else []), *([bars] if wins.height else [])]


def list_diff_charts(diff: Diff[TunedTable]) -> list[Chart]:
    table = diff.table()
    shorter = partial(shorten_problem, common=find_common_words(table["problem"]))
    return list_timed_diff_charts(table, pl.col("problem").map_elements(shorter, pl.String))
