"""A folder of tuning files, on disk or in git."""

import filecmp
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from workbench.actions.loading import load_at, locate
from workbench.actions.registry import detect_format, is_reserved_name, list_folder_classes
from workbench.core.compression import strip_suffix
from workbench.core.errors import Absent, ArchNeeded, MisnamedFile, ReadError, UnknownFormat, WorkbenchError
from workbench.core.source import Source
from workbench.core.tree import Tree
from workbench.documents.document import Document

_RESTORE_OR_REMOVE = "Restore it, or remove it."
_SUFFIXES = ("", ".json", ".yaml", ".yml", ".csv", ".tsv", ".dat", ".zlib", ".txt", ".log", ".parquet")


class Member(NamedTuple):
    """A file, or a bundle: what opens a built library or a cache, and all of its `parts`."""

    place: Tree
    parts: tuple[Tree, ...] = ()

    @property
    def size_bytes(self) -> int:
        return sum(stamp.size_bytes for file in self.parts or [self.place] if (stamp := file.read_stamp()))

    def is_identical(self, other: "Member") -> bool:
        ours, theirs = self.parts or (self.place,), other.parts or (other.place,)
        return len(ours) == len(theirs) and all(map(_have_same_bytes, ours, theirs))

    def load(self) -> Document | None:
        """Load the file, or give None if it is no tuning file.

        An unreadable file counts as one only under a likely name.
        """
        try:
            return load_at(self.place)
        except UnknownFormat as error:
            if is_reserved_name(self.place.name):
                raise MisnamedFile(
                    error.file, "its name is a tuned table's, and its content is not", _RESTORE_OR_REMOVE
                ) from None
            return None
        except ReadError as error:
            stamp = self.place.read_stamp()
            is_empty = stamp is not None and not stamp.size_bytes and not isinstance(error, Absent)
            if is_empty and is_reserved_name(self.place.name):
                raise MisnamedFile(
                    error.file, "the file is empty, and its library fails on that", _RESTORE_OR_REMOVE
                ) from None
            if is_empty or not has_tuning_name(self.place.name):
                return None
            raise


def has_tuning_name(path: str) -> bool:
    """Tell whether a file's name is likely that of a tuning file. A file of any name can be one."""
    return strip_suffix(Path(path)).suffix.lower() in _SUFFIXES


def _have_same_bytes(one: Tree, other: Tree) -> bool:
    if one.path and other.path:
        return filecmp.cmp(one.path, other.path, shallow=False)
    ours, theirs = one.read_stamp(), other.read_stamp()
    if ours is None or theirs is None or ours.size_bytes != theirs.size_bytes:
        return False
    return ours == theirs or (bool(one.path or other.path) and one.read() == other.read())


class Folder:
    """A folder of tuning files. Hidden files and folders are left out, and links to folders are not followed."""

    kind = "folder"
    path = version = None

    def __init__(self, root: Tree, name: str = "") -> None:
        self.root, self.name = root, name or str(root)

    @cached_property
    def members(self) -> dict[str, Member]:
        """The documents in this folder, by their paths from here."""
        return dict(sorted(_walk(self.root, "")))

    def find_members(self, paths: Iterable[str]) -> dict[str, Member]:
        """Find the members that hold these files, without walking the folder."""
        wanted, homes = dict[str, set[str]](), dict[str, set[str]]()
        for path in paths:
            *folders, name = path.split("/")
            wanted.setdefault("".join(f"{folder}/" for folder in folders), set()).add(name)
            if depth := max(folder_class.count_bundled_folders(name) for folder_class in list_folder_classes()):
                # The file may have gone, and its bundle is touched all the same.
                home = "".join(f"{folder}/" for folder in folders[:-depth])
                homes.setdefault(home, set()).add("".join(f"{folder}/" for folder in folders))
        found: dict[str, Member] = {}
        for home, prefixes in homes.items():
            bundles, bundled = _list_bundles(self._find_place(home))
            inside = {prefix for prefix in prefixes if prefix[len(home) : -1] in bundled}
            if inside or any(self._find_place(prefix).list_names() is None for prefix in prefixes):
                found |= {home + name: member for name, member in bundles.items()}
            wanted = {prefix: names for prefix, names in wanted.items() if prefix not in inside}
        for prefix, names in wanted.items():
            bundles, bundled = _list_bundles(place := self._find_place(prefix))
            files = {name: Member(file) for name in names - bundled if _is_file(file := place / name)}
            found |= {prefix + name: member for name, member in (files | bundles if names & bundled else files).items()}
        return found

    def _find_place(self, prefix: str) -> Tree:
        return self.root / prefix[:-1] if prefix else self.root

    def find_path(self, place: Tree) -> str | None:
        """Give the path of a place from this folder, or None if it lies outside."""
        top, names = (self.root / "any").parent, []
        while place != top:
            if place == place.parent:
                return None
            names.append(place.name)
            place = place.parent
        return "/".join(reversed(names))

    def is_one_document(self, arch: str | None) -> bool:
        """Tell whether loading the folder leaves out no tuning file, other than the libraries of other GPUs."""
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


def load_documents(source: str, arch: str | None, *, skip_others: bool) -> Iterator[Document | WorkbenchError]:
    """Load what a name stands for: one document, or each tuning file of a folder. An error takes a file's place."""
    try:
        with locate(source) as place:
            found = [Member(place)] if skip_others and place.read_stamp() else _load_document_or_members(place, arch)
    except WorkbenchError as error:
        yield error
        return
    for item in found:
        try:
            yield from filter(None, [item.load() if isinstance(item, Member) else item])
        except WorkbenchError as error:
            yield error


def _load_document_or_members(place: Tree, arch: str | None) -> Sequence[Document | Member]:
    try:
        document = load_at(place, arch)
    except UnknownFormat:
        members = list(Folder(place).members.values())
        if any(is_tuning_file(member.place) for member in members):
            return members
        raise
    if place.list_names() is None:
        return [document]
    # A folder that opens as one document can hold files of other kinds too.
    loose = (member for member in Folder(place).members.values() if not member.parts)
    return [document, *(member for member in loose if _find_kind(member.place) not in (None, document.kind))]


def _find_kind(place: Tree) -> str | None:
    with suppress(ReadError):
        return detect_format(Source.read(place)).kind if has_tuning_name(place.name) else None
    return None


def _list_bundles(folder: Tree) -> tuple[dict[str, Member], set[str]]:
    """List the built libraries and the cache directly in this folder, and the names of all that they hold."""
    members, bundled = dict[str, Member](), set[str]()
    for folder_class in list_folder_classes():
        masters, names = folder_class.list_bundles(folder)
        parts = tuple(part for name in names if (part := folder / name).read_stamp())
        members |= {name: Member(master, parts) for name, master in masters.items()}
        bundled.update(names)
    return members, bundled


def _is_file(place: Tree) -> bool:
    """As git sees it, to which a link is no file."""
    return place.read_stamp() is not None and not (place.path and place.path.is_symlink())


def _walk(folder: Tree, prefix: str) -> Iterator[tuple[str, Member]]:
    bundles, bundled = _list_bundles(folder)
    yield from ((prefix + name, member) for name, member in bundles.items())
    for name in folder.list_names() or ():
        if name.startswith(".") or name in bundled:
            continue
        if (place := folder / name).read_stamp():
            yield prefix + name, Member(place)
        elif not (place.path and place.path.is_symlink()):
            yield from _walk(place, f"{prefix}{name}/")


def is_tuning_file(place: Tree) -> bool:
    """Tell whether a file is a tuning file. A file whose content is absent may be one."""
    try:
        detect_format(Source.read(place))
    except ReadError as error:
        return isinstance(error, Absent)
    return True
