"""Reading runs, in order, into a series."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.actions.loading import Openable, PathLike, load
from workbench.actions.patterns import natural_order
from workbench.actions.registry import FORMATS, choices_of, compare
from workbench.actions.scanning import runs_matching
from workbench.core.diff import DiffOptions
from workbench.core.document import Document
from workbench.core.errors import UnknownFormat, WorkbenchError
from workbench.core.gate import Topic
from workbench.core.parallel import collector_paused
from workbench.core.progress import track
from workbench.core.units import DEFAULT_THRESHOLD, count, distinct_names, printable
from workbench.stats.series.result import Circumstances, Series
from workbench.stats.series.runs import RunsBuilder

_NAMED = 3


def series(
    runs: PathLike | Iterable[Openable], labels: Sequence[str] | None = None, *, threshold: float = DEFAULT_THRESHOLD
) -> Series:
    """Steps, creeps and flips in runs of one kind. A list keeps its order; in a glob or a folder, run2 precedes run10.

    A run that cannot be read is named in the summary, and stops nothing.
    """
    options = DiffOptions(threshold)
    is_pattern = isinstance(runs, str | os.PathLike)
    given = [runs] if isinstance(runs, str | os.PathLike | Document) else list(runs)
    sources = [run for one in given for run in _expanded(one, is_alone=is_pattern)]
    names = _names(sources)
    if labels is not None and (isinstance(labels, str) or len(labels) != len(sources)):
        raise WorkbenchError(f"There are {count(len(sources), 'run')}, so give a list of as many labels.")
    reading = _Reading()
    for source, label in track(
        zip(sources, names if labels is None else map(str, labels), strict=True), "Reading runs", len(sources)
    ):
        reading.add(source, printable(label))
    return reading.result(options, [] if is_pattern else list(_misordered(names)), may_skip=len(given) < len(sources))


def has_times(document: Document) -> bool:
    choices = FORMATS[document.kind].choices
    return bool(choices and choices.measure == "time_ms")


def _expanded(source: Openable, *, is_alone: bool) -> Sequence[Openable]:
    """In a list, a folder is one run, such as AITER's tables of one night."""
    if not isinstance(source, str | os.PathLike):
        return [source]
    text = os.path.expanduser(source)  # noqa: PTH111
    return runs_matching(source) if is_alone or (glob.escape(text) != text and not os.path.lexists(text)) else [source]


def _names(sources: Sequence[Openable]) -> list[str]:
    def path(number: int, source: Openable) -> str:
        if isinstance(source, Document):
            return str(source.path or source.name)
        return os.fspath(source) if isinstance(source, str | os.PathLike) else f"run {number}"

    paths = [path(*numbered) for numbered in enumerate(sources, 1)]
    names = distinct_names(paths)
    return names if len(set(names)) == len(names) else [f"{n}: {name}" for n, name in enumerate(names, 1)]


def _misordered(names: list[str]) -> Iterator[str]:
    natural = sorted(names, key=natural_order)
    if names == sorted(names) != natural:
        early, late = next((a, b) for a, b in zip(names, natural, strict=True) if a != b)
        yield f"The runs are taken as given, and {early} comes before {late}. For natural order, quote the pattern."


class _Unread(NamedTuple):
    source: Openable
    label: str
    error: WorkbenchError
    runs_before: int


class _Reading:
    def __init__(self) -> None:
        self._builder = RunsBuilder()
        self._read: list[Openable] = []
        self._unread: list[_Unread] = []
        self._latest: list[Document] = []

    def add(self, source: Openable, label: str) -> None:
        try:
            document = load(source)
            if self._latest and document.kind != (first := self._latest[0]).kind:
                raise WorkbenchError(f"{label} is a {document.title}, and no {first.title} as the runs before it are.")
            if not has_times(document) or (choices := choices_of(document)) is None:
                raise WorkbenchError(f"{label} is a {document.title}, which has no times. Compare two with diff.")
            with collector_paused():
                self._builder.add(label, choices)
        except WorkbenchError as error:
            self._unread.append(_Unread(source, label, error.with_traceback(None), len(self._read)))
        else:
            self._read.append(source)
            self._latest = [*self._latest[-1:], document]

    def result(self, options: DiffOptions, warnings: list[str], *, may_skip: bool) -> Series:
        if len(self._read) < 2:
            cause = f" {self._unread[0].error}" if self._unread else ""
            raise WorkbenchError(f"A series takes two runs or more, and {len(self._read)} could be read.{cause}")
        others = [one for one in self._unread if may_skip and self._is_no_run(one)]
        unread = [one for one in self._unread if not (may_skip and self._is_no_run(one))]
        warnings += [f"Left out {one.label}: {_cause(one.error)}" for one in unread[:_NAMED]]
        warnings += [f"Also left out: {_listed(unread[_NAMED:])}."] if unread[_NAMED:] else []
        notes = [f"Skipped what is no tuning file: {_listed(others)}."] if others else []
        last = (one for one in unread[-1:] if one.runs_before == len(self._read))
        objections: list[tuple[Topic, str]] = [("unreadable", f"The last run cannot be read. {o.error}") for o in last]
        diff = compare(self._latest[0], self._latest[1], options)
        objections += [reason for reason in diff.objections() if reason[0] in ("scope", "errors", "unjudged")]
        runs = self._builder.built()
        gaps = diff.evidence()._replace(ratios=()).headline(runs.noun, options.threshold)
        about = Circumstances(warnings, notes, objections, open_questions=gaps, sources=self._read)
        return Series(runs, options.threshold, about)

    def _is_no_run(self, unread: _Unread) -> bool:
        """Such as a README among the runs. A damaged run is named like the others."""
        suffix = Path(str(unread.source)).suffix
        return isinstance(unread.error, UnknownFormat) and all(Path(str(run)).suffix != suffix for run in self._read)


def _listed(unread: list[_Unread]) -> str:
    return ", ".join(one.label for one in unread)


def _cause(error: WorkbenchError) -> str:
    return f"{error.cause}." if isinstance(error, UnknownFormat) else str(error)
