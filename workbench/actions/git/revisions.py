"""What a commit, a range or the working tree changes, as two trees and the paths that differ."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.git import GitError, InGit, Repository
from workbench.core.tree import OnDisk, Tree

_RANGE = re.compile(r"(.*?)(\.\.\.?)(.*)", re.DOTALL)
_PLAIN = ("-z", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all")
_DEEPEN = "A shallow clone needs more history: git fetch --deepen=50, or --unshallow."


class Revisions(NamedTuple):
    """The two sides of a review. `paths` are from the repository's top, as are the two trees."""

    title: str
    before: Tree
    after: Tree
    paths: list[str]


class TouchedFile(NamedTuple):
    """A file in a commit: its blob in each parent and afterwards, None where there is none."""

    path: str
    before: tuple[str | None, ...]
    after: str | None


class Commit(NamedTuple):
    commit: str
    parents: list[str]
    #: When it was committed, in seconds since 1970.
    time: int
    subject: str
    touched: list[TouchedFile]


class Checkout:
    """A repository seen from one of its folders. It may be bare."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        start = OnDisk.from_typed(folder).path
        try:
            inside, *place = Repository(start).run("rev-parse", "--is-inside-work-tree", "--show-prefix").split("\n", 1)
        except GitError as error:
            remedy = "" if "git cannot be run" in str(error) else ". Run this in a git repository, or name one."
            raise WorkbenchError(f"{start.absolute()}: {error}{remedy}") from None
        #: The way from the top to the folder, with a slash at its end unless it is empty.
        self.prefix = place[0][:-1]
        self.top = start.resolve().joinpath(*[".."] * self.prefix.count("/")).resolve() if inside == "true" else None
        self.git = Repository(self.top or start)

    def close(self) -> None:
        self.git.close()

    def commit_id(self, revision: str) -> str:
        try:
            return self.git.find_object_id(
                f"{self.git.find_object_id(revision)}^{{commit}}" if ":" in revision else f"{revision}^{{commit}}"
            )
        except GitError:
            advice = _DEEPEN if self.is_shallow else "Check its spelling, or fetch it."
            raise WorkbenchError(f"{revision!r} is no commit in {self.git.folder}. {advice}") from None

    @property
    def is_shallow(self) -> bool:
        return self.git.run("rev-parse", "--is-shallow-repository").strip() == "true"

    def open_tree(self, commit: str | None, name: str = "") -> InGit:
        """Open the tree of a commit. Without a commit, that is the empty tree."""
        if commit is None:
            return InGit(self.git, self.git.run("hash-object", "-t", "tree", "--stdin").strip(), "", "nothing:", "")
        return InGit(self.git, self.read_commit_field(commit, "tree")[0], "", f"{name or commit[:10]}:", commit)

    def read_commit_field(self, commit: str, field: str) -> list[str]:
        """Read a field from the commit itself, which names its parents even where a shallow clone hides them."""
        header = (self.git.read_content(commit) or b"").partition(b"\n\n")[0].decode(errors="replace")
        return re.findall(f"^{field} (\\w+)$", header, re.MULTILINE)

    def resolve_span(self, revisions: str | None, paths: Sequence[str] = ()) -> Revisions:
        """Find the sides of one commit, of `A..B`, of `A...B`, or with None of the uncommitted changes."""
        if revisions is None:
            return self._list_uncommitted(paths)
        parts = _RANGE.fullmatch(revisions)
        if parts and parts[2] == ".." and self._is_before_the_first_commit(parts[1]):
            title, before, after = revisions, self.open_tree(None), self.open_tree(self.commit_id(parts[3] or "HEAD"))
        elif parts:
            (old_name, old), (new_name, new) = (
                (name, self.commit_id(name)) for name in (parts[1] or "HEAD", parts[3] or "HEAD")
            )
            title, before, after = revisions, self.open_tree(old, old_name), self.open_tree(new, new_name)
            if parts[2] == "...":
                before = self.open_tree(self._find_merge_base(old, new, revisions))
        else:
            new = self.commit_id(revisions)
            parent = next(iter(self.read_commit_field(new, "parent")), None)
            if parent and self.git.read_size(parent) is None:
                raise WorkbenchError(f"The parent of {revisions} is absent, so its change is unknown. {_DEEPEN}")
            subject = self.git.run("rev-list", "-1", "--format=%s", new).splitlines()[1:2]
            title, before, after = " ".join([new[:10], *subject]), self.open_tree(parent), self.open_tree(new)
        limits = self._resolve_paths(paths, before, after)
        changed = self.git.run("diff-tree", "-r", "--name-only", *_PLAIN, before.root, after.root, "--", *limits)
        return Revisions(title, before, after, changed.split("\0")[:-1])

    def _is_before_the_first_commit(self, revision: str) -> bool:
        """`A^..B` includes A, even where A has no parent."""
        return revision.endswith("^") and not self.read_commit_field(self.commit_id(revision[:-1]), "parent")

    def list_commits(self, *arguments: str) -> Iterator[Commit]:
        """List the commits, newest first. A merge lists the files that differ from all of its parents."""
        form = (
            "--format=%x00%x00%H %P%x00%ct%x00%s",
            "--raw",
            "--root",
            "-c",
            "--no-abbrev",
            "--no-notes",
            "--no-color",
        )
        text = self.git.run("log", *form, "--date-order", "--no-relative", "--encoding=UTF-8", *_PLAIN, *arguments)
        for ids, time, subject, files in re.findall(
            r"\0\0([0-9a-f ]{40,})\0(\d+)\0([^\0]*)((?:\0+\n?:[^\0]*\0[^\0]*)*)", text
        ):
            commit, *parents = ids.split()
            listed = (
                (re.findall("[0-9a-f]{40,}", blobs), path) for blobs, path in re.findall(r"(:[^\0]*)\0([^\0]*)", files)
            )
            known = (([blob if blob.strip("0") else None for blob in blobs], path) for blobs, path in listed)
            yield Commit(
                commit, parents, int(time), subject, [TouchedFile(path, tuple(old), new) for (*old, new), path in known]
            )

    def _list_uncommitted(self, paths: Sequence[str]) -> Revisions:
        """List the staged, the unstaged and the untracked files alike."""
        if self.top is None:
            raise WorkbenchError(f"{self.git.folder} has no working tree, so no uncommitted changes. Name a commit.")
        try:
            before = self.open_tree(self.git.find_object_id("HEAD"), "HEAD")
        except GitError:
            before = self.open_tree(None)
        limits = self._resolve_paths(paths, before, OnDisk(self.top))
        changed = self.git.run("diff-index", "--name-only", *_PLAIN, before.root, "--", *limits, reads_files=True)
        changed += self.git.run("ls-files", "-z", "--others", "--exclude-standard", "--", *limits)
        return Revisions("the uncommitted changes", before, OnDisk(self.top), sorted(set(changed.split("\0")[:-1])))

    def _find_merge_base(self, old: str, new: str, revisions: str) -> str:
        try:
            return self.git.run("merge-base", old, new).strip()
        except GitError:
            advice = _DEEPEN if self.is_shallow else "Write two dots to compare them as they are."
            raise WorkbenchError(f"The two sides of {revisions} have no common ancestor. {advice}") from None

    def _resolve_paths(self, paths: Sequence[str], *trees: Tree) -> list[str]:
        """Find each path from the folder or else from the top. A typo raises, so that it cannot pass the gate."""
        limits = []
        for path in paths:
            inner = os.path.relpath(Path(path).resolve(), self.top) if self.top and Path(path).is_absolute() else None
            tries = [posixpath.normpath(name) for name in ([inner] if inner else [self.prefix + path, path])]
            places = ((name, tree / name) for name in tries if not name.startswith("..") for tree in trees)
            if found := next(
                (name for name, place in places if name == "." or place.read_stamp() or place.list_names()), None
            ):
                limits.append(f":(literal){found}" if found != "." else found)
            elif set(path) & set("*?["):
                limits.append(f":(top){tries[0]}")
            else:
                raise WorkbenchError(f"{path} is on neither side of the change. Check the path.")
        return limits
