"""A chart that is on offer, and is drawn only when asked for."""

from collections.abc import Callable
from dataclasses import dataclass

import plotly.graph_objects as go


@dataclass(frozen=True, slots=True)
class Chart:
    """`caption` says how to read it. `draw` takes one of `variants`, such as an op; the first is the default."""

    name: str
    caption: str
    draw: Callable[[str], go.Figure]
    variants: tuple[str, ...] = ("",)
    variant_label: str = ""
    #: Whether the variants show different data, so that a report needs each, or the same data another way.
    variants_differ: bool = False
