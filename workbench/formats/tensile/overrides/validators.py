"""The lines that tie a file to one build. PyTorch rejects a file unless their names are exactly its own."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence

from workbench.core.errors import EditError
from workbench.core.findings import Finding
from workbench.formats.tensile.overrides.model import PLATFORMS, VERSION, VERSION_PREFIX, Dialect, Row

#: HIP_VERSION took the place of ROCM_VERSION.
_RUNTIMES = ("ROCM_VERSION", "HIP_VERSION")
_LIBRARIES = ("HIPBLASLT_VERSION", "ROCBLAS_VERSION")
_ROCM = (*_RUNTIMES, "GCN_ARCH_NAME", *_LIBRARIES)
_CUDA = ("CUBLASLT_VERSION", "CUDA_DEVICE")
_NAMES = {"tunableop": ("PT_VERSION", *_ROCM, *_CUDA), "hipblaslt": (VERSION,)}
#: These releases have a library's validator only while that library is in use.
_EARLY = re.compile(r"2\.[0-4](?!\d)")
_COPY = "Copy the line from a file that this build wrote."


def check_validator(dialect: Dialect, name: str, value: str) -> tuple[str, str]:
    name, value = _check_plain(name), _check_plain(value)
    if name not in _NAMES[dialect]:
        raise EditError(f"There is no validator {name!r}. {_suggest_name(dialect, name)}")
    # A build of hipBLASLt from outside git has an empty version.
    if not value and dialect == "tunableop":
        raise EditError(f"{name} needs a value: PyTorch rejects a file with an empty one. {_COPY}")
    return name, value


def explain_missing_version(dialect: Dialect, validators: Mapping[str, str], rows: Sequence[Row]) -> str | None:
    """Say why the library would ignore the file, for want of a line that says which build it is for."""
    if dialect == "tunableop":
        return None if "PT_VERSION" in validators else "There is no PT_VERSION validator, so PyTorch rejects the file."
    if VERSION in validators or all(row.meaning.kernel_name or row.is_versioned for row in rows):
        return None
    return f"There is no {VERSION_PREFIX.strip()!r} line, so hipBLASLt ignores the file."


def check(dialect: Dialect, validators: Mapping[str, str], rows: Sequence[Row]) -> Iterator[Finding]:
    if cause := explain_missing_version(dialect, validators, rows):
        yield Finding("no-version", "error", cause, "line 1", _COPY)
    if dialect == "hipblaslt":
        return
    for name, value in validators.items():
        if name not in _NAMES[dialect]:
            message = f"PyTorch has no validator {name!r}, so it rejects the file."
            remedy = f"Remove it. {_suggest_name(dialect, name)}"
            yield Finding("unknown-validator", "error", message, f"validator {name}", remedy)
        elif not value:
            message = f"{name} has no value, so PyTorch rejects the file."
            yield Finding("empty-validator", "error", message, f"validator {name}", _COPY)
    rocm, cuda = ([name for name in names if name in validators] for names in (_ROCM, _CUDA))
    if clash := (rocm[0], cuda[0]) if rocm and cuda else _RUNTIMES if set(_RUNTIMES) <= set(rocm) else None:
        message = f"No build of PyTorch has both {clash[0]} and {clash[1]}, so each rejects the file."
        yield Finding("extra-validator", "error", message, "the validators", "Remove the one that yours lacks.")
    elif absent := [name for name in _list_expected(validators, rows) if not validators.keys() & name.split(" or ")]:
        message = f"The validators lack {', '.join(absent)}. PyTorch rejects a file that lacks one of its own."
        yield Finding("missing-validator", "error", message, "the validators", _COPY)


def find_platform(validators: Mapping[str, str], rows: Sequence[Row]) -> str | None:
    """Name a TunableOp file's platform, "ROCm" or "CUDA". Its winners tell only where its validators do not."""
    rocm, cuda = (bool(validators.keys() & names) for names in (_ROCM, _CUDA))
    if not rocm and not cuda:
        named = {PLATFORMS.get(row.meaning.backend or "") for row in rows}
        # A ROCm build always has validators of its own.
        rocm, cuda = "ROCm" in named, "CUDA" in named or ("PT_VERSION" in validators and "ROCm" not in named)
    return None if rocm == cuda else "ROCm" if rocm else "CUDA"


def _list_expected(validators: Mapping[str, str], rows: Sequence[Row]) -> Sequence[str]:
    """List the validators beside PT_VERSION, which is all that a CUDA build without cuBLASLt tuning has."""
    backends, platform = {row.meaning.backend for row in rows}, find_platform(validators, rows)
    if platform != "ROCm" and (validators.keys() & _CUDA or "cuBLASLt" in backends):
        return _CUDA
    if platform == "ROCm":
        early = _EARLY.match(validators.get("PT_VERSION", ""))
        used = {f"{backend}_VERSION".upper() for backend in backends}
        return (" or ".join(_RUNTIMES), "GCN_ARCH_NAME", *(name for name in _LIBRARIES if name in used or not early))
    return ()


def _suggest_name(dialect: Dialect, name: str) -> str:
    if close := difflib.get_close_matches(name.upper(), _NAMES[dialect], 1, 0.8):
        return f"Did you mean {close[0]}?"
    return f"The validators of such a file are: {', '.join(_NAMES[dialect])}."


def _check_plain(text: str) -> str:
    if not isinstance(text, str) or not text.isprintable() or not text.isascii() or re.search('[,;|"]', text):
        raise EditError(f"{text!r} cannot stand in a version line: use plain characters, with no comma or quote.")
    return text.strip()
