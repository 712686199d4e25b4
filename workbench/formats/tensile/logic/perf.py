"""What the recorded perf of two logic files says. It has no unit and no noise, so it proves nothing."""

import math

import numpy as np
import polars as pl

from workbench.stats.recorded import flag_counting_moves

_RATIO = pl.col("perf_ratio")
#: No retune and no clock gives this factor, but another unit does: GFLOP/s per MHz is a thousandth of GFLOP/s.
_OTHER_UNIT = 100
#: Sizes that kept their kernel and still rose by this factor show another unit too. A fall is never excused so.
_KEPT_ROSE = 2


def judge_perf(rows: pl.DataFrame, threshold: float) -> pl.DataFrame:
    """Add `perf_ratio`, `as_recorded` (slower or faster) and `fails_gate`, by the rule for times with no noise."""
    recorded = (pl.col("before_perf") > 0) & (pl.col("after_perf") > 0)
    rows = rows.with_columns(perf_ratio=pl.when(recorded).then(pl.col("after_perf") / pl.col("before_perf")))
    unit = (find_unit_factor(rows) or 1) if is_unit_known(rows) else None
    # A perf that was copied is no measurement, in any unit.
    ratio = pl.when(_RATIO.is_finite() & (_RATIO > 0) & (_RATIO != 1)).then(_RATIO / pl.lit(unit, pl.Float64))
    measured = rows.select(move=-ratio.log(), stayed=~pl.col("retuned").fill_null(value=False)).with_row_index()
    measured = measured.drop_nulls("move")
    counts = np.zeros(rows.height, dtype=bool)
    counts[measured["index"]] = flag_counting_moves(
        measured["move"].to_numpy(), measured["stayed"].to_numpy(), threshold
    )
    shown = pl.when(pl.col("retuned") | pl.Series(counts)).then(ratio)
    way = pl.when(shown < 1 / (1 + threshold)).then(pl.lit("slower")).when(shown > 1 + threshold).then(pl.lit("faster"))
    fell = (pl.lit(pl.Series(counts)) & (ratio < 1)).fill_null(value=False)
    return rows.with_columns(as_recorded=way, fails_gate=pl.col("fails_gate") | fell)


def find_unit_factor(rows: pl.DataFrame) -> float | None:
    """Find the factor between the units of the two files, if the sizes show that there is one."""
    kept, rerouted = _compute_median(rows.filter(~pl.col("retuned")), 1), _compute_median(rows.filter("retuned"), 3)
    if kept > _KEPT_ROSE or kept < 1 / _OTHER_UNIT:
        return kept
    return rerouted if abs(math.log(rerouted)) > math.log(_OTHER_UNIT) else None


def is_unit_known(rows: pl.DataFrame) -> bool:
    """Tell whether retuned sizes can be compared: the unit stayed, or sizes that kept their kernel show its factor."""
    return find_unit_factor(rows) in (None, _compute_median(rows.filter(~pl.col("retuned")), 1))


def _compute_median(rows: pl.DataFrame, at_least: int) -> float:
    ratios = rows["perf_ratio"].filter(rows["perf_ratio"].is_finite() & (rows["perf_ratio"] > 0))
    return float(ratios.to_frame().select(_RATIO.median()).item()) if len(ratios) >= at_least else 1.0
