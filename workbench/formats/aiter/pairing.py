"""Which rows of two tables are for the same problem, where their keys have other columns."""

from collections.abc import Collection

import polars as pl

from workbench.formats.aiter import columns
from workbench.formats.aiter.joined import Joined
from workbench.formats.aiter.rows import spelt


def shared_key(old: Joined, new: Joined, *, ignored: Collection[str], strict: bool) -> list[str] | None:
    """The key columns that both sides have. None if their rows are for different things.

    With `strict`, a flag that only one side has is off on the other, and no unknown.
    """
    ours, theirs = ({n for n in side.key if n not in (*columns.GPU, *columns.OFF_BY_DEFAULT)} for side in (old, new))
    is_other_family = len({old.family.name, new.family.name} - {""}) > 1
    if ours != theirs and (is_other_family or not (ours < theirs or theirs < ours)):
        return None
    known = [{n for n in side.key if not side.rows.filter("in_force")[n].has_nulls()} for side in (old, new)]
    flags = {name for name in (*old.key, *new.key) if strict and name in columns.OFF_BY_DEFAULT}
    return sorted((known[0] & known[1] | flags) - set(ignored))


def partners(old: Joined, new: Joined, key: list[str], unpaired: tuple[pl.Series, pl.Series]) -> dict[int, int]:
    """The id in `new` for ids in `old`. Where several fit, the one that is most alike does."""
    ours, theirs = (_keyed(side, key, ids) for side, ids in zip((old, new), unpaired, strict=True))
    found: dict[int, int] = {}
    for on in ([*key, "winner", "time_ms"], [*key, "winner"], key) if key else ():
        ranked = [side.with_columns(rank=pl.int_range(pl.len()).over(on)) for side in (ours, theirs)]
        pairs = ranked[0].join(ranked[1], on=[*on, "rank"], nulls_equal=True, suffix=" 2").select("id", "id 2")
        found.update(pairs.iter_rows())
        ours, theirs = (
            ours.join(pairs, on="id", how="anti"),
            theirs.join(pairs, left_on="id", right_on="id 2", how="anti"),
        )
        ours, theirs = ours.sort("id"), theirs.sort("id")
    return found


def _keyed(side: Joined, key: list[str], ids: pl.Series) -> pl.DataFrame:
    values = ((spelt(n) if n in side.key else pl.lit("0")).replace("False", "0").alias(n) for n in key)
    return side.rows.filter(pl.col("id").is_in(ids.implode())).select("id", "winner", "time_ms", *values)
