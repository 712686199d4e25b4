"""A hipblaslt-bench or rocblas-bench command as the keywords of a GEMM.

Each option is read, or is listed as having no part in the choice of a solution, or is named as a doubt.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.problems.datatypes import find_type_name, infer_compute_input, infer_compute_type, spell_for_bench

_PROGRAM = re.compile(r"(?<!\S)\S*?(hipblaslt|rocblas)-bench(?:\.exe)?(?!\S)")
_OPTION = re.compile(r"(?<!\S)--?(?!inf\b|nan\b)([A-Za-z][\w-]*)=?")
_NUMBER = re.compile(r"\d{1,18}")
_ONE_PER_GEMM = re.compile(r"[mnk]|ld.|stride_.")
_ROCBLAS_GEMM = re.compile(r"(?:rocblas_)?gemm(_batched|_strided_batched)?(_ex3?)?(?:_64)?")
_LONG = {"sizem": "m", "sizen": "n", "sizek": "k", "f": "function", "r": "precision", "batch": "batch_count"}
_ON_OFF = {"1": True, "true": True, "0": False, "false": False}
_SCALING = {"0": "", "1": "Scalar", "s": "Scalar", "true": "Scalar", "2": "Vector", "v": "Vector"}
_SCALING |= {"false": "", "scalar": "Scalar", "vector": "Vector"}
_LETTERS = {"h": "f16", "s": "f32", "d": "f64", "c": "f32_c", "z": "f64_c", "x": "xf32"}
_ROCBLAS_FLAGS = {0x2: "cu_efficiency", 0x4: "fp16_alt_impl", 0x10: "fp16_alt_impl_round", 0x20: "stochastic_rounding"}
ACTIVATIONS = ("none", "relu", "gelu", "swish", "silu", "clamp", "sigmoid", "dgelu", "drelu")
_ONE_OF = {
    **dict.fromkeys(("transA", "transB", "transposeA", "transposeB"), ("n", "t", "c")),
    **{"activation_type": ACTIVATIONS, "bias_source": ("d", "a", "b", "default")},
}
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
    """A bench.

    `renamed` and `switches` map an option to its keyword. `neutral` ones are known only at their defaults.
    """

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
    | dict.fromkeys(("splitk", "wgm", "sm_count_target"), ("0",))
    | {"device_scalar_alpha": ("false", "0")},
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
_SCALES = ("scaleA", "scaleB", "scaleC", "scaleD")
_MAY_STAND_ALONE = (*_SCALES, "device_scalar_alpha")


class _Options(dict[str, str]):
    """The one value of each option that bears on the choice. `doubts` are as in a `Command`."""

    def __init__(self) -> None:
        super().__init__()
        self.doubts: dict[str, str] = {}

    def add_doubt(self, name: str, reason: str) -> None:
        self.doubts.setdefault(f"{_spell_option(name)} {self[name]}", reason)

    def add_value_doubt(self, name: str, known: str) -> None:
        self.add_doubt(
            name, f"The workbench cannot answer for {_spell_option(name)} {self[name]}. It knows only {known}."
        )


class Command(NamedTuple):
    """A bench command. `words` are the `name=value` words among its options, and `lead` those before the program.

    `doubts` has each option, with its value, whose effect on the choice is not known here, and the reason. The keywords
    are as if those were left out.
    """

    stated: dict[str, Any]
    defaults: dict[str, Any]
    words: list[str]
    lead: list[str]
    doubts: dict[str, str]


def read_command(text: str) -> Command | None:
    """Read a command, or give None for a text that is none. Only a malformed one is refused."""
    text = re.sub(r"""\\\s|["']|(?<!\S)#.*""", " ", text)
    program = _PROGRAM.search(text)
    if not program and not _OPTION.search(text):
        return None
    lead, rest = (text[: program.start()].split(), text[program.end() :]) if program else ([], text)
    if switch := next((word for word in lead if word.startswith("TENSILE_")), None):
        raise WorkbenchError(f"{switch} may change the choice, in a way that the files cannot tell. Leave it out.")
    is_rocblas = program[1] == "rocblas" if program else re.search(r"-transpose[AB]|-f(unction)?[ =]+gemm", rest)
    bench = _ROCBLAS if is_rocblas else _HIPBLASLT
    options, words = _split_options(rest, bench)
    stated: dict[str, Any] = {name: options[name] for name in ("m", "n", "k") if name in options}
    stated |= {key: options[name] for name, key in {**bench.renamed, "batch_count": "batch"}.items() if name in options}
    stated |= {key: _ON_OFF[options[name]] for name, key in bench.switches.items() if name in options}
    stated |= _read_rocblas(options) if is_rocblas else _read_hipblaslt(options, stated)
    types = _read_types(options, bench)
    # Another routine explains its unknown options, so it is named first.
    doubts = dict(sorted(options.doubts.items(), key=lambda doubt: not doubt[0].startswith("-f ")))
    if options.keys() & _TYPE_OPTIONS.split():
        return Command(types | stated, _PLAIN, words, lead, doubts)
    return Command(stated, _PLAIN | types, words, lead, doubts)


def starts_known_word(word: str) -> bool:
    """Tell whether a word is only the start of an option or a value, which is what a cut leaves at a line's end."""
    types = [f"{name}_r" for name in ("f16", "bf16", "f32", "xf32", "f64", "f8", "bf8", "i8", "i32")]
    known = [*map(_spell_option, (*_HIPBLASLT.options, *_ROCBLAS.options)), *ACTIVATIONS, *types]
    return word not in known and any(whole.startswith(word) for whole in known)


def write_command(program: str, gemm: Mapping[str, Any], strides: Mapping[str, int]) -> str:
    """Write a command for `hipblaslt` or `rocblas`. It lacks what that bench has no option for, so read it back."""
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
    out, compute = gemm["dtype_out"] or a, gemm["compute_type"] or infer_compute_type(a)
    types = {"a_type": a, "b_type": gemm["dtype_b"] or a, "c_type": out, "d_type": out, "compute_type": compute}
    options |= {"batch_count": gemm["batch"], **{name: spell_for_bench(dtype) for name, dtype in types.items()}}
    options |= {name: "" for name, key in bench.switches.items() if gemm[key]}
    if bench is _ROCBLAS:
        options |= {"flags": flags} if (flags := sum(bit for bit, key in _ROCBLAS_FLAGS.items() if gemm[key])) else {}
        options |= {"math_mode": 1} if gemm["xf32"] else {}
    else:
        options |= _write_hipblaslt_options(gemm)
    command = " ".join([bench.name, *(f"{_spell_option(name)} {value}".strip() for name, value in options.items())])
    if not re.fullmatch(r"[\w -]+", command, re.ASCII):
        raise WorkbenchError("it has text that a command must not hold.")
    return command


def _write_hipblaslt_options(gemm: Mapping[str, Any]) -> dict[str, object]:
    options: dict[str, object] = {name: spell_for_bench(gemm[name]) for name in ("bias_type", "aux_type") if gemm[name]}
    options |= {"bias_source": gemm["bias_source"].lower()} if gemm["bias_source"] else {}
    options |= dict.fromkeys(("scaleA", "scaleB"), 1 + (gemm["scale_ab"] == "Vector")) if gemm["scale_ab"] else {}
    options |= dict.fromkeys(("scaleC", "scaleD"), "") if gemm["scale_cd"] else {}
    options |= {} if gemm["strided_batched"] else {"batch_mode": 1}
    if (narrow := gemm["compute_input"]) and narrow != infer_compute_input(
        gemm["dtype"], gemm["dtype_b"] or gemm["dtype"]
    ):
        options["compute_type"] = f"f32_{spell_for_bench(narrow)}"
    return options


def _split_options(text: str, bench: _Bench) -> tuple[_Options, list[str]]:
    """Give the options of a command, and the words that only we know."""
    known, inert = bench.options, f"{_SHARED_INERT} {bench.inert}".split()
    inert_switches = f"{_SHARED_INERT_SWITCHES} {bench.inert_switches}".split()
    first, *parts = _OPTION.split(re.sub(r"\s*=\s*", "=", text))
    options, words = _Options(), first.split()
    for written, following in zip(parts[::2], parts[1::2], strict=True):
        name, tail = _LONG.get(written, written), following.split()
        if name not in known:
            close = "".join(f" Did you mean {_spell_option(near)}?" for near in get_close_matches(name, known, 1))
            given = " ".join([_spell_option(written), *(word for word in tail if "=" not in word)])
            options.doubts[given] = (
                f"{_spell_option(written)} is not an option of {bench.name} that is known here.{close}"
            )
            words += [word for word in tail if "=" in word]
            continue
        is_switch = name in bench.switches or name in inert_switches
        if tail and "=" not in tail[0]:
            values = [tail.pop(0).lower()]
        elif is_switch or name in _MAY_STAND_ALONE:
            values = ["true"]
        else:
            raise WorkbenchError(f"{_spell_option(written)} has no value. Give it one.")
        while tail and _ONE_PER_GEMM.fullmatch(name) and _NUMBER.fullmatch(tail[0]):
            values.append(tail.pop(0))
        words += tail
        if is_switch and values[0] not in _ON_OFF:
            reason = f"{_spell_option(name)} is a switch, and {values[0]!r} is neither on nor off."
            options.doubts[f"{_spell_option(name)} {values[0]}"] = reason
        elif name not in inert and name not in inert_switches:
            _set(options, name, values, bench.neutral.get(name, _ONE_OF.get(name)))
    if stray := next((word for word in words if "=" not in word), None):
        raise WorkbenchError(f"{stray!r} belongs to no option of {bench.name}. Remove it, or write it as name=value.")
    return options, words


def _set(options: _Options, name: str, values: list[str], known: tuple[str, ...] | None) -> None:
    for value in values:
        if options.setdefault(name, value) != value:
            advice = "Ask about each GEMM of a group by itself." if name in ("m", "n", "k") else "Keep one."
            raise WorkbenchError(f"{_spell_option(name)} is given as both {options[name]} and {value}. {advice}")
    if known and options[name] not in known:
        options.add_value_doubt(name, ", ".join(known) if name in _ONE_OF else known[0])
        del options[name]


def _read_types(options: _Options, bench: _Bench) -> dict[str, Any]:
    precision = _read_type(options, "precision", _parse_type(bench.precision))
    a = _read_type(options, "a_type", precision)
    # Only an 8-bit float is ever multiplied by another type, so any other A given alone stands for all.
    if not options.keys() & {"precision", "b_type"} and "Float8" not in a:
        precision = a
    c = _read_type(options, "c_type", _read_type(options, "d_type", precision))
    if (d := _read_type(options, "d_type", c)) != c:
        options.add_doubt("c_type", f"--c_type is {c} and --d_type is {d}, but kernels take C and D in one type.")
    types = {"dtype": a, "dtype_b": _read_type(options, "b_type", precision), "dtype_out": d}
    narrow = re.fullmatch(r"(?:c_)?f32_(?:fast_)?(b?f\d+\w*)", options.get("compute_type", ""))
    if narrow and (compute_input := _parse_type(narrow[1])):
        return types | {"compute_type": "Float", "compute_input": compute_input}
    if options.keys() & {"compute_input_typeA", "compute_input_typeB"}:
        sides = (
            _read_type(options, "compute_input_typeA", a),
            _read_type(options, "compute_input_typeB", types["dtype_b"]),
        )
        types["compute_input"] = infer_compute_input(*sides)
    # rocBLAS accumulates in the type of --precision, and hipBLASLt in 32 bits or more.
    narrows = bench is _ROCBLAS and ("precision" in options or "_ex" not in options.get("function", "_ex"))
    compute = _read_type(options, "compute_type", precision if narrows else infer_compute_type(a))
    # hipBLASLt names a complex accumulator by the type of its parts.
    return types | {"compute_type": a if a == f"Complex{compute}" else compute}


def _read_type(options: _Options, name: str, default: str) -> str:
    if name in options and not _parse_type(options[name]):
        options.add_value_doubt(name, "a type such as f16_r, bf16_r or f32_r")
    return _parse_type(options.get(name, "")) or default


def _parse_type(spelling: str) -> str:
    return find_type_name(_LETTERS.get(spelling, spelling.removeprefix("c_"))) or ""


def _read_hipblaslt(options: _Options, stated: Mapping[str, Any]) -> dict[str, Any]:
    scaling = {name: _look_up_option(options, name, _SCALING) for name in _SCALES}
    keywords: dict[str, Any] = {}
    if inputs := {scaling["scaleA"], scaling["scaleB"]} - {None, ""}:
        for name in ("scaleA", "scaleB") if len(inputs) > 1 else ():
            options.add_doubt(name, "--scaleA and --scaleB differ, but kernels scale both in one way.")
        keywords["scale_ab"] = max(inputs)
    if scaling["scaleC"] or scaling["scaleD"]:
        keywords["scale_cd"] = True
    if (is_strided := _look_up_option(options, "batch_mode", {"0": True, "1": False})) is not None:
        keywords["strided_batched"] = is_strided
    if "workspace" in options:
        keywords["workspace_bytes"] = options["workspace"]
    # A log names these even when they are not in use.
    for name, switch in {"bias_type": "bias", "bias_source": "bias", "aux_type": "aux"}.items():
        if stated.get(switch) and options.get(name, "default") != "default":
            keywords[name] = options[name] if name == "bias_source" else _read_type(options, name, "") or None
    return keywords


def _read_rocblas(options: _Options) -> dict[str, Any]:
    function = options.get("function", "gemm_strided_batched_ex")
    if not (form := _ROCBLAS_GEMM.fullmatch(function)):
        options.add_value_doubt("function", "gemm or gemm_ex, or a batched form of them")
    elif not form[1] and options.get("batch_count", "1") != "1":
        batched = f"gemm_strided_batched{form[2] or ''}"
        options.add_doubt("batch_count", f"-f {function} takes no notice of --batch_count, unlike -f {batched}.")
    flags = options.get("flags", "0")
    if not _NUMBER.fullmatch(flags) or int(flags) & ~(sum(_ROCBLAS_FLAGS) | _CHECK_INDEX_FLAG):
        options.add_value_doubt("flags", "0, or a sum of 2, 4, 8, 16 and 32")
        flags = "0"
    keywords: dict[str, Any] = {keyword: True for bit, keyword in _ROCBLAS_FLAGS.items() if int(flags) & bit}
    if form and form[1] == "_batched":
        keywords["strided_batched"] = False
    if _look_up_option(options, "math_mode", {"0": False, "1": True}):
        keywords["xf32"] = _read_types(options, _ROCBLAS)["dtype"] == "Float"
    # With 0, rocBLAS manages the workspace itself.
    if options.get("workspace", "0") != "0":
        keywords["workspace_bytes"] = options["workspace"]
    return keywords


def _look_up_option(options: _Options, name: str, meanings: Mapping[str, Any]) -> Any:
    """Give an option's meaning, or None if it is left out or its value is unknown."""
    if name in options and options[name] not in meanings:
        options.add_value_doubt(name, " or ".join(filter(str.isdecimal, meanings)))
    return meanings.get(options.get(name, ""))


def _spell_option(name: str) -> str:
    return "-f" if name == "function" else f"-{name}" if len(name) == 1 else f"--{name}"
