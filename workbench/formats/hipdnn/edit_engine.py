"""Giving an entry another engine. Timings belong to the engine that was measured, so it is noted while they differ."""

import re

import msgspec

from workbench.formats.hipdnn.content import Content
from workbench.formats.hipdnn.edit import METADATA, get_editable
from workbench.formats.hipdnn.engines import engine_id
from workbench.formats.hipdnn.text import patch

_MEASURED = "measured_engine_name"
_ENGINE = re.compile(rb'("engine_name"\s*:\s*)"[^"]*"')


class _Named(msgspec.Struct):
    engine_name: str
    autotune_metadata: dict[str, msgspec.Raw] = {}


_named = msgspec.json.Decoder(_Named).decode


def set_engine(content: Content, position: int, name: str) -> bytes:
    searched = not content.faults and set_by_search(bytes(content.layout.entries[position]), name)
    return searched or set_by_parsing(content, position, name)


def set_by_parsing(content: Content, position: int, name: str) -> bytes:
    text, rule = get_editable(content, position)
    if rule.value.get("engine_name") != name:
        text = patch.put(text, ["engine_name"], name)
    noted = rule.metadata.get(_MEASURED)
    measured = noted if isinstance(noted, str) else rule.engine_name
    if not rule.metadata or not measured:
        return text
    if engine_id(measured) == engine_id(name):
        return patch.remove(text, [METADATA, _MEASURED])
    return text if noted == measured else patch.put(text, [METADATA, _MEASURED], measured)


def set_by_search(text: bytes, name: str) -> bytes | None:
    """Do as `set_by_parsing`, fast enough for thousands.

    Give None unless each key that matters is plainly there once.
    """
    if b"\\" in text or text.count(b'"engine_name"') != 1 or not (name.isascii() and name.isidentifier()):
        return None
    try:
        entry = _named(text)
    except msgspec.DecodeError:
        return None
    old, metadata, value = entry.engine_name, entry.autotune_metadata, _ENGINE.search(text)
    if not value or not (old.isascii() and old.isidentifier()):
        return None
    text = b'%b"%b"%b' % (text[: value.end(1)], name.encode(), text[value.end() :])
    if _MEASURED in metadata:
        noted = msgspec.json.decode(metadata[_MEASURED]) if bytes(metadata[_MEASURED]).startswith(b'"') else None
        return text if noted and engine_id(noted) != engine_id(name) else None
    if not metadata or engine_id(old) == engine_id(name):
        return text
    following = next((f'"{key}"'.encode() for key in metadata if key > _MEASURED), None)
    if not following or text.count(following) != 1:
        return None
    start = text.index(following)
    member = f'"{_MEASURED}": "{old}",'.encode() + (patch.read_line_start(text, start) or b" ")
    return text[:start] + member + text[start:]
