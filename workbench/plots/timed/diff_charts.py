"""The charts of any diff that has times."""

import polars as pl

from workbench.plots.chart import Chart
from workbench.plots.timed.largest import plot_largest_changes
from workbench.plots.timed.moves import plot_moves


def list_timed_diff_charts(table: pl.DataFrame, label: pl.Expr | None = None) -> list[Chart]:
    """List the charts of a diff with times. `label` gives a shorter name for a problem."""
    if not table["ratio"].count():
        return []
    short = pl.col("problem") if label is None else label
    return [
        Chart(
            "Ratio",
            "Each problem's change in time",
            "A flat band is a common factor; a falling curve is a fixed overhead.",
            lambda _: plot_moves(table, "ratio"),
        ),
        Chart(
            "Difference",
            "The time that each problem gained or lost",
            "A flat band off zero is the same time added to every problem.",
            lambda _: plot_moves(table, "delta_ms"),
        ),
        Chart(
            "Before and after",
            "Each problem's time after, against before",
            "Points above the line got slower.",
            lambda _: plot_moves(table, "after_ms"),
        ),
        Chart(
            "Largest changes",
            "The largest changes in time",
            "Grey bars cannot be told from noise.",
            lambda _: plot_largest_changes(table.with_columns(label=short), "label"),
        ),
    ]
