"""Two folders, compared file by file."""

import filecmp
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from workbench.actions.loading import load
from workbench.core.diff import Diff, DiffOptions
from workbench.core.document import Document
from workbench.core.errors import UnknownFormat, WorkbenchError
from workbench.core.findings import Finding
from workbench.core.origin import Origin
from workbench.core.parallel import map_files, size_of
from workbench.core.source import Source
from workbench.core.summary import Summary
from workbench.core.units import count, printable

Compare = Callable[[Document, Document], Diff[Any]]
_ROW_COLUMNS = ("problem", "change", "what_changed")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Folder(Document):
    """A side of a `FolderDiff`. Hidden files and folders are left out."""

    kind = "folder"
    title = "folder"
    read_only = True

    _root: Path

    @classmethod
    def at(cls, root: Path) -> "Folder":
        return cls(_origin=Origin(Source(str(root), b"")), _root=root)

    @cached_property
    def _files(self) -> dict[str, Path]:
        found = {path.relative_to(self._root).as_posix(): path for path in sorted(self._root.rglob("*"))}
        return {name: path for name, path in found.items() if "/." not in f"/{name}" and path.is_file()}

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("files",)

    def summary(self) -> Summary:
        return Summary(f"{count(len(self._files), 'file')}.")

    def to_bytes(self) -> bytes:
        raise WorkbenchError(f"{self.name} is a folder. Load a file in it.")

    def _build_table(self, name: str) -> pl.DataFrame:
        names = pl.Series("file", list(map(printable, self._files)), pl.String)
        return names.to_frame().with_columns(id=pl.int_range(pl.len()))

    def _check(self) -> Iterable[Finding]:
        return ()


class _Outcome(NamedTuple):
    change: str
    words: str
    regressions: tuple[str, ...] = ()
    rows: pl.DataFrame | None = None


def _outcome(compare: Compare, paths: tuple[Path | None, Path | None]) -> _Outcome | None:
    """None for a file that is no tuning file. One that cannot be read does not hide the others."""
    old, new = paths
    try:
        if old and new and filecmp.cmp(old, new, shallow=False):
            return _Outcome("unchanged", "identical")
        before, after = (_tuning_file(path) for path in paths)
        if before and after:
            diff = compare(before, after)
            change = "changed" if (diff.table()["change"] != "unchanged").any() else "unchanged"
            return _Outcome(change, diff.summary().sentence, tuple(diff.gate()), diff.changes().select(_ROW_COLUMNS))
    except (WorkbenchError, OSError) as error:
        return _Outcome("changed", f"cannot be compared: {error}", (str(error),))
    if before:
        return _Outcome("removed", before.summary().sentence, ("the file is lost.",))
    return _Outcome("added", after.summary().sentence) if after else None


def _tuning_file(path: Path | None) -> Document | None:
    try:
        return load(path) if path else None
    except UnknownFormat:
        return None


class FolderDiff(Diff[Folder]):
    """The main table has a row per file, paired by relative path. `rows` has what changed inside them."""

    _noun = "file"

    def __init__(self, before: Folder, after: Folder, options: DiffOptions, compare: Compare) -> None:
        super().__init__(before, after, options)
        names = sorted(before._files.keys() | after._files.keys())
        pairs = [(before._files.get(name), after._files.get(name)) for name in names]
        total = sum(size_of(path) for pair in pairs for path in pair if path)
        outcomes = map_files(partial(_outcome, compare), pairs, "Comparing files", total_bytes=total)
        self._outcomes = {printable(name): outcome for name, outcome in zip(names, outcomes, strict=True) if outcome}

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("files", "rows")

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return ("file", *_ROW_COLUMNS[name != "rows" :])

    def _build_table(self, name: str) -> pl.DataFrame:
        schema = dict.fromkeys(("file", *_ROW_COLUMNS), pl.String)
        outcomes = self._outcomes.items()
        if name == "files":
            table = pl.DataFrame([(file, file, o.change, o.words) for file, o in outcomes], schema, orient="row")
        else:
            inner = (
                o.rows.select(pl.lit(file).alias("file"), pl.all().cast(pl.String))
                for file, o in outcomes
                if o.rows is not None
            )
            table = pl.concat([pl.DataFrame(schema=schema), *inner])
        return table.with_columns(id=pl.int_range(pl.len()))

    def _regressions(self) -> Iterator[str]:
        return (f"{file}: {reason}" for file, outcome in self._outcomes.items() for reason in outcome.regressions)
