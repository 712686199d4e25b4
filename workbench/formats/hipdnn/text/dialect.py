"""The JSON that hipDNN accepts, and the misspellings of it that we can see through."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from workbench.core.errors import ReadError, build_truncation_error
from workbench.core.limits import limits

_STRING = rb'"[^"\\]*(?:\\.[^"\\]*)*"?'
_SUSPECT = re.compile(
    rb"(?P<string>%b)|(?P<comment>(?://|#)[^\r\n]*|/\*.*?(?:\*/|\Z))"
    rb"|(?P<word>-?\b(?:NaN|nan|Infinity|inf|True|False|None)\b)"
    rb"|(?P<number>-?(?<![0-9.])[0-9]+(?:\.[0-9]+)?(?![0-9])(?:[eE]\+?[0-9]+|(?<=[0-9]{300})))" % _STRING,
    re.DOTALL,
)
_TRAILING_COMMA = re.compile(rb"%b|(?P<comma>,)(?=\s*[\]}])" % _STRING, re.DOTALL)
_ESCAPE = re.compile(rb"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(?P<lone>\\u[dD][89a-fA-F]..)|\\.", re.DOTALL)
_PYTHON_WORDS = {b"True": b"true", b"False": b"false", b"None": b"null"}


class Misspelling(NamedTuple):
    """What is not JSON. `stand_in` is valid and as long, so that offsets hold, and `mended` is what repair writes."""

    start: int
    end: int
    code: str
    what: str
    stand_in: bytes
    mended: bytes


def parse_json(text: bytes | msgspec.Raw) -> Any:
    """Parse as hipDNN does. Raises `msgspec.DecodeError`, or `RecursionError` past the nesting limit."""
    return _narrow_integers(msgspec.json.decode(text), limits.max_nesting)


def _narrow_integers(value: Any, depth: int) -> Any:
    """Read an integer beyond 64 bits as a double."""
    if depth < 0:
        raise RecursionError
    if isinstance(value, dict):
        return {key: _narrow_integers(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_narrow_integers(item, depth - 1) for item in value]
    if isinstance(value, int) and not -(1 << 63) <= value < 1 << 64:
        if value.bit_length() > 1023:
            raise msgspec.DecodeError("Number out of range")
        return float(value)
    return value


def cut_at_nul(text: bytes) -> bytes:
    """Cut the text where hipDNN stops reading, which is at a NUL byte."""
    return text.partition(b"\0")[0]


def replace_misspellings(text: bytes) -> tuple[bytes, list[Misspelling]]:
    """Give the text with each misspelling replaced by its stand-in, and the misspellings in order."""
    found = [fault for match in _SUSPECT.finditer(text) for fault in _find_misspellings(match)]
    matches = _TRAILING_COMMA.finditer(_insert_stand_ins(text, found))
    found += [Misspelling(*m.span(), "trailing-comma", "a trailing comma", b" ", b"") for m in matches if m["comma"]]
    found.sort()
    return _insert_stand_ins(text, found), found


def make_valid(text: bytes) -> bytes:
    """Give the text of `replace_misspellings`, without its cost where the text is valid already."""
    try:
        parse_json(text)
    except msgspec.DecodeError:
        return replace_misspellings(text)[0]
    return text


def _find_misspellings(match: re.Match[bytes]) -> Iterator[Misspelling]:
    word, (start, end) = match[0], match.span()
    if match.lastgroup == "string":
        for escape in _ESCAPE.finditer(word) if b"\\u" in word else ():
            if escape["lone"]:
                span = (start + escape.start(), start + escape.end())
                yield Misspelling(*span, "bad-escape", "half of a surrogate pair", b"\\ufffd", b"\\ufffd")
    elif match.lastgroup == "comment":
        yield Misspelling(start, end, "comment", "a comment", re.sub(rb"[^\r\n]", b" ", word), b"")
    elif word in _PYTHON_WORDS:
        yield Misspelling(start, end, "bad-literal", f"the word {word.decode()}", *[_PYTHON_WORDS[word]] * 2)
    elif match.lastgroup == "word" or math.isinf(float(word)):
        what = f"the non-finite number {word[:20].decode()}"
        yield Misspelling(start, end, "bad-literal", what, b"{".ljust(len(word) - 1) + b"}", b"null")


def _insert_stand_ins(text: bytes, found: list[Misspelling]) -> bytes:
    if not found:
        return text
    patched = bytearray(text)
    for fault in found:
        patched[fault.start : fault.end] = fault.stand_in
    return bytes(patched)


def mend(text: bytes) -> bytes:
    """Remove the misspellings of a text. A line that held only a comment goes with it."""
    pieces, position = [], 0
    for fault in replace_misspellings(text)[1]:
        kept, position = text[position : fault.start], fault.end
        if fault.code == "comment" and text[position : position + 1] in (b"\r", b"\n", b""):
            kept = kept.rstrip(b" \t").removesuffix(b"\n").removesuffix(b"\r")
        pieces += [kept, fault.mended]
    return b"".join([*pieces, text[position:]]).lstrip(b"\r\n") if pieces else text


def build_syntax_error(file: str, text: bytes, error: msgspec.DecodeError) -> ReadError:
    if "truncated" in str(error):
        return build_truncation_error(file, text.rstrip().count(b"\n") + 1)
    cause, line = str(error), None
    try:
        # Slower, but it knows the line and says what it expected.
        json.loads(text)
    except json.JSONDecodeError as precise:
        cause, line = f"{precise.msg.removesuffix(' at')} at column {precise.colno}", precise.lineno
    except ValueError:
        pass
    remedy = "Mend it in a text editor. hipDNN ignores the whole file as it is."
    return ReadError(file, f"this is not valid JSON: {cause[0].lower()}{cause[1:]}", remedy, line)
