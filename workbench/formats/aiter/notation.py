"""Shapes in AITER's log and in its untuned tables."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.gpus import UNKNOWN_GPU, Gpu
from workbench.core.notation import NOT_COUNTED, NOTHING, Notation, Record, uncoloured
from workbench.core.sheet import header_key
from workbench.core.workload import Asked
from workbench.formats.aiter import columns, log_line, question
from workbench.formats.aiter.families import FAMILIES, Family, family_of, named_in, untuned_name
from workbench.formats.aiter.padding import attempts, rounded
from workbench.formats.aiter.spelling import cell_for, example_of

AITER = "AITER"
_RESULTS = set(columns.KNOWN) - set(columns.KEYS)


class Shape(NamedTuple):
    """`family` is empty where the line does not tell it. A line of the log then narrows it to those in `among`.

    `implied` has what the question left out and the table leaves no doubt about, which the tuner needs too.
    """

    family: str
    key: Mapping[str, str]
    among: tuple[str, ...] = ()
    implied: Mapping[str, str] = NOTHING


class ShapeNotation(Notation):
    libraries, marker, whole = (AITER,), log_line.MARKER, log_line.WHOLE
    sign = r"^\s*(\d+ )?(?=\w+=)(.*\s)?(gfx|cu_num|family|token|q_dtype_w|outdtype)=|\d[x×]\d.* gfx\w+/\d"
    list_line = r"(?:(?P<leading>[0-9]+) (?![x×*] ))?(?P<problem>.*?)(?: calls=(?P<calls>[0-9]+))?"

    def logged(self, text: str) -> Sequence[Asked]:
        if not (line := log_line.read_line(text)):
            return ()
        gfx, cus = map(line.key.get, columns.GPU)
        # Of a GEMM's lines only a hit names the GPU, and it is the same problem as a miss.
        key = {name: value for name, value in line.key.items() if "token" in line.key or name not in columns.GPU}
        among = line.families if line.families[1:] else ()
        asked = asked_for(key | {"family": "" if among else line.families[0]}, Gpu(gfx, int(cus or 0) or None), among)
        calls, remark = 0 if line.is_repeat else 1, NOT_COUNTED.format(AITER)
        return [asked._replace(calls=calls, remark=remark, unclear=line.unclear, logged_miss=line.is_miss)]

    def typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Asked]:
        if isinstance(given, str):
            return self.in_pasted(given) or [asked_for(question.parse(uncoloured(given), columns.KEYS))]
        cells = {columns.name_of(heading): str(cell) for heading, cell in given.items() if cell is not None}
        family = cells.pop("family_", "") or named_in(PurePath(file).name.replace("untuned", "tuned"))
        return [asked_for({name: question.value_of(name, cell) for name, cell in (cells | {"family": family}).items()})]

    def is_header(self, headings: Collection[str], file: str) -> bool:
        """In lower case, m, n and k are any library's."""
        keys = list(map(header_key, headings))
        is_own = {"M", "N", "K"} <= set(headings) or {"token", "cu_num", "q_dtype_w", "outdtype"} & set(keys)
        if "untuned" in PurePath(file).name and {"m", "token", "cu_num"} & set(keys):
            return True
        return columns.is_tuned_header(keys) or bool(
            is_own and columns.is_untuned_header(keys) and ("dtype" not in keys or len(keys) > 5)
        )

    def reads(self, heading: str) -> bool:
        """Of a tuned table, only the key says which shapes it is about."""
        return columns.name_of(heading) not in _RESULTS

    def heading(self, asked: Asked) -> tuple[str, str]:
        shape = shape_of(asked)
        names = map(_rules_of(shape).spelling, _tuner_row(shape))
        return ",".join(names), f"{untuned_name(shape.family) or 'untuned'}.csv"

    def line(self, asked: Asked) -> str:
        return ",".join(_tuner_row(shape_of(asked)).values())

    def padded(self, asked: Asked) -> Asked:
        """A number of tokens is left alone, since `line` always rounds it."""
        shape = shape_of(asked)
        if (family := _rules_of(shape)).tries != "padded" or not {"M", "N"} <= shape.key.keys():
            return asked
        key = {**shape.key, "M": str(attempts(family, int(shape.key["M"]), int(shape.key["N"]))["fine"])}
        return asked._replace(problem=asked_for(key).problem, subject=shape._replace(key=key))


def asked_for(given: Mapping[str, str], gpu: Gpu = UNKNOWN_GPU, among: tuple[str, ...] = ()) -> Asked:
    key = {name: given[name] for name in columns.ordered(list(given)) if name != "family"}
    if not key or not all(re.fullmatch(r"\w[\w.]*|-\d+", word, re.ASCII) for word in (*key, *key.values())):
        raise WorkbenchError(f"A shape has only plain names and numbers, as in {question.EXAMPLE}.")
    is_off = {name for name in columns.OFF_BY_DEFAULT if key.get(name) in ("0", "False")}
    text = " ".join(f"{name}={value}" for name, value in key.items() if name not in is_off)
    family = given.get("family", "")
    detail = f"family={family or '|'.join(among)}" if family or among else ""
    return Asked(AITER, text, Shape(family, key, among), detail=detail, gpu=gpu)


def shape_of(asked: Asked) -> Shape:
    assert isinstance(asked.subject, Shape)
    return asked.subject


def _rules_of(shape: Shape) -> Family:
    return FAMILIES.get(shape.family) or family_of("", [*shape.key, *shape.implied], ())


def _tuner_row(shape: Shape) -> dict[str, str]:
    """A tuner reads every column of the key, and stores the row under the very size that it is given."""
    family = _rules_of(shape)
    key = {name: columns.OFF[name] for name in family.key if name in columns.OFF} | {**shape.implied, **shape.key}
    if lacking := [name for name in family.key if name not in key]:
        raise WorkbenchError(f"The tuner needs its {' and '.join(lacking)} too.")
    if "token" in key and (family.tries == "rounded" or family.takes_quickest):
        key["token"] = str(rounded(int(key["token"])))
    if "token" in key and key.get("q_dtype_w") == "uint32":
        # These are packed 4-bit weights, which AITER itself hands to its tuner under that name.
        key["q_dtype_w"] = "int4"
    row = {}
    for name in filter(key.__contains__, dict.fromkeys((*columns.GPU, *family.key, *key))):
        if (cell := cell_for(name, key[name])) is None:
            raise WorkbenchError(f"AITER knows no {name}={key[name]}. Write it like {example_of(name)}.")
        row[name] = cell
    return row
