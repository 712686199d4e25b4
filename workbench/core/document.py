"""A loaded file, as an immutable value."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, TypeVar, cast

from typing_extensions import Self

from workbench.core import compression
from workbench.core.coverage import Coverage, Problems
from workbench.core.edits import Edit, Replayable
from workbench.core.errors import SaveRefused, WorkbenchError
from workbench.core.findings import Finding, by_severity, listed
from workbench.core.merge import Merge, MergeOptions, Side
from workbench.core.notation import Record
from workbench.core.origin import Origin, Snapshot
from workbench.core.parallel import collector_paused
from workbench.core.tabular import Tabular
from workbench.core.units import printable


@dataclass(frozen=True)
class Answer(ABC):
    """What a look-up found, and why. Each format adds its own fields."""

    reason: str

    @property
    @abstractmethod
    def found(self) -> bool: ...


def understood(reason: str, problem: object) -> str:
    """Every answer ends with its question as we read it, so that a misreading shows."""
    return f"{reason} Understood as {problem}."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Document(Tabular, Replayable):
    """An edit returns a new document that shares what did not change, and lists itself in `edits`."""

    kind: ClassVar[str]
    title: ClassVar[str]
    read_only: ClassVar[bool] = False
    _internal: ClassVar[tuple[str, ...]] = (
        "origin",
        "findings",
        "errors",
        "replay",
        "abridge",
        "every_finding",
        "save_as",
    )
    _rebased: ClassVar[Callable[["Document", MergeOptions], Merge["Document"]] | None] = None
    _covered: ClassVar[Callable[["Document", Problems, Record], Coverage] | None] = None

    origin: Origin
    edits: tuple[Edit, ...] = ()

    @property
    def path(self) -> Path | None:
        """The file that it was read from. None for an upload or a git revision, until that is saved."""
        return self.origin.path

    @property
    def name(self) -> str:
        return self.path.name if self.path else self.origin.name

    @property
    def version(self) -> int | None:
        """The version of the file's format, where it has one."""
        return None

    def check(self) -> list[Finding]:
        """Everything wrong or worth knowing, errors first. A long run of notes ends in one that counts the rest."""
        return listed(
            self.every_finding(), lambda one: self._most_listed(one) if one.severity == "info" else sys.maxsize
        )

    def every_finding(self) -> list[Finding]:
        return by_severity([*self.findings, *self._check_with_neighbours()])

    def abridge(self, findings: Iterable[Finding]) -> list[Finding]:
        """For people to read: a long run of one code is cut short."""
        return listed(findings, self._most_listed)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def resolve(self, problem: str) -> Answer:
        """What the library would pick for a problem, and why."""
        raise WorkbenchError(f"{self.name} is a {self.title}, in which there is nothing to look up.")

    def coverage(self, problems: Problems, **shared: Any) -> Coverage:
        """What each of many problems gets: a workload, a log, or a list. `arch` and `cu_count` name the GPU."""
        assert Document._covered is not None
        return Document._covered(self, problems, shared)

    def upgrade(self) -> Self:
        """This document in the current version of its format."""
        return self

    def repair(self) -> Self:
        """This document with its faults of spelling and layout mended."""
        return self

    @abstractmethod
    def to_bytes(self) -> bytes:
        """The file's content. Unedited, these are the bytes that were read, decompressed."""

    def save(self, path: str | os.PathLike[str] | None = None, *, overwrite: bool = False) -> Path:
        """Write atomically, and return where. With another path this writes a copy, and later saves need a path.

        Refuses what the library would not read. Unless `overwrite` is set, also refuses to replace
        another file, or one that changed on disk.
        """
        if path is None and (copy := self.origin.last_copy):
            raise SaveRefused(
                f"This was loaded from {self.path} and last saved to {copy}, so save() could mean either. "
                "Give it the path that you mean."
            )
        return self._write(self.path if path is None else Path(path), overwrite=overwrite, moves=False)

    def save_as(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """`save`, after which `path` is the file of every document from this load, as in an editor."""
        return self._write(Path(path), overwrite=overwrite, moves=True)

    def _write(self, path: Path | None, *, overwrite: bool, moves: bool) -> Path:
        with collector_paused():
            if refusal := self.save_refusal():
                raise refusal
        if path is None:
            raise SaveRefused(f"{self.name} did not come from a file on disk. Give a path to save it to.")
        target, content = path.expanduser().absolute(), Snapshot(self.to_bytes(), b"", self.version, self.edits)
        self.origin.write(target, content, overwrite=overwrite, moves=moves)
        return target

    def rebase(self, *, policy: str = "refuse", choices: Mapping[str, Side] | None = None) -> Merge[Self]:
        """These edits, as ours, merged with what the file holds now. The merge's document can be saved over it."""
        assert Document._rebased is not None
        return cast(Merge[Self], Document._rebased(self, MergeOptions(policy, dict(choices or {}))))

    def save_refusal(self) -> SaveRefused | None:
        """Why `save` would refuse this content, or None."""
        if self.read_only:
            return SaveRefused(f"{self.name} is a {self.title}, which is read-only. Export its tables instead.")
        return None

    def usage(self) -> str:
        """Shell lines, with comments, that make the library use the saved file."""
        lines = self._usage()
        copy = self.origin.last_copy
        if lines and (compression.plain_name(copy) != copy if copy else compression.of_bytes(self.origin.saved.stored)):
            return f"# The library reads no compressed file. Decompress this one first.\n{lines}"
        return lines

    def _usage(self) -> str:
        return ""

    @property
    def _usable_path(self) -> Path:
        """What to point the library at."""
        return compression.plain_name(self.origin.last_copy or self.path or Path(self.origin.file_name))

    @abstractmethod
    def _check(self) -> Iterable[Finding]: ...

    def _check_with_neighbours(self) -> Iterable[Finding]:
        """What is wrong only together with the files beside this one. They can change, so it is never cached."""
        return ()

    def _most_listed(self, finding: Finding) -> int:
        return 100

    @cached_property
    def findings(self) -> list[Finding]:
        """Those of this file by itself."""
        with collector_paused():
            return list(self._check())

    def replay(self) -> tuple[str, tuple[Edit, ...]] | None:
        return self.origin.start_for(self.edits)

    def _edited(self, edit: Edit, **changes: Any) -> Self:
        return replace(self, edits=(*self.edits, edit), **changes)

    def __repr__(self) -> str:
        return printable(f"<{self.title} {self.name}: {self.summary().sentence}>")


D = TypeVar("D", bound=Document)


def hand_over(
    rebased: Callable[[Document, MergeOptions], Merge[Document]],
    covered: Callable[[Document, Problems, Record], Coverage],
) -> None:
    """Hand every document the way to merge with its file and to read a log, which is a higher layer's work."""
    Document._rebased, Document._covered = rebased, covered


def as_one_edit(start: D, result: D, edit: Edit) -> D:
    """`result`, with the steps that led to it from `start` recorded as a single edit."""
    return start if result is start else replace(result, edits=(*start.edits, edit))
