"""The M by N grid at one K and batch, coloured by tile."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
import polars as pl

from workbench.plots import theme

# Cells along an axis, beyond which neighbours are drawn as one.
_MAX_CELLS = 48
_MAX_TICKS = 12
_LABELLED_CELLS = 8
_ORDER = ("area", "tile_m")
#: The most bands of colour. Tiles of a like area share one, and the marker's shape tells them apart.
_MAX_BANDS = 6
_BAND_COLOURS = tuple(theme.COLOURS[n] for n in (4, 1, 2, 5, 0, 6))
_CHANGE_MARKS = {"changed": "circle-open", "added": "diamond-open", "removed": "square-open"}
EVERYTHING = "every K and batch"


class Slice(NamedTuple):
    """One K and batch of a table. None stands for every value."""

    k: int | None = None
    batch: int | None = None

    def select_from(self, sizes: pl.DataFrame) -> pl.DataFrame:
        return sizes.filter(pl.lit(value=True), **{name: v for name, v in self._asdict().items() if v is not None})

    def __str__(self) -> str:
        if self.k is None:
            return EVERYTHING
        return f"K = {self.k}" + ("" if self.batch is None else f", batch {self.batch}")


class Question(NamedTuple):
    """A GEMM's M and N, and the id of the row that answers it, if one does."""

    m: int
    n: int
    row_id: int | None = None


def split_tables(sizes: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Give the tables of one shard of a library, by label, the largest first."""
    parts = sorted(sizes.partition_by("problem_type", "table"), key=lambda rows: -rows.height)
    mixed = sizes["problem_type"].n_unique() > 1
    return {rows["table"][0] + (f": {rows['problem_type'][0]}" if mixed else ""): rows for rows in parts}


def list_slices(sizes: pl.DataFrame, changes: pl.DataFrame | None = None) -> dict[str, Slice]:
    """List the slices by label. The first is the most changed or the fullest, or all of them where each is sparse."""
    counts = sizes.group_by("k", "batch").len().sort("batch", "k")
    each = [Slice(k, batch) for k, batch, _ in counts.iter_rows()]
    fullest = counts["len"].arg_max() or 0
    first = [each[fullest]] if each and (len(each) == 1 or counts["len"][fullest] >= 12) else []
    if first and changes is not None and (changed := count_changes_by_slice(changes)):
        first = [max(each, key=lambda item: changed.get(str(item), 0))]
    return {str(item): item for item in (*first, Slice(), *each)}


def count_changes_by_slice(changes: pl.DataFrame) -> dict[str, int]:
    """Count a diff's changes in each slice, by label and with the most first."""
    counts = changes.drop_nulls("k").group_by("k", "batch").len().sort("len", "k", "batch", descending=True)
    return {str(Slice(k, batch)): amount for k, batch, amount in counts.iter_rows()}


def list_grid_cells(sizes: pl.DataFrame) -> pl.DataFrame:
    """Give a row per drawn cell, at `x` and `y`. A cell of several sizes shows the one with the smallest tile."""

    def place(name: str) -> pl.Expr:
        rank, values = pl.col(name).rank("dense").cast(pl.Int64) - 1, pl.col(name).n_unique().cast(pl.Int64)
        return rank * pl.min_horizontal(values, _MAX_CELLS) // values

    placed = sizes.drop_nulls(["m", "n"]).with_columns(x=place("m"), y=place("n"), area=_compute_area())
    ordered = placed.with_columns(sizes=pl.len().over("x", "y")).sort(*_ORDER, maintain_order=True)
    return ordered.unique(["x", "y"], keep="first", maintain_order=True)


def find_grid_gaps(cells: pl.DataFrame) -> pl.DataFrame:
    """Find the empty cells of a grid that is mostly full. A scatter of tuned sizes has no gaps to speak of."""
    every = cells.select(pl.col("x").unique()).join(cells.select(pl.col("y").unique()), how="cross")
    gaps = every.join(cells, on=["x", "y"], how="anti")
    return gaps if cells.height >= 2 * gaps.height else gaps.clear()


def plot_grid(
    sizes: pl.DataFrame,
    *,
    k: int | None = None,
    batch: int | None = None,
    asked: Question | None = None,
    changes: pl.DataFrame | None = None,
) -> go.Figure:
    """Plot one table's rows. A tile keeps its colour at every K. `asked` and a diff's `changes` are marked."""
    shown = Slice(k, batch).select_from(sizes).drop_nulls(["m", "n"])
    if shown.is_empty():
        return theme.draw_message("There are no sizes to draw.")
    cells = list_grid_cells(shown)
    tiles = sizes.drop_nulls("tile").with_columns(area=_compute_area()).unique("tile").sort(*_ORDER)
    axes = [_Axis(shown[name].unique().sort().to_numpy()) for name in ("m", "n")]
    labelled = asked is None and max(axis.cells for axis in axes) <= _LABELLED_CELLS
    traces = [_draw_tiles(cells, tiles, _size_markers(axes), labelled=labelled), *_draw_gaps(find_grid_gaps(cells))]
    traces += [] if changes is None else _draw_changes(Slice(k, batch).select_from(changes), axes)
    traces += _draw_question(asked, shown, axes) if asked else []
    merged = "Where sizes share a cell, it shows the smallest tile. " if cells.height < shown.height else ""
    merged += "A diamond is a tile that is longer along that axis." if "diamond" in str(traces[0].marker.symbol) else ""
    return theme.build_figure(
        traces,
        xaxis=axes[0].build_layout("M (tuned values, evenly spaced)"),
        yaxis=axes[1].build_layout("N"),
        note=merged,
        showlegend=len(traces) > 1,
        legend={"x": 1, "xanchor": "right", "itemsizing": "constant"},
    )


class _Axis:
    """An axis on which each tuned value gets one step, since they crowd at the small end."""

    def __init__(self, values: np.ndarray) -> None:
        self._values, self.cells = values, min(len(values), _MAX_CELLS)
        self._places = np.arange(len(values)) * self.cells // len(values)

    def place(self, value: int) -> float:
        """Place a value between its neighbours, or just outside the ends."""
        return float(np.interp(value, self._values, self._places, left=-0.45, right=self.cells - 0.55))

    def build_layout(self, title: str) -> dict[str, Any]:
        ticks = list(range(0, self.cells, -(-self.cells // _MAX_TICKS)))
        texts = [str(value) for value in self._values[np.searchsorted(self._places, ticks)]]
        span = [-0.7, self.cells - 0.3]
        return {"title": {"text": title}, "tickvals": ticks, "ticktext": texts, "range": span, "showgrid": False}


def _compute_area() -> pl.Expr:
    return pl.col("tile_m").cast(pl.Float64) * pl.col("tile_n")


def _size_markers(axes: Sequence[_Axis]) -> float:
    return min(21.0, 270 / max(axis.cells for axis in axes))


def _draw_tiles(cells: pl.DataFrame, tiles: pl.DataFrame, largest: float, *, labelled: bool) -> go.Scatter:
    bands = _assign_bands(tiles)
    ranks = dict(bands.select("tile", "band").rows())
    wide, tall = pl.col("tile_m") >= 2 * pl.col("tile_n"), pl.col("tile_n") >= 2 * pl.col("tile_m")
    shape = (
        pl.when(wide).then(pl.lit("diamond-wide")).when(tall).then(pl.lit("diamond-tall")).otherwise(pl.lit("square"))
    )
    # A marker grows with its tile, so that colour is not the only signal.
    edges = np.log2(cells["area"].fill_null(1).clip(1).to_numpy())
    known = np.log2(tiles["area"].clip(1).to_numpy()) if ranks else np.ones(1)
    share = np.interp(edges, [known.min() - 1e-9, known.max()], [0.45, 1])
    return go.Scatter(
        x=cells["x"].to_list(),
        y=cells["y"].to_list(),
        mode="markers+text" if labelled else "markers",
        text=cells["tile"].fill_null("?").to_list() if labelled else None,
        textposition="bottom center",
        textfont={"size": 9},
        marker={
            "symbol": cells.select(shape).to_series().to_list(),
            "size": np.maximum(share * largest, 3).round(1).tolist(),
            "line": {"width": 0},
            "opacity": 1,
            "color": [ranks.get(tile, theme.GREY) for tile in cells["tile"]],
            **_build_colour_key(bands),
        },
        showlegend=False,
        **theme.build_hover(map(_describe, cells.iter_rows(named=True))),
        **theme.link(cells["id"]),
    )


def _assign_bands(tiles: pl.DataFrame) -> pl.DataFrame:
    """Give each of a few tiles a `band` of its own, and let many share bands by their area. They come sorted by it."""
    if tiles.height <= _MAX_BANDS:
        return tiles.with_columns(band=pl.int_range(pl.len()))
    rank, areas = pl.col("area").rank("dense").cast(pl.Int64) - 1, pl.col("area").n_unique()
    return tiles.with_columns(band=rank * pl.min_horizontal(areas, _MAX_BANDS) // areas)


def _build_colour_key(bands: pl.DataFrame) -> dict[str, Any]:
    """Make a key with a colour for each band, from the smallest tiles to the largest."""
    ends = bands.group_by("band", maintain_order=True).agg(least=pl.first("tile"), most=pl.last("tile")).rows()
    if not (total := len(ends)):
        return {}
    colours = [_BAND_COLOURS[round(n * (_MAX_BANDS - 1) / max(total - 1, 1))] for n in range(total)]
    scale = [[(n + end) / total, colour] for n, colour in enumerate(colours) for end in (0, 1)]
    names = [theme.label(least) + ("" if least == most else f" to<br>{theme.label(most)}") for _, least, most in ends]
    key = {"tickvals": list(range(total)), "ticktext": names, "tickfont": {"size": 10}}
    bar = {"title": {"text": "tile"}, "thickness": 10, "outlinewidth": 0, "len": min(1, 0.2 + total * 0.13), **key}
    return {"colorscale": scale, "cmin": -0.5, "cmax": total - 0.5, "colorbar": bar}


def _describe(cell: dict[str, Any]) -> str:
    size = " ".join(f"{name}={cell[name]}" for name in ("m", "n", "batch", "k") if cell[name] is not None)
    others = f"<br>the smallest tile of {cell['sizes']:,} sizes here" if cell["sizes"] > 1 else ""
    return f"{size}<br>solution {cell['solution']}, tile {theme.label(cell['tile'] or 'unknown')}{others}"


def _draw_gaps(gaps: pl.DataFrame) -> list[go.Scatter]:
    marker = {"symbol": "x-thin", "size": 7, "line": {"width": 1.5, "color": theme.BAD}}
    x, y = gaps["x"].to_list(), gaps["y"].to_list()
    return [go.Scatter(x=x, y=y, mode="markers", name="gap", marker=marker, hoverinfo="name")] if x else []


def _draw_changes(changes: pl.DataFrame, axes: Sequence[_Axis]) -> list[go.Scatter]:
    traces = []
    for change, symbol in _CHANGE_MARKS.items():
        sizes = changes.filter(change=change).select("m", "n").drop_nulls().unique().rows()
        if places := sorted({(round(axes[0].place(m), 1), round(axes[1].place(n), 1)) for m, n in sizes}):
            x, y = zip(*places, strict=True)
            size = _size_markers(axes) * (1 if change == "removed" else 1.45) + 2
            colour = theme.BAD if change == "removed" else theme.COLOURS[3]
            marker = {"symbol": symbol, "size": size, "color": colour, "line": {"width": 2}}
            traces.append(
                go.Scatter(x=x, y=y, mode="markers", name=change, marker=marker, cliponaxis=False, hoverinfo="skip")
            )
    return traces


def _draw_question(asked: Question, shown: pl.DataFrame, axes: Sequence[_Axis]) -> list[go.Scatter]:
    x, y = ([axis.place(value)] for axis, value in zip(axes, asked[:2], strict=True))
    star = {"symbol": "star", "size": 12, "color": "#fff", "line": {"width": 1.5, "color": "#24292f"}}
    text = theme.build_hover([f"your GEMM: m={asked.m} n={asked.n}"])
    traces = [go.Scatter(x=x, y=y, mode="markers", name="your GEMM", marker=star, **text)]
    for size in shown.filter(pl.col("id") == asked.row_id).select("m", "n").rows() if asked.row_id is not None else ():
        x, y = ([axis.place(value)] for axis, value in zip(axes, size, strict=True))
        width = max(18, _size_markers(axes) + 8)
        frame = {"symbol": "square-open", "size": width, "color": theme.COLOURS[3], "line": {"width": 3}}
        traces.insert(
            0, go.Scatter(x=x, y=y, mode="markers", name="its row", marker=frame, cliponaxis=False, hoverinfo="skip")
        )
    return traces
