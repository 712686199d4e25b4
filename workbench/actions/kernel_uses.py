"""Every problem, in many files, that runs a kernel."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

import polars as pl

from workbench.actions.folders.folder import Folder, Member
from workbench.actions.loading import PathLike, load_at, locate
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Findings, warn
from workbench.core.parallel import map_files
from workbench.core.summary import Summary
from workbench.core.tree import Tree
from workbench.core.units import count, make_printable
from workbench.documents.document import Document
from workbench.model.result import Result

_SCHEMA = pl.Schema(dict.fromkeys(("file", "problem", "label"), pl.String))
_NAMED = 10


class Uses(Result):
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
        cautions = Findings(warn("unreadable-file", f"Not searched: {cause}") for cause in self.unreadable)
        others = sum(rows is None for rows in self._found.values())
        return Summary(
            sentence, (), cautions.abridge(_NAMED), (f"Skipped {count(others, 'other file')}.",) if others else ()
        )

    def _build_table(self, name: str) -> pl.DataFrame:
        found = ((file, rows) for file, rows in self._found.items() if isinstance(rows, pl.DataFrame))
        parts = (rows.with_columns(file=pl.lit(make_printable(file))).select(_SCHEMA.names()) for file, rows in found)
        return pl.concat([_SCHEMA.to_frame(), *parts]).with_columns(id=pl.int_range(pl.len()))

    def __repr__(self) -> str:
        return make_printable(f"<Uses: {self.summary().sentence}>")


def uses(kernel: str, *sources: PathLike | Document) -> Uses:
    """List every problem that runs a kernel.

    Args:
        kernel: A part of the kernel's name, in any letter case.
        *sources: Where to look. Each is a file, a folder, `REV:folder` or a document.

    Examples:
        >>> wb.uses("cktile", "sample_configs/aiter/a8w8_blockscale_tuned_gemm_after.csv").table().height
        13
    """
    if not kernel.strip() or not sources:
        raise WorkbenchError("Give a part of a kernel's name, and at least one file or folder to search.")
    given = {str(s.path or s.name): _find_uses(kernel, s) for s in sources if isinstance(s, Document)}
    with ExitStack() as stack:
        places = [stack.enter_context(locate(source)) for source in sources if isinstance(source, str | os.PathLike)]
        members = dict(item for place in places for item in _list_members(place))
        total = sum(member.size_bytes for member in members.values())
        named = {place for place in places if place.list_names() is None}
        jobs = [(member, member.place in named) for member in members.values()]
        found = map_files(partial(_search, kernel), jobs, "Searching files", total_bytes=total)
    return Uses(kernel, {**given, **dict(zip(members, found, strict=True))})


def _list_members(place: Tree) -> Iterator[tuple[str, Member]]:
    if place.list_names() is not None:
        yield from ((str(member.place), member) for member in Folder(place).members.values())
    elif place.read_stamp():
        yield str(place), Member(place)
    else:
        raise WorkbenchError(f"{place}: there is no such file or folder. Check the path.")


def _search(kernel: str, job: tuple[Member, bool]) -> pl.DataFrame | str | None:
    """Give the matching rows, or why the file cannot be read, or None for a file that is no tuning file."""
    member, was_named = job
    try:
        document = load_at(member.place) if was_named else member.load()
        return _find_uses(kernel, document) if document else None
    except WorkbenchError as error:
        return str(error)


def _find_uses(kernel: str, document: Document) -> pl.DataFrame | None:
    if document.entries_name is None:
        return None
    named = document.list_kernel_names().filter(
        pl.col("kernel").str.to_lowercase().str.contains(kernel.lower(), literal=True)
    )
    rows = document.active_entries.drop("kernel").join(named.unique("id", keep="first"), on="id", maintain_order="left")
    pooled = named.filter(pl.col("id").is_null()).unique("kernel", maintain_order=True)
    return pl.concat(
        [
            rows.select(problem=document.spell_problems(rows), label="kernel"),
            pooled.with_columns(problem=pl.lit("any, from a pool")).select("problem", label="kernel"),
        ]
    )
