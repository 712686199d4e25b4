"""Engine names and ids. Engines are the same when their ids are, however they are spelled."""

import difflib
import re
from functools import lru_cache
from itertools import chain

REGISTERED = (
    "MIOPEN_ENGINE",
    "MIOPEN_ENGINE_DETERMINISTIC",
    "HIPBLASLT_ENGINE",
    "HIP_MLOPS_ENGINE",
    "ASM_SDPA_ENGINE",
    "ROCKE_ENGINE",
)
_IN_OTHER_REVISIONS = (
    *("FUSILLI_ENGINE", "HIP_KERNEL_ENGINE", "HIP_FLASH2_ENGINE", "ROCBLAS_MATMUL_ENGINE"),
    *(f"{library}_CONV{kind}_ENGINE" for library in ("ROCBLAS", "HIPBLASLT") for kind in ("", "_TF32", "_RPR")),
)
_KNOWN = REGISTERED + _IN_OTHER_REVISIONS
_SHORTEST_STUB = 8
_VERSION = re.compile(r"_V?\d+$|(?<=[A-Z])\d+(?=_ENGINE$)")


def wrap_to_int64(value: int) -> int:
    """Give the low 64 bits, as C++ reads them into an int64."""
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)


def _parse_number(name: str) -> int | None:
    if match := re.fullmatch("0[xX]0*([0-9a-fA-F]{1,16})", name):
        return wrap_to_int64(int(match[1], 16))
    if match := re.fullmatch(r"\+?(-?)0*([0-9]{1,19})", name):
        value = int(match[1] + match[2])
        return value if value == wrap_to_int64(value) else None
    return None


@lru_cache(maxsize=4096)
def engine_id(name: str) -> int:
    """Give the signed 64-bit id that hipDNN makes of an engine's name.

    Args:
        name: A number, which is taken as it is, or any other text, which is hashed with FNV-1a.

    Examples:
        >>> wb.hipdnn.engine_id("0x10")
        16
    """
    if (number := _parse_number(name)) is not None:
        return number
    digest = 0xCBF29CE484222325
    for byte in name.encode(errors="replace"):
        digest = (digest ^ byte) * 0x100000001B3 % (1 << 64)
    return wrap_to_int64(digest) if name else 0


_NAMES_BY_ID = {engine_id(name): name for name in _KNOWN}


@lru_cache(maxsize=4096)
def name_engine(name: str) -> str:
    """Give the registered name for an id that has one, and otherwise the name as written."""
    return _NAMES_BY_ID.get(engine_id(name), name)


def suggest_name(name: str) -> str | None:
    """Suggest what a name that is nearly a registered one, or nearly an id, should have been."""
    if engine_id(name) in _NAMES_BY_ID or _parse_number(name) is not None:
        return None
    bare = name.strip()
    if bare != name and _parse_number(bare) is not None:
        return bare
    if re.fullmatch("[0-9]{19,20}", bare) and int(bare) < 1 << 64:
        return name_engine(hex(int(bare)))
    if f"{bare.upper()}_ENGINE" in _KNOWN:
        return f"{bare.upper()}_ENGINE"
    close = difflib.get_close_matches(bare.upper(), _KNOWN, n=1, cutoff=0.88)
    cut_short = (known for known in _KNOWN if len(bare) >= _SHORTEST_STUB and known.startswith(bare.upper()))
    return next(chain(close, cut_short), None)


def may_be_successor(name: str) -> bool:
    """Tell whether it is a registered name with another version, as a plug-in or a later release may well have."""
    return _VERSION.sub("", name) in {_VERSION.sub("", known) for known in _KNOWN}
