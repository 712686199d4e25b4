"""The text of a find-db: the bytes that were read, and the lines that edits have put in place of some."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl
from typing_extensions import Self

_BLOCK_BYTES = 4 << 20


@dataclass(frozen=True)
class Original:
    """UTF-8, without a byte order mark."""

    data: bytes

    @cached_property
    def starts(self) -> list[int]:
        """Where each line starts, and then where the last one ends."""
        ends = np.flatnonzero(np.frombuffer(self.data, np.uint8)[:-1] == ord("\n")) + 1
        return [0, *ends.tolist(), len(self.data)]

    def spans(self) -> Iterator[tuple[int, int]]:
        """Whole lines, a few megabytes at a time, so that parsing never holds many copies of everything."""
        start = 0
        while start < len(self.data):
            end = self.data.find(b"\n", start + _BLOCK_BYTES) + 1 or len(self.data)
            yield start, end
            start = end

    def block(self, start: int, end: int) -> pl.DataFrame:
        """The `text` of a span's lines, and as `line` their place within it."""
        # The CSV reader splits lines fastest, but would drop a carriage return, and the first line if that is empty.
        table = b"".join([b"text\n", memoryview(self.data)[start:end]]).replace(b"\r", b" ")
        texts = pl.read_csv(table, separator="\n", quote_char=None, schema={"text": pl.String})["text"].fill_null("")
        return pl.DataFrame({"line": pl.int_range(len(texts), eager=True), "text": texts.rechunk()})


@dataclass(frozen=True)
class Lines:
    """A line's id is its place in the original, from 0. Added lines take the ids after those."""

    original: Original
    #: By id, with its line end. A removed line is "".
    patches: Mapping[int, str] = field(default_factory=dict)

    def __getitem__(self, line: int) -> str:
        if line in self.patches:
            return self.patches[line]
        starts = self.original.starts
        return self.original.data[starts[line] : starts[line + 1]].decode()

    @cached_property
    def next_id(self) -> int:
        return max(len(self.original.starts) - 1, max(self.patches, default=0) + 1)

    @property
    def last(self) -> int | None:
        return next((line for line in reversed(range(self.next_id)) if self[line]), None)

    @property
    def ends_whole(self) -> bool:
        return self.last is None or self[self.last].endswith("\n")

    def number(self, line: int) -> int:
        """As an editor will show it once the edits are saved."""
        return line + 1 - bisect_left(self._removed, line)

    def patched(self, texts: Mapping[int, str]) -> Self:
        return replace(self, patches={**self.patches, **texts})

    def to_bytes(self) -> bytes:
        data, starts, done = memoryview(self.original.data), self.original.starts, 0
        pieces: list[bytes | memoryview] = []
        for line, text in sorted(self.patches.items()):
            start, end = starts[line : line + 2] if line < len(starts) - 1 else (len(data), len(data))
            pieces += [data[done:start], text.encode()]
            done = end
        return b"".join([*pieces, data[done:]])

    @cached_property
    def _removed(self) -> list[int]:
        return sorted(line for line, text in self.patches.items() if not text)
