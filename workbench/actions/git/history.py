"""The commits that changed what a file's problems run: through renames, and blind to numbering and layout."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

import os
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from datetime import datetime, timezone
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from workbench.actions.folders.file_changes import FileProblems, list_all_rows
from workbench.actions.folders.renames import find_renames
from workbench.actions.git.revisions import Checkout, Commit
from workbench.actions.loading import PathLike
from workbench.actions.registry import load_source
from workbench.actions.series import has_times
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Finding, Findings, warn
from workbench.core.git import GitError, InGit, Repository
from workbench.core.progress import track
from workbench.core.source import Source
from workbench.core.summary import Summary, build_count_figure
from workbench.core.tree import OnDisk
from workbench.core.units import DEFAULT_THRESHOLD, count, make_printable
from workbench.diffs.series import Series, SeriesContext
from workbench.diffs.series_runs import RunsBuilder
from workbench.documents.document import Document
from workbench.documents.folder_document import FolderDocument
from workbench.model.changed_rows import ROWS, select_shared_columns
from workbench.model.diff import DiffOptions
from workbench.model.result import Result
from workbench.problems.tensors import STRIDES

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette

_SCHEMA = pl.Schema(
    {
        "commit": pl.String(),
        "date": pl.Datetime("us", "UTC"),
        **dict.fromkeys(("subject", "problem", "change", "what_changed"), pl.String()),
        **dict.fromkeys(("time_ms", "perf"), pl.Float64()),
        "file": pl.String(),
    }
)
#: Of the files that a commit removes, so many with the closest names may be the one that it adds.
_FORMER_NAMES = 5


class History(Result):
    """A file's past. `changes` has a row per commit and problem whose kernel changed, and `times` one per new time.

    Where several versions have times, `series` has them as runs, and `events` is its main table.
    """

    def __init__(
        self, file: str, rows: pl.DataFrame, commits: int, cautions: Sequence[Finding], series: Series | None
    ) -> None:
        self._file, self._rows, self._commits, self._cautions, self.series = file, rows, commits, cautions, series

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("changes", "times", *(["events"] if self.series else []))

    def list_charts(self, palette: Palette) -> Sequence[Chart]:
        return self.series.list_charts(palette) if self.series else ()

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        if self.series and name == "events":
            return self.series.brief_columns()
        problem = ("problem",) if self._rows["problem"].n_unique() > 1 else ()
        return ("commit", "date", "subject", *problem, "change", "what_changed", "time_ms", "perf")

    def summary(self) -> Summary:
        rows = self.table()
        problems = rows["problem"].unique()
        about = problems[0] if len(problems) == 1 else count(len(problems), "problem")
        sentence = f"{rows['commit'].n_unique():,} of {count(self._commits, 'commit')} to {self._file} changed {about}."
        figures = tuple(
            build_count_figure(name, int((rows["change"] == name).sum())) for name in ("changed", "added", "removed")
        )
        return Summary(sentence, figures, self._cautions, (self.series.summary().sentence,) if self.series else ())

    def _build_table(self, name: str) -> pl.DataFrame:
        if self.series and name == "events":
            return self.series.table()
        wanted = pl.col("change") != "unchanged" if name == "changes" else pl.coalesce("time_ms", "perf").is_not_null()
        return self._rows.with_columns(id=pl.int_range(pl.len())).filter(wanted)

    def __repr__(self) -> str:
        return make_printable(f"<History: {self.summary().sentence}>")


def history(path: PathLike, problem: str | None = None, rev: str = "HEAD", repo: PathLike | None = None) -> History:
    """List the commits that added, removed or changed the kernel of a file's problems, newest first.

    Args:
        path: The file. Renames are followed.
        problem: One problem's text, or some of its words. The default is every problem.
        rev: The commit to start from.
        repo: The repository. With it, `path` is from its top.

    Examples:
        >>> past = wb.history("sample_configs/tensile/logic_after.yaml", "m=512 n=4096 k=4096")
        >>> past.table()["change"][-1]
        'added'
    """
    place = OnDisk.from_typed(path).path.absolute()
    if repo is None:
        place = place.parent.resolve() / place.name
        checkout = Checkout(folder := next(parent for parent in place.parents if parent.is_dir()))
        inner = checkout.prefix + place.relative_to(folder).as_posix()
    else:
        checkout = Checkout(repo)
        inner = os.path.relpath(place.resolve(), checkout.top) if Path(path).is_absolute() else os.fspath(path)
    with closing(checkout):
        return _HistoryWalker(checkout, problem).build_history(posixpath.normpath(inner), checkout.commit_id(rev))


def build_history(document: Document) -> History:
    """Build the history of the file or the revision that a document came from."""
    if isinstance(place := document.origin.place, InGit) and not document.path:
        return history(place.inner, rev=place.revision, repo=place.repository.folder)
    return history(document.path or document.name)


def find_newest_commit(document: Document) -> str:
    """Find the commit that a history of this document starts from, to tell when one is out of date."""
    with suppress(GitError):
        if document.path:
            return Repository(document.path.parent).find_object_id("HEAD")
    return ""


def get_series(history: Result) -> Series:
    if not isinstance(history, History) or history.series is None:
        raise WorkbenchError("This file has fewer than two commits with times. Open three or more runs instead.")
    return history.series


def is_in_git(document: Document) -> bool:
    """Tell whether a commit has this file, so that its entries have a history."""
    if document.read_only:
        return False
    if not (path := document.path):
        return isinstance(place := document.origin.place, InGit) and not place.root.startswith(":")
    if path.is_file() and any((folder / ".git").exists() for folder in path.absolute().parents):
        with suppress(GitError):
            return bool(Repository(path.parent).find_object_id(f"HEAD:./{path.name}"))
    return False


def spell_problem(document: Document, row_id: int) -> str | None:
    """Give the text by which a history knows a row of the main table."""
    if document.entries_name is None:
        return None
    rows = document.keyed_entries.filter(pl.col("id") == row_id)
    return next(iter(rows.select(document.spell_problems(rows)).to_series()), None)


class _HistoryWalker:
    """Each blob is parsed once, and kept only while a later commit needs it."""

    def __init__(self, checkout: Checkout, problem: str | None) -> None:
        self._checkout, self._problem = checkout, problem
        self._documents: dict[str, Document | WorkbenchError] = {}
        self._cautions = Findings()
        self._earlier: dict[str, str | None] = {}
        self._runs, self._kind = RunsBuilder(newest_first=True), ""
        self._newest: Document | None = None
        self._gate_failures: list[Finding] = []

    def build_history(self, path: str, start: str) -> History:
        commits = list(self._list_commits(path, start))
        if not commits:
            raise WorkbenchError(f"No commit up to {start[:10]} has the file {path}. Check the path, or commit it.")
        needs = Counter(blob for commit in commits for blob in _list_blobs(commit))
        self._earlier = {touch.after: touch.before[0] for commit in commits for touch in commit.touched if touch.after}
        parts, wanted = [], commits[0].touched[0].after
        for commit in track(commits, "Reading commits", len(commits)):
            parts += self._list_changes(commit)
            # The versions of one line of descent, since those of branches side by side would seem to flip.
            if (touch := commit.touched[0]).after == wanted:
                wanted = touch.before[0]
                self._add_run(commit)
            needs.subtract(_list_blobs(commit))
            self._documents = {blob: document for blob, document in self._documents.items() if needs[blob]}
        if not parts:
            raise WorkbenchError(f"{path} has no version that can be read. {' '.join(self._cautions.messages[:1])}")
        rows = pl.concat(parts)
        if self._problem is not None:
            exact = rows.filter(problem=self._problem)
            if (rows := exact if exact.height else rows).is_empty():
                raise WorkbenchError(f"No version of {path} has {self._problem!r}. Take a `problem` from its diff.")
        if not commits[-1].parents and self._checkout.read_commit_field(commits[-1].commit, "parent"):
            message = "This clone is shallow: what its oldest commit seems to add may be older."
            self._cautions.insert(0, warn("shallow-clone", message))
        warnings = self._cautions.abridge(3)
        only = None if self._problem is None else rows["problem"].unique()
        about = SeriesContext(warnings, gate_failures=self._gate_failures, decide_alone=True, only=only)
        series = Series(self._runs.build(), DEFAULT_THRESHOLD, about) if len(self._runs) > 1 else None
        return History(make_printable(posixpath.basename(path)), rows, len(commits), warnings, series)

    def _add_run(self, commit: Commit) -> None:
        ((path, _, blob),) = commit.touched
        document = self._load_document(blob, commit, path) if blob else None
        if isinstance(document, Document) and has_times(document):
            self._kind = self._kind or document.kind
            if document.kind == self._kind:
                self._runs.add(commit.commit[:10], document)
                self._newest = self._newest or document
                if len(self._runs) == 2:
                    # The gate of a history is the review of its last change, so that the two cannot disagree.
                    self._gate_failures = list(document.compare(self._newest, DiffOptions()).gate_failures())

    def _list_commits(self, path: str, start: str) -> Iterator[Commit]:
        """List the commits that touched a file, each with this file alone as `touched`."""
        seen: set[str] = set()
        pending = [(path, start)]
        while pending:
            path, start = pending.pop(0)
            for commit in self._checkout.list_commits(start, "--", f":(literal){path}"):
                touch = next((touch for touch in commit.touched if touch.path == path), None)
                if commit.touched and touch is None:
                    raise WorkbenchError(f"{path} is a folder. Name a file in it, or review its commits.")
                if touch is None or commit.commit in seen:
                    continue
                seen.add(commit.commit)
                if (
                    touch.after
                    and not any(touch.before)
                    and commit.parents
                    and (former := self._find_former_path(commit, path, touch.after))
                ):
                    touch = touch._replace(before=(former[1],))
                    pending.append((former[0], commit.parents[0]))
                yield commit._replace(touched=[touch])

    def _find_former_path(self, commit: Commit, path: str, blob: str) -> tuple[str, str] | None:
        """Find the path and blob of the file that this commit renamed to `path`, if it did."""
        listed = self._checkout.list_commits("-1", commit.commit, "--diff-merges=first-parent")
        gone = {t.path: t.before[0] for one in listed for t in one.touched if t.after is None and t.before[0]}
        closest = get_close_matches(path, gone, len(gone) or 1, 0)
        twins = (name for name in closest if gone[name] == blob)
        if same := next((name for name in twins if self._is_still_read(blob, commit, name, path)), None):
            return same, blob
        for name in closest[:_FORMER_NAMES]:
            new, old = self._load_document(blob, commit, path), self._load_document(gone[name], commit, name)
            if not isinstance(new, Document):
                break
            if isinstance(old, Document) and any(
                find_renames({name: FileProblems.from_document(old)}, {path: FileProblems.from_document(new)})
            ):
                return name, gone[name]
        return None

    def _is_still_read(self, blob: str, commit: Commit, old_path: str, new_path: str) -> bool:
        document = self._load_document(blob, commit, new_path)
        return not (isinstance(document, Document) and document.is_found_by_name) or document.still_reads(
            old_path, new_path
        )

    def _load_document(self, blob: str, commit: Commit, path: str) -> Document | WorkbenchError:
        known = self._documents.get(blob)
        # Some files mean what their name says, so the same bytes under another name are another document.
        if known is None or (
            isinstance(known, Document) and known.is_found_by_name and not known.name.endswith(f":{path}")
        ):
            name = f"{commit.commit[:10]}:{path}"
            try:
                self._documents[blob] = load_source(Source.from_stored(name, self._checkout.git.read_blob(blob, name)))
            except WorkbenchError as error:
                self._documents[blob] = error.with_traceback(None)
        return self._documents[blob]

    def _find_last_readable(self, blob: str | None, commit: Commit, path: str) -> Document | None:
        """Find the last version that can be read.

        What changed in versions that cannot be read shows in the next one that can.
        """
        tried = set()
        while blob and blob not in tried:
            if isinstance(document := self._load_document(blob, commit, path), Document):
                return document
            tried.add(blob)
            blob = self._earlier.get(blob)
        return None

    def _list_merge_changes(
        self, merge: Commit, against: list[pl.DataFrame], parents: list[Document | None]
    ) -> pl.DataFrame:
        """List what a merge took from none of its parents, and what it dropped of a parent's own change."""
        differs, path = pl.col("change") != "unchanged", merge.touched[0].path
        own = against[0]
        for other in against[1:]:
            own = own.join(other.filter(differs), on="problem", how="semi")
        dropped = []
        with suppress(WorkbenchError):
            fork = self._checkout.git.run("merge-base", "--octopus", *merge.parents).strip()
            base = self._load_document(self._checkout.git.find_object_id(f"{fork}:{path}"), merge, path)
            for rows, parent in zip(against, parents, strict=True):
                work = _compare_versions(base if isinstance(base, Document) else None, parent).filter(differs)
                dropped.append(rows.filter(differs).join(work, on="problem", how="semi"))
        return pl.concat([own, *dropped]).unique("problem", keep="first", maintain_order=True)

    def _list_changes(self, commit: Commit) -> list[pl.DataFrame]:
        ((path, before, after),) = commit.touched
        new = self._load_document(after, commit, path) if after else None
        olds = [self._find_last_readable(blob, commit, path) for blob in before]
        if isinstance(new, FolderDocument) and new.table().height != 1:
            raise WorkbenchError(
                f"{path} is one file of a built library. Ask about the logic files that it is built from."
            )
        try:
            first, *others = (_compare_versions(old, new) for old in olds)
        except WorkbenchError as error:
            message = f"Commit {commit.commit[:10]} is left out, and its changes show in the next: {error}"
            self._cautions.append(warn("unreadable-commit", message))
            return []
        if others:
            first = self._list_merge_changes(commit, [first, *others], olds)
        rows = first.filter(_match_problem(self._problem)).rename({"after_ms": "time_ms", "after_perf": "perf"})
        facts = {
            "commit": commit.commit,
            "date": datetime.fromtimestamp(commit.time, timezone.utc),
            "subject": make_printable(commit.subject),
            "file": make_printable(path),
        }
        return [
            rows.with_columns(pl.lit(value).alias(name) for name, value in facts.items())
            .select(_SCHEMA.names())
            .cast(_SCHEMA)
        ]


def _list_blobs(commit: Commit) -> list[str]:
    return list(filter(None, (commit.touched[0].after, *commit.touched[0].before)))


def _compare_versions(old: Document | None, new: Document | WorkbenchError | None) -> pl.DataFrame:
    """List the rows whose kernel or measurement differs."""
    if isinstance(new, WorkbenchError):
        raise new
    if old and new:
        measured = (pl.col(f"before_{unit}").ne_missing(pl.col(f"after_{unit}")) for unit in ("ms", "perf"))
        rows = select_shared_columns(old.compare(new, DiffOptions()).table())
        return rows.filter(pl.any_horizontal(pl.col("change") != "unchanged", *measured))
    return list_all_rows(only, "added" if new else "removed") if (only := new or old) else ROWS.to_frame()


def _match_problem(problem: str | None) -> pl.Expr:
    """Tell whether a row's problem has all the words of this one, whatever their case, with or without strides."""
    text = pl.col("problem").str.to_lowercase()
    spelt = " " + text + " " + text.str.replace_all(STRIDES, "") + " "
    words = (problem or "").lower().replace(",", " ").split()
    return pl.all_horizontal(pl.lit(value=True), *(spelt.str.contains(f" {word} ", literal=True) for word in words)) | (
        text == (problem or "").lower()
    )
