"""GEMMs in logs and lists, and as commands to tune them."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.gpus import Gpu
from workbench.core.notation import NOT_COUNTED, NOTHING, Notation, Record, uncoloured
from workbench.core.sheet import header_key
from workbench.core.workload import Asked
from workbench.formats.tensile import bench_log
from workbench.formats.tensile.bench_log import HIPBLASLT, PYTORCH, ROCBLAS, UNCLEAR_TEXT, read_line
from workbench.problems.bench_command import write_command
from workbench.problems.datatypes import usual_compute_type
from workbench.problems.gemm import LEADING, Gemm, by_field, is_keyword, make_gemm, parse_keywords
from workbench.problems.logged_gemm import LISTED, Call, call_of, unclear_call

_LEADING = re.compile(rf"(?<!\S)(?:--)?({'|'.join(LEADING)})[ =]+([0-9]{{1,18}})")
_NO_FEATURES = Gemm(m=1, n=1, k=1).model_dump(exclude_none=True, exclude={*"mnk"})


class GemmNotation(Notation):
    libraries, marker, whole = (HIPBLASLT, ROCBLAS, PYTORCH, LISTED), bench_log.MARKER, bench_log.WHOLE
    sign = (
        r"^\s*(\d+ )?\[?\d+([x×, ]+\d+){2}(?![.:\d])|(?i:^(?=.*\bm ?= ?\d)(?=.*\bk ?= ?\d)\s*(\d+ )?\w+ ?=)"
        r"|^\(unclear: "
    )
    # Bare numbers are a size, so a count leads only what is none.
    list_line = r"(?:(?P<leading>[0-9]+) (?=\S*-bench |\w+=|\d+[x×]))?(?P<problem>.*?)(?: calls=(?P<calls>[0-9]+))?"

    def logged(self, text: str) -> Sequence[Asked]:
        library, found, calls = read_line(text)
        remark = NOT_COUNTED.format(PYTORCH) if library == PYTORCH else ""
        return [_asked(library, call, calls, remark) for call in found]

    def typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Asked]:
        if isinstance(given, str) and "-bench" not in given and (found := self.in_pasted(given)):
            return found
        if isinstance(given, str) and (unclear := UNCLEAR_TEXT.fullmatch(given.strip())):
            return [_asked(LISTED, unclear_call(unclear[0], f"The workbench cannot answer for {unclear[1]}."))]
        if isinstance(given, str):
            with suppress(WorkbenchError):
                found = self.in_pasted(given)
                # A group or a doubt is refused in a question, and counted in a list.
                if found[1:] or any(one.unclear for one in found):
                    return found
            keywords, leading = parse_keywords(given), {name: int(n) for name, n in _LEADING.findall(given)}
        else:
            keywords, leading = by_field((header_key(name), value) for name, value in given.items()), {}
        call = call_of(make_gemm(by_field(shared.items()) | keywords), leading)
        return [_asked(LISTED, call)]

    def is_header(self, headings: Collection[str], file: str) -> bool:
        return {*"mnk"} <= set(map(header_key, headings))

    def reads(self, heading: str) -> bool:
        return is_keyword(header_key(heading))

    def line(self, asked: Asked) -> str:
        call = call_in(asked)
        if call.signature:
            return call.signature
        if call.unclear:
            raise WorkbenchError("it is unclear, so take its line from the log.")
        command = write_command("rocblas" if asked.library == ROCBLAS else "hipblaslt", dict(call.gemm), call.strides)
        on_any_gpu = call.gemm.model_copy(update=dict.fromkeys(("arch", "cu_count", "chip_id")))
        wanted = call_of(make_gemm(dict(on_any_gpu) | _without_source(call.gemm)), dict(call.leading))
        if [str(read) for read in read_line(command)[1]] != [str(wanted)]:
            raise WorkbenchError("no bench command asks for just this.")
        return command


GEMMS = GemmNotation()


def _asked(library: str, call: Call, calls: int = 1, remark: str = "") -> Asked:
    gpu = Gpu(call.gemm.arch and call.gemm.arch.partition(":")[0].lower(), call.gemm.cu_count)
    return Asked(library, str(call), call, calls, call.signature, remark=remark, gpu=gpu, unclear=call.unclear)


def _without_source(gemm: Gemm) -> dict[str, None]:
    return {"bias_source": None} if gemm.bias_source == "D" else {}


def call_in(asked: Asked) -> Call:
    assert isinstance(asked.subject, Call)
    return asked.subject


def gemms_among(asked: Sequence[Asked]) -> list[Asked | None]:
    """A CSV of just M, N and K is AITER's form of list, but may be anyone's."""
    return [one if isinstance(one.subject, Call) else _of_sizes(one) for one in asked]


def _of_sizes(asked: Asked) -> Asked | None:
    is_plain = not asked.detail and re.fullmatch(r"(B=\d+ )?M=[1-9]\d* N=[1-9]\d* K=[1-9]\d*", asked.problem)
    return GEMMS.typed(asked.problem)[0] if is_plain else None


def stated_in_full(gemm: Gemm) -> Gemm:
    """With what it leaves unsaid as a library takes it, so that no file fills that in."""
    types = {"dtype_b": gemm.dtype, "dtype_out": gemm.dtype, "compute_type": usual_compute_type(gemm.dtype)}
    return gemm.model_copy(update=_NO_FEATURES | types | gemm.model_dump(exclude_none=True))


def pasted_call(text: str) -> Call | None:
    """Of a line of a log that is no command, since a command is read with what was typed beside it."""
    found = () if "-bench" in text else GEMMS.in_pasted(text)
    if found[1:]:
        raise WorkbenchError("Ask about each GEMM of a group by itself.")
    if found and found[0].unclear:
        raise WorkbenchError(found[0].unclear)
    return call_in(found[0]) if found else None


def asked_in(text: str) -> dict[str, Any]:
    """The keywords of a question, which may be any line that a library logs."""
    call = pasted_call(text)
    return stated_in_full(call.gemm).model_dump(exclude_none=True) if call else parse_keywords(uncoloured(text))
