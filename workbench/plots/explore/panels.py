"""Small panels side by side, on the same axes."""

import textwrap
from collections.abc import Sequence
from typing import Any

from workbench.plots import theme

MOST_PANELS = 6
_GAP_X = 0.04
#: How many letters of the panels' names fit across a narrow plot.
_LETTERS = 60


class Panels:
    """A grid of named panels. One alone has no name above it."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.columns = 2 if len(names) == 4 else min(len(names), 3)
        self.rows = -(-len(names) // self.columns)

    def name_axes(self, panel: int) -> dict[str, str]:
        """Give the keywords that put a trace in a panel. The first axes, with both titles, are at the bottom left."""
        number = (panel - (self.rows - 1) * self.columns) % len(self.names)
        suffix = str(number + 1) if number else ""
        return {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}

    def lay_out(self, xaxis: dict[str, Any], yaxis: dict[str, Any]) -> dict[str, Any]:
        if len(self.names) == 1:
            return {"xaxis": xaxis, "yaxis": yaxis, "margin": {"t": 8}}
        wrapped = [textwrap.wrap(name, _LETTERS // self.columns, max_lines=2, placeholder="…") for name in self.names]
        lines = max(map(len, wrapped))
        layout: dict[str, Any] = {"annotations": [], "margin": {"t": 6 + 14 * lines}}
        gap = 0.04 + 0.06 * lines
        width, height = (1 + _GAP_X) / self.columns, (1 + gap) / self.rows
        for panel, name in enumerate(wrapped):
            (row, column), (x, y) = divmod(panel, self.columns), self.name_axes(panel).values()
            left, top = column * width, 1 - row * height
            is_lowest, bare = panel + self.columns >= len(self.names), {"showticklabels": False, "title": None}
            across: dict[str, Any] = {
                "domain": [left, min(left + width - _GAP_X, 1)],
                "anchor": y,
                "tickfont": {"size": 10},
            }
            upward = {"domain": [max(top - height + gap, 0), top], "anchor": x, "tickfont": {"size": 10}}
            if x != "x":
                across, upward = across | {"matches": "x", "title": None}, upward | {"matches": "y"}
            layout[f"xaxis{x[1:]}"] = xaxis | across | ({} if is_lowest else bare)
            layout[f"yaxis{y[1:]}"] = yaxis | upward | (bare if column else {})
            place = {"xref": "paper", "yref": "paper", "x": left, "y": top, "xanchor": "left", "yanchor": "bottom"}
            text = "<br>".join(map(theme.label, name))
            layout["annotations"].append(
                {"text": text, "align": "left", "showarrow": False, "font": {"size": 10}, **place}
            )
        return layout
