"""The one line editor. It keeps the bytes that were read, and the lines that edits have put in place of some."""

import io
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from typing_extensions import Self

from workbench.core.source import Encoding, Source

_LINE_ENDS = "\r\n"


@dataclass(frozen=True)
class _Original:
    """The text as it was read, in UTF-8. All edited versions share it, and so find its lines only once."""

    data: bytes
    splits_at_cr: bool

    @cached_property
    def starts(self) -> list[int]:
        """Where each line starts, and then where the last one ends."""
        lines = self.data.splitlines(keepends=True) if self.splits_at_cr else io.BytesIO(self.data)
        return [0, *accumulate(map(len, lines))]


@dataclass(frozen=True)
class Lines:
    """A text whose lines have ids. An id is the line's place in the original, from 0, and added lines follow those."""

    original: _Original
    encoding: Encoding
    #: The edited lines by id, each with its line end. A removed line is "".
    edited: Mapping[int, str] = field(default_factory=dict)

    @classmethod
    def read(cls, source: Source, *, splits_at_cr: bool = True) -> Self:
        """Take a file's text. Without `splits_at_cr`, only a line feed ends a line."""
        return cls(_Original(source.to_utf8(), splits_at_cr), source.encoding)

    def __getitem__(self, line: int) -> str:
        """Give a line with its line end."""
        if line in self.edited:
            return self.edited[line]
        starts = self.original.starts
        return self.original.data[starts[line] : starts[line + 1]].decode()

    def items(self) -> Iterator[tuple[int, str]]:
        """Give the id and the text of each line, without its line end."""
        return ((line, text.rstrip(_LINE_ENDS)) for line in range(self.next_id) if (text := self[line]))

    @cached_property
    def next_id(self) -> int:
        return max(len(self.original.starts) - 1, max(self.edited, default=-1) + 1)

    @property
    def last_id(self) -> int | None:
        return next((line for line in reversed(range(self.next_id)) if self[line]), None)

    @property
    def ends_with_newline(self) -> bool:
        return self.last_id is None or self[self.last_id].endswith(
            tuple(_LINE_ENDS if self.original.splits_at_cr else "\n")
        )

    @property
    def newline(self) -> str:
        """The line end that new lines get, which is that of the first line."""
        return _find_line_end(self[0]) or "\n" if self.next_id else "\n"

    def number(self, line: int) -> int:
        """Give the number that an editor will show for a line once the edits are saved."""
        return line + 1 - bisect_left(self._removed, line)

    def edit(self, put: Mapping[int, str], remove: Iterable[int] = ()) -> Self:
        """Replace lines, add those whose ids are new, and remove others.

        A text without a line end gets that of the line which it replaces, or else the file's.
        """
        changed = dict.fromkeys(remove, "")
        for line, text in put.items():
            ending = _find_line_end(self[line]) if line < self.next_id else self.newline
            changed[line] = text if text.endswith("\n") else text + ending
        is_appending = max(put, default=-1) >= self.next_id
        if is_appending and not self.ends_with_newline and (last := self.last_id) is not None:
            text = changed.get(last, self[last])
            changed[last] = text if not text or text.endswith("\n") else text + self.newline
        return replace(self, edited={**self.edited, **changed})

    def renumber(self) -> Self:
        """Give the edited text as a new original, so that each line's id is its place again."""
        return type(self)(replace(self.original, data=self.to_utf8()), self.encoding)

    def to_utf8(self) -> bytes:
        if not self.edited:
            return self.original.data
        data, starts, done = memoryview(self.original.data), self.original.starts, 0
        pieces: list[bytes | memoryview] = []
        for line, text in sorted(self.edited.items()):
            start, end = starts[line : line + 2] if line < len(starts) - 1 else (len(data), len(data))
            pieces += [data[done:start], text.encode()]
            done = end
        return b"".join([*pieces, data[done:]])

    def to_bytes(self) -> bytes:
        """Give the text as the file stores it."""
        return self.encoding.encode_utf8(self.to_utf8())

    @cached_property
    def _removed(self) -> list[int]:
        return sorted(line for line, text in self.edited.items() if not text)


def _find_line_end(line: str) -> str:
    return line[len(line.rstrip(_LINE_ENDS)) :]
