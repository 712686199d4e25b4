"""What git runs for a tuning file: a merge by meaning, and a text whose diff shows changes by meaning."""

from typing import NamedTuple

from workbench.actions.git import merge_lines
from workbench.actions.loading import load_source
from workbench.actions.merging import merge_documents, policies
from workbench.actions.registry import choices_of
from workbench.actions.three_way import holds_the_same
from workbench.core.choices import MergeableChoices
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.merge import Conflict, Merge, MergeOptions
from workbench.core.source import Source
from workbench.core.units import printable


class Driven(NamedTuple):
    """`stored` is what the file is to hold. Unless `is_clean`, it has conflict markers."""

    stored: bytes
    is_clean: bool
    conflicts: tuple[Conflict, ...] = ()
    notes: tuple[str, ...] = ()


def drive(name: str, base: bytes, ours: bytes, theirs: bytes, policy: str = "refuse") -> Driven:
    """`base` is empty where both branches added the file. `policy` is "ours" or "theirs" where git has `-X`."""
    by_lines = Driven(*merge_lines(base, ours, theirs, favour=policy))
    try:
        own, other = (load_source(Source.of(name, data)) for data in (ours, theirs))
    except WorkbenchError:
        return by_lines
    if not policies(own):
        return by_lines
    try:
        return _by_meaning(name, base, own, other, by_lines, policy)
    except WorkbenchError as error:
        # Lines that merge cleanly can still make a file that serves neither side.
        marked = _marked(own, own.to_bytes(), other.to_bytes()) if by_lines.is_clean else by_lines.stored
        return Driven(marked, is_clean=False, notes=(str(error),))


def _by_meaning(name: str, stored: bytes, ours: Document, theirs: Document, by_lines: Driven, policy: str) -> Driven:
    try:
        base, doubts = load_source(Source.of(name, stored)) if stored else None, list[str]()
    except WorkbenchError:
        # After a criss-cross, git merges the common ancestors first, and their conflicts stay in the base.
        base, doubts = None, ["The base cannot be read, so a removed entry cannot be told from an added one."]

    def merged(policy: str) -> Merge[Document]:
        return merge_documents([ours, theirs], MergeOptions(policy), base, as_branches=True)

    if (merge := merged(policy)).unsettled or doubts:
        sides = (ours, theirs) if doubts else (merge.draft, merged("theirs").draft)
        return Driven(_marked(ours, *(side.to_bytes() for side in sides)), False, tuple(merge.unsettled), (*doubts,))
    if (refusal := merge.document.save_refusal()) and not ours.save_refusal():
        raise refusal
    if by_lines.is_clean and _says_the_same(Source.of(name, by_lines.stored), merge.document):
        # It also has their rows where they put them.
        return by_lines
    return Driven(ours.origin.saved.stored_alike(merge.document.to_bytes()), is_clean=True, notes=merge.notes)


def _says_the_same(source: Source, merged: Document) -> bool:
    try:
        document = load_source(source)
        one, other = choices_of(merged), choices_of(document)
        if not (isinstance(one, MergeableChoices) and isinstance(other, type(one)) and holds_the_same(one, other)):
            return False
    except WorkbenchError:
        return False
    known = {finding.code for finding in merged.findings}
    return one.leftovers(one) == other.leftovers(one) and known >= {finding.code for finding in document.findings}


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
