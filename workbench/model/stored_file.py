"""The part of a document that is a file: where it came from, what is wrong with it, and saving it."""

import os
import sys
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, TypeVar, cast

from typing_extensions import Self

from workbench.core import compression
from workbench.core.edits import Edit, Replayable
from workbench.core.errors import SaveRefused, WorkbenchError
from workbench.core.findings import Finding, Findings
from workbench.core.origin import Origin, Snapshot
from workbench.core.parallel import pause_collector
from workbench.core.source import Source
from workbench.core.tree import OnDisk
from workbench.core.units import make_printable
from workbench.model.log_syntax import LogSyntax
from workbench.model.result import Result

F = TypeVar("F", bound="StoredFile")
_MOST_LISTED = 100


class Registry:
    """What a document can ask about all formats. `wb.load` gives each document the one that knows them."""

    def read(self, source: Source) -> "StoredFile":
        """Open a file of any format."""
        raise WorkbenchError(f"{source.name} cannot be read for a document that wb.load did not open.")

    def name_format(self, source: Source) -> str:
        """Give the title of a file's format, or raise `UnknownFormat`."""
        return self.read(source).title

    def list_log_syntaxes(self) -> Sequence[LogSyntax]:
        """List how each library spells its problems, since one log can hold the lines of several."""
        return ()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StoredFile(Result, Replayable):
    """A file's content, as an immutable value. An edit returns a new one, which lists the edit in `edits`."""

    #: The name of the format for programs, and for people.
    kind: ClassVar[str]
    title: ClassVar[str]
    read_only: ClassVar[bool] = False

    origin: Origin
    edits: tuple[Edit, ...] = ()
    registry: Registry = field(default_factory=Registry)

    @classmethod
    @abstractmethod
    def recognise(cls, source: Source) -> bool:
        """Tell by its content whether a file is of this format. Say yes to a damaged one, so that `parse` names why."""

    @classmethod
    @abstractmethod
    def parse(cls, source: Source) -> Self:
        """Read a file that `recognise` accepts."""

    @property
    def path(self) -> Path | None:
        """The file that it was read from. An upload or a git revision has none until it is saved."""
        return self.origin.path

    @property
    def name(self) -> str:
        """The name of its file."""
        return self.path.name if self.path else self.origin.name

    @property
    def version(self) -> int | None:
        """The version of the file's format, where it has one."""
        return None

    def check(self) -> Findings:
        """List everything that is wrong or worth knowing, errors first. A long run of notes ends in a count.

        Examples:
            >>> findings = wb.load("sample_configs/hipdnn/mistakes.json").check()
            >>> findings[0].severity
            'error'
        """
        return self.check_fully().abridge(
            lambda one: self.get_listing_limit(one) if one.severity == "info" else sys.maxsize
        )

    def check_fully(self) -> Findings:
        """List every finding, however many there are of one code."""
        return Findings([*self.findings, *self._check_with_neighbours()]).sort_by_severity()

    def get_listing_limit(self, finding: Finding) -> int:
        """Say how many findings like this one people are shown."""
        return _MOST_LISTED

    @cached_property
    def findings(self) -> Findings:
        """The findings of this file by itself."""
        with pause_collector():
            return Findings([*self._check(), *self._check_times()])

    @property
    def errors(self) -> Findings:
        return Findings(finding for finding in self.findings if finding.severity == "error")

    def upgrade(self) -> Self:
        """Give the document in the current version of its format, or itself if it is in that already.

        Examples:
            >>> wb.load("sample_configs/hipdnn/version1.json").upgrade().version
            2
        """
        return self

    def repair(self) -> Self:
        """Give the document with its faults of spelling and layout mended, or itself if it has none.

        Examples:
            >>> config = wb.load("sample_configs/hipdnn/wildcards.json")
            >>> config.repair() is config
            True
        """
        return self

    @abstractmethod
    def to_bytes(self) -> bytes:
        """Give the file's content. Unedited, these are the bytes that were read, decompressed.

        Examples:
            >>> wb.load("sample_configs/hipdnn/wildcards.json").to_bytes()[:1]
            b'{'
        """

    def write_preview(self, stored: bytes) -> bytes:
        """Write some content of this file as the lines that the preview of a save compares."""
        return stored

    def save(self, path: str | os.PathLike[str] | None = None, *, overwrite: bool = False) -> Path:
        """Write the file atomically, and return its path. What the library would not read is refused.

        Args:
            path: Where to write a copy. The default is the file that it was read from. After a copy was written,
                every save needs a path.
            overwrite: Whether to replace another file, or one that has changed on disk.

        Examples:
            >>> config = wb.load("sample_configs/hipdnn/wildcards.json")
            >>> config.set_engine(0, "MIOPEN_ENGINE").save("edited.json").name
            'edited.json'
        """
        if path is None and (copy := self.origin.last_copy):
            raise SaveRefused(
                f"This was loaded from {self.path} and last saved to {copy}, so save() could mean either. "
                "Give it the path that you mean."
            )
        return self._write(self.path if path is None else Path(path), overwrite=overwrite, moves=False)

    def save_as(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Save, and make `path` the file of every document from this load, as an editor does."""
        return self._write(Path(path), overwrite=overwrite, moves=True)

    def save_refusal(self) -> SaveRefused | None:
        """Give the error that saving this content would raise, or None.

        Examples:
            >>> wb.load("sample_configs/hipdnn/version1.json").save_refusal().remedy
            'upgrade'
        """
        if self.read_only:
            return SaveRefused(f"{self.name} is a {self.title}, which is read-only. Export its tables instead.")
        return None

    def usage(self) -> str:
        """Give the shell lines, with comments, that make the library use the saved file.

        Examples:
            >>> "HIPDNN_HEUR_CONFIG_PATH" in wb.load("sample_configs/hipdnn/wildcards.json").usage()
            True
        """
        copy = self.origin.last_copy
        lines = self._write_usage(compression.strip_suffix(copy or self.path or Path(self.origin.file_name)))
        if lines and (compression.strip_suffix(copy) != copy if copy else compression.detect(self.origin.saved.stored)):
            return f"# The library reads no compressed file. Decompress this one first.\n{lines}"
        return lines

    def replay(self) -> tuple[str, tuple[Edit, ...]] | None:
        return self.origin.find_start(self.edits)

    def reread(self, source: Source) -> Self:
        """Open another version of this file, which must be of the same format."""
        other = self.registry.read(source)
        refuse_mixed_kinds([self, other], "merged")
        return cast(Self, other)

    def reload(self, path: Path) -> Self:
        """Open what its file holds now."""
        return self.reread(Source.read(OnDisk(path)))

    def record_edit(self, result: Self, edit: Edit) -> Self:
        """List the steps that led from this document to `result` as a single edit."""
        return self if result is self else replace(result, edits=(*self.edits, edit))

    def _write(self, path: Path | None, *, overwrite: bool, moves: bool) -> Path:
        with pause_collector():
            if refusal := self.save_refusal():
                raise refusal
        if path is None:
            raise SaveRefused(f"{self.name} did not come from a file on disk. Give a path to save it to.")
        target, content = path.expanduser().absolute(), Snapshot(self.to_bytes(), b"", self.version, self.edits)
        self.origin.write(target, content, overwrite=overwrite, moves=moves)
        return target

    def _write_usage(self, path: Path) -> str:
        """Write the shell lines that point the library at this path."""
        return ""

    def _check(self) -> Iterable[Finding]:
        """Find what is wrong with this file by itself."""
        return ()

    def _check_times(self) -> Iterable[Finding]:
        """Find the recorded times that cannot be true."""
        return ()

    def _check_with_neighbours(self) -> Iterable[Finding]:
        """Find what is wrong only together with the files beside this one. They can change, so this is not cached."""
        return ()

    def __repr__(self) -> str:
        return make_printable(f"<{self.title} {self.name}: {self.summary().sentence}>")


def refuse_mixed_kinds(documents: Sequence[StoredFile], verb: str) -> None:
    first = documents[0]
    for other in documents:
        if other.kind != first.kind:
            raise WorkbenchError(
                f"{first.name} is a {first.title} and {other.name} is a {other.title}. "
                f"Only files of one kind can be {verb}."
            )
