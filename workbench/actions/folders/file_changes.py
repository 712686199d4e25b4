"""What became of one file of many. An outcome holds no document, so it is small, and travels between processes."""

import posixpath
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from workbench.actions.folders.folder import Member
from workbench.core.errors import Absent, LimitExceeded, MisnamedFile, ReadError, WorkbenchError
from workbench.core.findings import Finding, reject
from workbench.core.parallel import pause_collector
from workbench.core.units import count, make_printable
from workbench.documents.document import Document
from workbench.model.changed_rows import ROWS, select_shared_columns, select_sizes
from workbench.model.diff import Diff, DiffOptions, find_new_errors
from workbench.model.evidence import Evidence
from workbench.model.gate import LOST, LOST_SCOPE, NEW_ERRORS, UNREADABLE


class FilePair(NamedTuple):
    """One file on each side. Its paths differ after a rename."""

    old_file: str
    file: str
    old: Member | None
    new: Member | None

    @property
    def origin(self) -> str:
        """The old path, without the folders that it shares with the new."""
        folder = posixpath.commonpath([posixpath.dirname(self.old_file), posixpath.dirname(self.file)])
        return make_printable(self.old_file.removeprefix(f"{folder}/"))

    @property
    def size_bytes(self) -> int:
        return sum(member.size_bytes for member in (self.old, self.new) if member)


class FileProblems(NamedTuple):
    """What a file serves. Between files of one `group`, which the library consults together, a problem can move."""

    kind: str
    scopes: tuple[str, ...]
    group: Hashable | None
    problems: pl.Series
    capabilities: frozenset[Hashable] = frozenset()
    is_placeholder: bool = False

    @classmethod
    def from_document(cls, document: Document) -> "FileProblems":
        if document.entries_name is None:
            return cls(document.kind, (), None, document.table()["problem"])
        group = None if document.sibling_key is None else (document.kind, document.sibling_key)
        problems = document.named_entries["problem"]
        return cls(document.kind, document.scopes, group, problems, document.capabilities, document.is_placeholder)

    def measure_overlap(self, other: "FileProblems") -> float:
        """Give the share of the smaller file's problems that the other has too. Other GPUs or types share none."""
        if self.group and other.group and (self.group != other.group or self.is_placeholder):
            return float(self.group == other.group)
        if self.kind != other.kind or not (len(self.problems) and len(other.problems)):
            return float(self.kind == other.kind and len(self.problems) == len(other.problems))
        small, large = sorted((self.problems, other.problems), key=len)
        return float(small.is_in(large.implode()).sum()) / len(small)


@dataclass
class FileChange:
    """What a change does to one file. `failures` leave out the lost rows, since those may turn up in another file."""

    pair: FilePair
    change: str
    words: str
    was: FileProblems | None = None
    now: FileProblems | None = None
    rows: pl.DataFrame = field(default_factory=ROWS.to_frame)
    failures: list[Finding] = field(default_factory=list)
    #: The problems lost less the rows removed: a shadowed entry is still there, and a placeholder is no loss.
    lost_minus_removed: int = 0
    evidence: Evidence = field(default_factory=Evidence)
    judges_speed: bool = False
    cautions: Sequence[Finding] = ()
    highlights: Sequence[Finding] = ()
    new_findings: list[Finding] = field(default_factory=list)
    old_findings: list[Finding] = field(default_factory=list)
    #: Whether the two sides have the same bytes, so that neither was read.
    is_identical: bool = False
    #: The kind is empty for a file that was not read.
    kind: str = ""
    #: The problem columns of `rows`.
    sizes: pl.DataFrame = field(default_factory=lambda: ROWS.to_frame().select("problem"))

    @property
    def is_unreadable(self) -> bool:
        return any(finding.code == UNREADABLE for finding in self.failures)

    @property
    def removed(self) -> pl.Series:
        return self.rows.filter(change="removed")["problem"]

    @property
    def lost(self) -> int:
        return max(len(self.removed) + self.lost_minus_removed, 0)

    @property
    def gate_failures(self) -> list[Finding]:
        words = "the file is lost, with {}." if self.change == "removed" else "{} lost."
        return [*self.failures, reject(LOST, words.format(count(self.lost, "problem")))] if self.lost else self.failures


@pause_collector()
def compare_file(threshold: float, pair: FilePair) -> FileChange | None:
    """Compare two versions of a file, or give None if it is no tuning file. An unreadable one raises nothing."""
    try:
        if pair.old and pair.new and pair.old.is_identical(pair.new):
            return FileChange(pair, "unchanged", "identical", is_identical=True)
        before, damage = _load_old_version(pair.old)
        after = pair.new and pair.new.load()
        if before and after:
            return _describe_changed_file(
                pair, before.compare(after, DiffOptions(threshold, ("the old file", "the new file")))
            )
        if after:
            return _describe_added_file(pair, after, damage)
        if before:
            outcome = _describe_removed_file(pair, before)
            outcome.words = f"It is no longer a {before.title}." if pair.new else outcome.words
            return outcome
    except (WorkbenchError, OSError) as error:
        change = "changed" if pair.old and pair.new else "added" if pair.new else "removed"
        # Nothing is missing from the evidence where a file is plainly no table: its library fails on it too.
        code = NEW_ERRORS if isinstance(error, MisnamedFile) else UNREADABLE
        return FileChange(
            pair,
            change,
            f"cannot be compared: {_describe_cause(error)}",
            failures=[reject(code, _describe_cause(error))],
        )
    return (
        FileChange(pair, "changed" if pair.new else "removed", f"It could not be read: {damage}.") if damage else None
    )


def _describe_cause(error: Exception) -> str:
    """Word an error without the file's path, which stands beside it anyway."""
    if not isinstance(error, ReadError):
        return str(error)
    return error.advice if error.line is None else f"line {error.line}: {error.advice}"


def _load_old_version(member: Member | None) -> tuple[Document | None, str]:
    """Load the old file or say how it was damaged, since that must not hold up a change that mends it."""
    try:
        return member and member.load(), ""
    except (Absent, LimitExceeded):
        raise
    except ReadError as error:
        return None, error.cause.rstrip(".")


def _describe_changed_file(pair: FilePair, diff: Diff[Document]) -> FileChange:
    summary, failures = diff.summary(), [finding for finding in diff.gate_failures() if finding.code != LOST]
    new = diff.after.findings.subtract(diff.before.findings) if diff.after.findings else []
    fresh, changes = set(map(id, new)), diff.changes()
    differs = (diff.table()["change"] != "unchanged").any() or any(finding.code == LOST_SCOPE for finding in failures)
    return FileChange(
        pair,
        "changed" if differs else "unchanged",
        summary.sentence,
        was=_list_movable_problems(diff.before),
        now=_list_movable_problems(diff.after),
        rows=select_shared_columns(changes),
        sizes=select_sizes(changes, diff.problem_columns),
        failures=failures,
        lost_minus_removed=diff.count_lost() - int((diff.table()["change"] == "removed").sum()),
        evidence=diff.evidence,
        judges_speed=diff.judges_speed,
        cautions=summary.cautions,
        highlights=diff.highlights,
        new_findings=new,
        kind=diff.after.kind,
        old_findings=[finding for finding in diff.after.findings if id(finding) not in fresh],
    )


def _list_movable_problems(document: Document) -> FileProblems | None:
    """Give the problems that can move to another file.

    A built library has none, and is spared a pass over its shards.
    """
    return None if document.sibling_key is None else FileProblems.from_document(document)


def _describe_added_file(pair: FilePair, document: Document, damage: str) -> FileChange:
    words = document.summary().sentence + (f" Before, it could not be read: {damage}." if damage else "")
    outcome = FileChange(
        pair,
        "changed" if damage else "added",
        words,
        None,
        FileProblems.from_document(document),
        list_all_rows(document, "added"),
    )
    outcome.failures += find_new_errors(None, document)
    outcome.new_findings, outcome.kind = document.findings, document.kind
    outcome.sizes = _list_sizes(document)
    outcome.judges_speed = bool(outcome.rows["after_ms"].count() + outcome.rows["after_perf"].count())
    return outcome


def _describe_removed_file(pair: FilePair, document: Document) -> FileChange:
    outcome = FileChange(
        pair,
        "removed",
        document.summary().sentence,
        FileProblems.from_document(document),
        None,
        list_all_rows(document, "removed"),
    )
    outcome.failures += [reject(LOST, "the file is lost.")] if outcome.rows.is_empty() else []
    outcome.kind, outcome.sizes = document.kind, _list_sizes(document)
    return outcome


def _list_sizes(document: Document) -> pl.DataFrame:
    if document.entries_name is None:
        return ROWS.to_frame().select("problem")
    named, names = document.named_entries, document.problem_columns
    return select_sizes(named.select("problem").with_columns(*document.select_columns(names)[named["position"]]), names)


def list_all_rows(document: Document, change: str) -> pl.DataFrame:
    """List the rows of a file that is added or removed as a whole."""
    if document.entries_name is None:
        return ROWS.to_frame()
    side, words = ("after", "new: ") if change == "added" else ("before", "was ")
    measures = {"time_ms": f"{side}_ms", "perf": f"{side}_perf"}
    what_changed = words + pl.col("label").cast(pl.String).fill_null("unnamed")
    return select_shared_columns(
        document.named_entries.rename(measures, strict=False).with_columns(
            change=pl.lit(change), what_changed=what_changed
        )
    )
