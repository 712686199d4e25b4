"""The merge of any format whose choices can be merged."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import overload

from workbench.actions.loading import Openable, load
from workbench.actions.many_way import merge_many
from workbench.actions.registry import FORMATS, common_format
from workbench.actions.settling import Settler
from workbench.actions.three_way import merge_three
from workbench.core.choices import MergeableChoices
from workbench.core.document import D, Document, as_one_edit
from workbench.core.edits import Edit, arguments
from workbench.core.errors import WorkbenchError
from workbench.core.merge import Merge, MergeOptions, Side
from workbench.core.parallel import collector_paused
from workbench.core.units import DEFAULT_THRESHOLD

_Decisions = Mapping[str, Side] | None


@overload
def merge(
    ours: D,
    theirs: Openable,
    *more: Openable,
    base: Openable | None = ...,
    policy: str = ...,
    choices: _Decisions = ...,
    threshold: float = ...,
) -> Merge[D]: ...
@overload
def merge(
    ours: Openable,
    theirs: Openable,
    *more: Openable,
    base: Openable | None = ...,
    policy: str = ...,
    choices: _Decisions = ...,
    threshold: float = ...,
) -> Merge[Document]: ...
def merge(
    ours: Openable,
    theirs: Openable,
    *more: Openable,
    base: Openable | None = None,
    policy: str = "refuse",
    choices: _Decisions = None,
    threshold: float = DEFAULT_THRESHOLD,
) -> Merge[Document]:
    """Bring the entries of the others into `ours`. With their common `base`, bring in what `theirs` changed.

    Where the sides disagree on a problem, `choices` decides by problem, and otherwise `policy`: "ours",
    "theirs", "faster" (where there are timings), "majority" (a tie goes to the faster) or "refuse",
    which leaves the conflict unsettled.
    """
    documents = [load(source) for source in (ours, theirs, *more)]
    return merge_documents(
        documents, MergeOptions(policy, dict(choices or {}), threshold), None if base is None else load(base)
    )


def policies(document: Document) -> tuple[str, ...]:
    """None for a kind that cannot be merged."""
    choices = FORMATS[document.kind].choices
    if choices is None or not issubclass(choices, MergeableChoices) or document.read_only:
        return ()
    return ("refuse", *(["faster"] if choices.measure else []), "majority", "ours", "theirs")


@collector_paused()
def merge_documents(
    documents: Sequence[Document], options: MergeOptions, base: Document | None = None, *, as_branches: bool = False
) -> Merge[Document]:
    """With `as_branches` and no base, both sides made the file, so all that is in either is work to keep."""
    start, *others = documents
    choices = common_format([*documents, *filter(None, [base])], "merged").choices
    if choices is None or not issubclass(choices, MergeableChoices) or start.read_only:
        raise WorkbenchError(f"{start.name} is a {start.title}, which cannot be merged.")
    if options.policy not in (known := policies(start)):
        raise WorkbenchError(
            f"A {start.title} has no merge policy {options.policy!r}. Choose from: {', '.join(known)}."
        )
    if base and others[1:]:
        raise WorkbenchError("A merge with a base takes two sides. Merge the others one after another.")
    settler = Settler(options)
    if base or as_branches:
        draft = merge_three(choices, base, start, others[0], settler)
    else:
        draft = merge_many(choices, documents, settler)
    notes = tuple(settler.closing_notes(choices.measure))
    merged = replace(as_one_edit(start, draft, _edit(others, options, base)), origin=start.origin.fork())
    return Merge(merged, settler.conflicts, notes, {"sides": settler.sides(), "files": settler.files()})


def _edit(others: list[Document], options: MergeOptions, base: Document | None) -> Edit:
    keywords: dict[str, object] = {"policy": options.policy} | ({"base": base} if base else {})
    if options.choices:
        keywords["choices"] = options.choices
    if options.threshold != DEFAULT_THRESHOLD:
        keywords["threshold"] = options.threshold
    names = ", ".join(other.name for other in others)
    return Edit(f"Merge {names}", f"wb.merge(doc, {arguments(*others, **keywords)}).document")
