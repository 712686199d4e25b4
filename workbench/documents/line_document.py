"""The document of a format that has one entry a line."""

import itertools
from collections import Counter
from dataclasses import dataclass, replace

import polars as pl
from typing_extensions import Self

from workbench.core.lines import Lines
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.core.units import count
from workbench.documents.document import Document
from workbench.model.patch import Patch


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LineDocument(Document):
    """An entry's id is that of its line in `lines`, and a patch puts the text of lines. Editing and merging follow."""

    lines: Lines

    @classmethod
    def parse(cls, source: Source) -> Self:
        return cls(origin=Origin(source), lines=Lines.read(source))

    def to_bytes(self) -> bytes:
        return self.lines.to_bytes()

    def plan_copy(self, theirs: Self, pairs: pl.DataFrame) -> Patch:
        new_ids, added = itertools.count(self.lines.next_id), pairs["before_id"].null_count()
        rows = pairs.select("before_id", "after_id").rows()
        put = {next(new_ids) if own is None else own: theirs.lines[their].strip() for own, their in rows}
        return Patch(put, notes=[f"Added {count(added, self.terms.entry)} at the end."] if added else [])

    def list_leftovers(self, base: Self | None) -> Counter[str]:
        active = set(self.active_entries["id"])
        return Counter(text.strip() for line, text in self.lines.items() if line not in active and text.strip())

    def _apply(self, patch: Patch) -> Self:
        return replace(self, lines=self.lines.edit(patch.put, patch.remove))

    def _digest_entries(self) -> pl.Series:
        return pl.Series([self.lines[line].strip() for line in self.entries["id"]], dtype=pl.String).hash()
