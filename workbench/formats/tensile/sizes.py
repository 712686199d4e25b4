"""The keys of a library's and a logic file's size tables, as columns."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import polars as pl

from workbench.problems.gemm import DIMENSIONS

#: In a range, the columns of `DIMENSIONS` hold the lower bounds and these the upper. -1 is no bound.
UPPER_BOUNDS = tuple(f"{name}_max" for name in DIMENSIONS)


def tabulate_keys(keys: Sequence[Sequence[int]], dimensions: Sequence[str], *, ranges: bool) -> pl.DataFrame:
    """Turn keys of equal length into columns. A dimension that they lack is null."""
    names = [f"{name}{end}" for name in dimensions for end in (("", "_max") if ranges else ("",))]
    matrix = np.fromiter(chain.from_iterable(keys), np.int64, len(keys) * len(names)).reshape(len(keys), len(names))
    stored = {name: pl.Series(matrix[:, column]) for column, name in enumerate(names)}
    absent = pl.repeat(None, len(keys), dtype=pl.Int64, eager=True)
    return pl.DataFrame({name: stored.get(name, absent) for name in DIMENSIONS + (UPPER_BOUNDS if ranges else ())})


def list_size_columns(table: pl.DataFrame) -> list[str]:
    return [name for name in DIMENSIONS + UPPER_BOUNDS if name in table.columns]


def list_sizes(table: pl.DataFrame) -> list[tuple[int, ...]]:
    """List the distinct sizes of a table's rows, as the edits of a logic file take them."""
    names = [name for bounds in zip(DIMENSIONS, UPPER_BOUNDS, strict=True) for name in bounds if name in table.columns]
    return table.select(names).unique(maintain_order=True).rows()


def spell_sizes(table: pl.DataFrame) -> pl.Expr:
    """Do as `format_size` for every row."""

    def spell_extent(name: str) -> pl.Expr:
        if f"{name}_max" not in table.columns:
            return pl.col(name).cast(pl.String)
        low, high = (pl.col(side).cast(pl.String).replace("-1", "") for side in (name, f"{name}_max"))
        single = high.is_null() | ((low == high) & (low != ""))
        return pl.when(single).then(low).otherwise(low + ".." + high)

    return pl.concat_str([f"{name}=" + spell_extent(name) for name in DIMENSIONS], separator=" ", ignore_nulls=True)


def select_rows_in_force(table: pl.DataFrame, on: Sequence[str], rule: pl.Expr, speed: str) -> pl.DataFrame:
    """Of rows with one key, keep the one that the library reaches: the last in a grid, and elsewhere the fastest."""
    preference = pl.when(rule == "GridBased").then(pl.int_range(pl.len())).otherwise(pl.col(speed).fill_null(0))
    # Repeats are rare, so only the rows that may be one are ranked.
    rivals = table.filter(pl.struct(on).hash().is_duplicated()).sort(preference, descending=True, maintain_order=True)
    hidden = rivals.filter(~pl.struct(on).is_first_distinct())
    return table.filter(~pl.col("id").is_in(hidden["id"].implode()))
