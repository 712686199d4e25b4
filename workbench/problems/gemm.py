"""A matrix multiplication as a question to a library, and how to write one as text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from workbench.core.errors import WorkbenchError
from workbench.core.validation import describe_fault
from workbench.problems.bench_command import Command, read_command
from workbench.problems.datatypes import BY_CODE, find_type_name, infer_compute_input, infer_compute_type, to_fnuz

#: The order in which Tensile stores a size. Batch comes before K.
DIMENSIONS = ("m", "n", "batch", "k")
#: No part of the choice of a solution, so a question may have them and they are passed over.
LEADING = ("lda", "ldb", "ldc", "ldd")
LARGEST = (1 << 63) - 1

_SYNONYMS = {
    **{"transa": "trans_a", "transb": "trans_b", "batch_count": "batch", "b": "batch", "cus": "cu_count"},
    **{"type": "dtype", "a_type": "dtype", "precision": "dtype", "r": "dtype", "b_type": "dtype_b"},
    **{"out": "dtype_out", "d_type": "dtype_out", "c_type": "dtype_out", "output_type": "dtype_out"},
    **{"bias_vector": "bias", "activation_type": "activation", "grouped_gemm": "grouped", "use_e": "aux"},
    "gcnarchname": "arch",
}
_SIZE = re.compile(r"\[?(\d+)[x×, ]+(\d+)[x×, ]+(?:(\d+)[x×, ]+)?(\d+)\]?(?!\S)")
_BOUNDS = re.compile(r"(\d{0,18})(?:(\.\.)(\d{0,18}))?")
_EXAMPLE = "m=1024 n=512 k=1024 TN Half"
_SCALING = {"0": "", "False": "", "1": "Scalar", "True": "Scalar", "S": "Scalar", "2": "Vector", "V": "Vector"}


def _check_type(spelling: str) -> str:
    if name := find_type_name(spelling.removeprefix("c_")):
        return name
    raise ValueError(f"it should be one of {', '.join(BY_CODE)}")


def _parse_transpose(value: object) -> object:
    return "NT"[value] if isinstance(value, bool) else value.upper() if isinstance(value, str) else value


def _parse_activation(value: object) -> object:
    if not isinstance(value, str):
        return value or False
    return {"none": False, "false": False, "": False, "true": True}.get(value.lower(), value.capitalize())


def _parse_scaling(value: object) -> object:
    word = str(value).capitalize()
    return _SCALING.get(word, word)


Extent = Annotated[int, Field(gt=0, le=LARGEST)]
DataType = Annotated[str, AfterValidator(_check_type)]
Transpose = Annotated[Literal["N", "T", "C"], BeforeValidator(_parse_transpose)]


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
    bias_source: Annotated[Literal["A", "B", "D"], BeforeValidator(_parse_transpose)] | None = None
    #: A name such as Gelu, or True for whichever the kernel offers.
    activation: Annotated[bool | str, BeforeValidator(_parse_activation)] = False
    activation_no_guard: bool = False
    aux: bool = False
    aux_type: DataType | None = None
    gradient: bool = False
    grouped: bool = False
    user_args: bool = False
    scale_ab: Annotated[Literal["Scalar", "Vector", "Block", ""], BeforeValidator(_parse_scaling)] = ""
    scale_cd: bool = False
    scale_alpha_vec: int = 0
    amax_d: bool = False
    sparse: int = 0
    swizzle_a: bool = False
    swizzle_b: bool = False
    strided_batched: bool = True
    deterministic: bool = False
    stochastic_rounding: bool = False
    fp16_alt_impl: bool = False
    fp16_alt_impl_round: bool = False
    cu_efficiency: bool | None = None
    arch: str | None = None
    cu_count: Extent | None = None
    chip_id: int | None = None
    workspace_bytes: int = Field(default=128 << 20, ge=0)

    @property
    def size(self) -> tuple[int, int, int, int]:
        return self.m, self.n, self.batch, self.k

    @property
    def problem_type(self) -> str:
        """All but the size, as text. Types that follow from the others are left unsaid."""
        usual = {"dtype_b": self.dtype, "dtype_out": self.dtype, "compute_type": infer_compute_type(self.dtype)}
        usual["compute_input"] = infer_compute_input(self.dtype, self.dtype_b or self.dtype)
        options = {"trans_a": self.trans_a, "trans_b": self.trans_b, "dtype": self.dtype}
        options |= self.model_dump(exclude_defaults=True, exclude=set(DIMENSIONS))
        return format_options({name: value for name, value in options.items() if value != usual.get(name)})

    def __str__(self) -> str:
        return f"{format_size(self.size)} {self.problem_type}"


def get_transposes(gemm: Gemm) -> tuple[str, ...]:
    """Give the transposes as a kernel sees them. For real numbers, C is T."""
    is_real = not gemm.dtype.startswith("Complex")
    return tuple("T" if side == "C" and is_real else side for side in (gemm.trans_a, gemm.trans_b))


def convert_to_fnuz(gemm: Gemm) -> Gemm:
    """Give a GEMM with its 8-bit floats in the FNUZ encoding."""
    types = {name: getattr(gemm, name) for name in ("dtype", "dtype_b", "dtype_out", "compute_input", "aux_type")}
    changed = {name: to_fnuz(dtype) for name, dtype in types.items() if dtype and to_fnuz(dtype) != dtype}
    return gemm.model_copy(update=changed) if changed else gemm


def make_gemm(keywords: Mapping[str, Any]) -> Gemm:
    try:
        return Gemm(**normalise_keywords(keywords.items()))
    except ValidationError as error:
        first = error.errors()[0]
    name = first["loc"][0]
    if first["type"] == "missing":
        raise WorkbenchError(f"The GEMM has no {name}. Write it like this: {_EXAMPLE}")
    if first["type"] == "extra_forbidden":
        raise WorkbenchError(f"A GEMM has no {name!r}. Choose from: {', '.join(Gemm.model_fields)}.")
    raise WorkbenchError(f"{describe_fault(first, [name])}.")


def normalise_keywords(keywords: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Give keywords under their own names. One that is given twice must agree with itself."""
    fields: dict[str, Any] = {}
    for name, value in keywords:
        if value is None:
            continue
        earlier = fields.setdefault(_find_field_name(name), value)
        if earlier is not value and _normalise_value(earlier) != _normalise_value(value):
            raise WorkbenchError(f"{_find_field_name(name)} is given as both {earlier} and {value}. Keep one.")
    return fields


def _normalise_value(value: object) -> str:
    word = str(value).lower()
    return find_type_name(word) or {"true": "1", "false": "0"}.get(word, word)


def is_keyword(name: str) -> bool:
    return _find_field_name(name) in Gemm.model_fields


def _find_field_name(name: str) -> str:
    return _SYNONYMS.get(name.lower(), name.lower())


def parse_keywords(text: str) -> dict[str, Any]:
    """Read keywords from `m=64 n=32 k=16 TN Half bias`, from `64x32x16 TN`, or from a bench command."""
    if command := read_command(text):
        if command.doubts:
            raise WorkbenchError(next(iter(command.doubts.values())))
        return list_keywords(command)
    pairs: list[tuple[str, Any]] = []
    text = re.sub(r"\s*=\s*", "=", text.strip())
    if size := _SIZE.match(text):
        pairs += zip(DIMENSIONS, size.groups(), strict=True)
        text = text[size.end() :]
    for word in text.replace(",", " ").split():
        pairs += _word(word).items()
    return normalise_keywords(pairs)


def list_keywords(command: Command) -> dict[str, Any]:
    """List a command's keywords, without regard to its doubts."""
    lead = (word for word in command.lead if "=" in word and _is_ours(word.partition("=")[0]))
    own = [pair for word in (*lead, *command.words) for pair in _word(word).items()]
    stated = normalise_keywords([*command.stated.items(), *own])
    # The bench's own types go together, so none of them applies beside a type given in our words.
    unused = ("dtype_b", "dtype_out", "compute_type") if "dtype" in stated else ()
    return {name: value for name, value in command.defaults.items() if name not in unused} | stated


def _is_ours(name: str) -> bool:
    return is_keyword(name) or name in ("index", "top")


def parse_size(text: str, *, ranges: bool) -> tuple[int, ...]:
    """Read what `format_size` writes."""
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
        return {} if name in LEADING else {_find_field_name(name): value}
    if re.fullmatch("[NTC]{2}", word, re.IGNORECASE):
        return {"trans_a": word[0], "trans_b": word[1]}
    if find_type_name(word):
        return {"dtype": word}
    if is_keyword(word) and _find_field_name(word) not in DIMENSIONS:
        return {_find_field_name(word): True}
    raise WorkbenchError(f"{word!r} is no size, transpose, data type or feature. Write a GEMM like this: {_EXAMPLE}")


def format_size(size: Sequence[int | None]) -> str:
    """Write a size as `parse_keywords` reads it. Eight numbers are the bounds of a range, where -1 is no bound."""
    if len(size) == 2 * len(DIMENSIONS):
        bounds = ["" if bound == -1 else str(bound) for bound in size]
        pairs = zip(DIMENSIONS, bounds[::2], bounds[1::2], strict=True)
        return " ".join(f"{name}={low if low and low == high else f'{low}..{high}'}" for name, low, high in pairs)
    return " ".join(f"{name}={value}" for name, value in zip(DIMENSIONS, size, strict=True) if value is not None)


def format_options(options: Mapping[str, Any]) -> str:
    """Write keywords other than the size, as `parse_keywords` reads them."""
    rest = dict(options)
    words = [rest.pop("trans_a", "") + rest.pop("trans_b", ""), rest.pop("dtype", "")]
    for name, value in rest.items():
        words.append(name if value == 1 else f"{'out' if name == 'dtype_out' else name}={value}")
    return " ".join(filter(None, words))
