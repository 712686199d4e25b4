"""The sizes and types of a table's GEMMs. A fused MoE is none, and its work depends on how tokens are routed."""

import polars as pl

#: Most families have their input type in their name, and so do their kernels.
_INPUTS = {"a4w4|f4gemm": "fp4", "a8w8_blockscale|fp8gemm": "fp8", "a8w8|I8gemm": "int8", "^bf16": "bf16"}


def describe_gemms(rows: pl.DataFrame, family: str | None) -> pl.DataFrame | None:
    """Give entries as `count_gemm_work` takes them, or None for a table without GEMMs."""
    if not {"M", "N", "K"} <= set(rows.columns):
        return None

    def read(name: str, otherwise: object = None) -> pl.Expr:
        return pl.col(name) if name in rows else pl.lit(otherwise, pl.String)

    named = (
        pl.when(name.str.contains(sign)).then(pl.lit(dtype))
        for name in (read("family", family), pl.col("kernel"))
        for sign, dtype in _INPUTS.items()
    )
    inputs = pl.coalesce(read("q_dtype_w"), read("dtype"), *named)
    types = pl.concat_str(inputs, inputs, read("outdtype").fill_null("bf16"), separator=" ")
    return rows.select(m="M", n="N", k="K", batch=pl.col("B").fill_null(1) if "B" in rows else 1, types=types)
