"""A chart that is on offer, and is drawn only when asked for."""

from collections.abc import Callable
from dataclasses import dataclass

import plotly.graph_objects as go


@dataclass(frozen=True, slots=True)
class Chart:
    """A chart on offer.

    `caption` says how to read it, and `draw` takes one of `variants`, of which the first is usual.
    """

    name: str
    caption: str
    draw: Callable[[str], go.Figure]
    variants: tuple[str, ...] = ("",)
    variant_label: str = ""
    #: Whether the variants show different data, so that a report needs each, or the same data another way.
    variants_differ: bool = False

    @property
    def distinct_variants(self) -> tuple[str, ...]:
        return self.variants if self.variants_differ else self.variants[:1]

    def to_json(self, variant: str) -> str:
        return str(self.draw(variant).to_json())
