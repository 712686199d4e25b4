"""Across files: comparing those that were renamed, and following the problems that left one file for another."""

import posixpath
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import NamedTuple

import polars as pl

from workbench.actions.folders.file_changes import FileChange, FilePair, FileProblems, compare_file
from workbench.actions.folders.folder import Folder, Member
from workbench.actions.folders.renames import find_renames
from workbench.actions.registry import FORMATS, find_class, find_folder_class, load_source
from workbench.core.errors import WorkbenchError
from workbench.core.findings import reject
from workbench.core.parallel import map_files
from workbench.core.source import Source
from workbench.core.units import count, make_printable
from workbench.documents.document import Document
from workbench.model.changed_rows import select_shared_columns
from workbench.model.comparing import pair_entries
from workbench.model.diff import DiffOptions
from workbench.model.evidence import Evidence
from workbench.model.gate import UNJUDGED, WORSE


def pair_renames(outcomes: list[FileChange], threshold: float) -> list[FileChange]:
    """Replace each removed and added file that are really one file by their comparison."""
    by_file = {outcome.pair.file: outcome for outcome in outcomes}
    gone = {file: o.was for file, o in by_file.items() if o.change == "removed" and o.was}
    come = {file: o.now for file, o in by_file.items() if o.change == "added" and o.now}
    pairs = [FilePair(old, new, by_file[old].pair.old, by_file[new].pair.new) for old, new in find_renames(gone, come)]
    pairs += _pair_unread_twins(outcomes)
    compared = map_files(
        partial(compare_file, threshold), pairs, "Comparing renamed files", total_bytes=sum(p.size_bytes for p in pairs)
    )
    # Two that cannot be compared, such as ranges and sizes, stay apart.
    renamed = [o for o in compared if o and not o.is_unreadable]
    replaced = {file for outcome in renamed for file in outcome.pair[:2]}
    for outcome in renamed:
        outcome.change, outcome.words, outcome.is_identical = (
            "renamed",
            f"Was {outcome.pair.origin}; {outcome.words}",
            False,
        )
        outcome.now = come.get(outcome.pair.file)
    return [*(outcome for outcome in outcomes if outcome.pair.file not in replaced), *renamed]


def _pair_unread_twins(outcomes: list[FileChange]) -> Iterator[FilePair]:
    """Pair identical files that could not be read.

    git knows that two files are identical even where it lacks their content.
    """
    unread = [outcome.pair for outcome in outcomes if outcome.is_unreadable]
    gone = {pair.old.place.read_stamp(): pair for pair in unread if pair.old and not pair.new}
    for pair in unread:
        twin = gone.pop(pair.new.place.read_stamp(), None) if pair.new and not pair.old else None
        if twin and all(find_class(kind).still_reads(twin.file, pair.file) for kind in FORMATS):
            yield FilePair(twin.file, pair.file, twin.old, pair.new)


class _Move(NamedTuple):
    pair: FilePair
    problems: pl.Series


def mark_moves(outcomes: list[FileChange], after: Folder, threshold: float) -> list[FileChange]:
    """Mark a removed row as `moved` if another file of its group has its problem, and list it under that file."""
    by_file = {outcome.pair.file: outcome for outcome in outcomes}
    hosts = _HostFinder(outcomes, after)
    moves: list[tuple[FileChange, _Move]] = []
    for source in outcomes:
        left = source.removed
        for file, member, held in hosts.find_hosts(source) if len(left) else ():
            found = left.is_in(held.problems.implode()) & bool(
                source.was and source.was.capabilities <= held.capabilities
            )
            if found.any():
                moves.append(
                    (source, _Move(FilePair(source.pair.old_file, file, source.pair.old, member), left.filter(found)))
                )
            if (left := left.filter(~found)).is_empty():
                break
    jobs = [move for _, move in moves]
    total = sum(move.pair.size_bytes for move in jobs)
    moved = map_files(partial(_list_moved_rows, threshold), jobs, "Following problems", total_bytes=total)
    for (source, (pair, _)), rows in zip(moves, moved, strict=True):
        if rows.height:
            _record(
                source,
                by_file.setdefault(
                    pair.file,
                    FileChange(
                        pair._replace(old=None, old_file=pair.file), "unchanged", "identical", is_identical=True
                    ),
                ),
                rows,
            )
    return list(by_file.values())


class _Host(NamedTuple):
    file: str
    member: Member
    held: FileProblems


class _HostFinder:
    """The files in which a problem may be now: those that changed and then, read only if asked for, their siblings.

    Hosts are indexed by the removed problems that they have, so that no file is held against every other.
    """

    def __init__(self, outcomes: list[FileChange], after: Folder) -> None:
        self._after, self._hosts = after, dict[tuple[Hashable, str], list[_Host]]()
        self._removed = {problem for outcome in outcomes for problem in outcome.removed}
        self._read = {o.pair.file for o in outcomes if not o.is_identical or o.now}
        #: The files whose siblings have all been read.
        self._known_families = set[str]()
        for outcome in outcomes:
            if outcome.now and outcome.pair.new:
                self._add(_Host(outcome.pair.file, outcome.pair.new, outcome.now))

    def _add(self, host: _Host) -> None:
        for problem in self._removed and self._removed.intersection(host.held.problems.to_list()):
            self._hosts.setdefault((host.held.group, problem), []).append(host)

    def find_hosts(self, source: FileChange) -> Iterator[_Host]:
        if (was := source.was) is None or was.group is None:
            return
        given, still_reads = {source.pair.file}, partial(find_class(was.kind).still_reads, source.pair.old_file)
        removed = source.removed.to_list()
        for _ in chain([None], self._read_siblings(source.pair.old_file, was.kind)):
            for host in (host for problem in removed for host in self._hosts.get((was.group, problem), ())):
                if host.file not in given:
                    given.add(host.file)
                    yield from [host] * still_reads(host.file)

    def _read_siblings(self, file: str, kind: str) -> Iterator[None]:
        """Read the siblings that are not known yet, and pause after each."""
        folder_class = find_folder_class(kind)
        if folder_class is None or file in self._known_families:
            return
        places = {self._after.find_path(place): place for place in folder_class.list_siblings(self._after.root / file)}
        for path, place in places.items():
            if path is not None and path not in self._read:
                self._read.add(path)
                # A problem that cannot be shown to be in a sibling stays lost.
                with suppress(WorkbenchError):
                    if document := Member(place).load():
                        self._add(_Host(path, Member(place), FileProblems.from_document(document)))
                yield
        if folder_class.files_are == "joined":
            self._known_families.update(filter(None, places))


def _list_moved_rows(threshold: float, move: _Move) -> pl.DataFrame:
    before, after = (member and member.load() for member in (move.pair.old, move.pair.new))
    assert before and after
    table = (
        before.compare(after, DiffOptions(threshold)).table().filter(pl.col("change").is_in(["changed", "unchanged"]))
    )
    how = (
        pl.when(pl.col("change") == "changed")
        .then("kernel changed: " + pl.col("what_changed"))
        .otherwise(pl.lit("same kernel"))
    )
    return select_shared_columns(table.filter(pl.col("problem").is_in(move.problems.implode()))).with_columns(
        change=pl.lit("moved"), what_changed=how, from_file=pl.lit(make_printable(move.pair.old_file))
    )


def apply_moved_rows(
    before: Document | None, after: Document, arrivals: Sequence[tuple[Document | None, pl.Series]], gone: pl.Series
) -> Document | None:
    """Build what `after` is compared with: its old version, with the problems that arrived and without the `gone`.

    No file holds that, so it cannot be saved over one.
    """
    old = before or after
    if old.read_only:
        return before
    document = old.remove_keys(
        old.named_entries.filter(pl.col("problem").is_in(gone.implode()) | (before is None))["id"]
    )
    for source, problems in arrivals:
        other, moved = source or document, pl.col("problem").is_in(problems.implode())
        try:
            lacking = pair_entries(document, other).filter(moved, pl.col("before_id").is_null())
            document = document.take_entries(other, lacking)[0]
        except WorkbenchError:
            # Where the columns do not fit, only the rows that moved are compared.
            document = other.filter_entries(other.named_entries.filter(moved)["id"])
    return load_source(Source(f"earlier:{posixpath.basename(after.name)}", document.to_bytes()))


def _record(source: FileChange, host: FileChange, rows: pl.DataFrame) -> None:
    among = pl.col("problem").is_in(rows["problem"].implode())
    source.rows = source.rows.filter(~(among & (pl.col("change") == "removed")))
    host.rows = pl.concat([rows, host.rows.filter(~(among & (pl.col("change") == "added")))])
    pair = source.pair._replace(old_file=source.pair.file, file=host.pair.file)
    source.words += f" {rows.height:,} moved to {pair._replace(old_file=pair.file, file=pair.old_file).origin}."
    host.words = f"{'Untouched.' if host.is_identical else host.words} {rows.height:,} moved here from {pair.origin}."
    host.is_identical = False
    old, new = (pl.coalesce(f"{side}_ms", f"{side}_perf") for side in ("before", "after"))
    evidence = Evidence.from_retuned(rows.filter("retuned", old.is_not_null()), old, new)
    host.evidence = Evidence.add_up([host.evidence, evidence])
    host.failures += [reject(UNJUDGED, evidence.explain_doubt("problem"))] if evidence.untimed else []
    if (worse := rows.filter("fails_gate")).height:
        host.failures.append(
            reject(WORSE, f"{count(worse.height, 'problem')} moved to a worse kernel, first {worse['problem'][0]}.")
        )
