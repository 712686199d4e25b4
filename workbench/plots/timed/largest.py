"""The problems whose time moved most."""

import plotly.graph_objects as go
import polars as pl

from workbench.core.units import format_change
from workbench.plots import theme
from workbench.plots.timed.moves import VERDICT_MARKS, describe, describe_part, pick_most_telling

# Each name may take two lines in a narrow pane.
_SHOWN = 8


def plot_largest_changes(diff_table: pl.DataFrame, label: str = "problem") -> go.Figure:
    timed = diff_table.filter(pl.col("ratio").is_finite())
    rows = pick_most_telling(timed, _SHOWN).sort("ratio", descending=True)
    if rows.is_empty():
        return theme.draw_message("No problem has a time on both sides.")
    percents = ((rows["ratio"] - 1) * 100).to_list()
    note = f"Only {describe_part(rows, timed)}." if rows.height < timed.height else ""
    positions = list(range(rows.height))
    bars = go.Bar(
        x=percents,
        y=positions,
        orientation="h",
        width=0.22,
        marker={"color": [VERDICT_MARKS[verdict or "inconclusive"][0] for verdict in rows["verdict"]]},
        **theme.build_hover(describe(rows)),
        **theme.link(rows["id"]),
    )
    # Names go above their bars: beside them, they would leave no room for the bars.
    names = [
        {
            "text": f"<b>{format_change(ratio)}</b> {theme.label(name, 80)}",
            "xref": "paper",
            "x": 0,
            "y": n - 0.12,
            "align": "left",
        }
        | {"yanchor": "bottom", "xanchor": "left", "showarrow": False, "font": {"size": 10}, "borderpad": 0}
        for n, (name, ratio) in enumerate(rows.select(label, "ratio").rows())
    ]
    return theme.build_figure(
        [bars],
        xaxis={"title": {"text": "change in time"}, "ticksuffix": "%"},
        yaxis={"visible": False, "range": [max(rows.height, 5) - 0.6, -1.0]},
        annotations=names,
        margin={"t": 4},
        note=note,
    )
