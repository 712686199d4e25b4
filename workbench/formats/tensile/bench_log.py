"""The lines that hipBLASLt, rocBLAS and PyTorch log for a GEMM."""

import re
from collections.abc import Iterator
from functools import lru_cache

from workbench.core.errors import WorkbenchError
from workbench.core.notation import cut_off
from workbench.formats.tensile.overrides.facts import key_facts
from workbench.formats.tensile.overrides.model import Row
from workbench.problems.gemm import LARGEST, LEADING, Gemm, is_keyword, make_gemm, parse_keywords
from workbench.problems.logged_gemm import Call, call_of

HIPBLASLT, ROCBLAS, PYTORCH = "hipBLASLt", "rocBLAS", "PyTorch"
MARKER = (
    r"(?:hipblaslt|rocblas)-bench(?:\.exe)?\s+-|\{[^{}]*function[\"']?:\s*[\"']?(?:matmul|rocblas_)"
    r"|(?:Gemm|GemmAndBias|GemmStridedBatched|ScaledGemm)TunableOp_\w+[\"']?\s*[,;\t]"
)
_ACTIVATIONS = "none|relu|gelu|swish|silu|clamp|sigmoid|dgelu|drelu"
#: Each ends with what its library logs last. A command that was typed has neither `--api_method` nor `--alpha`.
WHOLE = (
    r"^\{.*\}|TunableOp.*_ld_\d+_\d+_\d+(?:$|[,;\t\"]|_rw_\d_bias_(?:None|Half|Float|BFloat16))"
    rf"|--activation_type (?:{_ACTIVATIONS})\b|^hipblaslt(?!.*--algo_m).*--compute_type \w+_r\b"
    r"|^rocblas.*(?:--flags \d|-f gemm -.*--ldc \d|-f \w+batched .*--batch_count \d)|^\S+-bench(?!.*--a(?:pi_|lpha))"
)

_PER_CALL = re.compile(r" --?(m|n|k|ld[a-e]|stride_[a-e]|solution_index|alpha|beta)[ =]+(-?\d[\w.+-]*(?: +\d+(?!\S))*)")
_ROUTINE = re.compile(r"\s(?:-f|--function)[ =]+(\w+)")
_A_GEMM = re.compile(r"(?:rocblas_)?([hsdcz]?)(gemm(?!t)\w*?)(?:_64)?")
_PAIR = re.compile(r"""\s*["']?(\w+)["']?\s*:\s*["']?([^"']*?)["']?\s*""")
_SIGNATURE = re.compile(r"""(\w+_([NTC]{2}))["']?\s*[,;\t]\s*["']?(\w+)["']?\s*(?:[,;\t].*)?""", re.ASCII)
_PARAMETERS = re.compile(r"[ntc]{2}(_\d+){3}(_B_\d+)?(_ld(_\d+){3})?(_rw_[01])?(_bias_\w+)?")
_FLAGS = {"none": "0", "use_cu_efficiency": "2", "check_solution_index": "8", "stochastic_rounding": "32"}
_WHAT_RAN = ("kernel_name", "solution_name")


def read_line(text: str) -> tuple[str, list[Call], int]:
    """The library, its GEMMs, and how often they were called. There are none for another routine."""
    if text.startswith("{"):
        command, calls = _profile_as_command(text)
    elif text.startswith(("hipblaslt", "rocblas")):
        command, calls = " ".join(text.split()), 1
    else:
        return PYTORCH, [_of_signature(text)], 1
    if command.startswith("hipblaslt"):
        return HIPBLASLT, list(_of_command(command)), calls
    routine = _ROUTINE.search(command)
    return ROCBLAS, list(_of_command(command)) if not routine or _A_GEMM.fullmatch(routine[1]) else [], calls


def _of_command(command: str) -> Iterator[Call]:
    """A grouped GEMM has several."""
    values: dict[str, list[str]] = {}
    for name, numbers in _PER_CALL.findall(command):
        values.setdefault(name, []).extend(numbers.split())
    if "--api_method" in command and "_type " not in command:
        raise cut_off()
    rest = _PER_CALL.sub("", command)
    if "--size" in rest:
        gemm = make_gemm(parse_keywords(command))
        yield call_of(gemm, {name: _extent(name, values[name][0]) for name in LEADING if name in values})
        return
    members = {len(values.get(name, ())) for name in "mnk"}
    if 0 in members:
        raise WorkbenchError("It lacks one of -m, -n and -k, so it may be cut off.")
    if re.search(r"--batch_count[ =]0\b", rest):
        return
    template, kind = _problem_type(rest)
    if len(members) > 1 or (members != {1} and not template.grouped):
        raise WorkbenchError("It gives a size twice. Two lines may have run together.")
    for member in range(len(values["m"])):
        own = {name: _extent(name, values[name][: member + 1][-1]) for name in (*"mnk", *LEADING) if name in values}
        size = {name: own[name] for name in "mnk"}
        if all(size.values()):
            yield call_of(template.model_copy(update=size), own, kind)


def _extent(name: str, text: str) -> int:
    if not re.fullmatch("[0-9]{1,19}", text) or int(text) > LARGEST:
        raise WorkbenchError(f"{name} is a whole number, not {text!r}.")
    return int(text)


@lru_cache(maxsize=4096)
def _problem_type(command: str) -> tuple[Gemm, str]:
    """A log has few of these, however many sizes."""
    keywords = parse_keywords(command)
    if str(keywords.get("bias_source")).upper() == "D":
        del keywords["bias_source"]
    gemm = make_gemm(keywords)
    if not re.fullmatch(r"\w+", str(gemm.activation), re.ASCII):
        raise WorkbenchError(f"{gemm.activation!r} is no activation.")
    return gemm, gemm.problem_type


def _profile_as_command(text: str) -> tuple[str, int]:
    """A profile's keys are the bench's options."""
    inside, closed, _ = text[1:].partition("}")
    pairs = [_PAIR.fullmatch(part) for part in inside.split(",") if part.strip()]
    if not closed:
        raise cut_off()
    if not all(pairs):
        raise WorkbenchError("It should hold only pairs of name: value. Two lines may have run together.")
    fields = {pair[1].lower() if len(pair[1]) == 1 else pair[1]: pair[2] for pair in pairs if pair}
    calls, program = _extent("call_count", fields.pop("call_count", "1")), "hipblaslt-bench"
    if routine := fields.pop("rocblas_function", None):
        program = f"rocblas-bench -f {routine}"
        if form := _A_GEMM.fullmatch(routine):
            program = f"rocblas-bench -f {form[2]}{f' -r {form[1]}' if form[1] else ''}"
        program += f" --{mode}" if (mode := fields.pop("atomics_mode", None)) else ""
        fields = {re.sub("^trans", "transpose", name): value for name, value in fields.items()}
        fields |= {"flags": _FLAGS.get(fields["flags"], fields["flags"])} if "flags" in fields else {}
    options = (f"--{name} {value}" for name, value in fields.items() if value and name not in _WHAT_RAN)
    return " ".join([program, *options]), calls


def _of_signature(text: str) -> Call:
    parts = _SIGNATURE.fullmatch(text)
    if not parts or not _PARAMETERS.fullmatch(parts[3]):
        raise WorkbenchError(
            "It should be an operator and its sizes, as in GemmTunableOp_Half_TN,tn_8_16_32_ld_32_32_8."
        )
    facts = key_facts(Row(0, "tunableop", {"operator": parts[1], "parameters": parts[3], "winner": ""}, range(0)))
    leading = {name: _extent(name, facts[name]) for name in LEADING if name in facts}
    keywords = {name: value for name, value in facts.items() if is_keyword(name) and name != "c_type"}
    gemm = make_gemm(keywords | ({} if keywords.get("bias") else {"bias_type": None}))
    if leading.get("ldc", gemm.m) < gemm.m and gemm.n > 1:
        raise cut_off()
    return call_of(gemm, leading | {"ldd": leading.get("ldc", 0)}, signature=f"{parts[1]},{parts[3]}")
