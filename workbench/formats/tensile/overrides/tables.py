"""An override file as tables."""

from collections.abc import Mapping, Sequence

import polars as pl

from workbench.formats.tensile.overrides.model import Meaning, Row

_TYPES = dict.fromkeys(("m", "n", "batch", "k", "solution_index"), pl.Int64) | {"time_ms": pl.Float64}


def entries_table(rows: Sequence[Row]) -> pl.DataFrame:
    """`in_force` is False for a row that an earlier one with its key hides."""
    schema = {"id": pl.Int64} | {name: _TYPES.get(name, pl.String) for name in Meaning._fields}
    table = pl.DataFrame([(row.id, *row.meaning) for row in rows], schema=schema, orient="row")
    operations = 2.0 * pl.col("m") * pl.col("n") * pl.col("batch") * pl.col("k")
    ignored = pl.Series([is_ignored(row) for row in rows], dtype=pl.Boolean)
    first = pl.when(~ignored).then(pl.col("problem")).is_first_distinct() & ~ignored
    return table.with_columns(gflops=operations / pl.col("time_ms") / 1e6, in_force=first)


def is_ignored(row: Row) -> bool:
    return row.dialect == "hipblaslt" and (row.meaning.solution_index or 0) <= 0


def validators_table(validators: Mapping[str, str]) -> pl.DataFrame:
    columns = {"id": range(len(validators)), "name": list(validators), "value": list(validators.values())}
    return pl.DataFrame(columns, schema={"id": pl.Int64, "name": pl.String, "value": pl.String})
