"""A folder of tuning files, on disk or in git."""

import filecmp
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, NoReturn

import polars as pl
from typing_extensions import Self

from workbench.actions.loading import load_at, located
from workbench.actions.registry import FORMATS, detect, is_read_by_name
from workbench.core.compression import plain_name
from workbench.core.document import Document
from workbench.core.errors import Absent, ArchNeeded, Misnamed, ReadError, SaveRefused, UnknownFormat, WorkbenchError
from workbench.core.findings import Finding
from workbench.core.source import Source
from workbench.core.summary import Summary
from workbench.core.tabular import Tabular
from workbench.core.tree import Tree
from workbench.core.units import count, printable
from workbench.formats import Bundled

_RESTORE_OR_REMOVE = "Restore it, or remove it."
_SUFFIXES = ("", ".json", ".yaml", ".yml", ".csv", ".tsv", ".dat", ".zlib", ".txt", ".log", ".parquet")


class Member(NamedTuple):
    """A file, or a bundle: the file that opens a built library, and all of that library's `parts`."""

    place: Tree
    parts: tuple[Tree, ...] = ()

    @property
    def size_bytes(self) -> int:
        return sum(stamp.size_bytes for file in self.parts or [self.place] if (stamp := file.stamp()))

    def is_identical(self, other: "Member") -> bool:
        ours, theirs = self.parts or (self.place,), other.parts or (other.place,)
        return len(ours) == len(theirs) and all(map(_same_bytes, ours, theirs))

    def load(self) -> Document | None:
        """None for what is no tuning file. What cannot be read counts as one only under a name that such files have."""
        try:
            return load_at(self.place)
        except UnknownFormat as error:
            if is_read_by_name(self.place.name):
                raise Misnamed(
                    error.file, "its name is a tuned table's, and its content is not", _RESTORE_OR_REMOVE
                ) from None
            return None
        except ReadError as error:
            stamp = self.place.stamp()
            is_empty = stamp is not None and not stamp.size_bytes and not isinstance(error, Absent)
            if is_empty and is_read_by_name(self.place.name):
                raise Misnamed(
                    error.file, "the file is empty, and a tuned table needs its header", _RESTORE_OR_REMOVE
                ) from None
            if is_empty or not has_tuning_name(self.place.name):
                return None
            raise


def has_tuning_name(path: str) -> bool:
    """A file of any name can be one, but this tells whether it is likely."""
    return plain_name(Path(path)).suffix.lower() in _SUFFIXES


def _same_bytes(one: Tree, other: Tree) -> bool:
    if one.path and other.path:
        return filecmp.cmp(one.path, other.path, shallow=False)
    ours, theirs = one.stamp(), other.stamp()
    if ours is None or theirs is None or ours.size_bytes != theirs.size_bytes:
        return False
    return ours == theirs or (bool(one.path or other.path) and one.read() == other.read())


class Folder(Tabular):
    """Hidden files and folders are left out, and links to folders are not followed."""

    kind = title = "folder"
    path = version = None
    _internal = ("root", "members", "touched", "path_of", "is_one_document")

    def __init__(self, root: Tree, name: str = "") -> None:
        self.root, self.name = root, name or str(root)

    @cached_property
    def members(self) -> dict[str, Member]:
        """By their paths from here."""
        return dict(sorted(_walk(self.root, "")))

    def touched(self, paths: Iterable[str]) -> dict[str, Member]:
        """The members that hold these files, found without a walk."""
        wanted: dict[str, set[str]] = {}
        for path in paths:
            folder, slash, name = path.rpartition("/")
            wanted.setdefault(folder + slash, set()).add(name)
        found: dict[str, Member] = {}
        for prefix, names in wanted.items():
            place = self.root / prefix[:-1] if prefix else self.root
            bundles, bundled = _bundles(place)
            files = {name: Member(file) for name in names - bundled if _is_file(file := place / name)}
            found |= {prefix + name: member for name, member in (files | bundles if names & bundled else files).items()}
        return found

    def path_of(self, place: Tree) -> str | None:
        """None for what is not in this folder."""
        top, names = (self.root / "any").parent, []
        while place != top:
            if place == place.parent:
                return None
            names.append(place.name)
            place = place.parent
        return "/".join(reversed(names))

    def is_one_document(self, arch: str | None) -> bool:
        """Whether loading the folder leaves out no tuning file, other than the libraries of other GPUs."""
        bundles = sum(bool(member.parts) for member in self.members.values())
        if not bundles or any(is_tuning_file(m.place) for m in self.members.values() if not m.parts):
            return False
        try:
            load_at(self.root, arch)
        except ArchNeeded:
            return True
        except UnknownFormat:
            return False
        return bundles == 1 or arch is not None

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("files",)

    def summary(self) -> Summary:
        return Summary(f"{count(len(self.members), 'file')}.")

    def _build_table(self, name: str) -> pl.DataFrame:
        names = pl.Series("file", list(map(printable, self.members)), pl.String)
        return names.to_frame().with_columns(id=pl.int_range(pl.len()))

    # A program may ask these of either side of any diff.
    read_only, edits = True, ()

    def check(self) -> list[Finding]:
        return []

    def upgrade(self) -> Self:
        return self

    repair = upgrade

    def usage(self) -> str:
        return ""

    def save_refusal(self) -> SaveRefused:
        return SaveRefused(f"{self.name} is a folder. Load a file in it.")

    def save(self, path: object = None, *, overwrite: bool = False) -> NoReturn:
        raise self.save_refusal()

    def to_bytes(self) -> NoReturn:
        raise self.save_refusal()

    def resolve(self, problem: str) -> NoReturn:
        raise self.save_refusal()


def documents_in(source: str, arch: str | None, *, skip_others: bool) -> Iterator[Document | WorkbenchError]:
    """What a name stands for: one document, or each tuning file of a folder; or why one cannot be read."""
    try:
        with located(source) as place:
            found = [Member(place)] if skip_others and place.stamp() else _document_or_members(place, arch)
    except WorkbenchError as error:
        yield error
        return
    for item in found:
        try:
            yield from filter(None, [item.load() if isinstance(item, Member) else item])
        except WorkbenchError as error:
            yield error


def _document_or_members(place: Tree, arch: str | None) -> Sequence[Document | Member]:
    try:
        return [load_at(place, arch)]
    except UnknownFormat:
        members = list(Folder(place).members.values())
        if any(is_tuning_file(member.place) for member in members):
            return members
        raise


def _bundles(folder: Tree) -> tuple[dict[str, Member], set[str]]:
    """Those in this very folder, and the names of their files."""
    members, bundled = dict[str, Member](), set[str]()
    for format_ in FORMATS.values():
        if isinstance(format_, Bundled):
            masters, names = format_.bundles(folder)
            members |= {
                name: Member(master, tuple(folder / part for part in names)) for name, master in masters.items()
            }
            bundled.update(names)
    return members, bundled


def _is_file(place: Tree) -> bool:
    """As git sees it, to which a link is no file."""
    return place.stamp() is not None and not (place.path and place.path.is_symlink())


def _walk(folder: Tree, prefix: str) -> Iterator[tuple[str, Member]]:
    bundles, bundled = _bundles(folder)
    yield from ((prefix + name, member) for name, member in bundles.items())
    for name in folder.names() or ():
        if name.startswith(".") or name in bundled:
            continue
        if (place := folder / name).stamp():
            yield prefix + name, Member(place)
        elif not (place.path and place.path.is_symlink()):
            yield from _walk(place, f"{prefix}{name}/")


def is_tuning_file(place: Tree) -> bool:
    """A file whose content is absent may be one."""
    try:
        detect(Source.read(place))
    except ReadError as error:
        return isinstance(error, Absent)
    return True
