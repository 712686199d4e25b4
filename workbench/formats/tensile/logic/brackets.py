"""Where the items of a list in brackets are, as in a file that is written like JSON."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from workbench.formats.tensile.logic.layout import Item, Section, find_section
from workbench.formats.tensile.logic.model import SECTIONS
from workbench.formats.tensile.yaml_text import blank_comments, reduce_to_structure

_ROOT = re.compile(r"\s*(?:---\s+)?([\[{])")
_FILLED = re.compile(r"\s*(\[)\s*[^\s\]]")
_PUNCTUATION = re.compile(r"[\[\]{},]")


@dataclass(frozen=True)
class Brackets:
    """A list from `start` to `end`. Its items are without their commas, and `tail` comes before its `]`."""

    start: int
    end: int
    items: list[Item]
    tail: str

    def render(self, items: list[Item]) -> str:
        """Write the list with these items in place of its own. One beyond its own is spaced like its last."""
        spacing = re.sub(r"(?s).*(?=\n)", "", self.items[-1].lead) if self.items else ""
        opening = self.items[0].lead if self.items else ""
        pieces: list[str] = []
        comments = ""
        for place, (lead, body) in enumerate(items):
            lead = lead if place < len(self.items) else spacing or " "
            if not body:
                comments += lead.rpartition("\n")[0] if lead.strip() else ""
                continue
            if comments:
                lead = comments + (lead if "\n" in lead else f"\n {lead}")
            pieces.append((lead if pieces or lead.strip() or opening.strip() else opening) + body)
            comments = ""
        tail = self.tail if pieces else self.tail.lstrip(" ,") if "#" in self.tail else ""
        if comments and "\n" not in tail:
            tail += "\n "
        return f"[{','.join(pieces)}{comments}{tail}]"

    def list_offsets(self) -> Iterator[int]:
        """List where each item starts."""
        place = self.start + 1
        for lead, body in self.items:
            yield place + len(lead)
            place += len(lead) + len(body) + 1


def locate_list(text: str, name: str, *, is_mapping: bool) -> Section | Brackets | None:
    """Find a top-level list, however it is written. `text` ends in a line feed."""
    if _ROOT.match(blank_comments(text[: 1 << 16])):
        return _find_list_in_root(text, name)
    section = find_section(text, name, is_mapping=is_mapping)
    if section and section.items is None:
        bare = reduce_to_structure(text)
        if filled := _FILLED.match(bare, section.start + len(section.marker), section.end):
            return _read_list(text, bare, filled.start(1), section.end)
    return section


def _find_list_in_root(text: str, name: str) -> Brackets | None:
    bare = reduce_to_structure(text)
    if not (root := _ROOT.match(bare)):
        return None
    key = re.compile(rf"""["']?{name}["']?\s*:\s*""")
    for place, (start, end) in enumerate(_find_spans(bare, root.start(1))[0]):
        if root[1] == "[" and place == SECTIONS.index(name):
            return _read_list(text, bare, start, end)
        if root[1] == "{" and (found := key.match(text, start, end)):
            return _read_list(text, bare, end - len(bare[found.end() : end].lstrip()), end)
    return None


def _read_list(text: str, bare: str, start: int, end: int) -> Brackets:
    """Read the list whose text is from `start` to `end`. A null is an empty one."""
    if bare[start] != "[":
        return Brackets(start, end, [], "")
    spans, closing = _find_spans(bare, start)
    items, done = [], start + 1
    for first, last in spans:
        items.append(Item(_remove_comma(text, bare, done, first), text[first:last]))
        done = last
    return Brackets(start, closing + 1, items, text[done:closing])


def _remove_comma(text: str, bare: str, start: int, end: int) -> str:
    comma = bare.find(",", start, end)
    return text[start:end] if comma < 0 else text[start:comma] + text[comma + 1 : end]


def _find_spans(bare: str, opening: int) -> tuple[list[tuple[int, int]], int]:
    """Find where each entry of the brackets that open there is, and where they close."""
    spans, depth, start = [], 0, opening + 1
    for mark in _PUNCTUATION.finditer(bare, start):
        depth += (mark[0] in "[{") - (mark[0] in "]}")
        if depth < 0 or (depth == 0 and mark[0] == ","):
            entry = bare[start : mark.start()]
            if entry.strip():
                spans.append((mark.start() - len(entry.lstrip()), start + len(entry.rstrip())))
            if depth < 0:
                return spans, mark.start()
            start = mark.end()
    return spans, len(bare)
