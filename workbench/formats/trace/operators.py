"""From an operator's name and arguments to the GEMM or the convolutions that it asks for."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.problems.convolution import PLAIN_LAYOUT, Convolution, Extent, compute_output_size
from workbench.problems.convolution_layouts import pick_shared_layout
from workbench.problems.datatypes import find_type_name
from workbench.problems.gemm import make_gemm
from workbench.problems.logged_gemm import Call, make_call

#: The place of A among each GEMM's arguments, and that of a tensor for the result. B follows A.
_GEMMS = {
    **dict.fromkeys(("aten::mm", "aten::bmm", "aten::_int_mm"), (0, 2)),
    **dict.fromkeys(("aten::addmm", "aten::baddbmm"), (1, 5)),
    **dict.fromkeys(("aten::addmm_", "aten::baddbmm_"), (1, 0)),
    "aten::_addmm_activation": (1, 6),
    "aten::_scaled_mm": (0, 8),
    "aiter::gemm_a16w16": (0, 99),
}
#: The names of each convolution's arguments, in order.
_CONVOLUTIONS = {
    "aten::cudnn_convolution": "x w pad stride dilation groups",
    "aten::miopen_convolution": "x w bias pad stride dilation groups",
    "aten::miopen_depthwise_convolution": "x w bias pad stride dilation groups",
    "aten::_conv_depthwise2d": "x w filter bias stride pad dilation",
    "aten::cudnn_convolution_transpose": "x w pad extra stride dilation groups",
    "aten::miopen_convolution_transpose": "x w bias pad extra stride dilation groups",
    "aten::convolution_backward": "dy x w bias stride pad dilation transposed extra groups mask",
}
KNOWN = frozenset((*_GEMMS, *_CONVOLUTIONS))
#: These choose among back ends, and count only where they launch a kernel themselves.
DISPATCHERS = frozenset({"aiter::gemm_a16w16"})
LOOKS_LIKE_ONE = re.compile(
    r"(?i)gemm|matmul|conv(?!er|ey)|(?<![a-z])(?:linear|(?:add|badd|addb|b|s)?m[mv])(?![a-z])|fused_?(?:moe|experts)|fmoe|moe_stage"
)
_PLAIN_TYPES = {"signed char": "Int8", "int": "Int32"}
#: PyTorch writes a type that is an argument as its number.
_NUMBERED_TYPES = {"5": "Half", "6": "Float", "15": "BFloat16", "23": "BFloat8", "24": "Float8"}
_NUMBERED_TYPES |= {"25": "BFloat8_fnuz", "26": "Float8_fnuz"}
_MIOPEN_TYPES = {"Float": "FP32", "Half": "FP16", "BFloat16": "BF16", "Double": "FP64", "Int8": "INT8"}
_TUNABLE_TYPES = {"Float": "float", "Double": "double", "Half": "Half", "BFloat16": "BFloat16"}
_NO_STRIDES = "The trace has no strides, so the layout is not known. A newer PyTorch records them."
_LARGEST = 999_999_999


class Argument(NamedTuple):
    """One argument of a call. `value` is the text of one that is no tensor."""

    dims: Any = ()
    strides: Any = None
    type: str = ""
    value: str = ""

    def read_dims(self, *ranks: int) -> Extent:
        if not (isinstance(self.dims, list) and len(self.dims) in ranks and _are_sizes(self.dims)):
            raise WorkbenchError("its arguments are not of the usual shapes")
        return tuple(self.dims)

    @property
    def steps(self) -> Extent | None:
        is_whole = isinstance(self.strides, list) and len(self.strides) == len(self.dims)
        return tuple(self.strides) if is_whole and all(type(step) is int for step in self.strides) else None

    @property
    def dtype(self) -> str:
        spelling = self.type if "complex" in self.type else self.type.removeprefix("c10::")
        if name := _PLAIN_TYPES.get(spelling) or find_type_name(spelling):
            return name
        raise WorkbenchError(f"the type {self.type} is not known here")

    def read_value(self) -> list[int]:
        """Read a number or a flag, or a list of those."""
        try:
            value = json.loads(self.value.lower())
        except ValueError:
            raise WorkbenchError("the trace lacks the values of its arguments") from None
        values = value if isinstance(value, list) else [value]
        if not values or not all(isinstance(one, int) and 0 <= one <= _LARGEST for one in values):
            raise WorkbenchError("its arguments do not have the usual values")
        return values


class Asked(NamedTuple):
    """What one call computes: a GEMM, or one or two convolutions. `unclear` says why no tuning file can answer it."""

    problems: tuple[Call | Convolution, ...]
    unclear: str = ""


def read_operator(name: str, arguments: Sequence[Argument]) -> Asked:
    """Raise `WorkbenchError` with the cause if the arguments are not understood."""
    padded = [*arguments, *[Argument()] * 12]
    return _read_gemm(name, padded) if name in _GEMMS else _read_convolution(name, padded)


def _are_sizes(values: Sequence[object]) -> bool:
    return all(type(value) is int and 0 < value <= _LARGEST for value in values)


def _read_gemm(name: str, arguments: Sequence[Argument]) -> Asked:
    first, result = _GEMMS[name]
    a, b = arguments[first : first + 2]
    if name in DISPATCHERS:
        # It takes a weight as a linear layer stores it, and rows of any rank.
        *outer, inner = a.read_dims(2, 3, 4)
        a = Argument([math.prod(outer), inner], [inner, 1], a.type)
        b = Argument([*b.read_dims(2)[::-1]], [1, inner], b.type)
    (*batch, rows, inner), (*_, depth, columns) = a.read_dims(2, 3), b.read_dims(2, 3)
    if inner != depth:
        raise WorkbenchError("the sizes of its matrices do not fit")
    out = next((one for one in arguments[result : result + 1] if one.dims == [*batch, rows, columns]), None)
    out_by_rows, ldc = _read_order(out) if out and out.steps else (True, 0)
    # BLAS counts by columns. So for a result that lies by rows, PyTorch asks for its transpose, with A and B swapped.
    left, right, m, n = (b, a, columns, rows) if out_by_rows else (a, b, rows, columns)
    (left_by_rows, lda), (right_by_rows, ldb) = _read_order(left), _read_order(right)
    keywords: dict[str, object] = {"m": m, "n": n, "k": inner, "batch": batch[0] if batch else 1, "dtype": left.dtype}
    keywords |= {
        "trans_a": left_by_rows != out_by_rows,
        "trans_b": right_by_rows != out_by_rows,
        "dtype_b": right.dtype,
    }
    gemm = make_gemm(keywords | _read_features(name, arguments, columns))
    call = make_call(gemm, {"lda": lda, "ldb": ldb, "ldc": ldc, "ldd": ldc})
    if not (a.steps and b.steps):
        return Asked((call._replace(unclear=_NO_STRIDES, text=str(call).replace(" NN ", " ?? ")),), _NO_STRIDES)
    return Asked((call._replace(tunable_key=_spell_tunable_key(call)),))


def _read_order(matrix: Argument) -> tuple[bool, int]:
    """Tell whether a matrix lies by rows, and give its leading dimension, which is 0 where it is packed."""
    (rows, columns), (down, across) = matrix.dims[-2:], (matrix.steps or (0, 0))[-2:]
    # PyTorch asks whether a single matrix is contiguous, and for that an axis of length 1 has no stride.
    is_vector = len(matrix.dims) == 2 and ((columns == 1 and down == 1) or (rows == 1 and across == 1))
    if is_vector or (across == 1 and down >= columns):
        return True, 0 if is_vector or rows == 1 else down
    if down == 1 and across >= rows:
        return False, 0 if columns == 1 else across
    # Any other is first copied, by rows.
    return True, 0


def _read_features(name: str, arguments: Sequence[Argument], columns: int) -> dict[str, object]:
    if name == "aten::_int_mm":
        return {"dtype_out": "Int32"}
    if name == "aten::_scaled_mm":
        scale = math.prod(arguments[2].read_dims(0, 1, 2, 3))
        scaling = "Scalar" if scale == 1 else "Vector" if scale == arguments[0].dims[0] else "Block"
        return {
            "dtype_out": _NUMBERED_TYPES.get(arguments[6].value),
            "scale_ab": scaling,
            "bias": arguments[4].dims == [columns],
        }
    if name in DISPATCHERS:
        return {"bias": arguments[2].dims == [columns]}
    if name in ("aten::addmm", "aten::_addmm_activation"):
        # A vector is added in the kernel's epilogue. Anything else is C, and no part of the problem.
        is_bias = arguments[0].dims == [columns] and arguments[3].value in ("", "1", "1.")
        activation = name.endswith("activation") and ("Gelu" if arguments[5].value == "True" else "Relu")
        return {"bias": is_bias, "activation": activation}
    return {"dtype_out": _NUMBERED_TYPES.get(arguments[2].value)} if name in ("aten::mm", "aten::bmm") else {}


def _spell_tunable_key(call: Call) -> str:
    """Write the key by which TunableOp knows a plain GEMM, or give "" for any other."""
    gemm, sides = call.gemm, call.gemm.trans_a + call.gemm.trans_b
    if gemm.dtype not in _TUNABLE_TYPES or {gemm.dtype_b, gemm.dtype_out} - {None, gemm.dtype}:
        return ""
    operator = "GemmStridedBatched" if gemm.batch > 1 else "GemmAndBias" if gemm.bias else "Gemm"
    sizes = f"{gemm.m}_{gemm.n}_{gemm.k}" + f"_B_{gemm.batch}" * (gemm.batch > 1)
    leading = "_".join(str(call.strides[ld]) for ld in ("lda", "ldb", "ldc"))
    return f"{operator}TunableOp_{_TUNABLE_TYPES[gemm.dtype]}_{sides},{sides.lower()}_{sizes}_ld_{leading}"


def _read_convolution(name: str, arguments: Sequence[Argument]) -> Asked:
    given = dict(zip(_CONVOLUTIONS[name].split(), arguments, strict=False))
    x, w = given["x"], given["w"]
    (n, channels, *size), (filters, per_group, *window) = x.read_dims(3, 4, 5), w.read_dims(len(x.dims))
    axes = len(size)

    def read_extent(key: str, neutral: int) -> Extent:
        """PyTorch runs a convolution of one dimension as one of two, with a height of 1."""
        values = given[key].read_value() if key in given else [neutral]
        if len(values) not in (1, axes) or (neutral and 0 in values):
            raise WorkbenchError("its arguments do not have the usual values")
        return (*[neutral] * (axes == 1), *(values * axes)[:axes])

    size, window = ([1] * (axes == 1) + own for own in (size, window))
    pad, extra = read_extent("pad", 0), read_extent("extra", 0)
    stride, dilation = read_extent("stride", 1), read_extent("dilation", 1)
    groups = given["groups"].read_value()[0] if "groups" in given else channels
    is_transposed = name.endswith("transpose") or ("transposed" in given and given["transposed"].read_value()[0])
    small, large = tuple(size), tuple(size)
    if is_transposed:
        parts = zip(size, window, pad, stride, dilation, extra, strict=True)
        large = tuple((length - 1) * s - 2 * p + d * (width - 1) + e + 1 for length, width, p, s, d, e in parts)
    else:
        small = compute_output_size(large, tuple(window), pad, stride, dilation)
    if not _are_sizes([groups, per_group * groups, *small, *large]) or x.dtype not in _MIOPEN_TYPES:
        raise WorkbenchError("its sizes or its type are not a convolution's")
    layout = _find_layout(x, w, len(size))
    # MIOpen runs a transposed convolution as the data gradient of the plain one, and the other way round.
    ways = ["B" if is_transposed else "F"]
    if "mask" in given:
        ways = list(compress("FW" if is_transposed else "BW", given["mask"].read_value()))
    forward = Convolution(
        direction="F",
        dtype=_MIOPEN_TYPES[x.dtype],
        layouts=(layout,) * 3,
        n=n,
        c=per_group * groups,
        k=filters,
        size=large,
        out=small,
        filter=tuple(window),
        pad=pad,
        stride=stride,
        dilation=dilation,
        groups=groups,
    )
    is_native = name == "aten::_conv_depthwise2d"
    unclear = "PyTorch ran a kernel of its own for it." if is_native else "" if x.steps and w.steps else _NO_STRIDES
    return Asked(tuple(pick_shared_layout(replace(forward, direction=way)) for way in ways), unclear)


def _find_layout(x: Argument, w: Argument, axes: int) -> str:
    """PyTorch computes with the channels last if the input or the weight has them so."""
    plain = PLAIN_LAYOUT[axes]
    return f"N{plain[2:]}C" if any(len(one.dims) > 3 and _has_channels_last(one) for one in (x, w)) else plain


def _has_channels_last(tensor: Argument) -> bool:
    """Tell whether the strides rise from the channels on. A tensor that fits both layouts counts as a plain one."""
    if not (strides := tensor.steps) or not strides[1]:
        return False
    least = 0
    for axis in (1, *range(len(strides) - 1, 1, -1), 0):
        if strides[axis] < least or (axis == 0 and least == strides[1]):
            return False
        least = strides[axis] * tensor.dims[axis]
    return True
