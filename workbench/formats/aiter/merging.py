"""What a merge needs to know of one table: what its rows store, and how another table's rows come in."""

import itertools
from collections import Counter
from collections.abc import Collection, Mapping

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.units import count
from workbench.formats.aiter import pairing
from workbench.formats.aiter.joined import BOOKKEEPING, JoinedFamily
from workbench.formats.aiter.row_copying import copy_rows
from workbench.formats.aiter.rows import read_setting
from workbench.formats.aiter.table_file import TableFile
from workbench.model.patch import Patch

HEADER_PREFIX = "column "
#: The columns that AITER infers where a table lacks them.
_INFERRED = ("gfx", "libtype")


def refuse_other_family(ours: JoinedFamily, theirs: JoinedFamily, names: tuple[str, str]) -> None:
    if ours.family.name and theirs.family.name and ours.family.name != theirs.family.name:
        raise WorkbenchError(
            f"{names[0]} is of the family {ours.family.name} and {names[1]} of {theirs.family.name}, whose kernels "
            "are others. Only tables of one family can be merged."
        )
    if not pairing.find_shared_key(ours, theirs, ignored=(), strict=True):
        raise WorkbenchError(f"{names[0]} and {names[1]} have different keys, so they are not of one family.")


def digest_rows(joined: JoinedFamily) -> pl.Series:
    cells = (pl.lit(f"{name}=") + pl.col(name) for name in sorted(set(joined.cells.columns) - set(BOOKKEEPING)))
    return joined.cells.select(pl.concat_str(cells, separator=",", ignore_nulls=True).hash()).to_series()


def read_cells(joined: JoinedFamily, ids: pl.Series) -> list[Mapping[str, object]]:
    """Give the cells of these rows that are not empty."""
    cells = ids.alias("id").to_frame().join(joined.cells, on="id", maintain_order="left")
    stored = cells.select(read_setting(name) for name in cells.columns if name not in BOOKKEEPING)
    return [{name: cell for name, cell in row.items() if cell} for row in stored.rows(named=True)]


def plan_cells(file: TableFile, changes: Mapping[int, Mapping[str, object]]) -> Patch:
    """Plan to set these cells of the rows with these ids."""
    rows = file.cells.filter(pl.col("id").is_in(list(changes))).rows(named=True)
    edited = (row | {name: str(cell or "") for name, cell in changes[row["id"]].items()} for row in rows)
    lines = file.write_rows([row.get(name, "") for name in file.names] for row in edited)
    return Patch({row["id"]: line for row, line in zip(rows, lines, strict=True)})


def list_unused(joined: JoinedFamily, known: Collection[str]) -> Counter[str]:
    """List stray lines and hidden rows. Gaining a column that holds what AITER assumed anyway is no edit."""
    (file,) = joined.files
    hidden = (sorted(row.items()) for row in read_cells(joined, joined.rows.filter(~pl.col("in_force"))["id"]))
    rows = (
        " ".join(f"{n}={cell}" for n, cell in row if n in known or not (n in _INFERRED or cell in ("0", "False")))
        for row in hidden
    )
    strays = (file.lines[fault.line - 1].strip() for fault in file.faults if fault.code == "stray-line" and fault.line)
    return Counter([*strays, *rows])


def plan_rows(ours: JoinedFamily, theirs: JoinedFamily, pairs: pl.DataFrame, next_id: int) -> Patch:
    """Plan to put their row of each pair in place of ours, or at the end under the ids from `next_id`."""
    # A row of ours that another activation's row hides is the place for their row of that key.
    waiting = ours.rows.drop_nulls("answered_by").select("problem", own="id")
    pairs = pairs.join(waiting, on="problem", how="left", maintain_order="left")
    pairs = pairs.with_columns(pl.coalesce("before_id", "own"))
    lines, notes = copy_rows(ours, theirs, pairs)
    new_ids, added = itertools.count(next_id), pairs["before_id"].null_count()
    put = {next(new_ids) if own is None else own: line for own, line in zip(pairs["before_id"], lines, strict=True)}
    # A row that repeated the old one would collide with the new one.
    is_repeat = pl.col("hidden_by").is_in(pairs["before_id"].drop_nulls().implode()) & (pl.col("clash") != "hides")
    repeats = ours.rows.filter(is_repeat)["id"].to_list()
    notes += [f"Removed {count(len(repeats), 'hidden row')} of the keys that changed."] if repeats else []
    return Patch(put, repeats, notes=[*([f"Added {count(added, 'row')}."] if added else []), *notes])
