"""The fields of every key, as columns. `Convolution.from_key` reads a single one the same way."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from workbench.problems.convolution import EXAMPLE, Convolution, build_key_pattern, join_extent

#: What the solvers' figures can be narrowed by.
FACETS = ("direction", "dtype", "layout")
#: The columns of a key. `variant` has what else tells two keys apart: a bias, a cast or TF32, or a whole unknown key.
_SHAPE = ("n", "c", "d", "h", "w", "k", "filter", "pad", "stride", "dilation", "groups")
KEY_COLUMNS = (*FACETS, *_SHAPE, "out_d", "out_h", "out_w", "variant")


def list_fields(convolution: Convolution) -> dict[str, str | int | None]:
    """Give the columns that tell one convolution from another. The output's size follows from them."""
    it = convolution
    d, h, w = (None, *it.size)[-3:]
    windows = {"filter": it.filter, "pad": it.pad, "stride": it.stride, "dilation": it.dilation}
    return {
        **{"direction": it.direction, "dtype": it.dtype, "layout": it.layout},
        **{"n": it.n, "c": it.c, "d": d, "h": h, "w": w, "k": it.k, "groups": it.groups},
        **{name: join_extent(extent) for name, extent in windows.items()},
    }


def split_keys(keys: pl.Series) -> pl.DataFrame:
    """Give the forward convolution's shape, whatever the direction. It is null for a key that MIOpen never asks for."""
    known = keys.str.contains(f"{build_key_pattern(2)}|{build_key_pattern(3)}")
    split = (keys if known.all() else keys.set(~known, EXAMPLE)).str.split("-")
    words, counts = split.explode(), split.list.len().to_numpy().astype(np.int64)
    end = counts.cumsum()
    start = end - counts
    deep = ~words[start + 3].str.contains("x", literal=True)
    depth = deep.to_numpy().astype(np.int64)
    last = words[end - 1]
    direction = last.str.head(1)
    forward = (direction == "F").to_numpy()

    def number(places: NDArray[np.int64]) -> pl.Series:
        return words[places].cast(pl.Int64)

    # Where the forward input and output start, then the padding, and then the three layouts.
    x, y, pad = start + np.where(forward, 0, 4 + depth), start + np.where(forward, 4 + depth, 0), start + 8 + 2 * depth
    places = np.where(forward, pad + 4, end - 3), np.minimum(pad + 5, end - 3), np.where(forward, end - 3, pad + 4)
    layout, *others = (words[place] for place in places)
    if (mixed := (layout != others[0]) | (layout != others[1])).any():
        layout = (layout + "-" + others[0] + "-" + others[1]).zip_with(mixed, layout)
    columns = {
        **{"direction": direction, "dtype": words[end - 2], "layout": layout, "n": number(pad - 1)},
        **{"c": number(x), "d": number(x + 1).set(~deep, None), "h": number(x + 1 + depth), "w": number(x + 2 + depth)},
        **{"k": number(y), "filter": words[start + 3 + depth]},
        **{name: words[pad + n] for n, name in enumerate(("pad", "stride", "dilation"))},
        "groups": last.str.extract("^._g([0-9]{1,9})").cast(pl.Int64).fill_null(1),
        **{"out_d": number(y + 1).set(~deep, None), "out_h": number(y + 1 + depth), "out_w": number(y + 2 + depth)},
    }
    table = pl.DataFrame(columns) if known.all() else pl.DataFrame(columns).select(pl.when(known).then(pl.all()))
    bias, ending = pl.lit(words[pad + 3]), pl.lit(last.str.extract("^.(?:_g[0-9]+)?_(.+)"))
    variant = pl.concat_str(pl.when(bias != "0").then("bias=" + bias), ending, separator=" ", ignore_nulls=True)
    return table.with_columns(variant=pl.when(known).then(variant.replace("", None)).otherwise(keys))
