"""Each problem's speed against the work that it does for each byte, under what its GPU can do."""

from collections.abc import Callable

import plotly.graph_objects as go
import polars as pl

from workbench.plots.chart import Chart
from workbench.plots.explore.scales import Words
from workbench.plots.explore.scatter import Axes, Line, Scatter
from workbench.plots.theme import Palette

TITLE = "Roofline: each problem's speed under its GPU's limit"


def offer_roofline(draw: Callable[[], go.Figure]) -> Chart:
    return Chart("Roofline", TITLE, "A limit is a bound, not a promise.", lambda _: draw(), place="view")


class Roofline:
    """The rows of a headroom's table as points, with a panel and a roof for each GPU and precision."""

    def __init__(self, rows: pl.DataFrame, words: Words | None = None) -> None:
        roof = pl.concat_str("gpu", "precision", separator=" ", ignore_nulls=True).replace("", "unknown")
        rows = rows.with_columns(roof=roof)
        # One back end often wins nearly everything, and its colour then says nothing.
        is_mixed = "backend" in rows and (rows["backend"].unique_counts() < 0.9 * rows.height).all()
        colour = "backend" if is_mixed else "kernel"
        self.scatter = Scatter(rows, Axes("intensity", "tflops", colour, "roof", log_x=True, log_y=True), words)
        low, high = rows.select(pl.min("intensity"), high=pl.max("intensity")).row(0)
        roofs = rows.drop_nulls("share_of_limit").unique("roof").select("roof", "peak_tflops", "bandwidth_tb_s")
        self._lines = {name: _trace_roof(peak, bandwidth, low, high) for name, peak, bandwidth in roofs.rows() if low}
        bare = rows.filter(pl.col("share_of_limit").is_null()).drop_nulls("intensity")["roof"].unique().sort()
        others = f" and {len(bare) - 1} more" if len(bare) > 1 else ""
        self._note = f"No roof is known for {bare[0]}{others}." if len(bare) else ""

    def draw(self, palette: Palette, note: str = "") -> go.Figure:
        return self.scatter.draw(palette, self._lines, f"{note} {self._note}".strip())


def _trace_roof(peak: float | None, bandwidth: float | None, low: float, high: float) -> Line:
    """Give the corners of a roof, which rises with the bandwidth until it meets the peak."""
    ridge = [peak / bandwidth] if peak and bandwidth else []
    corners = sorted([low / 1.5, *ridge, max([high, *ridge]) * 1.5])
    return corners, [min(filter(None, (peak, bandwidth and bandwidth * x))) for x in corners]
