"""Reading runs, in order, into a series."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.actions.loading import Openable, PathLike, load
from workbench.actions.scanning import find_runs
from workbench.core.errors import UnknownFormat, WorkbenchError
from workbench.core.file_patterns import make_natural_key
from workbench.core.findings import Finding, reject, warn
from workbench.core.parallel import pause_collector
from workbench.core.progress import track
from workbench.core.units import DEFAULT_THRESHOLD, count, make_printable, name_distinctly
from workbench.diffs.series import Series, SeriesContext
from workbench.diffs.series_runs import RunsBuilder
from workbench.documents.document import Document
from workbench.model.diff import DiffOptions
from workbench.model.gate import LOST_SCOPE, NEW_ERRORS, UNJUDGED, UNREADABLE

_NAMED = 3


def series(
    runs: PathLike | Iterable[Openable], labels: Sequence[str] | None = None, *, threshold: float = DEFAULT_THRESHOLD
) -> Series:
    """Find the steps, creeps and flips in many runs of one kind.

    A run that cannot be read is named in the summary, and stops nothing.

    Args:
        runs: A list, which keeps its order, or a glob or a folder, in which run2 comes before run10.
        labels: What to call the runs. The default is their file names.
        threshold: The smallest change of time that matters, as a fraction.

    Examples:
        >>> sorted(set(wb.series("sample_configs/nightly").table()["event"]))
        ['creep', 'flips', 'step']
    """
    options = DiffOptions(threshold)
    is_pattern = isinstance(runs, str | os.PathLike)
    given = [runs] if isinstance(runs, str | os.PathLike | Document) else list(runs)
    sources = [run for one in given for run in _expand_source(one, is_alone=is_pattern)]
    names = _name_runs(sources)
    if labels is not None and (isinstance(labels, str) or len(labels) != len(sources)):
        raise WorkbenchError(f"There are {count(len(sources), 'run')}, so give a list of as many labels.")
    reading = _SeriesReader()
    for source, label in track(
        zip(sources, names if labels is None else map(str, labels), strict=True), "Reading runs", len(sources)
    ):
        reading.add(source, make_printable(label))
    return reading.build_series(
        options, [] if is_pattern else list(_warn_of_order(names)), may_skip=len(given) < len(sources)
    )


def has_times(document: Document) -> bool:
    return document.measure == "time_ms"


def _expand_source(source: Openable, *, is_alone: bool) -> Sequence[Openable]:
    """List the runs that a source stands for. In a list, a folder is one run, such as AITER's tables of one night."""
    if not isinstance(source, str | os.PathLike):
        return [source]
    text = os.path.expanduser(source)  # noqa: PTH111
    return find_runs(source) if is_alone or (glob.escape(text) != text and not os.path.lexists(text)) else [source]


def _name_runs(sources: Sequence[Openable]) -> list[str]:
    def get_path(number: int, source: Openable) -> str:
        if isinstance(source, Document):
            return str(source.path or source.name)
        return os.fspath(source) if isinstance(source, str | os.PathLike) else f"run {number}"

    paths = [get_path(*numbered) for numbered in enumerate(sources, 1)]
    names = name_distinctly(paths)
    return names if len(set(names)) == len(names) else [f"{n}: {name}" for n, name in enumerate(names, 1)]


def _warn_of_order(names: list[str]) -> Iterator[Finding]:
    natural = sorted(names, key=make_natural_key)
    if names == sorted(names) != natural:
        early, late = next((a, b) for a, b in zip(names, natural, strict=True) if a != b)
        message = f"The runs are taken as given, and {early} comes before {late}. For natural order, quote the pattern."
        yield warn("run-order", message)


class _Unread(NamedTuple):
    source: Openable
    label: str
    error: WorkbenchError
    runs_before: int


class _SeriesReader:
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
            if not has_times(document):
                raise WorkbenchError(f"{label} is a {document.title}, which has no times. Compare two with diff.")
            with pause_collector():
                self._builder.add(label, document)
        except WorkbenchError as error:
            self._unread.append(_Unread(source, label, error.with_traceback(None), len(self._read)))
        else:
            self._read.append(source)
            self._latest = [*self._latest[-1:], document]

    def build_series(self, options: DiffOptions, cautions: list[Finding], *, may_skip: bool) -> Series:
        if len(self._read) < 2:
            cause = f" {self._unread[0].error}" if self._unread else ""
            raise WorkbenchError(f"A series takes two runs or more, and {len(self._read)} could be read.{cause}")
        others = [one for one in self._unread if may_skip and self._is_no_run(one)]
        unread = [one for one in self._unread if not (may_skip and self._is_no_run(one))]
        left_out = [f"Left out {one.label}: {_describe_cause(one.error)}" for one in unread[:_NAMED]]
        left_out += [f"Also left out: {_join_labels(unread[_NAMED:])}."] if unread[_NAMED:] else []
        cautions = [*cautions, *(warn("unreadable-run", text) for text in left_out)]
        notes = [f"Skipped what is no tuning file: {_join_labels(others)}."] if others else []
        last = (one for one in unread[-1:] if one.runs_before == len(self._read))
        failures = [reject(UNREADABLE, f"The last run cannot be read. {one.error}") for one in last]
        diff = self._latest[0].compare(self._latest[1], options)
        failures += [found for found in diff.gate_failures() if found.code in (LOST_SCOPE, NEW_ERRORS, UNJUDGED)]
        runs = self._builder.build()
        gaps = diff.evidence._replace(ratios=()).write_headline(runs.noun, options.threshold)
        about = SeriesContext(cautions, notes, failures, open_questions=gaps, sources=self._read)
        return Series(runs, options.threshold, about)

    def _is_no_run(self, unread: _Unread) -> bool:
        """Tell whether a file is something else, such as a README. A damaged run is named like the others."""
        suffix = Path(str(unread.source)).suffix
        return isinstance(unread.error, UnknownFormat) and all(Path(str(run)).suffix != suffix for run in self._read)


def _join_labels(unread: list[_Unread]) -> str:
    return ", ".join(one.label for one in unread)


def _describe_cause(error: WorkbenchError) -> str:
    return f"{error.cause}." if isinstance(error, UnknownFormat) else str(error)
