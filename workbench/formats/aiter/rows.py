"""From cells to typed rows: the key, the problem's text, the winner and its time."""

import re
from collections.abc import Sequence

import polars as pl

from workbench.formats.aiter import columns

_GFX_OF_CU_COUNT = {256: "gfx950", 80: "gfx942", 304: "gfx942"}
_PREFIX = r"^(?:torch|ActivationType|QuantType|GateMode)\."
#: These serve tables with no `libtype`. The first that fits a kernel's name counts.
_BACKENDS = {"flydsl": "^flydsl", "opus": "^opus", "asm": "^_ZN5aiter|^fmoe_", "cktile": "cktile"}
_BACKENDS |= {"ck": "^(?:moe_)?ck|^a[48]w[48]_|^bf16_batched"}


def shorten_value(value: object) -> str:
    """Write a key's value as a problem spells it."""
    return re.sub(_PREFIX, "", str(value))


def shorten_column(name: str) -> pl.Expr:
    """Do as `shorten_value` for a column of typed rows."""
    text = pl.col(name).cast(pl.String)
    return text.replace({"true": "True", "false": "False"}).str.replace(_PREFIX, "")


def spell_key(key: Sequence[str]) -> pl.Expr:
    """Write `name=value` for each column that has a value and is not off."""
    values = (
        shorten_column(n).replace(["0", "False"], None) if n in columns.OFF_BY_DEFAULT else shorten_column(n)
        for n in key
    )
    pairs = [pl.lit(f"{name}=") + value for name, value in zip(key, values, strict=True)]
    return pl.concat_str(pl.repeat(None, pl.len(), dtype=pl.String), *pairs, separator=" ", ignore_nulls=True)


def read_text(cells: pl.DataFrame, name: str) -> pl.Expr:
    """Read a column that may be absent, with null for an empty cell."""
    if name not in cells.columns:
        return pl.lit(None, pl.String)
    return pl.when(~pl.col(name).is_in((*columns.BLANKS, "Null"))).then(name)


def read_setting(name: str) -> pl.Expr:
    """Read a setting, which pandas writes as 2.0 for 2 once it has a gap. It is null only where a file lacks it."""
    return pl.col(name).replace([*columns.BLANKS, "Null"], "").str.replace(r"^(-?\d+)\.0+$", "$1")


def infer_gfx(cu_num: pl.Expr) -> pl.Expr:
    return cu_num.replace_strict(_GFX_OF_CU_COUNT, default=None, return_dtype=pl.String)


def name_gpu(key: Sequence[str]) -> pl.Expr:
    gfx, cus = (pl.col(name).cast(pl.String) if name in key else pl.lit(None, pl.String) for name in columns.GPU)
    return pl.coalesce(gfx + " (" + cus + " CUs)", gfx, cus + " CUs")


def build_typed_rows(cells: pl.DataFrame, key: Sequence[str], *, fills_gfx: bool) -> pl.DataFrame:
    """Type the `cells`, which are null where a row's file lacks the column. `fills_gfx` infers an empty `gfx` too."""
    shown = ("id", "line", "width", "file", *key, "libtype", "kernelName", "us", "tflops", *columns.ERRORS)
    us, kernels = _number(cells, "us"), [read_text(cells, name) for name in columns.KERNELS]
    names = pl.concat_str(*kernels, separator=" + ", ignore_nulls=True).replace("", None)
    position = pl.concat_str(
        read_text(cells, "libtype").fill_null("kernel"), read_text(cells, "kernelId"), separator=" "
    )
    rows = cells.select(
        *("id", "file", "line"),
        *(_build_key_column(cells, name, fills_gfx=fills_gfx).alias(name) for name in key),
        pl.coalesce(names, position, read_text(cells, "libtype")).alias("winner"),
        pl.coalesce(read_text(cells, "libtype"), _infer_backends(kernels)).alias("backend"),
        pl.when(us.is_finite() & (us > 0)).then(us / 1000).alias("time_ms"),
        _number(cells, "tflops").alias("tflops"),
        pl.max_horizontal(_number(cells, name) for name in columns.ERRORS).alias("error_share"),
        *(_narrow_column(cells, name) for name in cells.columns if name not in shown),
    )
    problem = spell_key(key)
    if columns.TAG in cells.columns:
        is_fallback = pl.lit(cells[columns.TAG] == columns.FALLBACK)
        problem = pl.when(is_fallback).then(problem + f" {columns.TAG}={columns.FALLBACK}").otherwise(problem)
    return rows.with_columns(problem=problem, tflops=_compute_tflops(key))


def _number(cells: pl.DataFrame, name: str) -> pl.Expr:
    cell = read_text(cells, name)
    value = cell.str.strip_suffix("%").cast(pl.Float64, strict=False).fill_nan(None)
    return pl.when(cell.str.ends_with("%")).then(value / 100).otherwise(value)


def _build_key_column(cells: pl.DataFrame, name: str, *, fills_gfx: bool) -> pl.Expr:
    cell = read_text(cells, name)
    if name == "gfx":
        inferred = infer_gfx(read_text(cells, "cu_num").cast(pl.Int64))
        if fills_gfx or name not in cells.columns:
            return pl.coalesce(cell.replace("0", None), inferred)
        return pl.when(pl.col(name).is_null()).then(inferred).otherwise(cell)
    if name in columns.OFF_BY_DEFAULT:
        cell = pl.when(pl.col(name).is_null()).then(pl.lit("0")).otherwise(cell)
    if name in columns.FLAGS:
        return cell.str.contains("^[Tt1]")
    if name in columns.WHOLE_NUMBERS:
        return cell.cast(pl.Int64)
    return cell if name in columns.KEYS else _narrow_column(cells, name)


def _narrow_column(cells: pl.DataFrame, name: str) -> pl.Expr:
    """Read a column as numbers, if it holds nothing else."""
    if name in columns.MEASURES:
        return _number(cells, name).alias(name)
    values = cells.select(read_setting(name).replace("", None)).to_series()
    numbers = values.cast(pl.Int64, strict=False)
    is_numeric = numbers.null_count() == values.null_count() and name not in (*columns.KERNELS, columns.TAG)
    return pl.lit(numbers if is_numeric else values)


def _infer_backends(kernels: Sequence[pl.Expr]) -> pl.Expr:
    only, first, second = (
        pl.coalesce(pl.when(kernel.str.contains(sign)).then(pl.lit(name)) for name, sign in _BACKENDS.items())
        for kernel in kernels
    )
    return pl.when(first != second).then(first + "+" + second).otherwise(pl.coalesce(only, first, second))


def _compute_tflops(key: Sequence[str]) -> pl.Expr:
    """Give the tuner's figure or, for a GEMM that has none, the same from its time."""
    recorded = pl.when(pl.col("tflops").is_finite() & (pl.col("tflops") > 0) & (pl.col("time_ms") > 0)).then("tflops")
    if not {"M", "N", "K"} <= set(key):
        return recorded
    batch = pl.col("B") if "B" in key else 1
    return recorded.fill_null(pl.col("M") * 2e-9 * pl.col("N") * pl.col("K") * batch / pl.col("time_ms"))
