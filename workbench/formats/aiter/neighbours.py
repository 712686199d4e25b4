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
from workbench.core.units import printable
from workbench.formats.aiter import columns, read
from workbench.formats.aiter.families import named_in, untuned_name
from workbench.formats.aiter.joined import Joined
from workbench.formats.aiter.table_file import TableFile

MODELS = "model_configs"


def home(place: Tree) -> Tree:
    """The folder in which AITER joins a table with others."""
    return place.parent.parent if place.parent.name == MODELS else place.parent


def siblings(place: Tree) -> Iterable[Tree]:
    return candidates(home(place), family).values() if (family := named_in(place.name)) else ()


def candidates(folder: Tree, only: str) -> dict[str, Tree]:
    holders = (("", folder), (f"{MODELS}/", folder / MODELS))
    found = {prefix + name: holder / name for prefix, holder in holders for name in holder.names() or ()}
    named = ((name, place) for name, place in found.items() if name.endswith(".csv") and not place.name.startswith("."))
    return {name: place for name, place in named if only in ("", named_in(name)) and place.stamp()}


def family_joined(path: str) -> str:
    """The family in which AITER reads the file at this path, or ""."""
    folder, name = posixpath.split(path)
    family = named_in(name) if name.endswith(".csv") and "untuned" not in name else ""
    return family if posixpath.basename(folder) == MODELS or name == f"{family}.csv" else ""


def still_reads(old_path: str, new_path: str) -> bool:
    """A table that AITER found by itself must keep its family, and not be put away in a folder below its own."""
    was, now = (posixpath.dirname(path).removesuffix(MODELS).rstrip("/") for path in (old_path, new_path))
    is_put_away = now != was and f"/{now}".startswith(f"/{was}/".replace("//", "/")) and not now.endswith("configs")
    if family := family_joined(old_path):
        return family_joined(new_path) == family and not is_put_away
    return not old_path.endswith(".csv") or (
        new_path.endswith(".csv") and "untuned" not in posixpath.basename(new_path)
    )


def untuned_header(sibling: Tree) -> tuple[str, ...]:
    """The columns by which a join looks for collisions. Without that file it does not look."""
    if not sibling.stamp():
        return ()
    source = Source.read(sibling)
    source.refuse_non_content()
    rows = Sheet.parse(source.name, source.head.lstrip().partition("\n")[0], None).rows
    return tuple(map(columns.name_of, rows[0].cells)) if rows else ()


def collisions_in_place(own: TableFile, place: Tree) -> Iterator[Finding]:
    """The keys that a table, with its unsaved edits, shares with the tables that AITER joins it to."""
    path = f"{MODELS}/{place.name}" if place.parent.name == MODELS else place.name
    if not (family := family_joined(path)):
        return
    others = []
    for name, other in candidates(home(place), family).items():
        # A neighbour that cannot be read has a finding of its own, in its folder's check.
        with suppress(ReadError):
            if name != path and family_joined(name):
                others.append(replace(_read_table(other), name=printable(name)))
    untuned = home(place) / f"{untuned_name(family)}.csv"
    with suppress(ReadError):
        key, is_checked = untuned_header(untuned) or own.key, untuned.stamp() is not None
        yield from collisions(own, others, key, "error" if is_checked else "warning")


def collisions(
    own: TableFile, others: Sequence[TableFile], key: Sequence[str], severity: Severity
) -> Iterator[Finding]:
    """A warning is for tables that AITER may not be joining, or not checking."""
    if not others:
        return
    files, first = [replace(own, name="")], int(own.cells.select(pl.max("id")).item() or 0) + 1
    for file in others:
        files.append(replace(file, cells=file.cells.with_columns(id=pl.int_range(pl.len()) + first)))
        first += file.cells.height
    rows = Joined(own.family, tuple(files), is_in_folder=True, collides_on=tuple(key)).rows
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


@cached(LRUCache(128), key=lambda place: (str(place), place.stamp()))
def _read_table(place: Tree) -> TableFile:
    """A hook checks many tables of one family, and an open table is checked after every edit."""
    source = Source.read(place)
    source.refuse_non_content()
    return read.read(source)
