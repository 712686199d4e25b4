"""Every problem, in many files, that runs a kernel."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

import polars as pl

from workbench.actions.folders import Folder, Member
from workbench.actions.loading import PathLike, load_at, located
from workbench.actions.registry import choices_of
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.parallel import map_files
from workbench.core.summary import Summary
from workbench.core.tabular import Tabular
from workbench.core.tree import Tree
from workbench.core.units import count, printable

_SCHEMA = pl.Schema(dict.fromkeys(("file", "problem", "label"), pl.String))
_NAMED = 10


class Uses(Tabular):
    """A row per file and problem. `label` is the name that has the text."""

    def __init__(self, kernel: str, found: dict[str, pl.DataFrame | str | None]) -> None:
        self._kernel, self._found = kernel, found

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("uses",)

    @property
    def unreadable(self) -> list[str]:
        """Why each of the files that could not be searched could not."""
        return [cause for cause in self._found.values() if isinstance(cause, str)]

    def summary(self) -> Summary:
        table, searched = self.table(), sum(isinstance(rows, pl.DataFrame) for rows in self._found.values())
        sentence = (
            f"{self._kernel!r} runs {count(table.height, 'problem')}, "
            f"in {table['file'].n_unique():,} of {count(searched, 'tuning file')}."
        )
        warnings = [f"Not searched: {cause}" for cause in self.unreadable[:_NAMED]]
        warnings += [f"And {len(self.unreadable) - _NAMED:,} more."] if self.unreadable[_NAMED:] else []
        others = sum(rows is None for rows in self._found.values())
        return Summary(sentence, (), tuple(warnings), (f"Skipped {count(others, 'other file')}.",) if others else ())

    def _build_table(self, name: str) -> pl.DataFrame:
        found = ((file, rows) for file, rows in self._found.items() if isinstance(rows, pl.DataFrame))
        parts = (rows.with_columns(file=pl.lit(printable(file))).select(_SCHEMA.names()) for file, rows in found)
        return pl.concat([_SCHEMA.to_frame(), *parts]).with_columns(id=pl.int_range(pl.len()))

    def __repr__(self) -> str:
        return printable(f"<Uses: {self.summary().sentence}>")


def uses(kernel: str, *sources: PathLike | Document) -> Uses:
    """Every problem that runs a kernel whose name contains this text, in any letter case.

    A source is a file, a folder, `REV:folder` or a document.
    """
    if not kernel.strip() or not sources:
        raise WorkbenchError("Give a part of a kernel's name, and at least one file or folder to search.")
    given = {str(s.path or s.name): _running(kernel, s) for s in sources if isinstance(s, Document)}
    with ExitStack() as stack:
        places = [stack.enter_context(located(source)) for source in sources if isinstance(source, str | os.PathLike)]
        members = dict(item for place in places for item in _members(place))
        total = sum(member.size_bytes for member in members.values())
        named = {place for place in places if place.names() is None}
        jobs = [(member, member.place in named) for member in members.values()]
        found = map_files(partial(_search, kernel), jobs, "Searching files", total_bytes=total)
    return Uses(kernel, {**given, **dict(zip(members, found, strict=True))})


def _members(place: Tree) -> Iterator[tuple[str, Member]]:
    if place.names() is not None:
        yield from ((str(member.place), member) for member in Folder(place).members.values())
    elif place.stamp():
        yield str(place), Member(place)
    else:
        raise WorkbenchError(f"{place}: there is no such file or folder. Check the path.")


def _search(kernel: str, job: tuple[Member, bool]) -> pl.DataFrame | str | None:
    """The rows, why the file cannot be read, or None for another file. One that was named must be a tuning file."""
    member, was_named = job
    try:
        document = load_at(member.place) if was_named else member.load()
        return _running(kernel, document) if document else None
    except WorkbenchError as error:
        return str(error)


def _running(kernel: str, document: Document) -> pl.DataFrame | None:
    if (choices := choices_of(document)) is None:
        return None
    named = choices.kernels().filter(pl.col("kernel").str.to_lowercase().str.contains(kernel.lower(), literal=True))
    rows = choices.in_force.drop("label").join(named.unique("id", keep="first"), on="id", maintain_order="left")
    pooled = named.filter(pl.col("id").is_null()).unique("kernel", maintain_order=True)
    return pl.concat(
        [
            rows.select(problem=choices.problem(rows), label="kernel"),
            pooled.with_columns(problem=pl.lit("any, from a pool")).select("problem", label="kernel"),
        ]
    )
