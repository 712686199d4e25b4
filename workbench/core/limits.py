"""Bounds on input, far above real files, so that a damaged one is refused before it exhausts the machine."""

import os
from dataclasses import dataclass, fields
from typing import Any, Literal

from workbench.core.errors import LimitExceeded, WorkbenchError

LimitName = Literal["max_file_bytes", "max_decompressed_bytes", "max_trace_bytes", "max_nesting", "max_expanded_nodes"]

_CONTAINERS = {list, dict, tuple}
_WHAT: dict[LimitName, str] = {
    "max_file_bytes": "the file's size in bytes",
    "max_decompressed_bytes": "the decompressed size in bytes",
    "max_trace_bytes": "the trace's size in bytes, uncompressed,",
    "max_nesting": "the depth of nesting",
    "max_expanded_nodes": "the number of values after expanding references",
}


@dataclass(slots=True)
class Limits:
    """The limits on input. Assign to a field of `wb.limits`, or set a variable such as `WORKBENCH_MAX_FILE_BYTES`."""

    max_file_bytes: int = 1 << 30
    max_decompressed_bytes: int = 512 << 20
    max_trace_bytes: int = 4 << 30
    max_nesting: int = 100
    max_expanded_nodes: int = 10_000_000


def _name_variable(name: str) -> str:
    return f"WORKBENCH_{name.upper()}"


def _from_environment() -> Limits:
    settings = {}
    for field in fields(Limits):
        if text := os.environ.get(_name_variable(field.name), "").strip():
            if not text.isdecimal():
                raise WorkbenchError(f"{_name_variable(field.name)} must be a whole number, not {text!r}.")
            settings[field.name] = int(text)
    return Limits(**settings)


limits = _from_environment()


def build_limit_error(name: LimitName, file: str) -> LimitExceeded:
    return LimitExceeded(
        file,
        f"{_WHAT[name]} is over the limit of {getattr(limits, name):,}",
        f"If the file is genuine, raise wb.limits.{name} or set {_name_variable(name)}.",
    )


def enforce(name: LimitName, amount: int, file: str) -> None:
    if amount > getattr(limits, name):
        raise build_limit_error(name, file)


def enforce_shape(root: object, file: str) -> None:
    """Refuse deep nesting, and aliases that multiply. A shared value is visited once per level, with its count."""
    level: dict[int, tuple[Any, int]] = {id(root): (root, 1)} if type(root) in _CONTAINERS else {}
    depth = nodes = 0
    while level:
        below: dict[int, tuple[Any, int]] = {}
        for container, copies in level.values():
            nodes += copies * len(container)
            for child in container.values() if type(container) is dict else container:
                if type(child) in _CONTAINERS:
                    known = below.get(id(child))
                    below[id(child)] = child, copies + known[1] if known else copies
        level, depth = below, depth + 1
        enforce("max_nesting", depth, file)
        enforce("max_expanded_nodes", nodes, file)
