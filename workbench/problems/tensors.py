"""The text of a problem that lists its tensors, as in `x=16x3x224x224/150528x1x672x3`: a shape, then strides."""

import re
from collections.abc import Collection

import polars as pl

STRIDES = r"/[-0-9*x]+"


def drop_strides(text: str) -> str:
    """Drop the strides where space is short. The text then no longer tells two layouts apart."""
    return re.sub(STRIDES, "", text)


def split_strides(words: pl.DataFrame) -> pl.DataFrame:
    """Cut each column of tensors into their shapes, and a column `NAME_stride` of their strides."""
    columns = []
    for column in words:
        if column.dtype == pl.String and column.str.contains(f"^[-0-9*x]+{STRIDES}$").any():
            shape, stride = column.str.splitn("/", 2).struct.unnest()
            columns += [shape.alias(column.name), stride.alias(f"{column.name}_stride")]
        else:
            columns.append(column)
    return pl.DataFrame(list({column.name: column for column in columns}.values()))


def name_layout(columns: Collection[str]) -> pl.Expr | None:
    """Name the layout of an image of four axes by which axis is contiguous, or give None without such strides."""
    if not (images := [name for name in ("x_stride", "dy_stride") if name in columns]):
        return None
    strides = pl.coalesce(images)
    is_image = strides.str.count_matches("x", literal=True) == 3
    by_rows, by_channels = strides.str.ends_with("x1"), strides.str.contains("^[0-9]+x1x")
    return pl.when(is_image & by_rows).then(pl.lit("NCHW")).when(is_image & by_channels).then(pl.lit("NHWC"))
