"""One entry, read as hipDNN reads it: with its leniencies, and naming what makes it drop the file."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import msgspec

from workbench.core.units import shorten
from workbench.formats.hipdnn.engines import wrap_to_int64
from workbench.formats.hipdnn.operations import infer_ids_by_position
from workbench.formats.hipdnn.problem import WILDCARD, Problem, Tensor, name_tensor
from workbench.formats.hipdnn.text import dialect
from workbench.formats.hipdnn.text.layout import EntryText

_ABSENT: Any = type("Absent", (), {})()


@dataclass(frozen=True)
class Rule:
    """An entry as hipDNN reads it. `problem` has its tensors in the file's order, and ids even in version 1.

    `faults` each make hipDNN ignore the whole file. What they concern is left out of the rest.
    """

    value: Any
    problem: Problem
    engine_name: str
    faults: list[str]
    ids_are_certain: bool = True

    @property
    def metadata(self) -> dict[str, Any]:
        metadata = self.value.get("autotune_metadata") if isinstance(self.value, dict) else None
        return metadata if isinstance(metadata, dict) else {}


def to_whole_number(value: object) -> int | None:
    """Read a JSON number as hipDNN does an integer, which truncates it and wraps it to 64 bits."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return wrap_to_int64(int(value))


def read_quoted_number(value: object) -> int | None:
    """Read what a string in place of a number plainly means, though hipDNN rejects it."""
    if value == "*":
        return WILDCARD
    return int(value) if isinstance(value, str) and re.fullmatch("-?[0-9]{1,18}", value) else None


def list_items(value: object) -> list[Any] | None:
    """List what hipDNN iterates over: a list, an object's values by key, or nothing for null."""
    if isinstance(value, dict):
        return [value[key] for key in sorted(value)]
    return [] if value is None else value if isinstance(value, list) else None


def parse_rule(text: EntryText, version: int) -> Rule:
    try:
        value = dialect.parse_json(text)
    except msgspec.DecodeError:
        value = dialect.parse_json(dialect.replace_misspellings(bytes(text))[0])
    return read_rule(value, version)


def read_rule(value: Any, version: int) -> Rule:
    reader = _Reader()
    if not isinstance(value, dict):
        reader.add_fault("the entry", value, "an object")
        return Rule(value, Problem("", (), ()), "", reader.faults)
    op, engine_name = (reader.read_text(value, key, key) for key in ("op", "engine_name"))
    criteria = reader.read_criteria(value.get("criteria", {}))
    items = list_items(value.get("tensors", _ABSENT))
    if items is None:
        reader.add_fault("tensors", value.get("tensors", _ABSENT), "a list")
    tensors = [reader.read_tensor(item, f"tensors[{n}]", version) for n, item in enumerate(items or [])]
    problem = Problem(op, criteria, tuple(tensors))
    ids = tuple(tensor.tensor_id for tensor in tensors)
    if version < 2:
        meant, certain = infer_ids_by_position(op, ids)
        return Rule(value, problem.replace_ids(meant), engine_name, reader.faults, certain)
    if not reader.faults:
        reader.faults += [f"tensor {name_tensor(name)} is listed twice" for name, n in Counter(ids).items() if n > 1]
    return Rule(value, problem, engine_name, reader.faults)


class _Reader:
    def __init__(self) -> None:
        self.faults: list[str] = []

    def add_fault(self, place: str, value: object, wanted: str) -> None:
        if value is _ABSENT:
            self.faults.append(f"{place} is missing")
        else:
            self.faults.append(f"{place} is {shorten(json.dumps(value, ensure_ascii=False), 40)}, not {wanted}")

    def read_text(self, holder: dict[str, Any], key: str, place: str) -> str:
        if isinstance(value := holder.get(key, _ABSENT), str):
            return value
        self.add_fault(place, value, "a string")
        return ""

    def read_number(self, value: object, place: str) -> int:
        if (number := to_whole_number(value)) is None:
            self.add_fault(place, value, "a number")
            number = read_quoted_number(value)
        return number or 0

    def read_numbers(self, value: object, place: str) -> tuple[int, ...]:
        if not isinstance(value, list):
            self.add_fault(place, value, "a list")
            return ()
        return tuple(self.read_number(item, f"{place}[{n}]") for n, item in enumerate(value))

    def read_criteria(self, value: object) -> tuple[tuple[str, int], ...]:
        if not isinstance(value, dict):
            self.add_fault("criteria", value, "an object")
            return ()
        return tuple((key, self.read_number(value[key], f"criteria.{key}")) for key in sorted(value))

    def read_tensor(self, value: object, place: str, version: int) -> Tensor:
        if not isinstance(value, dict):
            self.add_fault(place, value, "an object")
            return Tensor("", ())
        needs_id = version >= 2 or "tensor_id" in value
        return Tensor(
            self.read_text(value, "tensor_id", f"{place}.tensor_id") if needs_id else "",
            self.read_numbers(value.get("dim", _ABSENT), f"{place}.dim"),
            self.read_numbers(value.get("stride", []), f"{place}.stride"),
        )
