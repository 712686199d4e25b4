"""The work that a problem needs at least: its floating-point operations, and the bytes that it moves.

Each function gives a frame of `flops`, `bytes` and `precision`, which are null where they cannot be known.
"""

import re
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

#: Counting the taps of a wider filter would take too long, and no real one is.
_WIDEST_FILTER = 1024
_WINDOW = ("filter", "pad", "stride", "dilation")
_IMAGE = ("d", "h", "w", "out_d", "out_h", "out_w")


class _NumberType(NamedTuple):
    pattern: str
    size: float
    precision: str | None
    #: The operations in one multiply-add.
    operations: int = 2


#: The first that fits counts. Between them, they know the spellings of PyTorch, Tensile, the BLAS benches and MIOpen.
_TYPES = (
    _NumberType("complex.?double|complex128|f64_c", 16, "fp64", 8),
    _NumberType("complex.?float|complex64|f32_c", 8, "fp32", 8),
    _NumberType("xfloat32|[xt]f32", 4, "tf32"),
    _NumberType("b?(?:float|fp?)4", 0.5, "fp4"),
    _NumberType("(?:float|fp?)64|double", 8, "fp64"),
    _NumberType("b?(?:float|fp?)6", 0.75, None),
    _NumberType("b?(?:float|fp?)8", 1, "fp8"),
    _NumberType("b(?:float|fp?)16", 2, "bf16"),
    _NumberType("(?:float|fp?)16|half", 2, "fp16"),
    _NumberType("(?:float|fp?)32|float", 4, "fp32"),
    _NumberType("i(?:nt)?8", 1, "int8"),
    _NumberType("i(?:nt)?32", 4, None),
)
# A name is no part of a longer word, though several may stand without a gap, as in INT8INT8INT32.
_ANY_TYPE = re.compile(f"(?i)(?<![a-z])(?:{'|'.join(f'({kind.pattern})' for kind in _TYPES)})(?:(?<=[0-9])|(?![a-z]))")


def _read_types(text: str) -> tuple[float | None, float | None, float | None, str | None, int]:
    """Give the sizes of both inputs and the output, the precision, and the operations in a multiply-add.

    Where the text leaves a choice, this takes the one that needs the least time, so that a limit stays one.
    """
    found = [_TYPES[(match.lastindex or 1) - 1] for match in _ANY_TYPE.finditer(text)]
    if not found:
        return None, None, None, None, 2
    a, b, out = (*found, found[-1], found[-1])[:3]
    # A compute type can ask for less precision than the inputs have.
    narrowest = min(a, b, *found[3:], key=lambda kind: (kind.size, kind.precision != "tf32"))
    return a.size, b.size, out.size, narrowest.precision, a.operations


def _spread_types(types: pl.Series) -> pl.DataFrame:
    schema = {"text": pl.String, **dict.fromkeys(("a", "b", "out"), pl.Float64), "precision": pl.String}
    rows = [(text, *_read_types(text)) for text in types.drop_nulls().unique()]
    known = pl.DataFrame(rows, schema | {"operations": pl.Float64}, orient="row")
    return types.cast(pl.String).alias("text").to_frame().join(known, on="text", how="left", maintain_order="left")


def count_gemm_work(gemms: pl.DataFrame) -> pl.DataFrame:
    """Count the work of rows with `m`, `n`, `k`, `batch` and `types`, a text that names those of A, B and the output.

    The result keeps `m`, `n` and `batch`, from which a kernel's tiles can be counted.
    """
    m, n, k, batch = (pl.when(pl.col(name) > 0).then(name).cast(pl.Float64) for name in ("m", "n", "k", "batch"))
    return gemms.hstack(_spread_types(gemms["types"])).select(
        "precision",
        flops=pl.col("operations").fill_null(2) * m * n * k * batch,
        bytes=(m * k * pl.col("a") + k * n * pl.col("b") + m * n * pl.col("out")) * batch,
        m=m,
        n=n,
        batch=batch,
    )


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
    counts = pl.DataFrame(totals.T, ["taps", "inputs", "weights", "outputs"]).fill_nan(None).hstack([distinct["key"]])
    rows = shapes.select("key").join(counts, on="key", how="left", maintain_order="left").hstack(_spread_types(types))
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
