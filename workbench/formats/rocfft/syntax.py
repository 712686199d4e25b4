"""Finds the entries in a map's text, and where each lies.

rocFFT's own reader also takes much that is not JSON (no quotes, `;` for `,`, a trailing comma, text around
the map), so such files exist and must open. Entries that are JSON go through the fast standard parser.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from workbench.core.errors import ReadError, build_truncation_error
from workbench.core.limits import enforce
from workbench.core.source import find_line

_GAP = re.compile(r"(?:[\s,;:]+|(?://|#)[^\n]*|/\*.*?(?:\*/|\Z))*", re.DOTALL)
_STRING = re.compile(r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"')
_WORD = re.compile(r'[^\s,;:"{}\[\]]+')
_START = re.compile(r'\{[\s"]*(?:Version|Data)\b|\[\s*\{[\s"]*(?:Problem|Solutions)\b')
_REMEDY = "Correct that line, or restore the file from a backup or from git."


class Element(NamedTuple):
    value: Any
    start: int
    end: int


@dataclass
class Outline:
    """A file's top level. `members` are its keys but Data, and the list of entries opens just before `list_start`."""

    members: dict[str, Any] = field(default_factory=dict)
    list_start: int | None = None
    elements: list[Element] = field(default_factory=list)


def scan_outline(file: str, text: str) -> Outline:
    return _Scanner(file, text).scan_outline()


def _keep_first_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    return members if len(members) == len(pairs) else dict(reversed(pairs))


class _Scanner:
    def __init__(self, file: str, text: str) -> None:
        self.file, self.text, self.at = file, text, 0
        self._json: json.JSONDecoder | None = json.JSONDecoder(object_pairs_hook=_keep_first_keys)

    def scan_outline(self) -> Outline:
        if self._peek() not in "{[":
            if not (start := _START.search(self.text)):
                raise self._build_error("the start of a map")
            self.at = start.start()
        found = Outline()
        if self._peek() == "[":
            found.members["Version"] = 0
            self._read_entries(found)
        else:
            for name in self._read_names():
                if name == "Data" and found.list_start is None and self._peek() == "[":
                    self._read_entries(found)
                else:
                    found.members.setdefault(name, self._read_value(1))
        if second := _START.search(self.text, self.at):
            cause = "a second map follows the first, and rocFFT would ignore it"
            remedy = "Put each in a file of its own, and merge them."
            raise ReadError(self.file, cause, remedy, find_line(self.text, second.start()))
        return found

    def _read_entries(self, found: Outline) -> None:
        found.list_start = self.at + 1
        for _ in self._read_until("]"):
            start = self.at
            found.elements.append(Element(self._read_entry(), start, self.at))

    def _read_entry(self) -> Any:
        if self._json:
            try:
                value, self.at = self._json.raw_decode(self.text, self.at)
                return value
            except ValueError:
                # Each failure counts the lines before it, so trying again would take quadratic time.
                self._json = None
        return self._read_value(2)

    def _read_value(self, depth: int) -> Any:
        enforce("max_nesting", depth, self.file)
        opening = self._peek()
        if opening == "[":
            return [self._read_value(depth + 1) for _ in self._read_until("]")]
        if opening == "{":
            return _keep_first_keys([(name, self._read_value(depth + 1)) for name in self._read_names()])
        word = self._word("a value")
        try:
            return json.loads(word)
        except ValueError:
            return word.strip('"')

    def _read_names(self) -> Iterator[str]:
        return (self._word("a key or }").strip('"') for _ in self._read_until("}"))

    def _read_until(self, closing: str) -> Iterator[None]:
        """Step into a bracket, yield before each thing in it, and step out."""
        self.at += 1
        while self._peek() != closing:
            yield
        self.at += 1

    def _word(self, expected: str) -> str:
        if not (match := (_STRING if self._peek() == '"' else _WORD).match(self.text, self.at)):
            if self._peek() == '"' and "\n" not in self.text[self.at :].rstrip():
                raise build_truncation_error(self.file, find_line(self.text, self.at))
            raise self._build_error(expected)
        self.at = match.end()
        return match[0]

    def _peek(self) -> str:
        if gap := _GAP.match(self.text, self.at):
            self.at = gap.end()
        if self.at >= len(self.text):
            raise build_truncation_error(self.file, find_line(self.text, len(self.text.rstrip())))
        return self.text[self.at]

    def _build_error(self, expected: str) -> ReadError:
        found = self.text[self.at : self.at + 20].splitlines()[0]
        return ReadError(self.file, f"expected {expected}, not {found!r}", _REMEDY, find_line(self.text, self.at))
