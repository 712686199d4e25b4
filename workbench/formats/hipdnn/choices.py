"""A config's choices, and bringing another config's entries in. The order of entries is part of their meaning."""

import functools
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

import msgspec
import polars as pl
from typing_extensions import Self

from workbench.core.choices import MergeableChoices, Sides
from workbench.core.errors import EditError
from workbench.core.units import count
from workbench.formats.hipdnn.check import why_ignored
from workbench.formats.hipdnn.comparability import SCATTER
from workbench.formats.hipdnn.content import CURRENT_VERSION, Content
from workbench.formats.hipdnn.document import Config
from workbench.formats.hipdnn.order import in_order, precedences, reordered
from workbench.formats.hipdnn.rows import stack
from workbench.formats.hipdnn.text import patch
from workbench.formats.hipdnn.text.dialect import as_valid, before_nul
from workbench.formats.hipdnn.text.layout import EntryText

_LISTED = 20
#: The keys of an entry that were chosen and measured together.
_OF_THE_CHOICE = {"engine_name", "knobs", "autotune_metadata"}


class ConfigChoices(MergeableChoices[Config]):
    """An entry is known by its problem text, so tensor order, key order and spelling are no change."""

    about, measure = ("op",), "time_ms"

    def _rows(self) -> pl.DataFrame:
        named = {"position": "index", "choice": "engine_id", "label": "engine", "time_ms": "min_time_ms"}
        first = pl.col("problem").is_first_distinct()
        table, times = self.document.table(), self.document.times
        if times and table["measured_engine_name"].count():
            # What the entry records is another engine's time, but the timings may have that of its own.
            own = pl.when(pl.col("measured_engine_name").is_not_null()).then(times.minimum_of(table))
            table = table.with_columns(pl.coalesce("min_time_ms", own))
        return table.select("id", "problem", "op", "knobs", **named, scatter=SCATTER, in_force=first)

    @property
    def header(self) -> Mapping[str, object]:
        layout = self.document.content.layout
        root = msgspec.json.decode(as_valid(before_nul(layout.head + layout.tail)))
        members = root.items() if isinstance(root, dict) else ()
        return {name: value for name, value in members if name not in ("engine_overrides", "version")}

    def with_header(self, fields: Mapping[str, object]) -> Config:
        content = self.document.content
        layout = functools.reduce(lambda layout, field: layout.with_member(*field), fields.items(), content.layout)
        return replace(self.document, content=replace(content, layout=layout, original=None))

    def binds_rows(self, field: str, value: object) -> bool:
        """hipDNN reads none of them."""
        return False

    def fields(self, ids: pl.Series) -> list[Mapping[str, object]]:
        return [self.document.content.rule(position).value for position in self._positions(ids)]

    def annotations(self, names: Collection[str]) -> set[str]:
        return set(names) - _OF_THE_CHOICE

    def with_annotations(self, changes: Mapping[int, Mapping[str, object]]) -> Config:
        content, texts = self.document.content, {}
        for position, fields in zip(self._positions(pl.Series(list(changes))), changes.values(), strict=True):
            text = bytes(content.layout.entries[position])
            for key, value in sorted(fields.items()):
                text = patch.remove(text, [key]) if value is None else patch.put(text, [key], value)
            texts[position] = text
        return replace(self.document, content=content.rewritten(texts))

    def leftovers(self, base: Self | None) -> Counter[str]:
        content, hidden = self.document.content, self.rows.filter(~pl.col("in_force"))
        return Counter(
            f"a further entry for {problem}: {msgspec.json.encode(content.rule(n).value, order='sorted').decode()}"
            for problem, n in hidden.select("problem", "position").rows()
        )

    def _positions(self, ids: pl.Series) -> pl.Series:
        return ids.alias("id").to_frame().join(self.rows, on="id", maintain_order="left")["position"]

    def lines(self) -> list[str]:
        """Order shows where it is meaning: as the rule that an overlapping one loses to."""
        return [*super().lines(), *precedences(self.document.content)]

    def reordered(self, after: Self, pairs: pl.DataFrame) -> Mapping[str, str]:
        return reordered(self.document.content, after.document.content, pairs)

    def completed(self, sides: Sides[Self]) -> tuple[Config, list[str]]:
        start = content = self.document.content
        base, ours, theirs = (
            sides.base.document.content if sides.base else None,
            sides.ours.document.content,
            sides.theirs.document.content,
        )
        notes: list[str] = []
        if base or sides.taken.height:
            # With a base, their order holds against ours only where a conflict over it went their way.
            is_won = pl.col("what_changed").str.starts_with("order:") & (pl.col("action") == "conflict")
            yielding = set((sides.taken.filter(is_won) if base else sides.taken)["problem"])
            content, notes = in_order(content, base, ours, theirs, yielding, insists=sides.insists)
        arrivals = content.rows["problem"].is_in(sides.taken["problem"].implode()).arg_true()
        shadowed = [(n, first) for n in arrivals if (first := content.shadower(n)) is not None]
        notes += [
            f"Merged entry {n} ({content.rows['problem'][n]}) is shadowed by entry {first}." for n, first in shadowed
        ]
        more = [f"And {len(notes) - _LISTED:,} more like these. See Findings."] if notes[_LISTED:] else []
        return self.document if content is start else replace(self.document, content=content), [*notes[:_LISTED], *more]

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
        ours, gone = self.document.content, pairs.filter(pl.col("after_id").is_null())["problem"]
        positions = self.rows.select(before_id="id", own="position")
        taken = dict(pairs.join(positions, on="before_id").select("own", "after_position").iter_rows())
        # An entry that a removed one hid must not come into force.
        taken |= dict.fromkeys(ours.rows["problem"].is_in(gone.implode()).arg_true())
        added = pairs.filter(pl.col("before_id").is_null())["after_position"].to_list()
        content, lifted = _combine(ours, theirs.document.content, taken, added)
        note = f"{count(lifted, 'added entry')} went above a pattern of ours that would have shadowed it."
        return replace(self.document, content=content), [note] if lifted else []


def _mergeable(config: Config) -> Config:
    if not config.runtime_loads:
        raise EditError(f"{config.name} cannot be merged: {why_ignored(config.content)} Mend that first.")
    if config.version > CURRENT_VERSION:
        raise EditError(f"{config.name} is version {config.version}, which is too new to merge.")
    return config.upgrade()


def _combine(ours: Content, theirs: Content, taken: dict[int, int | None], added: list[int]) -> tuple[Content, int]:
    """The merged content, and how many of their entries were lifted above a pattern.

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
    return content, sum(place < end for place in places)
