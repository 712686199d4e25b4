"""A plan as a tree: its steps from top to bottom, in the order in which they run."""

from itertools import islice

import plotly.graph_objects as go
import polars as pl

from workbench.formats.rocfft.graph import MAX_SHOWN_STEPS
from workbench.formats.rocfft.plan import Step, write_remark
from workbench.plots import theme

_MARKS = {
    "split": (theme.GREY, "circle-open"),
    "tuned kernel": (theme.ACCENT, "circle"),
    "built-in kernel": (theme.GREY, "square"),
    "fault": (theme.BAD, "x"),
}


def list_tree_rows(plan: Step) -> pl.DataFrame:
    """Give a row per step, with its `depth` and the row of its `parent`."""
    rows, path = [], list[int]()
    for row, (depth, step) in enumerate(islice(plan.walk(), MAX_SHOWN_STEPS)):
        path[depth:] = [row]
        role = (
            "fault" if step.fault else "tuned kernel" if step.kernel else "built-in kernel" if step.is_leaf else "split"
        )
        title = f"{step.title} {step.size}".strip()
        rows.append((row, depth, path[max(depth - 1, 0)], role, title, write_remark(step)))
    return pl.DataFrame(rows, schema=["row", "depth", "parent", "role", "title", "remark"], orient="row")


def plot_tree(steps: pl.DataFrame) -> go.Figure:
    """Draw the steps that `list_tree_rows` gives."""
    branches = steps.filter(pl.col("depth") > 0).select("row", "depth", "parent").rows()
    traces = [
        go.Scatter(
            x=[x for _, depth, _ in branches for x in (depth - 1, depth - 1, depth, None)],
            y=[y for row, _, parent in branches for y in (parent + 0.12, row, row, None)],
            mode="lines",
            line={"color": theme.GREY, "width": 1},
            hoverinfo="skip",
            showlegend=False,
        )
    ]
    for (role,), own in steps.group_by("role", maintain_order=True):
        colour, symbol = _MARKS[role]
        texts = [f"  <b>{theme.label(t)}</b>  {theme.label(r)}" for t, r in own.select("title", "remark").rows()]
        traces.append(
            go.Scatter(
                name=role,
                x=own["depth"].to_list(),
                y=own["row"].to_list(),
                mode="markers+text",
                marker={"color": colour, "symbol": symbol, "size": 11},
                text=texts,
                textposition="middle right",
                hoverinfo="skip",
            )
        )
    xaxis = {"visible": False, "range": [-0.5, max(steps["depth"]) + 22]}
    return theme.build_figure(
        traces, xaxis=xaxis, yaxis={"visible": False, "range": [max(steps.height, 8) - 0.5, -0.7]}
    )
