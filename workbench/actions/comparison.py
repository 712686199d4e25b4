"""The diff of two files, two lists of runs or two folders."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import overload

from workbench.actions.folders.folder import Folder
from workbench.actions.folders.folder_diff import FolderDiff
from workbench.actions.loading import Loadable, list_runs, load, locate
from workbench.actions.workload_impact import measure_impact
from workbench.actions.workloads import Log, to_workload
from workbench.core.errors import WorkbenchError
from workbench.core.units import DEFAULT_THRESHOLD
from workbench.documents.document import D
from workbench.model.diff import Diff, DiffOptions
from workbench.model.named import Named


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
    """Compare two tuning files, or two folders of them, by what their library will do.

    Args:
        before: A path, `REV:path` in git, a document, a folder, or a list of repeated runs.
        after: The later side, in any of those forms.
        threshold: The smallest change of time that matters, as a fraction.
        labels: What to call the two sides.
        workload: A log or a list of problems. The rows are then its problems, and the gate judges what they get.

    Examples:
        >>> stem = "sample_configs/aiter/a8w8_blockscale_tuned_gemm"
        >>> diff = wb.diff(f"{stem}_before.csv", f"{stem}_after.csv")
        >>> diff.changes().filter(verdict="faster").select("M", "what_changed").rows()
        [(256, 'tile_m 16 → 128'), (64, 'splitK 0 → 2')]
        >>> diff.gate_outcome()
        'failed'
    """
    result = diff_sides(before, after, DiffOptions(threshold, labels))
    return result if workload is None else measure_impact(result, to_workload(workload))


def diff_sides(before: Loadable, after: Loadable, options: DiffOptions, arch: str | None = None) -> Diff[Named]:
    """Compare two sides. `arch` picks the GPU of a folder that holds several libraries and nothing else."""
    if folders := diff_folders(before, after, options, arch):
        return folders
    old, new = ([load(run, arch=arch) for run in list_runs(side)] for side in (before, after))
    if not (old and new):
        raise WorkbenchError("A side of the diff is an empty list. Give at least one run.")
    return old[0].compare(new[0], DiffOptions(options.threshold, options.labels, tuple(old[1:]), tuple(new[1:])))


def diff_folders(
    before: object, after: object, options: DiffOptions, arch: str | None = None, start: Path = Path()
) -> FolderDiff | None:
    """Compare two folders, or give None unless both are folders and one is more than a built library."""
    with ExitStack() as stack:
        named = (side for side in (before, after) if isinstance(side, str | PathLike))
        places = [stack.enter_context(locate(side, start)) for side in named]
        folders = [Folder(place) for place in places if place.list_names() is not None]
        if len(folders) < 2 or all(folder.is_one_document(arch) for folder in folders):
            return None
        unused = f"The folders hold more than libraries, so everything was compared, not only {arch}."
        return FolderDiff(folders[0], folders[1], options, [unused] if arch else [])
