"""A look-up whose answer is also drawn on the grid."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from workbench.formats.tensile.plots.grid import Question
from workbench.formats.tensile.views.grid import GridPane
from workbench.problems.gemm import DIMENSIONS, format_size
from workbench.views.lookup import LookupView
from workbench.views.parts.layout import column, set_visible, split
from workbench.views.state import State


class GridLookup(LookupView):
    """A look-up whose `answer` calls `draw` when a row of a table gave the answer."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._drawn = False
        self.pane = GridPane(state)
        self._side = column(self.pane)
        self.children = [*self.children[:-1], split(self.result, self._side, "wb-halves")]

    def write_question(self, entry: Mapping[str, Any]) -> str:
        # A table may have no batch, and a range no lower bound.
        return format_size([max(entry[name] or 1, 1) for name in DIMENSIONS])

    def ask(self) -> None:
        self._drawn = False
        super().ask()
        set_visible(self._side, self._drawn)

    def draw(self, sizes: pl.DataFrame, asked: Question) -> None:
        self.pane.show(sizes, asked=asked)
        self._drawn = True
