"""Two folders, compared by meaning across their files."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial

import polars as pl

from workbench.actions.folders.fallbacks import list_fallbacks
from workbench.actions.folders.file_changes import FileChange, FilePair, compare_file
from workbench.actions.folders.folder import Folder, Member
from workbench.actions.folders.joint_errors import add_joint_errors
from workbench.actions.folders.moves import apply_moved_rows, mark_moves, pair_renames
from workbench.core.errors import WorkbenchError
from workbench.core.findings import SEVERITIES, Finding, Findings, reject, warn
from workbench.core.parallel import map_files
from workbench.core.summary import Summary, build_count_figure
from workbench.core.units import count, make_printable
from workbench.documents.document import Document
from workbench.model.changed_rows import MEASURES, ROWS
from workbench.model.diff import Diff, DiffOptions
from workbench.model.evidence import Evidence
from workbench.model.gate import LOST, LOST_SCOPE, NEW_ERRORS, UNJUDGED, UNREADABLE, WORSE

_COUNTS = ("slower", "faster", "changed", "added", "moved", "removed")
_FILES = pl.Schema(
    {
        **dict.fromkeys(("file", "problem", "change", "what_changed", "before_file"), pl.String),
        **dict.fromkeys((*_COUNTS, "new_errors", "new_warnings"), pl.Int64),
        **dict.fromkeys(("fails_gate", "unreadable"), pl.Boolean),
    }
)
#: What is said of several files that fail the gate for one reason.
_FAILURES = {
    LOST_SCOPE: "stopped serving a GPU or problem type",
    NEW_ERRORS: "gained errors",
    WORSE: "got worse",
    LOST: "lost problems",
    UNREADABLE: "cannot be read",
    UNJUDGED: "lack new times",
}
_NAMED, _LISTED_FINDINGS = 3, 20
#: A folder that all files share is said once if its path is longer than this.
_LONG_PATH = 30


class FolderDiff(Diff[Folder]):
    """A row per tuning file, worst first; `rows` has what changed inside them, and two tables have the findings."""

    _noun = "file"
    #: Whether files that the change does not touch go unread.
    is_partial = False

    def __init__(self, before: Folder, after: Folder, options: DiffOptions, warnings: Iterable[str] = ()) -> None:
        super().__init__(before, after, options)
        old, new = self._list_members()
        pairs = [FilePair(name, name, old.get(name), new.get(name)) for name in sorted(old.keys() | new.keys())]
        self._stamps = _read_stamps(old, new)
        total = sum(pair.size_bytes for pair in pairs)
        found = map_files(partial(compare_file, options.threshold), pairs, "Comparing files", total_bytes=total)
        outcomes = pair_renames(self._select_changes(list(filter(None, found))), options.threshold)
        add_joint_errors(outcomes, before, after)
        self.outcomes = {make_printable(o.pair.file): o for o in mark_moves(outcomes, after, options.threshold)}
        self._others, self._given_warnings = found.count(None), tuple(warnings)

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("files", "rows", "new_findings", "old_findings")

    def file(self, path: str) -> Diff[Document]:
        """Give one file's own diff.

        Args:
            path: Its `file` in the main table, or enough of the end of that.

        Examples:
            >>> folder = "sample_configs/miopen"
            >>> wb.diff(folder, folder).file("gfx90a68_after.fdb.txt").changes().height
            0
        """
        before, after = self.load_sides(path)
        if not (before and after):
            raise WorkbenchError(f"{path} is only on one side, so it has no diff. Its problems are in table('rows').")
        return before.compare(after, DiffOptions(self.options.threshold))

    def load_sides(self, path: str) -> tuple[Document | None, Document | None]:
        path = make_printable(str(path))
        pairs = {make_printable(file): o.pair for o in self.outcomes.values() for file in o.pair[:2]}
        named = [pairs[path]] if path in pairs else [pair for file, pair in pairs.items() if file.endswith(f"/{path}")]
        if len(set(named)) != 1:
            raise WorkbenchError(
                f"{path} names {count(len(set(named)), 'tuning file')} here. Take a `file` from table()."
            )
        before, after = (member and member.load() for member in (named[0].old, named[0].new))
        return before, after

    def load_sides_as_reviewed(self, path: str) -> tuple[Document | None, Document | None]:
        """Load both sides. The old one also has the rows that moved here, and lacks those that moved away."""
        (before, after), moved = self.load_sides(path), self.table("rows").filter(change="moved")
        pair = self.outcomes[path].pair
        arrivals = [
            (self.load_sides(str(source))[0], rows["problem"])
            for (source,), rows in moved.filter(file=path).group_by("from_file", maintain_order=True)
        ]
        departures = moved.filter(from_file=make_printable(pair.old_file))["problem"]
        if after is None or not (arrivals or len(departures)):
            return before, after
        return apply_moved_rows(before if pair.old else None, after, arrivals, departures), after

    def refresh(self) -> "FolderDiff":
        """Compare the files as they are now. While none has changed, that gives this same diff."""
        before, after = (Folder(side.root, side.name) for side in (self.before, self.after))
        if _read_stamps(before.members, after.members) == self._stamps:
            return self
        return FolderDiff(before, after, self.options, self._given_warnings)

    @cached_property
    def common_folder(self) -> str:
        """The folder that all files share, with a slash at its end. It is empty if it is short."""
        folder = posixpath.commonpath([posixpath.dirname(file) for file in self.outcomes] or [""])
        return f"{folder}/" if len(folder) > _LONG_PATH else ""

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        if name == "rows":
            return ("file", "problem", "change", *MEASURES, "verdict", "what_changed")
        if name == "files":
            return ("file", "change", *(n for n in (*_COUNTS, "new_errors") if self.table()[n].sum()), "what_changed")
        return ("file", "severity", "code", "where", "message", "remedy")

    def changes(self) -> pl.DataFrame:
        busy = pl.any_horizontal(pl.col("fails_gate"), pl.col(*_COUNTS, "new_warnings") > 0)
        return self.table().filter((pl.col("change") != "unchanged") | busy)

    def _list_changed_rows(self) -> pl.DataFrame:
        if self.table("rows").is_empty():
            return self.table("rows")
        parts = (own.sizes.with_columns(file=pl.lit(file)) for file, own in self.outcomes.items() if own.rows.height)
        sizes = pl.concat(parts, how="diagonal_relaxed").unique(["file", "problem"])
        fallbacks = list_fallbacks(self.before, self.after, self.outcomes)
        rows = self.table("rows").join(sizes, ["file", "problem"], "left", maintain_order="left")
        return rows.join(fallbacks, ["file", "problem", "change"], "left", maintain_order="left")

    def list_notable(self, name: str) -> pl.DataFrame:
        rows = self._stack_tables(name, is_brief=True) if name.endswith("findings") else super().list_notable(name)
        return rows.with_columns(pl.col("file").str.strip_prefix(self.common_folder))

    def summary(self) -> Summary:
        files = self.table()
        total = files.select(pl.col(pl.Int64, pl.Boolean).sum()).row(0, named=True)
        lost = sum(outcome.lost for outcome in self.outcomes.values())
        problems = {"lost": lost, **{name: total[name] for name in _COUNTS[:-1]}}
        parts = [f"{amount:,} {name}" for name, amount in problems.items() if amount]
        parts[:1] = [part.replace(" ", " problem " if part.startswith("1 ") else " problems ") for part in parts[:1]]
        lost_scopes = len(self._find_failing(LOST_SCOPE))
        read = files.filter(~pl.col("unreadable"))["change"]
        whole = {name: (read == name).sum() for name in ("renamed", "added", "removed")}
        whole |= {"unreadable": total["unreadable"], "now for another GPU or problem type": lost_scopes}
        others = [f"{count(int(amount), 'file')} {name}" for name, amount in whole.items() if amount]
        broken = max(total["new_errors"], len(self._find_failing(NEW_ERRORS)))
        others += [count(broken, "new error")] if broken else []
        told = "; ".join(filter(None, [", ".join(parts), ", ".join(others)]))
        evidence = self.evidence
        sameness = "No kernel changed" if evidence.is_remeasured else "No change"
        sentence = f"{told}, in {self._describe_extent()}." if told else f"{sameness} in {self._describe_extent()}."
        proven = (outcome.rows["verdict"] for outcome in self.outcomes.values() if not outcome.evidence.ratios)
        has_proven = any(verdicts.is_in(["slower", "faster"]).any() for verdicts in proven)
        sentence += evidence.write_headline("problem", self.options.threshold, beside_proven=has_proven)
        sentence = sentence if files.height else "No tuning file is touched."
        speed = (
            build_count_figure("slower", total["slower"], "bad"),
            build_count_figure("faster", total["faster"], "good"),
        )
        figures = (
            build_count_figure("lost", lost, "bad"),
            *(speed if any(outcome.judges_speed for outcome in self.outcomes.values()) else ()),
            build_count_figure("new errors", broken, "bad"),
            *([build_count_figure("new warnings", total["new_warnings"], "warn")] if total["new_warnings"] else ()),
        )
        return Summary(sentence, figures, tuple(self._list_cautions()), tuple(self._list_notes()))

    @property
    def judges_speed(self) -> bool:
        compared = [outcome for outcome in self.outcomes.values() if outcome.kind]
        return not compared or any(outcome.judges_speed for outcome in compared)

    @property
    def evidence(self) -> Evidence:
        return Evidence.add_up(outcome.evidence for outcome in self.outcomes.values())

    def gate_failures(self) -> Iterator[Finding]:
        """Give one finding for each reason, however many files it concerns."""
        for code, words in _FAILURES.items():
            if found := self._find_failing(code):
                named = " ".join(found.abridge(_NAMED).messages)
                yield reject(code, f"{count(len(found), 'file')} {words}. {named}" if found[1:] else named)

    def describe_gate_briefly(self) -> str:
        """Word the reasons for a place beside the list of files, which names them."""
        failing = ((self._find_failing(code), words) for code, words in _FAILURES.items())
        return "; ".join(f"{count(len(found), 'file')} {words}" for found, words in failing if found)

    def _list_members(self) -> tuple[Mapping[str, Member], Mapping[str, Member]]:
        return self.before.members, self.after.members

    def _select_changes(self, outcomes: list[FileChange]) -> list[FileChange]:
        return outcomes

    def _describe_extent(self) -> str:
        touched, everything = self.changes().height, count(self.table().height, "file")
        return f"{touched:,} of {everything}" if 0 < touched < self.table().height else everything

    def _find_failing(self, code: str) -> Findings:
        """Give a finding for each file that fails the gate for this reason, the worst file first."""
        failures = ((file, self.outcomes[file].gate_failures) for file in self.table()["file"])
        reasons = ((file, [found.message for found in own if found.code == code]) for file, own in failures)
        return Findings(
            reject(code, f"{file.removeprefix(self.common_folder)}: {' '.join(own)}") for file, own in reasons if own
        )

    def _list_cautions(self) -> Iterable[Finding]:
        by_file = {file: outcome.cautions for file, outcome in self.outcomes.items()}
        return (*(warn("unused-arch", text) for text in self._given_warnings), *self._gather(by_file))

    def _list_notes(self) -> Iterator[str]:
        yield from self._gather({file: outcome.highlights for file, outcome in self.outcomes.items()}).messages
        if self.table("rows").drop_nulls("perf_ratio")["verdict"].count():
            yield "For logic files, slower and faster are by the perf that they record, which proves nothing."
        if self.common_folder:
            yield f"The files are in {self.common_folder}."
        if self._others:
            yield f"Skipped {count(self._others, 'other file')}."

    def _gather(self, by_file: Mapping[str, Iterable[Finding]]) -> Findings:
        """Give each message once, with the file or the number of files that it is about, the commonest first."""
        files: dict[Finding, list[str]] = {}
        for file, findings in by_file.items():
            for finding in findings:
                files.setdefault(finding, []).append(file.removeprefix(self.common_folder))
        return Findings(
            Finding(
                "in-files", found.severity, f"{count(len(named), 'file') if named[1:] else named[0]}: {found.message}"
            )
            for found, named in sorted(files.items(), key=lambda item: -len(item[1]))
        ).abridge(_NAMED)

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "files":
            table = pl.DataFrame(
                [_build_file_row(*item) for item in sorted(self.outcomes.items())], _FILES, orient="row"
            )
            worst = ("fails_gate", "new_errors", "removed", "slower", "changed", "moved", "added")
            table = table.sort(*worst, pl.col("change") != "unchanged", descending=True, maintain_order=True)
            return table.with_columns(id=pl.int_range(pl.len()))
        return self._stack_tables(name, is_brief=False)

    def _stack_tables(self, name: str, *, is_brief: bool) -> pl.DataFrame:
        parts = {file: _tabulate_file(self.outcomes[file], name, is_brief=is_brief) for file in self.table()["file"]}
        empty = ROWS.to_frame() if name == "rows" else Findings().table()
        filled = {file: part for file, part in parts.items() if part.height} or {"": empty}
        table = pl.concat(part.with_columns(file=pl.lit(file)) for file, part in filled.items())
        table = table.select("file", *empty.columns).sort(_rank_rows(name), maintain_order=True)
        return table.with_columns(id=pl.int_range(pl.len()))


def _read_stamps(*sides: Mapping[str, Member]) -> list[object]:
    """Only files on disk can change."""
    members = (member for side in sides for member in side.values() if member.place.path)
    return [(str(place), place.read_stamp()) for member in members for place in member.parts or [member.place]]


def _build_file_row(file: str, outcome: FileChange) -> tuple[object, ...]:
    rows = Counter[str]()
    for name in ("change", "verdict"):
        rows.update(dict(outcome.rows[name].value_counts().rows()))
    found = Counter(finding.severity for finding in outcome.new_findings)
    before = make_printable(outcome.pair.old_file) if outcome.pair.old else None
    counts = (*(rows[name] for name in _COUNTS), found["error"], found["warning"])
    return (
        file,
        file,
        outcome.change,
        outcome.words,
        before,
        *counts,
        bool(outcome.gate_failures),
        outcome.is_unreadable,
    )


def _tabulate_file(outcome: FileChange, name: str, *, is_brief: bool) -> pl.DataFrame:
    if name == "rows":
        return outcome.rows
    findings = Findings(outcome.new_findings if name == "new_findings" else outcome.old_findings)
    most = _LISTED_FINDINGS if name == "new_findings" else 2
    return (findings.abridge(most) if is_brief else findings.sort_by_severity()).table()


def _rank_rows(name: str) -> pl.Expr:
    """Rank the rows of a table, worst first. Rows of one rank stay by file, in the order of each file's own diff."""
    if name != "rows":
        return pl.col("severity").cast(pl.Enum(SEVERITIES))
    change = pl.col("change")
    ranks = [pl.col("fails_gate"), change == "removed", pl.col("verdict") == "slower", pl.col("verdict") == "faster"]
    ranks += [pl.col("retuned"), change == "moved", change == "added"]
    return pl.coalesce(*(pl.when(rank).then(n) for n, rank in enumerate(ranks)), len(ranks))
