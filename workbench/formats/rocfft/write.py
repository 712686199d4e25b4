"""Text in the layout of rocFFT's writer, which is the one that both of its readers take."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from workbench.formats.rocfft.model import CURRENT_VERSION, NODE_TYPES, PLACEHOLDER, Part, Record
from workbench.formats.rocfft.schemes import POSITION

TAIL = " ]\n}"
_AFTER_NODE = "\n" + " " * 14
_quoted = json.JSONEncoder(ensure_ascii=False).encode


def head_text(unknown: Mapping[str, Any] | None = None) -> str:
    """Up to the bracket that opens the list of entries."""
    return f'{{{_unknown(unknown)}"Version":{CURRENT_VERSION},\n"Data":['


def entry_text(record: Record, *, keep_unknown: bool) -> str:
    nodes = ",".join(_value(node, keep_unknown) + _AFTER_NODE for node in record.Solutions)
    unknown = _unknown(record.model_extra) if keep_unknown else ""
    return f'{{{unknown}"Problem":{_value(record.Problem, keep_unknown)},\n "Solutions":[ {nodes} ]}}'


def canonical_text(records: Iterable[Record]) -> str:
    entries = (f"\n{entry_text(record, keep_unknown=False)}" for record in sorted(records, key=writer_order))
    return f"{head_text()} {','.join(entries)}{TAIL}"


def writer_order(record: Record) -> tuple[int, int, str, str]:
    last = record.Solutions[-1] if record.Solutions else PLACEHOLDER
    return NODE_TYPES.index(last.type), POSITION[last.scheme], record.Problem.arch, record.Problem.token


def _value(value: object, keep_unknown: bool) -> str:
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, tuple):
        return f"[ {','.join(_value(item, keep_unknown) for item in value)} ]"
    if isinstance(value, Part):
        members = ",".join(f'"{name}":{_value(item, keep_unknown)}' for name, item in value.members())
        return f"{{{_unknown(value.model_extra) if keep_unknown else ''}{members}}}"
    return str(value).lower()


def _unknown(members: Mapping[str, Any] | None) -> str:
    """Keys that rocFFT does not know. They go first: it skips them there, and loses its place after the last key."""
    return json.dumps(members, separators=(",", ":"))[1:-1] + "," if members else ""
