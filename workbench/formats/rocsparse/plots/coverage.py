"""How many of each routine's combinations of enum arguments were tried."""

import plotly.graph_objects as go
import polars as pl

from workbench.formats.rocsparse.plots.stacks import Fill, plot_stacks
from workbench.plots import theme

_PARTS = {"tried": Fill(theme.COLOURS[5]), "not tried": Fill("#c9ced4")}


def count_coverage(routines: pl.DataFrame) -> pl.DataFrame:
    """Count each routine's classes, the least covered first. A routine without enum arguments has no coverage."""
    known = routines.drop_nulls("classes_possible").sort("coverage", "routine")
    untried = pl.col("classes_possible") - pl.col("classes_run")
    return known.select("routine", pl.col("classes_run").alias("tried"), untried.alias("not tried"))


def plot_coverage(routines: pl.DataFrame) -> go.Figure:
    if (counts := count_coverage(routines)).is_empty():
        return theme.draw_message("No routine here has enum arguments to cover.")
    title = "Share of combinations, lowest first"
    return plot_stacks(counts, name="routine", parts=_PARTS, title=title, as_shares=True)
