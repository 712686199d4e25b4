"""A figure that follows a slider, for teaching and demos."""

# This keeps the types short in `help`.
from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

import ipywidgets
import plotly.graph_objects as go

from workbench.core.errors import WorkbenchError

V = TypeVar("V")


def plot_with_slider(
    draw: Callable[[V], go.Figure], label: str, values: Iterable[V], start: V | None = None
) -> ipywidgets.VBox:
    """Show a slider above a figure, which changes in place as the slider moves.

    Args:
        draw: A function that gives the figure for one value.
        label: What the slider is called.
        values: The values that it stops at.
        start: The value to show first. The default is the first of them.

    Examples:
        >>> tuned = wb.load("sample_configs/aiter/a8w8_blockscale_tuned_gemm_after.csv")
        >>> def draw(m):
        ...     return wb.plot(tuned.table().filter(M=m), x="N", y="time_ms")
        >>> slider, figure = wb.plot_with_slider(draw, "M", [16, 64, 256]).children
        >>> slider.value = 256
        >>> figure.data[0].y == draw(256).data[0].y
        True
    """
    options = list(values)
    if not options or (start is not None and start not in options):
        raise WorkbenchError("A slider needs at least one value, and its start must be among them.")
    slider = ipywidgets.SelectionSlider(options=options, index=options.index(start) if start is not None else 0)
    slider.description, slider.layout.width = label, "480px"
    shown = go.FigureWidget(draw(slider.value))
    slider.observe(lambda change: _redraw(shown, draw(change["new"])), "value")
    return ipywidgets.VBox([slider, shown])


def _redraw(shown: go.FigureWidget, figure: go.Figure) -> None:
    """Change a figure in one step where its traces stay of the same kinds, so that it does not flicker."""
    if [trace.type for trace in shown.data] != [trace.type for trace in figure.data]:
        shown.data = ()
        shown.add_traces(figure.data)
    with shown.batch_update():
        for old, new in zip(shown.data, figure.data, strict=True):
            stale = dict.fromkeys(old.to_plotly_json().keys() - {"uid", "type"})
            old.update(stale | new.to_plotly_json(), overwrite=True)
        shown.layout.update(figure.layout.to_plotly_json())
