"""From a file's bytes to its content."""

import difflib
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import msgspec

from workbench.core.errors import ReadError
from workbench.core.source import Encoding, Source, line_at
from workbench.core.units import shorten
from workbench.formats.hipdnn.content import CURRENT_VERSION, Content, FileFault
from workbench.formats.hipdnn.entry import whole_number
from workbench.formats.hipdnn.rows import build_rows
from workbench.formats.hipdnn.text import dialect
from workbench.formats.hipdnn.text.layout import Layout

_ENTRIES = "engine_overrides"
_SHAPE = 'A config is {"version": 2, "engine_overrides": [entries]}. hipDNN ignores the file as it is.'


class _TunerRoot(msgspec.Struct, forbid_unknown_fields=True):
    version: Literal[1, 2]
    engine_overrides: list[msgspec.Raw]


class _Root(NamedTuple):
    """`entries` is None where they are not written as a list."""

    version: int
    list_start: int
    entries: list[msgspec.Raw] | None
    faults: tuple[FileFault, ...] = ()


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
    version, start, entries, faults = _usual_root(valid) or _any_root(file, text, valid)
    if entries is None:
        return parse(file, _with_list(file, text, valid), encoding)
    rows = build_rows(entries, range(len(entries)), version)
    faults = (*_spelling_faults(text, encoding, found), *faults)
    return Content(Layout.cut(text, valid, start, entries), rows, version, len(entries), encoding, faults)


def _usual_root(valid: bytes) -> _Root | None:
    """The tuner's own form, read in one pass over the text instead of two."""
    try:
        root = msgspec.json.decode(valid, type=_TunerRoot)
    except msgspec.ValidationError:
        return None
    # The first bracket opens the list, unless the key is there twice, perhaps in escapes.
    is_plain = root.engine_overrides and b"\\" not in valid and valid.count(_ENTRIES.encode()) == 1
    return _Root(root.version, valid.index(b"["), root.engine_overrides) if is_plain else None


def _any_root(file: str, text: bytes, valid: bytes) -> _Root:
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
    entries = msgspec.json.decode(root[_ENTRIES], type=list[msgspec.Raw]) if valid[start] == ord("[") else None
    if type(others.get("version", 1)) is int:
        return _Root(_version(others), start, entries)
    written = shorten(json.dumps(others["version"]), 20)
    line = line_at(text, _offset(root["version"], valid))
    fault = FileFault("version-type", f"the version {written}", line, type(others["version"]) is float)
    return _Root(_version(others), start, entries, (fault,))


def _offset(part: msgspec.Raw, whole: bytes) -> int:
    """Where a parsed part starts. It is a view of `whole`, and searching could find a twin."""
    import numpy as np

    inner, outer = (np.frombuffer(memoryview(buffer), np.uint8).ctypes.data for buffer in (part, whole))
    return int(inner - outer)


def _with_list(file: str, text: bytes, valid: bytes) -> bytes:
    """hipDNN also takes null, or an object's values by key. An edit writes them as the list that they mean."""
    entries = msgspec.json.decode(valid, type=dict[str, msgspec.Raw])[_ENTRIES]
    start, whole = _offset(entries, valid), bytes(entries)
    if whole != b"null" and not whole.startswith(b"{"):
        raise ReadError(file, f"{_ENTRIES} is not a list", _SHAPE, line_at(text, start))
    members = {} if whole == b"null" else msgspec.json.decode(whole, type=dict[str, msgspec.Raw])
    spans = ((start + _offset(members[key], whole), len(members[key])) for key in sorted(members))
    listed = (b",\n    " if b"\n" in whole else b", ").join(text[at : at + length] for at, length in spans)
    return text[:start] + b"[" + listed + b"]" + text[start + len(whole) :]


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
