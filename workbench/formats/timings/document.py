"""Timings of every candidate, as a read-only document."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from workbench.core.document import Document
from workbench.core.findings import Finding
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.core.summary import Figure, Summary, counted
from workbench.core.units import change, count
from workbench.formats.timings.fence import Unfenced, without_fences
from workbench.formats.timings.readers import hipdnn_results, table
from workbench.formats.timings.reading import ROBUST, Reading, unread
from workbench.formats.timings.recognise import READERS, fenced_timings
from workbench.stats.samples import IS_SAMPLE, candidates


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Timings(Document):
    """Tables: `samples` (the tidy table), `candidates` (ranked within each problem) and `problems`."""

    kind = "timings"
    title = "set of timings"
    read_only = True

    _reading: Reading

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("samples", "candidates", "problems")

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return {
            "samples": ("problem", "engine_name", "iteration", "time_ms"),
            "candidates": ("problem", "engine_name", "time_ms", "slowdown"),
            "problems": ("problem", "winner", "time_ms", "margin_ratio"),
        }[name or "samples"]

    def summary(self) -> Summary:
        problems, ranked = self.table("problems"), self.table("candidates")
        figures = [counted("raw samples", self.table().filter(IS_SAMPLE).height)]
        figures.append(counted("failed", ranked["error"].count(), "warn"))
        if problems["margin_ratio"].count():
            figures.append(Figure("median margin", change(problems.select(pl.median("margin_ratio")).item())))
        what = f"{count(ranked.height, 'candidate')} for {count(problems.height, 'problem')}"
        warnings = tuple(finding.message for finding in self._reading.findings[:1])
        return Summary(
            f"{what}, from {self._reading.tool}.", tuple(figures), warnings, tuple(self._about_robust_times())
        )

    def to_bytes(self) -> bytes:
        return self.origin.data

    def _about_robust_times(self) -> Iterator[str]:
        if ROBUST not in (ranked := self.table("candidates").drop_nulls("time_ms")).columns:
            return
        name = pl.concat_str("engine_name", "knobs", separator=" ").str.strip_chars()
        firsts = ranked.group_by("problem", maintain_order=True).agg(
            winner=name.first(), robust=name.sort_by(ROBUST, nulls_last=True, maintain_order=True).first()
        )
        if (others := firsts.filter(pl.col("winner") != pl.col("robust"))).height:
            problem, winner, robust = others.row(0)
            more = f", and another winner in {count(others.height - 1, 'more problem')}" if others.height > 1 else ""
            yield (
                f"hipDNN's exhaustive sweep ranks by {ROBUST}, which puts {robust} first in {problem}{more}. "
                f"The ranking here is by time_ms, which puts {winner} first."
            )

    def _build_table(self, name: str) -> pl.DataFrame:
        table = self._reading.samples
        if name == "candidates":
            table = candidates(table)
        elif name == "problems":
            ran = pl.col("time_ms").is_not_null()
            table = (
                self.table("candidates")
                .group_by("problem", maintain_order=True)
                .agg(
                    pl.col("engine_name").filter(ran).first().alias("winner"),
                    pl.col("time_ms", "statistic", "count", "mean_ms", "stddev_ms").first(),
                    runner_up=pl.col("engine_name").filter(ran).slice(1, 1).first(),
                    margin_ratio=pl.col("slowdown").slice(1, 1).first(),
                    candidates=pl.len().cast(pl.Int64),
                    failed=pl.col("error").count().cast(pl.Int64),
                )
            )
        return table.with_columns(id=pl.int_range(pl.len()))

    def _check(self) -> Iterator[Finding]:
        yield from self._reading.findings
        if blank := self.table().filter(pl.col("time_ms").is_null() & pl.col("error").is_null()).height:
            message = f"{count(blank, 'sample')} without a positive, finite time: left out of every figure."
            yield Finding("unusable-sample", "warning", message, "the whole file", "Check the timer, or delete them.")
        remedy = "See the reasons in the table of candidates."
        hopeless = self.table("candidates").unique("problem", keep="first", maintain_order=True).drop_nulls("error")
        for problem, why in hopeless.select("problem", "error").rows():
            yield Finding("no-winner", "warning", f"Every candidate failed. The first: {why}", problem, remedy)
        remedy = "Nothing, unless you expected this candidate to run."
        for problem, name, why in (
            self.table("candidates").drop_nulls("error")["problem", "engine_name", "error"].rows()
        ):
            yield Finding("candidate-failed", "info", f"{name}: {why}", problem, remedy)

    def _most_listed(self, finding: Finding) -> int:
        return 10


def read(source: Source) -> Timings:
    is_binary = source.data.startswith(table.PARQUET)
    inside, outside = fenced_timings(source) or Unfenced(source if is_binary else without_fences(source))
    reading = next(reader for reader in READERS if reader.recognises(inside)).read(inside)
    return Timings(origin=Origin(source), _reading=replace(reading, findings=(*reading.findings, *unread(outside))))


def from_memory(data: pl.DataFrame | Sequence[Any] | Mapping[str, Sequence[Any]]) -> Timings:
    """A tidy frame, or hipDNN's result objects. Its bytes are the tidy table as CSV."""
    if isinstance(data, pl.DataFrame):
        name, reading = "polars frame", table.from_frame("polars frame", data)
    else:
        name, reading = hipdnn_results.NAME, hipdnn_results.from_results(data)
    flat = reading.samples.select(column for column in reading.samples if not column.dtype.is_nested())
    return Timings(origin=Origin(Source(name, flat.write_csv().encode())), _reading=reading)
