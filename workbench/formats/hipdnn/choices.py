"""A config's choices, and bringing another config's entries in. The order of entries is part of their meaning."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Self

import polars as pl

from workbench.core.choices import MergeableChoices
from workbench.core.errors import EditError
from workbench.core.units import count
from workbench.formats.hipdnn.check import why_ignored
from workbench.formats.hipdnn.comparability import SCATTER
from workbench.formats.hipdnn.content import CURRENT_VERSION, Content
from workbench.formats.hipdnn.document import Config
from workbench.formats.hipdnn.rows import stack
from workbench.formats.hipdnn.text.layout import EntryText

_LISTED = 20


class ConfigChoices(MergeableChoices[Config]):
    """An entry is known by its problem text, so tensor order, key order and spelling are no change."""

    about, measure = ("op",), "time_ms"

    def _rows(self) -> pl.DataFrame:
        named = {"position": "index", "choice": "engine_id", "label": "engine", "time_ms": "min_time_ms"}
        first = pl.col("problem").is_first_distinct()
        return self.document.table().select("id", "problem", "op", "knobs", **named, scatter=SCATTER, in_force=first)

    @property
    def header(self) -> Mapping[str, object]:
        return {"version": self.document.version}

    def medians(self, rows: pl.DataFrame) -> pl.Series | None:
        times = self.document.times
        return times.medians_behind(rows.rename({"choice": "engine_id", "time_ms": "min_time_ms"})) if times else None

    def _entries(self) -> pl.Series:
        return pl.Series(list(map(bytes, self.document.content.layout.entries)), dtype=pl.Binary).hash()

    def ready(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        ours = self.document
        notes = [f"{ours.name} was upgraded to version 2."] if ours.version < CURRENT_VERSION else []
        return type(self)(_mergeable(ours)), type(self)(_mergeable(theirs.document)), notes

    def take(self, theirs: Self, pairs: pl.DataFrame) -> tuple[Config, list[str]]:
        if pairs.is_empty():
            return self.document, []
        taken = dict(pairs.drop_nulls("before_id").select("before_position", "after_position").iter_rows())
        added = pairs.filter(pl.col("before_id").is_null())["after_position"].to_list()
        content, arrivals, lifted = _combine(self.document.content, theirs.document.content, taken, added)
        notes = (
            [f"{count(lifted, 'added entry')} went above a pattern of ours that would have shadowed it."]
            if lifted
            else []
        )
        shadowed = [(n, first) for n in arrivals if (first := content.shadower(n)) is not None]
        notes += [
            f"Merged entry {n} ({content.rows['problem'][n]}) is shadowed by entry {first}."
            for n, first in shadowed[:_LISTED]
        ]
        if len(shadowed) > _LISTED:
            notes.append(f"{len(shadowed) - _LISTED:,} more merged entries are shadowed. See Findings.")
        return replace(self.document, content=content), notes


def _mergeable(config: Config) -> Config:
    if not config.runtime_loads:
        raise EditError(f"{config.name} cannot be merged: {why_ignored(config.content)} Mend that first.")
    if config.version > CURRENT_VERSION:
        raise EditError(f"{config.name} is version {config.version}, which is too new to merge.")
    return config.upgrade()


def _combine(
    ours: Content, theirs: Content, taken: dict[int, int | None], added: list[int]
) -> tuple[Content, list[int], int]:
    """The merged content, the positions of their entries in it, and how many were lifted above a pattern.

    `taken` gives, by our position, that of the entry to put there, or None to remove ours.
    """
    end, ids = ours.rows.height, ours.rows["id"].to_list()
    # An entry that is shadowed in their own file must not come alive here.
    covering = [ours.index.first_covering(key) for key in theirs.rows["key"].gather(added)]
    places = [
        end if first is None or theirs.shadower(n) is not None else first
        for n, first in zip(added, covering, strict=True)
    ]
    # Sorted by place, with arrivals ahead of the entry that holds it: (place, is ours, source row, id).
    kept = {n: n for n in range(end) if n not in taken} | {n: end + row for n, row in taken.items() if row is not None}
    plan = [(n, True, source, ids[n]) for n, source in kept.items()]
    plan += [(place, False, end + n, ours.next_id + k) for k, (n, place) in enumerate(zip(added, places, strict=True))]
    plan.sort()
    sources, new_ids = [step[2] for step in plan], [step[3] for step in plan]

    def text(source: int) -> EntryText:
        if source < end:
            return ours.layout.entries[source]
        return theirs.layout.entries[source - end] if alike else ours.layout.written(theirs.rule(source - end).value)

    alike = ours.layout.entry_start == theirs.layout.entry_start
    rows = stack([ours.rows, theirs.rows])[pl.Series(sources, dtype=pl.Int64)].with_columns(
        id=pl.Series(new_ids, dtype=pl.Int64)
    )
    content = ours.with_entries([text(source) for source in sources], rows, len(added))
    return content, [n for n, source in enumerate(sources) if source >= end], sum(place < end for place in places)
