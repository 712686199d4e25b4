"""A document's curves by name. A layer is a key without its M or number of tokens."""

import plotly.graph_objects as go

from workbench.formats.aiter.document import TunedTable
from workbench.formats.aiter.joined import JoinedFamily
from workbench.formats.aiter.plots.curve import Measure, plot_curve
from workbench.formats.aiter.plots.names import find_common_words, shorten_family, shorten_problem
from workbench.plots.theme import Palette


class Layers:
    def __init__(self, document: TunedTable, palette: Palette) -> None:
        self._palette = palette.learn(document.table()["backend"])
        found = []
        for joined in document.joins:
            sizes = joined.curves.group_by("curve", maintain_order=True).len()
            common = find_common_words(sizes["curve"])
            family = f"{shorten_family(joined.family.name)}: " if document.joins[1:] else ""
            found += [
                (rows, family + shorten_problem(curve, common), joined, curve) for curve, rows in sizes.iter_rows()
            ]
        found.sort(key=lambda layer: -layer[0])
        #: The layers with the most rows come first.
        self.by_name: dict[str, tuple[JoinedFamily, str]] = {}
        for _, name, joined, curve in found:
            self.by_name[f"{name} ({curve})" if name in self.by_name else name] = joined, curve

    def find_layer(self, row_id: int) -> str | None:
        joins = {joined for joined, _ in self.by_name.values()}
        own = {(joined, curve) for joined in joins for curve in joined.curves.filter(id=row_id)["curve"]}
        return next((name for name, layer in self.by_name.items() if layer in own), None)

    def plot(self, y: Measure, name: str, asked: int = 0) -> go.Figure:
        joined, curve = self.by_name[name]
        return plot_curve(joined.curves.filter(curve=curve), joined.batch_size or "", y, self._palette, asked)
