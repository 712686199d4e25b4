"""Shapes in AITER's log and in its untuned tables."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.gpus import UNKNOWN_GPU, Gpu
from workbench.core.sheet import normalise_heading
from workbench.formats.aiter import columns, log_line, question
from workbench.formats.aiter.families import FAMILIES, Family, find_family, find_family_name, name_untuned
from workbench.formats.aiter.padding import list_attempts, round_tokens
from workbench.formats.aiter.spelling import give_example, spell_cell
from workbench.model.log_syntax import NOT_COUNTED, NOTHING, LogSyntax, Record, strip_colours
from workbench.model.query import Query

AITER = "AITER"
_RESULTS = set(columns.KNOWN) - set(columns.KEYS)


class Shape(NamedTuple):
    """A shape to look up. Where the line does not tell its `family`, a line of the log narrows it to those in `among`.

    `implied` has what the question left out and the table leaves no doubt about, which the tuner needs too.
    """

    family: str
    key: Mapping[str, str]
    among: tuple[str, ...] = ()
    implied: Mapping[str, str] = NOTHING


class ShapeSyntax(LogSyntax):
    libraries, marker, whole = (AITER,), log_line.MARKER, log_line.WHOLE
    sign = r"^\s*(\d+ )?(?=\w+=)(.*\s)?(gfx|cu_num|family|token|q_dtype_w|outdtype)=|\d[x×]\d.* gfx\w+/\d"
    list_line = r"(?:(?P<leading>[0-9]+) (?![x×*] ))?(?P<problem>.*?)(?: calls=(?P<calls>[0-9]+))?"

    def read_logged(self, text: str) -> Sequence[Query]:
        if not (line := log_line.read_line(text)):
            return ()
        gfx, cus = map(line.key.get, columns.GPU)
        # Of a GEMM's lines only a hit names the GPU, and it is the same problem as a miss.
        key = {name: value for name, value in line.key.items() if "token" in line.key or name not in columns.GPU}
        among = line.families if line.families[1:] else ()
        query = build_query(key | {"family": "" if among else line.families[0]}, Gpu(gfx, int(cus or 0) or None), among)
        calls, remark = 0 if line.is_repeat else 1, NOT_COUNTED.format(AITER)
        return [query._replace(calls=calls, remark=remark, unclear=line.unclear, logged_miss=line.is_miss)]

    def read_typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Query]:
        if isinstance(given, str):
            return self.read_pasted(given) or [build_query(question.parse_question(strip_colours(given), columns.KEYS))]
        cells = {columns.name_column(heading): str(cell) for heading, cell in given.items() if cell is not None}
        family = cells.pop("family_", "") or find_family_name(PurePath(file).name.replace("untuned", "tuned"))
        return [
            build_query({name: question.parse_value(name, cell) for name, cell in (cells | {"family": family}).items()})
        ]

    def is_header(self, headings: Collection[str], file: str) -> bool:
        """Tell whether a CSV lists AITER's shapes. In lower case, m, n and k could be any library's."""
        keys = list(map(normalise_heading, headings))
        is_own = {"M", "N", "K"} <= set(headings) or {"token", "cu_num", "q_dtype_w", "outdtype"} & set(keys)
        if "untuned" in PurePath(file).name and {"m", "token", "cu_num"} & set(keys):
            return True
        return columns.is_tuned_header(keys) or bool(
            is_own and columns.is_untuned_header(keys) and ("dtype" not in keys or len(keys) > 5)
        )

    def reads_column(self, heading: str) -> bool:
        """Tell whether a column is read. In a tuned table, only the key says which shapes it is about."""
        return columns.name_column(heading) not in _RESULTS

    def write_header(self, query: Query) -> tuple[str, str]:
        shape = get_shape(query)
        names = map(_find_family_rules(shape).spell_column, _build_tuner_row(shape))
        return ",".join(names), f"{name_untuned(shape.family) or 'untuned'}.csv"

    def write_line(self, query: Query) -> str:
        return ",".join(_build_tuner_row(get_shape(query)).values())

    def pad(self, query: Query) -> Query:
        """Pad M as AITER does. A number of tokens is left alone, since it is always rounded when it is written."""
        shape = get_shape(query)
        if (family := _find_family_rules(shape)).tries != "padded" or not {"M", "N"} <= shape.key.keys():
            return query
        key = {**shape.key, "M": str(list_attempts(family, int(shape.key["M"]), int(shape.key["N"]))["fine"])}
        return query._replace(problem=build_query(key).problem, subject=shape._replace(key=key))


def build_query(given: Mapping[str, str], gpu: Gpu = UNKNOWN_GPU, among: tuple[str, ...] = ()) -> Query:
    key = {name: given[name] for name in columns.order_key(list(given)) if name != "family"}
    if not key or not all(re.fullmatch(r"\w[\w.]*|-\d+", word, re.ASCII) for word in (*key, *key.values())):
        raise WorkbenchError(f"A shape has only plain names and numbers, as in {question.EXAMPLE}.")
    is_off = {name for name in columns.OFF_BY_DEFAULT if key.get(name) in ("0", "False")}
    text = " ".join(f"{name}={value}" for name, value in key.items() if name not in is_off)
    family = given.get("family", "")
    detail = f"family={family or '|'.join(among)}" if family or among else ""
    return Query(AITER, text, Shape(family, key, among), detail=detail, gpu=gpu)


def get_shape(query: Query) -> Shape:
    assert isinstance(query.subject, Shape)
    return query.subject


def _find_family_rules(shape: Shape) -> Family:
    return FAMILIES.get(shape.family) or find_family("", [*shape.key, *shape.implied], ())


def _build_tuner_row(shape: Shape) -> dict[str, str]:
    """Give the cells for the tuner.

    A tuner reads every column of the key, and stores the row under the very size that it is given.
    """
    family = _find_family_rules(shape)
    key = {name: columns.OFF[name] for name in family.key if name in columns.OFF} | {**shape.implied, **shape.key}
    if lacking := [name for name in family.key if name not in key]:
        raise WorkbenchError(f"The tuner needs its {' and '.join(lacking)} too.")
    if "token" in key and (family.tries == "rounded" or family.takes_quickest):
        key["token"] = str(round_tokens(int(key["token"])))
    if "token" in key and key.get("q_dtype_w") == "uint32":
        # These are packed 4-bit weights, which AITER itself hands to its tuner under that name.
        key["q_dtype_w"] = "int4"
    row = {}
    for name in filter(key.__contains__, dict.fromkeys((*columns.GPU, *family.key, *key))):
        if (cell := spell_cell(name, key[name])) is None:
            raise WorkbenchError(f"AITER knows no {name}={key[name]}. Write it like {give_example(name)}.")
        row[name] = cell
    return row
