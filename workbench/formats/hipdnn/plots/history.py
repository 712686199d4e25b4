"""Times across a series of runs."""

import plotly.graph_objects as go
import polars as pl

from workbench.core.units import change, count, duration
from workbench.plots import theme

_MAX_ENTRIES = 4
_DASHES = ("solid", "dash", "dashdot", "dot")


def plot_history(runs: pl.DataFrame, entries: pl.DataFrame, palette: theme.Palette) -> go.Figure:
    """The geometric mean, and the first few problems of `entries`, each against its own first run."""
    if not runs["ratio"].count():
        return theme.empty("No problem has a time in every run.")
    traces = [
        go.Scatter(
            x=runs["run_index"].to_list(),
            y=runs["ratio"].to_list(),
            name="geometric mean",
            mode="lines+markers+text",
            line={"color": theme.GREY, "width": 3},
            text=[f"★ {n}" if n else "" for n in runs["new_winners"]],
            textposition="top center",
            cliponaxis=False,
            **theme.hover(
                f"{theme.label(run)}: {change(ratio)}, {count(n, 'new winner')}"
                for run, ratio, n in runs.select("run", "ratio", "new_winners").rows()
            ),
        )
    ]
    time = pl.col("time_ms")
    entries = entries.filter(time > 0).with_columns(ratio=time / time.first().over("problem"))
    groups = entries.partition_by("problem")[:_MAX_ENTRIES]
    traces += [_entry(rows, dash, palette) for dash, rows in zip(_DASHES, groups, strict=False)]
    ratios = pl.concat([runs["ratio"], *(rows["ratio"] for rows in groups)])
    names = [theme.label(name.removesuffix(".json"), 24) for name in runs["run"]]
    return theme.figure(
        traces,
        xaxis={"tickvals": runs["run_index"].to_list(), "ticktext": names, "showgrid": False},
        yaxis=theme.change_axis(ratios, "time against the first run"),
        showlegend=True,
    )


def _entry(rows: pl.DataFrame, dash: str, palette: theme.Palette) -> go.Scatter:
    switched = rows["new_winner"].to_list()
    return go.Scatter(
        x=rows["run_index"].to_list(),
        y=rows["ratio"].to_list(),
        name=theme.label(rows["problem"][0], 34),
        mode="lines+markers",
        line={"color": theme.ACCENT, "width": 1.2, "dash": dash},
        marker={
            "color": [palette(engine) for engine in rows["engine"]],
            "symbol": ["star" if new else "circle" for new in switched],
            "size": [15 if new else 8 for new in switched],
        },
        **theme.hover(f"{theme.label(e)}: {duration(t)}" for e, t in rows.select("engine", "time_ms").rows()),
    )
