"""A convolution in one direction, and the key by which MIOpen knows it."""

import re
from dataclasses import dataclass

from typing_extensions import Self

from workbench.core.errors import WorkbenchError
from workbench.core.units import shorten

DIRECTIONS = {"F": "forward", "B": "data gradient", "W": "weight gradient"}
PLAIN_LAYOUT = {2: "NCHW", 3: "NCDHW"}
EXAMPLE = "64-56-56-3x3-128-28-28-16-1x1-2x2-1x1-0-NCHW-FP16-F"
#: What ends the key of an FP32 convolution that may compute in TF32.
TF32 = "_cxTF32"
Extent = tuple[int, ...]


def build_key_pattern(dimensions: int) -> str:
    """Build a pattern for the keys of 2-D or of 3-D convolutions, which Python and polars both read."""
    number, layout = "[0-9]{1,9}", f"[A-Z]{{{dimensions + 2}}}c?"
    tensor, window = "-".join([number] * (dimensions + 1)), "x".join([number] * dimensions)
    numbers = "-".join([tensor, window, tensor, number, window, window, window, number])
    return f"^{numbers}-(?:{PLAIN_LAYOUT[dimensions]}|{layout}-{layout}-{layout})-[A-Z0-9]+-[FBW](?:_[A-Za-z0-9]+)*$"


def join_extent(extent: Extent, by: str = "x") -> str:
    return by.join(map(str, extent))


def compute_output_size(size: Extent, window: Extent, pad: Extent, stride: Extent, dilation: Extent) -> Extent:
    axes = zip(size, window, pad, stride, dilation, strict=True)
    return tuple(max(1, (x + 2 * p - d * (w - 1) - 1) // s + 1) for x, w, p, s, d in axes)


@dataclass(frozen=True, slots=True, kw_only=True)
class Convolution:
    """The shape is the forward convolution's, whatever the direction: `c` channels of `size` become `k` of `out`.

    `layouts` are those of the input, the filter and the output. `ending` is what follows the groups in a key.
    """

    direction: str
    dtype: str
    layouts: tuple[str, ...]
    n: int
    c: int
    k: int
    size: Extent
    out: Extent
    filter: Extent
    pad: Extent
    stride: Extent
    dilation: Extent
    groups: int = 1
    bias: int = 0
    ending: str = ""

    @classmethod
    def from_key(cls, key: str) -> Self:
        dimensions = next((n for n in PLAIN_LAYOUT if re.fullmatch(build_key_pattern(n), key)), None)
        if dimensions is None:
            raise WorkbenchError(f"{shorten(key, 90)!r} is no key that MIOpen asks for. One is {EXAMPLE}.")
        words = key.split("-")
        parts = (tuple(map(int, word.split("x"))) for word in words[: 2 * dimensions + 8])
        first = sum((next(parts) for _ in range(dimensions + 1)), ())
        window = next(parts)
        second = sum((next(parts) for _ in range(dimensions + 1)), ())
        (n,), pad, stride, dilation, (bias,) = parts
        *layouts, dtype, last = words[2 * dimensions + 8 :]
        grouped = re.match("_g([0-9]{1,9})", last[1:])
        # A gradient's key starts with what the forward convolution puts out.
        way = 1 if last[0] == "F" else -1
        x, y = (first, second)[::way]
        return cls(
            direction=last[0],
            dtype=dtype,
            layouts=tuple(layouts * 3)[:3][::way],
            n=n,
            c=x[0],
            k=y[0],
            size=x[1:],
            out=y[1:],
            filter=window,
            pad=pad,
            stride=stride,
            dilation=dilation,
            groups=int(grouped[1]) if grouped else 1,
            bias=bias,
            ending=last[1 + (grouped.end() if grouped else 0) :],
        )

    @property
    def key(self) -> str:
        way = 1 if self.direction == "F" else -1
        first, second = (join_extent((self.c, *self.size), "-"), join_extent((self.k, *self.out), "-"))[::way]
        layouts = [self.layout] if self.layout == PLAIN_LAYOUT[len(self.size)] else self.layouts[::way]
        windows = map(join_extent, (self.pad, self.stride, self.dilation))
        last = f"{self.direction}{f'_g{self.groups}' if self.groups != 1 else ''}{self.ending}"
        words = (first, join_extent(self.filter), second, self.n, *windows, self.bias, *layouts, self.dtype, last)
        return "-".join(map(str, words))

    @property
    def layout(self) -> str:
        """One word if the three tensors agree."""
        return self.layouts[0] if len(set(self.layouts)) == 1 else "-".join(self.layouts)

    def __str__(self) -> str:
        """Write it like `F FP16 16×64×56² → 128 3² p1 s2`. What has its usual value is left out."""
        power = "²" if len(self.size) == 2 else "³"
        words = [self.direction, self.dtype, f"{self.n}×{self.c}×{_shorten_extent(self.size, power)} → {self.k}"]
        words.append(_shorten_extent(self.filter, power))
        for letter, extent, usual in (("p", self.pad, 0), ("s", self.stride, 1), ("d", self.dilation, 1)):
            words += [letter + _shorten_extent(extent)] if set(extent) != {usual} else []
        words += [f"g{self.groups}"] if self.groups != 1 else []
        words += [self.layout] if self.layout != PLAIN_LAYOUT[len(self.size)] else []
        return " ".join([*words, *self.ending.split("_")[1:]])


def _shorten_extent(extent: Extent, power: str = "") -> str:
    return f"{extent[0]}{power}" if len(set(extent)) == 1 else join_extent(extent, "×")
