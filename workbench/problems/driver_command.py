"""`MIOpenDriver` commands for convolutions, as MIOpen logs them and as people type them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.units import shorten
from workbench.problems.command import split_options
from workbench.problems.convolution import PLAIN_LAYOUT, TF32, Convolution, Extent, compute_output_size

_TYPES = {"conv": "FP32", "convfp16": "FP16", "convbfp16": "BF16", "convint8": "INT8", "convfp8": "FP8"}
_TYPES |= {"convbfp8": "BF8"}
#: `convint8` does not say the type of the output, which is part of a key.
INT8_TYPES = ("INT8", "INT8INT8INT32", "INT8INT8FP32")
_BITS = {"F": 1, "B": 2, "W": 4}
_LAYOUTS = ("in_layout", "fil_layout", "out_layout")
_CASTS = {"ci": "in_cast_type", "cw": "wei_cast_type", "co": "out_cast_type"}
# Each extent's options are its prefix with _d, _h and _w. The number is the driver's default.
_EXTENTS = {"in": 32, "fil": 3, "pad": 0, "conv_stride": 1, "dilation": 1, "trans_output_pad": 0}
_LONG = {
    **{"n": "batchsize", "c": "in_channels", "k": "out_channels", "g": "group_count", "F": "forw", "m": "mode"},
    **{"!": "in_d", "H": "in_h", "W": "in_w", "@": "fil_d", "y": "fil_h", "x": "fil_w", "_": "spatial_dim"},
    **{"$": "pad_d", "p": "pad_h", "q": "pad_w", "z": "pad_mode", "^": "dilation_d", "l": "dilation_h"},
    **{"j": "dilation_w", "#": "conv_stride_d", "u": "conv_stride_h", "v": "conv_stride_w"},
    **{"%": "trans_output_pad_d", "Y": "trans_output_pad_h", "X": "trans_output_pad_w"},
    **{"M": "math_type", "Z": "tensor_vect", "L": "vector_length"},
    **dict(zip("IfOURT", (*_LAYOUTS, *_CASTS.values()), strict=True)),
}
_SHORT = {name: letter for letter, name in _LONG.items() if letter.isalpha() and name not in _LAYOUTS}
# These say how to run and what to print, not which convolution.
_IGNORED = {*"iVCtwsPodebaDSGr", "iter", "verify", "verification_cache", "time", "wall", "search", "printconv"}
_IGNORED |= {"dump_output", "in_data", "weights", "bias", "in_bias", "dout_data", "solution", "gpualloc", "pad_val"}
_TRANSPOSED = (
    "A transposed convolution is stored as the plain one with its tensors and directions swapped. A log gives its "
    "-k per group, as it is read here, and omits its output padding (-Y, -X), so the command does not fix the key."
)


class Command(NamedTuple):
    """A convolution for each direction that the command runs, and what it leaves uncertain.

    `unclear` names what the command has besides, which may make its convolutions others.
    """

    convolutions: tuple[Convolution, ...]
    notes: tuple[str, ...]
    unclear: str = ""


def read_command(text: str) -> Command:
    """Read a single question, where all of the command must be understood."""
    command = read_logged_command(text)
    if command.unclear:
        raise WorkbenchError(command.unclear)
    return command


def read_logged_command(text: str) -> Command:
    """Read a logged command. Whatever stands before the operation's name, such as a log's prefix, is passed over."""
    operation = re.search(r"(?<!\S)conv([a-z0-9]{0,20})(?=[\s\\]+-)", text)
    if not operation:
        raise WorkbenchError(f"A find-db holds convolutions. Paste a command of MIOpenDriver {', '.join(_TYPES)}.")
    given, unknown = _split_options(text[operation.start() :], operation[0])
    dimensions, mode = _number(given, "spatial_dim", 2), given.get("mode", "conv")
    wanted = _number(given, "forw", 0, least=0) or 7
    if dimensions not in PLAIN_LAYOUT or wanted > 7:
        raise WorkbenchError("--spatial_dim is 2 or 3, and -F is 0 or a sum of 1, 2 and 4.")
    dtype = _TYPES.get(operation[0], operation[1].upper())
    forward = _read_forward(given, dtype, dimensions, transposed=mode == "trans")
    letters = zip("BFW" if mode == "trans" else "FBW", _BITS.values(), strict=True)
    found = tuple(_set_direction(forward, letter, given) for letter, bit in letters if wanted & bit)
    doubts = " ".join(_list_doubts(operation[0], given, unknown, forward))
    return Command(found, (_TRANSPOSED,) if mode == "trans" else (), doubts)


def _list_doubts(operation: str, given: Mapping[str, str], unknown: list[str], forward: Convolution) -> Iterator[str]:
    if operation not in _TYPES:
        yield f"{operation} is no operation of MIOpenDriver that is understood here."
    yield from (f"{shorten(flag, 40)!r} is no option of MIOpenDriver that is understood here." for flag in unknown[:3])
    if given.get("mode", "conv") not in ("conv", "trans"):
        yield f"-m is conv or trans, not {shorten(given['mode'], 40)!r}."
    if forward.dtype == "FP32" and given.get("math_type", "1") not in ("0", "1"):
        yield f"-M is 0 or 1, not {shorten(given['math_type'], 40)!r}."
    is_packed = (given.get("tensor_vect", "0"), given.get("vector_length", "1")) != ("0", "1")
    if is_packed or "c" in forward.layout:
        yield "The tensors are vectorised, which changes the channels in the key in a way that is not modelled here."


def write_command(convolution: Convolution) -> str:
    """Write a command of only numbers and the letters of a key, so that a shell finds nothing in it to act on."""
    it, dimensions = convolution, len(convolution.size)
    dtype = "INT8" if it.dtype in INT8_TYPES else it.dtype
    operation = next((name for name in _TYPES if _TYPES[name] == dtype), None)
    options: dict[str, object] = {"batchsize": it.n, "in_channels": it.c, "out_channels": it.k}
    for prefix, extent in zip(_EXTENTS, (it.size, it.filter, it.pad, it.stride, it.dilation), strict=False):
        options |= dict(zip(_name_axes(prefix, dimensions), extent, strict=True))
    options |= {"spatial_dim": 3} if dimensions == 3 else {}
    options |= {name: own for name, own in zip(_LAYOUTS, it.layouts, strict=True) if own != PLAIN_LAYOUT[dimensions]}
    casts = _cast_options(it.direction)
    options |= {casts[mark]: cast.lower() for mark, cast in re.findall("_(c[iwo])([A-Z0-9]+)", it.ending)}
    options |= {"mode": "conv", "group_count": it.groups, "forw": _BITS[it.direction]}
    options |= {"math_type": 0} if it.ending.endswith(TF32) else {}
    words = (f"-{_SHORT[name]} {value}" if name in _SHORT else f"--{name} {value}" for name, value in options.items())
    command = f"MIOpenDriver {operation} {' '.join(words)} -t 1"
    if not operation or read_logged_command(command) != Command((replace(it, dtype=dtype),), ()):
        raise WorkbenchError(f"No MIOpenDriver command gives the key {it.key}.")
    return command


def _split_options(text: str, operation: str) -> tuple[dict[str, str], list[str]]:
    """Give the values by the options' long names, and the options that are not known."""
    spelt = re.sub(r"""(?<!\S)['"]?-\\?([!@#$%^_])['"]?(?=\s)""", lambda match: f"--{_LONG[match[1]]}", text)
    given, unknown = dict[str, str](), list[str]()
    for flag, values in split_options(spelt, [operation]):
        name = _LONG.get(flag, flag)
        if not flag and values:
            raise WorkbenchError(f"{values[0]!r} is no option of MIOpenDriver that is understood here.")
        if name not in _LONG.values() and name not in _IGNORED:
            unknown += filter(None, [flag])
        elif len(values) != 1 or given.setdefault(name, values[0]) != values[0]:
            raise WorkbenchError(f"The option {flag} takes one value, once. Paste one command at a time.")
    return given, unknown


def _number(given: Mapping[str, str], name: str, default: int, least: int = 1) -> int:
    text = given.get(name, str(default))
    if not re.fullmatch("[0-9]{1,9}", text) or int(text) < least:
        raise WorkbenchError(f"--{name} is a whole number of {least} or more, not {text!r}.")
    return int(text)


def _name_axes(prefix: str, dimensions: int) -> list[str]:
    return [f"{prefix}_{axis}" for axis in "dhw"[-dimensions:]]


def _read_forward(given: Mapping[str, str], dtype: str, dimensions: int, *, transposed: bool) -> Convolution:
    size, window, pad, stride, dilation, extra = (
        tuple(_number(given, name, usual, least=min(usual, 1)) for name in _name_axes(prefix, dimensions))
        for prefix, usual in _EXTENTS.items()
    )
    axes = range(dimensions)
    reach = [dilation[i] * (window[i] - 1) + 1 for i in axes]
    c, k = _number(given, "in_channels", 3), _number(given, "out_channels", 32)
    groups = _number(given, "group_count", 1, least=0) or 1
    typed = (given.get(name, PLAIN_LAYOUT[dimensions]) for name in _LAYOUTS)
    # A vectorised layout ends in a small c.
    layouts = tuple(name[: dimensions + 2].upper() + name[dimensions + 2 :].rstrip("48") for name in typed)
    if transposed:
        grown = tuple(max(1, (size[i] - 1) * stride[i] - 2 * pad[i] + reach[i] + extra[i]) for i in axes)
        size, out, c, k, layouts = grown, size, k * groups, c, layouts[::-1]
    else:
        if tuple(reach) == window:
            pad = _compute_padding(given.get("pad_mode", "default"), pad, size, window, stride)
        out = compute_output_size(size, window, pad, stride, dilation)
    return Convolution(
        direction="F",
        dtype=dtype,
        layouts=layouts,
        n=_number(given, "batchsize", 100),
        c=c,
        k=k,
        size=size,
        out=out,
        filter=window,
        pad=pad,
        stride=stride,
        dilation=dilation,
        groups=groups,
    )


def _compute_padding(mode: str, pad: Extent, size: Extent, window: Extent, stride: Extent) -> Extent:
    if mode not in ("default", "same", "valid"):
        raise WorkbenchError(f"--pad_mode is default, same or valid, not {mode!r}.")
    same = tuple(max(w - (x % s or s), 0) // 2 for x, w, s in zip(size, window, stride, strict=True))
    return {"default": pad, "same": same, "valid": (0,) * len(pad)}[mode]


def _cast_options(direction: str) -> dict[str, str]:
    return dict(zip(_CASTS, list(_CASTS.values())[:: 1 if direction == "F" else -1], strict=True))


def _set_direction(forward: Convolution, direction: str, given: Mapping[str, str]) -> Convolution:
    casts = ((mark, given.get(name, "-1")) for mark, name in _cast_options(direction).items())
    ending = "".join(f"_{mark}{cast.upper()}" for mark, cast in casts if cast != "-1")
    ending += TF32 if forward.dtype == "FP32" and given.get("math_type") == "0" else ""
    # Going through the key admits only real layouts and types.
    return Convolution.from_key(replace(forward, direction=direction, ending=ending).key)
