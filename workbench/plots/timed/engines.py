"""The charts that compare engines across problems."""

from collections.abc import Callable

import polars as pl

from workbench.plots import theme
from workbench.plots.chart import Chart
from workbench.plots.timed.heatmap import plot_heatmap
from workbench.plots.timed.strips import plot_strips
from workbench.stats.samples import pick_best_per_engine


def list_engine_charts(ranked: pl.DataFrame, palette: theme.Palette) -> list[Chart]:
    """List the charts of engines.

    Each op has engines of its own, so where problems name an op there is a chart per op.
    """
    op = pl.col("problem").str.extract(r"^(\w+) \w+=").fill_null("")
    engines = pick_best_per_engine(ranked.drop_nulls("slowdown")).with_columns(op=op)
    ops = tuple(engines["op"].unique(maintain_order=True)) or ("",)

    def draw_slowdowns(op: str) -> object:
        return plot_strips(
            engines.filter(op=op),
            group="engine_name",
            value="slowdown",
            axis=theme.build_factor_axis,
            title="time over the best engine on the same problem",
            colour=palette,
            link="problem",
            reference=1,
        )

    offers: list[tuple[str, str, Callable[[str], object]]] = [
        ("Slowdown", "A point is one engine on one problem; at 1× it was the fastest there.", draw_slowdowns),
        (
            "Heatmap",
            "A gap is an engine that was not tried on that problem.",
            lambda op: plot_heatmap(engines.filter(op=op)),
        ),
    ]
    return [Chart(*offer, ops, "Op", variants_differ=True) for offer in offers]
