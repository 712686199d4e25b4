"""The part of a document that says what its times mean: the work behind each, and the GPU that it ran on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import polars as pl

from workbench.core.columns import TILE, spell_values
from workbench.core.findings import Finding
from workbench.core.gpus import UNKNOWN_GPU, Gpu, find_gpu
from workbench.core.units import format_change, format_duration, make_printable
from workbench.model.entries import Entries
from workbench.model.speed_limits import Hardware, compute_limits, flag_impossible

IMPOSSIBLE_TIME, NO_TIME = "impossible-time", "no-time"
RETUNE = "Tune it again, or remove it."
_TIME = pl.col("time_ms")
#: This applies to the rows of `Timed.find_faster_sizes`. A smaller gain may be noise, or not worth a tuning run.
IS_WELL_BEATEN = (1.25 * pl.col("proven_ms") < _TIME) | (
    (1.1 * pl.col("proven_ms") < _TIME) & (_TIME - pl.col("proven_ms") > 0.05)
)


class Timed(Entries):
    """A format that counts its work gets the roofline, headroom, and the check for times that cannot be true."""

    def count_work(self, rows: pl.DataFrame) -> pl.DataFrame | None:
        """Count the work of rows of `entries` with a function of `problems.work`. None says that it is not known."""
        return None

    @property
    def timed_on(self) -> Gpu:
        """The GPU that the whole file says it was timed on."""
        return UNKNOWN_GPU

    @property
    def product_name(self) -> str:
        """The product that it was timed on, where the file says more than `timed_on` can."""
        return ""

    def complete_hardware(self, hardware: Hardware) -> Hardware:
        """Add the product that the file names to what the user says, unless they have named one."""
        named = None if hardware.arch or not self.product_name else find_gpu(self.product_name)
        return replace(hardware, arch=self.product_name) if named and named.fits(self.timed_on) else hardware

    def name_gpus(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Give the `arch` and `cu_count` that each of these rows of `entries` was timed on."""
        gpu = pl.DataFrame([self.timed_on], {"arch": pl.String, "cu_count": pl.Int64}, orient="row")
        return gpu.select(pl.all().repeat_by(rows.height).explode()).head(rows.height)

    @property
    def size_columns(self) -> tuple[str, ...]:
        """The problem columns that vary from call to call, such as M. An entry has one, and the rest are its layer."""
        return ()

    @property
    def group_columns(self) -> tuple[str, ...]:
        """The problem columns that kernels are compared by. Only those that agree in the first compete."""
        return tuple(name for name in ("function", "op") if name in self.problem_columns)[:1]

    @property
    def tile_columns(self) -> tuple[str, ...]:
        """The two kernel columns that hold a tile's sides."""
        return TILE

    @property
    def first_axes(self) -> tuple[str, ...]:
        """The x, y and colour that Explore opens on, where the usual choice would say nothing."""
        return ()

    def locate_entry(self, row: Mapping[str, Any]) -> str:
        """Say where in the file a row of `entries` is."""
        return str(row["problem"])

    def write_kernel_list(self, kernels: Mapping[str, Sequence[str]]) -> tuple[str, str]:
        """Write each group's kernels as the tuner takes its candidates, and give a name for the file before that."""
        distinct = dict.fromkeys(kernel for own in kernels.values() for kernel in own)
        return "kernels.txt", "".join(f"{make_printable(kernel)}\n" for kernel in distinct)

    def find_limits(self, rows: pl.DataFrame, hardware: Hardware) -> pl.DataFrame | None:
        """Give each of these rows of `entries` its work, its limit, and whether its time `is_impossible`."""
        if self.measure != "time_ms" or (work := self.count_work(rows)) is None:
            return None
        limits = compute_limits(work.hstack(self.name_gpus(rows)), self.complete_hardware(hardware))
        return limits.with_columns(is_impossible=flag_impossible(limits.hstack(rows.select("kernel", "time_ms"))))

    @cached_property
    def limits(self) -> pl.DataFrame | None:
        """The limits of all entries, on the GPU that the file names."""
        return self.find_limits(self.entries, Hardware()) if self.measure == "time_ms" else None

    @property
    def has_measured_times(self) -> bool:
        """Whether any entry has a time above 0."""
        return bool(self.entries_name) and self.measure == "time_ms" and (self.entries["time_ms"] > 0).any()

    def flag_yardsticks(self, limits: pl.DataFrame | None) -> pl.Series:
        """Flag the entries whose times count: those in force with a time that can be true."""
        is_timed = self.entries["in_force"] & (self.entries["time_ms"] > 0).fill_null(value=False)
        return is_timed if limits is None else is_timed & ~limits["is_impossible"]

    @cached_property
    def layers(self) -> pl.DataFrame:
        """The `size` of each entry, and a number for its `layer`. Both are null where there is no such size."""
        if not self.size_columns:
            return pl.DataFrame(schema={"size": pl.Int64, "layer": pl.UInt64}).clear(self.entries.height)
        rows = self.select_columns(self.problem_columns)
        size = rows.select(pl.coalesce(self.size_columns)).to_series()
        layer = rows.drop(self.size_columns).with_columns(size.is_null().alias("=sized")).hash_rows()
        return pl.select(size=size, layer=pl.when(size.is_not_null()).then(layer))

    def name_layers(self) -> pl.Series:
        """Name each entry's layer by the values that tell it from the others."""
        rows = self.select_columns(self.problem_columns).drop(self.size_columns)
        named = [column.name for column in rows if column.n_unique() > 1] or rows.columns
        return rows.select(layer=spell_values(named)).to_series()

    def find_faster_sizes(self, yardsticks: pl.Series) -> pl.DataFrame:
        """Find the entries that a larger size of their layer beats, by `position`, with its time as `proven_ms`."""
        rows = self.layers.with_columns(self.entries["time_ms"], position=pl.int_range(pl.len()))
        rows = rows.filter(yardsticks, pl.col("layer").is_not_null())
        rows = rows.sort("layer", "size", "time_ms", descending=[False, True, True])
        # One running minimum serves all layers, once each layer's ranks lie below those of the layer before.
        key = _TIME.rank("min").cast(pl.Int64) - pl.col("layer").rle_id().cast(pl.Int64) * pl.len()
        best = pl.when(key == key.cum_min()).then(pl.int_range(pl.len())).forward_fill()
        proven = rows.with_columns(best=best).with_columns(
            proven_ms=_TIME.gather(pl.col("best")), proven_size=pl.col("size").gather(pl.col("best"))
        )
        return proven.filter(pl.col("proven_ms") < _TIME).select("position", "time_ms", "proven_ms", "proven_size")

    def build_entry_finding(self, row: Mapping[str, Any], code: str, message: str, remedy: str = RETUNE) -> Finding:
        """Make a warning about a row of `entries`."""
        row_id = row["id"] if self.table_names[0] == self.entries_name else None
        return Finding(code, "warning", message, self.locate_entry(row), remedy, row_id, subject=row["problem"])

    def warn_of_no_time(self, rows: pl.DataFrame) -> Iterator[Finding]:
        """Warn of rows of `entries` for which the file should have a time."""
        message = f"It has no measured time, so nothing shows that its {self.terms.kernel} is a good one."
        return (self.build_entry_finding(row, NO_TIME, message) for row in rows.iter_rows(named=True))

    def _check_times(self) -> Iterator[Finding]:
        if self.limits is None or not (flags := self.limits["is_impossible"]).any():
            return
        limits = self.limits.filter(flags).select("limit_ms", "memory_floor_ms", "gpu").rows()
        for row, (limit, floor, gpu) in zip(self.entries.filter(flags).rows(named=True), limits, strict=True):
            time, least = row["time_ms"], limit or floor
            message = (
                f"{format_duration(time)} cannot be true: the {gpu} needs at least {format_duration(least)} "
                f"({format_change(least / time)}). The row: {row['problem']}."
            )
            yield self.build_entry_finding(row, IMPOSSIBLE_TIME, message)
