"""From a file's bytes to its content."""

import difflib
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from workbench.core.errors import ReadError
from workbench.core.source import Encoding, Source
from workbench.core.units import shorten
from workbench.formats.hipdnn.content import CURRENT_VERSION, Content, FileFault
from workbench.formats.hipdnn.entry import whole_number
from workbench.formats.hipdnn.rows import build_rows
from workbench.formats.hipdnn.text import dialect
from workbench.formats.hipdnn.text.layout import Layout

_ENTRIES = "engine_overrides"
_SHAPE = 'A config is {"version": 2, "engine_overrides": [entries]}. hipDNN ignores the file as it is.'


def recognises(source: Source) -> bool:
    head = source.head.lstrip()
    if not head.startswith(("{", "[", "/", "#")):
        return False
    if "engine_override" in head or ('"tensors"' in head and '"op"' in head):
        return True
    return head[0] == "{" and f'"{_ENTRIES}"'.encode() in source.data


def read_content(source: Source) -> Content:
    return replace(parse(source.name, source.utf8(), source.encoding), original=source.data)


def parse(file: str, text: bytes, encoding: Encoding) -> Content:
    strict = dialect.before_nul(text)
    try:
        return _parse(file, text, strict, encoding, [])
    except msgspec.DecodeError as error:
        if "truncated" in str(error) and b"\\u" not in strict[-24:]:
            raise dialect.syntax_error(file, strict, error) from None
    valid, misspellings = dialect.see_through(strict)
    try:
        return _parse(file, text, valid, encoding, misspellings)
    except msgspec.DecodeError as error:
        raise dialect.syntax_error(file, valid, error) from None


def _parse(file: str, text: bytes, valid: bytes, encoding: Encoding, found: list[dialect.Misspelling]) -> Content:
    try:
        root = msgspec.json.decode(valid, type=dict[str, msgspec.Raw])
    except msgspec.ValidationError:
        dialect.loads(valid)
        raise ReadError(file, "the top level is not an object", _SHAPE, 1) from None
    others = {key: dialect.loads(value) for key, value in root.items() if key != _ENTRIES}
    if _ENTRIES not in root:
        close = difflib.get_close_matches(_ENTRIES, others, n=1)
        raise ReadError(file, f"there is no {_ENTRIES}" + (f", only {close[0]!r}" if close else ""), _SHAPE, 1)
    start = _offset(root[_ENTRIES], valid)
    if valid[start] != ord("["):
        listed = _as_list(file, root[_ENTRIES], text, start)
        return parse(file, text[:start] + listed + text[start + len(root[_ENTRIES]) :], encoding)

    entries = msgspec.json.decode(root[_ENTRIES], type=list[msgspec.Raw])
    version, faults = _version(others), list(_spelling_faults(text, encoding, found))
    if "version" in root and type(others["version"]) is not int:
        written = shorten(json.dumps(others["version"]), 20)
        line = text.count(b"\n", 0, _offset(root["version"], valid)) + 1
        faults.append(FileFault("version-type", f"the version {written}", line, type(others["version"]) is float))
    rows = build_rows(entries, range(len(entries)), version)
    return Content(Layout.cut(text, valid, start, entries), rows, version, len(entries), encoding, tuple(faults))


def _offset(part: msgspec.Raw, whole: bytes) -> int:
    """Where a parsed part starts. It is a view of `whole`, and searching could find a twin."""
    inner, outer = (np.frombuffer(memoryview(buffer), np.uint8).ctypes.data for buffer in (part, whole))
    return int(inner - outer)


def _as_list(file: str, entries: msgspec.Raw, text: bytes, start: int) -> bytes:
    """hipDNN also takes null, or an object's values by key. An edit writes them as the list that they mean."""
    if bytes(entries) == b"null":
        return b"[]"
    if text[start] != ord("{"):
        raise ReadError(file, f"{_ENTRIES} is not a list", _SHAPE, text.count(b"\n", 0, start) + 1)
    members = msgspec.json.decode(entries, type=dict[str, msgspec.Raw])
    whole = bytes(entries)
    spans = ((start + _offset(members[key], entries), len(members[key])) for key in sorted(members))
    separator = b",\n    " if b"\n" in whole else b", "
    return b"[" + separator.join(text[at : at + length] for at, length in spans) + b"]"


def _version(root: dict[str, Any]) -> int:
    written = root.get("version", 1)
    if isinstance(written, str) and written.strip() in ("1", "2"):
        return int(written)
    number = whole_number(written)
    return CURRENT_VERSION if number is None else number


def _spelling_faults(text: bytes, encoding: Encoding, found: list[dialect.Misspelling]) -> Iterator[FileFault]:
    if not encoding.is_utf8:
        yield FileFault("encoding", f"text in {encoding.label} rather than UTF-8", 1)
    line, position = 1, 0
    for fault in found:
        line, position = line + text.count(b"\n", position, fault.start), fault.start
        yield FileFault(fault.code, fault.what, line)


def reread(content: Content, file: str, text: bytes, encoding: Encoding) -> Content:
    """The content of new text that holds the same entries, which keep their ids."""
    fresh = parse(file, text, encoding)
    return replace(fresh, rows=fresh.rows.with_columns(content.rows["id"]), next_id=content.next_id)
