"""The candidates of one problem as lines across their parameters."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
import polars as pl

from workbench.core.units import count, format_change
from workbench.plots import theme
from workbench.plots.explore.scales import Words, sort_into_groups, to_plain

_MOST_LINES, _MOST_AXES, _MOST_VALUES = 400, 6, 10
#: The limit of each class of slowdowns, with its words, its colour and the width of its lines.
_CLASSES = (
    (1.05, "within 5% of the best", theme.GOOD, 2.5),
    (1.5, "up to 1.5×", theme.ACCENT, 1.3),
    (np.inf, "slower", "rgba(143,150,158,0.45)", 1),
)


def plot_parallel(ranked: pl.DataFrame, parameters: Sequence[str], note: str) -> go.Figure:
    """Draw a line for each timed candidate, which come fastest first. `parameters` come weightiest first."""
    if ranked.height < 2 or not parameters:
        return theme.draw_message("This problem has no two timed candidates that differ in a parameter.")
    total, names = ranked.height, parameters[:_MOST_AXES]
    ranked = pl.concat([ranked.head(_MOST_LINES - 20), ranked.tail(20)]) if total > _MOST_LINES else ranked
    places, labels = [], []
    for axis, name in enumerate(names):
        groups = sort_into_groups(to_plain(ranked[name]), _MOST_VALUES, Words(), 14)
        places.append((groups.codes.to_numpy() + 0.5) / len(groups.names))
        labels += [(axis, (n + 0.5) / len(groups.names), text) for n, text in enumerate(groups.names)]
    slowdowns = ranked["slowdown"].to_numpy()
    reach = max(np.log(slowdowns[-1]), 0.05)
    places.append(0.04 + 0.92 * np.log(slowdowns) / reach)
    labels += [
        (len(names), 0.04 + 0.92 * n / 3, format_change(np.exp(reach * n / 3)) if n else "best") for n in range(4)
    ]
    heights, classes = np.array(places).T, np.searchsorted([limit for limit, *_ in _CLASSES], slowdowns)
    traces = []
    for number, (_, name, colour, width) in reversed(list(enumerate(_CLASSES))):
        if len(rows := np.flatnonzero(classes == number)):
            texts = (f"{theme.label(ranked['kernel'][int(row)])}: {format_change(slowdowns[row])}" for row in rows)
            traces.append(
                go.Scatter(
                    x=[*range(len(places)), None] * len(rows),
                    y=[height for row in rows for height in (*heights[row].tolist(), None)],
                    mode="lines",
                    name=f"{name} ({len(rows)})",
                    legendrank=number,
                    line={"color": colour, "width": width},
                    **theme.build_hover(text for text in texts for _ in range(len(places) + 1)),
                )
            )
    tag = {"showarrow": False, "font": {"size": 10, "color": "#fff"}, "bgcolor": "rgba(60,66,74,0.85)", "borderpad": 1}
    notes = [note, f"Only {ranked.height} of {total:,}: the fastest and the slowest." if ranked.height < total else ""]
    notes += (
        [f"Leaves out {count(len(parameters) - len(names), 'lesser parameter')}."] if parameters[len(names) :] else []
    )
    headings = [theme.label(name, 16) for name in (*names, "slowdown")]
    return theme.build_figure(
        traces,
        xaxis={
            "tickvals": list(range(len(places))),
            "ticktext": headings,
            "range": [-0.45, len(names) + 0.35],
            "gridcolor": theme.GREY,
        },
        yaxis={"visible": False, "range": [0, 1]},
        annotations=[{"x": x, "y": y, "text": theme.label(text), **tag} for x, y, text in labels],
        showlegend=True,
        dragmode=False,
        note=" ".join(filter(None, notes)),
    )
