"""Files that tuned the same problems on several GPUs: which GPU is slow throughout?"""

import math
from collections.abc import Sequence

import polars as pl

from workbench.stats.noise import ENOUGH_ENTRIES

_ROUNDS = 3
_SHARE = 0.75


def measure_paces(times: pl.DataFrame, files: int, threshold: float) -> list[float]:
    """Give for each file the factor by which it is slower than the typical one, or 1 unless that is clear.

    `times` has `file`, `time_ms`, and a `group` that is equal for one kernel on one problem. Only those that several
    files ran count, since there the kernel cannot be the cause.
    """
    rows = times.filter(pl.col("time_ms") > 0, pl.col("time_ms").is_finite()).filter(pl.len().over("group") > 1)
    rows = rows.select("file", "group", log=pl.col("time_ms").log(), pace=0.0)
    for _ in range(_ROUNDS):
        apart = pl.col("log") - (pl.col("log") - pl.col("pace")).median().over("group")
        rows = rows.with_columns(apart=apart).with_columns(pace=pl.median("apart").over("file"))
    known = rows.filter(pl.len().over("file") >= ENOUGH_ENTRIES)
    found = sorted(known.group_by("file").agg(pl.first("pace"))["pace"])
    # Of two files, the faster is the measure.
    typical = found[(len(found) - 1) // 2] if found else 0.0
    pace = pl.first("pace") - typical
    is_clear = (pace.abs() > math.log1p(0.6 * threshold)) & (((pl.col("apart") - typical) / pace > 0).mean() >= _SHARE)
    clear = dict(known.group_by("file").agg(pl.when(is_clear).then(pace.exp()).otherwise(1.0)).rows())
    return [float(clear.get(file, 1)) for file in range(files)]


def write_pace_notes(names: Sequence[str], factors: Sequence[float], *, is_gpu_known: bool) -> list[str]:
    """Name the slow and the fast files. `is_gpu_known` says that every file names the GPU that it was tuned on."""
    doubt = " The files name no GPU, so this may be another kind of GPU, and then the merge suits neither."
    return [
        f"{name} is {abs(factor - 1):.0%} {'slower' if factor > 1 else 'faster'} throughout, on the same kernels. "
        f"Its times are compared without that.{'' if is_gpu_known else doubt}"
        for name, factor in zip(names, factors, strict=True)
        if factor != 1
    ]
