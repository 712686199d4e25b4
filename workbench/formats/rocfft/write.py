"""Text in the layout of rocFFT's writer, which is the one that both of its readers take."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from workbench.formats.rocfft.model import CURRENT_VERSION, NODE_TYPES, PLACEHOLDER, Part, Record
from workbench.formats.rocfft.schemes import POSITION

TAIL = " ]\n}"
_AFTER_NODE = "\n" + " " * 14
_quoted = json.JSONEncoder(ensure_ascii=False).encode


def write_head(unknown: Mapping[str, Any] | None = None) -> str:
    """Write the text up to the bracket that opens the list of entries."""
    return f'{{{_write_unknown(unknown)}"Version":{CURRENT_VERSION},\n"Data":['


def write_entry(record: Record, *, keep_unknown: bool) -> str:
    nodes = ",".join(_write_value(node, keep_unknown) + _AFTER_NODE for node in record.Solutions)
    unknown = _write_unknown(record.model_extra) if keep_unknown else ""
    return f'{{{unknown}"Problem":{_write_value(record.Problem, keep_unknown)},\n "Solutions":[ {nodes} ]}}'


def write_canonical_text(records: Iterable[Record]) -> str:
    entries = (f"\n{write_entry(record, keep_unknown=False)}" for record in sorted(records, key=rank_for_writer))
    return f"{write_head()} {','.join(entries)}{TAIL}"


def rank_for_writer(record: Record) -> tuple[int, int, str, str]:
    last = record.Solutions[-1] if record.Solutions else PLACEHOLDER
    return NODE_TYPES.index(last.type), POSITION[last.scheme], record.Problem.arch, record.Problem.token


def _write_value(value: object, keep_unknown: bool) -> str:
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, tuple):
        return f"[ {','.join(_write_value(item, keep_unknown) for item in value)} ]"
    if isinstance(value, Part):
        members = ",".join(f'"{name}":{_write_value(item, keep_unknown)}' for name, item in value.list_members())
        return f"{{{_write_unknown(value.model_extra) if keep_unknown else ''}{members}}}"
    return str(value).lower()


def _write_unknown(members: Mapping[str, Any] | None) -> str:
    """Write the keys that rocFFT does not know. They go first, since it loses its place after the last known key."""
    return json.dumps(members, separators=(",", ":"))[1:-1] + "," if members else ""
