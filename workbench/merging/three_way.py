"""The merge of two files that have a common base. What one side changed is in the result, or is a conflict."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.git import merge_lines
from workbench.core.source import Source
from workbench.core.units import shorten
from workbench.merging.conflicts import ConflictSettler
from workbench.merging.entry_edits import list_carried_annotations, plan_entries
from workbench.merging.merge import MergeOptions, Side
from workbench.merging.scopes import prepare_sides
from workbench.model.comparing import pair_entries
from workbench.model.named import name_documents
from workbench.model.patch import Patch
from workbench.model.patching import MergeSides, P, Patchable

#: The name of the conflict over what the files store outside their entries.
LEFTOVERS = "comments and unused lines"


def merge_three(base: P | None, ours: P, theirs: P, settler: ConflictSettler) -> P:
    """Merge two documents. `base` is None where both sides made the file."""
    if _is_copy(theirs, base) or _is_copy(theirs, ours):
        return ours
    if _is_copy(ours, base):
        return replace(theirs, origin=ours.origin)
    base = base.upgrade() if base else None
    merged = _merge_leftovers(_merge_entries(base, ours, theirs, settler), base, ours, theirs, settler)
    if all(conflict.chosen for conflict in settler.conflicts):
        _refuse_new_errors(merged, ours, theirs)
    return replace(merged, origin=ours.origin)


def _is_copy(one: Patchable, other: Patchable | None) -> bool:
    """Tell whether one file is a copy of the other.

    The same bytes under a name for another GPU or family are no copy.
    """
    if other is None or one.to_bytes() != other.to_bytes():
        return False
    return len({one.sibling_key, other.sibling_key} - {None}) < 2 and not one.lost_scopes(other)


def has_same_content(one: Patchable, other: Patchable) -> bool:
    """Tell whether two files have the same header and entries, wherever each entry stands."""
    rows = pair_entries(one, other, across_scopes=False)
    if one.header != other.header or (rows["change"] != "unchanged").any():
        return False
    for side, document in (("before", one), ("after", other)):
        rows = rows.join(document.entry_digests.select(pl.all().name.prefix(f"{side}_")), on=f"{side}_id")
    unlike = rows.filter(pl.col("before_digest") != pl.col("after_digest"))
    return one.read_fields(unlike["before_id"]) == other.read_fields(unlike["after_id"])


def _merge_entries(base: P | None, ours: P, theirs: P, settler: ConflictSettler) -> P:
    """Give our text, with the header and the entries of the merge."""
    names = name_documents([(base or ours), ours, theirs])
    header = _merge_header(base, ours, theirs, settler, names[2])
    was = base and _apply_header(base, header)
    own, other, notes = prepare_sides(_apply_header(ours, header), _apply_header(theirs, header))
    rows = plan_entries((was, own, other), (base, ours, theirs), header, settler)
    disputes = settler.settle(rows.filter(action="conflict"), own, other, names[2])
    for side, name, chosen in zip(("base", "before", "after"), names, (None, "ours", "theirs"), strict=True):
        settler.show_side(disputes, side, name, pl.col("chosen") == chosen if chosen else pl.lit(value=False))
    is_won = pl.col("id").is_in(disputes.filter(chosen="theirs")["id"].implode())
    rows = rows.with_columns(is_taken=(pl.col("action") == "take") | is_won)
    taken = rows.filter("is_taken")
    draft, remarks = own.take_entries(other, taken)
    if was and (carried := list_carried_annotations(rows, was, own, other)):
        draft = draft.apply(draft.plan_annotations(carried))
    finish = draft.finish_merge(MergeSides(was, own, other, taken, prefer_theirs=True))
    settler.notes += [*notes, *remarks, *finish.notes]
    return draft.apply(finish)


def _merge_header(
    base: Patchable | None, ours: Patchable, theirs: Patchable, settler: ConflictSettler, file: str
) -> dict[str, object]:
    """Give every field that any side has, with None for one that the merge lacks."""
    was, own, other = base.header if base else {}, ours.header, theirs.header
    merged = {}
    for field in {**was, **own, **other}:
        old, mine, yours = (header.get(field) for header in (was, own, other))
        changer, follower = (ours, theirs) if yours == old else (theirs, ours)
        merged[field] = changer.header.get(field)
        # A pool of kernels has no rows, so the field itself stands for what the other side did under its old value.
        strands_pool = (
            follower.active_entries.is_empty()
            and follower.list_kernel_names().height
            and follower.depends_on_header(field, merged[field])
        )
        if mine != yours and (old not in (mine, yours) or strands_pool):
            merged[field] = yours if settler.settle_field(field, old, mine, yours, file) == "theirs" else mine
    return merged


def _apply_header(side: P, header: dict[str, object]) -> P:
    own = side.header
    fields = {field: value for field, value in header.items() if own.get(field) != value}
    return side.apply(Patch(header=fields))


def _merge_leftovers(draft: P, base: P | None, ours: P, theirs: P, settler: ConflictSettler) -> P:
    """Find the first text that has the entries of `draft` and what either side did outside its entries.

    That is ours, or theirs with our entries in it, or git's merge of lines. If none has it all, that is a conflict.
    """
    was = base.list_leftovers(base) if base else Counter[str]()
    changes = [_count_changes(was, side.list_leftovers(base)) for side in (ours, theirs)]

    def list_missing(result: P) -> list[str]:
        held = _count_changes(was, result.list_leftovers(base)) if any(changes) else {}
        wanted = {text: {side[text] for side in changes if text in side} for text in {**changes[0], **changes[1]}}
        lost = (text for text, amounts in wanted.items() if amounts != {held.get(text)})
        return [f"{'adds' if max(wanted[text]) > 0 else 'removes'} {text}" for text in lost]

    if not (lost := list_missing(draft)):
        return draft
    mirrored = _merge_entries(base, theirs, ours, _mirror_settler(settler))
    for other in (mirrored, *_merge_by_lines(base, ours, theirs)):
        if not list_missing(other) and has_same_content(draft, other):
            return other
    own, other_work = (_describe_briefly(items) for items in (list_missing(mirrored), lost))
    chosen = settler.settle_whole(LEFTOVERS, "", own, other_work, file=theirs.name)
    return mirrored if chosen == "theirs" else draft


def _count_changes(before: Counter[str], after: Counter[str]) -> dict[str, int]:
    return {text: after[text] - before[text] for text in after | before if after[text] != before[text]}


def _describe_briefly(changes: list[str]) -> str:
    more = f", and {len(changes) - 1:,} more" if changes[1:] else ""
    return shorten(changes[0], 120) + more if changes else "its layout"


def _mirror_settler(settler: ConflictSettler) -> ConflictSettler:
    """Make a settler that decides every conflict in the same way, with the sides exchanged."""
    decided: dict[str, Side] = {c.problem: "ours" if c.chosen == "theirs" else "theirs" for c in settler.conflicts}
    return ConflictSettler(MergeOptions("theirs", decided, settler.options.threshold))


def _merge_by_lines(base: P | None, ours: P, theirs: P) -> Iterator[P]:
    text, is_clean = merge_lines(*(side.to_bytes() if side else b"" for side in (base, ours, theirs)))
    with suppress(WorkbenchError):
        yield from [ours.reread(Source(ours.origin.name, text, ours.origin.place))] if is_clean else []


def _refuse_new_errors(merged: Patchable, *sides: Patchable) -> None:
    known = {finding.code for side in sides for finding in side.errors} if merged.errors else set()
    if new := next((finding for finding in merged.errors if finding.code not in known), None):
        raise WorkbenchError(f"The merge would have an error that neither side has; {new.where}: {new.message}")
