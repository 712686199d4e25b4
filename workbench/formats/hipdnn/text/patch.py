"""Changing one value in JSON text and leaving every other byte alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import msgspec

from workbench.formats.hipdnn.text.dialect import cut_at_nul, make_valid
from workbench.formats.hipdnn.text.serialise import serialise

#: Keys of objects and positions in lists. A position in an object counts its keys in sorted order, as hipDNN does.
Route = Sequence[str | int]

_TOKEN = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"|[\[\]{}]|[^\s\[\]{},:"]+')


@dataclass
class _Node:
    start: int
    end: int
    #: A member of an object has its key, and where that starts.
    key: str = ""
    key_start: int = 0
    is_object: bool = False
    children: list["_Node"] = field(default_factory=list)

    def find_child(self, step: str | int) -> "_Node":
        if not self.is_object:
            return self.children[int(step)]
        # Of repeated keys, the last counts.
        members = {node.key: node for node in self.children}
        return members[step if isinstance(step, str) else sorted(members)[step]]


def _parse(token: re.Match[bytes], rest: Iterator[re.Match[bytes]]) -> _Node:
    node = _Node(token.start(), token.end(), is_object=token[0] == b"{")
    if token[0] in (b"{", b"["):
        while (first := next(rest))[0] not in (b"}", b"]"):
            child = _parse(next(rest) if node.is_object else first, rest)
            if node.is_object:
                child.key, child.key_start = msgspec.json.decode(first[0]), first.start()
            node.children.append(child)
        node.end = first.end()
    return node


def _find(text: bytes, route: Route) -> _Node:
    tokens = _TOKEN.finditer(make_valid(cut_at_nul(text)))
    node = _parse(next(tokens), tokens)
    for step in route:
        node = node.find_child(step)
    return node


def read_line_start(text: bytes, position: int) -> bytes:
    """Give the line break and indent before a position, or nothing if it is not the first thing on its line."""
    before = text[max(0, position - 200) : position]
    bare = before.rstrip(b" \t")
    return before[len(bare) - 1 - bare.endswith(b"\r\n") :] if bare.endswith(b"\n") else b""


def put(text: bytes, route: Route, value: object) -> bytes:
    """Replace a value, or add a member to an object in its sorted place."""
    parent, last = _find(text, route[:-1]), route[-1]
    if isinstance(last, int) or any(node.key == last for node in parent.children):
        node = parent.find_child(last)
        lead = read_line_start(text, node.key_start or node.start)
        was_inline = node.children and b"\n" not in text[node.start : node.end]
        return text[: node.start] + serialise(value, b"" if was_inline else lead) + text[node.end :]
    if not parent.children:
        return text[: parent.start + 1] + serialise({last: value}, b"")[1:-1] + text[parent.start + 1 :]
    following = next((node for node in parent.children if node.key > last), None)
    lead = read_line_start(text, (following or parent.children[-1]).key_start)
    member, comma = serialise(last) + b": " + serialise(value, lead), b"," + (lead or b" ")
    if following:
        return text[: following.key_start] + member + comma + text[following.key_start :]
    return text[: parent.children[-1].end] + comma + member + text[parent.children[-1].end :]


def remove(text: bytes, route: Route) -> bytes:
    """Delete a member of an object, if it is there. It undoes a `put` that added it, exactly."""
    members = _find(text, route[:-1]).children
    position = next((n for n, node in enumerate(members) if node.key == route[-1]), None)
    if position is None:
        return text
    node = members[position]
    if node is not members[-1]:
        start, end = node.key_start, members[position + 1].key_start
    else:
        start, end = members[position - 1].end if position else node.key_start, node.end
    return remove(text[:start] + text[end:], route)


def reorder(text: bytes, route: Route, order: Sequence[int]) -> bytes:
    """Permute a list's items. `order` has the old positions in their new order."""
    parent = _find(text, route)
    slots = [parent.find_child(position) for position in range(len(order))]
    pieces, position = [], 0
    for slot, old in sorted(zip(slots, order, strict=True), key=lambda pair: pair[0].start):
        pieces += [text[position : slot.start], text[slots[old].start : slots[old].end]]
        position = slot.end
    return b"".join([*pieces, text[position:]])
