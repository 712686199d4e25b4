"""The diff of two files, two lists of runs or two folders."""

from collections.abc import Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import overload

from workbench.actions.folder_diff import FolderDiff
from workbench.actions.folders import Folder
from workbench.actions.impacts import impact
from workbench.actions.loading import Loadable, load, located, runs_of
from workbench.actions.registry import compare
from workbench.actions.workloads import Log, as_workload
from workbench.core.diff import Diff, DiffOptions
from workbench.core.document import D
from workbench.core.errors import WorkbenchError
from workbench.core.named import Named
from workbench.core.units import DEFAULT_THRESHOLD


@overload
def diff(
    before: D | Sequence[D], after: D | Sequence[D], *, threshold: float = ..., labels: tuple[str, str] | None = ...
) -> Diff[D]: ...
@overload
def diff(
    before: Loadable,
    after: Loadable,
    *,
    threshold: float = ...,
    labels: tuple[str, str] | None = ...,
    workload: Log | None = ...,
) -> Diff[Named]: ...
def diff(
    before: Loadable,
    after: Loadable,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    labels: tuple[str, str] | None = None,
    workload: Log | None = None,
) -> Diff[Named]:
    """Compare by meaning. A side is a path, a document, or a list of repeated runs. Folders go file by file.

    `threshold` is the smallest change of time that matters, as a fraction. `labels` name the two sides.
    With a `workload`, the rows are its problems, and the gate judges what they get.
    """
    result = diff_sides(before, after, DiffOptions(threshold, labels))
    return result if workload is None else impact(result, as_workload(workload))


def diff_sides(before: Loadable, after: Loadable, options: DiffOptions, arch: str | None = None) -> Diff[Named]:
    """`arch` picks the GPU of a folder that holds several libraries and nothing else."""
    if folders := folder_diff(before, after, options, arch):
        return folders
    old, new = ([load(run, arch=arch) for run in runs_of(side)] for side in (before, after))
    if not (old and new):
        raise WorkbenchError("A side of the diff is an empty list. Give at least one run.")
    return compare(old[0], new[0], DiffOptions(options.threshold, options.labels, tuple(old[1:]), tuple(new[1:])))


def folder_diff(
    before: object, after: object, options: DiffOptions, arch: str | None = None, start: Path = Path()
) -> FolderDiff | None:
    """None unless both are folders, of which one is more than a built library."""
    with ExitStack() as stack:
        named = (side for side in (before, after) if isinstance(side, str | PathLike))
        places = [stack.enter_context(located(side, start)) for side in named]
        folders = [Folder(place) for place in places if place.names() is not None]
        if len(folders) < 2 or all(folder.is_one_document(arch) for folder in folders):
            return None
        unused = f"The folders hold more than libraries, so everything was compared, not only {arch}."
        return FolderDiff(folders[0], folders[1], options, [unused] if arch else [])
