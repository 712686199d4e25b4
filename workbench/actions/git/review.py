"""A commit, a range or the uncommitted changes, reviewed by meaning."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import overload

from workbench.actions.folders.file_changes import FileChange
from workbench.actions.folders.folder import Folder, Member
from workbench.actions.folders.folder_diff import FolderDiff
from workbench.actions.git.revisions import Checkout, Revisions
from workbench.actions.workload_impact import measure_impact
from workbench.actions.workloads import Log, to_workload
from workbench.core.git import InGit
from workbench.core.tree import OnDisk
from workbench.core.units import DEFAULT_THRESHOLD, count, make_printable
from workbench.model.diff import DiffOptions
from workbench.workloads.impact import Impact

PathLike = str | os.PathLike[str]
_Paths = PathLike | Iterable[PathLike] | None


class Review(FolderDiff):
    """The diff of two trees, of which only the files that the change touches are read."""

    is_partial = True

    def __init__(self, folder: Path, revisions: str | None, paths: Sequence[str], threshold: float) -> None:
        self._question = folder, revisions, paths
        with closing(Checkout(folder)) as checkout:
            self._span = span = checkout.resolve_span(revisions, paths)
            self._version = _read_version(span)
            before, after = (Folder(tree, str(tree).removesuffix(":")) for tree in (span.before, span.after))
            super().__init__(before, after, DiffOptions(threshold))

    def refresh(self) -> Review:
        """Review again if a branch has moved or an uncommitted file has changed."""
        folder, revisions, paths = self._question
        with closing(Checkout(folder)) as checkout:
            is_current = _read_version(checkout.resolve_span(revisions, paths)) == self._version
        return self if is_current else Review(folder, revisions, paths, self.options.threshold)

    def close(self) -> None:
        """End the git process that reading its files has started again."""
        if isinstance(self._span.before, InGit):
            self._span.before.repository.close()

    @property
    def title(self) -> str:
        return f"Review of {self._span.title}"

    def _list_members(self) -> tuple[Mapping[str, Member], Mapping[str, Member]]:
        old, new = (side.find_members(self._span.paths) for side in (self.before, self.after))
        # A shard that came or went touches its library on the other side too.
        masters = [
            posixpath.join(posixpath.dirname(name), m.place.name) for name, m in (*old.items(), *new.items()) if m.parts
        ]
        old, new = self.before.find_members(masters) | old, self.after.find_members(masters) | new
        return old, new

    def _select_changes(self, outcomes: list[FileChange]) -> list[FileChange]:
        """Drop the files whose mode or date alone has changed, which git lists too."""
        return [outcome for outcome in outcomes if not outcome.is_identical]

    def _describe_extent(self) -> str:
        return count(self.table().height, "tuning file")

    def __repr__(self) -> str:
        return make_printable(f"<{self.title}: {self.summary().sentence}>")


def _read_version(span: Revisions) -> list[object]:
    trees = (span.before, span.after)
    roots = [tree.root for tree in trees if isinstance(tree, InGit)]
    return [*roots, *((path, (tree / path).read_stamp()) for tree in trees if tree.path for path in span.paths)]


@overload
def review(
    revisions: str | None = ...,
    repo: PathLike = ...,
    paths: _Paths = ...,
    *,
    threshold: float = ...,
    workload: None = ...,
) -> Review: ...
@overload
def review(
    revisions: str | None = ..., repo: PathLike = ..., paths: _Paths = ..., *, threshold: float = ..., workload: Log
) -> Impact: ...
def review(
    revisions: str | None = None,
    repo: PathLike = ".",
    paths: _Paths = None,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    workload: Log | None = None,
) -> Review | Impact:
    """Compare the tuning files of a commit or a branch by meaning.

    Args:
        revisions: One commit, which is held against its first parent; `A..B`; `A...B`; or None for the uncommitted
            changes.
        repo: Any folder of the repository.
        paths: The files or folders to limit the review to.
        threshold: The smallest change of time that matters, as a fraction.
        workload: A log or a list of problems. The answer and the gate are then about what its problems get.

    Examples:
        >>> _ = wb.load("sample_configs/hipdnn/wildcards.json").set_engine(0, "MIOPEN_ENGINE").save()
        >>> wb.review(paths=["sample_configs"]).table().select("file", "changed").rows()
        [('sample_configs/hipdnn/wildcards.json', 1)]
    """
    limits = [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())
    result = Review(OnDisk.from_typed(repo).path.absolute(), revisions, [os.fspath(path) for path in limits], threshold)
    try:
        return result if workload is None else measure_impact(result, to_workload(workload))
    finally:
        result.close()
