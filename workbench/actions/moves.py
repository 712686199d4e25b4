"""Across files: which were renamed, and which problems left one file for another."""

import posixpath
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import partial
from typing import NamedTuple

import polars as pl

from workbench.actions.folders import Folder, Member
from workbench.actions.loading import load_source
from workbench.actions.outcomes import Holding, Outcome, Pair, outcome_of, rows_of
from workbench.actions.registry import FORMATS, choices_of, compare
from workbench.core.choices import MergeableChoices, paired
from workbench.core.diff import DiffOptions
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Evidence
from workbench.core.parallel import map_files
from workbench.core.source import Source
from workbench.core.units import count, printable
from workbench.formats import HasSiblings

#: The share of their problems, and of the letters of their names, by which two files are alike.
_ALIKE, _ALIKE_NAMES = 0.5, 0.8
# Many files list the same sizes, so a rename takes a second sign: what they are for, the name, or the folder.
_SIGNS: list[tuple[Callable[[str, Holding], Hashable], float]] = [
    (lambda _, held: held.group or (held.kind, held.scopes), 0),
    (lambda file, _: posixpath.basename(file), 0),
    (lambda file, _: posixpath.dirname(file), _ALIKE_NAMES),
]


def renames(gone: Mapping[str, Holding], come: Mapping[str, Holding]) -> Iterator[tuple[str, str]]:
    """The old and the new path of each file that is both among those gone and among those come."""
    gone, come = dict(gone), dict(come)
    for sign, least in _SIGNS:
        offered: dict[Hashable, list[str]] = {}
        for new, now in come.items():
            offered.setdefault(sign(new, now), []).append(new)
        scored = []
        for old, new in ((file, to) for file, was in gone.items() for to in offered.get(sign(file, was), ())):
            if FORMATS[gone[old].kind].still_reads(old, new) and (shared := gone[old].likeness(come[new])) >= _ALIKE:
                name, folder = (
                    SequenceMatcher(None, part(old), part(new)).ratio()
                    for part in (posixpath.basename, posixpath.dirname)
                )
                scored += [(-shared - name - folder, old, new)] if name >= least else []
        for _, old, new in sorted(scored):
            if old in gone and new in come:
                del gone[old], come[new]
                yield old, new


def with_renames(outcomes: list[Outcome], threshold: float) -> list[Outcome]:
    """A removed and an added file that are one, compared with each other."""
    by_file = {outcome.pair.file: outcome for outcome in outcomes}
    gone = {file: o.was for file, o in by_file.items() if o.change == "removed" and o.was}
    come = {file: o.now for file, o in by_file.items() if o.change == "added" and o.now}
    pairs = [Pair(old, new, by_file[old].pair.old, by_file[new].pair.new) for old, new in renames(gone, come)]
    pairs += _unread_twins(outcomes)
    compared = map_files(
        partial(outcome_of, threshold), pairs, "Comparing renamed files", total_bytes=sum(p.size_bytes for p in pairs)
    )
    # Two that cannot be compared, such as ranges and sizes, stay apart.
    renamed = [o for o in compared if o and not o.is_unreadable]
    replaced = {file for outcome in renamed for file in outcome.pair[:2]}
    for outcome in renamed:
        outcome.change, outcome.words = "renamed", f"Was {outcome.pair.origin}; {outcome.words}"
        outcome.now = come.get(outcome.pair.file)
    return [*(outcome for outcome in outcomes if outcome.pair.file not in replaced), *renamed]


def _unread_twins(outcomes: list[Outcome]) -> Iterator[Pair]:
    """git knows that two files are identical even where it lacks their content."""
    unread = [outcome.pair for outcome in outcomes if outcome.is_unreadable]
    gone = {pair.old.place.stamp(): pair for pair in unread if pair.old and not pair.new}
    for pair in unread:
        twin = gone.pop(pair.new.place.stamp(), None) if pair.new and not pair.old else None
        if twin and all(format_.still_reads(twin.file, pair.file) for format_ in FORMATS.values()):
            yield Pair(twin.file, pair.file, twin.old, pair.new)


class _Move(NamedTuple):
    pair: Pair
    problems: pl.Series


def with_moves(outcomes: list[Outcome], after: Folder, threshold: float) -> list[Outcome]:
    """A removed row whose problem another file of its group has is `moved`, and listed once, under that file."""
    by_file = {outcome.pair.file: outcome for outcome in outcomes}
    hosts = _Hosts(outcomes, after)
    moves: list[tuple[Outcome, _Move]] = []
    for source in outcomes:
        left = source.removed
        for file, member, held in hosts.of(source) if len(left) else ():
            found = left.is_in(held.problems.implode()) & bool(
                source.was and source.was.capabilities <= held.capabilities
            )
            if found.any():
                moves.append(
                    (source, _Move(Pair(source.pair.old_file, file, source.pair.old, member), left.filter(found)))
                )
            if (left := left.filter(~found)).is_empty():
                break
    jobs = [move for _, move in moves]
    total = sum(move.pair.size_bytes for move in jobs)
    moved = map_files(partial(_moved_rows, threshold), jobs, "Following problems", total_bytes=total)
    for (source, (pair, _)), rows in zip(moves, moved, strict=True):
        if rows.height:
            _record(
                source,
                by_file.setdefault(
                    pair.file, Outcome(pair._replace(old=None, old_file=pair.file), "unchanged", "identical")
                ),
                rows,
            )
    return list(by_file.values())


class _Hosts:
    """The files in which a problem may be now: those that changed and then, read only if asked for, their siblings."""

    def __init__(self, outcomes: list[Outcome], after: Folder) -> None:
        self._after, self._groups = after, dict[Hashable, list[tuple[str, Member, Holding]]]()
        self._read: dict[str, Holding | None] = {o.pair.file: None for o in outcomes if o.words != "identical" or o.now}
        for outcome in outcomes:
            if outcome.now and outcome.pair.new:
                self._groups.setdefault(outcome.now.group, []).append(
                    (outcome.pair.file, outcome.pair.new, outcome.now)
                )

    def of(self, source: Outcome) -> Iterator[tuple[str, Member, Holding]]:
        if source.was is None or source.was.group is None:
            return
        still_reads = partial(FORMATS[source.was.kind].still_reads, source.pair.old_file)
        yield from (host for host in self._in_group(source, source.was) if still_reads(host[0]))

    def _in_group(self, source: Outcome, was: Holding) -> Iterator[tuple[str, Member, Holding]]:
        yield from (host for host in self._groups.get(was.group, ()) if host[0] != source.pair.file)
        format_ = FORMATS[was.kind]
        for place in (
            format_.siblings(self._after.root / source.pair.old_file) if isinstance(format_, HasSiblings) else ()
        ):
            if (file := self._after.path_of(place)) is not None and file not in self._read:
                self._read[file] = None
                # A problem that cannot be shown to be in a sibling stays lost.
                with suppress(WorkbenchError):
                    document = Member(place).load()
                    self._read[file] = Holding.of(document) if document else None
            if file and (held := self._read[file]) and held.group == was.group:
                yield file, Member(place), held


def _moved_rows(threshold: float, move: _Move) -> pl.DataFrame:
    before, after = (member and member.load() for member in (move.pair.old, move.pair.new))
    assert before and after
    table = (
        compare(before, after, DiffOptions(threshold)).table().filter(pl.col("change").is_in(["changed", "unchanged"]))
    )
    how = (
        pl.when(pl.col("change") == "changed")
        .then("kernel changed: " + pl.col("what_changed"))
        .otherwise(pl.lit("same kernel"))
    )
    return rows_of(table.filter(pl.col("problem").is_in(move.problems.implode()))).with_columns(
        change=pl.lit("moved"), what_changed=how, from_file=pl.lit(printable(move.pair.old_file))
    )


def with_moved_rows(
    before: Document | None, after: Document, arrivals: Sequence[tuple[Document | None, pl.Series]], gone: pl.Series
) -> Document | None:
    """What to compare `after` with: its old version, with each source's problems that arrived, and without the `gone`.

    No file holds that, so it cannot be saved over one.
    """
    old = choices_of(before or after)
    if not isinstance(old, MergeableChoices):
        return before
    leaving = old.named.filter(pl.col("problem").is_in(gone.implode()) | (before is None))["id"]
    document = old.without(leaving)
    for source, problems in arrivals:
        own, other = type(old)(document), type(old)(source or document)
        moved = pl.col("problem").is_in(problems.implode())
        try:
            document = own.take(other, paired(own, other).filter(moved, pl.col("before_id").is_null()))[0]
        except WorkbenchError:
            # Where the columns do not fit, only the rows that moved are compared.
            document = other.without(other.named.filter(~moved)["id"])
    return load_source(Source(f"earlier:{posixpath.basename(after.name)}", document.to_bytes()))


def _record(source: Outcome, host: Outcome, rows: pl.DataFrame) -> None:
    among = pl.col("problem").is_in(rows["problem"].implode())
    source.rows = source.rows.filter(~(among & (pl.col("change") == "removed")))
    host.rows = pl.concat([rows, host.rows.filter(~(among & (pl.col("change") == "added")))])
    pair = source.pair._replace(old_file=source.pair.file, file=host.pair.file)
    source.words += f" {rows.height:,} moved to {pair._replace(old_file=pair.file, file=pair.old_file).origin}."
    host.words = (
        f"{'Untouched.' if host.words == 'identical' else host.words} {rows.height:,} moved here from {pair.origin}."
    )
    old, new = (pl.coalesce(f"{side}_ms", f"{side}_perf") for side in ("before", "after"))
    evidence = Evidence.of_retuned(rows.filter("retuned", old.is_not_null()), old, new)
    host.evidence = Evidence.total([host.evidence, evidence])
    host.objections += [("unjudged", evidence.doubt("problem"))] if evidence.untimed else []
    if (worse := rows.filter("fails_gate")).height:
        host.objections.append(
            ("worse", f"{count(worse.height, 'problem')} moved to a worse kernel, first {worse['problem'][0]}.")
        )
