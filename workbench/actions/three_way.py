"""The merge of two files that have a common base. What one side changed is in the result, or is a conflict."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import polars as pl

from workbench.actions.entry_edits import carried_annotations, plan_entries
from workbench.actions.git import merge_lines
from workbench.actions.loading import load_source
from workbench.actions.settling import Mergeable, Settler
from workbench.core.choices import Sides, paired
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.merge import MergeOptions, Side
from workbench.core.named import names_of
from workbench.core.source import Source
from workbench.core.units import shorten

#: The name of the conflict over what the files store outside their entries.
LEFTOVERS = "comments and unused lines"


def merge_three(
    choices: type[Mergeable], base: Document | None, ours: Document, theirs: Document, settler: Settler
) -> Document:
    """`base` is None where both sides made the file."""
    was, own, other = choices(base) if base else None, choices(ours), choices(theirs)
    if _is_copy(other, was) or _is_copy(other, own):
        return ours
    if _is_copy(own, was):
        return replace(theirs, origin=ours.origin)
    was = choices(base.upgrade()) if base else None
    merged = _with_leftovers(_merge_entries(was, own, other, settler), was, own, other, settler)
    if all(conflict.chosen for conflict in settler.conflicts):
        _refuse_new_errors(merged, ours, theirs)
    return replace(merged, origin=ours.origin)


def _is_copy(one: Mergeable, other: Mergeable | None) -> bool:
    """The same bytes under a name for another GPU or family are no copy."""
    if other is None or one.document.to_bytes() != other.document.to_bytes():
        return False
    return len({one.consulted_with, other.consulted_with} - {None}) < 2


def holds_the_same(one: Mergeable, other: Mergeable) -> bool:
    """Whether two files have the same header and entries, wherever each entry stands."""
    rows = paired(one, other, across_scopes=False)
    if one.header != other.header or (rows["change"] != "unchanged").any():
        return False
    for side, choices in (("before", one), ("after", other)):
        rows = rows.join(choices.entries.select(pl.all().name.prefix(f"{side}_")), on=f"{side}_id")
    unlike = rows.filter(pl.col("before_entry") != pl.col("after_entry"))
    return one.fields(unlike["before_id"]) == other.fields(unlike["after_id"])


def _merge_entries(base: Mergeable | None, ours: Mergeable, theirs: Mergeable, settler: Settler) -> Mergeable:
    """Our text, with the header and the entries of the merge."""
    names = names_of([(base or ours).document, ours.document, theirs.document])
    header = _merged_header(base, ours, theirs, settler, names[2])
    was = base and _under_header(base, header)
    own, other, notes = _under_header(ours, header).ready(_under_header(theirs, header))
    rows = plan_entries((was, own, other), (base, ours, theirs), header, settler)
    disputes = settler.settle(rows.filter(action="conflict"), own, other, names[2])
    for side, name, chosen in zip(("base", "before", "after"), names, (None, "ours", "theirs"), strict=True):
        settler.show_side(disputes, side, name, pl.col("chosen") == chosen if chosen else pl.lit(value=False))
    is_won = pl.col("id").is_in(disputes.filter(chosen="theirs")["id"].implode())
    rows = rows.with_columns(is_taken=(pl.col("action") == "take") | is_won)
    taken, choices = rows.filter("is_taken"), type(ours)
    draft, remarks = own.take(other, taken)
    if was and (carried := carried_annotations(rows, was, own, other)):
        draft = choices(draft).with_annotations(carried)
    draft, more = choices(draft).completed(Sides(was, own, other, taken, insists=True))
    settler.notes += [*notes, *remarks, *more]
    return choices(draft)


def _merged_header(
    base: Mergeable | None, ours: Mergeable, theirs: Mergeable, settler: Settler, file: str
) -> dict[str, object]:
    """Every field that any side has, with None for one that the merge lacks."""
    was, own, other = base.header if base else {}, ours.header, theirs.header
    merged = {}
    for field in {**was, **own, **other}:
        old, mine, yours = (header.get(field) for header in (was, own, other))
        changer, follower = (ours, theirs) if yours == old else (theirs, ours)
        merged[field] = changer.header.get(field)
        # A pool of kernels has no rows, so the field itself stands for what the other side did under its old value.
        strands_pool = (
            follower.in_force.is_empty() and follower.kernels().height and follower.binds_rows(field, merged[field])
        )
        if mine != yours and (old not in (mine, yours) or strands_pool):
            merged[field] = yours if settler.settle_field(field, old, mine, yours, file) == "theirs" else mine
    return merged


def _under_header(side: Mergeable, header: dict[str, object]) -> Mergeable:
    own = side.header
    fields = {field: value for field, value in header.items() if own.get(field) != value}
    return type(side)(side.with_header(fields)) if fields else side


def _with_leftovers(
    draft: Mergeable, base: Mergeable | None, ours: Mergeable, theirs: Mergeable, settler: Settler
) -> Document:
    """The first text that has the entries of `draft` and what either side did outside its entries.

    That is ours, or theirs with our entries in it, or git's merge of lines. If none has it all, that is a conflict.
    """
    was = base.leftovers(base) if base else Counter[str]()
    changes = [_changes(was, side.leftovers(base)) for side in (ours, theirs)]

    def lacking(result: Mergeable) -> list[str]:
        held = _changes(was, result.leftovers(base)) if any(changes) else {}
        wanted = {text: {side[text] for side in changes if text in side} for text in {**changes[0], **changes[1]}}
        lost = (text for text, amounts in wanted.items() if amounts != {held.get(text)})
        return [f"{'adds' if max(wanted[text]) > 0 else 'removes'} {text}" for text in lost]

    if not (lost := lacking(draft)):
        return draft.document
    mirrored = _merge_entries(base, theirs, ours, _mirrored(settler))
    for other in (mirrored, *_by_lines(base, ours, theirs)):
        if not lacking(other) and holds_the_same(draft, other):
            return other.document
    own, other_work = (_in_brief(items) for items in (lacking(mirrored), lost))
    chosen = settler.settle_whole(LEFTOVERS, "", own, other_work, file=theirs.document.name)
    return (mirrored if chosen == "theirs" else draft).document


def _changes(before: Counter[str], after: Counter[str]) -> dict[str, int]:
    return {text: after[text] - before[text] for text in after | before if after[text] != before[text]}


def _in_brief(changes: list[str]) -> str:
    more = f", and {len(changes) - 1:,} more" if changes[1:] else ""
    return shorten(changes[0], 120) + more if changes else "its layout"


def _mirrored(settler: Settler) -> Settler:
    """One that decides every conflict in the same way, with the sides exchanged."""
    decided: dict[str, Side] = {c.problem: "ours" if c.chosen == "theirs" else "theirs" for c in settler.conflicts}
    return Settler(MergeOptions("theirs", decided, settler.options.threshold))


def _by_lines(base: Mergeable | None, ours: Mergeable, theirs: Mergeable) -> Iterator[Mergeable]:
    text, is_clean = merge_lines(*(side.document.to_bytes() if side else b"" for side in (base, ours, theirs)))
    origin, merged = ours.document.origin, None
    with suppress(WorkbenchError):
        merged = load_source(Source(origin.name, text, origin.place)) if is_clean else None
    if merged and merged.kind == ours.document.kind:
        yield type(ours)(merged)


def _refuse_new_errors(merged: Document, *sides: Document) -> None:
    known = {finding.code for side in sides for finding in side.errors} if merged.errors else set()
    if new := next((finding for finding in merged.errors if finding.code not in known), None):
        raise WorkbenchError(f"The merge would have an error that neither side has; {new.where}: {new.message}")
