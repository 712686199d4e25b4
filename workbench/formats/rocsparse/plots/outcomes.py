"""In which routines two reports differ, and how."""

import plotly.graph_objects as go
import polars as pl

from workbench.formats.rocsparse.outcome import BETTER, LOST, NEW, NEW_OUTPUT, OUTCOMES, WORSE
from workbench.formats.rocsparse.plots.stacks import Fill, plot_stacks
from workbench.plots import theme

_PARTS = {
    WORSE: Fill(theme.BAD, "x"),
    LOST: Fill(theme.GREY, "."),
    NEW_OUTPUT: Fill(theme.WARN, "/"),
    BETTER: Fill(theme.GOOD),
    NEW: Fill(theme.COLOURS[5], "\\"),
}


def count_outcomes(changes: pl.DataFrame) -> pl.DataFrame:
    counts = changes.group_by("routine").agg((pl.col("outcome") == name).sum().alias(name) for name in OUTCOMES)
    return counts.sort(*OUTCOMES, "routine", descending=[*[True] * len(OUTCOMES), False])


def plot_outcomes(changes: pl.DataFrame) -> go.Figure:
    if changes.is_empty():
        return theme.draw_message("Nothing changed.")
    return plot_stacks(count_outcomes(changes), name="routine", parts=_PARTS, title="Changes, worst routines first")
