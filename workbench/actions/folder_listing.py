"""Listing a folder, for the file picker."""

import os
from datetime import datetime
from pathlib import Path

import polars as pl

from workbench.core.errors import ReadError
from workbench.core.file_patterns import make_natural_key
from workbench.core.units import make_printable


def list_folder(folder: Path) -> tuple[list[Path], pl.DataFrame]:
    """List what a folder holds, folders first and without hidden names. A row's id is its place in the list."""
    try:
        with os.scandir(folder) as found:
            entries = [entry for entry in found if not entry.name.startswith(".")]
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ReadError(str(folder), f"cannot be listed ({cause})", "Check the path.") from None
    rows = sorted(map(_describe, entries), key=lambda row: (row[2] is not None, make_natural_key(row[1].casefold())))
    schema = {"name": pl.String, "size_bytes": pl.Int64, "modified": pl.String}
    table = pl.DataFrame([row[1:] for row in rows], schema=schema, orient="row")
    return [row[0] for row in rows], table.with_columns(id=pl.int_range(pl.len()))


def _describe(entry: os.DirEntry[str]) -> tuple[Path, str, int | None, str]:
    name = make_printable(entry.name)
    try:
        status = entry.stat()
    except OSError:
        return Path(entry.path), name, 0, "unreadable"
    modified = datetime.fromtimestamp(status.st_mtime).strftime("%Y-%m-%d %H:%M")
    if entry.is_dir():
        return Path(entry.path), f"{name}/", None, modified
    return Path(entry.path), name, status.st_size, modified
