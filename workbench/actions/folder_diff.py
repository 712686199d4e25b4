"""Two folders, compared by meaning across their files."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import ClassVar

import polars as pl

from workbench.actions.folders import Folder, Member
from workbench.actions.joint_errors import add_joint_errors
from workbench.actions.moves import with_moved_rows, with_moves, with_renames
from workbench.actions.outcomes import MEASURES, ROWS, Outcome, Pair, outcome_of
from workbench.actions.registry import compare
from workbench.core.diff import Diff, DiffOptions
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Evidence
from workbench.core.findings import SEVERITIES, Finding, by_severity, findings_table, listed
from workbench.core.gate import Topic
from workbench.core.parallel import map_files
from workbench.core.summary import Summary, counted
from workbench.core.units import count, printable

_COUNTS = ("slower", "faster", "changed", "added", "moved", "removed")
_FILES = pl.Schema(
    {
        **dict.fromkeys(("file", "problem", "change", "what_changed", "before_file"), pl.String),
        **dict.fromkeys((*_COUNTS, "new_errors", "new_warnings"), pl.Int64),
        **dict.fromkeys(("fails_gate", "unreadable"), pl.Boolean),
    }
)
_GROUPED: dict[Topic, str] = {
    "scope": "stopped serving a GPU or problem type",
    "errors": "gained errors",
    "worse": "got worse",
    "lost": "lost problems",
    "unreadable": "cannot be read",
    "unjudged": "lack new times",
}
_NAMED, _LISTED_FINDINGS = 3, 20
#: A folder that all files share is said once if its path is longer than this.
_LONG_PATH = 30


class FolderDiff(Diff[Folder]):
    """A row per tuning file, worst first; `rows` has what changed inside them, and two tables have the findings."""

    _noun = "file"
    _internal: ClassVar[tuple[str, ...]] = (
        "sides",
        "gate_in_brief",
        "common_folder",
        "outcomes",
        "is_partial",
        "refreshed",
        "sides_as_reviewed",
    )
    #: Whether files that the change does not touch go unread.
    is_partial = False

    def __init__(self, before: Folder, after: Folder, options: DiffOptions, warnings: Iterable[str] = ()) -> None:
        super().__init__(before, after, options)
        old, new = self._members()
        pairs = [Pair(name, name, old.get(name), new.get(name)) for name in sorted(old.keys() | new.keys())]
        self._stamps = _stamps(old, new)
        total = sum(pair.size_bytes for pair in pairs)
        found = map_files(partial(outcome_of, options.threshold), pairs, "Comparing files", total_bytes=total)
        outcomes = with_renames(self._kept(list(filter(None, found))), options.threshold)
        add_joint_errors(outcomes, before, after)
        self.outcomes = {printable(o.pair.file): o for o in with_moves(outcomes, after, options.threshold)}
        self._others, self._given_warnings = found.count(None), tuple(warnings)

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("files", "rows", "new_findings", "old_findings")

    def file(self, path: str) -> Diff[Document]:
        """One file's own diff, by its `file` or by enough of the end of that."""
        before, after = self.sides(path)
        if not (before and after):
            raise WorkbenchError(f"{path} is only on one side, so it has no diff. Its problems are in table('rows').")
        return compare(before, after, DiffOptions(self.options.threshold))

    def sides(self, path: str) -> tuple[Document | None, Document | None]:
        path = printable(str(path))
        pairs = {printable(file): o.pair for o in self.outcomes.values() for file in o.pair[:2]}
        named = [pairs[path]] if path in pairs else [pair for file, pair in pairs.items() if file.endswith(f"/{path}")]
        if len(set(named)) != 1:
            raise WorkbenchError(
                f"{path} names {count(len(set(named)), 'tuning file')} here. Take a `file` from table()."
            )
        before, after = (member and member.load() for member in (named[0].old, named[0].new))
        return before, after

    def sides_as_reviewed(self, path: str) -> tuple[Document | None, Document | None]:
        """`sides`, where the old one also has the rows that moved here, and lacks those that moved away."""
        (before, after), moved = self.sides(path), self.table("rows").filter(change="moved")
        pair = self.outcomes[path].pair
        arrivals = [
            (self.sides(str(source))[0], rows["problem"])
            for (source,), rows in moved.filter(file=path).group_by("from_file", maintain_order=True)
        ]
        departures = moved.filter(from_file=printable(pair.old_file))["problem"]
        if after is None or not (arrivals or len(departures)):
            return before, after
        return with_moved_rows(before if pair.old else None, after, arrivals, departures), after

    def refreshed(self) -> "FolderDiff":
        """This comparison of the files as they are now. It is itself while none has changed."""
        before, after = (Folder(side.root, side.name) for side in (self.before, self.after))
        if _stamps(before.members, after.members) == self._stamps:
            return self
        return FolderDiff(before, after, self.options, self._given_warnings)

    @cached_property
    def common_folder(self) -> str:
        """With a slash at its end, or empty if it is short."""
        folder = posixpath.commonpath([posixpath.dirname(file) for file in self.outcomes] or [""])
        return f"{folder}/" if len(folder) > _LONG_PATH else ""

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        if name == "rows":
            return ("file", "problem", "change", *MEASURES, "verdict", "what_changed")
        if name in (None, "files"):
            return ("file", "change", *(n for n in (*_COUNTS, "new_errors") if self.table()[n].sum()), "what_changed")
        return ("file", "severity", "code", "where", "message", "remedy")

    def changes(self) -> pl.DataFrame:
        busy = pl.any_horizontal(pl.col("fails_gate"), pl.col(*_COUNTS, "new_warnings") > 0)
        return self.table().filter((pl.col("change") != "unchanged") | busy)

    def notable(self, name: str) -> pl.DataFrame:
        rows = self._stacked(name, is_brief=True) if name.endswith("findings") else super().notable(name)
        return rows.with_columns(pl.col("file").str.strip_prefix(self.common_folder))

    def summary(self) -> Summary:
        files = self.table()
        total = files.select(pl.col(pl.Int64, pl.Boolean).sum()).row(0, named=True)
        lost = sum(outcome.lost for outcome in self.outcomes.values())
        problems = {"lost": lost, **{name: total[name] for name in _COUNTS[:-1]}}
        parts = [f"{amount:,} {name}" for name, amount in problems.items() if amount]
        parts[:1] = [part.replace(" ", " problem " if part.startswith("1 ") else " problems ") for part in parts[:1]]
        unserved = len(self._objecting("scope"))
        read = files.filter(~pl.col("unreadable"))["change"]
        whole = {name: (read == name).sum() for name in ("renamed", "added", "removed")}
        whole |= {"unreadable": total["unreadable"], "now for another GPU or problem type": unserved}
        others = [f"{count(int(amount), 'file')} {name}" for name, amount in whole.items() if amount]
        broken = max(total["new_errors"], len(self._objecting("errors")))
        others += [count(broken, "new error")] if broken else []
        told = "; ".join(filter(None, [", ".join(parts), ", ".join(others)]))
        evidence = self.evidence()
        sameness = "No kernel changed" if evidence.is_remeasured else "No change"
        sentence = f"{told}, in {self._extent()}." if told else f"{sameness} in {self._extent()}."
        proven = (outcome.rows["verdict"] for outcome in self.outcomes.values() if not outcome.evidence.ratios)
        has_proven = any(verdicts.is_in(["slower", "faster"]).any() for verdicts in proven)
        sentence += evidence.headline("problem", self.options.threshold, beside_proven=has_proven)
        sentence = sentence if files.height else "No tuning file is touched."
        speed = (counted("slower", total["slower"], "bad"), counted("faster", total["faster"], "good"))
        figures = (
            counted("lost", lost, "bad"),
            *(speed if any(outcome.judges_speed for outcome in self.outcomes.values()) else ()),
            counted("new errors", broken, "bad"),
        )
        return Summary(sentence, figures, tuple(self._warnings()), tuple(self._notes()))

    @property
    def judges_speed(self) -> bool:
        compared = [outcome for outcome in self.outcomes.values() if outcome.kind]
        return not compared or any(outcome.judges_speed for outcome in compared)

    def evidence(self) -> Evidence:
        return Evidence.total(outcome.evidence for outcome in self.outcomes.values())

    def objections(self) -> Iterator[tuple[Topic, str]]:
        """One for each topic, however many files it concerns."""
        for topic, words in _GROUPED.items():
            found = self._objecting(topic)
            named = " ".join(
                f"{file.removeprefix(self.common_folder)}: {text}" for file, text in list(found.items())[:_NAMED]
            )
            more = f" And {len(found) - _NAMED:,} more." if len(found) > _NAMED else ""
            if found:
                yield topic, f"{count(len(found), 'file')} {words}. {named}{more}" if len(found) > 1 else named

    def gate_in_brief(self) -> str:
        """For beside the list of files, which names them."""
        return "; ".join(
            f"{count(len(found), 'file')} {words}"
            for topic, words in _GROUPED.items()
            if (found := self._objecting(topic))
        )

    def _members(self) -> tuple[Mapping[str, Member], Mapping[str, Member]]:
        return self.before.members, self.after.members

    def _kept(self, outcomes: list[Outcome]) -> list[Outcome]:
        return outcomes

    def _extent(self) -> str:
        touched, everything = self.changes().height, count(self.table().height, "file")
        return f"{touched:,} of {everything}" if 0 < touched < self.table().height else everything

    def _objecting(self, topic: Topic) -> dict[str, str]:
        """By file, worst first."""
        texts = {
            file: [text for own, text in self.outcomes[file].all_objections if own == topic]
            for file in self.table()["file"]
        }
        return {file: " ".join(found) for file, found in texts.items() if found}

    def _warnings(self) -> Iterable[str]:
        said = self._said({file: outcome.warnings for file, outcome in self.outcomes.items()})
        return (*self._given_warnings, *said)

    def _notes(self) -> Iterator[str]:
        yield from self._said({file: outcome.highlights for file, outcome in self.outcomes.items()})
        if self.table("rows").drop_nulls("perf_ratio")["verdict"].count():
            yield "For logic files, slower and faster are by the perf that they record, which proves nothing."
        if self.common_folder:
            yield f"The files are in {self.common_folder}."
        if self._others:
            yield f"Skipped {count(self._others, 'other file')}."

    def _said(self, by_file: Mapping[str, Iterable[str]]) -> Iterator[str]:
        """Each text once, with the file or the number of files that it is about."""
        files: dict[str, list[str]] = {}
        for file, texts in by_file.items():
            for text in texts:
                files.setdefault(text, []).append(file.removeprefix(self.common_folder))
        for text, named in sorted(files.items(), key=lambda item: -len(item[1]))[:_NAMED]:
            yield f"{count(len(named), 'file') if named[1:] else named[0]}: {text}"
        if len(files) > _NAMED:
            yield f"And {len(files) - _NAMED:,} more like these, in the files' own diffs."

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "files":
            table = pl.DataFrame([_file_row(*item) for item in sorted(self.outcomes.items())], _FILES, orient="row")
            worst = ("fails_gate", "new_errors", "removed", "slower", "changed", "moved", "added")
            table = table.sort(*worst, pl.col("change") != "unchanged", descending=True, maintain_order=True)
            return table.with_columns(id=pl.int_range(pl.len()))
        return self._stacked(name, is_brief=False)

    def _stacked(self, name: str, *, is_brief: bool) -> pl.DataFrame:
        parts = {file: _part(self.outcomes[file], name, is_brief=is_brief) for file in self.table()["file"]}
        empty = ROWS.to_frame() if name == "rows" else findings_table([])
        filled = {file: part for file, part in parts.items() if part.height} or {"": empty}
        table = pl.concat(part.with_columns(file=pl.lit(file)) for file, part in filled.items())
        table = table.select("file", *empty.columns).sort(_rank(name), maintain_order=True)
        return table.with_columns(id=pl.int_range(pl.len()))


def _stamps(*sides: Mapping[str, Member]) -> list[object]:
    """Only files on disk can change."""
    members = (member for side in sides for member in side.values() if member.place.path)
    return [(str(place), place.stamp()) for member in members for place in member.parts or [member.place]]


def _file_row(file: str, outcome: Outcome) -> tuple[object, ...]:
    rows = Counter[str]()
    for name in ("change", "verdict"):
        rows.update(dict(outcome.rows[name].value_counts().rows()))
    found, topics = Counter(finding.severity for finding in outcome.new_findings), dict(outcome.all_objections)
    before = printable(outcome.pair.old_file) if outcome.pair.old else None
    counts = (*(rows[name] for name in _COUNTS), found["error"], found["warning"])
    return file, file, outcome.change, outcome.words, before, *counts, bool(topics), "unreadable" in topics


def _part(outcome: Outcome, name: str, *, is_brief: bool) -> pl.DataFrame:
    if name == "rows":
        return outcome.rows
    findings: list[Finding] = outcome.new_findings if name == "new_findings" else outcome.old_findings
    most = _LISTED_FINDINGS if name == "new_findings" else 2
    return findings_table(listed(findings, lambda _: most) if is_brief else by_severity(findings))


def _rank(name: str) -> pl.Expr:
    """Rows of one rank stay by file, in the order of each file's own diff."""
    if name != "rows":
        return pl.col("severity").cast(pl.Enum(SEVERITIES))
    change = pl.col("change")
    ranks = [pl.col("fails_gate"), change == "removed", pl.col("verdict") == "slower", pl.col("verdict") == "faster"]
    ranks += [pl.col("retuned"), change == "moved", change == "added"]
    return pl.coalesce(*(pl.when(rank).then(n) for n, rank in enumerate(ranks)), len(ranks))
