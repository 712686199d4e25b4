"""What is wrong with a config, or worth knowing about it."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any

import polars as pl

from workbench.core.findings import Finding, Severity
from workbench.core.units import format_duration
from workbench.formats.hipdnn.content import CURRENT_VERSION, Content
from workbench.formats.hipdnn.engines import may_be_successor, suggest_name
from workbench.formats.hipdnn.flaws import find_flaws
from workbench.formats.hipdnn.problem import parse_problem
from workbench.formats.hipdnn.repairs import mend_entry
from workbench.model.timed import NO_TIME, RETUNE

_IGNORED = "hipDNN ignores the whole file"
_FILE = "the whole file"
# A slow first sample often lifts the deviation to half the mean and leaves the minimum sound.
_NOISY = 0.5


def explain_rejection(content: Content) -> str:
    """Give the first cause for which hipDNN does not load a file."""
    for fault in content.faults:
        if not fault.harmless:
            return f"{_IGNORED}, because of {fault.what} on line {fault.line}."
    position = content.rows["fault"].is_not_null().arg_true()[0]
    return f"{_IGNORED}, because in entry {position} {content.rows['fault'][position]}."


def check(content: Content) -> Iterator[Finding]:
    checker = _Checker(content)
    return chain(
        checker.check_file(),
        checker.check_entries(),
        checker.order(),
        checker.check_engines(),
        checker.check_measurements(),
    )


class _Checker:
    def __init__(self, content: Content) -> None:
        self._content = content
        self._rows = content.rows.with_row_index()

    @cached_property
    def _lines(self) -> list[int]:
        return self._content.layout.list_first_lines()

    def _select_rows(self, condition: pl.Expr) -> Iterator[dict[str, Any]]:
        return self._rows.filter(condition).iter_rows(named=True)

    def _build_finding(
        self, row: dict[str, Any], code: str, severity: Severity, message: str, remedy: str, **more: Any
    ) -> Finding:
        where = f"entry {row['index']}, line {self._lines[row['index']]}"
        return Finding(code, severity, message, where, remedy, row["id"], subject=row["problem"], **more)

    def check_file(self) -> Iterator[Finding]:
        content = self._content
        for fault in content.faults:
            effect = "The tuner refuses to add to the file" if fault.harmless else _IGNORED
            severity: Severity = "warning" if fault.harmless else "error"
            message = f"{effect}, because of {fault.what}."
            yield Finding(
                fault.code, severity, message, f"line {fault.line}", "Repair mends it.", fix="repair", subject=_FILE
            )
        if content.version < CURRENT_VERSION:
            message = "Version 1 matches tensors by position, and the tuner refuses to add to it."
            yield Finding("old-version", "warning", message, _FILE, "Upgrade it to version 2.", fix="upgrade")
        elif content.version > CURRENT_VERSION:
            message = f"Version {content.version} is newer than the workbench knows. It is read as version 2."
            yield Finding("newer-version", "warning", message, _FILE, "It is read-only here.")
        if content.rows.is_empty():
            yield Finding("no-entries", "warning", "The file has no entries.", _FILE, "Run the tuner, or add one.")

    def check_entries(self) -> Iterator[Finding]:
        for row in self._select_rows(pl.col("fault").is_not_null()):
            message = f"{_IGNORED}, because {row['fault']}."
            if mend_entry(self._content, row["index"]) is None:
                yield self._build_finding(row, "invalid-entry", "error", message, "Edit the entry, or delete it.")
            else:
                yield self._build_finding(row, "invalid-entry", "error", message, "Repair mends it.", fix="repair")
        for row in self._select_rows(pl.col("flawed")):
            for flaw in find_flaws(parse_problem(row["problem"])):
                yield self._build_finding(
                    row, flaw.code, "error", f"This entry can never match: {flaw.cause}.", flaw.remedy
                )

    def order(self) -> Iterator[Finding]:
        shadowers = self._content.shadowers
        for row in self._select_rows(pl.col("index").is_in(list(shadowers))):
            first = self._rows.row(shadowers[row["index"]], named=True)
            same = first["engine_id"] == row["engine_id"]
            effect = "with the same engine" if same else f"so {first['engine']} runs, not {row['engine']}"
            if first["key"] == row["key"]:
                message = f"Entry {first['index']} is for the same problem and comes first, {effect}."
                yield self._build_finding(row, "duplicate", "warning", message, "Delete one of the two.")
            else:
                message = f"Entry {first['index']} ({first['problem']}) is more general and comes first, {effect}."
                yield self._build_finding(
                    row, "shadowed", "warning", message, f"Move this entry above entry {first['index']}."
                )

    def check_engines(self) -> Iterator[Finding]:
        sound = pl.col("fault").is_null()
        meant = {name: guess for name in self._rows["engine_name"].unique() if (guess := suggest_name(name))}
        for row in self._select_rows(sound & pl.col("engine_name").is_in(list(meant))):
            message = f"{row['engine_name']!r} is no registered engine, so hipDNN would use its default order."
            name = row["engine_name"]
            severity: Severity = "warning" if may_be_successor(name) else "error"
            yield self._build_finding(row, "engine-typo", severity, message, f"Did you mean {meant[name]}?")
        for row in self._select_rows(sound & (pl.col("engine_name") == "")):
            message = "The engine's name is empty, so hipDNN would use its default order."
            yield self._build_finding(row, "engine-empty", "error", message, "Choose an engine.")

    def check_measurements(self) -> Iterator[Finding]:
        own = pl.col("measured_engine_name").is_null()
        for row in self._select_rows(own & (pl.col("min_time_ms") <= 0)):
            message = f"Its minimum time is {row['min_time_ms']:g}, so nothing shows that its engine is a good one."
            yield self._build_finding(row, NO_TIME, "warning", message, RETUNE)
        for row in self._select_rows(own & pl.col("converged").not_()):
            message = f"The timing had not settled when the tuner stopped, after {row['iterations_run']} samples."
            yield self._build_finding(row, "not-converged", "warning", message, "Tune again on a quiet GPU.")
        for row in self._select_rows(
            own & (pl.col("stddev_ms") >= _NOISY * pl.col("avg_time_ms")) & (pl.col("avg_time_ms") > 0)
        ):
            mean, deviation = format_duration(row["avg_time_ms"]), format_duration(row["stddev_ms"])
            message = f"The samples are very noisy: {mean} ± {deviation}."
            yield self._build_finding(row, "noisy", "info", message, "Tune again with more warm-up iterations.")
        for row in self._select_rows(own & (pl.col("mode") == "exhaustive") & pl.col("ran_exhaustive").not_()):
            unsupported = row["supports_exhaustive"] is False
            cause = row["exhaustive_not_run_reason"] or ("the engine has none" if unsupported else "no reason is given")
            message = f"Exhaustive mode was asked for but not run: {cause}."
            remedy = "Nothing, if that is expected." if unsupported else "Remove the cause, and tune again."
            yield self._build_finding(row, "exhaustive-not-run", "info" if unsupported else "warning", message, remedy)
