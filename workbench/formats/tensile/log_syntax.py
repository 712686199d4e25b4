"""GEMMs in logs and lists, and as commands to tune them."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.gpus import Gpu
from workbench.core.sheet import normalise_heading
from workbench.formats.tensile import bench_log
from workbench.formats.tensile.bench_log import HIPBLASLT, ROCBLAS, UNCLEAR_TEXT, read_line
from workbench.formats.tensile.matching import RULES
from workbench.model.log_syntax import NOT_COUNTED, NOTHING, LogSyntax, Record, strip_colours
from workbench.model.query import LISTED, PYTORCH, Query
from workbench.problems.bench_command import write_command
from workbench.problems.datatypes import infer_compute_type
from workbench.problems.gemm import LEADING, Gemm, is_keyword, make_gemm, normalise_keywords, parse_keywords
from workbench.problems.logged_gemm import Call, make_call, make_unclear_call

_LEADING = re.compile(rf"(?<!\S)(?:--)?({'|'.join(LEADING)})[ =]+([0-9]{{1,18}})")
_NO_FEATURES = Gemm(m=1, n=1, k=1).model_dump(exclude_none=True, exclude={*"mnk"})


class GemmSyntax(LogSyntax):
    libraries, marker, whole = (HIPBLASLT, ROCBLAS, PYTORCH, LISTED), bench_log.MARKER, bench_log.WHOLE
    sign = (
        r"^\s*(\d+ )?\[?\d+([x×, ]+\d+){2}(?![.:\d])|(?i:^(?=.*\bm ?= ?\d)(?=.*\bk ?= ?\d)\s*(\d+ )?\w+ ?=)"
        r"|^\(unclear: "
    )
    # Bare numbers are a size, so a count leads only what is none.
    list_line = r"(?:(?P<leading>[0-9]+) (?=\S*-bench |\w+=|\d+[x×]))?(?P<problem>.*?)(?: calls=(?P<calls>[0-9]+))?"

    def read_logged(self, text: str) -> Sequence[Query]:
        library, found, calls = read_line(text)
        remark = NOT_COUNTED.format(PYTORCH) if library == PYTORCH else ""
        return [build_query(library, call, calls, remark) for call in found]

    def read_typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Query]:
        if isinstance(given, str) and "-bench" not in given and (found := self.read_pasted(given)):
            return found
        if isinstance(given, str) and (unclear := UNCLEAR_TEXT.fullmatch(given.strip())):
            return [
                build_query(LISTED, make_unclear_call(unclear[0], f"The workbench cannot answer for {unclear[1]}."))
            ]
        if isinstance(given, str):
            with suppress(WorkbenchError):
                found = self.read_pasted(given)
                # A group or a doubt is refused in a question, and counted in a list.
                if found[1:] or any(one.unclear for one in found):
                    return found
            keywords, leading = _parse_typed(given), {name: int(n) for name, n in _LEADING.findall(given)}
        else:
            keywords, leading = (
                normalise_keywords((normalise_heading(name), value) for name, value in given.items()),
                {},
            )
        call = make_call(make_gemm(normalise_keywords(shared.items()) | keywords), leading)
        return [build_query(LISTED, call)]

    def is_header(self, headings: Collection[str], file: str) -> bool:
        return {*"mnk"} <= set(map(normalise_heading, headings))

    def reads_column(self, heading: str) -> bool:
        return is_keyword(normalise_heading(heading))

    def write_line(self, asked: Query) -> str:
        call = get_call(asked)
        if call.signature:
            return call.signature
        if call.unclear:
            raise WorkbenchError("it is unclear, so take its line from the log.")
        command = write_command("rocblas" if asked.library == ROCBLAS else "hipblaslt", dict(call.gemm), call.strides)
        on_any_gpu = call.gemm.model_copy(update=dict.fromkeys(("arch", "cu_count", "chip_id")))
        wanted = make_call(make_gemm(dict(on_any_gpu) | _drop_bias_source(call.gemm)), dict(call.leading))
        if [str(read) for read in read_line(command)[1]] != [str(wanted)]:
            raise WorkbenchError("no bench command asks for just this.")
        return command


GEMMS = GemmSyntax()


def build_query(library: str, call: Call, calls: int = 1, remark: str = "") -> Query:
    gpu = Gpu(call.gemm.arch and call.gemm.arch.partition(":")[0].lower(), call.gemm.cu_count)
    return Query(
        library, str(call), call, calls, call.signature, remark=remark, gpu=gpu, unclear=call.unclear, group=call.kind
    )


def _parse_typed(text: str) -> dict[str, Any]:
    # The `problem` of a built library's entry also names its table, which the library picks by itself.
    return parse_keywords(re.sub(rf"\b({'|'.join(RULES)})(?= m=)", "", text))


def _drop_bias_source(gemm: Gemm) -> dict[str, None]:
    return {"bias_source": None} if gemm.bias_source == "D" else {}


def get_call(asked: Query) -> Call:
    assert isinstance(asked.subject, Call)
    return asked.subject


def accept_gemms(asked: Sequence[Query]) -> list[Query | None]:
    """Keep the queries that are GEMMs. A CSV of just M, N and K is AITER's form of list, but may be anyone's."""
    return [one if isinstance(one.subject, Call) else _read_plain_sizes(one) for one in asked]


def _read_plain_sizes(asked: Query) -> Query | None:
    is_plain = not asked.detail and re.fullmatch(r"(B=\d+ )?M=[1-9]\d* N=[1-9]\d* K=[1-9]\d*", asked.problem)
    return GEMMS.read_typed(asked.problem)[0] if is_plain else None


def fill_defaults(gemm: Gemm) -> Gemm:
    """State what a GEMM leaves unsaid as a library takes it, so that no file fills that in."""
    types = {"dtype_b": gemm.dtype, "dtype_out": gemm.dtype, "compute_type": infer_compute_type(gemm.dtype)}
    return gemm.model_copy(update=_NO_FEATURES | types | gemm.model_dump(exclude_none=True))


def read_pasted_call(text: str) -> Call | None:
    """Read a line of a log that is no command. A command is read with what was typed beside it."""
    found = () if "-bench" in text else GEMMS.read_pasted(text)
    if found[1:]:
        raise WorkbenchError("Ask about each GEMM of a group by itself.")
    if found and found[0].unclear:
        raise WorkbenchError(found[0].unclear)
    return get_call(found[0]) if found else None


def parse_question(text: str) -> dict[str, Any]:
    """Give the keywords of a question, which may be any line that a library logs."""
    call = read_pasted_call(text)
    return fill_defaults(call.gemm).model_dump(exclude_none=True) if call else _parse_typed(strip_colours(text))


def place_on_gpu(query: Query, gpu: Gpu) -> Gemm:
    """Give a query's GEMM, on this GPU unless it names its own."""
    gemm = get_call(query).gemm
    named = {name: value for name, value in gpu._asdict().items() if value and getattr(gemm, name) is None}
    return gemm.model_copy(update=named) if named else gemm
