"""What the times of paired entries say: verdicts, flips between repeats, and which side is faster."""

from collections.abc import Sequence

import polars as pl

from workbench.model.comparing import Comparable
from workbench.stats.verdicts import Run, Side, judge

_SIDES = ("before", "after")
UNMEASURED = "a side has no measurement, so ours stays"


def _gather_runs(rows: pl.DataFrame, side: str, repeats: Sequence[Comparable], column: str) -> list[pl.Series]:
    """Give a column of each run of one side, beside the paired rows."""
    problems = rows.select("problem")
    others = (problems.join(run.active_entries, on="problem", how="left", maintain_order="left") for run in repeats)
    return [rows[f"{side}_{column}"], *(run[column] for run in others)]


def judge_pairs(
    rows: pl.DataFrame,
    before: Sequence[Comparable],
    after: Sequence[Comparable],
    threshold: float,
    *,
    always: bool = False,
) -> tuple[pl.DataFrame, Run | None]:
    """Judge paired rows on each side's runs. With `always`, changed kernels tell the noise too."""
    sides = []
    for side, (first, *repeats) in zip(_SIDES, (before, after), strict=True):
        own = rows.select("id", "problem", fingerprint=f"{side}_fingerprint", time_ms=f"{side}_time_ms")
        scatter = rows.get_column(f"{side}_scatter", default=pl.Series(dtype=pl.Float64).clear(rows.height))
        middle = (rows[f"{side}_p20_ms"], rows[f"{side}_p80_ms"]) if f"{side}_p20_ms" in rows else None
        means = rows.get_column(f"{side}_mean_ms", default=None)
        sides.append(
            Side(_gather_runs(rows, side, repeats, "time_ms"), scatter, first.find_medians(own), middle, means)
        )
    return judge(sides[0], sides[1], threshold, None if always else rows["change"] == "unchanged")


def mark_flips(rows: pl.DataFrame, before: Sequence[Comparable], after: Sequence[Comparable]) -> pl.DataFrame:
    """Count every kernel where the repeats of a side disagree on it, so that their order hides nothing."""
    if not before and not after:
        return rows

    def list_distinct(column: str) -> list[pl.Expr]:
        runs = (
            _gather_runs(rows, side, repeats, column) for side, repeats in zip(_SIDES, (before, after), strict=True)
        )
        return [pl.concat_list(map(pl.lit, side)).list.drop_nulls().list.unique().list.sort() for side in runs]

    (old, new), (was, now) = (
        list_distinct("fingerprint"),
        (labels.list.join(" or ") for labels in list_distinct("label")),
    )
    flips = (pl.max_horizontal(old.list.len(), new.list.len()) > 1) & ~pl.col("change").is_in(["added", "removed"])
    revised = {
        "change": pl.when(old == new).then(pl.lit("unchanged")).otherwise(pl.lit("changed")),
        "what_changed": pl.when(old == new).then("flips in the repeats: " + now).otherwise(was + " → " + now),
        "retuned": old != new,
        **{"before_kernel": was, "after_kernel": now},
        **{
            "before_label": was,
            "after_label": now,
            "before_fingerprint": pl.lit(None),
            "after_fingerprint": pl.lit(None),
        },
    }
    return rows.with_columns(pl.when(flips).then(v).otherwise(name).alias(name) for name, v in revised.items())


def pick_faster(rows: pl.DataFrame, ours: Comparable, theirs: Comparable, threshold: float) -> pl.DataFrame:
    """Apply the one rule for `faster`, which gives `chosen` and `reason` for each pair.

    Theirs must be better by more than the threshold and, where the files show their noise, beyond that too.
    """
    old, new = (pl.col(f"{side}_{ours.measure}") for side in _SIDES)
    gain = new / old if ours.measure == "perf" else old / new
    better, worse, margin = gain > 1 + threshold, gain < 1 / (1 + threshold), "by more than the threshold"
    judged, run = judge_pairs(rows, [ours], [theirs], threshold) if ours.measure == "time_ms" else (rows, None)
    if run:
        better, worse = (pl.lit(judged["verdict"] == verdict) for verdict in ("faster", "slower"))
        margin = "beyond noise"
    reason = pl.when(gain.is_null()).then(pl.lit(UNMEASURED)).when(better | worse).then(pl.lit(f"faster {margin}"))
    return rows.select(
        chosen=pl.when(better).then(pl.lit("theirs")).otherwise(pl.lit("ours")),
        reason=reason.otherwise(pl.lit(f"no difference {margin}, so ours stays")),
    )
