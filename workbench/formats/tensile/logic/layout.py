"""Where a section and its items are in the text, so that an edit touches only their lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from workbench.formats.tensile.logic.model import SECTIONS
from workbench.formats.tensile.yaml_text import blank_comments

_TOP_OF_LIST = re.compile(r"^-(?=\s|$)", re.MULTILINE)
_TOP_OF_MAPPING = re.compile(r"""^["']?(\w+)["']? *:(?=\s|$)""", re.MULTILINE)
_DOCUMENT_END = re.compile(r"^\.\.\.\s", re.MULTILINE)


class Item(NamedTuple):
    """An item of a list. `lead` has the comments and blank lines above it."""

    lead: str
    body: str


@dataclass(frozen=True)
class Section:
    """A top-level list. It spans `start` to `end`, without the comments after it.

    `marker` is its `-` or `Name:`. `head` is the line that holds only the marker, or is empty where the
    first item shares that line. `items` is None unless the list has an item per dash.
    """

    start: int
    end: int
    marker: str
    head: str
    indent: str
    items: list[Item] | None

    def render(self, items: list[Item]) -> str:
        """Write the section with these items in place of its own."""
        text = "".join(lead + body for lead, body in items)
        first = next((n for n, item in enumerate(items) if item.body), None)
        if first is None:
            return f"{self.marker} []{self.head[len(self.marker) :] or chr(10)}{text}"
        if self.head:
            return self.head + text
        offset = sum(len(item.lead) for item in items[: first + 1])
        return f"{text[:offset]}-{text[offset + 1 :]}"

    def list_offsets(self) -> Iterator[int]:
        """List where each item starts."""
        place = self.start + len(self.head)
        for lead, body in self.items or ():
            yield place + len(lead)
            place += len(lead) + len(body)


def find_section(text: str, name: str, *, is_mapping: bool) -> Section | None:
    """Find a section, or give None unless the top level has one entry a line. `text` ends in a line feed."""
    tops = list((_TOP_OF_MAPPING if is_mapping else _TOP_OF_LIST).finditer(text))
    places = [
        n
        for n, top in enumerate(tops)
        if (top[1] == name if is_mapping else n == (*SECTIONS, "DefaultSolution").index(name))
    ]
    if not places:
        return None
    top, following = tops[places[-1]], tops[places[-1] + 1 :]
    closing = following[0] if following else _DOCUMENT_END.search(text, top.end())
    whole = text[top.start() : closing.start() if closing else len(text)]
    bare = blank_comments(whole)
    end = _find_end_of_content(bare, len(bare))
    line_end = bare.index("\n") + 1
    after_marker = bare[len(top[0]) : line_end].strip()
    skipped = 0 if after_marker else line_end
    if after_marker and not is_mapping:
        whole, bare = f" {whole[1:]}", f" {bare[1:]}"
    span = (top.start(), top.start() + end, top[0])
    first = re.match(r"(?:[ \t\r]*\n)*( *)-\s", bare[skipped:end])
    if first is None:
        return Section(*span, f"{top[0]}\n" if is_mapping else "", "" if is_mapping else "  ", None)
    return Section(*span, whole[:skipped], first[1], _split_items(whole[skipped:end], bare[skipped:end], first[1]))


def _split_items(text: str, bare: str, indent: str) -> list[Item]:
    starts = [dash.start() for dash in re.finditer(rf"^{indent}-\s", bare, re.MULTILINE)]
    items, done = [], 0
    for start, following in pairwise([*starts, len(text)]):
        end = _find_end_of_content(bare, following)
        items.append(Item(text[done:start], text[start:end]))
        done = end
    return items


def _find_end_of_content(bare: str, limit: int) -> int:
    """Find the end of the last line before `limit` that holds more than blanks."""
    while bare[limit - 1].isspace():
        limit -= 1
    return bare.index("\n", limit) + 1
