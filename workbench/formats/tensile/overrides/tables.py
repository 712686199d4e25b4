"""An override file as tables."""

from collections.abc import Mapping, Sequence

import polars as pl

from workbench.core.columns import split_words
from workbench.formats.tensile.overrides.model import Dialect, Row, RowValues
from workbench.model.entries import LEADING_COLUMNS
from workbench.problems.tensile_names import PARAMETERS

_TYPES = dict.fromkeys(("m", "n", "batch", "k", "solution_index"), pl.Int64) | {"time_ms": pl.Float64}


def build_entries_table(rows: Sequence[Row]) -> pl.DataFrame:
    """List the rows. `in_force` is False for one that another with its key hides, or that the library ignores."""
    schema = {"id": pl.Int64} | {name: _TYPES.get(name, pl.String) for name in RowValues._fields}
    table = pl.DataFrame([(row.id, *row.meaning) for row in rows], schema=schema, orient="row")
    operations = 2.0 * pl.col("m") * pl.col("n") * pl.col("batch") * pl.col("k")
    used = {row.id for row in find_rows_in_force(rows).values()}
    counts = pl.Series([row.id in used for row in rows], dtype=pl.Boolean)
    return table.with_columns(
        gflops=operations / pl.col("time_ms") / 1e6, in_force=counts, kernel=pl.coalesce("kernel_name", "winner")
    )


def split_keys(problems: pl.Series, dialect: Dialect) -> pl.DataFrame:
    """Give the parts of each key beyond its op, transposes, type and size as columns."""
    if dialect == "hipblaslt":
        types = r"^.* (\S*)/(\S*)/(\S*)/(\S*)"
        words = problems.str.replace(types, "a_type=$1 b_type=$2 c_type=$3 compute_type=$4")
    else:
        sized = problems.str.replace(r"^(\S+) [ntc]{2}(?:_\d+){3}(?:_B_\d+)?(_|$)", "operator=$1 ")
        leading = sized.str.replace(r" ld_(\d+)_(\d+)_(\d+)(_|$)", " lda=$1 ldb=$2 ldc=$3 ")
        words = leading.str.replace(r" rw_(\w)(_|$)", " rw=$1 ").str.replace(r" bias_(\S+)", " bias=$1")
    return split_words(words, rest="other_words", taken=(*RowValues._fields, *LEADING_COLUMNS, "gflops", *PARAMETERS))


def find_rows_in_force(rows: Sequence[Row]) -> dict[str, Row]:
    """Find the row that the library takes for each problem."""
    used: dict[str, Row] = {}
    for row in rows:
        if not row.is_ignored:
            earlier = used.setdefault(row.meaning.problem, row)
            if row.is_versioned and row.cells.get("complete", "1") >= earlier.cells.get("complete", "1"):
                used[row.meaning.problem] = row
    return used


def build_validators_table(validators: Mapping[str, str]) -> pl.DataFrame:
    columns = {"id": range(len(validators)), "name": list(validators), "value": list(validators.values())}
    return pl.DataFrame(columns, schema={"id": pl.Int64, "name": pl.String, "value": pl.String})
