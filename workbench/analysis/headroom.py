"""What is worth tuning next, and why."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from workbench.analysis.gains import FAR_SHARE, measure_gains
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Finding, warn
from workbench.core.gpus import UNKNOWN_GPU, Gpu
from workbench.core.peaks import Peaks
from workbench.core.summary import Figure, Summary, build_count_figure
from workbench.core.units import count, format_duration, make_printable
from workbench.model.result import Result
from workbench.model.searching import Searchable
from workbench.model.speed_limits import Hardware
from workbench.model.timed import IMPOSSIBLE_TIME
from workbench.workloads.coverage import Coverage
from workbench.workloads.tuner_files import TunerFiles, build_tuner_files
from workbench.workloads.workload import format_share

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette

_TIME, _SHARE = pl.col("time_ms"), pl.col("share_of_limit")
_FIRST = ("id", "problem", "time_ms", "flops", "bytes", "limit_ms", "share_of_limit", "bound", "proven_ms", "reason")
DEFAULT_TOP = 20
_LONG_MS = 1


def require_times(document: Searchable) -> None:
    if not document.has_measured_times:
        raise WorkbenchError(
            f"{document.name} records no times, so nothing in it can be ranked by them. Give a file that does, such as "
            "an AITER table, a MIOpen find-db, TunableOp's results or a tuner's timings."
        )


class Headroom(Result):
    """A row per timed problem, with the most time to gain first.

    `gap_ms` is how far it is from its GPU's limit, which is a bound and no promise. `proven_gain_ms` is what a larger
    size of its layer shows to be possible. With a workload or in a trace, both are times its `calls`.
    """

    def __init__(self, document: Searchable, hardware: Hardware, coverage: Coverage | None = None) -> None:
        require_times(document)
        if coverage and coverage.gpu_question:
            raise WorkbenchError(coverage.gpu_question)
        self.document, self.hardware, self.coverage = document, hardware, coverage
        self._stated = document.name_gpus(document.entries)
        gpus = [Gpu(*row) for row in self._stated.unique(maintain_order=True).rows()]
        self.gpus = [gpu for gpu in gpus if gpu.fits(hardware.gpu)]
        if not self.gpus:
            raise WorkbenchError(
                f"The times of {document.name} are for {', '.join(map(str, gpus))}, so the limits of "
                f"{hardware.arch} say nothing about them. Name one of those, or give peak_tflops and bandwidth_tb_s."
            )

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("problems",)

    @cached_property
    def gains(self) -> pl.DataFrame:
        """What every entry could gain, in the order of the document's entries."""
        return measure_gains(self.document, self.hardware)

    def write_list(
        self, path: str | os.PathLike[str], *, top: int = DEFAULT_TOP, overwrite: bool = False
    ) -> list[Path]:
        """Write the first problems for the library's tuner, and give the paths that were written.

        Args:
            path: The file to write. Where the tuner takes a file for each family, further ones go beside it.
            top: How many problems to write.
            overwrite: Whether a tuning file may be replaced.

        Examples:
            >>> room = wb.headroom("sample_configs/miopen/gfx90a68_after.fdb.txt")
            >>> room.write_list("to_tune.txt", top=3)[0].read_text().count("MIOpenDriver")
            3
        """
        if not isinstance(top, int) or top < 1:
            raise WorkbenchError(f"top is a number of problems, 1 or more, not {top!r}.")
        files = self.build_tuner_files(Path(path).name, self.table()["id"].head(top))
        logs = self.coverage.workload.files if self.coverage else ()
        return files.save(Path(path), self.document, logs, overwrite=overwrite)

    def build_tuner_files(self, name: str, ids: pl.Series) -> TunerFiles:
        return build_tuner_files(name, self.document.list_queries(ids), self.document.list_syntaxes())

    def describe_shares(self) -> str:
        """Say how near their limits the problems are."""
        table, noun = self.table().filter(~pl.col("impossible")), self.document.terms.problem
        if (judged := table.drop_nulls("share_of_limit")).is_empty():
            return f"No share of a limit is known for {count(table.height, noun)}: {self._explain_no_share()}"
        median, far = judged.select(_SHARE.median()).item(), judged.filter("far_under_roof")
        some = count(judged.height, noun) + " with a known peak" * (judged.height < table.height)
        sentence = f"Of {some}, the median reaches {median:.0%} of the GPU's limit."
        if far.is_empty():
            return sentence
        long = far.filter(_TIME > _LONG_MS)
        share, part = (format_share(self._sum_time(rows), self._sum_time(table)) for rows in (far, long))
        is_telling = long.height < far.height and self._sum_time(long) > self._sum_time(table) / 100
        worst = f"; those over {_LONG_MS} ms: {long.height:,}, with {part}" if is_telling else ""
        return f"{sentence} Under {FAR_SHARE:.0%}: {far.height:,}, with {share} of the time{worst}."

    def _sum_time(self, rows: pl.DataFrame) -> float:
        return float((rows["time_ms"] * rows.get_column("calls", default=1)).sum())

    def summary(self) -> Summary:
        table, sentences, figures = self.table().filter(~pl.col("impossible")), [self.describe_shares()], []
        total = self._sum_time(table)
        if table["share_of_limit"].count():
            figures.append(build_count_figure("far under the roof", int(table["far_under_roof"].sum()), "warn"))
        if beaten := int(table["larger_is_faster"].sum()):
            sentences.append(f"Well beaten by a larger size: {beaten:,}.")
        if waves := int(table["new_wave"].sum()):
            sentences.append(f"At a cliff, where a new wave of tiles starts: {waves:,}.")
        if table["proven_ms"].count():
            figures.append(Figure("proven gain", format_duration(float(table["proven_gain_ms"].sum()))))
        figures.append(Figure("weighted time" if "calls" in table else "total time", format_duration(total)))
        return Summary(" ".join(sentences), tuple(figures), tuple(self._list_cautions()), tuple(self._list_notes()))

    def list_charts(self, palette: "Palette") -> Sequence["Chart"]:
        from workbench.plots.explore.roofline import offer_roofline

        return [offer_roofline(lambda: self.draw(palette))]

    def draw(self, palette: "Palette", ids: pl.Series | None = None) -> "go.Figure":
        """Draw the roofline of all rows, or of these."""
        from workbench.plots.explore.roofline import Roofline

        rows = self.table() if ids is None else self.table().filter(pl.col("id").is_in(ids.implode()))
        return Roofline(rows).draw(palette, " ".join(self.describe_peaks()))

    def list_peaks(self) -> dict[Gpu, list[Peaks]]:
        """List the products that each GPU of the file may be. The first is the one that is used."""
        return {
            gpu.fill_from(self.hardware.gpu): self.document.complete_hardware(self.hardware).list_peaks(gpu)
            for gpu in self.gpus
        }

    def _explain_no_share(self) -> str:
        if not self.gains["bytes"].count():
            return "the file lacks the sizes or types that their work is counted from."
        if self.gpus == [UNKNOWN_GPU] and self.hardware.arch is None:
            return "the file does not name its GPU. Name it, or give its peak TFLOPS and bandwidth."
        gpus = ", ".join(map(str, self.list_peaks()))
        return f"no peak is known for {gpus} in their type. Give its TFLOPS and bandwidth."

    def _list_cautions(self) -> Iterator[Finding]:
        if amount := int(self.table()["impossible"].sum()):
            yield warn(IMPOSSIBLE_TIME, f"{count(amount, 'time')} cannot be true, and no other row is measured by one.")

    def describe_peaks(self) -> Iterator[str]:
        """Say whose limits are used, where that is a choice."""
        own = self.hardware
        given = [
            f"{value:g} {unit}" for value, unit in ((own.peak_tflops, "TFLOPS"), (own.bandwidth_tb_s, "TB/s")) if value
        ]
        if given:
            beating = int((self.table()["share_of_limit"] > 1).sum())
            yield f"The limit uses your {' and '.join(given)}{f', and {beating:,} beat it' if beating else ''}."
        known = self.list_peaks() if len(given) < 2 and self.gains["bytes"].count() else {}
        for gpu, fitting in {
            fitting[0].product: (gpu, fitting) for gpu, fitting in reversed(known.items()) if fitting
        }.values():
            if fitting[1:] and fitting[0][1:3] != fitting[-1][1:3]:
                others = " or ".join(peaks.product for peaks in fitting[1:])
                yield f"Takes {gpu} for the {fitting[0].product}, not the slower {others}."
            elif fitting[0].is_upper_bound and not own.peak_tflops:
                yield f"The {fitting[0].product} has no published peak, so it gets a limit but no share."

    def _list_notes(self) -> Iterator[str]:
        yield from self.describe_peaks()
        table, entries = self.table(), self.document.entries
        if 0 < (lacking := table["limit_ms"].null_count()) < table.height:
            yield f"Last, by proven gain and time: {count(lacking, 'problem')} with no known limit."
        if untimed := entries.filter("in_force", ~(_TIME > 0).fill_null(value=False)).height:
            yield f"Left out: {count(untimed, self.document.terms.entry)} with no time."
        if self.coverage and (missed := self.coverage.table().filter(pl.col("found").not_()).height):
            yield f"Left out: {count(missed, 'problem')} of the workload with no entry. Its coverage lists them."
        used = {peaks.product: peaks.source for fitting in self.list_peaks().values() for peaks in fitting[:1]}
        if table["limit_ms"].count() and not (self.hardware.peak_tflops and self.hardware.bandwidth_tb_s):
            yield from (f"Source of the {product}'s peaks: {source}." for product, source in used.items())

    def _build_table(self, name: str) -> pl.DataFrame:
        document, gpu = self.document, self.hardware.gpu
        shown = ("id", "problem", "time_ms", "kernel", *document.problem_columns)
        further = [name for name in ("backend", "calls") if name in document.entries]
        own = document.select_columns(list(dict.fromkeys((*shown, *further))))
        rows = own.with_columns(self.gains.get_columns())
        fits = (pl.col(name).is_null() | (pl.col(name) == value) for name, value in gpu._asdict().items() if value)
        is_ranked = self._stated.select(pl.all_horizontal(document.flag_yardsticks(None), *fits)).to_series()
        rows = rows if is_ranked.all() else rows.filter(is_ranked)
        calls = pl.col("calls") if "calls" in rows else pl.lit(1)
        if self.coverage:
            called = self.coverage.table().group_by(id="row_id").agg(pl.sum("calls"))
            rows, calls = rows.join(called, on="id", maintain_order="left"), pl.col("calls")
        rows = rows.with_columns(
            gap_ms=(_TIME - pl.col("limit_ms")) * calls, proven_gain_ms=(_TIME - pl.col("proven_ms")) * calls
        )
        fallbacks = ("proven_gain_ms", _TIME * calls) if rows["gap_ms"].has_nulls() else ()
        ranked = rows.sort("gap_ms", *fallbacks, descending=True, nulls_last=True, maintain_order=True)
        return ranked.select(*_FIRST, pl.exclude(_FIRST))

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        figures = ("calls", "time_ms", "share_of_limit", "gap_ms", "proven_gain_ms")
        return ("problem", *(name for name in figures if name in self.table() and self.table()[name].count()), "reason")

    def __repr__(self) -> str:
        return make_printable(f"<Headroom: {self.summary().sentence}>")
