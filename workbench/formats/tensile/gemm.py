"""A matrix multiplication as a question to a library, and how to write one as text."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from workbench.core.errors import WorkbenchError
from workbench.formats.tensile.datatypes import BY_CODE, type_name

#: The order in which Tensile stores a size. Batch comes before K.
DIMENSIONS = ("m", "n", "batch", "k")
LARGEST = (1 << 63) - 1

_SYNONYMS = {
    **{"transa": "trans_a", "transb": "trans_b", "batch_count": "batch", "b": "batch", "cus": "cu_count"},
    **{"type": "dtype", "a_type": "dtype", "precision": "dtype", "r": "dtype", "b_type": "dtype_b"},
    **{"out": "dtype_out", "d_type": "dtype_out", "c_type": "dtype_out", "output_type": "dtype_out"},
    **{"bias_vector": "bias", "activation_type": "activation", "grouped_gemm": "grouped", "use_e": "aux"},
}
_OPTION = re.compile(r"(?<!\S)--?([A-Za-z]\w*)(?:[ =]+(?!--?[A-Za-z])(\S+))?")
_SIZE = re.compile(r"\[?(\d+)[x×, ]+(\d+)[x×, ]+(?:(\d+)[x×, ]+)?(\d+)\]?(?!\S)")
_BOUNDS = re.compile(r"(\d{0,18})(?:(\.\.)(\d{0,18}))?")
_EXAMPLE = "m=1024 n=512 k=1024 TN Half"


def _known_type(spelling: str) -> str:
    if name := type_name(spelling.removeprefix("c_")):
        return name
    raise ValueError(f"it should be one of {', '.join(BY_CODE)}")


def _transpose(value: object) -> object:
    return "NT"[value] if isinstance(value, bool) else value.upper() if isinstance(value, str) else value


def _activation(value: object) -> object:
    if not isinstance(value, str):
        return value or False
    return {"none": False, "false": False, "": False, "true": True}.get(value.lower(), value.capitalize())


Extent = Annotated[int, Field(gt=0, le=LARGEST)]
DataType = Annotated[str, AfterValidator(_known_type)]
Transpose = Annotated[Literal["N", "T", "C"], BeforeValidator(_transpose)]


class Gemm(BaseModel):
    """The defaults are a plain GEMM: one type throughout, packed strides and no epilogue."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    m: Extent
    n: Extent
    k: Extent
    batch: Extent = 1
    trans_a: Transpose = "N"
    trans_b: Transpose = "N"
    dtype: DataType = "Half"
    dtype_b: DataType | None = None
    dtype_out: DataType | None = None
    compute_type: DataType | None = None
    compute_input: DataType | None = None
    xf32: bool = False
    #: 1 (or True) runs along M and 2 along N, here and in `scale_alpha_vec`.
    bias: int = 0
    bias_type: DataType | None = None
    bias_source: Annotated[Literal["A", "B", "D"], BeforeValidator(_transpose)] | None = None
    #: A name such as Gelu, or True for whichever the kernel offers.
    activation: Annotated[bool | str, BeforeValidator(_activation)] = False
    activation_no_guard: bool = False
    aux: bool = False
    aux_type: DataType | None = None
    gradient: bool = False
    grouped: bool = False
    user_args: bool = False
    scale_ab: str = ""
    scale_cd: bool = False
    scale_alpha_vec: int = 0
    amax_d: bool = False
    sparse: int = 0
    swizzle_a: bool = False
    swizzle_b: bool = False
    strided_batched: bool = True
    deterministic: bool = False
    stochastic_rounding: bool = False
    cu_efficiency: bool | None = None
    arch: str | None = None
    cu_count: Extent | None = None
    chip_id: int | None = None
    workspace_bytes: int = Field(default=128 << 20, ge=0)

    @property
    def size(self) -> tuple[int, int, int, int]:
        return self.m, self.n, self.batch, self.k

    def __str__(self) -> str:
        options = self.model_dump(exclude_defaults=True, exclude=set(DIMENSIONS))
        stated = {"trans_a": self.trans_a, "trans_b": self.trans_b, "dtype": self.dtype}
        return f"{size_text(self.size)} {options_text(stated | options)}"


def make_gemm(keywords: Mapping[str, Any]) -> Gemm:
    try:
        return Gemm(**{_field(name): value for name, value in keywords.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
    name = first["loc"][0]
    if first["type"] == "missing":
        raise WorkbenchError(f"The GEMM has no {name}. Write it like this: {_EXAMPLE}")
    if first["type"] == "extra_forbidden":
        raise WorkbenchError(f"A GEMM has no {name!r}. Choose from: {', '.join(Gemm.model_fields)}.")
    cause = first["msg"].removeprefix("Value error, ").replace("Input", "it", 1)
    raise WorkbenchError(f"{name} cannot be {first['input']!r}: {cause}.")


def is_keyword(name: str) -> bool:
    return _field(name) in Gemm.model_fields


def _field(name: str) -> str:
    return _SYNONYMS.get(name.lower(), name.lower())


def parse_keywords(text: str) -> dict[str, Any]:
    """Keywords from `m=64 n=32 k=16 TN Half bias`, from `64x32x16 TN`, or from a hipblaslt-bench command."""
    if _OPTION.search(text):
        options = {_field(name): value or True for name, value in _OPTION.findall(text) if is_keyword(name)}
        # The bench names these even when they are not in use.
        unused = {"bias": ("bias_type", "bias_source"), "aux": ("aux_type",)}
        dropped = {name for flag, names in unused.items() if flag not in options for name in names}
        return {name: value for name, value in options.items() if name not in dropped}
    keywords: dict[str, Any] = {}
    text = re.sub(r"\s*=\s*", "=", text.strip())
    if size := _SIZE.match(text):
        keywords = {name: value for name, value in zip(DIMENSIONS, size.groups(), strict=True) if value}
        text = text[size.end() :]
    for word in text.replace(",", " ").split():
        keywords |= _word(word)
    return keywords


def parse_size(text: str, *, ranges: bool) -> tuple[int, ...]:
    """The inverse of `size_text`."""
    keywords = parse_keywords(text)
    if not ranges:
        return make_gemm(keywords).size
    bounds: list[int] = []
    for name in DIMENSIONS:
        found = _BOUNDS.fullmatch(str(keywords.get(name, 1 if name == "batch" else "")))
        if not found or not found[0]:
            raise WorkbenchError(f"Give {name} a value or a range, like this: m=1..4 n=9.. batch=1 k=8..4096")
        bounds += [int(found[1] or -1), int((found[3] if found[2] else found[1]) or -1)]
    return tuple(bounds)


def _word(word: str) -> dict[str, Any]:
    name, equals, value = word.partition("=")
    if equals:
        return {_field(name): value}
    if re.fullmatch("[NTC]{2}", word, re.IGNORECASE):
        return {"trans_a": word[0], "trans_b": word[1]}
    if type_name(word):
        return {"dtype": word}
    if is_keyword(word) and _field(word) not in DIMENSIONS:
        return {_field(word): True}
    raise WorkbenchError(f"{word!r} is no size, transpose, data type or feature. Write a GEMM like this: {_EXAMPLE}")


def size_text(size: Sequence[int | None]) -> str:
    """A size as `parse_keywords` reads it. Eight numbers are the bounds of a range, where -1 is no bound."""
    if len(size) == 2 * len(DIMENSIONS):
        bounds = ["" if bound == -1 else str(bound) for bound in size]
        pairs = zip(DIMENSIONS, bounds[::2], bounds[1::2], strict=True)
        return " ".join(f"{name}={low if low and low == high else f'{low}..{high}'}" for name, low, high in pairs)
    return " ".join(f"{name}={value}" for name, value in zip(DIMENSIONS, size, strict=True) if value is not None)


def options_text(options: Mapping[str, Any]) -> str:
    """Keywords other than the size, as `parse_keywords` reads them."""
    rest = dict(options)
    words = [rest.pop("trans_a", "") + rest.pop("trans_b", ""), rest.pop("dtype", "")]
    for name, value in rest.items():
        words.append(name if value == 1 else f"{'out' if name == 'dtype_out' else name}={value}")
    return " ".join(filter(None, words))
