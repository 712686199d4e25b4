"""Two flaws of a GridBased table that cost a whole region of sizes most of their speed."""

from collections.abc import Iterator

import polars as pl

from workbench.core.findings import Finding
from workbench.problems.gemm import DIMENSIONS, format_size

# Small GEMMs have good reasons for small tiles and for sparse tuning, so only those from here on count.
LARGE_EDGE = 512
_LARGE_K = 256
_TINY_AREA = 64 * 32
_TINY_FACTOR = 8
_GAP_FACTOR = 16


def find_grid_flaws(sizes: pl.DataFrame) -> Iterator[Finding]:
    """Find the flaws of one grid, given its rows in force."""
    large = sizes.filter(pl.min_horizontal("m", "n") >= LARGE_EDGE).select(
        "id", *DIMENSIONS, "tile", area=pl.col("tile_m").cast(pl.Float64) * pl.col("tile_n")
    )
    for row in _find_tiny_tiles(large).iter_rows(named=True):
        message = (
            f"Its tile is {row['tile']}, and those of its neighbours are {row['around'] / row['area']:.0f} times "
            "as large. Every GEMM that rounds up to this size gets it."
        )
        remedy = "Time it against a neighbour's solution, and point it at the faster."
        yield Finding("tiny-tile", "warning", message, _name_place(row), remedy, row["id"])
    for row in _find_k_gaps(large).iter_rows(named=True):
        message = (
            f"The next K here is {row['next_k']}, with the tile {row['next_tile']}. Every K below "
            f"{(row['k'] + row['next_k'] + 1) // 2} gets the tile {row['tile']}, which was tuned for K = {row['k']}."
        )
        yield Finding("k-gap", "warning", message, _name_place(row), "Tune a K between the two, and add it.", row["id"])


def _find_tiny_tiles(sizes: pl.DataFrame) -> pl.DataFrame:
    """Find tiny tiles among large neighbours. A neighbour is the next size up or down in one of M, N and K."""
    tiny = pl.col("area").is_between(1, _TINY_AREA) & (pl.col("k") >= _LARGE_K)
    if sizes.filter(tiny, _TINY_FACTOR * pl.col("area") <= pl.col("area").max()).is_empty():
        return sizes.clear()
    neighbours = pl.concat_list(
        pl.col("area").shift(step).over(set(DIMENSIONS) - {axis}, order_by=axis) for axis in "mnk" for step in (1, -1)
    ).list.drop_nulls()
    placed = sizes.with_columns(around=neighbours.list.median(), neighbours=neighbours.list.len())
    return placed.filter(tiny, pl.col("neighbours") >= 2, pl.col("around") >= _TINY_FACTOR * pl.col("area"))


def _find_k_gaps(sizes: pl.DataFrame) -> pl.DataFrame:
    """Find rows tuned for a short K that serve far longer ones, with a smaller tile than the next K has."""
    following = pl.col(*DIMENSIONS, "tile", "area").shift(-1).name.prefix("next_")
    placed = sizes.sort("m", "n", "batch", "k").with_columns(following)
    wide = pl.col("next_k") >= pl.max_horizontal(pl.col("k").cast(pl.Float64) * _GAP_FACTOR, 4 * _LARGE_K)
    same_cell = (pl.col(name).eq_missing(pl.col(f"next_{name}")) for name in ("m", "n", "batch"))
    return placed.filter(*same_cell, wide, pl.col("next_area") > pl.col("area")).sort("id")


def _name_place(row: dict[str, int]) -> str:
    return format_size([row[name] for name in DIMENSIONS])
