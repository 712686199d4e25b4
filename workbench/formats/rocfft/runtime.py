"""What rocFFT's run-time reader makes of a text.

It is no JSON parser. It joins the lines, splits them into words, and for each key that it expects skips
ahead to that word. We follow it word by word, and stop where it parts from what the text means.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from workbench.core.units import shorten
from workbench.formats.rocfft.model import CURRENT_VERSION, Part, Record

_WORD = re.compile(r'[^ \t\r\f\v:;,"{}\[]+')
_NUMBER = re.compile(r"([+-]?[0-9]{1,18})(?:\.0*)?")
_NAME = re.compile(r'[^\s:;,"{}\[\\\x00-\x1f]+')


class Misreading(NamedTuple):
    code: str
    message: str


def cut_name(name: str) -> str:
    """Cut an arch or a token where rocFFT cuts it."""
    return match[0] if (match := _NAME.search(name)) else "_"


def find_entry_misreading(text: str, record: Record, tail: str | None = None) -> Misreading | None:
    """Find where rocFFT misreads an entry. For the last entry, `tail` is the rest of the file."""

    def read(reader: _Reader) -> None:
        reader.read_part(record)
        if tail is not None:
            reader.end_of_list("Data")

    return _follow(text + (tail or ""), read)


def find_head_misreading(head: str, tail: str, *, is_empty: bool) -> Misreading | None:
    def read(reader: _Reader) -> None:
        reader.read_member("Version", CURRENT_VERSION)
        reader.seek("Data")
        if is_empty:
            reader.end_of_list("Data")

    return _follow(head + tail if is_empty else head, read, elsewhere=tail)


def _follow(text: str, read: Callable[["_Reader"], None], elsewhere: str = "") -> Misreading | None:
    try:
        read(_Reader(text, elsewhere))
    except _Lost as lost:
        return Misreading(*lost.args)
    return None


class _Lost(Exception):
    """The reader has lost its place. The arguments are those of a `Misreading`."""


class _Reader:
    def __init__(self, text: str, elsewhere: str) -> None:
        self._words: list[str] = _WORD.findall(text.replace("\n", ""))
        self._elsewhere = elsewhere
        self._at = 0

    def read_part(self, part: Part) -> None:
        for name, value in part.list_members():
            if name not in part.model_fields_set and part.model_fields_set:
                raise _Lost("missing-key", _describe_missing_key(name))
            self.read_member(name, value)

    def read_member(self, name: str, value: object) -> None:
        self.seek(name)
        self._read_value(name, value)

    def seek(self, name: str) -> None:
        try:
            self._at = self._words.index(name, self._at) + 1
        except ValueError:
            if name in self._words or name in self._elsewhere:
                message = f"The key {name} is out of order. rocFFT reads keys in a fixed order, and crashes on this."
                raise _Lost("key-order", message) from None
            raise _Lost("missing-key", _describe_missing_key(name)) from None

    def end_of_list(self, name: str) -> None:
        if (word := self._take_word()) != "]":
            raise _Lost(
                "trailing-key",
                f"{shorten(word, 40)!r} stands where rocFFT expects the end of {name}. "
                "It misses the end, and silently folds later entries into this one or crashes.",
            )

    def _read_value(self, name: str, value: object) -> None:
        if isinstance(value, Part):
            self.read_part(value)
        elif isinstance(value, tuple):
            for item in value:
                self._read_value(name, item)
            self.end_of_list(name)
        else:
            _compare(name, value, self._take_word())

    def _take_word(self) -> str:
        self._at += 1
        return self._words[self._at - 1] if self._at <= len(self._words) else ""


def _describe_missing_key(name: str) -> str:
    return f"The key {name} is missing. rocFFT takes it from a later node and loses all between, or crashes."


def _compare(name: str, value: object, word: str) -> None:
    if isinstance(value, bool):
        if (word == "true") != value:
            message = f"{name} is spelt {shorten(word, 40)}, which rocFFT reads as {str(not value).lower()}."
            raise _Lost("misread-value", message)
    elif isinstance(value, int):
        if "]" in word:
            message = f"A ] touches a number in {name}. rocFFT needs a space before it, and refuses the whole file."
            raise _Lost("tight-bracket", message)
        if not (number := _NUMBER.fullmatch(word)) or int(number[1]) != value:
            raise _Lost("misread-value", f"For {name}, rocFFT meets {shorten(word, 40)}, not the whole number {value}.")
    elif word != value:
        raise _Lost("misread-value", f"rocFFT reads the {name} {shorten(str(value), 80)!r} as {shorten(word, 80)!r}.")
