"""What became of one file of many. An outcome holds no document, so it is small, and travels between processes."""

import posixpath
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from workbench.actions.folders import Member
from workbench.actions.registry import choices_of, compare
from workbench.core.diff import Diff, DiffOptions, new_errors
from workbench.core.document import Document
from workbench.core.errors import Absent, LimitExceeded, Misnamed, ReadError, WorkbenchError
from workbench.core.evidence import Evidence
from workbench.core.findings import Finding, introduced
from workbench.core.gate import Topic
from workbench.core.parallel import collector_paused
from workbench.core.units import count, printable

MEASURES = ("before_ms", "after_ms", "ratio", "before_perf", "after_perf", "perf_ratio")
#: `row_id` is the row's id in the file's own diff, and `from_file` the file that a moved row left.
ROWS = pl.Schema(
    {
        **dict.fromkeys(("problem", "change", "what_changed", "verdict", "from_file"), pl.String),
        **dict.fromkeys(MEASURES, pl.Float64),
        **dict.fromkeys(("retuned", "fails_gate"), pl.Boolean),
        "row_id": pl.Int64,
    }
)


class Pair(NamedTuple):
    """One file on each side. Its paths differ after a rename."""

    old_file: str
    file: str
    old: Member | None
    new: Member | None

    @property
    def origin(self) -> str:
        """The old path, without the folders that it shares with the new."""
        folder = posixpath.commonpath([posixpath.dirname(self.old_file), posixpath.dirname(self.file)])
        return printable(self.old_file.removeprefix(f"{folder}/"))

    @property
    def size_bytes(self) -> int:
        return sum(member.size_bytes for member in (self.old, self.new) if member)


class Holding(NamedTuple):
    """What a file serves. Between files of one `group`, which the library consults together, a problem can move."""

    kind: str
    scopes: tuple[str, ...]
    group: Hashable | None
    problems: pl.Series
    capabilities: frozenset[Hashable] = frozenset()
    is_placeholder: bool = False

    @classmethod
    def of(cls, document: Document) -> "Holding":
        if (choices := choices_of(document)) is None:
            return cls(document.kind, (), None, document.table()["problem"])
        group = None if choices.consulted_with is None else (document.kind, choices.consulted_with)
        return cls(
            document.kind, choices.scopes, group, choices.named["problem"], choices.capabilities, choices.is_placeholder
        )

    def likeness(self, other: "Holding") -> float:
        """The share of the smaller one's problems that the other has too. Files for other GPUs or types have none."""
        if self.group and other.group and (self.group != other.group or self.is_placeholder):
            return float(self.group == other.group)
        if self.kind != other.kind or not (len(self.problems) and len(other.problems)):
            return float(self.kind == other.kind and len(self.problems) == len(other.problems))
        small, large = sorted((self.problems, other.problems), key=len)
        return float(small.is_in(large.implode()).sum()) / len(small)


@dataclass
class Outcome:
    """`objections` leave out the rows that are lost, since those may turn up in another file."""

    pair: Pair
    change: str
    words: str
    was: Holding | None = None
    now: Holding | None = None
    rows: pl.DataFrame = field(default_factory=ROWS.to_frame)
    objections: list[tuple[Topic, str]] = field(default_factory=list)
    #: The problems lost less the rows removed: a shadowed entry is still there, and a placeholder is no loss.
    lost_minus_removed: int = 0
    evidence: Evidence = field(default_factory=Evidence)
    judges_speed: bool = False
    warnings: tuple[str, ...] = ()
    highlights: tuple[str, ...] = ()
    new_findings: list[Finding] = field(default_factory=list)
    old_findings: list[Finding] = field(default_factory=list)
    #: Empty for a file that was not read.
    kind: str = ""

    @property
    def is_unreadable(self) -> bool:
        return any(topic == "unreadable" for topic, _ in self.objections)

    @property
    def removed(self) -> pl.Series:
        return self.rows.filter(change="removed")["problem"]

    @property
    def lost(self) -> int:
        return max(len(self.removed) + self.lost_minus_removed, 0)

    @property
    def all_objections(self) -> list[tuple[Topic, str]]:
        words = "the file is lost, with {}." if self.change == "removed" else "{} lost."
        return [*self.objections, ("lost", words.format(count(self.lost, "problem")))] if self.lost else self.objections


@collector_paused()
def outcome_of(threshold: float, pair: Pair) -> Outcome | None:
    """None for a file that is no tuning file. One that cannot be read does not hide the others."""
    try:
        if pair.old and pair.new and pair.old.is_identical(pair.new):
            return Outcome(pair, "unchanged", "identical")
        before, damage = _earlier(pair.old)
        after = pair.new and pair.new.load()
        if before and after:
            return _compared(pair, compare(before, after, DiffOptions(threshold, ("the old file", "the new file"))))
        if after:
            return _added(pair, after, damage)
        if before:
            outcome = _removed(pair, before)
            outcome.words = f"It is no longer a {before.title}." if pair.new else outcome.words
            return outcome
    except (WorkbenchError, OSError) as error:
        change = "changed" if pair.old and pair.new else "added" if pair.new else "removed"
        # Nothing is missing from the evidence where a file is plainly no table: its library fails on it too.
        topic: Topic = "errors" if isinstance(error, Misnamed) else "unreadable"
        return Outcome(pair, change, f"cannot be compared: {_cause(error)}", objections=[(topic, _cause(error))])
    return Outcome(pair, "changed" if pair.new else "removed", f"It could not be read: {damage}.") if damage else None


def rows_of(table: pl.DataFrame) -> pl.DataFrame:
    """Rows of any format's diff, in the columns that all share."""
    table = table.rename({"as_recorded": "verdict", "id": "row_id"}, strict=False)
    table = table if "retuned" in table else table.with_columns(retuned=pl.col("change") == "changed")
    return table.select(pl.col(name) if name in table else pl.lit(None).alias(name) for name in ROWS).cast(ROWS)


def _cause(error: Exception) -> str:
    """Without the file's path, which stands beside it anyway."""
    return str(error).removeprefix(error.file).lstrip(",: ") if isinstance(error, ReadError) else str(error)


def _earlier(member: Member | None) -> tuple[Document | None, str]:
    """The old file, or how it was damaged: a change that mends it must not be held up for that."""
    try:
        return member and member.load(), ""
    except (Absent, LimitExceeded):
        raise
    except ReadError as error:
        return None, error.cause.rstrip(".")


def _compared(pair: Pair, diff: Diff[Document]) -> Outcome:
    summary, objections = diff.summary(), [reason for reason in diff.objections() if reason[0] != "lost"]
    new = introduced(diff.before.findings, diff.after.findings) if diff.after.findings else []
    fresh = set(map(id, new))
    differs = (diff.table()["change"] != "unchanged").any() or any(topic == "scope" for topic, _ in objections)
    return Outcome(
        pair,
        "changed" if differs else "unchanged",
        summary.sentence,
        was=_if_grouped(diff.before),
        now=_if_grouped(diff.after),
        rows=rows_of(diff.changes()),
        objections=objections,
        lost_minus_removed=diff.lost() - int((diff.table()["change"] == "removed").sum()),
        evidence=diff.evidence(),
        judges_speed=diff.judges_speed,
        warnings=summary.warnings,
        highlights=tuple(diff.highlights()),
        new_findings=new,
        kind=diff.after.kind,
        old_findings=[finding for finding in diff.after.findings if id(finding) not in fresh],
    )


def _if_grouped(document: Document) -> Holding | None:
    """For a built library this would take another pass over its shards, and none of its rows can move."""
    choices = choices_of(document)
    return Holding.of(document) if choices and choices.consulted_with is not None else None


def _added(pair: Pair, document: Document, damage: str) -> Outcome:
    words = document.summary().sentence + (f" Before, it could not be read: {damage}." if damage else "")
    outcome = Outcome(
        pair, "changed" if damage else "added", words, None, Holding.of(document), one_sided(document, "added")
    )
    outcome.objections += [("errors", text) for text in new_errors(None, document)]
    outcome.new_findings, outcome.kind = document.findings, document.kind
    outcome.judges_speed = bool(outcome.rows["after_ms"].count() + outcome.rows["after_perf"].count())
    return outcome


def _removed(pair: Pair, document: Document) -> Outcome:
    outcome = Outcome(
        pair, "removed", document.summary().sentence, Holding.of(document), None, one_sided(document, "removed")
    )
    outcome.objections += [("lost", "the file is lost.")] if outcome.rows.is_empty() else []
    outcome.kind = document.kind
    return outcome


def one_sided(document: Document, change: str) -> pl.DataFrame:
    """The rows of a file that is added or removed as a whole."""
    if (choices := choices_of(document)) is None:
        return ROWS.to_frame()
    side, words = ("after", "new: ") if change == "added" else ("before", "was ")
    measures = {"time_ms": f"{side}_ms", "score": f"{side}_perf"}
    what_changed = words + pl.col("label").cast(pl.String).fill_null("unnamed")
    return rows_of(
        choices.named.rename(measures, strict=False).with_columns(change=pl.lit(change), what_changed=what_changed)
    )
