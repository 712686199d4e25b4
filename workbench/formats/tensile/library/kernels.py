"""A solution's parameters, in a form that two builds can be compared by."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec import Raw, Struct

from workbench.formats.tensile.library.encoding import decode
from workbench.formats.tensile.library.model import Solution
from workbench.formats.tensile.library.shard import Shard
from workbench.formats.tensile.parameters import Difference, differences
from workbench.formats.tensile.yaml_text import enforce_shape

# An abbreviation and its numbers, as in `MIWT4_2`, `MT128x64x32` or `WGMXCCGn1`.
_IN_NAME = re.compile(r"_(\d?[A-Z]+(?:\d[A-Z]+)?)(n?\d+(?:[_xp]n?\d+)*)(?=_|$)")
# What the build estimated about a kernel is not a setting of it.
_ESTIMATES = ("CUOccupancy", "MathClocksUnrolledLoop")
_SPELLED_OUT = {
    **{"MT": "macroTile", "MI": "matrixInstruction", "GSU": "globalSplitU", "WG": "workGroup", "SK": "streamK"},
    **{"WGM": "workGroupMapping", "SU": "staggerU", "PGR": "PrefetchGlobalRead", "GRVWA": "grvwA", "GRVWB": "grvwB"},
}


class _Launch(Struct, rename="camel"):
    size_mapping: Raw = Raw(b"\x80")


class Kernel(NamedTuple):
    """Still packed, since most kernels are the same in both builds to the byte."""

    name: str
    size_mapping: bytes

    def parameters(self) -> dict[str, Any]:
        stored = decode(self.size_mapping, dict[str, Any], self.name)
        enforce_shape(stored, self.name)
        return _parameters(self.name, stored)


def parameters_of(solution: Solution) -> dict[str, Any]:
    return _parameters(solution.name, solution.stored.get("sizeMapping", {}))


def _parameters(name: str, launch: Mapping[str, Any]) -> dict[str, Any]:
    """The launch settings, and what only the name records of how the code was generated."""
    named = _IN_NAME.findall(name, max(0, name.find("_MT")))
    return {key: value for key, value in launch.items() if key not in _ESTIMATES} | {
        key: _numbers(text) for key, text in named if _SPELLED_OUT.get(key) not in launch
    }


def kernels_of(shard: Shard) -> dict[int, Kernel]:
    launches = (decode(record, _Launch, shard.file) for record in shard.records)
    both = zip(shard.heads, launches, strict=True)
    return {head.index: Kernel(head.name, bytes(launch.size_mapping)) for head, launch in both}


def kernel_differences(before: Kernel, after: Kernel) -> list[Difference]:
    """Releases add and drop parameters, so only those that both sides record are compared."""
    if before == after:
        return []
    old, new = before.parameters(), after.parameters()
    shared = old.keys() & new.keys()
    return differences({name: old[name] for name in shared}, {name: new[name] for name in shared})


def _numbers(text: str) -> object:
    if "p" in text or len(text) > 100:
        return text
    numbers = [int(part.replace("n", "-")) for part in re.split("[_x]", text)]
    return numbers[0] if len(numbers) == 1 else numbers
