"""What a config holds: its text and its rows, kept in step through every edit."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import polars as pl

from workbench.core.progress import track
from workbench.core.source import Encoding
from workbench.formats.hipdnn.entry import Rule, parse_rule
from workbench.formats.hipdnn.matching import RuleIndex, build_match_key, may_fit_any
from workbench.formats.hipdnn.problem import Problem
from workbench.formats.hipdnn.rows import build_rows, stack
from workbench.formats.hipdnn.text import dialect
from workbench.formats.hipdnn.text.layout import EntryText, Layout
from workbench.model.patch import Patch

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
    """What a config holds.

    Row n of `rows` describes `layout.entries[n]`, and `original` has the bytes until an edit.
    """

    #: Only edits need each entry's text, so a file that was just read is cut on first use.
    pieces: Layout | Callable[[], Layout]
    rows: pl.DataFrame
    version: int
    next_id: int
    encoding: Encoding
    faults: tuple[FileFault, ...] = ()
    original: bytes | None = None

    @cached_property
    def layout(self) -> Layout:
        return self.pieces if isinstance(self.pieces, Layout) else self.pieces()

    def to_bytes(self) -> bytes:
        if self.original is not None:
            return self.original
        return self.encoding.encode_utf8(self.layout.join())

    @cached_property
    def loads(self) -> bool:
        return all(fault.harmless for fault in self.faults) and self.rows["fault"].null_count() == self.rows.height

    @cached_property
    def index(self) -> RuleIndex:
        return RuleIndex(self.rows)

    def get_rule(self, position: int) -> Rule:
        return parse_rule(self.layout.entries[position], self.version)

    def find_first_match(self, problem: Problem) -> int | None:
        return self.index.find_first_match(build_match_key(problem, self.version))

    def find_shadower(self, position: int) -> int | None:
        """Find the earlier entry that takes every problem of this one."""
        first = self.index.find_first_covering(self.rows["key"][position])
        return first if first is not None and first < position else None

    @cached_property
    def shadowers(self) -> dict[int, int]:
        """The result of `find_shadower` for every entry that has one and loads."""
        rows, key = self.rows.with_row_index("position"), pl.col("key")
        may_fit = may_fit_any(key, rows.drop_nulls("mask")["key"].unique())
        suspects = rows.filter(pl.col("fault").is_null() & (~key.is_first_distinct() | may_fit))
        pairs = track(suspects.select("position", "key").iter_rows(), "Checking entries", suspects.height)
        firsts = ((position, self.index.find_first_covering(key)) for position, key in pairs)
        return {position: first for position, first in firsts if first is not None and first < position}

    @cached_property
    def hits(self) -> list[tuple[int, bool]]:
        """Each entry's id, and whether it has no wildcard."""
        return self.rows.select("id", pl.col("mask").is_null()).rows()

    def list_ids(self, positions: Iterable[int] | None = None) -> list[int]:
        return (self.rows["id"] if positions is None else self.rows["id"].gather(list(positions))).to_list()

    def apply(self, patch: Patch) -> "Content":
        """Apply a patch whose rows are the texts of entries, and whose header fields are members of the top object."""
        content = self
        for name, value in patch.header.items():
            content = replace(content, pieces=content.layout.set_member(name, value), original=None)
        known = self.rows.select("id").with_row_index().filter(pl.col("id").is_in(list(patch.put)))
        if known.height:
            content = content.rewrite({position: patch.put[row] for position, row in known.iter_rows()})
        if added := [row for row in patch.put if row >= self.next_id]:
            texts = [patch.put[row] for row in added]
            rows = stack([content.rows, content._read_rows(texts, added)])
            content = content.replace_entries([*content.layout.entries, *texts], rows, max(added) + 1 - self.next_id)
        if patch.order is None and not patch.remove:
            return content
        rows = content.rows.select("id").with_row_index().filter(~pl.col("id").is_in(list(patch.remove)))
        if patch.order is not None:
            rows = pl.Series("id", patch.order, pl.Int64).to_frame().join(rows, on="id", maintain_order="left")
        return content.arrange(rows["index"].to_list())

    def plan_insertion(self, position: int, text: bytes) -> Patch:
        order = self.list_ids()
        return Patch({self.next_id: text}, order=[*order[:position], self.next_id, *order[position:]])

    def rewrite(self, texts: Mapping[int, bytes]) -> "Content":
        """Put new text in place of the entries at these positions. They keep their ids."""
        positions = list(texts)
        fresh = self._read_rows(list(texts.values()), self.rows["id"].gather(positions).to_list())
        entries = list(self.layout.entries)
        for position, text in texts.items():
            entries[position] = text
        if len(positions) == 1:
            rows = stack([self.rows[: positions[0]], fresh, self.rows[positions[0] + 1 :]])
        else:
            count = self.rows.height
            take = pl.int_range(count, eager=True).scatter(positions, range(count, count + len(positions)))
            rows = stack([self.rows, fresh])[take]
        edited = self.replace_entries(entries, rows)
        if fresh["key"].equals(self.rows["key"].gather(positions)) and "index" in self.__dict__:
            edited.__dict__["index"] = self.index
        return edited

    def arrange(self, positions: Sequence[int]) -> "Content":
        """Keep only these entries, in this order."""
        entries = self.layout.entries
        return self.replace_entries([entries[n] for n in positions], self.rows[pl.Series(positions, dtype=pl.Int64)])

    def replace_entries(self, entries: Sequence[EntryText], rows: pl.DataFrame, new_ids: int = 0) -> "Content":
        rows = rows.rechunk() if rows.n_chunks() > _MAX_CHUNKS else rows
        layout = self.layout.replace_entries(entries)
        return replace(self, pieces=layout, rows=rows, next_id=self.next_id + new_ids, original=None)

    def _read_rows(self, texts: list[bytes], ids: list[int]) -> pl.DataFrame:
        valid = list(map(dialect.make_valid, texts)) if self.faults else texts
        return build_rows(valid, ids, self.version)
