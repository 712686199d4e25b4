"""A problem, or a rule's pattern, and its text: `conv_fprop x=16x3x224x224/150528x1x672x3 w=64x3x7x7`.

The text is the identity of an entry: two are the same problem exactly when their texts are equal. So an
odd name is quoted, and a criterion that hipDNN does not have starts with `@`.
"""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.formats.hipdnn.operations import CRITERIA, ID_SUFFIX, OPERATIONS, UNKNOWN, find_criterion_value

WILDCARD = -1
EXAMPLE = "conv_fprop x=16x3x224x224/150528x1x672x3 w=64x3x7x7"

_PLAIN = re.compile(r"[A-Za-z0-9_]+")
_NAME = r'"(?:[^"\\]|\\.)*"|[^\s="]+'
_OP = re.compile(rf"\s*({_NAME})(?=\s|$)")
_FIELD = re.compile(rf"\s+(@?)({_NAME})=(\S*)")
_SLOTS = re.compile(r"(?:(?:\*|-?[0-9]{1,19})(?:x(?:\*|-?[0-9]{1,19}))*)?")


class Tensor(NamedTuple):
    tensor_id: str
    dim: tuple[int, ...]
    stride: tuple[int, ...] = ()

    @property
    def shape_text(self) -> str:
        return f"{spell_slots(self.dim)}/{spell_slots(self.stride)}" if self.stride else spell_slots(self.dim)


class Problem(NamedTuple):
    """An operation on tensors. `criteria` are sorted pairs, and `tensors` are in the order given."""

    op: str
    criteria: tuple[tuple[str, int], ...]
    tensors: tuple[Tensor, ...]

    @property
    def text(self) -> str:
        template, order = build_text_template(self.op, self.criteria, tuple(t.tensor_id for t in self.tensors))
        return template.format(*[self.tensors[position].shape_text for position in order])

    def __str__(self) -> str:
        return self.text

    @property
    def is_general(self) -> bool:
        """Whether, as a rule, this matches more than one problem."""
        return any(not t.stride or WILDCARD in t.dim or WILDCARD in t.stride for t in self.tensors)

    def order_tensors(self) -> "Problem":
        """Put the tensors in the order of the operation."""
        _, order = build_text_template(self.op, self.criteria, tuple(t.tensor_id for t in self.tensors))
        return Problem(self.op, self.criteria, tuple(self.tensors[position] for position in order))

    def replace_ids(self, ids: Sequence[str]) -> "Problem":
        tensors = (Tensor(name, t.dim, t.stride) for name, t in zip(ids, self.tensors, strict=True))
        return Problem(self.op, self.criteria, tuple(tensors))


def spell_slots(slots: Sequence[int]) -> str:
    if WILDCARD in slots:
        return "x".join(["*" if slot == WILDCARD else str(slot) for slot in slots])
    return "x".join(map(str, slots))


def _name_text(name: str) -> str:
    return name if _PLAIN.fullmatch(name) else json.dumps(name, ensure_ascii=False)


def name_tensor(tensor_id: str) -> str:
    short = tensor_id.removesuffix(ID_SUFFIX)
    usual = short != tensor_id and _PLAIN.fullmatch(short) and short not in CRITERIA and not short.endswith(ID_SUFFIX)
    return short if usual else json.dumps(tensor_id, ensure_ascii=False)


def spell_criterion(name: str, value: int) -> str:
    return f"{name}={CRITERIA[name].get(value, value)}" if name in CRITERIA else f"@{_name_text(name)}={value}"


@lru_cache(maxsize=4096)
def build_text_template(
    op: str, criteria: tuple[tuple[str, int], ...], ids: tuple[str, ...]
) -> tuple[str, tuple[int, ...]]:
    """Build a format string that takes the tensors' shapes, and the order in which it takes them."""
    operation = OPERATIONS.get(op, UNKNOWN)
    rank = {name: position for position, name in enumerate(operation.tensor_ids + operation.criteria)}
    order = sorted(range(len(ids)), key=lambda position: (rank.get(ids[position], len(rank)), ids[position]))
    ordered = sorted(criteria, key=lambda pair: (rank.get(pair[0], len(rank)), pair[0]))
    words = [_name_text(op), *(f"{name_tensor(ids[p])}=\0" for p in order), *(spell_criterion(*c) for c in ordered)]
    return " ".join(words).replace("{", "{{").replace("}", "}}").replace("\0", "{}"), tuple(order)


def parse_problem(text: str) -> Problem:
    """Read what `Problem.text` writes. An enum may be its name or its number."""
    if not (op := _OP.match(text)):
        raise _build_error(text, "it does not start with an op")
    criteria: dict[str, int] = {}
    tensors: list[Tensor] = []
    position, end = op.end(), len(text.rstrip())
    while position < end:
        if not (field := _FIELD.match(text, position)):
            raise _build_error(text, f"{text[position:].split()[0]!r} is not name=value")
        foreign, name, value = field.groups()
        if foreign or name in CRITERIA:
            number = _parse_criterion(name, value, text)
            if criteria.setdefault(_unquote(name, text), number) != number:
                raise _build_error(text, f"it gives {name} twice")
        else:
            whole = name[0] == '"' or name.endswith(ID_SUFFIX)
            dim, _, stride = value.replace("×", "x").partition("/")
            tensor_id = _unquote(name, text) if whole else name + ID_SUFFIX
            tensors.append(Tensor(tensor_id, _parse_slots(dim, text), _parse_slots(stride, text)))
        position = field.end()
    return Problem(_unquote(op[1], text), tuple(sorted(criteria.items())), tuple(tensors))


def _build_error(text: str, cause: str) -> WorkbenchError:
    return WorkbenchError(f"{text!r} is not a hipDNN problem: {cause}. Write it like this: {EXAMPLE}")


def _unquote(name: str, text: str) -> str:
    try:
        return str(json.loads(name)) if name[0] == '"' else name
    except ValueError:
        raise _build_error(text, f"{name} is badly quoted") from None


def _parse_slots(value: str, text: str) -> tuple[int, ...]:
    if not _SLOTS.fullmatch(value):
        raise _build_error(text, f"{value!r} is not numbers joined by x")
    return tuple(map(int, value.replace("*", "-1").split("x"))) if value else ()


def _parse_criterion(name: str, value: str, text: str) -> int:
    if re.fullmatch("-?[0-9]{1,19}", value):
        return int(value)
    if (number := find_criterion_value(name, value)) is None:
        raise _build_error(
            text, f"{name} is a number or one of {', '.join(CRITERIA.get(name, {}).values())}, not {value!r}"
        )
    return number
