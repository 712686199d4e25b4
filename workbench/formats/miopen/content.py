"""The text of a find-db together with what it means. An edit parses only the lines that it changes."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import polars as pl
from typing_extensions import Self

from workbench.formats.miopen.lines import Lines, Original
from workbench.formats.miopen.parse import Parsed, flawed, parse

# A candidate's id is its line's, followed by this many bits for its solver.
_SOLVER_BITS = 22
# More would hold more blocks at once, and memory has a target too.
_THREADS = 2


@dataclass(frozen=True)
class Content:
    """`entries` are the lines in force, and `candidates` their items in MIOpen's order; both are sorted by line.

    `solvers` only grows, so a solver's place in it can serve in ids.
    """

    lines: Lines
    solvers: tuple[str, ...]
    entries: pl.DataFrame
    candidates: pl.DataFrame
    flaws: pl.DataFrame

    @classmethod
    def of(cls, data: bytes) -> Self:
        original = Original(data)
        with ThreadPoolExecutor(_THREADS) as pool:
            blocks = list(pool.map(lambda span: parse(original.block(*span)), original.spans()))
        return cls(Lines(original), *_joined(blocks, ()))

    def patched(self, texts: Mapping[int, str]) -> Self:
        """With these lines replaced, added or, where the text is "", removed. No two of them may share a key."""
        kept = {line: text.removesuffix("\n") for line, text in sorted(texts.items()) if text}
        block = pl.DataFrame([list(kept), list(kept.values())], {"line": pl.Int64, "text": pl.String}, orient="col")
        solvers, entries, candidates, flaws = _joined([parse(block)], self.solvers)
        changed = pl.Series(list(texts), dtype=pl.Int64)
        return type(self)(
            self.lines.patched(texts),
            solvers,
            _spliced(self.entries, "id", changed, entries),
            _spliced(self.candidates, "line", changed, candidates),
            _spliced(self.flaws, "line", changed, flaws),
        )

    @property
    def solver_count(self) -> int:
        """Of those that still have a candidate."""
        return int(np.count_nonzero(np.bincount(self.candidates["id"].to_numpy() & 2**_SOLVER_BITS - 1)))

    def candidates_of(self, lines: int | pl.Series) -> pl.DataFrame:
        ids = pl.Series([lines]) if isinstance(lines, int) else lines
        return _cut(self.candidates, "line", ids)[1].filter(pl.col("line").is_in(ids.implode()))


def _joined(
    blocks: Sequence[Parsed], known: tuple[str, ...]
) -> tuple[tuple[str, ...], pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The solvers, entries, candidates and flaws, counting lines across blocks. The first line of a key wins."""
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
        flaws = pl.concat([flaws, flawed(hidden, "repeated-key", "problem")])
    solvers = (*known, *sorted(set(candidates["solver"].unique()) - set(known)))
    number = pl.col("solver").cast(pl.Enum(solvers)).to_physical()
    candidates = candidates.select((pl.col("line") * 2**_SOLVER_BITS + number).alias("id"), pl.exclude("solver"))
    return solvers, entries, candidates, flaws.sort("line", maintain_order=True)


def _cut(rows: pl.DataFrame, by: str, lines: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Before, from and after the first to the last of these lines. Work on a few then touches only a few rows."""
    start, end = rows[by].search_sorted(pl.Series([lines.min() or 0, (lines + 1).max() or 0]))
    return rows[:start], rows[start:end], rows[end:]


def _spliced(rows: pl.DataFrame, by: str, changed: pl.Series, new: pl.DataFrame) -> pl.DataFrame:
    before, within, after = _cut(rows, by, changed)
    within = pl.concat([within.filter(~pl.col(by).is_in(changed.implode())), new])
    return pl.concat([before, within.sort(by, maintain_order=True), after])
