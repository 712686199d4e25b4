"""The curve of one layer, which follows the selected row."""

from workbench.formats.aiter.document import TunedTable
from workbench.formats.aiter.plots.layers import Layers
from workbench.views.charts import ChartsView


class TimingsView(ChartsView):
    def refresh(self) -> None:
        document = self.state.get_plotted(TunedTable)
        self._layers = Layers(document, self.state.palette)
        self._columns = ["problem", "time_ms"]
        super().refresh()
        self._follow()

    def select(self) -> None:
        super().select()
        self._follow()

    def _follow(self) -> None:
        layer = self._layers.find_layer(self.state.selection[0]) if len(self.state.selection) == 1 else None
        menu = self.pane.variant
        if layer and layer != menu.value and any(value == layer for value, *_ in menu.options):
            menu.choose(layer)
