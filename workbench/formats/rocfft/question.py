"""An FFT as people write it: in words, or as a rocfft-bench command."""

import re
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.sheet import GROUPED
from workbench.core.units import shorten
from workbench.formats.rocfft import bench_token
from workbench.formats.rocfft.kernels import parse_numbers
from workbench.formats.rocfft.tokens import PRECISIONS, Token
from workbench.model.log_syntax import build_cut_off_error
from workbench.problems.command import is_command, split_options

HOW = "Give a token such as 64_64_sp_op_complex, words such as 64x64 single op complex fwd batch=10, or a command."

_MEANINGS = {
    ("precision", "single"): "sp single float f32 fp32 float32",
    ("precision", "double"): "dp double f64 fp64 float64",
    ("precision", "half"): "half f16 fp16 float16",
    ("placement", "ip"): "ip inplace in-place",
    ("placement", "op"): "op outofplace out-of-place notinplace",
    ("kind", "complex"): "complex c2c z2z",
    ("kind", "real"): "real r2c c2r d2z z2d",
    ("direction", "fwd"): "fwd forward r2c d2z",
    ("direction", "bwd"): "bwd backward inverse c2r z2d",
}
_WORDS: dict[str, dict[str, object]] = {word: {"precision": "double"} for word in ("z2z", "d2z", "z2d")}
for (_name, _value), _spellings in _MEANINGS.items():
    for _word in _spellings.split():
        _WORDS.setdefault(_word, {})[_name] = _value

_LISTS = ("lengths", "istride", "ostride")
_TRANSFORM_TYPES = {"0": "complex fwd", "1": "complex bwd", "2": "r2c", "3": "c2r"}
_NAMED_TYPES = ("complex_forward", "complex_inverse", "real_forward", "real_inverse")
_TRANSFORM_TYPES |= dict(zip(_NAMED_TYPES, list(_TRANSFORM_TYPES.values()), strict=True))
_SHORT = {"t": "transformType", "o": "notInPlace", "b": "batchSize"}
_NUMERIC = {"length": "lengths", "batchSize": "batch"} | {
    side + part: side + part for side in "io" for part in ("stride", "dist", "offset")
}
_FLAGS = {"notInPlace": "op", "double": "double"}
#: None of these is part of a map's token.
_WITHOUT_EFFECT = {
    *("itype", "otype", "isize", "osize", "scalefactor", "device", "verbose", "N", "ntrial", "g", "inputGen", "lib"),
    *("ignore_runtime_failures", "no-ignore_runtime_failures", "reverse", "sequence"),
}
_KNOWN = {*_SHORT, *_NUMERIC, *_FLAGS, *_WITHOUT_EFFECT, "precision", "transformType", "token"}
_Options = list[tuple[str, list[str]]]


class Question(NamedTuple):
    """The `fields` of a `Problem`. `is_logged` says that rocfft-bench's command has a form that rocFFT logs."""

    fields: dict[str, object]
    unclear: str = ""
    is_logged: bool = False


def read_question(text: str) -> Question:
    if bare := re.fullmatch(rf"(?:\S*/)?({bench_token.START}\w*)", text.strip("\"', ")):
        options, unclear = bench_token.read_token(bare[1])
        return Question(_parse_fields(" ".join(_list_command_words(options))), unclear)
    if not is_command(text):
        return Question(_parse_fields(text.lower()))
    options, doubts = _select_known_options(split_options(text, ("rocfft-bench", "rocfft-rider")))
    names = {name for name, _ in options}
    is_logged = "rocfft-rider" not in text and ("--token" in text or {"itype", "idist", "odist", "ooffset"} <= names)
    return Question(_parse_fields(" ".join(_list_command_words(options))), " ".join(doubts[:3]), is_logged)


def _select_known_options(given: _Options) -> tuple[_Options, list[str]]:
    """Give the known options, with a token spelt out, and a sentence for each thing that is not understood."""
    options, doubts = _Options(), list[str]()
    for option, values in given:
        if option == "token" and len(values) == 1:
            own, doubt = bench_token.read_token(values[0])
            options += own
            doubts += filter(None, [doubt])
        elif not option or option in _KNOWN:
            options.append((option, values))
        elif not values and any(name.startswith(option) for name in _KNOWN) and option[1:]:
            raise build_cut_off_error()
        else:
            doubts.append(f"The command's {_spell_option(option, values)} is not understood.")
    return options, doubts


def _spell_option(option: str, values: list[str]) -> str:
    return shorten(" ".join([f"-{'-' * (len(option) > 1)}{option}", *values]), 80)


def _parse_fields(text: str) -> dict[str, object]:
    """Read the fields of a problem. Every word is understood, or refused."""
    text = re.sub(r"\b(in|out.of) place\b", lambda words: "ip" if words[1] == "in" else "op", text)
    fields: dict[str, object] = {}
    for word in re.sub(r"\s*=\s*|(?<=\d)\s*[x×*]\s*(?=\d)", lambda gap: gap[0].strip(), text).split():
        for name, value in _parse_word(word.rstrip(",")).items():
            if fields.setdefault(name, value) != value:
                raise WorkbenchError(f"The problem gives its {name} twice. {HOW}")
    return fields


def _parse_word(word: str) -> dict[str, object]:
    name, _, text = word.partition("=")
    if word in _WORDS or name in _WORDS.get(text, ()):
        return _WORDS[text or word]
    if not text and not re.fullmatch(r"[0-9]+([x×*,][0-9]+)*", word):
        raise WorkbenchError(f"{word!r} is no part of an FFT problem. {HOW}")
    name, text = (name, text) if text else ("lengths", word)
    if name not in ("istride", "ostride") and _may_be_one_number(text):
        raise WorkbenchError(f"In {text} the comma may mark thousands. Write digits only, and x between lengths.")
    numbers = parse_numbers(name, text)
    name = "lengths" if name == "length" else name
    return {name: numbers if name in _LISTS or len(numbers) > 1 else numbers[0]}


def _may_be_one_number(text: str) -> bool:
    """Tell whether commas may mark thousands, as in `16,384`. `128,128` is plainly two lengths."""
    is_power_of_two = bool(GROUPED.fullmatch(text)) and int(re.sub(r"\D", "", text)).bit_count() == 1
    return is_power_of_two or bool(re.search(r",0\d", text))


def _list_command_words(options: _Options) -> list[str]:
    words: list[str] = []
    for option, values in options:
        name = _SHORT.get(option, option)
        if not name:
            words += (value.lower() for value in values)
        elif name in _FLAGS and not values:
            words.append(_FLAGS[name])
        elif name == "precision" and len(values) == 1 and values[0] in PRECISIONS.values():
            words += values
        elif name == "transformType" and " ".join(values) in _TRANSFORM_TYPES:
            words.append(_TRANSFORM_TYPES[values[0]])
        elif name in _NUMERIC and values and all(map(str.isdecimal, values)):
            # The bench lists the slowest-varying length first. A second offset is that of a planar array's other half.
            numbers = values[:1] if name.endswith("offset") else values[::-1]
            if not (name.endswith("dist") and numbers == ["0"]):
                words.append(f"{_NUMERIC[name]}={'x'.join(numbers)}")
        elif name not in _WITHOUT_EFFECT:
            raise WorkbenchError(
                f"The command's {_spell_option(option, values)} is not understood. Correct it, or leave it out."
            )
    return words


def write_command(token: Token) -> str:
    transform = (2 if token.kind == "real" else 0) + (token.direction == "bwd")
    words: list[object] = [
        "rocfft-bench --length",
        *token.lengths[::-1],
        "-t",
        transform,
        "--precision",
        token.precision,
    ]
    words += ["-o"] if token.placement == "op" else []
    if token.istride and token.ostride:
        words += ["-b", token.batch, "--istride", *token.istride[::-1], "--ostride", *token.ostride[::-1]]
        words += [f"--{name} {getattr(token, name)}" for name in ("idist", "odist", "ioffset", "ooffset")]
    return " ".join(map(str, words))
