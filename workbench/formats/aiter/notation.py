"""Shapes in AITER's log and in its untuned tables."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.notation import NOT_COUNTED, NOTHING, Notation, Record, cut_off
from workbench.core.sheet import header_key
from workbench.core.workload import UNKNOWN_GPU, Asked, Gpu
from workbench.formats.aiter import columns, question
from workbench.formats.aiter.families import FAMILIES, named_in, untuned_name

AITER = "AITER"
_PREFIXES = {"act_type": "ActivationType.", "q_type": "QuantType.", "gate_mode": "GateMode."}
_PREFIXES |= dict.fromkeys(("dtype", "outdtype", "q_dtype_a", "q_dtype_w"), "torch.")


class Shape(NamedTuple):
    """`family` is empty where the line does not tell it."""

    family: str
    key: Mapping[str, str]


class ShapeNotation(Notation):
    libraries, marker, whole = (AITER,), question.MARKER, r"!|\)\s*$"
    sign = r"^\s*(\d+ )?(?=\w+=)(.*\s)?(gfx|cu_num|family|token|q_dtype_w|outdtype)="

    def logged(self, text: str) -> Sequence[Asked]:
        if not question.is_whole(text):
            raise cut_off()
        key = question.parse(text, columns.KEYS)
        # Only a hit names the GPU, and it is the same problem as a miss.
        gfx, cus = (None, None) if "token" in key else (key.pop(name, None) for name in columns.GPU)
        return [asked_for(key, Gpu(gfx, int(cus) if cus else None))._replace(remark=NOT_COUNTED.format(AITER))]

    def typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Asked]:
        if isinstance(given, str):
            return self.in_pasted(given) or [asked_for(question.parse(given, columns.KEYS))]
        cells = {columns.name_of(heading): str(cell) for heading, cell in given.items() if cell is not None}
        family = cells.pop("family_", "") or named_in(PurePath(file).name.replace("untuned", "tuned"))
        return [asked_for({name: question.value_of(name, cell) for name, cell in cells.items()} | {"family": family})]

    def is_header(self, headings: Collection[str], file: str) -> bool:
        """In lower case, m, n and k are any library's."""
        keys = list(map(header_key, headings))
        is_own = {"M", "N", "K"} <= set(headings) or {"token", "cu_num", "q_dtype_w", "outdtype"} & set(keys)
        if "untuned" in PurePath(file).name and {"m", "token", "cu_num"} & set(keys):
            return True
        return bool(is_own and columns.is_untuned_header(keys) and ("dtype" not in keys or len(keys) > 5))

    def reads(self, heading: str) -> bool:
        return True

    def heading(self, asked: Asked) -> tuple[str, str]:
        shape = shape_of(asked)
        family = FAMILIES.get(shape.family)
        names = (family.spelling(name) if family else name for name in _in_order(shape))
        return ",".join(names), f"{untuned_name(shape.family) or 'untuned'}.csv"

    def line(self, asked: Asked) -> str:
        shape = shape_of(asked)
        return ",".join(_PREFIXES.get(name, "") + shape.key[name] for name in _in_order(shape))


def asked_for(given: Mapping[str, str], gpu: Gpu = UNKNOWN_GPU) -> Asked:
    key = {name: given[name] for name in columns.ordered(list(given)) if name != "family"}
    if not key or not all(re.fullmatch(r"\w[\w.]*|-\d+", word, re.ASCII) for word in (*key, *key.values())):
        raise WorkbenchError(f"A shape has only plain names and numbers, as in {question.EXAMPLE}.")
    is_off = {name for name in columns.OFF_BY_DEFAULT if key.get(name) in ("0", "False")}
    text, family = (
        " ".join(f"{name}={value}" for name, value in key.items() if name not in is_off),
        given.get("family", ""),
    )
    return Asked(AITER, text, Shape(family, key), detail=family and f"family={family}", gpu=gpu)


def shape_of(asked: Asked) -> Shape:
    assert isinstance(asked.subject, Shape)
    return asked.subject


def _in_order(shape: Shape) -> list[str]:
    order = (*columns.GPU, *(FAMILIES[shape.family].key if shape.family in FAMILIES else ()), *shape.key)
    return [name for name in dict.fromkeys(order) if name in shape.key]
