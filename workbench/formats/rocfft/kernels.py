"""The rules that one kernel's settings must keep, and editing them."""

import math
from collections.abc import Iterator, Mapping
from itertools import accumulate
from operator import mul
from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, StrictBool

from workbench.core.errors import EditError
from workbench.core.findings import Severity
from workbench.core.validation import validate
from workbench.formats.rocfft.model import TUNABLE, Kernel
from workbench.formats.rocfft.plan import format_value
from workbench.formats.rocfft.runtime import cut_name
from workbench.formats.rocfft.schemes import SINGLE_2D, find_family

_RADICES = {*range(2, 12), 13, 16, 17}
_MAX_WORKGROUP = 1024


class KernelFault(NamedTuple):
    code: str
    severity: Severity
    message: str


def find_breaches(kernel: Kernel) -> Iterator[KernelFault]:
    yield from (KernelFault("kernel-factors", "error", message) for message in _find_wrong_factors(kernel))
    yield from (KernelFault("kernel-threads", "error", message) for message in _find_wrong_threads(kernel))
    if has_invalid_half_lds(kernel):
        yield KernelFault(
            "half-lds", "error", f"half_lds gives wrong results in an {find_family(kernel.scheme)} kernel."
        )
    yield from (KernelFault("unusual-setting", "warning", message) for message in _find_unusual_settings(kernel))


def has_invalid_half_lds(kernel: Kernel) -> bool:
    return kernel.config.half_lds and find_family(kernel.scheme) in ("sbrc", "sbcr")


def _compute_workgroup_size(kernel: Kernel) -> int:
    (first, second), tpt = kernel.lengths, kernel.config.tpt
    return max(tpt[0] * second, tpt[1] * first) if kernel.scheme == SINGLE_2D else kernel.config.tpb * tpt[0]


def _find_wrong_factors(kernel: Kernel) -> Iterator[str]:
    (first, second), factors = kernel.lengths, kernel.config.factors
    listed, product = format_value("factors", factors), math.prod(factors)
    if kernel.scheme == SINGLE_2D:
        if not product or product != first * second or first not in accumulate(factors, mul):
            yield f"The factors {listed} must multiply first to {first} and then to {second}."
        return
    if not product or product != first:
        yield f"The factors {listed} multiply to {product}, not to the length {first}."
    if second:
        yield f"A 1D kernel's second length must be 0, not {second}."


def _find_wrong_threads(kernel: Kernel) -> Iterator[str]:
    config, is_2d = kernel.config, kernel.scheme == SINGLE_2D
    if not config.tpb or not all(config.tpt[: 1 + is_2d]):
        yield "tpb and tpt must be at least 1."
    elif config.wgs != (expected := _compute_workgroup_size(kernel)):
        rule = "the larger of each tpt times the other length" if is_2d else "tpb × tpt"
        yield f"wgs is {config.wgs}, but must be {rule}, which is {expected}."
    if config.wgs > _MAX_WORKGROUP:
        yield f"wgs {config.wgs} is over {_MAX_WORKGROUP} threads, so no GPU can launch the kernel."
    if is_2d and config.tpb > 1:
        yield f"A 2D kernel's tpb must be 1, not {config.tpb}."
    if not is_2d and config.tpt[1]:
        yield f"A 1D kernel's second tpt must be 0, not {config.tpt[1]}."


def _find_unusual_settings(kernel: Kernel) -> Iterator[str]:
    config, kind = kernel.config, find_family(kernel.scheme)
    if config.tpt[0] and kernel.lengths[0] % config.tpt[0]:
        yield f"tpt {config.tpt[0]} does not divide the length {kernel.lengths[0]}."
    if odd := sorted(set(config.factors) - _RADICES - {0}):
        yield f"The factor {odd[0]} is none of the radices 2 to 11, 13, 16 and 17."
    if (config.half_lds or config.buffer_inst) and not config.dir_reg:
        yield f"{'half_lds' if config.half_lds else 'buffer_inst'} is on without dir_reg."
    if config.use_3steps and kind != "sbcc":
        yield "use_3steps is on outside an sbcc kernel."
    if config.buffer_inst and kind not in ("sbcc", "sbcr"):
        yield "buffer_inst is on outside an sbcc or sbcr kernel."
    if (kernel.sbrc_trans != "NONE") != (kind == "sbrc"):
        yield f"sbrc_trans is {kernel.sbrc_trans}, but it is set in sbrc kernels and in no others."


_Amount = Annotated[int, Field(ge=0, lt=1 << 31, strict=True)]


class Settings(BaseModel):
    """The tunable settings, as an edit may give them."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    use_3steps: StrictBool
    half_lds: StrictBool
    dir_reg: StrictBool
    buffer_inst: StrictBool
    tpb: _Amount
    wgs: _Amount
    tpt: tuple[_Amount, _Amount]
    factors: Annotated[tuple[_Amount, ...], Field(min_length=1, max_length=64)]


def retune(kernel: Kernel, changes: Mapping[str, object]) -> Kernel:
    """Give `kernel` with other settings. `wgs` follows from the rest unless it is given."""
    if unknown := changes.keys() - set(TUNABLE):
        raise EditError(f"{min(unknown)} is not a tunable setting. Those are: {', '.join(TUNABLE)}.")
    values = {name: getattr(kernel.config, name) for name in TUNABLE} | dict(changes)
    if isinstance(values["tpt"], int):
        values["tpt"] = (values["tpt"], 0)
    result = _replace_settings(kernel, dict(validate(Settings, values, "The edit")))
    if "wgs" not in changes:
        result = _replace_settings(
            kernel, dict(validate(Settings, values | {"wgs": _compute_workgroup_size(result)}, "The edit"))
        )
    for breach in find_breaches(result):
        if breach.code != "unusual-setting":
            raise EditError(breach.message)
    return result


def complete_kernel(kernel: Kernel) -> Kernel:
    """Work out a missing `tpb` or `wgs` from the other, and cut `gcn_arch_name` as rocFFT does."""
    config = kernel.config
    if "tpb" not in config.model_fields_set and config.tpt[0]:
        kernel = _replace_settings(kernel, {"tpb": 1 if kernel.scheme == SINGLE_2D else config.wgs // config.tpt[0]})
    if "wgs" not in config.model_fields_set and (size := _compute_workgroup_size(kernel)) < 1 << 31:
        kernel = _replace_settings(kernel, {"wgs": size})
    name = kernel.gcn_arch_name
    return kernel if name is None else kernel.model_copy(update={"gcn_arch_name": cut_name(name)})


def _replace_settings(kernel: Kernel, settings: Mapping[str, object]) -> Kernel:
    return kernel.model_copy(update={"kernelConfig": kernel.config.model_copy(update=settings)})


def parse_numbers(name: str, text: str) -> list[int]:
    """Read whole numbers as people type them: `4 4 4`, `4,4,4`, `4x4x4` or `[4, 4, 4]`."""
    words = text.translate(str.maketrans(",;x×·*[]()", " " * 10)).split()
    if not words or not all(word.isdecimal() and len(word) < 19 for word in words):
        raise EditError(f"{name} takes whole numbers, not {text!r}.")
    return [int(word) for word in words]


def parse_settings(typed: Mapping[str, str]) -> dict[str, object]:
    """Read settings from the text of a form, by name."""
    settings: dict[str, object] = {}
    for name, text in typed.items():
        numbers = parse_numbers(name, text)
        settings[name] = numbers[0] if len(numbers) == 1 and name != "factors" else numbers
    return settings
