"""Diff and merge, for any format."""

from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from workbench.actions.folders import Folder, FolderDiff
from workbench.actions.loading import Openable, load, runs_of
from workbench.actions.registry import format_of
from workbench.core.diff import DEFAULT_THRESHOLD, Diff, DiffOptions
from workbench.core.document import Document, as_one_edit, origin_of, with_origin
from workbench.core.edits import Edit, arguments
from workbench.core.errors import UnknownFormat, WorkbenchError
from workbench.core.format import Format
from workbench.core.merge import Conflict, Merge, MergeOptions, Side, draft_of
from workbench.core.parallel import collector_paused


def diff(
    before: Openable | Sequence[Openable],
    after: Openable | Sequence[Openable],
    *,
    threshold: float = DEFAULT_THRESHOLD,
    labels: tuple[str, str] | None = None,
) -> Diff[Any]:
    """Compare by meaning. A side is a path, a document, or a list of repeated runs. Folders go file by file.

    `threshold` is the smallest change of time that matters, as a fraction. `labels` name the two sides.
    """
    try:
        old, new = _runs(before), _runs(after)
    except UnknownFormat:
        folders = [Path(side) for side in (before, after) if isinstance(side, str | PathLike) and Path(side).is_dir()]
        if len(folders) < 2:
            raise
        options = DiffOptions(threshold, labels)
        return FolderDiff(Folder.at(folders[0]), Folder.at(folders[1]), options, partial(diff, threshold=threshold))
    options = DiffOptions(threshold, labels, tuple(old[1:]), tuple(new[1:]))
    return _common_format([*old, *new], "compared").diff(old[0], new[0], options)


def merge(
    ours: Openable,
    theirs: Openable,
    *more: Openable,
    policy: str = "refuse",
    choices: Mapping[str, Side] | None = None,
    threshold: float = DEFAULT_THRESHOLD,
) -> Merge[Any]:
    """Bring the entries of the others into `ours`, one file after another.

    Where both have a problem and disagree, `choices` decides by problem, and otherwise `policy`: "ours",
    "theirs", "faster" (where there are timings) or "refuse", which leaves the conflict unsettled.
    """
    start, *others = documents = [load(source) for source in (ours, theirs, *more)]
    format_ = _common_format(documents, "merged")
    if format_.merge is None:
        raise WorkbenchError(f"{start.name} is a {start.title}, which cannot be merged.")
    if policy not in format_.merge_policies:
        known = ", ".join(format_.merge_policies)
        raise WorkbenchError(f"A {start.title} has no merge policy {policy!r}. Choose from: {known}.")
    options = MergeOptions(policy, dict(choices or {}), threshold)
    if not set(options.choices.values()) <= {"ours", "theirs"}:
        raise WorkbenchError("Each of the choices must be 'ours' or 'theirs'.")

    draft = start
    conflicts: list[Conflict] = []
    notes: list[str] = []
    for other in others:
        with collector_paused():
            step = format_.merge(draft, other, options)
        draft = draft_of(step)
        conflicts += step.conflicts
        notes += step.notes
    if unknown := options.choices.keys() - {conflict.problem for conflict in conflicts}:
        raise WorkbenchError(f"There is no conflict on {min(unknown)!r}. Use a problem from .conflicts.")
    merged = as_one_edit(start, draft, _merge_edit(others, options))
    return Merge(with_origin(merged, origin_of(start).fork()), conflicts, tuple(notes))


def _merge_edit(others: list[Document], options: MergeOptions) -> Edit:
    keywords: dict[str, object] = {"policy": options.policy}
    if options.choices:
        keywords["choices"] = options.choices
    if options.threshold != DEFAULT_THRESHOLD:
        keywords["threshold"] = options.threshold
    names = ", ".join(other.name for other in others)
    return Edit(f"Merge {names}", f"wb.merge(doc, {arguments(*others, **keywords)}).document")


def _runs(side: Openable | Sequence[Openable]) -> list[Document]:
    if not (runs := runs_of(side)):
        raise WorkbenchError("A side of the diff is an empty list. Give at least one run.")
    return [load(run) for run in runs]


def _common_format(documents: list[Document], verb: str) -> Format:
    first = documents[0]
    for other in documents:
        if other.kind != first.kind:
            raise WorkbenchError(
                f"{first.name} is a {first.title} and {other.name} is a {other.title}. "
                f"Only files of one kind can be {verb}."
            )
    return format_of(first.kind)
