"""A solution's parameters, in a form that two builds can be compared by."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import Raw, Struct

from workbench.core.limits import enforce_shape
from workbench.formats.tensile.asserts import SIZE_PREDICATES, Assert, read_predicate_asserts
from workbench.formats.tensile.library.encoding import decode
from workbench.formats.tensile.library.model import Solution
from workbench.formats.tensile.library.shard import Shard
from workbench.formats.tensile.parameters import find_differences
from workbench.model.kernel_changes import Difference

# An abbreviation and its numbers, as in `MIWT4_2`, `MT128x64x32` or `WGMXCCGn1`.
_SETTING = re.compile(r"(\d?[A-Z]+(?:\d[A-Z]+)?)(n?\d{1,18}(?:[_xp]n?\d{1,18})*)")
_WORD_BREAK = re.compile(r"_(?=\d?[A-Z])")
# What the build estimated about a kernel, and the GPU that it was compiled for.
_NOT_SETTINGS = ("CUOccupancy", "MathClocksUnrolledLoop", "ISA")
_SPELLED_OUT = {
    **{"MT": "macroTile", "MI": "matrixInstruction", "GSU": "globalSplitU", "WG": "workGroup", "SK": "streamK"},
    **{"WGM": "workGroupMapping", "SU": "staggerU", "PGR": "PrefetchGlobalRead", "GRVWA": "grvwA", "GRVWB": "grvwB"},
}


class _Launch(Struct, rename="camel"):
    size_mapping: Raw = Raw(b"\x80")
    problem_predicate: Raw = Raw(b"\x80")


class _Term(Struct, gc=False):
    type: str = ""
    index: int = 0
    value: Raw = Raw(b"\x90")


class Kernel(NamedTuple):
    """A kernel that is still packed, since most are the same in both builds to the byte."""

    name: str
    size_mapping: bytes


def read_parameters(solution: Solution) -> dict[str, Any]:
    return _collect_parameters(solution.name, solution.stored.get("sizeMapping", {}))


# Large enough for the two sides of a shard, whose kernels are compared with each other many times.
@lru_cache(maxsize=4096)
def unpack_parameters(kernel: Kernel) -> dict[str, Any]:
    stored = decode(kernel.size_mapping, dict[str, Any], kernel.name)
    enforce_shape(stored, kernel.name)
    return _collect_parameters(kernel.name, stored)


def _collect_parameters(name: str, launch: Mapping[str, Any]) -> dict[str, Any]:
    """Collect the launch settings, and what only the name records of how the code was generated."""
    parameters = dict(filter(None, map(_parse_setting, _WORD_BREAK.split(name[max(0, name.find("_MT")) :]))))
    for key in (short for short, long in _SPELLED_OUT.items() if long in launch):
        parameters.pop(key, None)
    parameters.update(launch)
    for key in _NOT_SETTINGS:
        parameters.pop(key, None)
    return parameters


def read_kernels(shard: Shard) -> tuple[dict[int, Kernel], dict[int, bytes]]:
    """Give each kernel and its packed predicate by index. Most predicates are alike, and share their bytes."""
    kernels, predicates, distinct = {}, {}, dict[bytes, bytes]()
    for head, record in zip(shard.heads, shard.records, strict=True):
        launch = decode(record, _Launch, shard.file)
        kernels[head.index] = Kernel(head.name, bytes(launch.size_mapping))
        predicate = bytes(launch.problem_predicate)
        predicates[head.index] = distinct.setdefault(predicate, predicate)
    return kernels, predicates


@lru_cache(maxsize=4096)
def read_asserts(predicate: bytes) -> frozenset[Assert]:
    """Read what a solution's packed predicate demands of a size."""
    whole = decode(predicate, _Term, "a solution")
    listed = decode(whole.value, list[_Term], "a solution") if whole.type == "And" else [whole]
    on_sizes = (term for term in listed if term.type in SIZE_PREDICATES)
    return read_predicate_asserts(
        (term.type, term.index, decode(term.value, object, "a solution")) for term in on_sizes
    )


def compare_kernels(before: Kernel, after: Kernel) -> list[Difference]:
    """Compare only the parameters that both sides record, since releases add and drop some."""
    if before == after:
        return []
    old, new = unpack_parameters(before), unpack_parameters(after)
    names = [name for name, value in old.items() if new.get(name, value) != value]
    return find_differences({name: old[name] for name in names}, {name: new[name] for name in names})


@lru_cache(maxsize=8192)
def _parse_setting(word: str) -> tuple[str, object] | None:
    if not (match := _SETTING.fullmatch(word)):
        return None
    if "p" in match[2]:
        return match[1], match[2]
    numbers = [int(part.replace("n", "-")) for part in re.split("[_x]", match[2])]
    return match[1], numbers[0] if len(numbers) == 1 else numbers
