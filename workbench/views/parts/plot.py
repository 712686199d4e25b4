"""Shows a plotly figure in the page's theme, and links its points to table rows.

plotly's own FigureWidget sends the 5 MB library with every figure, stays white in the dark theme and
does not fill its container. This sends the library once per page.
"""

from collections.abc import Callable, Iterable
from importlib.resources import files
from typing import Any

import plotly.graph_objects as go
import polars as pl
import traitlets

from workbench.core.units import make_printable
from workbench.plots.theme import add_title, read_note
from workbench.views.parts.base import Part, read_script_beside


class Plot(Part):
    """A plot under its title. It fills its container, and is at least 300 px high.

    `on_select` gets the ids of the rows picked.
    """

    _esm = read_script_beside(__file__)
    label = traitlets.Unicode().tag(sync=True)
    title = traitlets.Unicode().tag(sync=True)
    #: What the plot leaves out, and how to read it.
    caption = traitlets.Unicode().tag(sync=True)
    selectable = traitlets.Bool().tag(sync=True)
    figure_json = traitlets.Unicode().tag(sync=True)
    #: Each trace has the positions of its highlighted points, or None for no highlight.
    highlights: traitlets.List[list[int] | None] = traitlets.List().tag(sync=True)

    def __init__(self, label: str, on_select: Callable[[list[int]], None] | None = None) -> None:
        super().__init__(label=label, selectable=on_select is not None)
        self.add_class("wb-plot-host")
        self._report = on_select
        self._rows = pl.DataFrame(schema={"id": pl.Int64})
        self._links: list[tuple[str, list[Any]] | None] = []

    def show(
        self,
        figure: go.Figure,
        rows: pl.DataFrame | None = None,
        selection: Iterable[int] = (),
        *,
        title: str = "",
        caption: str = "",
    ) -> None:
        """Show a figure, titled by the label unless there is a `title`.

        `rows` is the table that the figure's linked traces refer to (see `plots.theme.link`).
        """
        self._rows = pl.DataFrame(schema={"id": pl.Int64}) if rows is None else rows
        self._links = [self._read_link(trace) for trace in figure.data]
        with self.hold_sync():
            self.title = make_printable(title or self.label)
            self.caption = make_printable(f"{read_note(figure)} {caption}".strip())
            # The page shows the title as text that wraps, and a saved picture has it inside.
            self.figure_json = add_title(figure, self.title).to_json(validate=False)
            self.select(selection)

    def select(self, ids: Iterable[int]) -> None:
        rows = self._rows.filter(pl.col("id").is_in(pl.Series(list(ids), dtype=pl.Int64).implode()))
        wanted = {name: set(rows[name].unique()) for name in {link[0] for link in self._links if link}}
        marks = [link and [n for n, v in enumerate(link[1]) if v in wanted[link[0]]] for link in self._links]
        self.highlights = [mark if any(marks) and isinstance(mark, list) else None for mark in marks]

    def _read_link(self, trace: Any) -> tuple[str, list[Any]] | None:
        column = trace.meta.get("column") if isinstance(trace.meta, dict) else None
        if column not in self._rows.columns or trace.type not in ("scatter", "bar"):
            return None
        return column, [point[0] for point in trace.customdata]

    def _on_pick(self, points: dict[str, list[Any]]) -> None:
        """Report the rows that were picked. `points` maps a column to their values."""
        tests = (pl.col(name).is_in(values) for name, values in points.items() if name in self._rows.columns)
        if self._report:
            self._report(self._rows.filter(pl.any_horizontal(pl.lit(value=False), *tests))["id"].to_list())

    def _on_library(self) -> None:
        self.send({"type": "library"}, [(files("plotly") / "package_data/plotly.min.js").read_bytes()])
