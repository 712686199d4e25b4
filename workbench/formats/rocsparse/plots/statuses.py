"""Each routine's tests, by status."""

import plotly.graph_objects as go
import polars as pl

from workbench.formats.rocsparse.model import STATUSES
from workbench.formats.rocsparse.plots.stacks import STATUS_FILLS, plot_stacks
from workbench.plots import theme


def sort_worst_first(routines: pl.DataFrame) -> pl.DataFrame:
    """Sort by worst status, then by the share of tests that are not known to be reproducible."""
    share = pl.col("reproducible") / pl.col("num_tests")
    return routines.sort(pl.col("worst_status").cast(pl.Enum(STATUSES)), share, "routine")


def plot_statuses(routines: pl.DataFrame) -> go.Figure:
    if routines.is_empty():
        return theme.draw_message("No test ran.")
    title = "Share of tests, worst first"
    return plot_stacks(sort_worst_first(routines), name="routine", parts=STATUS_FILLS, title=title, as_shares=True)
