"""Which values of a routine's arguments go with results that are not reproducible."""

import plotly.graph_objects as go
import polars as pl

from workbench.formats.rocsparse.plots.stacks import STATUS_FILLS, plot_stacks
from workbench.plots import theme

_PARTS = {status: STATUS_FILLS[status] for status in ("non_reproducible", "reproducible")}
_MOST_VALUES = 8


def plot_arguments(arguments: pl.DataFrame, routine: str) -> go.Figure:
    """Plot one routine's rows of the report's table `arguments`."""
    own = arguments.filter(routine=routine)
    if own.is_empty():
        return theme.draw_message("No argument varies among the tests that gave a result.")
    shown = own.filter(pl.int_range(pl.len()).over("argument") < _MOST_VALUES)
    title = f"Share of {theme.label(routine, 20)} tests"
    title += f"<br>up to {_MOST_VALUES} values per argument" if shown.height < own.height else ""
    labelled = shown.with_columns(setting=pl.format("{} = {}", "argument", "value"))
    return plot_stacks(labelled, name="setting", parts=_PARTS, title=title, as_shares=True)
