"""What a config records of one measurement: a minimum, a mean and a deviation. There are no samples to draw."""

import plotly.graph_objects as go
import polars as pl

from workbench.core.units import format_duration
from workbench.plots import theme


def plot_intervals(entries: pl.DataFrame, palette: theme.Palette) -> go.Figure:
    """Draw an upright line per row of a config's table, named by an added column `side`."""
    entries = entries.drop_nulls("min_time_ms")
    if entries.is_empty():
        return theme.draw_message("No time is recorded for this engine.")
    scale, unit = (1000, "µs") if entries.select(pl.max("min_time_ms")).item() < 1 else (1, "ms")
    traces, names = [], []
    for position, row in enumerate(entries.rows(named=True)):
        least, mean, deviation = row["min_time_ms"], row["avg_time_ms"], row["stddev_ms"] or 0
        common = {"x": [position], "mode": "markers"}
        colour = palette(row["engine"])
        if mean is not None:
            # No sample lies below the minimum, so the interval stops there.
            bar = {"array": [deviation * scale], "arrayminus": [max(min(deviation, mean - least), 0) * scale]}
            traces.append(
                go.Scatter(
                    y=[mean * scale],
                    name="mean ± deviation",
                    marker={"color": colour, "size": 8},
                    error_y={**bar, "symmetric": False, "color": colour, "thickness": 2, "width": 4},
                    **theme.build_hover([f"mean {format_duration(mean)} ± {format_duration(deviation)}"]),
                    **common,
                )
            )
        marker = {"color": colour, "size": 11, "symbol": "diamond-open", "line": {"width": 2}}
        hover = theme.build_hover([f"minimum {format_duration(least)}"])
        traces.append(go.Scatter(y=[least * scale], name="minimum", marker=marker, **hover, **common))
        count = "" if row["iterations_run"] is None else f", n = {row['iterations_run']}"
        names.append(f"{row['side']}{count}{' (knobs)' if row['knobs'] else ''}")
    xaxis = {
        "tickvals": list(range(len(names))),
        "ticktext": names,
        "range": [-0.6, len(names) - 0.4],
        "showgrid": False,
    }
    key = "◇ is the minimum, and ● the mean ± its deviation."
    return theme.build_figure(
        traces, xaxis=xaxis, yaxis={"title": {"text": f"time ({unit})"}}, note=key, showlegend=False
    )
