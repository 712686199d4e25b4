"""Edits of a file's lines. Each gives the file as it reads afterwards, with every row's id kept."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import polars as pl

from workbench.core.errors import EditError, ReadError
from workbench.core.source import Encoding
from workbench.formats.aiter.read import parse
from workbench.formats.aiter.table_file import TableFile

Entry = int | str


def find(rows: pl.DataFrame, entries: Entry | Iterable[Entry]) -> pl.DataFrame:
    """The rows with these ids, and every row of these problems, so that none that was hidden comes into force."""
    wanted = list(entries) if isinstance(entries, Iterable) and not isinstance(entries, str) else [entries]
    known = {*rows["id"], *rows["problem"]}
    for entry in wanted:
        if isinstance(entry, bool) or not (isinstance(entry, str) or hasattr(entry, "__index__")) or entry not in known:
            raise EditError(f"There is no entry {entry!r}. Give an id or a problem from the table of entries.")
    ids = [operator.index(entry) for entry in wanted if not isinstance(entry, str)]
    problems = [entry for entry in wanted if isinstance(entry, str)]
    return rows.filter(pl.col("id").is_in(ids) | pl.col("problem").is_in(problems))


def patched(file: TableFile, changed: Mapping[int, str | None], added: Mapping[int, str]) -> TableFile:
    """Both map an id to its line, and None removes the row. Every other line keeps its bytes."""
    lines, ids = list(file.lines), []
    for row_id, number in file.cells.select("id", "line").iter_rows():
        if (line := changed.get(row_id, lines[number - 1])) is not None:
            ids.append(row_id)
            old = lines[number - 1]
            line = line.rstrip("\r\n") + old[len(old.rstrip("\r\n")) :]
        lines[number - 1] = line or ""
    text = "".join(lines)
    if added and not text.endswith(("\n", "\r")):
        text += file.newline
    return _reread(file, text + "".join(added.values()), file.encoding, [*ids, *added])


def repaired(file: TableFile) -> TableFile:
    rows = (cells[:width] for cells, width in zip(file.in_order(file.cells), file.cells["width"], strict=True))
    return _reread(file, "".join(file.written([file.headings, *rows])), Encoding(), file.cells["id"].to_list())


def rewritten(file: TableFile, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> TableFile:
    """With another header, and other cells for every row."""
    return _reread(file, "".join(file.written([headings, *rows])), file.encoding, file.cells["id"].to_list())


def _reread(file: TableFile, text: str, encoding: Encoding, ids: Sequence[int]) -> TableFile:
    try:
        fresh = parse(file.name, text, encoding, file.family)
    except ReadError as error:
        # As when the one number that showed a comma to mark decimals is removed.
        raise EditError(f"After this edit {file.name} could not be read: {error.cause}. Repair it first.") from None
    if fresh.cells.height != len(ids):
        raise EditError(f"After this edit a row of {file.name} would read as a comment. Check its first cell.")
    return replace(fresh, cells=fresh.cells.with_columns(pl.Series("id", ids, pl.Int64)))
