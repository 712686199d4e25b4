"""Which row of an override file a GEMM meets."""

import re
from collections.abc import Sequence
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.units import count
from workbench.formats.tensile.log_syntax import fill_defaults, read_pasted_call
from workbench.formats.tensile.overrides.facts import list_key_facts, normalise_facts
from workbench.formats.tensile.overrides.model import OPS, Row
from workbench.formats.tensile.overrides.schema import LAYOUT
from workbench.formats.tensile.overrides.tables import find_rows_in_force
from workbench.model.answer import EXACT, MISS, UNCLEAR, Answer
from workbench.model.log_syntax import strip_colours
from workbench.problems.bench_command import read_command
from workbench.problems.datatypes import infer_compute_input, to_fnuz
from workbench.problems.gemm import (
    DIMENSIONS,
    Gemm,
    convert_to_fnuz,
    format_options,
    format_size,
    make_gemm,
    parse_keywords,
)
from workbench.problems.logged_gemm import Call

#: The parts of a key that play no part in a library's own choice, and so are no keywords of a GEMM.
_KEY_ONLY = re.compile(rf"(?<![^\s,])(?:--)?(op|c_type|{'|'.join(LAYOUT)})(?:\s*=\s*|\s+)([^\s,]+)")
_GOES_WITHOUT_SAYING = ("dtype_out", "compute_type", "strided_batched")
_TYPE_OF_D = re.compile(r"\b(?:d_type|out|dtype_out|output_type)\b")
#: What a bench command asks for by leaving an option out.
_NO_EPILOGUE = {"bias": 0, "activation": False, "scale_ab": "", "scale_cd": False}
_OP = re.compile(rf"(?<!\S)({'|'.join(OPS)})(?!\S)")
_TUNING_KEY = re.compile(r"m=\S+ n=\S+ batch=\S+ k=\S+ \S\S \w*/\w*/\w*/\w*( \w+=\S+)*")


def answer_text(rows: Sequence[Row], question: str) -> Answer:
    """Answer a problem from the table, TunableOp's parameters, or a GEMM with as much as is known."""
    question = strip_colours(question)
    if not re.match(r"\s*\w+TunableOp", question) and (call := read_pasted_call(question)):
        return answer_call(rows, call, is_logged=True)
    if by_key := _filter_by_key(rows, " ".join(question.split())):
        return _answer(*by_key)
    stated = _read_stated(question)
    found = _filter_by_facts(rows, dict(stated))
    if not found[0] and "-bench" in question:
        other = _filter_by_facts(rows, {name: to_fnuz(v) if isinstance(v, str) else v for name, v in stated.items()})
        found = other if other[0] else found
    return _answer(*found)


def answer_call(rows: Sequence[Row], call: Call, *, is_logged: bool) -> Answer:
    """Answer a call. A log tells all of a GEMM, where a list may leave a part open."""
    if call.signature and any(row.dialect == "tunableop" for row in rows):
        key = call.signature.replace(",", " ")
        return _answer([row for row in rows if row.meaning.problem == key], key, [])
    leading = call.strides if is_logged else dict(call.leading)
    stated = _list_gemm_facts(fill_defaults(call.gemm) if is_logged else call.gemm) | {
        n: str(v) for n, v in leading.items()
    }
    fitting, _, _ = _filter_by_facts(rows, normalise_facts(stated))
    # Only PyTorch says which encoding an 8-bit float has.
    if not fitting and is_logged and not call.signature and (other := convert_to_fnuz(call.gemm)) is not call.gemm:
        fitting, _, _ = _filter_by_facts(rows, normalise_facts(stated | _list_gemm_facts(fill_defaults(other))))
    return _answer(fitting, str(call), [])


def _answer(fitting: list[Row], problem: str, unkeyed: list[str]) -> Answer:
    outcome, reason, row = _describe_outcome(fitting)
    if unkeyed:
        reason += f" The key holds no {', '.join(unkeyed)}, so that plays no part."
    winner, row_id = (row.meaning.winner, row.id) if row else (None, None)
    return Answer(outcome, reason, problem, row_id, winner=winner, row_ids=tuple(one.id for one in fitting))


def _describe_outcome(fitting: Sequence[Row]) -> tuple[str, str, Row | None]:
    # hipBLASLt tries the rows with a schema first.
    used = sorted(find_rows_in_force(fitting).values(), key=lambda row: not row.is_versioned)
    if not used:
        cause = "Only an ignored row has that GEMM" if fitting else "No row has that GEMM"
        return MISS, f"{cause}, so the library makes its own choice. An override needs the exact size.", None
    first = used[0]
    if len({row.meaning.winner for row in used if row.is_versioned == first.is_versioned}) > 1:
        advice = f"Say more, or give a problem, such as {first.meaning.problem}."
        return UNCLEAR, f"{count(len(used), 'row')} with different winners fit. {advice}", None
    hidden = len(fitting) - len(used)
    rest = f" It hides {count(hidden, 'other row')}: {first.precedence}." if hidden else ""
    return EXACT, f"Solution {first.meaning.winner}, from {first.meaning.problem}.{rest}", first


def _filter_by_key(rows: Sequence[Row], question: str) -> tuple[list[Row], str, list[str]] | None:
    if " " not in question and question[2:3] == "_":
        return [row for row in rows if row.meaning.problem.endswith(f" {question}")], question, []
    if "TunableOp" in question:
        question = " ".join(question.replace(",", " ").split()[:2])
    elif not _TUNING_KEY.fullmatch(question):
        return None
    exact = [row for row in rows if row.meaning.problem == question]
    words = set(question.split())
    return exact or [row for row in rows if words <= set(row.meaning.problem.split())], question, []


def _filter_by_facts(rows: Sequence[Row], stated: dict[str, Any]) -> tuple[list[Row], str, list[str]]:
    """Filter the rows. Only what the question states narrows the rows, and only where a row's key holds it."""
    size = tuple(stated.pop(name) for name in DIMENSIONS)
    fitting, keyed = [], set[str]()
    for row in rows:
        if (row.meaning.m, row.meaning.n, row.meaning.batch, row.meaning.k) == size:
            facts, wanted = list_key_facts(row), _add_implied(stated, row)
            if all(_agrees(facts[name], value) for name, value in wanted.items() if name in facts):
                fitting.append(row)
                keyed |= facts.keys()
    unkeyed = [name for name, value in stated.items() if value and name not in (*keyed, *_GOES_WITHOUT_SAYING)]
    return fitting, f"{format_size(size)} {_format_facts(stated)}".strip(), unkeyed if fitting else []


def _read_stated(question: str) -> dict[str, Any]:
    question = _OP.sub(r"op=\1", question)
    own = dict(_KEY_ONLY.findall(question))
    rest = _KEY_ONLY.sub("", question)
    if "c_type" in own and not _TYPE_OF_D.search(rest):
        rest += f" {'--' if read_command(rest) else ''}c_type={own.pop('c_type')}"
    keywords = (_NO_EPILOGUE if read_command(rest) else {}) | parse_keywords(rest)
    stated = _list_gemm_facts(make_gemm(keywords))
    for name, value in own.items():
        if name == "c_type":
            stated[name] = make_gemm(keywords | {"dtype_out": value}).dtype_out
        elif name == "op":
            stated[name] = next((op for op in OPS if op.lower() == value.lower()), None)
            if stated[name] is None:
                raise WorkbenchError(f"op cannot be {value!r}: it should be one of {', '.join(OPS)}.")
        elif not re.fullmatch("[0-9]{1,18}", value):
            raise WorkbenchError(f"{name} cannot be {value!r}: it should be a whole number.")
        else:
            stated[name] = str(int(value))
    if "arch" in stated:
        stated["arch"] = stated["arch"].partition(":")[0].lower()
    return normalise_facts(stated)


def _list_gemm_facts(gemm: Gemm) -> dict[str, Any]:
    stated = gemm.model_dump(include={*gemm.model_fields_set, *DIMENSIONS}, exclude_none=True)
    if gemm.compute_input == infer_compute_input(gemm.dtype, gemm.dtype_b or gemm.dtype):
        stated["compute_input"] = None
    return stated


def _add_implied(stated: dict[str, Any], row: Row) -> dict[str, Any]:
    """Add what follows: `out` is the type of C too, and whatever tells reduced precision also tells its absence."""
    implied: dict[str, Any] = {"c_type": stated["dtype_out"]} if "dtype_out" in stated else {}
    if "compute_type" in stated or (row.dialect == "tunableop" and "dtype" in stated):
        implied["xf32"] = False
    if "compute_type" in stated:
        implied["compute_input"] = None
    return implied | stated


def _agrees(fact: object, wanted: object) -> bool:
    """Tell whether a fact is as wanted. True stands for any activation."""
    if isinstance(fact, str) and isinstance(wanted, str):
        return fact.lower() == wanted.lower()
    return bool(fact) == bool(wanted) if isinstance(fact, bool) or isinstance(wanted, bool) else fact == wanted


def _format_facts(stated: dict[str, Any]) -> str:
    halves = {"trans_a", "trans_b"} & stated.keys()
    lone = {name: stated[name] for name in halves if len(halves) == 1}
    rest = {name: value for name, value in stated.items() if value and name not in lone}
    off = {name: 0 for name in ("bias", "strided_batched") if not stated.get(name, True)}
    rest.pop("strided_batched", None)
    return " ".join([*(f"{name}={value}" for name, value in lone.items()), format_options(rest | off)]).strip()
