"""An override file as tables."""

from collections.abc import Mapping, Sequence

import polars as pl

from workbench.formats.tensile.overrides.model import Meaning, Row

_TYPES = dict.fromkeys(("m", "n", "batch", "k", "solution_index"), pl.Int64) | {"time_ms": pl.Float64}


def entries_table(rows: Sequence[Row]) -> pl.DataFrame:
    """`in_force` is False for a row that another with its key hides, or that the library ignores."""
    schema = {"id": pl.Int64} | {name: _TYPES.get(name, pl.String) for name in Meaning._fields}
    table = pl.DataFrame([(row.id, *row.meaning) for row in rows], schema=schema, orient="row")
    operations = 2.0 * pl.col("m") * pl.col("n") * pl.col("batch") * pl.col("k")
    used = set(in_force(rows).values())
    counts = pl.Series([row in used for row in rows], dtype=pl.Boolean)
    return table.with_columns(gflops=operations / pl.col("time_ms") / 1e6, in_force=counts)


def in_force(rows: Sequence[Row]) -> dict[str, Row]:
    """The row that the library takes for each problem."""
    used: dict[str, Row] = {}
    for row in rows:
        if not row.is_ignored:
            earlier = used.setdefault(row.meaning.problem, row)
            if row.is_versioned and row.cells.get("complete", "1") >= earlier.cells.get("complete", "1"):
                used[row.meaning.problem] = row
    return used


def validators_table(validators: Mapping[str, str]) -> pl.DataFrame:
    columns = {"id": range(len(validators)), "name": list(validators), "value": list(validators.values())}
    return pl.DataFrame(columns, schema={"id": pl.Int64, "name": pl.String, "value": pl.String})
