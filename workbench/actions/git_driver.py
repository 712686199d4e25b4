"""What git runs for a tuning file: a merge by meaning, and a text whose diff shows changes by meaning."""

from typing import NamedTuple

import polars as pl

from workbench.actions.git import merge_lines
from workbench.actions.loading import load_source
from workbench.actions.merging import merge_documents, policies
from workbench.actions.registry import choices_of, compare
from workbench.core.diff import DiffOptions
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.merge import Conflict, MergeOptions
from workbench.core.source import Source
from workbench.core.units import printable


class Driven(NamedTuple):
    """`stored` is what the file is to hold. Unless `is_clean`, it has conflict markers."""

    stored: bytes
    is_clean: bool
    conflicts: tuple[Conflict, ...] = ()
    notes: tuple[str, ...] = ()


def drive(name: str, base: bytes, ours: bytes, theirs: bytes) -> Driven:
    """`base` is empty where both branches added the file."""
    by_lines = Driven(*merge_lines(base, ours, theirs))
    try:
        was, own, other = (load_source(Source.of(name, data)) if data else None for data in (base, ours, theirs))
    except WorkbenchError:
        return by_lines
    if not (own and other and policies(own)):
        return by_lines
    try:
        return _by_meaning(name, was, own, other, by_lines)
    except WorkbenchError as error:
        # Lines that merge cleanly can still make a file that serves neither side.
        marked = _marked(own, own.to_bytes(), other.to_bytes()) if by_lines.is_clean else by_lines.stored
        return Driven(marked, is_clean=False, notes=(str(error),))


def _by_meaning(name: str, base: Document | None, ours: Document, theirs: Document, by_lines: Driven) -> Driven:
    merge = merge_documents([ours, theirs], MergeOptions(), base)
    if merge.unsettled:
        other = merge_documents([ours, theirs], MergeOptions("theirs"), base).draft
        return Driven(_marked(ours, merge.draft.to_bytes(), other.to_bytes()), False, tuple(merge.unsettled))
    if (refusal := merge.document.save_refusal()) and not ours.save_refusal():
        raise refusal
    if by_lines.is_clean and _says_the_same(Source.of(name, by_lines.stored), merge.document):
        # It also has their comments, and their rows where they put them.
        return by_lines
    return Driven(ours.origin.saved.stored_alike(merge.document.to_bytes()), is_clean=True, notes=merge.notes)


def _says_the_same(source: Source, merged: Document) -> bool:
    try:
        document = load_source(source)
        rows = compare(merged, document, DiffOptions()).table()
    except WorkbenchError:
        return False
    retimed = (
        pl.col(f"before_{unit}").ne_missing(pl.col(f"after_{unit}"))
        for unit in ("ms", "perf")
        if f"after_{unit}" in rows
    )
    same = rows.filter(pl.any_horizontal(pl.col("change") != "unchanged", *retimed)).is_empty()
    known = {finding.code for finding in merged.findings}
    return same and document.table().height == merged.table().height and known >= {f.code for f in document.findings}


def _marked(like: Document, ours: bytes, theirs: bytes) -> bytes:
    """With markers wherever the two differ, so that neither a library nor `workbench check` takes it for settled."""
    text, is_clean = merge_lines(b"", ours, theirs)
    if is_clean or b"<<<<<<<" not in text:
        text = b"<<<<<<< ours\n%s\n=======\n%s\n>>>>>>> theirs\n" % (ours, theirs)
    return like.origin.saved.stored_alike(text)


def as_text(name: str, stored: bytes) -> bytes:
    """A line per problem, in an order that renumbering does not change. Any other file stays as it is."""
    try:
        document = load_source(Source.of(name, stored))
        if (choices := choices_of(document)) is None or (document.read_only and not choices.named.height):
            return stored
        lines = [document.title, *(f"{field}: {value}" for field, value in sorted(choices.header.items()))]
        lines += (f"error {finding.code}: {finding.subject}" for finding in document.errors)
        lines += choices.lines()
    except WorkbenchError:
        return stored
    return "".join(f"{printable(line)}\n" for line in lines).encode()
