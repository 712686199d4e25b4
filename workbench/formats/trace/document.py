"""A profiler trace as a read-only document, and as a workload."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl
from typing_extensions import Self

from workbench.core import compression
from workbench.core.findings import Finding, warn
from workbench.core.gpus import Gpu
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.core.summary import Figure, Summary
from workbench.core.units import count, format_calls, format_change, format_duration
from workbench.documents.document import Document
from workbench.formats.trace import tables
from workbench.formats.trace.read import Contents, TracedProblem, UnknownOperator, read_trace
from workbench.model.comparing import OTHER_SCOPE, Comparison, DiffDetails, list_percentile_columns
from workbench.model.entries import Terms
from workbench.model.query import MIOPEN, PYTORCH, Query, Unreadable
from workbench.problems.convolution import Convolution
from workbench.problems.logged_gemm import Call
from workbench.problems.tensile_names import parse_tensile_names
from workbench.workloads.workload import Workload, format_share

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen

_SHARED = "A trace has one time for both gradients of a convolution, so each is given half of it."
#: With fewer calls, their spread says too little about the noise.
_CALLS_FOR_A_SPREAD = 3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TorchTrace(Document):
    """What a model ran. An entry is a distinct GEMM or convolution, and its time is the median of its calls."""

    kind = "torch-trace"
    title = "PyTorch profiler trace"
    read_only = True
    terms = Terms(entry="problem")
    can_look_up = False
    can_list_to_tune = True
    judges_single_times = True

    contents: Contents
    _source: Source

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return source.is_trace

    @classmethod
    def parse(cls, source: Source) -> Self:
        return cls(origin=Origin(source), contents=read_trace(source), _source=source)

    def to_bytes(self) -> bytes:
        # A trace is not kept in memory, so this reads it again.
        with self._source.open() as stored:
            return compression.open_stream(stored).read()

    def summary(self) -> Summary:
        entries, contents = self.entries, self.contents
        total, calls = float(entries["total_ms"].sum()), format_calls(int(entries["calls"].sum()))
        on_gpu = f" on the {contents.product}" if contents.product else ""
        sentence = f"{count(entries.height, 'problem')} in {calls} take {format_duration(total)}{on_gpu}."
        figures = (
            Figure("GPU time", format_duration(contents.gpu_ms)),
            Figure("in no problem", format_share(max(contents.gpu_ms - total, 0), contents.gpu_ms)),
        )
        return Summary(sentence, figures, tuple(self._warn_of_unknown()), (self.to_workload().describe_other_time(),))

    def _warn_of_unknown(self) -> Iterator[Finding]:
        if unknown := self.contents.unknown:
            names, time = list(dict.fromkeys(one.op for one in unknown)), sum(one.total_ms for one in unknown)
            listed = ", ".join(names[:3]) + " and others" * (len(names) > 3)
            yield warn(
                "unknown-operator", f"Not understood, and so in no problem: {listed}, with {format_duration(time)}."
            )

    def _check(self) -> Iterator[Finding]:
        contents = self.contents
        for one in contents.unknown:
            message = f"It takes {format_duration(one.total_ms)} in {format_calls(one.calls)}, but {one.cause}."
            remedy = "Its time is in the table of unknown operators, and in no problem."
            yield Finding("unknown-operator", "warning", message, f"{one.op} {one.shapes}".strip(), remedy)
        whole = "the whole file"
        if contents.replayed_ms:
            message = f"{format_share(contents.replayed_ms, contents.gpu_ms)} of the GPU's time has no operators."
            yield Finding("replayed-graph", "warning", message, whole, "Record with graphs off to see those problems.")
        if contents.unusable_events:
            message = f"{count(contents.unusable_events, 'event')} without a name or a usable time: left out."
            yield Finding("unusable-sample", "warning", message, whole, "Export the trace again.")
        if contents.idle_calls:
            message = f"{format_calls(contents.idle_calls)} ran nothing on a GPU within the trace: left out."
            yield Finding("no-gpu-work", "info", message, whole, "Nothing, if they ran on the CPU or built a graph.")
        for entry, problem, kernels in self.entries.filter(pl.col("kernels") > 1)["id", "problem", "kernels"].rows():
            message = f"Its calls ran {kernels} different kernels. The one with the most time is named."
            yield Finding("several-kernels", "info", message, problem, "Warm the model up before you record.", entry)

    # Tables and charts

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("entries", "samples", *(["unknown"] if self.contents.unknown else []))

    @cached_property
    def problem_columns(self) -> tuple[str, ...]:
        return tuple(name for name in tables.PROBLEM_COLUMNS if name == "op" or self.entries[name].count())

    @property
    def kernel_columns(self) -> tuple[str, ...]:
        return tuple(self.derived_columns.columns)

    @cached_property
    def _samples(self) -> pl.DataFrame:
        return tables.build_samples(self.contents.problems)

    def _read_entries(self) -> pl.DataFrame:
        return tables.build_entries(self.contents.problems, self._samples, self.contents.gpu_ms)

    def _derive_columns(self) -> pl.DataFrame:
        return parse_tensile_names(self.entries["kernel"])

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "unknown":
            rows = pl.DataFrame(self.contents.unknown, list(UnknownOperator._fields), orient="row")
            return rows.with_columns(id=pl.int_range(pl.len()))
        if name == "samples":
            rows = self._samples.join(
                self.entries.select("problem", "op", entry_id="id"), "entry_id", maintain_order="left"
            )
            return rows.select(
                "id", "problem", "op", pl.col("kernel").cast(pl.String), "iteration", "time_ms", "entry_id"
            )
        unused = set(tables.PROBLEM_COLUMNS) - {*self.problem_columns, "m", "n", "k", "batch"}
        return super()._build_table(name).drop(unused)

    def _pick_brief_columns(self, name: str) -> tuple[str, ...] | None:
        brief = {
            "entries": ("problem", "calls", "time_ms", "total_ms", "time_share"),
            "samples": ("problem", "iteration", "time_ms"),
        }
        return brief.get(name)

    @property
    def timed_on(self) -> Gpu:
        return self.contents.gpu

    @property
    def product_name(self) -> str:
        return self.contents.product

    @property
    def first_axes(self) -> tuple[str, ...]:
        return "flops", "tflops", "direction" if "direction" in self.problem_columns else "n"

    def count_work(self, rows: pl.DataFrame) -> pl.DataFrame | None:
        firsts = enumerate(traced.asked.problems[0] for traced in self.contents.problems.values())
        return tables.count_work(rows, {entry: first.gemm for entry, first in firsts if isinstance(first, Call)})

    def list_own_charts(self, palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.trace.plots import list_trace_charts

        return list_trace_charts(self.table("entries"), self.table("samples"))

    def build_screen(self) -> "Screen":
        from workbench.formats.trace.views.screens import SCREEN

        return SCREEN

    def _list_pairing_columns(self) -> Mapping[str, pl.Expr]:
        percentiles = list_percentile_columns(pl.col("calls") >= _CALLS_FOR_A_SPREAD)
        return {"fingerprint": pl.col("kernel").fill_null("none"), **percentiles}

    def explain_diff(self, comparison: Comparison[Self]) -> DiffDetails:
        """Weigh both sides by this trace's calls, so that traces of different lengths can be compared."""
        old, new = comparison.before.product_name, self.product_name
        findings = [warn(OTHER_SCOPE, f"The two ran on different GPUs: {old} and {new}.")] if old != new else []
        shared = comparison.table.drop_nulls("ratio").join(self.entries.select("problem", "calls"), "problem")
        if shared.is_empty():
            return DiffDetails(findings)
        before, after = (float(shared[f"{side}_ms"].dot(shared["calls"]) or 0) for side in ("before", "after"))
        times = f"{format_duration(before)} → {format_duration(after)} ({format_change(after / before)})"
        return DiffDetails(findings, addendum=f"Weighted by calls, {count(shared.height, 'problem')}: {times}.")

    # As a workload

    def to_workload(self) -> Workload:
        """Give its problems as a log would have them, with the time that each took and the kernels that ran."""
        contents = self.contents
        left_out = [
            Unreadable(
                f"{one.op} in {self.name}",
                f"It takes {format_duration(one.total_ms)}, but {one.cause}.",
                one.shapes,
                one.calls,
            )
            for one in contents.unknown
        ]
        queries = [query for traced in contents.problems.values() for query in _list_queries(traced)]
        work = Workload(self.name, queries, 0, left_out, gpu=contents.gpu, files=[str(self.path or self.name)])
        return replace(work, gpu_ms=contents.gpu_ms, replayed_ms=contents.replayed_ms)

    def list_queries(self, ids: pl.Series) -> list[Query]:
        traced = list(self.contents.problems.values())
        return [query for entry in ids for query in _list_queries(traced[entry])]


def _list_queries(traced: TracedProblem) -> Iterator[Query]:
    problems, unclear = traced.asked
    calls, time = len(traced.times_ms), sum(traced.times_ms) / len(problems)
    # With two gradients in one call, nothing says which of them its longest kernel belongs to.
    ran = {} if problems[1:] else Counter(filter(None, traced.kernels))
    for one in problems:
        query = (
            Query(MIOPEN, one.key, one)
            if isinstance(one, Convolution)
            else Query(PYTORCH, str(one), one, group=one.kind)
        )
        yield query._replace(
            calls=calls, unclear=unclear, measured_ms=time, ran=ran, remark=_SHARED * bool(problems[1:])
        )
