"""In a merge with a base: what each side did to each entry, and so whose entry stands."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import polars as pl

from workbench.actions.settling import Mergeable, Settler
from workbench.core.choices import paired
from workbench.core.units import shorten

#: The base, ours and theirs.
Three = tuple[Mergeable | None, Mergeable, Mergeable]
_Fields = Mapping[str, object]
_HAS_OURS, _HAS_THEIRS = (pl.col(f"{side}_id").is_not_null() for side in ("before", "after"))
_EDITED_BY_BOTH = (pl.col("before_edited") & pl.col("after_edited")).fill_null(value=False)


class _Edits(NamedTuple):
    """An entry that both sides edited: its pair of rows, and the fields to which each side gave a new value."""

    row: Mapping[str, Any]
    ours: _Fields
    theirs: _Fields


def plan_entries(aligned: Three, as_read: Three, header: _Fields, settler: Settler) -> pl.DataFrame:
    """The pairs of rows, each with its `action`: "take" theirs, which may be a removal; "keep" ours; or "conflict".

    The `aligned` sides have the merged `header`, and those `as_read` their own.
    """
    base, ours, theirs = aligned
    rows = paired(ours, theirs, across_scopes=False)
    rows = settler.by_policy(_with_pasts(rows, base, ours, theirs), ours, theirs)
    both = list(_edits_of_both(rows, base, ours, theirs))
    outcomes = pl.DataFrame(
        [(edits.row["id"], *_reconcile(edits, ours, settler.options.threshold)) for edits in both],
        {"id": pl.Int64, "of_both": pl.String, "clash": pl.String},
        orient="row",
    )
    rows = rows.join(outcomes, on="id", how="left", maintain_order="left")
    # Against a removal, the difference is what the other side did.
    words = (pl.lit(f"{name}: ") + pl.col(f"{side}_words") for name, side in (("ours", "before"), ("theirs", "after")))
    rows = rows.with_columns(action=_action(), what_changed=pl.coalesce("what_changed", "clash", *words))
    for side, choices in zip(("before", "after"), as_read[1:], strict=True):
        own = choices.header
        if fields := [
            name for name, value in header.items() if own.get(name) != value and choices.binds_rows(name, value)
        ]:
            rows = _with_stale_rows(rows, side, _past(as_read[0], choices), fields, settler.options.policy)
    return rows


def carried_annotations(rows: pl.DataFrame, base: Mergeable, ours: Mergeable, theirs: Mergeable) -> dict[int, _Fields]:
    """By our id, the annotations that only the side whose entry does not stand has changed."""
    carried = {}
    for row, own, other in _edits_of_both(rows.drop_nulls("base_id"), base, ours, theirs):
        standing, yielding = (other, own) if row["is_taken"] else (own, other)
        carried[row["before_id"]] = {name: yielding[name] for name in ours.annotations(yielding.keys() - standing)}
    return {row_id: fields for row_id, fields in carried.items() if fields}


def _past(base: Mergeable | None, side: Mergeable) -> pl.DataFrame:
    """For each of a side's rows: the base's row, the `change` against that, and whether anything in it was `edited`."""
    kept = ["id", "label", *filter(None, [side.measure])]
    if base is None:
        absent = (pl.when(False).then(name).alias(f"base_{name}") for name in kept)
        return side.in_force.select("id", *absent, change=pl.lit("added"), words=pl.lit("added"), edited=True)
    past = paired(base, side, across_scopes=False).drop_nulls("after_id")
    for own, source in (("before", base), ("after", side)):
        past = past.join(source.entries.select(pl.all().name.prefix(f"{own}_")), on=f"{own}_id", how="left")
    return past.select(
        pl.col("after_id").alias("id"),
        *(pl.col(f"before_{name}").alias(f"base_{name}") for name in kept),
        "change",
        words=pl.col("what_changed").fill_null("edited, with the same kernel"),
        edited=pl.col("before_entry").ne_missing(pl.col("after_entry")) | (pl.col("change") != "unchanged"),
    )


def _with_pasts(rows: pl.DataFrame, base: Mergeable | None, ours: Mergeable, theirs: Mergeable) -> pl.DataFrame:
    for side, choices in (("before", ours), ("after", theirs)):
        past = _past(base, choices).select(pl.all().name.prefix(f"{side}_"))
        rows = rows.join(past, on=f"{side}_id", how="left", maintain_order="left")
    of_base = [name.removeprefix("before_") for name in rows.columns if name.startswith("before_base_")]
    return rows.with_columns(**{name: pl.coalesce(f"before_{name}", f"after_{name}") for name in of_base})


def _action() -> pl.Expr:
    ours_edited, theirs_edited = (pl.col(f"{side}_edited").fill_null(value=False) for side in ("before", "after"))
    is_new = pl.col("base_id").is_null()
    rules = [
        (~_HAS_OURS, pl.when(is_new).then(pl.lit("take")).when(~theirs_edited).then(pl.lit("keep"))),
        (~_HAS_THEIRS, pl.when(is_new).then(pl.lit("keep")).when(~ours_edited).then(pl.lit("take"))),
        (~theirs_edited, pl.lit("keep")),
        (~ours_edited, pl.lit("take")),
        (_EDITED_BY_BOTH, pl.col("of_both")),
    ]
    return pl.coalesce(pl.when(holds).then(action.fill_null("conflict")) for holds, action in rules)


def _edits_of_both(rows: pl.DataFrame, base: Mergeable | None, ours: Mergeable, theirs: Mergeable) -> Iterator[_Edits]:
    both = rows.filter(_EDITED_BY_BOTH)
    known = both["base_id"].drop_nulls()
    bases = dict(zip(known, base.fields(known), strict=True)) if base else {}
    sides = zip(both.rows(named=True), ours.fields(both["before_id"]), theirs.fields(both["after_id"]), strict=True)
    for row, own, other in sides:
        was = bases.get(row["base_id"], {})
        yield _Edits(
            row, *({n: now.get(n) for n in {**was, **now} if now.get(n) != was.get(n)} for now in (own, other))
        )


def _reconcile(edits: _Edits, choices: Mergeable, threshold: float) -> tuple[str, str]:
    """The action for an entry that both sides edited and, for a conflict, in what they differ."""
    row, ours, theirs = edits
    retuned = {side for side in ("before", "after") if row[f"{side}_change"] != "unchanged"}
    notes = choices.annotations({*ours, *theirs})
    own, other = ({(name, repr(edit[name])) for name in edit.keys() - notes} for edit in (ours, theirs))
    unlike = [name for name in {**ours, **theirs} if name not in notes and ours.get(name, ...) != theirs.get(name, ...)]
    clashes = [name for name in notes & ours.keys() & theirs.keys() if ours[name] != theirs[name]]
    if not clashes and not (len(retuned) == 2 and row["change"] == "changed"):
        # A kernel, its settings and its time were measured together, so they come from one side.
        if other <= own or (retuned == {"before"} and _only_repeats(theirs, row, "after", choices, threshold)):
            return "keep", ""
        if own <= other or (retuned == {"after"} and _only_repeats(ours, row, "before", choices, threshold)):
            return "take", ""
    listed = shorten(", ".join(name for name in (*clashes, *unlike) if name != "entry"), 80)
    return "conflict", f"the same kernel, with other values{f' of {listed}' if listed else ''}"


def _only_repeats(edit: _Fields, row: Mapping[str, Any], side: str, choices: Mergeable, threshold: float) -> bool:
    """Whether a side only timed the base's kernel again and got the base's time, which gives no cause to keep it."""
    was, now = row.get("base_time_ms"), row.get(f"{side}_time_ms")
    is_timing = edit.keys() <= choices.timing_fields
    return bool(is_timing and was and now and abs(math.log(now / was)) <= math.log1p(threshold))


def _with_stale_rows(rows: pl.DataFrame, side: str, past: pl.DataFrame, fields: list[str], policy: str) -> pl.DataFrame:
    """What a side added or edited for another build or GPU than the merged file is for, is a conflict."""
    is_stale = pl.col(f"{side}_id").is_in(past.filter("edited")["id"].implode())
    name, other = ("ours", "theirs") if side == "before" else ("theirs", "ours")
    words = f"{name} was made before {other} changed {shorten(', '.join(fields), 80)}"
    revised = {"action": "conflict", "what_changed": words}
    if policy in ("faster", "majority"):
        revised |= {"chosen": other, "reason": "a time under another header does not count"}
    return rows.with_columns(pl.when(is_stale).then(pl.lit(v)).otherwise(k).alias(k) for k, v in revised.items())
