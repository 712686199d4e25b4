"""Timings of every candidate, as a read-only document."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl
from typing_extensions import Self

from workbench.core.columns import split_words
from workbench.core.findings import Finding, reject
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.core.summary import Figure, Summary, build_count_figure
from workbench.core.units import count, format_change
from workbench.documents.document import Document
from workbench.formats.timings.fence import FencedText, blank_fences
from workbench.formats.timings.readers import hipdnn_results, table
from workbench.formats.timings.reading import ROBUST, Reading, warn_unread
from workbench.formats.timings.recognition import READERS, find_fenced_timings, is_timings
from workbench.model.comparing import Comparison, DiffDetails
from workbench.model.entries import Terms
from workbench.model.gate import WORSE
from workbench.problems.tensile_names import parse_tensile_names
from workbench.problems.work import GEMM_SIZES, count_gemm_work
from workbench.stats.samples import IS_SAMPLE, SCHEMA, rank_candidates

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen

#: A source's further columns are a kernel's settings, but for these, which were measured or only name it.
_NO_SETTING = re.compile(r"_(ms|us)$|flops|GB|freq|MCLK|efficiency|gran|occupancy|per.cu|util|^mem-|name$|^tile$", re.I)
_CANDIDATE_COLUMNS = (*SCHEMA, "rank", "slowdown")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Timings(Document):
    """Every candidate's times, as the tables `samples` (tidy), `candidates` (ranked by problem) and `problems`."""

    kind = "timings"
    title = "set of timings"
    read_only = True
    entries_name = "problems"
    terms = Terms(entry="problem", kernel="winner")
    # The tuner's choice is an engine, whatever knobs it was timed with.
    compared_columns = ()
    can_look_up = False

    _reading: Reading

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return is_timings(source)

    @classmethod
    def parse(cls, source: Source) -> Self:
        is_binary = source.data.startswith(table.PARQUET)
        inside, outside = find_fenced_timings(source) or FencedText(source if is_binary else blank_fences(source))
        reading = next(reader for reader in READERS if reader.recognises(inside)).read(inside)
        return cls(
            origin=Origin(source), _reading=replace(reading, findings=(*reading.findings, *warn_unread(outside)))
        )

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("samples", "candidates", "problems")

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        return {
            "samples": ("problem", "engine_name", "iteration", "time_ms"),
            "candidates": ("problem", "engine_name", "time_ms", "slowdown"),
            "problems": ("problem", "winner", "time_ms", "margin_ratio"),
        }[name]

    def summary(self) -> Summary:
        problems, ranked = self.entries, self._ranked
        figures = [build_count_figure("raw samples", self.table().filter(IS_SAMPLE).height)]
        figures.append(build_count_figure("failed", ranked["error"].count(), "warn"))
        if problems["margin_ratio"].count():
            figures.append(Figure("median margin", format_change(problems.select(pl.median("margin_ratio")).item())))
        what = f"{count(ranked.height, 'candidate')} for {count(problems.height, 'problem')}"
        warnings = self._reading.findings[:1]
        return Summary(
            f"{what}, from {self._reading.tool}.", tuple(figures), warnings, tuple(self._note_robust_times())
        )

    def to_bytes(self) -> bytes:
        return self.origin.data

    def _note_robust_times(self) -> Iterator[str]:
        if ROBUST not in (ranked := self._ranked.drop_nulls("time_ms")).columns:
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

    def _check(self) -> Iterator[Finding]:
        yield from self._reading.findings
        if blank := self.table().filter(pl.col("time_ms").is_null() & pl.col("error").is_null()).height:
            message = f"{count(blank, 'sample')} without a positive, finite time: left out of every figure."
            yield Finding("unusable-sample", "warning", message, "the whole file", "Check the timer, or delete them.")
        yield from self.warn_of_no_time(self.entries.filter(pl.col("time_ms").is_null(), failed=0))
        remedy = "See the reasons in the table of candidates."
        hopeless = self._ranked.unique("problem", keep="first", maintain_order=True).drop_nulls("error")
        for problem, why in hopeless.select("problem", "error").rows():
            yield Finding("no-winner", "warning", f"Every candidate failed. The first: {why}", problem, remedy)
        remedy = "Nothing, unless you expected this candidate to run."
        for problem, name, why in self._ranked.drop_nulls("error")["problem", "engine_name", "error"].rows():
            yield Finding("candidate-failed", "info", f"{name}: {why}", problem, remedy)

    def get_listing_limit(self, finding: Finding) -> int:
        return 10

    @cached_property
    def _ranked(self) -> pl.DataFrame:
        return rank_candidates(self._reading.samples)

    @cached_property
    def _problems(self) -> pl.DataFrame:
        """The `name=value` words of each candidate's problem, with any others as its `description`."""
        taken = (*self._ranked.columns, *self.entries.columns, *self._kernels.columns)
        words = split_words(
            self._ranked["problem"], rest="description_" if "description" in taken else "description", taken=taken
        )
        return words if self._ranked["problem"].str.contains("=", literal=True).any() else pl.DataFrame()

    @cached_property
    def _kernels(self) -> pl.DataFrame:
        """Each candidate's parameters: those in a Tensile solution's name, the source's own, and its knobs."""
        ranked, taken = self._ranked, (*self._ranked.columns, *self.entries.columns)
        named = parse_tensile_names(ranked["solution_name"].cast(pl.String)) if "solution_name" in ranked else ()
        own = (
            c
            for c in ranked
            if c.name not in (*_CANDIDATE_COLUMNS, *self.entries.columns)
            and not _NO_SETTING.search(c.name)
            and not c.dtype.is_nested()
        )
        knobs = split_words(ranked["knobs"], rest="other_knobs", taken=taken) if (ranked["knobs"] != "").any() else ()
        return pl.DataFrame(list({column.name: column for column in (*named, *own, *knobs)}.values()))

    @property
    def problem_columns(self) -> tuple[str, ...]:
        return tuple(self._problems.columns) or ("problem",)

    @property
    def kernel_columns(self) -> tuple[str, ...]:
        return tuple(self._kernels.columns) or ("kernel",)

    @property
    def group_columns(self) -> tuple[str, ...]:
        return super().group_columns or tuple(name for name in self.problem_columns if name == "description")

    @property
    def size_columns(self) -> tuple[str, ...]:
        """BLAS counts by columns, so its `n` is what others call M."""
        sizes = (name for name in ("M", "n") if name in self._problems and self._problems[name].dtype.is_integer())
        return tuple(sizes)[:1] if {"m", "n", "k"} <= set(map(str.lower, self.problem_columns)) else ()

    def count_work(self, rows: pl.DataFrame) -> pl.DataFrame | None:
        """A problem is a GEMM if its text has `m=`, `n=` and `k=`."""
        sizes = {
            name: pl.col("problem").str.extract(rf"(?i)(?:^| ){name}=([0-9]{{1,18}})(?: |$)") for name in GEMM_SIZES
        }
        gemms = rows.select(**sizes).cast(pl.Int64).with_columns(pl.col("batch").fill_null(1), types=rows["problem"])
        return count_gemm_work(gemms) if gemms.drop_nulls().height else None

    def _read_entries(self) -> pl.DataFrame:
        """List what a tuner would choose from these timings, which is each problem's best candidate."""
        has_run = pl.col("time_ms").is_not_null()
        problems = self._ranked.group_by("problem", maintain_order=True).agg(
            pl.col("engine_name").filter(has_run).first().alias("winner"),
            pl.col("time_ms", "statistic", "count", "mean_ms", "stddev_ms").first(),
            runner_up=pl.col("engine_name").filter(has_run).slice(1, 1).first(),
            margin_ratio=pl.col("slowdown").slice(1, 1).first(),
            candidates=pl.len().cast(pl.Int64),
            failed=pl.col("error").count().cast(pl.Int64),
        )
        return problems.with_columns(id=pl.int_range(pl.len()), kernel="winner", in_force=True)

    def _derive_columns(self) -> pl.DataFrame:
        best = self._ranked["problem"].is_first_distinct().arg_true()
        has_winner = self.entries["winner"].is_not_null()
        kernels = (pl.select(pl.when(has_winner).then(column[best])).to_series() for column in self._kernels)
        return pl.DataFrame([*(column[best] for column in self._problems), *kernels])

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "samples":
            return self._reading.samples.with_columns(id=pl.int_range(pl.len()))
        if name == "problems":
            return super()._build_table(name)
        own = {"id": pl.int_range(pl.len()), "kernel": pl.col("engine_name"), "in_force": pl.col("rank").eq_missing(1)}
        return self._order_columns(self._ranked.with_columns(*self._problems, *self._kernels, **own))

    def _list_pairing_columns(self) -> Mapping[str, pl.Expr]:
        scatter = pl.when(pl.col("count") > 1).then(pl.col("stddev_ms") / pl.col("mean_ms"))
        return {"fingerprint": pl.col("winner").fill_null("none"), "scatter": scatter, "mean_ms": pl.col("mean_ms")}

    def explain_diff(self, comparison: Comparison[Self]) -> DiffDetails:
        failing = comparison.table.filter(pl.col("after_kernel").is_null(), change="changed").height
        return DiffDetails(
            [reject(WORSE, f"Every candidate now fails for {count(failing, 'problem')}.")] if failing else []
        )

    def list_own_charts(self, palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.timings.plots.charts import list_document_charts

        return list_document_charts(self, palette)

    def build_screen(self) -> "Screen":
        from workbench.formats.timings.views.screens import SCREEN

        return SCREEN


def load_from_memory(data: pl.DataFrame | Sequence[Any] | Mapping[str, Sequence[Any]]) -> Timings:
    """Open a tidy frame, or hipDNN's result objects. Its bytes are the tidy table as CSV."""
    if isinstance(data, pl.DataFrame):
        name, reading = "polars frame", table.from_frame("polars frame", data)
    else:
        name, reading = hipdnn_results.NAME, hipdnn_results.read_results(data)
    flat = reading.samples.select(column for column in reading.samples if not column.dtype.is_nested())
    return Timings(origin=Origin(Source(name, flat.write_csv().encode())), _reading=reading)
