"""The work that a problem needs at least: its floating-point operations, and the bytes that it moves.

Work is a frame of `flops`, `bytes` and `precision`, which are null where they cannot be known.
"""

import re
from typing import NamedTuple

import polars as pl

#: `problems.gemm` names these too, but it imports pydantic, which checking most formats must not.
GEMM_SIZES = ("m", "n", "k", "batch")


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


def read_type_columns(types: pl.Series) -> pl.DataFrame:
    """Give the sizes of `a`, `b` and `out`, the `precision` and the `operations` of each text that names types."""
    schema = {"text": pl.String, **dict.fromkeys(("a", "b", "out"), pl.Float64), "precision": pl.String}
    rows = [(text, *_read_types(text)) for text in types.drop_nulls().unique()]
    known = pl.DataFrame(rows, schema | {"operations": pl.Float64}, orient="row")
    return types.cast(pl.String).alias("text").to_frame().join(known, on="text", how="left", maintain_order="left")


def count_gemm_work(gemms: pl.DataFrame) -> pl.DataFrame:
    """Count the work of rows with `m`, `n`, `k`, `batch` and `types`, a text that names those of A, B and the output.

    The result keeps `m`, `n` and `batch`, from which a kernel's tiles can be counted.
    """
    m, n, k, batch = (pl.when(pl.col(name) > 0).then(name).cast(pl.Float64) for name in GEMM_SIZES)
    return gemms.hstack(read_type_columns(gemms["types"])).select(
        "precision",
        flops=pl.col("operations").fill_null(2) * m * n * k * batch,
        bytes=(m * k * pl.col("a") + k * n * pl.col("b") + m * n * pl.col("out")) * batch,
        m=m,
        n=n,
        batch=batch,
    )
