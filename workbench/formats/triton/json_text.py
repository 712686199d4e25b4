"""A JSON object that keeps its text, so that an edit changes only the lines of the members that it touches."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from workbench.core.errors import ReadError, build_truncation_error
from workbench.core.findings import Finding
from workbench.core.limits import enforce_shape
from workbench.core.source import Encoding, Source, find_line

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")
_COLON = re.compile(r"[ \t\r\n]*:[ \t\r\n]*")
_CUT_OFF = re.compile(r'\s*(?:"(?:[^"\\]|\\.)*\\?|[\w.+-]*)\s*')
#: What people write that JSON has no place for, by how the text goes on where reading stops.
_SLIPS = {
    r",?\s*[}\]]": "a comma stands before a closing bracket, or a value is missing",
    r"//|/\*|#": "JSON has no comments",
    r"```": "it stands in a fence of Markdown",
    r"['“”‘’]": "JSON takes only straight double quotes",
    r"True|False|None": "JSON writes true, false and null",
}


def read_json(source: Source) -> tuple[str, dict[str, Any]]:
    """Give the text and its object, as Python's `json` reads it. All of these libraries use that."""
    text = source.decode()
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data" and _CUT_OFF.fullmatch(text, error.pos):
            raise build_truncation_error(source.name, error.lineno) from None
        slips = (words for start, words in _SLIPS.items() if re.compile(start).match(text, error.pos))
        cause = f"this is not JSON at column {error.colno}: {next(slips, error.msg.lower())}"
        raise ReadError(source.name, cause, "Its library raises on that too. Correct it.", error.lineno) from None
    except ValueError:
        raise ReadError(source.name, "it holds a number of thousands of digits", "Correct that number.") from None
    if not isinstance(value, dict):
        line = find_line(text, len(text) - len(text.lstrip()))
        raise ReadError(source.name, "it holds no JSON object", "Put its content between { and }.", line)
    enforce_shape(value, source.name)
    return text, value


def check_encoding(encoding: Encoding) -> Iterator[Finding]:
    if encoding != Encoding():
        how = "with a byte order mark" if encoding.is_utf8 else f"in {encoding.label}"
        message = f"The file is stored {how}, which its library raises on."
        yield Finding("wrong-encoding", "error", message, "the whole file", "Repair it.", fix="repair")


@dataclass(slots=True)
class Member:
    """A key and its value, which is text unless it is an object. `lead` and `tail` are the space around them."""

    id: int
    key: str
    lead: str
    #: The key as it is written, up to the value.
    label: str
    value: "JsonObject | str"
    tail: str = ""

    def write_value(self) -> str:
        return self.value if isinstance(self.value, str) else self.value.write()


@dataclass(slots=True)
class JsonObject:
    """An object's members, with the space inside its braces. Edit only a `copy`."""

    members: list[Member] = field(default_factory=list)
    opening: str = ""
    closing: str = ""

    @classmethod
    def parse(cls, text: str, start: int, ids: Iterator[int]) -> tuple["JsonObject", int]:
        """Take apart the object at `start` of a text that is known to be JSON, and say where it ends."""
        members, place = list[Member](), start + 1
        while text[key_start := _skip(_SPACE, text, place)] != "}":
            key, key_end = _DECODER.raw_decode(text, key_start)
            value_start = _skip(_COLON, text, key_end)
            member = Member(next(ids), key, text[place:key_start], text[key_start:value_start], "")
            if text[value_start] == "{":
                member.value, place = cls.parse(text, value_start, ids)
            else:
                place = _DECODER.raw_decode(text, value_start)[1]
                member.value = text[value_start:place]
            members.append(member)
            if text[end := _skip(_SPACE, text, place)] == ",":
                member.tail, place = text[place:end], end + 1
        opening = members[0].lead if members else ""
        if members:
            # This is the space that the first member gets if another comes to stand before it.
            members[0].lead = members[1].lead if members[1:] else opening or " " * members[0].label.endswith(" ")
        return cls(members, opening, text[place:key_start]), key_start + 1

    def write(self) -> str:
        written = (f"{lead}{one.label}{one.write_value()}" for lead, one in self.list_with_leads())
        tails = [f"{one.tail}," for one in self.members[:-1]] + [""] * bool(self.members)
        return f"{{{''.join(text + tail for text, tail in zip(written, tails, strict=True))}{self.closing}}}"

    def list_with_leads(self) -> Iterator[tuple[str, Member]]:
        return ((one.lead if place else self.opening, one) for place, one in enumerate(self.members))

    def copy(self) -> "JsonObject":
        members = [replace(m, value=m.value if isinstance(m.value, str) else m.value.copy()) for m in self.members]
        return replace(self, members=members)


class Editor:
    """A writer of new values, which lays them out as the file's own object is, and gives new members their ids."""

    def __init__(self, root: JsonObject, ids: Iterator[int]) -> None:
        self._ids = ids
        self._indent = root.opening.rpartition("\n")[2] if "\n" in root.opening else "    "
        self._colon = root.members[0].label.rpartition('"')[2] if root.members else ": "

    def add(self, group: JsonObject, key: str, value: object) -> Member:
        """Add a member at the end of an object."""
        if not group.members:
            group.opening = group.closing + self._indent if "\n" in group.closing else ""
        lead = group.members[-1].lead if group.members else group.opening or " " * self._colon.endswith(" ")
        group.members.append(member := Member(next(self._ids), key, lead, json.dumps(key) + self._colon, "null"))
        self.set_value(member, value)
        return member

    def set_value(self, member: Member, value: object) -> None:
        """Give a member another value. Whatever is the same in it keeps its text."""
        if not isinstance(value, Mapping):
            if (text := json.dumps(value)) != json.dumps(json.loads(member.write_value())):
                member.value = text
            return
        own = self._open(member)
        kept = [one for one in own.members if one.key in value]
        known = {one.key: one for one in kept}
        for key, inner in value.items():
            if key in known:
                self.set_value(known[key], inner)
            else:
                kept.append(self.add(own, key, inner))
        own.members = kept

    def find_object(self, root: JsonObject, keys: Sequence[str]) -> JsonObject:
        """Find the object under these keys, and make it if there is none."""
        for key in keys:
            root = self._open(
                next((one for one in reversed(root.members) if one.key == key), None) or self.add(root, key, {})
            )
        return root

    def _open(self, member: Member) -> JsonObject:
        if isinstance(member.value, str) or not member.value.members:
            # The closing brace stands under the key, unless the file has no lines.
            member.value = JsonObject(closing="".join(re.findall(r"\r?\n[ \t]*", member.lead)[-1:]))
        return member.value


def remove_items(array: str, places: Collection[int]) -> str:
    """Remove items from the text of an array. The others keep their text."""
    pieces, start = list[str](), 1
    while array[first := _skip(_SPACE, array, start)] != "]":
        end = _DECODER.raw_decode(array, first)[1]
        pieces.append(array[start:end])
        start = after + 1 if array[after := _skip(_SPACE, array, end)] == "," else end
    kept = ",".join(piece for place, piece in enumerate(pieces) if place not in places).lstrip()
    return f"{array[: _skip(_SPACE, array, 1)]}{kept}{array[start:]}"


def split_text(text: str, ids: Iterator[int] | None = None) -> tuple[str, JsonObject, str]:
    """Give a text's object, between the space that stands before and after it."""
    start = _skip(_SPACE, text, 0)
    root, end = JsonObject.parse(text, start, ids or count())
    return text[:start], root, text[end:]


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
