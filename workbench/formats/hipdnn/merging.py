"""Bringing another config's entries in. The order of entries is part of their meaning."""

from collections.abc import Mapping

import msgspec
import polars as pl

from workbench.core.findings import Findings, note
from workbench.core.units import count
from workbench.formats.hipdnn.content import Content
from workbench.formats.hipdnn.order import order_rules
from workbench.formats.hipdnn.text import patch
from workbench.formats.hipdnn.text.dialect import cut_at_nul, make_valid
from workbench.model.patch import Patch
from workbench.model.patching import MergeSides

#: The keys of an entry that were chosen and measured together.
CHOSEN_TOGETHER = {"engine_name", "knobs", "autotune_metadata"}
_MOST_NOTES = 20


def read_header(content: Content) -> dict[str, object]:
    """Give the members of the top object that hipDNN does not read."""
    root = msgspec.json.decode(make_valid(cut_at_nul(content.layout.head + content.layout.tail)))
    members = root.items() if isinstance(root, dict) else ()
    return {name: value for name, value in members if name not in ("engine_overrides", "version")}


def set_members(text: bytes, members: Mapping[str, object]) -> bytes:
    """Set these members of an entry's text, and remove those that are None."""
    for key, value in sorted(members.items()):
        text = patch.remove(text, [key]) if value is None else patch.put(text, [key], value)
    return text


def plan_entries(ours: Content, theirs: Content, pairs: pl.DataFrame) -> Patch:
    """Plan to put their entry of each pair in place of ours. A new one goes above any pattern that would shadow it."""
    is_alike = ours.layout.entry_start == theirs.layout.entry_start

    def write(position: int) -> bytes:
        return (
            bytes(theirs.layout.entries[position])
            if is_alike
            else ours.layout.write_entry(theirs.get_rule(position).value)
        )

    put = {own: write(position) for own, position in pairs.select("before_id", "after_position").drop_nulls().rows()}
    added, end = pairs.filter(pl.col("before_id").is_null())["after_position"].to_list(), ours.rows.height
    places = {}
    for row, (position, key) in enumerate(zip(added, theirs.rows["key"].gather(added), strict=True), ours.next_id):
        first = ours.index.find_first_covering(key)
        # An entry that is shadowed in their own file must not come alive here.
        put[row], places[row] = (
            write(position),
            end if first is None or theirs.find_shadower(position) is not None else first,
        )
    if not (lifted := sum(place < end for place in places.values())):
        return Patch(put)
    ranked = [
        *((place, False, row) for row, place in places.items()),
        *((n, True, row) for n, row in enumerate(ours.list_ids())),
    ]
    remark = f"{count(lifted, 'added entry')} went above a pattern of ours that would have shadowed it."
    return Patch(put, order=[row for *_, row in sorted(ranked)], notes=[remark])


def plan_order(merged: Content, sides: MergeSides[Content]) -> Patch:
    """Plan the order of a merged config, and name the entries that stay shadowed in it."""
    order, notes, taken = None, list[str](), sides.taken
    if sides.base or taken.height:
        # With a base, their order holds against ours only where a conflict over it went their way.
        is_won = (pl.col("change") == "changed") & ~pl.col("retuned") & (pl.col("action") == "conflict")
        yielding = set((taken.filter(is_won) if sides.base else taken)["problem"])
        order, notes = order_rules(
            merged, sides.base, sides.ours, sides.theirs, yielding, prefer_theirs=sides.prefer_theirs
        )
    merged = merged.apply(Patch(order=order))
    for position in merged.rows["problem"].is_in(taken["problem"].implode()).arg_true():
        if (first := merged.find_shadower(position)) is not None:
            notes.append(f"Merged entry {position} ({merged.rows['problem'][position]}) is shadowed by entry {first}.")
    return Patch(order=order, notes=Findings(note("order", text) for text in notes).abridge(_MOST_NOTES).messages)
