"""A folder of tables of configs, as one read-only document."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from typing_extensions import Self

from workbench.core.errors import ReadError
from workbench.core.findings import Finding, warn
from workbench.core.origin import Origin
from workbench.core.parallel import pause_collector
from workbench.core.progress import track
from workbench.core.source import Source
from workbench.core.tree import Tree
from workbench.core.units import count, make_printable
from workbench.documents.folder_document import FolderDocument, report_unreadable
from workbench.formats.triton.config_table import ConfigTable, F
from workbench.formats.triton.recognition import locate


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ConfigFolder(FolderDocument, ConfigTable[F]):
    """The tables that a library finds by their names. A file under any other name is passed over."""

    files_are = "gathered"
    #: A pattern for the paths of the folders that the library's layout has.
    searched_folders: ClassVar[str]

    unreadable: Mapping[str, ReadError]

    @classmethod
    @abstractmethod
    def is_table(cls, path: str) -> bool:
        """Tell by its path whether a file is named like one that the library reads."""

    @classmethod
    def read_folder(cls, folder: Tree, arch: str | None) -> Self | None:
        return cls.read_files(folder, dict(cls._list_layout(folder, "")))

    @classmethod
    @pause_collector()
    def read_files(cls, root: Tree, files: Mapping[str, Tree]) -> Self | None:
        top = locate(root)
        places = {name: place for name, place in sorted(files.items()) if cls.is_table(f"{top}/{name}")}
        found, unreadable = list[Any](), {}
        for name, place in track(places.items(), "Reading tables", len(places)):
            try:
                (source := Source.read(place)).refuse_non_content()
                found.append(cls.file_class.read(source, name, found[-1].next_id if found else 0))
            except RecursionError:
                unreadable[make_printable(name)] = ReadError(str(place), "it is nested too deeply", "Restore it.")
            except ReadError as error:
                unreadable[make_printable(name)] = error
        if unreadable and not found:
            raise next(iter(unreadable.values()))
        found.sort(key=lambda file: not file.ranges)
        origin = Origin(Source(str(root), b"", root))
        return cls(origin=origin, files=tuple(found), unreadable=unreadable) if found else None

    @classmethod
    def _list_layout(cls, folder: Tree, prefix: str) -> Iterator[tuple[str, Tree]]:
        for name in folder.list_names() or ():
            if name.endswith(".json"):
                yield prefix + name, folder / name
            elif re.fullmatch(cls.searched_folders, prefix + name):
                yield from cls._list_layout(folder / name, f"{prefix}{name}/")

    def _list_cautions(self) -> Iterable[Finding]:
        if self.unreadable:
            amount, first = count(len(self.unreadable), "table"), next(iter(self.unreadable))
            yield warn("unreadable-table", f"{amount} could not be read, first {first}.")

    def _list_notes(self) -> Iterable[str]:
        return ["To edit a table, open its file."]

    @property
    def has_unread_files(self) -> bool:
        return bool(self.unreadable)

    def _check(self) -> Iterator[Finding]:
        yield from report_unreadable(self.unreadable)
        for file in self.files:
            for found in (*file.check(), *self._check_in_folder(file)):
                where = f"{file.name}, {found.where}" if found.row_id is not None else file.name
                yield replace(found, where=where, subject=f"{file.name} {found.subject}", fix=None)

    def _check_in_folder(self, file: F) -> Iterable[Finding]:
        """Find what is wrong with a file only together with the others."""
        return ()

    def _check_with_neighbours(self) -> Iterable[Finding]:
        return ()
