"""Merges whose result belongs in a file that holds neither side: it changed on disk, or git has it in conflict."""

from dataclasses import replace
from pathlib import Path

from workbench.actions.git import GitError, Repository
from workbench.actions.loading import load, load_source
from workbench.actions.merging import merge_documents
from workbench.core.document import Document
from workbench.core.edits import Edit
from workbench.core.errors import WorkbenchError
from workbench.core.merge import Merge, MergeOptions
from workbench.core.origin import Origin
from workbench.core.pending import Pending
from workbench.core.source import Source
from workbench.core.tree import OnDisk


def rebased(document: Document, options: MergeOptions) -> Merge[Document]:
    return merge_pending(document, onto_disk(document), options)


def onto_disk(document: Document) -> Pending:
    if document.path is None:
        raise WorkbenchError(f"{document.name} did not come from a file on disk, so there is nothing to merge with.")
    base, now = load_source(Source(f"loaded:{document.name}", document.origin.data)), load(document.path)
    return Pending(base, now, now.origin, "your edits", "the file on disk")


def merge_pending(ours: Document, pending: Pending, options: MergeOptions) -> Merge[Document]:
    merge = merge_documents([ours, pending.theirs], options, pending.base, as_branches=True)
    edit = Edit(f"Merge {pending.ours_name} with {pending.theirs_name}", "")
    merge.draft = replace(merge.draft, origin=pending.target, edits=(edit,))
    return merge


def in_conflict(path: Path) -> tuple[Document, Pending] | None:
    """Our side and the rest, if git holds this file in conflict and nobody has settled it since."""
    if not (path.is_file() and any((folder / ".git").exists() for folder in path.absolute().parents)):
        return None
    repository = Repository(path.parent)
    try:
        listed = repository.run("ls-files", "--unmerged", "-z", "--", f":(literal){path.name}").split("\0")[:-1]
        blobs = {stage: blob for _, blob, stage, *_ in map(str.split, listed)}
        if not {"2", "3"} <= blobs.keys():
            return None
        names = {"1": "base", "2": "ours", "3": "theirs"}
        stored = {names[stage]: repository.blob(blob, str(path)) for stage, blob in blobs.items()}
    except GitError:
        return None
    finally:
        repository.close()
    sources, now = (
        {side: Source.of(f"{side}:{path.name}", data) for side, data in stored.items()},
        Source.read(OnDisk(path)),
    )
    if now.data != sources["ours"].data and not now.conflict_line:
        return None
    sides = {side: load_source(source) for side, source in sources.items()}
    return sides["ours"], Pending(
        sides.get("base"),
        sides["theirs"],
        Origin(now),
        "the branch you are on",
        "what git is bringing in",
        for_git=True,
    )
