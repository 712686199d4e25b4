"""The lines that hipBLASLt, rocBLAS and PyTorch log for a GEMM."""

import re
from collections.abc import Iterator
from functools import lru_cache

from workbench.core.errors import WorkbenchError
from workbench.formats.tensile.overrides.facts import list_key_facts
from workbench.formats.tensile.overrides.model import OPS, Row
from workbench.model.log_syntax import build_cut_off_error
from workbench.model.query import PYTORCH
from workbench.problems.bench_command import ACTIVATIONS, read_command, starts_known_word
from workbench.problems.datatypes import find_type_name
from workbench.problems.gemm import LARGEST, LEADING, Gemm, is_keyword, list_keywords, make_gemm
from workbench.problems.logged_gemm import Call, make_call, make_unclear_call

HIPBLASLT, ROCBLAS = "hipBLASLt", "rocBLAS"
MARKER = (
    r"(?:hipblaslt|rocblas)-bench(?:\.exe)?\s+-|\{[^{}]*function[\"']?:\s*[\"']?(?:matmul|rocblas_)"
    r"|[A-Z][A-Za-z]*TunableOp_[\w:<>]+[\"']?\s*[,;\t]"
)
#: Each ends with what its library logs last. A command that was typed has neither `--api_method` nor `--alpha`.
WHOLE = (
    r"^\{.*\}|TunableOp.*_ld_\d+_\d+_\d+(?:$|[,;\t\"]|_rw_\d_bias_(?:None|Half|Float|BFloat16))"
    rf"|--activation_type (?:{'|'.join(ACTIVATIONS)})\b|^hipblaslt(?!.*--algo_m).*--compute_type \w+_r\b"
    r"|^hipblaslt.*--compute_type .*--iters \d|^\S+-bench(?!.*--a(?:pi_|lpha))"
    r"|^rocblas.*(?:--flags \d|-f gemm -.*--ldc \d|-f \w+batched .*--batch_count \d)"
)
#: The text of a problem that is unclear ends with what makes it so.
UNCLEAR_TEXT = re.compile(r"(?:m=\d+ n=\d+ batch=\d+ k=\d+ [^()]*)?\(unclear: ([^()]+)\)")

_PER_CALL = re.compile(r" --?(m|n|k|ld[a-e]|stride_[a-e]|solution_index|alpha|beta)[ =]+(-?\d[\w.+-]*(?: +\d+(?!\S))*)")
_ROUTINE = re.compile(r"\s(?:-f|--function)[ =]+(\w+)")
_A_GEMM = re.compile(r"matmul|(?:rocblas_)?([hsdcz]?)(gemm(?!t)\w*?)(?:_64)?")
_PLAIN_WORDS = re.compile(r"[\w .:+/-]+", re.ASCII)
_OF_A_TYPE = re.compile(r"--(?:[abcd]_type|precision)\b")
_PROFILED_ROUTINE = re.compile(r"""rocblas_function["']?\s*:\s*["']?(\w+)""")
#: A comma within brackets or double quotes is part of a value.
_PART = re.compile(r"""(?:\[[^][]*\]|\([^()]*\)|"[^":]*"|[^,])+""")
_PAIR = re.compile(r"""\s*["']?(\w+)["']?\s*:\s*["']?([^"'{]*?)["']?\s*""")
_SIGNATURE = re.compile(r"""([\w:<>]+_([NTC]{2}))["']?\s*[,;\t]\s*["']?(\w+)["']?\s*(?:[,;\t].*)?""", re.ASCII)
_PARAMETERS = re.compile(
    r"[ntc]{2}(?:_\d+){3}(?:_B_\d+)?(?:_ld(?:_\d+){3})?(?:_rw_[01])?(?:_bias_[A-Za-z0-9]+)?(?P<rest>_\w*)?"
)
_CUT_PARAMETERS = re.compile(r"_(?:B|ld?|rw?|b|bi|bia|bias)?(?:_\d*){0,3}")
_FLAGS = {"none": "0", "use_cu_efficiency": "2", "fp16_alt_impl": "4", "check_solution_index": "8"}
_FLAGS |= {"fp16_alt_impl_round": "16", "fp16_alt_impl_rnz": "16", "stochastic_rounding": "32"}
_WHAT_RAN = ("kernel_name", "solution_name")


def read_line(text: str) -> tuple[str, list[Call], int]:
    """Give a line's library, its GEMMs, and how often they were called. There are none for another routine."""
    if text.startswith("{"):
        if (named := _PROFILED_ROUTINE.search(text)) and not _A_GEMM.fullmatch(named[1]) and "}" in text:
            return ROCBLAS, [], 1
        command, calls = _convert_profile(text)
    elif text.startswith(("hipblaslt", "rocblas")):
        command, calls = " ".join(text.split()), 1
    else:
        return PYTORCH, list(_read_signature_calls(text)), 1
    library, routine = HIPBLASLT if command.startswith("hipblaslt") else ROCBLAS, _ROUTINE.search(command)
    if routine and not _A_GEMM.fullmatch(routine[1]):
        return library, [], calls
    if routine and "grouped" in routine[1] and not re.search(" --?m ", command):
        return (
            library,
            [make_unclear_call(f"(unclear: {routine[1]})", "rocBLAS logs no sizes for a grouped GEMM.")],
            calls,
        )
    return library, list(_read_command_calls(command)), calls


def _read_command_calls(command: str) -> Iterator[Call]:
    """Read the calls of a command. A grouped GEMM has several."""
    values: dict[str, list[str]] = {}
    sized = re.sub(r" --size([mnk])\b", r" -\1", command) if "--size" in command else command
    for name, numbers in _PER_CALL.findall(sized):
        values.setdefault(name, []).extend(numbers.split())
    # A command that was typed seldom has the strides, and may leave the compute type out.
    if "--api_method" in command and ("--compute_type " if "--stride_d" in command else "_type ") not in command:
        raise build_cut_off_error()
    rest = _PER_CALL.sub("", sized)
    members = {len(values.get(name, ())) for name in "mnk"}
    if 0 in members:
        raise WorkbenchError("It lacks one of -m, -n and -k, so it may be cut off.")
    if re.search(r"--batch_count[ =]0\b", rest):
        return
    template, kind, unclear = _read_problem_type(rest)
    if len(members) > 1 or (members != {1} and not template.grouped):
        raise WorkbenchError("It gives a size twice. Two lines may have run together.")
    for member in range(len(values["m"])):
        own = {
            name: _parse_extent(name, values[name][: member + 1][-1]) for name in (*"mnk", *LEADING) if name in values
        }
        size = {name: own[name] for name in "mnk"}
        if all(size.values()):
            call = make_call(template.model_copy(update=size), {} if unclear else own, kind)
            yield call._replace(unclear=unclear) if unclear else call


def _parse_extent(name: str, text: str) -> int:
    if not re.fullmatch("[0-9]{1,19}", text) or int(text) > LARGEST:
        raise WorkbenchError(f"{name} is a whole number, not {text!r}.")
    return int(text)


@lru_cache(maxsize=4096)
def _read_problem_type(text: str) -> tuple[Gemm, str, str]:
    """Give the GEMM at some size, its type as text, and why it is unclear.

    A log has few of these, however many sizes.
    """
    if text.count("-bench") > 1:
        raise WorkbenchError("It names the program twice. Two lines may have run together.")
    if (command := read_command(text)) is None:
        raise build_cut_off_error()
    keywords = list_keywords(command)
    if str(keywords.get("bias_source")).upper() == "D":
        del keywords["bias_source"]
    gemm = make_gemm(keywords)
    if not command.doubts:
        return gemm, gemm.problem_type, ""
    words, last = " ".join(command.doubts), text.split()[-1]
    if last in words.split() and starts_known_word(last):
        raise build_cut_off_error()
    if not _PLAIN_WORDS.fullmatch(words):
        raise WorkbenchError(f"No library writes {words!r}, so the line seems to be damaged.")
    # The type that stands in for an unknown one must not show.
    known = gemm.trans_a + gemm.trans_b if _OF_A_TYPE.search(words) else gemm.problem_type
    return gemm, f"{known} (unclear: {words})", next(iter(command.doubts.values()))


def _convert_profile(text: str) -> tuple[str, int]:
    """Turn a line of a profile into a command. Its keys are the bench's options."""
    inside, closed, _ = text[1:].partition("}")
    if not closed:
        raise build_cut_off_error()
    # A group's members follow its key as further pairs, the last of them with no comma before it.
    inside = re.sub(r"""(grouped_gemm["']?:)\s*["']?\s*(?=m:)""", r"\1 true, ", inside)
    inside = re.sub(r"(?<=\d) (?=stride_e:)", ", ", inside)
    pairs = [_PAIR.fullmatch(part) for part in _PART.findall(inside) if part.strip()]
    if not all(pair and ": " not in pair[2] for pair in pairs):
        raise WorkbenchError("It should hold only pairs of name: value. Two lines may have run together.")
    fields = [(pair[1], re.sub(r"[^\w.:+-]+", "/", pair[2])) for pair in pairs if pair and pair[2]]
    named, words = dict(fields), ["hipblaslt-bench"]
    if routine := named.get("rocblas_function"):
        form = _A_GEMM.fullmatch(routine)
        words = ["rocblas-bench -f", form[2] if form else routine, *(["-r", form[1]] if form and form[1] else [])]
    for name, value in fields:
        if name == "atomics_mode":
            words.append(f"--{value}")
        elif name.lower() not in (*_WHAT_RAN, "rocblas_function", "call_count"):
            option = name.lower() if len(name) == 1 else re.sub("^trans", "transpose", name) if routine else name
            words += [f"--{option}", _FLAGS.get(value, value) if name == "flags" else value]
    return " ".join(words), _parse_extent("call_count", named.get("call_count", "1"))


def _read_signature_calls(text: str) -> Iterator[Call]:
    parts = _SIGNATURE.fullmatch(text)
    sizes = _PARAMETERS.fullmatch(parts[3]) if parts else None
    if not parts or not sizes:
        raise WorkbenchError(
            "It should be an operator and its sizes, as in GemmTunableOp_Half_TN,tn_8_16_32_ld_32_32_8."
        )
    if sizes["rest"] and _CUT_PARAMETERS.fullmatch(sizes["rest"]):
        raise build_cut_off_error()
    row = Row(0, "tunableop", {"operator": parts[1], "parameters": parts[3], "winner": ""}, range(0))
    facts, signature = list_key_facts(row), f"{parts[1]},{parts[3]}"
    if 0 in (facts[name] for name in ("m", "n", "k", "batch")):
        return
    leading = {name: _parse_extent(name, facts[name]) for name in LEADING if name in facts}
    keywords = {name: value for name, value in facts.items() if is_keyword(name) and name != "c_type"}
    keywords |= {} if keywords.get("bias") else {"bias_type": None}
    types = [keywords.get(name) for name in ("dtype", "dtype_b", "dtype_out", "bias_type")]
    unknown = [row.meaning.op if row.meaning.op not in OPS else None, sizes["rest"]]
    if words := " ".join(dict.fromkeys(filter(None, [*unknown, *(t for t in types if t and not find_type_name(t))]))):
        gemm = make_gemm({name: keywords[name] for name in ("m", "n", "k", "batch", "trans_a", "trans_b")})
        call = make_call(gemm, {}, f"{parts[2]} (unclear: {words})", signature)
        yield call._replace(unclear=f"{words} in PyTorch's key is not known here.")
        return
    gemm = make_gemm(keywords)
    if leading.get("ldc", gemm.m) < gemm.m and gemm.n > 1:
        raise build_cut_off_error()
    yield make_call(gemm, leading | {"ldd": leading.get("ldc", 0)}, signature=signature)
