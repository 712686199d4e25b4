"""Tokens: the names under which a map keeps problems, steps and kernels."""

import re
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, model_validator
from typing_extensions import Self

from workbench.formats.rocfft.model import Kernel, Precision
from workbench.formats.rocfft.schemes import SCHEMES

PRECISIONS: dict[str, Precision] = {"sp": "single", "dp": "double", "half": "half"}
BUILTIN_TOKENS = ("kernel_token_builtin_kernel", "leafnode_token_builtin_kernel")

_ABBREVIATION = "|".join(sorted({s.abbreviation for s in SCHEMES.values()} - {""}, key=len, reverse=True))
_NUMBER = "[0-9]{1,18}"
_NUMBERS = f"{_NUMBER}(?:_{_NUMBER})*"
_PROBLEM = re.compile(
    rf"(?:(?P<abbreviation>{_ABBREVIATION})_)?(?P<lengths>{_NUMBER}(?:_{_NUMBER}){{0,2}})"
    r"_(?P<precision>sp|dp|half)_(?P<placement>ip|op)_(?P<kind>complex|real)(?:_(?P<direction>fwd|bwd))?"
    rf"(?:_batch_(?P<batch>{_NUMBER})_istride_(?P<istride>{_NUMBERS})_ostride_(?P<ostride>{_NUMBERS})"
    rf"_idist_(?P<idist>{_NUMBER})_odist_(?P<odist>{_NUMBER})"
    rf"_ioffset_(?P<ioffset>{_NUMBER})_ooffset_(?P<ooffset>{_NUMBER}))?"
)
_KERNEL = re.compile(rf"kernel_len[0-9]+(?:x[0-9]+)?_(?:single|double|half)_(?:{_ABBREVIATION})")


class Token(NamedTuple):
    """A problem's token in parts. A minimal token has none of those from `batch` on."""

    abbreviation: str | None
    lengths: tuple[int, ...]
    precision: Precision
    placement: str
    kind: str
    direction: str | None
    batch: int | None = None
    istride: tuple[int, ...] | None = None
    ostride: tuple[int, ...] | None = None
    idist: int | None = None
    odist: int | None = None
    ioffset: int | None = None
    ooffset: int | None = None

    @property
    def minimal(self) -> str:
        precision = next(short for short, name in PRECISIONS.items() if name == self.precision)
        kind = f"real_{self.direction}" if self.kind == "real" else "complex"
        return "_".join([*map(str, self.lengths), precision, self.placement, kind])

    @property
    def full(self) -> str | None:
        if self.istride is None or self.ostride is None:
            return None
        direction = [self.direction] if self.kind == "complex" else []
        layout = ["batch", self.batch, "istride", *self.istride, "ostride", *self.ostride, "idist", self.idist]
        layout += ["odist", self.odist, "ioffset", self.ioffset, "ooffset", self.ooffset]
        return "_".join(map(str, [self.minimal, *direction, *layout]))

    def describe(self) -> str:
        direction = {"fwd": " forward", "bwd": " backward"}.get(self.direction or "", "")
        placement = "in place" if self.placement == "ip" else "out of place"
        batch = "" if self.batch is None else f", batch {self.batch:,}"
        return f"{format_lengths(self.lengths)} {self.kind}{direction}, {self.precision} precision, {placement}{batch}"


def parse_token(text: str) -> Token | None:
    """Parse a token, or give None if it names no problem. rocFFT never parses one, so any name is legal."""
    if not (match := _PROBLEM.fullmatch(text)):
        return None
    if bool(match["direction"]) != (match["kind"] == "real" or bool(match["batch"])):
        return None
    precision, lengths = PRECISIONS[match["precision"]], _parse_numbers(match["lengths"])
    token = Token(match["abbreviation"], lengths, precision, match["placement"], match["kind"], match["direction"])
    if not match["batch"]:
        return token
    batch, idist, odist, ioffset, ooffset = map(int, match.group("batch", "idist", "odist", "ioffset", "ooffset"))
    return Token(
        *token[:6],
        batch,
        _parse_numbers(match["istride"]),
        _parse_numbers(match["ostride"]),
        idist,
        odist,
        ioffset,
        ooffset,
    )


def _parse_numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split("_")))


def is_kernel_token(text: str) -> bool:
    return bool(_KERNEL.fullmatch(text))


def write_kernel_token(kernel: Kernel) -> str:
    return f"kernel_len{'x'.join(map(str, kernel.shape))}_{kernel.precision}_{SCHEMES[kernel.scheme].abbreviation}"


def format_lengths(lengths: tuple[int, ...]) -> str:
    return "×".join(map(str, lengths))


_Size = Annotated[int, Field(ge=1, lt=1 << 63)]
_Distance = Annotated[int, Field(ge=0, lt=1 << 63)]


class Problem(BaseModel):
    """An FFT that a program asks for. What is left out of the layout is that of contiguous data."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    lengths: Annotated[tuple[_Size, ...], Field(min_length=1, max_length=3)]
    precision: Precision = "single"
    placement: Literal["ip", "op"] = "ip"
    kind: Literal["complex", "real"] = "complex"
    direction: Literal["fwd", "bwd"] = "fwd"
    batch: _Size = 1
    istride: tuple[_Distance, ...] | None = None
    ostride: tuple[_Distance, ...] | None = None
    idist: _Distance | None = None
    odist: _Distance | None = None
    ioffset: _Distance = 0
    ooffset: _Distance = 0

    @model_validator(mode="after")
    def _check_strides(self) -> Self:
        if any(strides is not None and len(strides) != len(self.lengths) for strides in (self.istride, self.ostride)):
            raise ValueError("istride and ostride need one number per length")
        return self

    def to_token(self) -> Token:
        in_row = out_row = self.lengths[0]
        if self.kind == "real":
            # The complex side holds half a spectrum, and in place the real rows are padded to fit it.
            half = self.lengths[0] // 2 + 1
            real = 2 * half if self.placement == "ip" else self.lengths[0]
            in_row, out_row = (real, half) if self.direction == "fwd" else (half, real)
        istride, idist = self._complete_layout(in_row, self.istride, self.idist)
        ostride, odist = self._complete_layout(out_row, self.ostride, self.odist)
        what = (self.lengths, self.precision, self.placement, self.kind, self.direction)
        return Token(None, *what, self.batch, istride, ostride, idist, odist, self.ioffset, self.ooffset)

    def _complete_layout(
        self, row: int, strides: tuple[int, ...] | None, distance: int | None
    ) -> tuple[tuple[int, ...], int]:
        extents = (row, *self.lengths[1:])
        if strides is None:
            strides = (1,)
            for extent in extents[:-1]:
                strides += (strides[-1] * extent,)
        return strides, strides[-1] * extents[-1] if distance is None else distance


def is_contiguous(token: Token) -> bool:
    """Tell whether its layout is the default one. A single transform has no use for its distances."""
    what = ("lengths", "precision", "placement", "kind", "direction")
    usual = Problem.model_construct(**{name: getattr(token, name) for name in what}).to_token()
    names = ("istride", "ostride", *(() if token.batch == 1 else ("idist", "odist")))
    return all(getattr(token, name) == getattr(usual, name) for name in names)
