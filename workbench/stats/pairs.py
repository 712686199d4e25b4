"""What the times of paired choices say: verdicts, flips between repeats, and which side is faster."""

from collections.abc import Sequence

import polars as pl

from workbench.core.choices import Choices
from workbench.core.document import D
from workbench.core.merge import UNMEASURED
from workbench.stats.verdicts import Run, Side, judge

_SIDES = ("before", "after")


def _runs(rows: pl.DataFrame, side: str, repeats: Sequence[Choices[D]], column: str) -> list[pl.Series]:
    """A column of each run of one side, beside the paired rows."""
    problems = rows.select("problem")
    others = (problems.join(run.in_force, on="problem", how="left", maintain_order="left") for run in repeats)
    return [rows[f"{side}_{column}"], *(run[column] for run in others)]


def verdicts(
    rows: pl.DataFrame,
    before: Sequence[Choices[D]],
    after: Sequence[Choices[D]],
    threshold: float,
    *,
    always: bool = False,
) -> tuple[pl.DataFrame, Run | None]:
    """`judge` for paired rows and each side's runs. With `always`, changed choices tell the noise too."""
    sides = []
    for side, (first, *repeats) in zip(_SIDES, (before, after), strict=True):
        own = rows.select("id", "problem", choice=f"{side}_choice", time_ms=f"{side}_time_ms")
        scatter = rows.get_column(f"{side}_scatter", default=pl.Series(dtype=pl.Float64).clear(rows.height))
        sides.append(Side(_runs(rows, side, repeats, "time_ms"), scatter, first.medians(own)))
    return judge(sides[0], sides[1], threshold, None if always else rows["change"] == "unchanged")


def with_flips(rows: pl.DataFrame, before: Sequence[Choices[D]], after: Sequence[Choices[D]]) -> pl.DataFrame:
    """Where the repeats of a side disagree on the choice, all of them count, so their order hides nothing."""
    if not before and not after:
        return rows

    def distinct(column: str) -> list[pl.Expr]:
        runs = (_runs(rows, side, repeats, column) for side, repeats in zip(_SIDES, (before, after), strict=True))
        return [pl.concat_list(map(pl.lit, side)).list.drop_nulls().list.unique().list.sort() for side in runs]

    (old, new), (was, now) = distinct("choice"), (labels.list.join(" or ") for labels in distinct("label"))
    flips = (pl.max_horizontal(old.list.len(), new.list.len()) > 1) & ~pl.col("change").is_in(["added", "removed"])
    revised = {
        "change": pl.when(old == new).then(pl.lit("unchanged")).otherwise(pl.lit("changed")),
        "what_changed": pl.when(old == new).then("flips in the repeats: " + now).otherwise(was + " → " + now),
        **{"before_label": was, "after_label": now, "before_choice": pl.lit(None), "after_choice": pl.lit(None)},
    }
    return rows.with_columns(pl.when(flips).then(v).otherwise(name).alias(name) for name, v in revised.items())


def faster(rows: pl.DataFrame, ours: Choices[D], theirs: Choices[D], threshold: float) -> pl.DataFrame:
    """The one rule for `faster`, as `chosen` and `reason` for each pair.

    Theirs must be better by more than the threshold and, where the files show their noise, beyond that too.
    """
    old, new = (pl.col(f"{side}_{ours.measure}") for side in _SIDES)
    gain = new / old if ours.measure == "score" else old / new
    better, worse, margin = gain > 1 + threshold, gain < 1 / (1 + threshold), "by more than the threshold"
    judged, run = verdicts(rows, [ours], [theirs], threshold) if ours.measure == "time_ms" else (rows, None)
    if run:
        better, worse = (pl.lit(judged["verdict"] == verdict) for verdict in ("faster", "slower"))
        margin = "beyond noise"
    reason = pl.when(gain.is_null()).then(pl.lit(UNMEASURED)).when(better | worse).then(pl.lit(f"faster {margin}"))
    return rows.select(
        chosen=pl.when(better).then(pl.lit("theirs")).otherwise(pl.lit("ours")),
        reason=reason.otherwise(pl.lit(f"no difference {margin}, so ours stays")),
    )
