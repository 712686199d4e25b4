"""What git runs for a tuning file: a merge by meaning, and a text whose diff shows changes by meaning."""

from typing import NamedTuple

from workbench.actions.registry import load_source
from workbench.core.errors import WorkbenchError
from workbench.core.git import merge_lines
from workbench.core.source import Source
from workbench.core.units import make_printable
from workbench.documents.document import Document
from workbench.merging.documents import list_policies, merge_documents
from workbench.merging.merge import Conflict, Merge, MergeOptions
from workbench.merging.three_way import has_same_content


class DriverResult(NamedTuple):
    """What the merge driver leaves. `stored` is the file's content, which has conflict markers unless `is_clean`."""

    stored: bytes
    is_clean: bool
    conflicts: tuple[Conflict, ...] = ()
    notes: tuple[str, ...] = ()


def merge_for_git(name: str, base: bytes, ours: bytes, theirs: bytes, policy: str = "refuse") -> DriverResult:
    """Merge three versions of a file for git.

    `base` is empty where both branches added the file. `policy` is "ours" or "theirs" where git has `-X`.
    """
    by_lines = DriverResult(*merge_lines(base, ours, theirs, favour=policy))
    try:
        own, other = (load_source(Source.from_stored(name, data)) for data in (ours, theirs))
    except WorkbenchError:
        return by_lines
    if not list_policies(own):
        return by_lines
    try:
        return _merge_by_meaning(name, base, own, other, by_lines, policy)
    except WorkbenchError as error:
        # Lines that merge cleanly can still make a file that serves neither side.
        marked = _mark_conflicts(own, own.to_bytes(), other.to_bytes()) if by_lines.is_clean else by_lines.stored
        return DriverResult(marked, is_clean=False, notes=(str(error),))


def _merge_by_meaning(
    name: str, stored: bytes, ours: Document, theirs: Document, by_lines: DriverResult, policy: str
) -> DriverResult:
    try:
        base, doubts = load_source(Source.from_stored(name, stored)) if stored else None, list[str]()
    except WorkbenchError:
        # After a criss-cross, git merges the common ancestors first, and their conflicts stay in the base.
        base, doubts = None, ["The base cannot be read, so a removed entry cannot be told from an added one."]

    def merge_with(policy: str) -> Merge[Document]:
        return merge_documents([ours, theirs], MergeOptions(policy), base, as_branches=True)

    if (merge := merge_with(policy)).unsettled or doubts:
        sides = (ours, theirs) if doubts else (merge.draft, merge_with("theirs").draft)
        return DriverResult(
            _mark_conflicts(ours, *(side.to_bytes() for side in sides)), False, tuple(merge.unsettled), (*doubts,)
        )
    if (refusal := merge.document.save_refusal()) and not ours.save_refusal():
        raise refusal
    if by_lines.is_clean and _has_same_meaning(Source.from_stored(name, by_lines.stored), merge.document):
        # It also has their rows where they put them.
        return by_lines
    return DriverResult(ours.origin.saved.compress_alike(merge.document.to_bytes()), is_clean=True, notes=merge.notes)


def _has_same_meaning(source: Source, merged: Document) -> bool:
    try:
        document = load_source(source)
        if document.kind != merged.kind or not has_same_content(merged, document):
            return False
    except WorkbenchError:
        return False
    known = {finding.code for finding in merged.findings}
    return merged.list_leftovers(merged) == document.list_leftovers(merged) and known >= {
        finding.code for finding in document.findings
    }


def _mark_conflicts(like: Document, ours: bytes, theirs: bytes) -> bytes:
    """Put markers wherever the two differ, so that neither a library nor `workbench check` takes it for settled."""
    text, is_clean = merge_lines(b"", ours, theirs)
    if is_clean or b"<<<<<<<" not in text:
        text = b"<<<<<<< ours\n%s\n=======\n%s\n>>>>>>> theirs\n" % (ours, theirs)
    return like.origin.saved.compress_alike(text)


def write_stable_text(name: str, stored: bytes) -> bytes:
    """Write a line per problem, in an order that renumbering does not change. Any other file stays as it is."""
    try:
        document = load_source(Source.from_stored(name, stored))
        if document.entries_name is None or (document.read_only and document.active_entries.is_empty()):
            return stored
        lines = [document.title, *(f"{field}: {value}" for field, value in sorted(document.header.items()))]
        lines += (f"error {finding.code}: {finding.subject}" for finding in document.errors)
        lines += document.list_stable_lines()
    except WorkbenchError:
        return stored
    return "".join(f"{make_printable(line)}\n" for line in lines).encode()
