"""Edits of a file's lines. Each gives the file as it reads afterwards, with every row's id kept."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl

from workbench.core.errors import EditError, ReadError
from workbench.core.lines import Lines
from workbench.core.source import Encoding
from workbench.formats.aiter.read import parse_table
from workbench.formats.aiter.table_file import TableFile
from workbench.model.patch import Patch


def apply_rows(file: TableFile, patch: Patch) -> TableFile:
    """Apply a patch whose rows are the texts of lines. Every other line keeps its bytes."""
    lines = {row: number - 1 for row, number in file.cells.select("id", "line").iter_rows()}
    added = [row for row in patch.put if row not in lines]
    kept = lines.keys() - set(patch.remove)
    ids = [*(row for row in lines if row in kept), *added]
    lines |= {row: line for line, row in enumerate(added, file.lines.next_id)}
    edited = file.lines.edit(
        {lines[row]: text for row, text in patch.put.items()}, [lines[row] for row in patch.remove]
    )
    return _reread(file, edited.renumber(), ids)


def repair_file(file: TableFile) -> TableFile:
    rows = (cells[:width] for cells, width in zip(file.order_cells(file.cells), file.cells["width"], strict=True))
    return rewrite_file(replace(file, lines=replace(file.lines, encoding=Encoding())), file.headings, rows)


def rewrite_file(file: TableFile, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> TableFile:
    """Write the file afresh, with this header and these cells for its rows."""
    start = file.lines.next_id
    edited = file.lines.edit(dict(enumerate(file.write_rows([headings, *rows]), start)), range(start))
    return _reread(file, edited.renumber(), file.cells["id"].to_list())


def _reread(file: TableFile, lines: Lines, ids: Sequence[int]) -> TableFile:
    try:
        fresh = parse_table(file.name, lines, file.family)
    except ReadError as error:
        # That happens when the one number that showed a comma to mark decimals is removed.
        raise EditError(f"After this edit {file.name} could not be read: {error.cause}. Repair it first.") from None
    if fresh.cells.height != len(ids):
        raise EditError(f"After this edit a row of {file.name} would read as a comment. Check its first cell.")
    return replace(fresh, cells=fresh.cells.with_columns(pl.Series("id", ids, pl.Int64)))
