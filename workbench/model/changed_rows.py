"""The rows of any format's diff, in the columns that all formats share."""

from collections.abc import Iterable

import polars as pl

MEASURES = ("before_ms", "after_ms", "ratio", "before_perf", "after_perf", "perf_ratio")
#: `row_id` is the row's id in the file's own diff, and `from_file` the file that a moved row left.
ROWS = pl.Schema(
    {
        **dict.fromkeys(("problem", "change", "what_changed", "verdict", "from_file"), pl.String),
        **dict.fromkeys(MEASURES, pl.Float64),
        **dict.fromkeys(("retuned", "fails_gate"), pl.Boolean),
        "row_id": pl.Int64,
    }
)
#: Problem columns take this prefix where the rows of several formats stand in one table.
SIZE = "size:"


def select_shared_columns(table: pl.DataFrame) -> pl.DataFrame:
    table = table.rename({"as_recorded": "verdict", "id": "row_id"}, strict=False)
    table = table if "retuned" in table else table.with_columns(retuned=pl.col("change") == "changed")
    return table.select(pl.col(name) if name in table else pl.lit(None).alias(name) for name in ROWS).cast(ROWS)


def select_sizes(table: pl.DataFrame, problem_columns: Iterable[str]) -> pl.DataFrame:
    """Give `problem`, and those of the problem columns that a table has."""
    named = (pl.col(name).alias(SIZE + name) for name in problem_columns if name in table)
    return table.select("problem", *named).cast({pl.Categorical: pl.String})
