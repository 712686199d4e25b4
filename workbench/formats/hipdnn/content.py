"""What a config holds: its text and its rows, kept in step through every edit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import polars as pl

from workbench.core.progress import track
from workbench.core.source import Encoding
from workbench.formats.hipdnn.entry import Rule, rule_of
from workbench.formats.hipdnn.matching import RuleIndex, match_key, may_fit_any
from workbench.formats.hipdnn.problem import Problem
from workbench.formats.hipdnn.rows import build_rows, stack
from workbench.formats.hipdnn.text import dialect
from workbench.formats.hipdnn.text.layout import EntryText, Layout

CURRENT_VERSION = 2
_MAX_CHUNKS = 64


class FileFault(NamedTuple):
    """A fault of spelling outside any one field, which `repair()` mends. Unless `harmless`, the file is dropped."""

    code: str
    what: str
    line: int
    harmless: bool = False


@dataclass(frozen=True, eq=False)
class Content:
    """Row n of `rows` describes `layout.entries[n]`. `original` is the file's bytes, until the first edit."""

    layout: Layout
    rows: pl.DataFrame
    version: int
    next_id: int
    encoding: Encoding
    faults: tuple[FileFault, ...] = ()
    original: bytes | None = None

    def to_bytes(self) -> bytes:
        if self.original is not None:
            return self.original
        text = self.layout.join()
        return (
            self.encoding.mark + text if self.encoding.is_utf8 else self.encoding.encode(text.decode(errors="replace"))
        )

    @cached_property
    def loads(self) -> bool:
        return all(fault.harmless for fault in self.faults) and self.rows["fault"].null_count() == self.rows.height

    @cached_property
    def index(self) -> RuleIndex:
        return RuleIndex(self.rows)

    def rule(self, position: int) -> Rule:
        return rule_of(self.layout.entries[position], self.version)

    def first_match(self, problem: Problem) -> int | None:
        return self.index.first_match(match_key(problem, self.version))

    def shadower(self, position: int) -> int | None:
        """The earlier entry that takes every problem of this one."""
        first = self.index.first_covering(self.rows["key"][position])
        return first if first is not None and first < position else None

    @cached_property
    def shadowers(self) -> dict[int, int]:
        """`shadower` for every entry that has one and loads."""
        rows, key = self.rows.with_row_index("position"), pl.col("key")
        may_fit = may_fit_any(key, rows.drop_nulls("mask")["key"].unique())
        suspects = rows.filter(pl.col("fault").is_null() & (~key.is_first_distinct() | may_fit))
        pairs = track(suspects.select("position", "key").iter_rows(), "Checking entries", suspects.height)
        firsts = ((position, self.index.first_covering(key)) for position, key in pairs)
        return {position: first for position, first in firsts if first is not None and first < position}

    def rewritten(self, texts: Mapping[int, bytes]) -> "Content":
        """With new text for the entries at these positions. They keep their ids."""
        positions = list(texts)
        fresh = self._rows_of(list(texts.values()), self.rows["id"].gather(positions).to_list())
        entries = list(self.layout.entries)
        for position, text in texts.items():
            entries[position] = text
        if len(positions) == 1:
            rows = stack([self.rows[: positions[0]], fresh, self.rows[positions[0] + 1 :]])
        else:
            count = self.rows.height
            take = pl.int_range(count, eager=True).scatter(positions, range(count, count + len(positions)))
            rows = stack([self.rows, fresh])[take]
        edited = self.with_entries(entries, rows)
        if fresh["key"].equals(self.rows["key"].gather(positions)) and "index" in self.__dict__:
            edited.__dict__["index"] = self.index
        return edited

    def inserted(self, position: int, text: bytes) -> "Content":
        entries = self.layout.entries
        rows = stack([self.rows[:position], self._rows_of([text], [self.next_id]), self.rows[position:]])
        return self.with_entries([*entries[:position], text, *entries[position:]], rows, new_ids=1)

    def arranged(self, positions: Sequence[int]) -> "Content":
        """With only these entries, in this order."""
        entries = self.layout.entries
        return self.with_entries([entries[n] for n in positions], self.rows[pl.Series(positions, dtype=pl.Int64)])

    def with_entries(self, entries: Sequence[EntryText], rows: pl.DataFrame, new_ids: int = 0) -> "Content":
        rows = rows.rechunk() if rows.n_chunks() > _MAX_CHUNKS else rows
        layout = self.layout.with_entries(entries)
        return replace(self, layout=layout, rows=rows, next_id=self.next_id + new_ids, original=None)

    def _rows_of(self, texts: list[bytes], ids: list[int]) -> pl.DataFrame:
        valid = list(map(dialect.as_valid, texts)) if self.faults else texts
        return build_rows(valid, ids, self.version)
