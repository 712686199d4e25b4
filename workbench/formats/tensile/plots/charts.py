"""The charts on offer for each Tensile kind."""

import plotly.graph_objects as go
import polars as pl

from workbench.documents.document import Document
from workbench.formats.tensile.library.document import Library
from workbench.formats.tensile.logic.document import Logic
from workbench.formats.tensile.overrides.document import Overrides
from workbench.formats.tensile.plots.grid import list_slices, plot_grid, split_tables
from workbench.model.diff import Diff
from workbench.plots.bars import plot_bars
from workbench.plots.chart import Chart
from workbench.plots.theme import Palette
from workbench.plots.timed.diff_charts import list_timed_diff_charts

GRID_TITLE = "The tile of each tuned size"
GRID_CAPTION = "Tiles should grow towards the top right. Look for gaps, and for small among large."


def list_document_charts(document: Document, palette: Palette) -> list[Chart]:
    if isinstance(document, Library):
        return _list_library_charts(document)
    return [build_grid_chart(document.table())] if isinstance(document, Logic) else []


def list_diff_charts(diff: Diff[Document], palette: Palette) -> list[Chart]:
    if isinstance(diff.after, Overrides):
        # Times that were only copied from the earlier file have not moved, and show nothing.
        return list_timed_diff_charts(diff.table()) if (diff.table()["ratio"] != 1).any() else []
    if diff.changes().is_empty():
        return []
    if isinstance(diff.after, Library):
        counts = diff.changes().group_by("problem_type").len()
        title = "The sizes that were changed, added or removed, by problem type"
        return [
            Chart("Changes", title, "", lambda _: plot_bars(counts, name="problem_type", value="len", title="sizes"))
        ]
    return [build_grid_chart(diff.after.table(), "Grid after", diff.changes())]


def build_grid_chart(sizes: pl.DataFrame, name: str = "Grid", changes: pl.DataFrame | None = None) -> Chart:
    """Build the chart of one table's rows, with a variant for each K and batch."""
    offered = list_slices(sizes, changes)

    def draw(label: str) -> go.Figure:
        return plot_grid(sizes, k=offered[label].k, batch=offered[label].batch, changes=changes)

    return Chart(name, GRID_TITLE, GRID_CAPTION, draw, tuple(offered), "At", place="view")


def _list_library_charts(library: Library) -> list[Chart]:
    shards = library.table().filter("present").sort("size_bytes", descending=True, maintain_order=True)
    names = dict(
        shards.unique("problem_type", keep="first", maintain_order=True).select("problem_type", "shard").rows()
    )

    def draw_grid(problem_type: str) -> go.Figure:
        sizes = library.sizes(shard=names[problem_type])
        chart = build_grid_chart(next(iter(split_tables(sizes).values()), sizes))
        return chart.draw(chart.variants[0]).update_xaxes(title_text=f"M, at {chart.variants[0]}")

    return (
        [Chart("Grid", GRID_TITLE, GRID_CAPTION, draw_grid, tuple(names), "Problem type", place="view")]
        if names
        else []
    )
