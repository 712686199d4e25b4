"""Two folders, compared file by file."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import polars as pl

from workbench.actions.folders import Folder, Member
from workbench.actions.registry import compare
from workbench.core.diff import Diff, DiffOptions, new_errors
from workbench.core.errors import WorkbenchError
from workbench.core.parallel import map_files
from workbench.core.units import printable

_ROW_COLUMNS = ("problem", "change", "what_changed")


class _Outcome(NamedTuple):
    change: str
    words: str
    regressions: tuple[str, ...] = ()
    rows: pl.DataFrame | None = None


def _outcome(threshold: float, members: tuple[Member | None, Member | None]) -> _Outcome | None:
    """None for a file that is no tuning file. One that cannot be read does not hide the others."""
    old, new = members
    try:
        if old and new and old.is_identical(new):
            return _Outcome("unchanged", "identical")
        before, after = (member and member.load() for member in members)
        if before and after:
            diff = compare(before, after, DiffOptions(threshold))
            change = "changed" if (diff.table()["change"] != "unchanged").any() else "unchanged"
            return _Outcome(change, diff.summary().sentence, tuple(diff.gate()), diff.changes().select(_ROW_COLUMNS))
        if after:
            return _Outcome("added", after.summary().sentence, tuple(new_errors(None, after)))
    except (WorkbenchError, OSError) as error:
        return _Outcome("changed", f"cannot be compared: {error}", (str(error),))
    return _Outcome("removed", before.summary().sentence, ("the file is lost.",)) if before else None


class FolderDiff(Diff[Folder]):
    """The main table has a row per file, paired by relative path. `rows` has what changed inside them."""

    _noun = "file"

    def __init__(self, before: Folder, after: Folder, options: DiffOptions, unused_arch: str | None = None) -> None:
        super().__init__(before, after, options)
        self._unused_arch = unused_arch
        names = sorted(before.members.keys() | after.members.keys())
        pairs = [(before.members.get(name), after.members.get(name)) for name in names]
        total = sum(member.size_bytes for pair in pairs for member in pair if member)
        outcomes = map_files(partial(_outcome, options.threshold), pairs, "Comparing files", total_bytes=total)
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

    def _warnings(self) -> Iterable[str]:
        if self._unused_arch:
            yield f"The folders hold more than libraries, so everything was compared, not only {self._unused_arch}."

    def _regressions(self) -> Iterator[str]:
        return (f"{file}: {reason}" for file, outcome in self._outcomes.items() for reason in outcome.regressions)
