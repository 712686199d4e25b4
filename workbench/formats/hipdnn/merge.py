"""Bringing one config's entries into another."""

from dataclasses import replace
from typing import Any

import polars as pl

from workbench.core.diff import DiffOptions
from workbench.core.errors import EditError
from workbench.core.merge import Conflict, Merge, MergeOptions, Side
from workbench.core.units import count, duration
from workbench.formats.hipdnn.check import why_ignored
from workbench.formats.hipdnn.content import CURRENT_VERSION, Content
from workbench.formats.hipdnn.diff import ConfigDiff
from workbench.formats.hipdnn.document import Config, content_of
from workbench.formats.hipdnn.rows import stack
from workbench.formats.hipdnn.text.layout import EntryText

_LISTED = 20


def merge_configs(ours: Config, theirs: Config, options: MergeOptions) -> Merge[Config]:
    """A conflict is one problem with two engines. Where the engines agree, our entry stays."""
    notes = [f"{ours.name} was upgraded to version 2."] if ours.version < CURRENT_VERSION else []
    ours, theirs = _mergeable(ours), _mergeable(theirs)
    table = ConfigDiff(ours, theirs, DiffOptions(options.threshold)).table()
    disputed = table.filter(pl.col("before_engine_id") != pl.col("after_engine_id")).rows(named=True)
    conflicts = [_settle(row, options) for row in disputed]
    taken = {
        r["before_index"]: r["after_index"] for r, c in zip(disputed, conflicts, strict=True) if c.chosen == "theirs"
    }
    added = table.filter(change="added")["after_index"].to_list()
    if not taken and not added:
        return Merge(ours, conflicts, tuple(notes))

    content, arrivals, lifted = _combine(content_of(ours), content_of(theirs), taken, added)
    if lifted:
        notes.append(f"{count(lifted, 'added entry')} went above a pattern of ours that would have shadowed it.")
    shadowed = [(n, first) for n in arrivals if (first := content.shadower(n)) is not None]
    notes += [
        f"Merged entry {n} ({content.rows['problem'][n]}) is shadowed by entry {first}."
        for n, first in shadowed[:_LISTED]
    ]
    if len(shadowed) > _LISTED:
        notes.append(f"{len(shadowed) - _LISTED:,} more merged entries are shadowed. See Findings.")
    return Merge(replace(ours, _content=content), conflicts, tuple(notes))


def _mergeable(config: Config) -> Config:
    if not config.runtime_loads:
        raise EditError(f"{config.name} cannot be merged: {why_ignored(content_of(config))} Mend that first.")
    if config.version > CURRENT_VERSION:
        raise EditError(f"{config.name} is version {config.version}, which is too new to merge.")
    return config.upgrade()


def _settle(row: dict[str, Any], options: MergeOptions) -> Conflict:
    ours, theirs = (f"{row[f'{side}_engine']} {duration(row[f'{side}_ms'])}".strip() for side in ("before", "after"))
    reasons: dict[str | None, tuple[Side, str]] = {
        "faster": ("theirs", "faster beyond noise"),
        "slower": ("ours", "faster beyond noise"),
        None: ("ours", "a side has no time, so ours stays"),
    }
    faster = reasons.get(row["verdict"], ("ours", "no difference beyond noise, so ours stays"))
    return options.settle(row["problem"], ours, theirs, faster)


def _combine(ours: Content, theirs: Content, taken: dict[int, int], added: list[int]) -> tuple[Content, list[int], int]:
    """The merged content, the positions of their entries in it, and how many were lifted above a pattern."""
    end, ids = ours.rows.height, ours.rows["id"].to_list()
    # An entry that is shadowed in their own file must not come alive here.
    covering = [ours.index.first_covering(key) for key in theirs.rows["key"].gather(added)]
    places = [
        end if first is None or theirs.shadower(n) is not None else first
        for n, first in zip(added, covering, strict=True)
    ]
    # Sorted by place, with arrivals ahead of the entry that holds it: (place, is ours, source row, id).
    plan = [(n, True, end + taken[n] if n in taken else n, ids[n]) for n in range(end)]
    plan += [(place, False, end + n, ours.next_id + k) for k, (n, place) in enumerate(zip(added, places, strict=True))]
    _, _, sources, new_ids = zip(*sorted(plan), strict=True)

    def text(source: int) -> EntryText:
        if source < end:
            return ours.layout.entries[source]
        return theirs.layout.entries[source - end] if alike else ours.layout.written(theirs.rule(source - end).value)

    alike = ours.layout.entry_start == theirs.layout.entry_start
    rows = stack([ours.rows, theirs.rows])[list(sources)].with_columns(id=pl.Series(new_ids, dtype=pl.Int64))
    content = ours.with_entries([text(source) for source in sources], rows, len(added))
    return content, [n for n, source in enumerate(sources) if source >= end], sum(place < end for place in places)
