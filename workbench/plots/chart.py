"""A chart that is on offer, and is drawn only when asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import plotly.graph_objects as go

from workbench.core.errors import WorkbenchError
from workbench.plots.theme import add_title


@dataclass(frozen=True, slots=True)
class Chart:
    """A chart on offer.

    `title` says what it shows, and `caption` how to read it. `draw` takes one of `variants`, of which the first is
    usual. It gives a figure whose note says what is left out.
    """

    name: str
    title: str
    caption: str
    draw: Callable[[str], go.Figure]
    variants: tuple[str, ...] = ("",)
    variant_label: str = ""
    #: Whether the variants show different data, so that a report needs each, or the same data another way.
    variants_differ: bool = False
    #: Explore lists a chart in its menu, unless it has a view of its own or is on a card about one problem.
    place: Literal["menu", "view", "card"] = "menu"

    @property
    def reported_variants(self) -> tuple[str, ...]:
        return () if self.place == "card" else self.variants if self.variants_differ else self.variants[:1]

    def write_title(self, variant: str) -> str:
        return f"{self.title}: {variant}" if variant else self.title

    def draw_titled(self, variant: str) -> go.Figure:
        """A chart without a `title` gives its figure one itself, since it depends on the data."""
        return add_title(self.draw(variant), self.write_title(variant)) if self.title else self.draw(variant)

    def to_json(self, variant: str) -> str:
        return str(self.draw_titled(variant).to_json())


def find_chart(charts: Sequence[Chart], name: str | None) -> Chart:
    """Find the chart of this name, or the first."""
    for chart in charts:
        if name is None or chart.name.casefold() == str(name).casefold():
            return chart
    raise WorkbenchError(f"There is no such chart. The charts here are: {', '.join(c.name for c in charts) or 'none'}.")
