"""A folder of tables, joined by family as AITER joins them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

import polars as pl

from workbench.core.document import Document
from workbench.core.errors import ReadError, SaveRefused
from workbench.core.findings import Finding
from workbench.core.named import names_of
from workbench.core.origin import Origin
from workbench.core.parallel import collector_paused
from workbench.core.source import Source
from workbench.core.tree import Tree
from workbench.core.units import count, distinct_names, printable
from workbench.formats.aiter import read
from workbench.formats.aiter.document import TunedTable
from workbench.formats.aiter.families import FAMILIES, named_in, untuned_name
from workbench.formats.aiter.joined import Joined
from workbench.formats.aiter.neighbours import MODELS, candidates, collisions, home, untuned_header
from workbench.formats.aiter.table_file import TableFile


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TunedFolder(TunedTable):
    title, read_only = "folder of AITER tables", True

    _unreadable: dict[str, ReadError]
    #: The tables that AITER reads under no family's name.
    _strays: tuple[str, ...]

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("entries", "files")

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        if name == "files":
            return ("file", "family", "entries")
        return ("problem", "family", "backend", "time_ms") if self.joins[1:] else super().brief_columns()

    def to_bytes(self) -> NoReturn:
        raise SaveRefused(f"{self.name} is a folder. Load a file in it.")

    @property
    def _extent(self) -> str:
        tables = count(sum(len(joined.files) for joined in self.joins), "table")
        return f" in {tables} of {self.family or count(len(self.joins), 'family')}"

    def _obstacles(self) -> Iterator[str]:
        if self._unreadable:
            yield f"{count(len(self._unreadable), 'table')} could not be read, first {next(iter(self._unreadable))}."
        for joined in self.joins:
            if colliding := joined.collisions.height:
                yield f"AITER raises on {joined.family.name}, which has {count(colliding, 'colliding row')}."

    def _small_print(self) -> Iterator[str]:
        yield "Joined by family, as AITER does. To edit a table, open its file."

    def _usage(self) -> str:
        return ""

    def _build_table(self, name: str) -> pl.DataFrame:
        if name != "files":
            return super()._build_table(name)
        rows = [(f.name, j.family.name, f.cells.height, " ".join(f.key)) for j in self.joins for f in j.files]
        table = pl.DataFrame(rows, ["file", "family", "entries", "key"], orient="row")
        return table.with_columns(id=pl.int_range(pl.len()))

    def _check(self) -> Iterator[Finding]:
        for name, error in self._unreadable.items():
            where = f"{name}, line {error.line}" if error.line else name
            message = f"It cannot be read, and is left out here: {error.cause}."
            yield Finding("unreadable-table", "error", message, where, error.remedy, subject=name)
        for name in self._strays:
            message = "AITER does not read this table: its name and place put it in no family."
            remedy = f"Put it in {MODELS}/, under a name that has its family's and not 'untuned'."
            yield Finding("not-joined", "warning", message, name, remedy)
        yield from super()._check()


@collector_paused()
def read_folder(folder: Tree, _arch: str | None, only: str = "") -> TunedFolder | None:
    """With `only`, the tables of that family alone."""
    files, unreadable = _tables(folder, only)
    if not files:
        if unreadable:
            raise next(iter(unreadable.values()))
        return None
    is_models = folder.name == MODELS
    heads = {_stem(file) for file in files if "/" not in file.name and not is_models and not named_in(file.name)}
    groups: dict[str, list[TableFile]] = {}
    strays = []
    for file in files:
        if "/" in file.name or is_models:
            name = "" if "untuned" in file.name else named_in(file.name) or named_in(_stem(file), heads)
        else:
            name = _stem(file) if _stem(file) in {*FAMILIES, *heads} else ""
        strays += [] if name else [file.name]
        groups.setdefault(name or file.name, []).append(file)
    joins = []
    for name, members in sorted(groups.items()):
        family = FAMILIES.get(name) or replace(members[0].family, name=name)
        is_joined = members[0].name not in strays and (is_models or any("/" in file.name for file in members))
        sibling = (folder.parent if is_models else folder) / f"{untuned_name(name)}.csv"
        try:
            collides_on = untuned_header(sibling) if is_joined and "tuned" in name else ()
        except ReadError as error:
            collides_on, unreadable[printable(sibling.name)] = (), error
        joins.append(Joined(family, tuple(members), is_in_folder=True, collides_on=collides_on))
    origin = Origin(Source(str(folder), b"", folder))
    return TunedFolder(origin=origin, joins=tuple(joins), _unreadable=unreadable, _strays=tuple(strays))


def joined(place: Tree) -> TunedFolder | None:
    return read_folder(home(place), None, family) if (family := named_in(place.name)) else None


def read_list(sources: Sequence[Source], name: str) -> TunedFolder | None:
    """The tables that one of AITER's variables lists. None if they are other files."""
    if not all(map(read.is_table, sources)):
        return None
    files, next_id = list[TableFile](), 0
    for source, short in zip(sources, distinct_names([source.name for source in sources]), strict=True):
        files.append(replace(read.read(source, next_id), name=printable(short)))
        next_id += files[-1].cells.height
    if len(families := {file.family.name for file in files} - {""}) > 1:
        cause = f"it lists tables of the families {' and '.join(sorted(families))}"
        raise ReadError(name, cause, "List those of one family.")
    family = next((file.family for file in files if file.family.name), files[0].family)
    table = Joined(family, tuple(files), is_in_folder=True, collides_on=family.key or files[0].key)
    return TunedFolder(origin=Origin(Source(name, b"")), joins=(table,), _unreadable={}, _strays=())


def clashes(documents: Sequence[Document]) -> Iterator[tuple[Document, Finding]]:
    """Between tables of one family that are checked together, whether or not AITER joins them where they lie."""
    earlier: dict[str, list[TableFile]] = {}
    for document, name in zip(documents, names_of(documents), strict=True):
        if isinstance(document, TunedTable) and not document.read_only and document.family:
            file, others = document.joins[0].files[0], earlier.setdefault(document.family, [])
            yield from ((document, found) for found in collisions(file, others, file.key, "warning"))
            others.append(replace(file, name=printable(name)))


def _stem(file: TableFile) -> str:
    return file.name.rpartition("/")[2].removesuffix(".csv")


def _tables(folder: Tree, only: str) -> tuple[list[TableFile], dict[str, ReadError]]:
    """A file that is named like a tuned table and is none counts as unreadable."""
    files, unreadable, next_id = list[TableFile](), dict[str, ReadError](), 0
    for name, place in candidates(folder, only).items():
        is_ours = bool(named_in(name)) and "untuned" not in name
        try:
            source = Source.read(place)
            if is_ours := is_ours or read.is_table(source):
                source.refuse_non_content()
                files.append(replace(read.read(source, next_id), name=printable(name)))
                next_id += files[-1].cells.height
        except ReadError as error:
            unreadable |= {printable(name): error} if is_ours else {}
    return files, unreadable
