"""What a model asks of its libraries: distinct problems, and how often each is called."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

import polars as pl

from workbench.core.findings import warn
from workbench.core.gpus import UNKNOWN_GPU, Gpu
from workbench.core.summary import Summary, build_count_figure
from workbench.core.units import count, format_calls, make_printable
from workbench.model.query import Query, Unreadable
from workbench.model.result import Result

_NAMED = 3
MEASURED = "measured_total_ms"


@dataclass(eq=False, repr=False)
class Workload(Result):
    """A row per distinct problem, the costliest or most called first. `skipped` counts lines that are no problem."""

    name: str
    queries: Sequence[Query]
    skipped: int = 0
    unreadable: Sequence[Unreadable] = ()
    remarks: Sequence[str] = ()
    gpu: Gpu = UNKNOWN_GPU
    #: A list that was given to `coverage` keeps its order, and its repeats.
    is_list: bool = False
    files: Sequence[str] = field(default_factory=tuple)
    #: Of traces: the time of all work on their GPUs, and the part of it that replayed graphs launched.
    gpu_ms: float = 0
    replayed_ms: float = 0

    def describe_other_time(self) -> str:
        """Say how much of the GPU's time in the traces belongs to no problem."""
        other = max(self.gpu_ms - sum(query.measured_ms or 0 for query in self.queries), 0)
        share, replayed = format_share(other, self.gpu_ms), format_share(self.replayed_ms, self.gpu_ms)
        sentence = f"{share} of the GPU's time is in no GEMM or convolution that is known here"
        return f"{sentence}, and {replayed} is under a replayed graph." if self.replayed_ms else f"{sentence}."

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("problems", *(["unreadable"] if self.unreadable else []))

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        own = ("problem", "library", "calls", *([MEASURED] if self.gpu_ms else []))
        return Unreadable._fields if name == "unreadable" else own

    def summary(self) -> Summary:
        table = self.table()
        libraries = ", ".join(table["library"].unique(maintain_order=True))
        sentence = f"{count(table.height, 'problem')} in {format_calls(count_calls(table))}, of {libraries}."
        damaged = sum(line.lines for line in self.unreadable)
        figures = (build_count_figure("other lines", self.skipped), build_count_figure("unreadable", damaged, "bad"))
        messages = [f"Left out {line.place}: {line.cause}" for line in self.unreadable[:_NAMED]]
        if more := len(self.unreadable[_NAMED:]) if self.gpu_ms else damaged - len(messages):
            noun = "more operator" if self.gpu_ms else "more line"
            messages.append(f"{count(more, noun)} could not be read either. See the table of unreadable lines.")
        warnings = [warn("unreadable-line", message) for message in messages]
        if not self.queries:
            sentence = f"No problem in {count(self.skipped + damaged, 'line')}."
            message = f"{self.name} has no problem. Check that the library's logging was switched on."
            warnings.append(warn("no-problem", message))
        notes = [self.describe_other_time()] if self.gpu_ms else []
        return Summary(sentence, figures, tuple(warnings), (*notes, *self.remarks))

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "unreadable":
            rows = pl.DataFrame(list(self.unreadable), list(Unreadable._fields), orient="row")
            return rows.with_columns(id=pl.int_range(pl.len()))
        table = build_problems_table(self.queries)
        if self.gpu_ms:
            table = table.with_columns(pl.Series(MEASURED, [one.measured_ms for one in self.queries], pl.Float64))
        is_whole = all(one.calls % 1 == 0 and one.calls < 1 << 53 for one in self.queries)
        return table.cast({"calls": pl.Int64}) if is_whole else table

    def __repr__(self) -> str:
        return make_printable(f"<Workload {self.name}: {self.summary().sentence}>")


@runtime_checkable
class HasWorkload(Protocol):
    """A document that says what a model called, as a trace does."""

    def to_workload(self) -> Workload: ...


def build_problems_table(asked: Iterable[Query]) -> pl.DataFrame:
    schema = dict.fromkeys(("problem", "library", "name", "detail"), pl.String) | {"calls": pl.Float64}
    rows = [(one.problem, one.library, one.name, one.detail or None, float(one.calls)) for one in asked]
    table = pl.DataFrame(rows, schema, orient="row")
    is_shared = pl.col("detail").n_unique().over("library", "problem") > 1
    told_apart = pl.concat_str(pl.when(is_shared).then("detail"), "problem", separator=" ", ignore_nulls=True)
    return table.select(pl.int_range(pl.len()).alias("id"), told_apart.alias("problem"), "library", "calls", "name")


def count_calls(rows: pl.DataFrame) -> float:
    return float(rows["calls"].sum())


def format_share(part: float, whole: float) -> str:
    """Write a share, which is never rounded to all or nothing."""
    share = part / whole if whole else 0
    return "under 0.1%" if 0 < share < 0.0005 else "over 99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"
