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
_BLOCK = 64


@dataclass(frozen=True)
class Layout:
    """A text in UTF-8, cut at its entries. `gaps[n]` follows `entries[n]`, and there is none after the last."""

    head: bytes
    entries: tuple[EntryText, ...]
    gaps: tuple[bytes, ...]
    tail: bytes

    @classmethod
    def cut(cls, text: bytes, valid: bytes, list_start: int, entries: Sequence[msgspec.Raw]) -> "Layout":
        """Cut a text at its entries.

        `entries` were parsed from `valid`, which is `text` with stand-ins for its misspellings.
        """
        start = _skip_gap(valid, list_start + 1) if entries else list_start + 1
        if valid is text and len(entries) > 1:
            first_end = start + len(entries[0])
            gap = text[first_end : _skip_gap(text, first_end)]
            if end := _find_even_end(text, start, entries, gap):
                return cls(text[:start], tuple(entries), (gap,) * (len(entries) - 1), text[end:])
        own, gaps, end = [], [], start
        for entry in entries:
            position = _skip_gap(valid, end)
            gaps.append(text[end:position])
            end = position + len(entry)
            own.append(entry if valid is text else text[position:end])
        return cls(text[:start], tuple(own), tuple(gaps[1:]), text[end:])

    def join(self) -> bytes:
        pieces: list[EntryText] = [self.head] * max(2 * len(self.entries), 1)
        pieces[1::2], pieces[2::2] = self.entries, self.gaps
        return b"".join([*pieces, self.tail])

    @property
    def entry_start(self) -> bytes:
        """The line break and indent that an entry stands at, or nothing in a file of one line."""
        if self.entries:
            return patch.read_line_start(self.head, len(self.head))
        return b"\r\n    " if b"\r\n" in self.head else b"\n    "

    def write_entry(self, entry: object) -> bytes:
        """Write a new entry's text, indented to fit."""
        return serialise(entry, self.entry_start)

    def replace_entries(self, entries: Sequence[EntryText]) -> "Layout":
        head, tail = self.head, self.tail
        if entries and not self.entries:
            head, tail = head.rstrip() + self.entry_start, self.entry_start[:-2] + tail.lstrip(b", \t\r\n")
        elif not entries:
            head, tail = head.rstrip(b" \t") if b"/" in head or b"#" in head else head.rstrip(), tail.lstrip()
        needed = max(len(entries) - 1, 0)
        gaps = self.gaps[:needed] + (b"," + (self.entry_start or b" "),) * (needed - len(self.gaps))
        return Layout(head, tuple(entries), gaps, tail)

    def set_member(self, name: str, value: object) -> "Layout":
        """Set a member of the file's top object, or remove it for None."""
        outer = self.head + self.tail
        text = patch.remove(outer, [name]) if value is None else patch.put(outer, [name], value)
        if text.startswith(self.head):
            return replace(self, tail=text[len(self.head) :])
        return replace(self, head=text.removesuffix(self.tail))

    def list_first_lines(self) -> list[int]:
        """List the line that each entry starts on."""
        steps = (
            bytes(entry).count(b"\n") + gap.count(b"\n") for entry, gap in zip(self.entries, self.gaps, strict=False)
        )
        return list(accumulate(steps, initial=self.head.count(b"\n") + 1))


def _skip_gap(text: bytes, position: int) -> int:
    gap = _BETWEEN.match(text, position)
    return gap.end() if gap else position


def _find_even_end(text: bytes, start: int, entries: Sequence[msgspec.Raw], gap: bytes) -> int | None:
    """Find the end of entries that have one gap throughout. Comparing blocks is far faster than walking them."""
    for first in range(0, len(entries), _BLOCK):
        block = gap.join([*([b""] if first else []), *entries[first : first + _BLOCK]])
        if not text.startswith(block, start):
            return None
        start += len(block)
    return start
