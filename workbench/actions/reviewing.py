"""A commit, a range or the uncommitted changes, reviewed by meaning."""

import os
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import overload

from workbench.actions.folder_diff import FolderDiff
from workbench.actions.folders import Folder, Member
from workbench.actions.git import InGit
from workbench.actions.impacts import impact
from workbench.actions.outcomes import Outcome
from workbench.actions.revisions import Checkout, Span
from workbench.actions.workloads import Log, as_workload
from workbench.core.diff import DiffOptions
from workbench.core.tree import OnDisk
from workbench.core.units import DEFAULT_THRESHOLD, count, printable
from workbench.stats.impact import Impact

PathLike = str | os.PathLike[str]
_Paths = PathLike | Iterable[PathLike] | None


class Review(FolderDiff):
    """The diff of two trees, of which only the files that the change touches are read."""

    is_partial = True
    _internal = ("close",)

    def __init__(self, folder: Path, revisions: str | None, paths: Sequence[str], threshold: float) -> None:
        self._question = folder, revisions, paths
        with closing(Checkout(folder)) as checkout:
            self._span = span = checkout.span(revisions, paths)
            self._version = _version_of(span)
            before, after = (Folder(tree, str(tree).removesuffix(":")) for tree in (span.before, span.after))
            super().__init__(before, after, DiffOptions(threshold))

    def refreshed(self) -> "Review":
        """A branch can move, and the uncommitted changes are whatever is on disk."""
        folder, revisions, paths = self._question
        with closing(Checkout(folder)) as checkout:
            is_current = _version_of(checkout.span(revisions, paths)) == self._version
        return self if is_current else Review(folder, revisions, paths, self.options.threshold)

    def close(self) -> None:
        """End the git process that reading its files has started again."""
        if isinstance(self._span.before, InGit):
            self._span.before.repository.close()

    @property
    def title(self) -> str:
        return f"Review of {self._span.title}"

    def _members(self) -> tuple[Mapping[str, Member], Mapping[str, Member]]:
        old, new = (side.touched(self._span.paths) for side in (self.before, self.after))
        # A shard that came or went touches its library on the other side too.
        masters = [
            posixpath.join(posixpath.dirname(name), m.place.name) for name, m in (*old.items(), *new.items()) if m.parts
        ]
        old, new = self.before.touched(masters) | old, self.after.touched(masters) | new
        return old, new

    def _kept(self, outcomes: list[Outcome]) -> list[Outcome]:
        """git also lists a file whose mode or date alone has changed."""
        return [outcome for outcome in outcomes if outcome.words != "identical"]

    def _extent(self) -> str:
        return count(self.table().height, "tuning file")

    def __repr__(self) -> str:
        return printable(f"<{self.title}: {self.summary().sentence}>")


def _version_of(span: Span) -> list[object]:
    trees = (span.before, span.after)
    roots = [tree.root for tree in trees if isinstance(tree, InGit)]
    return [*roots, *((path, (tree / path).stamp()) for tree in trees if tree.path for path in span.paths)]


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
    """Review one commit (against its first parent), `A..B`, `A...B`, or with None the uncommitted changes.

    `repo` is any folder of the repository, and `paths` limit the review to these files or folders.
    With a `workload`, the answer and the gate are about what its problems get.
    """
    limits = [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())
    result = Review(OnDisk.at(repo).path.absolute(), revisions, [os.fspath(path) for path in limits], threshold)
    try:
        return result if workload is None else impact(result, as_workload(workload))
    finally:
        result.close()
