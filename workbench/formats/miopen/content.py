"""What the lines of a find-db mean. An edit parses only the lines that it changes."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from typing_extensions import Self

from workbench.formats.miopen.parse import ParsedBlock, mark_flawed, parse_block

# A candidate's id is its line's, followed by this many bits for its solver.
_SOLVER_BITS = 22
# More would hold more blocks at once, and memory has a target too.
_THREADS = 2
_BLOCK_BYTES = 2 << 20


@dataclass(frozen=True)
class Content:
    """The lines in force as `entries`, and their items in MIOpen's order as `candidates`. Both are sorted by line.

    `solvers` only grows, so a solver's place in it can serve in ids.
    """

    solvers: tuple[str, ...]
    entries: pl.DataFrame
    candidates: pl.DataFrame
    flaws: pl.DataFrame

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with ThreadPoolExecutor(_THREADS) as pool:
            blocks = list(pool.map(lambda span: parse_block(_split_block(data, *span)), _list_blocks(data)))
        return cls(*_join_blocks(blocks, ()))

    def patch(self, texts: Mapping[int, str]) -> Self:
        """Replace or add these lines, or remove those whose text is "". No two of them may share a key."""
        kept = {line: text.removesuffix("\n") for line, text in sorted(texts.items()) if text}
        block = pl.DataFrame([list(kept), list(kept.values())], {"line": pl.Int64, "text": pl.String}, orient="col")
        solvers, entries, candidates, flaws = _join_blocks([parse_block(block)], self.solvers)
        changed = pl.Series(list(texts), dtype=pl.Int64)
        return type(self)(
            solvers,
            _splice(self.entries, "id", changed, entries),
            _splice(self.candidates, "line", changed, candidates),
            _splice(self.flaws, "line", changed, flaws),
        )

    @cached_property
    def positions(self) -> dict[str, int]:
        """The row of `entries` for each key."""
        return dict(zip(self.entries["problem"].to_list(), range(self.entries.height), strict=True))

    @cached_property
    def winners(self) -> pl.DataFrame:
        return self.entries.select("id", "winner", "time_ms", "workspace_bytes")

    @property
    def owners(self) -> pl.Series:
        """The row of `entries` that each candidate belongs to."""
        return pl.Series(
            np.repeat(np.arange(self.entries.height, dtype=np.uint32), self.entries["candidates"].to_numpy())
        )

    @property
    def solver_count(self) -> int:
        """The number of solvers that still have a candidate."""
        return int(np.count_nonzero(np.bincount(self.candidates["id"].to_numpy() & 2**_SOLVER_BITS - 1)))

    def select_candidates(self, lines: int | pl.Series) -> pl.DataFrame:
        ids = pl.Series([lines]) if isinstance(lines, int) else lines
        return _cut(self.candidates, "line", ids)[1].filter(pl.col("line").is_in(ids.implode()))


def _list_blocks(data: bytes) -> Iterator[tuple[int, int]]:
    """List whole lines, a few megabytes at a time, so that parsing never holds many copies of everything."""
    start = 0
    while start < len(data):
        end = data.find(b"\n", start + _BLOCK_BYTES) + 1 or len(data)
        yield start, end
        start = end


def _split_block(data: bytes, start: int, end: int) -> pl.DataFrame:
    """Give the `text` of a span's lines, and as `line` their place within it."""
    # The CSV reader splits lines fastest, but would drop a carriage return, and the first line if that is empty.
    table = b"".join([b"text\n", memoryview(data)[start:end]]).replace(b"\r", b" ")
    texts = pl.read_csv(table, separator="\n", quote_char=None, schema={"text": pl.String})["text"].fill_null("")
    return pl.DataFrame({"line": pl.int_range(len(texts), eager=True), "text": texts.rechunk()})


def _join_blocks(
    blocks: Sequence[ParsedBlock], known: tuple[str, ...]
) -> tuple[tuple[str, ...], pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Give the solvers, entries, candidates and flaws, counting lines across blocks. The first line of a key wins."""
    starts = np.cumsum([0, *(block.keys.height for block in blocks[:-1])])
    keys, entries, candidates, flaws = (
        pl.concat(frames).with_columns(pl.nth(0) + np.repeat(starts, [frame.height for frame in frames]))
        for frames in zip(*blocks, strict=True)
    )
    keys = keys.drop_nulls()
    if keys["problem"].hash().n_unique() < keys.height:
        hidden = keys.filter(~pl.col("problem").is_first_distinct())
        lines = hidden["line"].implode()
        entries = entries.filter(~pl.col("id").is_in(lines))
        candidates = candidates.filter(~pl.col("line").is_in(lines))
        # What else is wrong with a hidden line, MIOpen never sees; but a merged one has swallowed another.
        flaws = flaws.filter(~pl.col("line").is_in(lines) | pl.col("code").is_in(["line-ends", "merged-line"]))
        flaws = pl.concat([flaws, mark_flawed(hidden, "repeated-key", "problem")])
    solvers = (*known, *sorted(set(candidates["solver"].unique()) - set(known)))
    number = pl.col("solver").cast(pl.Enum(solvers)).to_physical()
    candidates = candidates.select((pl.col("line") * 2**_SOLVER_BITS + number).alias("id"), pl.exclude("solver"))
    return solvers, entries, candidates, flaws.sort("line", maintain_order=True)


def _cut(rows: pl.DataFrame, by: str, lines: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Cut rows before the first and after the last of these lines, so that work on a few touches only a few."""
    start, end = rows[by].search_sorted(pl.Series([lines.min() or 0, (lines + 1).max() or 0]))
    return rows[:start], rows[start:end], rows[end:]


def _splice(rows: pl.DataFrame, by: str, changed: pl.Series, new: pl.DataFrame) -> pl.DataFrame:
    before, within, after = _cut(rows, by, changed)
    within = pl.concat([within.filter(~pl.col(by).is_in(changed.implode())), new])
    return pl.concat([before, within.sort(by, maintain_order=True), after])
