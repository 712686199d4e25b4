"""Slower, faster, same or inconclusive: for each entry, and for the run as a whole."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.core.units import GATE_THRESHOLDS
from workbench.stats.noise import (
    ENOUGH_ENTRIES,
    ROUNDING,
    SPREADS,
    Floats,
    Noise,
    estimate_between_two_runs,
    estimate_from_kept,
    estimate_from_repeats,
    to_ratio,
)
from workbench.stats.recorded import Flags, compute_least_huge_move, flag_counting_moves, flag_shared_rises

#: A move must pass the threshold by this many spreads, so that noise does not tip it over.
SLACK = 1.0
_GATE_SPREADS = 6
_TOGETHER_SHARE = 0.8
_COPIED = {"verdict": "same", "reason": "The very same time: it was not measured again.", "fails_gate": False}
_ONE_TIME = "One time per side cannot tell a change from noise. Give several runs per side."
_RECORDED = " as recorded, not proven: too few kernels stayed and were timed again to show the noise."
_OVERLAP = ", but the two ranges from the 20th to the 80th percentile overlap. Time more iterations."
_LUCKY = " in the fastest sample, but the mean went the other way. Time more iterations."
_COLUMNS = pl.Schema(
    {
        "before_ms": pl.Float64,
        "after_ms": pl.Float64,
        "ratio": pl.Float64,
        "delta_ms": pl.Float64,
        "verdict": pl.String,
        "reason": pl.String,
        "noise_share": pl.Float64,
        "fails_gate": pl.Boolean,
    }
)


@dataclass(frozen=True)
class Side:
    """One side's measurements, aligned by entry. Values are null where there are none.

    `runs` are the times of one or more runs, `scatter` the relative standard deviation within the first,
    and `medians` the medians of raw samples. `middle` has the 20th and the 80th percentiles of the first run, and
    `means` its means where its times are minima.
    """

    runs: Sequence[pl.Series]
    scatter: pl.Series
    medians: pl.Series | None = None
    middle: tuple[pl.Series, pl.Series] | None = None
    means: pl.Series | None = None


@dataclass(frozen=True)
class Run:
    """The whole run. `low` and `high` bound the geometric mean of the ratios."""

    entries: int
    geometric_mean: float
    low: float
    high: float
    before_total_ms: float
    after_total_ms: float
    median_delta_ms: float
    #: The share of entries that moved the way of the geometric mean.
    agreeing: float
    moved_together: bool
    #: Whether the entries gained a like amount of time, rather than a like factor.
    additive: bool
    fails_gate: bool


def judge(
    before: Side, after: Side, threshold: float, kept: pl.Series | None = None
) -> tuple[pl.DataFrame, Run | None]:
    """Give a row per entry, with null where a side has no time; and the run, if its noise is known.

    `kept` marks the entries whose kernel stayed. If given, they alone tell the noise where nothing else records it.
    """
    old, new = (np.column_stack([_take_logs(run) for run in side.runs]) for side in (before, after))
    times = pl.DataFrame(
        {"before_ms": _compute_typical_time(before, old), "after_ms": _compute_typical_time(after, new)}
    )
    moves = _take_logs(times["after_ms"]) - _take_logs(times["before_ms"])
    timed = ~np.isnan(moves)
    if not timed.any():
        return times.match_to_schema(_COLUMNS, missing_columns="insert"), None

    # A time that was copied says nothing about noise.
    again = timed & (np.abs(moves) > ROUNDING)
    scatter = np.hypot(_to_floats(before.scatter), _to_floats(after.scatter))[again]
    # Midway between the sides, since either time alone goes with the move's own noise.
    lengths = (_take_logs(times["before_ms"]) + moves / 2)[again]
    noise, basis = estimate_from_repeats(moves[again], old[again], new[again]), " over the repeats"
    if kept is not None and not any(side.runs[1:] or side.scatter.count() for side in (before, after)):
        stayed = kept.to_numpy()[again]
        noise = (
            estimate_from_kept(moves[again], np.flatnonzero(stayed), lengths)
            if stayed.sum() >= ENOUGH_ENTRIES
            else None
        )
        if noise:
            rows = _word_verdicts(moves[again], noise, f", against {stayed.sum():,} kernels that stayed", threshold)
            shared = pl.Series(flag_shared_rises(moves[again] - max(noise.drift, 0), ~stayed, threshold))
            rows = rows.with_columns(pl.col("fails_gate") | (shared & (pl.col("verdict") == "slower")))
            rows = _flag_huge_moves(rows, moves[again], threshold)
        else:
            rows = _judge_as_recorded(moves[again], stayed, threshold)
    elif noise:
        rows = _word_verdicts(moves[again], noise, basis, threshold)
    else:
        noise = estimate_between_two_runs(moves[again], scatter, lengths)
        rows = _apply_rule(moves[again], noise, threshold).with_columns(basis=pl.lit(""))
        if before.medians is not None and after.medians is not None:
            rows = _sharpen(
                rows, (_take_logs(after.medians) - _take_logs(before.medians))[again], scatter, lengths, threshold
            )
        unknown = pl.Series("unknown", np.isnan(scatter) & (scatter.size < ENOUGH_ENTRIES))
        rows = _doubt_overlaps(_add_reasons(rows.hstack([unknown]), threshold), before, after, again)
        rows = _doubt_lucky_minima(rows, before, after, again, threshold)
        rows = _flag_huge_moves(rows, moves[again], threshold)

    if not again.all():
        rows = rows.select(pl.all().gather(pl.Series(np.cumsum(again) - 1).scatter(np.flatnonzero(~again), None)))
        copied = pl.lit(pl.Series(timed & ~again))
        rows = rows.with_columns(pl.when(copied).then(pl.lit(v)).otherwise(k).alias(k) for k, v in _COPIED.items())
    judged = times.hstack(rows).with_columns(
        ratio=pl.col("after_ms") / pl.col("before_ms"),
        delta_ms=pl.col("after_ms") - pl.col("before_ms"),
    )
    run = _run(times.filter(timed), np.where(again, moves, 0)[timed], noise, threshold) if noise else None
    return judged[_COLUMNS.names()], run


def _word_verdicts(moves: Floats, noise: Noise, basis: str, threshold: float) -> pl.DataFrame:
    return _add_reasons(
        _apply_rule(moves, noise, threshold).with_columns(basis=pl.lit(basis), unknown=False), threshold
    )


def _doubt_overlaps(rows: pl.DataFrame, before: Side, after: Side, again: Flags) -> pl.DataFrame:
    """Take back a move if the middle parts of the two sides' own samples overlap."""
    if before.middle is None or after.middle is None:
        return rows
    overlaps = ((before.middle[0] <= after.middle[1]) & (after.middle[0] <= before.middle[1])).filter(again)
    return _take_back(rows, pl.lit(overlaps), _OVERLAP)


def _doubt_lucky_minima(rows: pl.DataFrame, before: Side, after: Side, again: Flags, threshold: float) -> pl.DataFrame:
    """Take back a narrow verdict on a noisy timer if the means contradict it, since one lucky sample sets a minimum."""
    if before.means is None or after.means is None:
        return rows
    contradicts = pl.lit((after.means - before.means).filter(again)) * pl.col("move") < 0
    is_narrow = (pl.col("spread") > math.log1p(threshold) / 2) & (pl.col("spreads") <= _GATE_SPREADS)
    return _take_back(rows, contradicts & is_narrow & (pl.col("basis") == ""), _LUCKY)


def _take_back(rows: pl.DataFrame, where: pl.Expr, reason: str) -> pl.DataFrame:
    is_doubted = where.fill_null(value=False) & pl.col("verdict").is_in(["slower", "faster"])
    return rows.with_columns(
        verdict=pl.when(is_doubted).then(pl.lit("inconclusive")).otherwise("verdict"),
        reason=pl.when(is_doubted).then(_format_move(pl.col("move")) + reason).otherwise("reason"),
        fails_gate=pl.col("fails_gate") & ~is_doubted,
    )


def _flag_huge_moves(rows: pl.DataFrame, moves: Floats, threshold: float) -> pl.DataFrame:
    """Flag the huge moves.

    Noise that is estimated from the moves themselves must not explain away what no noise does.
    """
    move = pl.lit(pl.Series(moves))
    is_huge = move.abs() > compute_least_huge_move(threshold)
    is_missed = is_huge & ~pl.col("verdict").is_in(["slower", "faster"])
    way = pl.when(move > 0).then(pl.lit("slower")).otherwise(pl.lit("faster"))
    return rows.with_columns(
        verdict=pl.when(is_missed).then(way).otherwise("verdict"),
        reason=pl.when(is_missed)
        .then(_format_move(move) + pl.lit(": more than any noise explains."))
        .otherwise("reason"),
        fails_gate=pl.col("fails_gate") | (is_huge & (move > 0)),
    )


def _judge_as_recorded(moves: Floats, stayed: Flags, threshold: float) -> pl.DataFrame:
    large = flag_counting_moves(moves, stayed, threshold)
    move, counts = pl.col("move"), pl.col("large")
    return pl.DataFrame({"move": moves, "large": large}).select(
        verdict=pl.when(~counts)
        .then(pl.lit("inconclusive"))
        .when(move > 0)
        .then(pl.lit("slower"))
        .otherwise(pl.lit("faster")),
        reason=pl.when(counts).then(_format_move(move) + pl.lit(_RECORDED)).otherwise(pl.lit(_ONE_TIME)),
        noise_share=pl.lit(None, pl.Float64),
        fails_gate=counts & (move > 0),
    )


def _to_floats(values: pl.Series) -> Floats:
    array: Floats = values.cast(pl.Float64).to_numpy()
    return np.where(np.isfinite(array), array, np.nan)


def _take_logs(times: pl.Series) -> Floats:
    array = _to_floats(times)
    logs: Floats = np.log(np.where(array > 0, array, np.nan))
    return logs


def _compute_typical_time(side: Side, logs: Floats) -> pl.Series:
    """Give the first run's time, or the geometric mean of the repeats."""
    present = ~np.isnan(logs).all(axis=1)
    times = np.where(present, _to_floats(side.runs[0]), np.nan)
    if logs.shape[1] > 1:
        times[present] = np.exp(np.nanmean(logs[present], axis=1))
    return pl.Series(times, nan_to_null=True)


def _apply_rule(moves: Floats, noise: Noise, threshold: float) -> pl.DataFrame:
    step, size = math.log1p(threshold), np.abs(moves)
    # A real move stands out both from zero and from what the whole run drifted.
    spreads = np.minimum(size, np.sign(moves) * (moves - noise.drift)) / noise.spread
    real = (size > step + SLACK * noise.spread) & (spreads > SPREADS)
    ruled_out = (size <= step) & ((SPREADS * noise.spread <= step) | (size + 2.5 * noise.spread <= step))
    verdict = np.select([real & (moves > 0), real, ruled_out], [0, 1, 2], 3)
    return pl.DataFrame(
        {
            "move": moves,
            "spread": noise.spread,
            "spreads": spreads,
            "verdict": pl.Series(["slower", "faster", "same", "inconclusive"]).gather(verdict),
            "fails_gate": (moves > math.log1p(GATE_THRESHOLDS * threshold)) & (spreads > _GATE_SPREADS),
        }
    )


def _sharpen(rows: pl.DataFrame, moves: Floats, scatter: Floats, times: Floats, threshold: float) -> pl.DataFrame:
    """Let the medians of raw samples decide where both sides have them, if the minima do not contradict."""
    has = ~np.isnan(moves)
    if not has.any():
        return rows
    sampled = _apply_rule(moves[has], estimate_between_two_runs(moves[has], scatter[has], times[has]), threshold)
    sampled = sampled.with_columns(basis=pl.lit(" in the raw samples"))
    minima = rows.filter(has)
    beyond = minima["move"] * sampled["move"].sign() > math.log1p(threshold)
    moved = sampled["verdict"].is_in(["slower", "faster"])
    decides = (moved & beyond) | (sampled["verdict"] == "same")
    sampled = sampled.with_columns(fails_gate=minima["fails_gate"] & moved).filter(decides)
    positions = np.flatnonzero(has)[decides.to_numpy()]
    return pl.DataFrame([column.clone().scatter(positions, sampled[column.name]) for column in rows])


def _format_percent(share: pl.Expr) -> pl.Expr:
    return (share * 100).abs().round(1).cast(pl.String)


def _format_move(move: pl.Expr) -> pl.Expr:
    return pl.format(
        "{}{}%", pl.when(move < 0).then(pl.lit("−")).otherwise(pl.lit("+")), _format_percent(move.exp() - 1)
    )


def _add_reasons(rows: pl.DataFrame, threshold: float) -> pl.DataFrame:
    move, verdict, limit = pl.col("move"), pl.col("verdict"), f"{threshold * 100:g}%"
    noise, again = pl.col("noise"), "Repeat both runs, or time more iterations."
    why = (
        pl.when(verdict == "same")
        .then(pl.lit(f": a change of {limit} would have shown."))
        .when(pl.col("unknown"))
        .then(pl.lit(f", but its noise is not recorded. {again}"))
        .when(verdict == "inconclusive")
        .then(pl.format(f", where noise and drift reach {{}}% or more. {again}", noise))
        .otherwise(pl.format(f": beyond the {limit} threshold and the {{}}% that noise explains.", noise))
    )
    share = (SPREADS * pl.col("spread")).exp() - 1
    reason = pl.concat_str(_format_move(move), "basis", why)
    return rows.with_columns(noise_share=share, noise=_format_percent(share)).with_columns(reason=reason)


def _run(times: pl.DataFrame, moves: Floats, noise: Noise, threshold: float) -> Run:
    count, mean = moves.size, float(moves.mean())
    # Entries are not independent: a whole run drifts by a part of their spread, however many there are.
    drift = float(np.median(noise.spread)) / 2 * noise.spread.size / count if noise.spread.size else 0
    margin = 2 * math.hypot(float(np.sqrt(np.sum(noise.spread**2))) / count, drift)
    agreeing = float(np.mean(np.sign(moves) == np.sign(mean)))
    old, new = times["before_ms"].to_numpy(), times["after_ms"].to_numpy()
    least = math.log1p(0.6 * threshold)
    many = count >= ENOUGH_ENTRIES
    together = many and agreeing >= _TOGETHER_SHARE and abs(mean) > max(least, margin)
    gate = max(least, min(noise.max_drift, 2 * margin)) if many else max(math.log1p(threshold), 1.75 * margin)
    return Run(
        entries=count,
        geometric_mean=to_ratio(mean),
        low=to_ratio(mean - margin),
        high=to_ratio(mean + margin),
        before_total_ms=float(old.sum()),
        after_total_ms=float(new.sum()),
        median_delta_ms=float(np.median(new - old)),
        agreeing=agreeing,
        moved_together=together,
        additive=_is_additive(old, new),
        fails_gate=mean > gate,
    )


def _is_additive(old: Floats, new: Floats) -> bool:
    """Tell whether one added amount predicts the new times better than one factor does."""
    by_amount = np.abs(old + np.median(new - old) - new) / new
    by_factor = np.abs(old * np.median(new / old) - new) / new
    return bool(by_amount.mean() < by_factor.mean())
