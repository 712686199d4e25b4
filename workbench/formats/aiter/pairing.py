"""Which rows of two tables are for the same problem, where their keys have other columns."""

from collections.abc import Collection, Sequence

import polars as pl

from workbench.formats.aiter import columns
from workbench.formats.aiter.joined import JoinedFamily
from workbench.formats.aiter.rows import shorten_column, spell_key


def find_shared_key(
    old: JoinedFamily, new: JoinedFamily, *, ignored: Collection[str], strict: bool
) -> list[str] | None:
    """Find the key columns that both sides have, or None if their rows are for different things.

    With `strict`, a flag that only one side has is off on the other, and no unknown.
    """
    ours, theirs = ({n for n in side.key if n not in (*columns.GPU, *columns.OFF_BY_DEFAULT)} for side in (old, new))
    is_other_family = len({old.family.name, new.family.name} - {""}) > 1
    if ours != theirs and (is_other_family or not (ours < theirs or theirs < ours)):
        return None
    known = [{n for n in side.key if not side.rows.filter("in_force")[n].has_nulls()} for side in (old, new)]
    flags = {name for name in (*old.key, *new.key) if strict and name in columns.OFF_BY_DEFAULT}
    return sorted((known[0] & known[1] | flags) - set(ignored))


def _match_rows(
    old: JoinedFamily, new: JoinedFamily, key: list[str], unpaired: tuple[pl.Series, pl.Series]
) -> dict[int, int]:
    """Find the id in `new` for each id in `old`.

    Where several fit, a copy of the row does. Failing that, the one from the group, such as a GPU, whose times are
    nearest on the whole: going row by row would mix the groups, and hide real changes.
    """
    ours, theirs = (_select_keys(side, key, ids) for side, ids in zip((old, new), unpaired, strict=True))
    groups, ratio = ("the rest", "the rest 2"), pl.col("time_ms 2") / pl.col("time_ms")
    is_same = pl.col("winner").eq_missing(pl.col("winner 2"))
    ranked = ours.join(theirs, on=key, suffix=" 2").sort(
        *(~(is_same & ratio.eq_missing(1)), ratio.log().abs().median().over(groups), (~is_same).mean().over(groups)),
        *(*groups, "id", "id 2"),
        nulls_last=True,
    )
    found, taken = dict[int, int](), set[int]()
    for own, other in ranked.select("id", "id 2").iter_rows():
        if own not in found and other not in taken:
            found[own] = other
            taken.add(other)
    return found


def _select_keys(side: JoinedFamily, key: list[str], ids: pl.Series) -> pl.DataFrame:
    values = ((shorten_column(n) if n in side.key else pl.lit("0")).replace("False", "0").alias(n) for n in key)
    rows = side.rows.filter(pl.col("id").is_in(ids.implode()))
    return rows.select(
        "id", "winner", "time_ms", *values, spell_key([n for n in side.key if n not in key]).alias("the rest")
    )


def describe_key_change(old: JoinedFamily, new: JoinedFamily) -> list[str]:
    apart = ", ".join(
        name for name in columns.order_key([*old.key, *new.key]) if (name in old.key) != (name in new.key)
    )
    return [f"Only one side has {apart} in its key, so each row is paired with the one most like it."] if apart else []


def find_partners(
    old: Sequence[JoinedFamily],
    new: Sequence[JoinedFamily],
    unpaired: tuple[pl.Series, pl.Series],
    ignored: Collection[str],
    *,
    strict: bool,
) -> dict[int, int]:
    """Find the id in `new` for each unpaired id in `old`, where only the key's columns or the `ignored` ones differ."""
    found: dict[int, int] = {}
    for ours in old:
        for theirs in new:
            is_counterpart = len(old) == len(new) == 1 or ours.family.name == theirs.family.name
            if is_counterpart and (key := find_shared_key(ours, theirs, ignored=ignored, strict=strict)):
                found |= _match_rows(ours, theirs, key, unpaired)
    return found
