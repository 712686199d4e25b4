"""In a merge with a base: what each side did to each entry, and so whose entry stands."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import polars as pl

from workbench.core.units import shorten
from workbench.merging.conflicts import ConflictSettler
from workbench.model.comparing import pair_entries
from workbench.model.patching import Patchable

#: The base, ours and theirs.
Three = tuple[Patchable | None, Patchable, Patchable]
_Fields = Mapping[str, object]
_HAS_OURS, _HAS_THEIRS = (pl.col(f"{side}_id").is_not_null() for side in ("before", "after"))
_EDITED_BY_BOTH = (pl.col("before_edited") & pl.col("after_edited")).fill_null(value=False)


class _Edits(NamedTuple):
    """An entry that both sides edited: its pair of rows, and the fields to which each side gave a new value."""

    row: Mapping[str, Any]
    ours: _Fields
    theirs: _Fields


def plan_entries(aligned: Three, as_read: Three, header: _Fields, settler: ConflictSettler) -> pl.DataFrame:
    """Give each pair of rows its `action`: "take" theirs, which may be a removal; "keep" ours; or "conflict".

    The `aligned` sides have the merged `header`, and those `as_read` their own.
    """
    base, ours, theirs = aligned
    rows = pair_entries(ours, theirs, across_scopes=False)
    rows = settler.apply_policy(_add_base_rows(rows, base, ours, theirs), ours, theirs)
    both = list(_list_edits_of_both(rows, base, ours, theirs))
    outcomes = pl.DataFrame(
        [(edits.row["id"], *_reconcile(edits, ours, settler.options.threshold)) for edits in both],
        {"id": pl.Int64, "of_both": pl.String, "clash": pl.String},
        orient="row",
    )
    rows = rows.join(outcomes, on="id", how="left", maintain_order="left")
    # Against a removal, the difference is what the other side did.
    words = (pl.lit(f"{name}: ") + pl.col(f"{side}_words") for name, side in (("ours", "before"), ("theirs", "after")))
    rows = rows.with_columns(action=_decide_action(), what_changed=pl.coalesce("what_changed", "clash", *words))
    for side, document in zip(("before", "after"), as_read[1:], strict=True):
        own = document.header
        if fields := [
            name for name, value in header.items() if own.get(name) != value and document.depends_on_header(name, value)
        ]:
            rows = _mark_stale_rows(
                rows, side, _compare_with_base(as_read[0], document), fields, settler.options.policy
            )
    return rows


def list_carried_annotations(
    rows: pl.DataFrame, base: Patchable, ours: Patchable, theirs: Patchable
) -> dict[int, _Fields]:
    """List by our id the annotations that were changed only by the side whose entry does not stand."""
    carried = {}
    for row, own, other in _list_edits_of_both(rows.drop_nulls("base_id"), base, ours, theirs):
        standing, yielding = (other, own) if row["is_taken"] else (own, other)
        carried[row["before_id"]] = {name: yielding[name] for name in ours.pick_annotations(yielding.keys() - standing)}
    return {row_id: fields for row_id, fields in carried.items() if fields}


def _compare_with_base(base: Patchable | None, side: Patchable) -> pl.DataFrame:
    """Give each of a side's rows the base's row, the `change` against that, and whether anything in it was `edited`."""
    kept = ["id", "label", *filter(None, [side.measure])]
    if base is None:
        absent = (pl.when(False).then(name).alias(f"base_{name}") for name in kept)
        return side.active_entries.select("id", *absent, change=pl.lit("added"), words=pl.lit("added"), edited=True)
    past = pair_entries(base, side, across_scopes=False).drop_nulls("after_id")
    for own, source in (("before", base), ("after", side)):
        past = past.join(source.entry_digests.select(pl.all().name.prefix(f"{own}_")), on=f"{own}_id", how="left")
    return past.select(
        pl.col("after_id").alias("id"),
        *(pl.col(f"before_{name}").alias(f"base_{name}") for name in kept),
        "change",
        words=pl.col("what_changed").fill_null("edited, with the same kernel"),
        edited=pl.col("before_digest").ne_missing(pl.col("after_digest")) | (pl.col("change") != "unchanged"),
    )


def _add_base_rows(rows: pl.DataFrame, base: Patchable | None, ours: Patchable, theirs: Patchable) -> pl.DataFrame:
    for side, document in (("before", ours), ("after", theirs)):
        past = _compare_with_base(base, document).select(pl.all().name.prefix(f"{side}_"))
        rows = rows.join(past, on=f"{side}_id", how="left", maintain_order="left")
    of_base = [name.removeprefix("before_") for name in rows.columns if name.startswith("before_base_")]
    return rows.with_columns(**{name: pl.coalesce(f"before_{name}", f"after_{name}") for name in of_base})


def _decide_action() -> pl.Expr:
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


def _list_edits_of_both(
    rows: pl.DataFrame, base: Patchable | None, ours: Patchable, theirs: Patchable
) -> Iterator[_Edits]:
    both = rows.filter(_EDITED_BY_BOTH)
    known = both["base_id"].drop_nulls()
    bases = dict(zip(known, base.read_fields(known), strict=True)) if base else {}
    sides = zip(
        both.rows(named=True), ours.read_fields(both["before_id"]), theirs.read_fields(both["after_id"]), strict=True
    )
    for row, own, other in sides:
        was = bases.get(row["base_id"], {})
        yield _Edits(
            row, *({n: now.get(n) for n in {**was, **now} if now.get(n) != was.get(n)} for now in (own, other))
        )


def _reconcile(edits: _Edits, document: Patchable, threshold: float) -> tuple[str, str]:
    """Give the action for an entry that both sides edited and, for a conflict, in what they differ."""
    row, ours, theirs = edits
    retuned = {side for side in ("before", "after") if row[f"{side}_change"] != "unchanged"}
    notes = document.pick_annotations({*ours, *theirs})
    own, other = ({(name, repr(edit[name])) for name in edit.keys() - notes} for edit in (ours, theirs))
    unlike = [name for name in {**ours, **theirs} if name not in notes and ours.get(name, ...) != theirs.get(name, ...)]
    clashes = [name for name in notes & ours.keys() & theirs.keys() if ours[name] != theirs[name]]
    if not clashes and not (len(retuned) == 2 and row["change"] == "changed"):
        # A kernel, its settings and its time were measured together, so they come from one side.
        if other <= own or (retuned == {"before"} and _is_mere_repeat(theirs, row, "after", document, threshold)):
            return "keep", ""
        if own <= other or (retuned == {"after"} and _is_mere_repeat(ours, row, "before", document, threshold)):
            return "take", ""
    listed = shorten(", ".join(name for name in (*clashes, *unlike) if name != "entry"), 80)
    return "conflict", f"the same kernel, with other values{f' of {listed}' if listed else ''}"


def _is_mere_repeat(edit: _Fields, row: Mapping[str, Any], side: str, document: Patchable, threshold: float) -> bool:
    """Tell whether a side only timed the base's kernel again and got the base's time, which is no cause to keep it."""
    was, now = row.get("base_time_ms"), row.get(f"{side}_time_ms")
    is_timing = edit.keys() <= document.timing_fields
    return bool(is_timing and was and now and abs(math.log(now / was)) <= math.log1p(threshold))


def _mark_stale_rows(rows: pl.DataFrame, side: str, past: pl.DataFrame, fields: list[str], policy: str) -> pl.DataFrame:
    """Make a conflict of what a side added or edited for another build or GPU than the merged file is for."""
    is_stale = pl.col(f"{side}_id").is_in(past.filter("edited")["id"].implode())
    name, other = ("ours", "theirs") if side == "before" else ("theirs", "ours")
    words = f"{name} was made before {other} changed {shorten(', '.join(fields), 80)}"
    revised = {"action": "conflict", "what_changed": words}
    if policy in ("faster", "majority"):
        revised |= {"chosen": other, "reason": "a time under another header does not count"}
    return rows.with_columns(pl.when(is_stale).then(pl.lit(v)).otherwise(k).alias(k) for k, v in revised.items())
