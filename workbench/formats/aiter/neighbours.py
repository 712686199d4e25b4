"""The files that AITER reads together with a table, by their names and places."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl
from cachetools import LRUCache, cached

from workbench.core.errors import ReadError
from workbench.core.findings import Finding, Severity
from workbench.core.sheet import Sheet
from workbench.core.source import Source
from workbench.core.tree import Tree
from workbench.core.units import make_printable
from workbench.formats.aiter import columns, read
from workbench.formats.aiter.families import find_family_name, name_untuned
from workbench.formats.aiter.joined import JoinedFamily
from workbench.formats.aiter.table_file import TableFile

MODELS = "model_configs"


def find_home(place: Tree) -> Tree:
    """Find the folder in which AITER joins a table with others."""
    return place.parent.parent if place.parent.name == MODELS else place.parent


def list_siblings(place: Tree) -> Iterable[Tree]:
    return list_family_files(find_home(place), family).values() if (family := find_family_name(place.name)) else ()


def list_family_files(folder: Tree, only: str) -> dict[str, Tree]:
    holders = (("", folder), (f"{MODELS}/", folder / MODELS))
    found = {prefix + name: holder / name for prefix, holder in holders for name in holder.list_names() or ()}
    named = ((name, place) for name, place in found.items() if name.endswith(".csv") and not place.name.startswith("."))
    return {name: place for name, place in named if only in ("", find_family_name(name)) and place.read_stamp()}


def find_joined_family(path: str) -> str:
    """Name the family in which AITER reads the file at this path, or ""."""
    folder, name = posixpath.split(path)
    family = find_family_name(name) if name.endswith(".csv") and "untuned" not in name else ""
    return family if posixpath.basename(folder) == MODELS or name == f"{family}.csv" else ""


def still_reads(old_path: str, new_path: str) -> bool:
    """Tell whether AITER still reads a table that has moved.

    A table that AITER found by itself must keep its family, and not be put away in a folder below its own.
    """
    was, now = (posixpath.dirname(path).removesuffix(MODELS).rstrip("/") for path in (old_path, new_path))
    is_put_away = now != was and f"/{now}".startswith(f"/{was}/".replace("//", "/")) and not now.endswith("configs")
    if family := find_joined_family(old_path):
        return find_joined_family(new_path) == family and not is_put_away
    return not old_path.endswith(".csv") or (
        new_path.endswith(".csv") and "untuned" not in posixpath.basename(new_path)
    )


def read_untuned_header(sibling: Tree) -> tuple[str, ...]:
    """Read the columns by which a join looks for collisions. Without that file it does not look."""
    if not sibling.read_stamp():
        return ()
    source = Source.read(sibling)
    source.refuse_non_content()
    rows = Sheet.parse(source.name, source.head.lstrip().partition("\n")[0], None).rows
    return tuple(map(columns.name_column, rows[0].cells)) if rows else ()


def find_collisions_in_place(own: TableFile, place: Tree) -> Iterator[Finding]:
    """Find the keys that a table, with its unsaved edits, shares with the tables that AITER joins it to."""
    path = f"{MODELS}/{place.name}" if place.parent.name == MODELS else place.name
    if not (family := find_joined_family(path)):
        return
    others = []
    for name, other in list_family_files(find_home(place), family).items():
        # A neighbour that cannot be read has a finding of its own, in its folder's check.
        with suppress(ReadError):
            if name != path and find_joined_family(name):
                others.append(replace(_read_table(other), name=make_printable(name)))
    untuned = find_home(place) / f"{name_untuned(family)}.csv"
    with suppress(ReadError):
        key, is_checked = read_untuned_header(untuned) or own.key, untuned.read_stamp() is not None
        yield from find_collisions(own, others, key, "error" if is_checked else "warning")


def find_collisions(
    own: TableFile, others: Sequence[TableFile], key: Sequence[str], severity: Severity
) -> Iterator[Finding]:
    """Find the keys that tables share. They are warnings where AITER may not be joining or checking the tables."""
    if not others:
        return
    files, first = [replace(own, name="")], int(own.cells.select(pl.max("id")).item() or 0) + 1
    for file in others:
        files.append(replace(file, cells=file.cells.with_columns(id=pl.int_range(pl.len()) + first)))
        first += file.cells.height
    rows = JoinedFamily(own.family, tuple(files), is_in_folder=True, collides_on=tuple(key)).rows
    rows = rows.select("id", "file", "line", "problem", group=pl.coalesce("hidden_by", "id"))
    rivals = rows.filter(pl.col("file") != "").unique("group", keep="first")
    effect = "On joining them" if severity == "error" else "If it joins them and looks for collisions,"
    for row in rows.filter(file="").join(rivals, on="group", maintain_order="left").rows(named=True):
        message = (
            f"It has the key of {row['file_right']}, line {row['line_right']}. {effect} AITER deletes the slower row "
            f"from its file, and raises. The row: {row['problem']}."
        )
        remedy = "Remove the row that you do not want."
        yield Finding(
            "colliding-key", severity, message, f"line {row['line']}", remedy, row["id"], None, row["problem"]
        )


@cached(LRUCache(128), key=lambda place: (str(place), place.read_stamp()))
def _read_table(place: Tree) -> TableFile:
    """Read a table through a cache, since a hook checks many of one family, and the widget checks after each edit."""
    source = Source.read(place)
    source.refuse_non_content()
    return read.read(source)
