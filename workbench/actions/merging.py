"""The merge of any format whose entries can be edited."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

from collections.abc import Mapping
from typing import overload

from workbench.actions.loading import Openable, load
from workbench.core.units import DEFAULT_THRESHOLD
from workbench.documents.document import D, Document
from workbench.merging.documents import merge_documents
from workbench.merging.merge import Merge, MergeOptions, Side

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
    """Bring the entries of other files into ours, problem by problem.

    Args:
        ours: The file to merge into, as a path or a document.
        theirs: The file to take entries from.
        *more: Further files to take entries from.
        base: The version that two sides started from. With it, whatever `theirs` changed is brought in.
        policy: What settles a conflict: "ours", "theirs", "faster" where there are timings, "majority" with ties going
            to the faster, or "refuse", which leaves it unsettled.
        choices: "ours" or "theirs" for single conflicts, by problem. These come before the policy.
        threshold: The smallest gain of time that counts as faster, as a fraction.

    Examples:
        >>> merged = wb.merge("sample_configs/fleet/results0.csv", "sample_configs/fleet/results1.csv", policy="faster")
        >>> merged.unsettled
        []
        >>> merged.document.save("merged.csv").name
        'merged.csv'
    """
    documents = [load(source) for source in (ours, theirs, *more)]
    return merge_documents(
        documents, MergeOptions(policy, dict(choices or {}), threshold), None if base is None else load(base)
    )
