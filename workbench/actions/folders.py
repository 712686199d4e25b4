"""A folder of tuning files, on disk or in git."""

import filecmp
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, NoReturn, Self

import polars as pl

from workbench.actions.loading import load_at
from workbench.actions.registry import FORMATS, detect
from workbench.core.document import Document
from workbench.core.errors import ArchNeeded, ReadError, SaveRefused, UnknownFormat
from workbench.core.findings import Finding
from workbench.core.source import Source
from workbench.core.summary import Summary
from workbench.core.tabular import Tabular
from workbench.core.tree import Tree
from workbench.core.units import count, printable
from workbench.formats import Bundled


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
        """None for what is no tuning file."""
        with suppress(UnknownFormat):
            return load_at(self.place)
        return None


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
    _internal = ("members", "is_one_document")

    def __init__(self, root: Tree) -> None:
        self._root, self.name = root, str(root)

    @cached_property
    def members(self) -> dict[str, Member]:
        """By their paths from here."""
        return dict(sorted(_walk(self._root, "")))

    def is_one_document(self, arch: str | None) -> bool:
        """Whether loading the folder leaves out no tuning file, other than the libraries of other GPUs."""
        bundles = sum(bool(member.parts) for member in self.members.values())
        if not bundles or any(_is_tuning_file(m.place) for m in self.members.values() if not m.parts):
            return False
        try:
            load_at(self._root, arch)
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


def _walk(folder: Tree, prefix: str) -> Iterator[tuple[str, Member]]:
    bundled: set[str] = set()
    for format_ in FORMATS.values():
        if isinstance(format_, Bundled):
            masters, names = format_.bundles(folder)
            parts = tuple(folder / name for name in names)
            yield from ((prefix + name, Member(master, parts)) for name, master in masters.items())
            bundled.update(names)
    for name in folder.names() or ():
        if name.startswith(".") or name in bundled:
            continue
        if (place := folder / name).stamp():
            yield prefix + name, Member(place)
        elif not (place.path and place.path.is_symlink()):
            yield from _walk(place, f"{prefix}{name}/")


def _is_tuning_file(place: Tree) -> bool:
    """A file that cannot be read may be one."""
    try:
        detect(Source.read(place))
    except ReadError as error:
        return not isinstance(error, UnknownFormat)
    return True
