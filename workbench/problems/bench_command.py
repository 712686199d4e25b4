"""A hipblaslt-bench or rocblas-bench command as the keywords of a GEMM.

Each option is read, or is listed as having no part in the choice of a solution, or is refused by name.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.problems.datatypes import bench_spelling, type_name, usual_compute_input, usual_compute_type

_PROGRAM = re.compile(r"(?<!\S)\S*?(hipblaslt|rocblas)-bench(?:\.exe)?(?!\S)")
_OPTION = re.compile(r"(?<!\S)--?(?!inf\b|nan\b)([A-Za-z][\w-]*)=?")
_NUMBER = re.compile(r"\d{1,18}")
_ONE_PER_GEMM = re.compile(r"[mnk]|ld.|stride_.")
_ROCBLAS_GEMM = re.compile(r"(?:rocblas_)?gemm(_batched|_strided_batched)?(_ex)?")
_LONG = {"sizem": "m", "sizen": "n", "sizek": "k", "f": "function", "r": "precision", "batch": "batch_count"}
_ON_OFF = {"1": True, "true": True, "0": False, "false": False}
_SCALING = {"0": "", "1": "Scalar", "s": "Scalar", "true": "Scalar", "2": "Vector", "v": "Vector"}
_SCALING |= {"false": "", "scalar": "Scalar", "vector": "Vector"}
_LETTERS = {"h": "f16", "s": "f32", "d": "f64", "c": "f32_c", "z": "f64_c", "x": "xf32"}
_ROCBLAS_FLAGS = {0x2: "cu_efficiency", 0x20: "stochastic_rounding"}
_CHECK_INDEX_FLAG = 0x8
#: What both benches ask for when an option is left out.
_PLAIN = {"m": 128, "n": 128, "k": 128, "trans_a": "N", "trans_b": "N", "strided_batched": True, "sparse": 0} | (
    dict.fromkeys(("xf32", "aux", "gradient", "grouped", "amax_d", "swizzle_a", "swizzle_b"), False)
)
_TYPE_OPTIONS = "precision a_type b_type c_type d_type compute_type"
_SHARED = f"m n k batch_count function workspace {_TYPE_OPTIONS}"
_SHARED_INERT = (
    "lda ldb ldc ldd stride_a stride_b stride_c stride_d alpha alphai beta betai initialization iters i cold_iters j "
    "solution_index device function_filter"
)
_SHARED_INERT_SWITCHES = "any_stride HMM verify v log_function_name"


@dataclass(frozen=True)
class _Bench:
    """`renamed` and `switches` map an option to its keyword. `neutral` options are known only at their defaults."""

    name: str
    precision: str
    renamed: Mapping[str, str]
    switches: Mapping[str, str]
    read: str
    neutral: Mapping[str, tuple[str, ...]]
    inert: str
    inert_switches: str

    @property
    def options(self) -> list[str]:
        listed = f"{_SHARED} {_SHARED_INERT} {_SHARED_INERT_SWITCHES} {self.read} {self.inert} {self.inert_switches}"
        return [*listed.split(), *self.renamed, *self.switches, *self.neutral]


_HIPBLASLT = _Bench(
    "hipblaslt-bench",
    "f16_r",
    renamed={"transA": "trans_a", "transB": "trans_b", "activation_type": "activation"},
    switches={"bias_vector": "bias", "use_e": "aux", "gradient": "gradient", "grouped_gemm": "grouped"}
    | {"use_user_args": "user_args", "scaleAlpha_vector": "scale_alpha_vec", "amaxD": "amax_d"}
    | {"swizzleA": "swizzle_a", "swizzleB": "swizzle_b"},
    read="scaleA scaleB scaleC scaleD bias_type bias_source aux_type batch_mode compute_input_typeA "
    "compute_input_typeB",
    neutral={"function": ("matmul",), "int4_encoding": ("signed", "0"), "uniform_summation_order": ("off", "0")}
    | dict.fromkeys(("splitk", "wgm", "sm_count_target"), ("0",)),
    inert="lde stride_e bias_stride scale_type activation_arg1 activation_arg2 algo_method api_method rotating "
    "requested_solution skip_slow_solution_ratio cotenant-cus cotenant-max-occupancy streamk_tile_scheduling "
    "hybrid_assignment_policy adaptive_warmup_time adaptive_sample_time adaptive_measure_time adaptive_min_iters "
    "adaptive_max_measure_time adaptive_max_iters adaptive_noise_threshold adaptive_stability_threshold "
    "adaptive_stability_window adaptive_stability_interval",
    inert_switches="amaxScaleA amaxScaleB c_equal_d print_kernel_info use_gpu_timer flush dump_matrix ulp adaptive",
)
_ROCBLAS = _Bench(
    "rocblas-bench",
    "f32_r",
    renamed={"transposeA": "trans_a", "transposeB": "trans_b"},
    switches={"atomics_not_allowed": "deterministic"},
    read="flags math_mode",
    neutral={"composite_compute_type": ("f32",)},
    inert="algo init test t api parallel_devices flush_batch_count flush_memory_size name_filter "
    "kl ku incx incy stride_x stride_y side uplo diag geam_ex_op",
    inert_switches="atomics_allowed outofplace fortran log_datatype z",
)
_MAY_STAND_ALONE = ("scaleA", "scaleB", "scaleC", "scaleD")


class Command(NamedTuple):
    """`words` are the `name=value` words among the options, and `lead` those before the program, as in a log."""

    stated: dict[str, Any]
    defaults: dict[str, Any]
    words: list[str]
    lead: list[str]


def read_command(text: str) -> Command | None:
    """None for a text that is no command."""
    text = re.sub(r"""\\\s|["']|(?<!\S)#.*""", " ", text)
    program = _PROGRAM.search(text)
    if not program and not _OPTION.search(text):
        return None
    lead, rest = (text[: program.start()].split(), text[program.end() :]) if program else ([], text)
    if switch := next((word for word in lead if word.startswith("TENSILE_")), None):
        raise WorkbenchError(f"{switch} may change the choice, in a way that the files cannot tell. Leave it out.")
    is_rocblas = program[1] == "rocblas" if program else re.search(r"-transpose[AB]|-f(unction)?[ =]+gemm", rest)
    bench = _ROCBLAS if is_rocblas else _HIPBLASLT
    options, words = _options(rest, bench)
    stated: dict[str, Any] = {name: options[name] for name in ("m", "n", "k") if name in options}
    stated |= {key: options[name] for name, key in {**bench.renamed, "batch_count": "batch"}.items() if name in options}
    stated |= {key: _ON_OFF[options[name]] for name, key in bench.switches.items() if name in options}
    stated |= _rocblas(options) if is_rocblas else _hipblaslt(options, stated)
    types = _types(options, bench)
    if options.keys() & _TYPE_OPTIONS.split():
        return Command(types | stated, _PLAIN, words, lead)
    return Command(stated, _PLAIN | types, words, lead)


def write_command(program: str, gemm: Mapping[str, Any], strides: Mapping[str, int]) -> str:
    """For `hipblaslt` or `rocblas`. It leaves out what that bench has no option for, so read it back to be sure."""
    bench, a = _ROCBLAS if program == "rocblas" else _HIPBLASLT, gemm["dtype"]
    options: dict[str, object] = {}
    if bench is _ROCBLAS:
        batched = "_batched" if not gemm["strided_batched"] else "_strided_batched" if gemm["batch"] > 1 else ""
        options["function"] = f"gemm{batched}_ex"
    options |= {name: gemm[name] for name in "mnk"} | dict(strides)
    options |= {
        name: str(gemm[key]).lower() if key == "activation" else gemm[key]
        for name, key in bench.renamed.items()
        if gemm[key]
    }
    out, compute = gemm["dtype_out"] or a, gemm["compute_type"] or usual_compute_type(a)
    types = {"a_type": a, "b_type": gemm["dtype_b"] or a, "c_type": out, "d_type": out, "compute_type": compute}
    options |= {"batch_count": gemm["batch"], **{name: bench_spelling(dtype) for name, dtype in types.items()}}
    options |= {name: "" for name, key in bench.switches.items() if gemm[key]}
    if bench is _ROCBLAS:
        options |= {"flags": flags} if (flags := sum(bit for bit, key in _ROCBLAS_FLAGS.items() if gemm[key])) else {}
        options |= {"math_mode": 1} if gemm["xf32"] else {}
    else:
        options |= _hipblaslt_options(gemm)
    command = " ".join([bench.name, *(f"{_spelled(name)} {value}".strip() for name, value in options.items())])
    if not re.fullmatch(r"[\w -]+", command, re.ASCII):
        raise WorkbenchError("it has text that a command must not hold.")
    return command


def _hipblaslt_options(gemm: Mapping[str, Any]) -> dict[str, object]:
    options: dict[str, object] = {name: bench_spelling(gemm[name]) for name in ("bias_type", "aux_type") if gemm[name]}
    options |= {"bias_source": gemm["bias_source"].lower()} if gemm["bias_source"] else {}
    options |= dict.fromkeys(("scaleA", "scaleB"), 1 + (gemm["scale_ab"] == "Vector")) if gemm["scale_ab"] else {}
    options |= dict.fromkeys(("scaleC", "scaleD"), "") if gemm["scale_cd"] else {}
    options |= {} if gemm["strided_batched"] else {"batch_mode": 1}
    if (narrow := gemm["compute_input"]) and narrow != usual_compute_input(
        gemm["dtype"], gemm["dtype_b"] or gemm["dtype"]
    ):
        options["compute_type"] = f"f32_{bench_spelling(narrow)}"
    return options


def _options(text: str, bench: _Bench) -> tuple[dict[str, str], list[str]]:
    """The one value of each option that bears on the choice, and the words of our own."""
    known, inert = bench.options, f"{_SHARED_INERT} {bench.inert}".split()
    inert_switches = f"{_SHARED_INERT_SWITCHES} {bench.inert_switches}".split()
    first, *parts = _OPTION.split(re.sub(r"\s*=\s*", "=", text))
    options: dict[str, str] = {}
    words = first.split()
    for written, following in zip(parts[::2], parts[1::2], strict=True):
        name, tail = _LONG.get(written, written), following.split()
        if name not in known:
            close = [f" Did you mean {_spelled(near)}?" for near in get_close_matches(name, known, 1)]
            advice = close[0] if close else " Leave it out if it has no part in the GEMM."
            raise WorkbenchError(f"{_spelled(written)} is not an option of {bench.name} that is known here.{advice}")
        is_switch = name in bench.switches or name in inert_switches
        if tail and (tail[0].lower() in _ON_OFF if is_switch else "=" not in tail[0]):
            values = [tail.pop(0).lower()]
        elif is_switch or name in _MAY_STAND_ALONE:
            values = ["true"]
        else:
            raise WorkbenchError(f"{_spelled(written)} has no value. Give it one.")
        while tail and _ONE_PER_GEMM.fullmatch(name) and _NUMBER.fullmatch(tail[0]):
            values.append(tail.pop(0))
        words += tail
        for value in () if name in inert or name in inert_switches else values:
            if options.setdefault(name, value) != value:
                advice = "Ask about each GEMM of a group by itself." if name in ("m", "n", "k") else "Keep one."
                raise WorkbenchError(f"{_spelled(written)} is given as both {options[name]} and {value}. {advice}")
            if value not in bench.neutral.get(name, (value,)):
                raise _unanswerable(name, value, bench.neutral[name][0])
    if stray := next((word for word in words if "=" not in word), None):
        raise WorkbenchError(f"{stray!r} belongs to no option of {bench.name}. Remove it, or write it as name=value.")
    return options, words


def _types(options: Mapping[str, str], bench: _Bench) -> dict[str, Any]:
    precision = _type(options, "precision", bench.precision)
    a = _type(options, "a_type", precision)
    # Only an 8-bit float is ever multiplied by another type, so any other A given alone stands for all.
    if not options.keys() & {"precision", "b_type"} and "Float8" not in a:
        precision = a
    c = _type(options, "c_type", options.get("d_type", precision))
    if (d := _type(options, "d_type", c)) != c:
        raise WorkbenchError(f"--c_type is {c} and --d_type is {d}, but kernels take C and D in one type. Give one.")
    types = {"dtype": a, "dtype_b": _type(options, "b_type", precision), "dtype_out": d}
    if narrow := re.fullmatch(r"(?:c_)?f32_(?:fast_)?(b?f\d+\w*)", options.get("compute_type", "")):
        return types | {"compute_type": "Float", "compute_input": _type({}, "compute_type", narrow[1])}
    if options.keys() & {"compute_input_typeA", "compute_input_typeB"}:
        sides = _type(options, "compute_input_typeA", a), _type(options, "compute_input_typeB", types["dtype_b"])
        types["compute_input"] = usual_compute_input(*sides)
    # rocBLAS accumulates in the type of --precision, and hipBLASLt in 32 bits or more.
    narrows = bench is _ROCBLAS and ("precision" in options or not options.get("function", "_ex").endswith("_ex"))
    return types | {"compute_type": _type(options, "compute_type", precision if narrows else usual_compute_type(a))}


def _type(options: Mapping[str, str], name: str, default: str) -> str:
    spelling = options.get(name, default)
    if found := type_name(_LETTERS.get(spelling, spelling.removeprefix("c_"))):
        return found
    raise _unanswerable(name, spelling, "a type such as f16_r, bf16_r or f32_r")


def _hipblaslt(options: Mapping[str, str], stated: Mapping[str, Any]) -> dict[str, Any]:
    scaling = {name: _among(options, name, _SCALING) for name in _MAY_STAND_ALONE if name in options}
    keywords: dict[str, Any] = {}
    if inputs := {scaling.get("scaleA"), scaling.get("scaleB")} - {None, ""}:
        if len(inputs) > 1:
            raise WorkbenchError("--scaleA and --scaleB differ, but kernels scale both in one way. Give them alike.")
        keywords["scale_ab"] = inputs.pop()
    if scaling.get("scaleC") or scaling.get("scaleD"):
        keywords["scale_cd"] = True
    if "batch_mode" in options:
        keywords["strided_batched"] = _among(options, "batch_mode", {"0": True, "1": False})
    if "workspace" in options:
        keywords["workspace_bytes"] = options["workspace"]
    # A log names these even when they are not in use.
    for name, switch in {"bias_type": "bias", "bias_source": "bias", "aux_type": "aux"}.items():
        if stated.get(switch) and options.get(name, "default") != "default":
            keywords[name] = options[name]
    return keywords


def _rocblas(options: Mapping[str, str]) -> dict[str, Any]:
    function = options.get("function", "gemm_strided_batched_ex")
    if not (form := _ROCBLAS_GEMM.fullmatch(function)):
        raise _unanswerable("function", function, "gemm or gemm_ex, or a batched form of them")
    if not form[1] and options.get("batch_count", "1") != "1":
        batched = f"gemm_strided_batched{form[2] or ''}"
        raise WorkbenchError(f"-f {function} takes no notice of --batch_count. Leave it out, or use -f {batched}.")
    flags = options.get("flags", "0")
    if not _NUMBER.fullmatch(flags) or int(flags) & ~(sum(_ROCBLAS_FLAGS) | _CHECK_INDEX_FLAG):
        raise _unanswerable("flags", flags, "0, or a sum of 2, 8 and 32")
    keywords: dict[str, Any] = {keyword: True for bit, keyword in _ROCBLAS_FLAGS.items() if int(flags) & bit}
    if form[1] == "_batched":
        keywords["strided_batched"] = False
    if "math_mode" in options and _among(options, "math_mode", {"0": False, "1": True}):
        keywords["xf32"] = _types(options, _ROCBLAS)["dtype"] == "Float"
    # With 0, rocBLAS manages the workspace itself.
    if options.get("workspace", "0") != "0":
        keywords["workspace_bytes"] = options["workspace"]
    return keywords


def _among(options: Mapping[str, str], name: str, meanings: Mapping[str, Any]) -> Any:
    if options[name] not in meanings:
        raise _unanswerable(name, options[name], " or ".join(filter(str.isdecimal, meanings)))
    return meanings[options[name]]


def _unanswerable(name: str, value: str, known: str) -> WorkbenchError:
    return WorkbenchError(f"The workbench cannot answer for {_spelled(name)} {value}. It knows only {known}.")


def _spelled(name: str) -> str:
    return "-f" if name == "function" else f"-{name}" if len(name) == 1 else f"--{name}"
