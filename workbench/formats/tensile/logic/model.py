"""What a logic file holds, whichever of its two layouts it has."""

import marshal
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from workbench.formats.tensile.asserts import Assert, read_parameter_asserts
from workbench.formats.tensile.logic.problem_type import complete_problem_type
from workbench.formats.tensile.parameters import Parameters, compute_fingerprint, keep_essential
from workbench.formats.tensile.xcc import explain_xcc_fault
from workbench.problems.gemm import DIMENSIONS, LARGEST, format_options

#: The keys of the mapping layout, in the order of the list layout.
SECTIONS = (
    *("MinimumRequiredVersion", "ScheduleName", "ArchitectureName", "DeviceNames", "ProblemType", "Solutions"),
    *("IndexOrder", "ExactLogic", "RangeLogic", "TileSelectionIndices", "PerfMetric", "LibraryType"),
)
#: Kinds of file whose solutions are a pool, with no table.
POOLS = ("FreeSize", "Prediction")
#: Kinds of table that take the nearest size. The build leaves the batch out of their keys.
_BY_DISTANCE = ("Euclidean", "Manhattan", "Ratio", "JSD", "Random")
_VARIANTS = {"Fp16AltImpl": "fp16_alt_impl", "Fp16AltImplRound": "fp16_alt_impl_round"}
NAMES = ("SolutionNameMin", "SolutionName", "KernelNameMin", "CustomKernelName", "BaseName")
# Numbers and names follow from the rest, and older files repeat the problem type in every solution.
_NOT_PARAMETERS = ("SolutionIndex", "SolutionNameMin", "SolutionName", "KernelNameMin", "BaseName", "ProblemType")


class Row(NamedTuple):
    """A row of the table.

    `id` is its position in the file as read, or above those if new. A `perf` of 0 is no record.
    """

    id: int
    key: tuple[int, ...]
    solution: int
    perf: float


class Malformed(NamedTuple):
    """A row that cannot be read. `id` is as for a `Row`, and `key` is empty unless that much of it is sound."""

    id: int
    key: tuple[int, ...]
    excerpt: str


class Target(BaseModel):
    """What an edit may point a size at."""

    solution: int = Field(ge=0, le=LARGEST)
    perf: float = Field(ge=0, allow_inf_nan=False)


@dataclass(frozen=True, eq=False)
class Solution:
    """A solution. `stored` is as written, and `origin` its position in the file as read, or None for one merged in."""

    stored: dict[Any, Any]
    defaults: dict[Any, Any]
    origin: int | None
    #: One that was merged in keeps its lines from the file that it came from, without their indent.
    text: str = ""

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """All that makes it this kernel, with the defaults filled in."""
        filled = self.defaults | self.stored
        for name in _NOT_PARAMETERS:
            filled.pop(name, None)
        return filled

    @cached_property
    def packed(self) -> bytes:
        """Bytes that are equal for parameters of the same order, types and values, as most are across a change."""
        # Later versions note which objects are shared.
        return marshal.dumps(self.parameters, 2)

    @cached_property
    def record(self) -> bytes:
        """All that is stored but its number, and so its names too."""
        return self.packed + repr([self.stored.get(name) for name in _NOT_PARAMETERS[1:]]).encode()

    @cached_property
    def fingerprint(self) -> Hashable:
        """A value that is equal exactly for one kernel, but is slow to compute."""
        return compute_fingerprint(keep_essential(self.parameters))

    @cached_property
    def asserts(self) -> frozenset[Assert]:
        return read_parameter_asserts(self.parameters)

    def find_xcc_fault(self, cu_count: int | None) -> str:
        """Say why a library would reject this at any size in a file for that CU count, or give ""."""
        parameters = self.parameters
        return explain_xcc_fault(
            parameters.get("WorkGroupMappingXCC"), parameters.get("WorkGroupMappingXCCGroup", -1), cu_count
        )

    @property
    def kernel_name(self) -> str:
        """The name by which a profiler shows it. Several solutions can share one kernel."""
        return str(self.stored.get("CustomKernelName") or self.stored.get("KernelNameMin") or self.name)

    @property
    def name(self) -> str:
        return next((str(self.stored[key]) for key in NAMES if self.stored.get(key)), "")


@dataclass(frozen=True)
class Header:
    """The top of a file. `settings` has everything outside the solutions and the table, by name."""

    is_mapping: bool
    arch: str
    cu_count: int | None
    rule: str
    problem_type: Parameters
    defaults: dict[Any, Any]
    settings: Parameters

    @property
    def size_length(self) -> int:
        """How many numbers of a key identify it. Further ones are leading dimensions, which selection ignores."""
        return len(DIMENSIONS) * (2 if self.rule == "Range" else 1)

    @property
    def opt_in(self) -> str | None:
        """The keyword that a GEMM needs in order to reach one of rocBLAS's variant files."""
        return _VARIANTS.get(str(self.settings.get("Variant")))

    @property
    def ignores_batch(self) -> bool:
        return self.rule in _BY_DISTANCE

    def identify(self, key: tuple[int, ...]) -> tuple[int, ...]:
        """Give as much of a key as a built library tells apart."""
        return (key[0], key[1], key[3]) if self.rule in _BY_DISTANCE else key[: self.size_length]

    @cached_property
    def deciding(self) -> dict[str, Any]:
        return complete_problem_type(self.problem_type)

    @property
    def transposes(self) -> str:
        keys = self.deciding
        return "".join("NTC"[(f"Transpose{side}" in keys) * (1 + (f"ComplexConjugate{side}" in keys))] for side in "AB")

    @property
    def gpu(self) -> str:
        return self.arch + (f" with {self.cu_count} CUs" if self.cu_count else "")

    @property
    def label(self) -> str:
        """What the file is for, such as `TN Half out=Float on gfx942`."""
        return f"{self.problem_type_label} on {self.gpu}"

    @property
    def problem_type_label(self) -> str:
        dtype, out = self.deciding["DataType"], self.deciding["DestDataType"]
        options = {"trans_a": self.transposes, "dtype": dtype} | ({"dtype_out": out} if out != dtype else {})
        return format_options(options)
