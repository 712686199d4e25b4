"""A config's text, cut at its entries. Joining the pieces gives the text again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import msgspec

from workbench.formats.hipdnn.text import patch
from workbench.formats.hipdnn.text.serialise import serialise

#: An unedited entry is a view of the file's bytes, not a copy.
EntryText = bytes | msgspec.Raw

_BETWEEN = re.compile(rb"[\s,]*")


@dataclass(frozen=True)
class Layout:
    """UTF-8. `gaps[n]` follows `entries[n]`, and there is none after the last."""

    head: bytes
    entries: tuple[EntryText, ...]
    gaps: tuple[bytes, ...]
    tail: bytes

    @classmethod
    def cut(cls, text: bytes, valid: bytes, list_start: int, entries: Sequence[msgspec.Raw]) -> "Layout":
        """`entries` were parsed from `valid`, which is `text` with stand-ins for its misspellings."""
        position = list_start + 1
        gaps, own = [], []
        gap = b""
        for entry in entries:
            # Nearly every gap is the same as the last, and can share its bytes.
            if not (text.startswith(gap, position) and text.startswith(b"{", position + len(gap))):
                between = _BETWEEN.match(valid, position)
                gap = text[position : between.end() if between else position]
            gaps.append(gap)
            position += len(gap) + len(entry)
            if valid is not text:
                own.append(text[position - len(entry) : position])
        head = text[: list_start + 1] + b"".join(gaps[:1])
        return cls(head, tuple(own or entries), tuple(gaps[1:]), text[position:])

    def join(self) -> bytes:
        pieces: list[EntryText] = [self.head] * max(2 * len(self.entries), 1)
        pieces[1::2], pieces[2::2] = self.entries, self.gaps
        return b"".join([*pieces, self.tail])

    @property
    def entry_start(self) -> bytes:
        """The line break and indent that an entry stands at, or nothing in a file of one line."""
        if self.entries:
            return patch.line_start(self.head, len(self.head))
        return b"\r\n    " if b"\r\n" in self.head else b"\n    "

    def written(self, entry: object) -> bytes:
        """A new entry's text, indented to fit."""
        return serialise(entry, self.entry_start)

    def with_entries(self, entries: Sequence[EntryText]) -> "Layout":
        head, tail = self.head, self.tail
        if entries and not self.entries:
            head, tail = head.rstrip() + self.entry_start, self.entry_start[:-2] + tail.lstrip(b", \t\r\n")
        elif not entries:
            head, tail = head.rstrip(b" \t") if b"/" in head or b"#" in head else head.rstrip(), tail.lstrip()
        needed = max(len(entries) - 1, 0)
        gaps = self.gaps[:needed] + (b"," + (self.entry_start or b" "),) * (needed - len(self.gaps))
        return Layout(head, tuple(entries), gaps, tail)

    def with_version(self, version: int) -> "Layout":
        text = patch.put(self.head + self.tail, ["version"], version)
        if text.startswith(self.head):
            return replace(self, tail=text[len(self.head) :])
        return replace(self, head=text.removesuffix(self.tail))

    def first_lines(self) -> list[int]:
        """The line that each entry starts on."""
        steps = (
            bytes(entry).count(b"\n") + gap.count(b"\n") for entry, gap in zip(self.entries, self.gaps, strict=False)
        )
        return list(accumulate(steps, initial=self.head.count(b"\n") + 1))
