"""What the recorded perf of two logic files says. It has no unit and no noise, so it proves nothing."""

import math

import polars as pl

from workbench.stats.verdicts import GATE_THRESHOLDS

_RATIO = pl.col("perf_ratio")
#: Sizes that kept their kernel and still moved by this factor show another unit, or another clock.
_OTHER_UNIT = 2
#: Rerouted sizes show it only by a factor that no retune gives: GFLOP/s per MHz is a thousandth of GFLOP/s.
_NO_RETUNE = 100


def with_perf(rows: pl.DataFrame, threshold: float) -> pl.DataFrame:
    """With `perf_ratio`, and for rerouted sizes `as_recorded` (slower or faster) and `fails_gate`."""
    recorded = (pl.col("before_perf") > 0) & (pl.col("after_perf") > 0)
    rows = rows.with_columns(perf_ratio=pl.when(recorded).then(pl.col("after_perf") / pl.col("before_perf")))
    unit = other_unit(rows)
    move = pl.when("retuned").then(_RATIO / (unit or 1))
    step, large = (_OTHER_UNIT, _OTHER_UNIT) if unit else (1 + threshold, 1 + GATE_THRESHOLDS * threshold)
    way = pl.when(move < 1 / step).then(pl.lit("slower")).when(move > step).then(pl.lit("faster"))
    drift = 1 if unit else min(_median(rows.filter(~pl.col("retuned")), 1), 1)
    return rows.with_columns(
        as_recorded=way, fails_gate=pl.col("fails_gate") | (move / drift < 1 / large).fill_null(value=False)
    )


def other_unit(rows: pl.DataFrame) -> float | None:
    """The factor between the units of the two files, if the sizes show that there is one."""
    kept, rerouted = _median(rows.filter(~pl.col("retuned")), 1), _median(rows.filter("retuned"), 3)
    if abs(math.log(rerouted)) > math.log(_NO_RETUNE):
        return rerouted
    return kept if abs(math.log(kept)) > math.log(_OTHER_UNIT) else None


def _median(rows: pl.DataFrame, at_least: int) -> float:
    ratios = rows["perf_ratio"].filter(rows["perf_ratio"].is_finite() & (rows["perf_ratio"] > 0))
    return float(ratios.to_frame().select(_RATIO.median()).item()) if len(ratios) >= at_least else 1.0
