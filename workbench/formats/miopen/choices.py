"""A find-db's choices: each entry's winner. A merge moves whole lines, since a line is the result of one search."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace

import polars as pl
from typing_extensions import Self

from workbench.core.choices import MergeableChoices, Sides
from workbench.core.errors import WorkbenchError
from workbench.core.units import count
from workbench.formats.miopen import edit
from workbench.formats.miopen.document import FindDb
from workbench.formats.miopen.keys import FACETS


class FindChoices(MergeableChoices[FindDb]):
    about, measure = FACETS, "time_ms"

    def _rows(self) -> pl.DataFrame:
        time = pl.col("time_ms")
        return self.document.content.entries.select(
            *("id", "problem", *FACETS, pl.when(time > 0).then(time)),
            choice="winner",
            label="winner",
            in_force=pl.lit(value=True),
        )

    def _entries(self) -> pl.Series:
        return self.document.content.entries["digest"]

    @property
    def scopes(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.document.gpu]))

    @property
    def consulted_with(self) -> Hashable | None:
        return self.document.gpu and (self.document.kind, self.document.gpu)

    def ready(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        ours, other = self.document, theirs.document
        if self.unserved(theirs):
            raise WorkbenchError(
                f"{ours.name} is for {ours.gpu} and {other.name} for {other.gpu}, so the times of one do not hold "
                "for the other. If that is what you want, copy one to a name without its GPU."
            )
        notes = []
        if unused := sum((theirs.leftovers(None) - self.leftovers(None)).values()):
            notes.append(f"Left out of {other.name}: {count(unused, 'line')} that MIOpen does not use.")
        return self, theirs, notes

    def leftovers(self, base: Self | None) -> Counter[str]:
        content = self.document.content
        return Counter(content.lines[line].strip() for line in edit.unused_lines(content).unique(maintain_order=True))

    def completed(self, sides: Sides[Self]) -> tuple[FindDb, list[str]]:
        if sides.base:
            return self.document, []
        lines = (
            side.document.content.entries.select("problem", "winner", "digest") for side in (sides.ours, sides.theirs)
        )
        alike = next(lines).join(next(lines), on=["problem", "winner"])
        others = int((alike["digest"] != alike["digest_right"]).sum())
        name = sides.theirs.document.name
        note = f"For {count(others, 'entry')}, {name} has the same winner in another line. Ours stays."
        return self.document, [note] if others else []

    def take(self, theirs: Self, pairs: pl.DataFrame) -> tuple[FindDb, list[str]]:
        ours = self.document
        if pairs.is_empty():
            return ours, []
        content = ours.content.patched(edit.taken(ours.content, theirs.document.content, pairs))
        added = pairs["before_id"].null_count()
        return replace(ours, content=content), [f"Added {count(added, 'entry')} at the end."] if added else []
