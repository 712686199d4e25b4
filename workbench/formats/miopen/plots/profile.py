"""How often each solver comes within a factor of the best."""

import numpy as np
import plotly.graph_objects as go
import polars as pl

from workbench.formats.miopen.naming import shorten_solver
from workbench.plots import theme

_STEPS = 200
# The axis ends once every curve is this high.
_SHOWN_SHARE = 0.97
_DASHES = ("solid", "dash", "dot", "dashdot")


def plot_profile(contested: pl.DataFrame, palette: theme.Palette) -> go.Figure:
    """Plot an ECDF of `slowdown` per `engine`, for as many of those that win most as there are colours."""
    if contested.is_empty():
        return theme.draw_message("No problem here has two timed solvers.")
    groups = contested.group_by("engine").agg("slowdown", wins=(pl.col("slowdown") == 1).sum())
    shown, traces = groups.sort("wins", "engine", descending=[True, False]).head(len(theme.COLOURS)), []
    end = 1.1
    for position, name in enumerate(shown["engine"]):
        values = np.sort(shown["slowdown"][position].to_numpy())
        end = max(end, float(np.quantile(values, _SHOWN_SHARE, method="higher")))
        knots = np.unique([1, *np.quantile(values, np.linspace(0, 1, _STEPS), method="lower")])
        traces.append(
            go.Scatter(
                x=knots.tolist(),
                y=(np.searchsorted(values, knots, "right") / len(values)).tolist(),
                mode="lines",
                name=f"{theme.label(shorten_solver(name), 40)} ({len(values):,})",
                line={"color": palette(name), "shape": "hv", "dash": _DASHES[position % len(_DASHES)], "width": 2},
                hovertemplate=f"{theme.label(name)}<br>within %{{x:.3g}}× on %{{y:.0%}}<extra></extra>",
            )
        )
    left_out = f" (the {shown.height} of {groups.height} that win most)" if shown.height < groups.height else ""
    axis = theme.build_factor_axis(pl.Series([1.0, end]), f"time over the problem's best{left_out}")
    return theme.build_figure(
        traces,
        xaxis=axis | {"range": [0, np.log10(end) * 1.03]},
        yaxis={"title": {"text": "share of its problems"}, "tickformat": ".0%", "range": [0, 1.03]},
        legend={"orientation": "v", "x": 1, "xanchor": "right", "y": 0, "yanchor": "bottom"},
        showlegend=True,
        margin={"t": 6},
    )
