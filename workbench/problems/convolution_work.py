"""The work of convolutions."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from workbench.problems.work import read_type_columns

#: Counting the taps of a wider filter would take too long, and no real one is.
_WIDEST_FILTER = 1024
_WINDOW = ("filter", "pad", "stride", "dilation")
_IMAGE = ("d", "h", "w", "out_d", "out_h", "out_w")


def count_convolution_work(convolutions: pl.DataFrame, types: pl.Series) -> pl.DataFrame:
    """Count the work of rows with a find-db's problem columns, which is the same in every direction.

    Only taps inside the image count, and only elements that a tap reads, since a kernel can skip the others.
    """
    keys = convolutions.select(*_WINDOW, *_IMAGE)
    shapes = keys.with_columns(key=keys.hash_rows())
    distinct = shapes.unique("key")
    totals = np.ones((4, distinct.height))
    for axis, name in enumerate("dhw"):
        window = (pl.col(part).cast(pl.String).str.split("x").list.get(axis - 3, null_on_oob=True) for part in _WINDOW)
        size, out, width, pad, stride, dilation = distinct.select(name, f"out_{name}", *window).cast(pl.Int64)
        sizes = (size.fill_null(1), out.fill_null(1), width.fill_null(1), pad.fill_null(0))
        totals *= _count_along_axis(*(part.to_numpy() for part in (*sizes, stride.fill_null(1), dilation.fill_null(1))))
    counts = (
        pl.DataFrame(totals.T, ["taps", "inputs", "weights", "outputs"], orient="row")
        .fill_nan(None)
        .hstack([distinct["key"]])
    )
    rows = (
        shapes.select("key").join(counts, on="key", how="left", maintain_order="left").hstack(read_type_columns(types))
    )
    n, c, k, groups = (pl.lit(convolutions[name].cast(pl.Float64)) for name in ("n", "c", "k", "groups"))
    pairs = c * k / pl.when(groups > 0).then(groups)
    moved = n * c * pl.col("inputs") * pl.col("a") + pairs * pl.col("weights") * pl.col("b")
    flops = 2 * n * pairs * pl.col("taps")
    return rows.select(
        "precision", flops=pl.when(flops > 0).then(flops), bytes=moved + n * k * pl.col("outputs") * pl.col("out")
    )


def _count_along_axis(*parts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Count along one axis the taps inside the image, the inputs that they read, the weights and the outputs."""
    size, out, width, pad, stride, dilation = parts
    is_usable = (width <= _WIDEST_FILTER) & (stride > 0)
    taps, rows = np.where(is_usable, 0.0, np.nan), np.flatnonzero(is_usable)
    for tap in range(_WIDEST_FILTER):
        if not len(rows := rows[width[rows] > tap]):
            break
        start, step = tap * dilation[rows] - pad[rows], stride[rows]
        first, last = np.maximum(-(start // step), 0), np.minimum((size[rows] - 1 - start) // step, out[rows] - 1)
        taps[rows] += np.maximum(last - first + 1, 0)
    span = np.clip((out - 1) * stride - pad + (width - 1) * dilation + 1, 0, size)
    inputs = np.minimum(taps, np.ceil(span / np.maximum(np.gcd(stride, dilation), 1)))
    return np.array([taps, inputs, width, out], dtype=np.float64)
