"""Merges whose result belongs in a file that holds neither side: it changed on disk, or git has it in conflict."""

from dataclasses import replace

from workbench.actions.loading import load, load_source
from workbench.actions.merging import merge_documents
from workbench.core.document import Document
from workbench.core.edits import Edit
from workbench.core.errors import WorkbenchError
from workbench.core.merge import Merge, MergeOptions
from workbench.core.pending import Pending
from workbench.core.source import Source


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
