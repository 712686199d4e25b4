"""Merges whose result belongs in a file that holds neither side: it changed on disk, or git has it in conflict."""

from dataclasses import replace

from workbench.core.edits import Edit
from workbench.core.errors import WorkbenchError
from workbench.core.source import Source
from workbench.merging.documents import merge_documents
from workbench.merging.merge import Merge, MergeOptions
from workbench.merging.pending_merge import PendingMerge
from workbench.model.patching import P


def read_disk_version(document: P) -> PendingMerge[P]:
    """Set up the merge of a document's edits with what its file holds now."""
    if document.path is None:
        raise WorkbenchError(f"{document.name} did not come from a file on disk, so there is nothing to merge with.")
    base = document.reread(Source(f"loaded:{document.path}", document.origin.data))
    now = document.reload(document.path)
    return PendingMerge(base, now, now.origin, "your edits", "the file on disk")


def merge_pending(ours: P, pending: PendingMerge[P], options: MergeOptions) -> Merge[P]:
    merge = merge_documents([ours, pending.theirs], options, pending.base, as_branches=True)
    edit = Edit(f"Merge {pending.ours_name} with {pending.theirs_name}", "")
    merge.draft = replace(merge.draft, origin=pending.target, edits=(edit,))
    return merge
