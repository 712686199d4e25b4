"""The merge of two files that have a common base. Only a true disagreement is a conflict."""

from dataclasses import replace

import polars as pl

from workbench.actions.settling import Mergeable, Settler
from workbench.core.choices import Sides, paired
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.named import names_of


def merge_three(
    choices: type[Mergeable], base: Document, ours: Document, theirs: Document, settler: Settler
) -> Document:
    stored = base.to_bytes()
    if theirs.to_bytes() in (stored, ours.to_bytes()):
        return ours
    if ours.to_bytes() == stored:
        # This way their comments and layout come along too.
        return replace(theirs, origin=ours.origin, edits=theirs.edits)
    names = names_of([base, ours, theirs])
    was, own, other = _with_one_header([choices(side) for side in (base.upgrade(), ours, theirs)], settler, names[2])
    own, other, notes = own.ready(other)
    rows = _with_pasts(paired(own, other, across_scopes=False), was, own, other)
    rows = settler.by_policy(rows, own, other).with_columns(action=_action(choices.measure))
    disputes = settler.settle(rows.filter(action="conflict"), own, other, names[2])
    for side, name, chosen in zip(("base", "before", "after"), names, (None, "ours", "theirs"), strict=True):
        settler.show_side(disputes, side, name, pl.col("chosen") == chosen if chosen else pl.lit(value=False))
    taken = rows.filter(
        (pl.col("action") == "take") | pl.col("id").is_in(disputes.filter(chosen="theirs")["id"].implode())
    )
    draft, remarks = own.take(other, taken)
    draft, more = choices(draft).completed(Sides(was, own, other, taken, insists=True))
    settler.notes += [*notes, *remarks, *more]
    if all(conflict.chosen for conflict in settler.conflicts):
        _refuse_new_errors(draft, ours, theirs)
    return draft


def _with_one_header(sides: list[Mergeable], settler: Settler, file: str) -> list[Mergeable]:
    """Every side under the merged header, so that their rows can be compared."""
    was, own, other = (side.header for side in sides)
    merged = {}
    for field in {**was, **own, **other}:
        base, ours, theirs = (header.get(field) for header in (was, own, other))
        if ours != theirs:
            takes = ours == base or (
                theirs != base and settler.settle_field(field, base, ours, theirs, file) == "theirs"
            )
            merged[field] = theirs if takes else ours
        elif base != ours:
            merged[field] = ours
    if one_sided := [field for field in merged if own.get(field) != other.get(field)]:
        settler.notes.append(f"The sides differ in {', '.join(one_sided[:5])}. Check that the rows of both still hold.")
    changes = ({field: value for field, value in merged.items() if side.header.get(field) != value} for side in sides)
    return [
        type(side)(side.with_header(fields)) if fields else side for side, fields in zip(sides, changes, strict=True)
    ]


def _with_pasts(rows: pl.DataFrame, base: Mergeable, ours: Mergeable, theirs: Mergeable) -> pl.DataFrame:
    """With the base's row, and for each side its `change` against that, and whether it was `retimed` or `edited`."""
    kept = ["id", "label", *filter(None, [base.measure])]
    for side, choices in (("before", ours), ("after", theirs)):
        past = paired(base, choices, across_scopes=False).drop_nulls("after_id")
        for own, source in (("before", base), ("after", choices)):
            past = past.join(
                source.entries.rename({"id": f"{own}_id", "entry": f"{own}_entry"}), on=f"{own}_id", how="left"
            )
        measure = base.measure or "id"
        facts = {
            "id": pl.col("after_id"),
            "change": pl.col("change"),
            "words": pl.col("what_changed"),
            "retimed": pl.col(f"before_{measure}").ne_missing(pl.col(f"after_{measure}")) & bool(base.measure),
            "edited": pl.col("before_entry").ne_missing(pl.col("after_entry")),
            **{f"base_{name}": pl.col(f"before_{name}") for name in kept},
        }
        past = past.select(**{f"{side}_{name}": column for name, column in facts.items()})
        rows = rows.join(past, on=f"{side}_id", how="left", maintain_order="left")
    # Against a removal, the difference is what the other side did.
    words = pl.coalesce("what_changed", "ours: " + pl.col("before_words"), "theirs: " + pl.col("after_words"))
    return rows.with_columns(words, **{f"base_{n}": pl.coalesce(f"before_base_{n}", f"after_base_{n}") for n in kept})


def _action(measure: str | None) -> pl.Expr:
    """For each pair: "take" theirs, which may be a removal; "keep" ours; or "conflict"."""
    pair, ours, theirs = (pl.col(name).fill_null("absent") for name in ("change", "before_change", "after_change"))
    own, other = (pl.col(f"{side}_{measure or 'id'}") for side in ("before", "after"))
    better = other.is_not_null() & ((other > own if measure == "score" else other < own) | own.is_null())
    retimed = pl.col("after_retimed") & (~pl.col("before_retimed") | better)
    edited = ~pl.col("before_edited") & pl.col("after_edited")
    rules = [
        ("take", (pair == "added") & (theirs == "added")),
        ("keep", (pair == "added") & (theirs == "unchanged")),
        ("keep", (pair == "removed") & (ours == "added")),
        ("take", (pair == "removed") & (ours == "unchanged")),
        # What both changed alike differs at most in its time.
        (
            "take",
            (pair == "unchanged")
            & pl.when(ours == "unchanged").then(retimed | edited).otherwise(better & bool(measure)),
        ),
        ("keep", pair == "unchanged"),
        ("take", (pair == "changed") & (ours == "unchanged") & (theirs == "changed")),
        ("keep", (pair == "changed") & (ours == "changed") & (theirs == "unchanged")),
    ]
    return pl.coalesce(*(pl.when(holds).then(pl.lit(action)) for action, holds in rules), pl.lit("conflict"))


def _refuse_new_errors(merged: Document, *sides: Document) -> None:
    known = {finding.code for side in sides for finding in side.errors} if merged.errors else set()
    if new := next((finding for finding in merged.errors if finding.code not in known), None):
        raise WorkbenchError(f"The merge would have an error that neither side has; {new.where}: {new.message}")
