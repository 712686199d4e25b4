"""A folder of tables, joined by family as AITER joins them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
from typing_extensions import Self

from workbench.core.errors import ReadError
from workbench.core.findings import Finding, warn
from workbench.core.origin import Origin
from workbench.core.parallel import pause_collector
from workbench.core.source import Source
from workbench.core.tree import Tree
from workbench.core.units import count, make_printable, name_distinctly
from workbench.documents.document import Document
from workbench.documents.folder_document import FolderDocument, report_unreadable
from workbench.formats.aiter import read
from workbench.formats.aiter.document import TunedTable
from workbench.formats.aiter.families import FAMILIES, find_family_name, name_untuned
from workbench.formats.aiter.joined import JoinedFamily
from workbench.formats.aiter.neighbours import (
    MODELS,
    find_collisions,
    find_home,
    list_family_files,
    list_siblings,
    read_untuned_header,
)
from workbench.formats.aiter.table_file import TableFile
from workbench.model.named import name_documents


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TunedFolder(FolderDocument, TunedTable):
    """A folder of tables, of one family or of many."""

    title = "folder of AITER tables"
    files_are = "joined"

    _unreadable: dict[str, ReadError]
    #: The tables that AITER reads under no family's name.
    _strays: tuple[str, ...]

    @classmethod
    @pause_collector()
    def read_folder(cls, folder: Tree, arch: str | None, only: str = "") -> Self | None:
        """With `only`, the tables of that family alone."""
        files, unreadable = _read_tables(folder, only)
        if not files:
            if unreadable:
                raise next(iter(unreadable.values()))
            return None
        is_models = folder.name == MODELS
        heads = {
            _find_stem(file)
            for file in files
            if "/" not in file.name and not is_models and not find_family_name(file.name)
        }
        groups: dict[str, list[TableFile]] = {}
        strays = []
        for file in files:
            if "/" in file.name or is_models:
                name = (
                    ""
                    if "untuned" in file.name
                    else find_family_name(file.name) or find_family_name(_find_stem(file), heads)
                )
            else:
                name = _find_stem(file) if _find_stem(file) in {*FAMILIES, *heads} else ""
            strays += [] if name else [file.name]
            groups.setdefault(name or file.name, []).append(file)
        joins = []
        for name, members in sorted(groups.items()):
            family = FAMILIES.get(name) or replace(members[0].family, name=name)
            is_joined = members[0].name not in strays and (is_models or any("/" in file.name for file in members))
            sibling = (folder.parent if is_models else folder) / f"{name_untuned(name)}.csv"
            try:
                collides_on = read_untuned_header(sibling) if is_joined and "tuned" in name else ()
            except ReadError as error:
                collides_on, unreadable[make_printable(sibling.name)] = (), error
            joins.append(JoinedFamily(family, tuple(members), is_in_folder=True, collides_on=collides_on))
        origin = Origin(Source(str(folder), b"", folder))
        return cls(origin=origin, joins=tuple(joins), _unreadable=unreadable, _strays=tuple(strays))

    @classmethod
    def read_joined(cls, place: Tree) -> Self | None:
        return cls.read_folder(find_home(place), None, family) if (family := find_family_name(place.name)) else None

    @classmethod
    def read_list(cls, sources: Sequence[Source], name: str) -> Self | None:
        """Open the tables that one of AITER's variables lists, or give None if they are other files."""
        if not all(map(read.is_table, sources)):
            return None
        files, next_id = list[TableFile](), 0
        for source, short in zip(sources, name_distinctly([source.name for source in sources]), strict=True):
            files.append(replace(read.read(source, next_id), name=make_printable(short)))
            next_id += files[-1].cells.height
        if len(families := {file.family.name for file in files} - {""}) > 1:
            cause = f"it lists tables of the families {' and '.join(sorted(families))}"
            raise ReadError(name, cause, "List those of one family.")
        family = next((file.family for file in files if file.family.name), files[0].family)
        table = JoinedFamily(family, tuple(files), is_in_folder=True, collides_on=family.key or files[0].key)
        return cls(origin=Origin(Source(name, b"")), joins=(table,), _unreadable={}, _strays=())

    @classmethod
    def find_clashes(cls, documents: Sequence[Document]) -> Iterator[tuple[Document, Finding]]:
        """Find collisions between tables of one family that are checked together, wherever they lie."""
        earlier: dict[str, list[TableFile]] = {}
        for document, name in zip(documents, name_documents(documents), strict=True):
            if isinstance(document, TunedTable) and not document.read_only and document.family:
                file, others = document.joins[0].files[0], earlier.setdefault(document.family, [])
                yield from ((document, found) for found in find_collisions(file, others, file.key, "warning"))
                others.append(replace(file, name=make_printable(name)))

    @classmethod
    def list_siblings(cls, place: Tree) -> Iterable[Tree]:
        return list_siblings(place)

    @property
    def has_unread_files(self) -> bool:
        return bool(self._unreadable)

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("entries", "files")

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        if name == "files":
            return ("file", "family", "entries")
        return ("problem", "family", "backend", "time_ms") if self.joins[1:] else super()._pick_brief_columns(name)

    @property
    def _extent(self) -> str:
        tables = count(sum(len(joined.files) for joined in self.joins), "table")
        return f" in {tables} of {self.family or count(len(self.joins), 'family')}"

    def _list_cautions(self) -> Iterator[Finding]:
        if self._unreadable:
            amount, first = count(len(self._unreadable), "table"), next(iter(self._unreadable))
            yield warn("unreadable-table", f"{amount} could not be read, first {first}.")
        for joined in self.joins:
            if colliding := joined.collisions.height:
                message = f"AITER raises on {joined.family.name}, which has {count(colliding, 'colliding row')}."
                yield warn("colliding-key", message)

    def _list_notes(self) -> Iterator[str]:
        yield "Joined by family, as AITER does. To edit a table, open its file."

    def _write_usage(self, path: Path) -> str:
        return ""

    def _build_table(self, name: str) -> pl.DataFrame:
        if name != "files":
            return super()._build_table(name)
        rows = [(f.name, j.family.name, f.cells.height, " ".join(f.key)) for j in self.joins for f in j.files]
        table = pl.DataFrame(rows, ["file", "family", "entries", "key"], orient="row")
        return table.with_columns(id=pl.int_range(pl.len()))

    def _check(self) -> Iterator[Finding]:
        yield from report_unreadable(self._unreadable)
        for name in self._strays:
            message = "AITER does not read this table: its name and place put it in no family."
            remedy = f"Put it in {MODELS}/, under a name that has its family's and not 'untuned'."
            yield Finding("not-joined", "warning", message, name, remedy)
        yield from super()._check()


def _find_stem(file: TableFile) -> str:
    return file.name.rpartition("/")[2].removesuffix(".csv")


def _read_tables(folder: Tree, only: str) -> tuple[list[TableFile], dict[str, ReadError]]:
    """Read the tables of a folder. A file that is named like a tuned table and is none counts as unreadable."""
    files, unreadable, next_id = list[TableFile](), dict[str, ReadError](), 0
    for name, place in list_family_files(folder, only).items():
        is_ours = bool(find_family_name(name)) and "untuned" not in name
        try:
            source = Source.read(place)
            if is_ours := is_ours or read.is_table(source):
                source.refuse_non_content()
                files.append(replace(read.read(source, next_id), name=make_printable(name)))
                next_id += files[-1].cells.height
        except ReadError as error:
            unreadable |= {make_printable(name): error} if is_ours else {}
    return files, unreadable
