"""The least time that a GPU needs for some work, and the times that beat it by too much to be true."""

from dataclasses import dataclass

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.gpus import UNKNOWN_GPU, Gpu, require_gpu
from workbench.core.peaks import Peaks, list_fitting_peaks
from workbench.core.units import is_number

#: A time may beat the compute limit by this factor, since a clock can boost.
_COMPUTE_MARGIN = 1.1
#: Winograd and FFT kernels need fewer operations than the problem seems to have.
_SHORTCUTS, _SHORTCUT_MARGIN = "(?i)wino|fft", 10
#: Inputs that are still in the cache arrive over three times as fast as from memory.
_MEMORY_MARGIN = 4
_KEY = ["arch", "cu_count", "precision"]
_RATES = {
    "gpu": pl.String,
    "units": pl.Int64,
    "has_share": pl.Boolean,
    **dict.fromkeys(("peak_tflops", "bandwidth_tb_s", "top_tflops", "top_tb_s"), pl.Float64),
}


@dataclass(frozen=True)
class Hardware:
    """What the user says of the GPU that the times were measured on, beyond what the file does."""

    arch: str | None = None
    peak_tflops: float | None = None
    bandwidth_tb_s: float | None = None

    def __post_init__(self) -> None:
        for name in ("peak_tflops", "bandwidth_tb_s"):
            if (value := getattr(self, name)) is not None and not (is_number(value) and value > 0):
                raise WorkbenchError(f"{name} is a number above 0, not {value!r}.")

    @property
    def gpu(self) -> Gpu:
        return UNKNOWN_GPU if self.arch is None else require_gpu(str(self.arch))

    def list_peaks(self, stated: Gpu) -> list[Peaks]:
        """List the products that a file's GPU may be, the fastest first."""
        return list_fitting_peaks(stated.fill_from(self.gpu), self.arch or "")


def compute_limits(work: pl.DataFrame, hardware: Hardware) -> pl.DataFrame:
    """Add `gpu`, its rates, `limit_ms` and `bound` to rows of `flops`, `bytes`, `precision`, `arch` and `cu_count`."""
    keys = work.select(_KEY).unique()
    rows = [_find_rates(Gpu(arch, units), precision, hardware) for arch, units, precision in keys.rows()]
    rates = keys.hstack(pl.DataFrame(rows, _RATES, orient="row"))
    flops, moved = pl.col("flops") / 1e9, pl.col("bytes") / 1e9
    compute, memory = flops / pl.col("peak_tflops"), moved / pl.col("bandwidth_tb_s")
    limit = pl.when(compute.is_not_null() | pl.lit(hardware.bandwidth_tb_s is not None)).then(
        pl.max_horizontal(compute, memory)
    )
    return work.join(rates, on=_KEY, how="left", nulls_equal=True, maintain_order="left").with_columns(
        limit_ms=limit,
        bound=pl.when(limit == compute).then(pl.lit("compute")).when(limit == memory).then(pl.lit("memory")),
        compute_floor_ms=flops / pl.col("top_tflops") / _COMPUTE_MARGIN,
        memory_floor_ms=moved / pl.col("top_tb_s") / _MEMORY_MARGIN,
    )


def _find_rates(stated: Gpu, precision: str | None, hardware: Hardware) -> tuple[object, ...]:
    gpu, peaks = stated.fill_from(hardware.gpu), next(iter(hardware.list_peaks(stated)), None)
    tflops, bandwidth = (peaks.tflops.get(precision or ""), peaks.bandwidth_tb_s) if peaks else (None, None)
    name = peaks.product if peaks else None if gpu == UNKNOWN_GPU else str(gpu)
    has_share = bool(hardware.peak_tflops) or not (peaks and peaks.is_upper_bound)
    used = (hardware.peak_tflops or tflops, hardware.bandwidth_tb_s or bandwidth)
    # A user may give the rate that they expect to reach, and a time that beats only that is not impossible.
    top = (max(filter(None, pair), default=None) for pair in zip(used, (tflops, bandwidth), strict=True))
    return name, gpu.cu_count, has_share, *used, *top


def flag_impossible(rows: pl.DataFrame) -> pl.Series:
    """Flag the rows whose `time_ms` cannot be true. They have a `kernel`, and the floors from `compute_limits`."""
    time = pl.when(pl.col("time_ms") > 0).then("time_ms")
    compute, memory = pl.col("compute_floor_ms"), pl.col("memory_floor_ms")
    flags = rows.select(((time < compute) | (time < memory)).fill_null(value=False)).to_series()
    is_shortcut = pl.col("kernel").cast(pl.String).str.contains(_SHORTCUTS)
    is_excused = is_shortcut & (time >= pl.max_horizontal(compute * _COMPUTE_MARGIN / _SHORTCUT_MARGIN, memory))
    suspects = flags.arg_true()
    return flags.scatter(suspects, rows[suspects].select(~is_excused.fill_null(value=False)).to_series())
