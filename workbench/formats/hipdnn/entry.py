"""One entry, read as hipDNN reads it: with its leniencies, and naming what makes it drop the file."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import msgspec

from workbench.core.units import shorten
from workbench.formats.hipdnn.engines import signed
from workbench.formats.hipdnn.operations import ids_by_position
from workbench.formats.hipdnn.problem import WILDCARD, Problem, Tensor, tensor_name
from workbench.formats.hipdnn.text import dialect
from workbench.formats.hipdnn.text.layout import EntryText

_ABSENT: Any = type("Absent", (), {})()


@dataclass(frozen=True)
class Rule:
    """`problem` has its tensors in the file's order, and in version 1 the ids that their positions mean.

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


def whole_number(value: object) -> int | None:
    """A JSON number as hipDNN takes it for an integer: truncated, and wrapped to 64 bits."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return signed(int(value))


def quoted_number(value: object) -> int | None:
    """What a string in place of a number plainly means, though hipDNN rejects it."""
    if value == "*":
        return WILDCARD
    return int(value) if isinstance(value, str) and re.fullmatch("-?[0-9]{1,18}", value) else None


def items_of(value: object) -> list[Any] | None:
    """What hipDNN iterates over: a list, an object's values by key, or nothing for null."""
    if isinstance(value, dict):
        return [value[key] for key in sorted(value)]
    return [] if value is None else value if isinstance(value, list) else None


def rule_of(text: EntryText, version: int) -> Rule:
    try:
        value = dialect.loads(text)
    except msgspec.DecodeError:
        value = dialect.loads(dialect.see_through(bytes(text))[0])
    return read_rule(value, version)


def read_rule(value: Any, version: int) -> Rule:
    reader = _Reader()
    if not isinstance(value, dict):
        reader.fault("the entry", value, "an object")
        return Rule(value, Problem("", (), ()), "", reader.faults)
    op, engine_name = (reader.text(value, key, key) for key in ("op", "engine_name"))
    criteria = reader.criteria(value.get("criteria", {}))
    items = items_of(value.get("tensors", _ABSENT))
    if items is None:
        reader.fault("tensors", value.get("tensors", _ABSENT), "a list")
    tensors = [reader.tensor(item, f"tensors[{n}]", version) for n, item in enumerate(items or [])]
    problem = Problem(op, criteria, tuple(tensors))
    ids = tuple(tensor.tensor_id for tensor in tensors)
    if version < 2:
        meant, certain = ids_by_position(op, ids)
        return Rule(value, problem.with_ids(meant), engine_name, reader.faults, certain)
    if not reader.faults:
        reader.faults += [f"tensor {tensor_name(name)} is listed twice" for name, n in Counter(ids).items() if n > 1]
    return Rule(value, problem, engine_name, reader.faults)


class _Reader:
    def __init__(self) -> None:
        self.faults: list[str] = []

    def fault(self, place: str, value: object, wanted: str) -> None:
        if value is _ABSENT:
            self.faults.append(f"{place} is missing")
        else:
            self.faults.append(f"{place} is {shorten(json.dumps(value, ensure_ascii=False), 40)}, not {wanted}")

    def text(self, holder: dict[str, Any], key: str, place: str) -> str:
        if isinstance(value := holder.get(key, _ABSENT), str):
            return value
        self.fault(place, value, "a string")
        return ""

    def number(self, value: object, place: str) -> int:
        if (number := whole_number(value)) is None:
            self.fault(place, value, "a number")
            number = quoted_number(value)
        return number or 0

    def numbers(self, value: object, place: str) -> tuple[int, ...]:
        if not isinstance(value, list):
            self.fault(place, value, "a list")
            return ()
        return tuple(self.number(item, f"{place}[{n}]") for n, item in enumerate(value))

    def criteria(self, value: object) -> tuple[tuple[str, int], ...]:
        if not isinstance(value, dict):
            self.fault("criteria", value, "an object")
            return ()
        return tuple((key, self.number(value[key], f"criteria.{key}")) for key in sorted(value))

    def tensor(self, value: object, place: str, version: int) -> Tensor:
        if not isinstance(value, dict):
            self.fault(place, value, "an object")
            return Tensor("", ())
        needs_id = version >= 2 or "tensor_id" in value
        return Tensor(
            self.text(value, "tensor_id", f"{place}.tensor_id") if needs_id else "",
            self.numbers(value.get("dim", _ABSENT), f"{place}.dim"),
            self.numbers(value.get("stride", []), f"{place}.stride"),
        )
