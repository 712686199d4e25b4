"""Merging documents of any format: the checks that come first, and the record of the merge as one edit."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.core.edits import Edit, write_arguments
from workbench.core.errors import WorkbenchError
from workbench.core.parallel import pause_collector
from workbench.core.units import DEFAULT_THRESHOLD
from workbench.merging.conflicts import ConflictSettler
from workbench.merging.many_way import merge_many
from workbench.merging.merge import Merge, MergeOptions
from workbench.merging.three_way import merge_three
from workbench.model.patching import P, Patchable
from workbench.model.stored_file import refuse_mixed_kinds


def list_policies(document: Patchable) -> tuple[str, ...]:
    """List the policies that can settle this document's conflicts. A kind that cannot be merged has none."""
    if document.read_only:
        return ()
    return ("refuse", *(["faster"] if document.measure else []), "majority", "ours", "theirs")


@pause_collector()
def merge_documents(
    documents: Sequence[P], options: MergeOptions, base: P | None = None, *, as_branches: bool = False
) -> Merge[P]:
    """Merge the others into the first. With `as_branches` and no base, all that is in either side is work to keep."""
    start, *others = documents
    refuse_mixed_kinds([*documents, *filter(None, [base])], "merged")
    for document in documents:
        if document.read_only:
            raise WorkbenchError(f"{document.name} is a {document.title}, which cannot be merged.")
    if options.policy not in (known := list_policies(start)):
        raise WorkbenchError(
            f"A {start.title} has no merge policy {options.policy!r}. Choose from: {', '.join(known)}."
        )
    if base and others[1:]:
        raise WorkbenchError("A merge with a base takes two sides. Merge the others one after another.")
    settler = ConflictSettler(options)
    draft = merge_three(base, start, others[0], settler) if base or as_branches else merge_many(documents, settler)
    notes = tuple(settler.list_closing_notes(start.measure))
    merged = replace(start.record_edit(draft, _record_merge(others, options, base)), origin=start.origin.fork())
    return Merge(
        merged, settler.conflicts, notes, {"sides": settler.tabulate_sides(), "files": settler.tabulate_files()}
    )


def _record_merge(others: Sequence[Patchable], options: MergeOptions, base: Patchable | None) -> Edit:
    keywords: dict[str, object] = {"policy": options.policy} | ({"base": base} if base else {})
    if options.choices:
        keywords["choices"] = options.choices
    if options.threshold != DEFAULT_THRESHOLD:
        keywords["threshold"] = options.threshold
    names = ", ".join(other.name for other in others)
    return Edit(f"Merge {names}", f"wb.merge(doc, {write_arguments(*others, **keywords)}).document")
