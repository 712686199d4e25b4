"""Another table's rows as lines of ours, whose columns may be others."""

from collections.abc import Iterator, Mapping

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.formats.aiter import columns, edit
from workbench.formats.aiter.joined import JoinedFamily
from workbench.formats.aiter.rows import infer_gfx, read_setting
from workbench.formats.aiter.table_file import TableFile


def copy_rows(ours: JoinedFamily, theirs: JoinedFamily, pairs: pl.DataFrame) -> tuple[list[str], list[str]]:
    """Write a line for each pair of `before_id` and `after_id`, with notes.

    Raise rather than change what a row means.
    """
    (file,), (other,) = ours.files, theirs.files
    own, cells, rows = (
        pairs.select(id=side).join(frame, on="id", how="left", maintain_order="left")
        for side, frame in (("before_id", ours.cells), ("after_id", theirs.cells), ("after_id", theirs.rows))
    )
    is_new = pairs["before_id"].is_null()
    lacking = [name for name in file.names if name and name not in other.names]
    extra = [name for name in other.names if name and name not in file.names]
    for name in extra:
        if (lost := _find_dependent_rows(theirs, name, cells.filter(is_new) if name in theirs.key else cells)).height:
            raise WorkbenchError(
                f"Line {lost['line'][0]} of {other.name} has {name}={lost[name][0]}, and {file.name} has no such "
                "column. Add the column, or merge the other way round."
            )
    cells = cells.with_columns(_fill_column(ours, name, rows).alias(name) for name in lacking)
    # A row that is replaced keeps its key as we spell it.
    cells = cells.with_columns(pl.coalesce(pl.lit(own[name]), name).alias(name) for name in file.key)
    if unknown := [name for name in lacking if cells[name].has_nulls()]:
        raise WorkbenchError(f"{other.name} does not tell the {unknown[0]} of its rows. Add that column to it.")
    if file.names == other.names and not other.faults:
        lines = [other.lines[number - 1].rstrip("\r\n") for number in cells["line"]]
    else:
        lines = file.write_rows(file.order_cells(cells))
    return lines, list(_list_notes(other.name, lacking, extra))


def set_columns(table: JoinedFamily, headings: Mapping[str, str]) -> TableFile:
    """Add or rename these columns, or drop those that have no heading.

    A new column holds what AITER assumes where it is absent, and so changes no row's meaning.
    """
    (file,) = table.files
    if file.faults:
        raise WorkbenchError(f"The sides have other columns, and AITER would misread {file.name}. Repair it first.")
    wanted = {name: heading for name, heading in zip(file.names, file.headings, strict=True) if name} | dict(headings)
    kept = {name: heading for name, heading in wanted.items() if heading}
    cells = file.cells.with_columns(_assume_cell(table, name).alias(name) for name in kept if name not in file.names)
    if unknown := [name for name in kept if cells[name].has_nulls()]:
        raise WorkbenchError(f"Only one side has the column {unknown[0]}, and the other's rows do not tell it. Add it.")
    return edit.rewrite_file(file, list(kept.values()), cells.select(list(kept)).rows())


def _assume_cell(table: JoinedFamily, name: str) -> pl.Expr:
    """Give what AITER assumes for an absent column, or null where that cannot be told."""
    if name in columns.OFF_BY_DEFAULT or name in columns.SETTINGS:
        return pl.lit(columns.OFF.get(name, "0"))
    if name == "libtype":
        return pl.lit(table.rows["backend"]).fill_null("ck")
    if name == "gfx" and "gfx" in table.key:
        return pl.lit(table.rows["gfx"])
    return pl.lit(None if name in columns.KEYS else "", pl.String)


def _find_dependent_rows(theirs: JoinedFamily, name: str, cells: pl.DataFrame) -> pl.DataFrame:
    """Find the rows that would mean something else without this column."""
    if name == "gfx" and "cu_num" in cells.columns:
        return cells.filter(infer_gfx(pl.col("cu_num").cast(pl.Int64, strict=False)) != pl.col(name))
    if name in (*theirs.settings, *columns.OFF_BY_DEFAULT):
        return cells.filter(~read_setting(name).str.to_lowercase().is_in(["", "0", "false"]))
    if name == "libtype":
        return cells.filter(pl.col(name) != "ck")
    return cells if name in theirs.key and theirs.rows[name].n_unique() > 1 else cells.clear()


def _fill_column(ours: JoinedFamily, name: str, rows: pl.DataFrame) -> pl.Expr:
    """Fill a column that only we have. It is null where its value cannot be told."""
    if name == "libtype":
        return pl.lit(rows["backend"])
    if name in (*ours.settings, *columns.OFF_BY_DEFAULT):
        return pl.lit("False" if name in columns.FLAGS else "0")
    if name in ours.key:
        values = ours.cells[name].unique()
        only = pl.lit(values[0] if len(values) == 1 else None, pl.String)
        return pl.coalesce(pl.lit(rows[name]), only) if name in rows.columns else only
    return pl.lit(None if name in ("kernelId", *columns.KERNELS) else "", pl.String)


def _list_notes(other: str, lacking: list[str], extra: list[str]) -> Iterator[str]:
    if lacking:
        yield (
            f"{other} has no {', '.join(lacking)}. In its rows a measurement is left blank, a setting is 0, and "
            "the rest is inferred from the row or from ours."
        )
    if extra:
        yield f"We have no column for {', '.join(extra)}, so that is left out of the rows of {other}."
