"""From a file's bytes to its content."""

import difflib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple

import msgspec
import polars as pl

from workbench.core.errors import ReadError
from workbench.core.progress import track
from workbench.core.source import Encoding, Source, find_line
from workbench.core.units import shorten
from workbench.formats.hipdnn.content import CURRENT_VERSION, Content, FileFault
from workbench.formats.hipdnn.entry import to_whole_number
from workbench.formats.hipdnn.rows import build_rows, build_rows_from_blocks
from workbench.formats.hipdnn.text import dialect
from workbench.formats.hipdnn.text.layout import Layout

_ENTRIES = "engine_overrides"
_SHAPE = 'A config is {"version": 2, "engine_overrides": [entries]}. hipDNN ignores the file as it is.'


#: A likely place between two entries. A wrong one, as within a string, only makes its block fail to decode.
_BETWEEN_ENTRIES = re.compile(rb'\}\s*,(?=\s*\{\s*"(?:autotune_metadata|criteria|engine_name|op|tensors)")')
#: The objects that are decoded from this much text stay in the processor's cache.
_BLOCK_BYTES = 1 << 18


class _UsualRoot(msgspec.Struct, forbid_unknown_fields=True):
    version: Literal[1, 2]
    engine_overrides: list[msgspec.Raw]


class _Root(NamedTuple):
    """The top of a file. `entries` is None where they are not written as a list."""

    version: int
    list_start: int
    entries: list[msgspec.Raw] | None
    faults: tuple[FileFault, ...] = ()


def read_content(source: Source) -> Content:
    return replace(parse_content(source.name, source.to_utf8(), source.encoding), original=source.data)


def parse_content(file: str, text: bytes, encoding: Encoding) -> Content:
    strict = dialect.cut_at_nul(text)
    try:
        return _parse_valid(file, text, strict, encoding, [])
    except msgspec.DecodeError as error:
        if "truncated" in str(error) and b"\\u" not in strict[-24:]:
            raise dialect.build_syntax_error(file, strict, error) from None
    valid, misspellings = dialect.replace_misspellings(strict)
    try:
        return _parse_valid(file, text, valid, encoding, misspellings)
    except msgspec.DecodeError as error:
        raise dialect.build_syntax_error(file, valid, error) from None


def _parse_valid(file: str, text: bytes, valid: bytes, encoding: Encoding, found: list[dialect.Misspelling]) -> Content:
    faults = tuple(_list_spelling_faults(text, encoding, found))
    with suppress(msgspec.DecodeError):
        version, rows = _read_in_one_pass(valid)
        return Content(partial(_cut_entries, text, valid), rows, version, rows.height, encoding, faults)
    version, start, entries, root_faults = _read_root(file, text, valid)
    if entries is None:
        return parse_content(file, _rewrite_as_list(file, text, valid), encoding)
    rows = build_rows(entries, range(len(entries)), version)
    return Content(Layout.cut(text, valid, start, entries), rows, version, len(entries), encoding, faults + root_faults)


def _read_in_one_pass(valid: bytes) -> tuple[int, pl.DataFrame]:
    """Give the version and the rows of a file that holds nothing else. Any other raises `msgspec.DecodeError`."""
    start, end = valid.find(b"[") + 1, valid.rfind(b"]")
    if not 0 < start <= end:
        raise msgspec.DecodeError
    version = msgspec.json.decode(valid[:start] + valid[end:], type=_UsualRoot).version
    spans = []
    while (found := _BETWEEN_ENTRIES.search(valid, start + _BLOCK_BYTES, end)) is not None:
        spans.append((start, found.end() - 1))
        start = found.end()
    spans.append((start, end))
    blocks = (
        b"".join([b"[", memoryview(valid)[start:end], b"]"]) for start, end in track(spans, "Reading", len(spans))
    )
    return version, build_rows_from_blocks(blocks, version)


def _cut_entries(text: bytes, valid: bytes) -> Layout:
    entries = msgspec.json.decode(valid, type=_UsualRoot).engine_overrides
    return Layout.cut(text, valid, valid.index(b"["), entries)


def _read_root(file: str, text: bytes, valid: bytes) -> _Root:
    try:
        root = msgspec.json.decode(valid, type=dict[str, msgspec.Raw])
    except msgspec.ValidationError:
        dialect.parse_json(valid)
        raise ReadError(file, "the top level is not an object", _SHAPE, 1) from None
    others = {key: dialect.parse_json(value) for key, value in root.items() if key != _ENTRIES}
    if _ENTRIES not in root:
        close = difflib.get_close_matches(_ENTRIES, others, n=1)
        raise ReadError(file, f"there is no {_ENTRIES}" + (f", only {close[0]!r}" if close else ""), _SHAPE, 1)
    start = _find_offset(root[_ENTRIES], valid)
    entries = msgspec.json.decode(root[_ENTRIES], type=list[msgspec.Raw]) if valid[start] == ord("[") else None
    if type(others.get("version", 1)) is int:
        return _Root(_read_version(others), start, entries)
    written = shorten(json.dumps(others["version"]), 20)
    line = find_line(text, _find_offset(root["version"], valid))
    fault = FileFault("version-type", f"the version {written}", line, type(others["version"]) is float)
    return _Root(_read_version(others), start, entries, (fault,))


def _find_offset(part: msgspec.Raw, whole: bytes) -> int:
    """Find where a parsed part starts. It is a view of `whole`, and searching could find a twin."""
    import numpy as np

    inner, outer = (np.frombuffer(memoryview(buffer), np.uint8).ctypes.data for buffer in (part, whole))
    return int(inner - outer)


def _rewrite_as_list(file: str, text: bytes, valid: bytes) -> bytes:
    """Write null, or an object's values by key, as the list that hipDNN takes them for."""
    entries = msgspec.json.decode(valid, type=dict[str, msgspec.Raw])[_ENTRIES]
    start, whole = _find_offset(entries, valid), bytes(entries)
    if whole != b"null" and not whole.startswith(b"{"):
        raise ReadError(file, f"{_ENTRIES} is not a list", _SHAPE, find_line(text, start))
    members = {} if whole == b"null" else msgspec.json.decode(whole, type=dict[str, msgspec.Raw])
    spans = ((start + _find_offset(members[key], whole), len(members[key])) for key in sorted(members))
    listed = (b",\n    " if b"\n" in whole else b", ").join(text[at : at + length] for at, length in spans)
    return text[:start] + b"[" + listed + b"]" + text[start + len(whole) :]


def _read_version(root: dict[str, Any]) -> int:
    written = root.get("version", 1)
    if isinstance(written, str) and written.strip() in ("1", "2"):
        return int(written)
    number = to_whole_number(written)
    return CURRENT_VERSION if number is None else number


def _list_spelling_faults(text: bytes, encoding: Encoding, found: list[dialect.Misspelling]) -> Iterator[FileFault]:
    if not encoding.is_utf8:
        yield FileFault("encoding", f"text in {encoding.label} rather than UTF-8", 1)
    line, position = 1, 0
    for fault in found:
        line, position = line + text.count(b"\n", position, fault.start), fault.start
        yield FileFault(fault.code, fault.what, line)


def reread(content: Content, file: str, text: bytes, encoding: Encoding) -> Content:
    """Read new text that holds the same entries, which keep their ids."""
    fresh = parse_content(file, text, encoding)
    return replace(fresh, rows=fresh.rows.with_columns(content.rows["id"]), next_id=content.next_id)
