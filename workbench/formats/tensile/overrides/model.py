"""A row of an override file: its cells as written, and what they mean."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from workbench.formats.tensile.overrides import schema
from workbench.problems.datatypes import find_type_name
from workbench.problems.gemm import format_size

Dialect = Literal["hipblaslt", "tunableop"]

VERSION_PREFIX = "Git Version: "
VERSION = "Git Version"
#: hipBLASLt's key, then the index, in the order in which it looks for them along a header.
REQUIRED = (
    *("transA", "transB", "batch_count", "m", "n", "k"),
    *("a_type", "b_type", "c_type", "compute_type", "solution_index"),
)
#: What was measured on a row's solution.
MEASURED = ("us", "hipblaslt-Gflops", "hipblaslt-GB/s")
TUNABLEOP_COLUMNS = ("operator", "parameters", "winner", "ms")
WINNER = re.compile(r"Default|Gemm_(Hipblaslt|Rocblas)_(?:[NTC]{2}_)?(-?\d{1,18})|Gemm_(Cublaslt)_\w+", re.ASCII)

PLATFORMS = {"hipBLASLt": "ROCm", "rocBLAS": "ROCm", "cuBLASLt": "CUDA"}
OPS = ("Gemm", "GemmAndBias", "GemmStridedBatched", "ScaledGemm")

_OPERATOR = re.compile(r"(\w+?)TunableOp_([\w:<>]+)_[NTC]{2}")
_PARAMETERS = re.compile(r"([ntc])([ntc])_(\d{1,18})_(\d{1,18})_(\d{1,18})(?:_B_(\d{1,18}))?(?:_.*)?", re.ASCII)
_BACKENDS = {"Hipblaslt": "hipBLASLt", "Rocblas": "rocBLAS", "Cublaslt": "cuBLASLt"}


class RowValues(NamedTuple):
    """What a row says. `problem` is the key that the library goes by, and a part that cannot be made out is None."""

    problem: str
    op: str | None
    transposes: str | None
    dtype: str | None
    m: int | None
    n: int | None
    batch: int | None
    k: int | None
    winner: str
    backend: str | None
    solution_index: int | None
    time_ms: float | None
    kernel_name: str | None


@dataclass(frozen=True, eq=False)
class Row:
    """A row. `lines` are the 0-based lines of the file that it was read from, with its own header if it has one.

    `tail` is what follows a TunableOp row's time, such as its BLAS_PARAMS. PyTorch does not read it.
    """

    id: int
    dialect: Dialect
    cells: dict[str, str]
    lines: range
    tail: str = ""

    @cached_property
    def meaning(self) -> RowValues:
        return _parse_tuning_row(self.cells) if self.dialect == "hipblaslt" else _parse_tunableop_row(self.cells)

    @property
    def where(self) -> str:
        return f"line {self.lines.stop}" if self.lines else self.meaning.problem

    def replace_cells(self, cells: dict[str, str]) -> "Row":
        return replace(self, cells=cells)

    @property
    def is_versioned(self) -> bool:
        return schema.SCHEMA in self.cells

    @property
    def lowest_index(self) -> int:
        """The lowest index that hipBLASLt takes, which is 0 in the releases that name kernels."""
        return int(self.dialect == "hipblaslt" and not self.is_versioned and "kernel_name" not in self.cells)

    @property
    def has_ignored_index(self) -> bool:
        return self.dialect == "hipblaslt" and (self.meaning.solution_index or 0) < self.lowest_index

    @cached_property
    def rejection(self) -> str | None:
        return schema.explain_rejection(self.cells) if self.is_versioned else None

    @property
    def is_ignored(self) -> bool:
        return self.has_ignored_index or self.rejection is not None

    def explain_foreign_winner(self, platform: str | None) -> str | None:
        """Say why PyTorch on that platform has no such winner for this row's operator."""
        backend, op = self.meaning.backend or "", self.meaning.op
        if self.dialect != "tunableop" or backend not in PLATFORMS:
            return None
        if platform not in (None, PLATFORMS[backend]):
            return f"{self.meaning.winner} is a kernel of {backend}, and this file is for {platform}."
        if backend == "rocBLAS" and op in ("GemmAndBias", "ScaledGemm"):
            return f"{self.meaning.winner} is a kernel of rocBLAS, which PyTorch does not offer for {op}."
        if backend == "hipBLASLt" and (self.meaning.dtype or "").startswith("Complex"):
            return f"{self.meaning.winner} is a kernel of hipBLASLt, which PyTorch does not offer for complex types."
        return None

    @property
    def precedence(self) -> str:
        """Which of the rows with this key the library takes."""
        return "the last finished search wins" if self.is_versioned else "the first wins"

    @property
    def arch(self) -> str | None:
        return self.cells.get("gcnArchName", "").partition(":")[0].lower() or None


def _parse_tuning_row(cells: dict[str, str]) -> RowValues:
    m, n, batch, k, index = (int(cells[name]) for name in ("m", "n", "batch_count", "k", "solution_index"))
    transposes = (cells["transA"][:1] or "?") + (cells["transB"][:1] or "?")
    types = [cells[name] for name in ("a_type", "b_type", "c_type", "compute_type")]
    problem = f"{format_size((m, n, batch, k))} {transposes} {'/'.join(types)}"
    if schema.SCHEMA in cells:
        problem += "".join(f" {name}={cells[name]}" for name in schema.WIDER_KEY if cells.get(name, "0") != "0")
    name = next((cells[column] for column in schema.NAME_COLUMNS if cells.get(column)), None)
    time = _parse_time(cells.get("us"), 1000)
    dtype = find_type_name(types[0]) or types[0]
    return RowValues(problem, "Gemm", transposes, dtype, m, n, batch, k, str(index), "hipBLASLt", index, time, name)


def _parse_tunableop_row(cells: dict[str, str]) -> RowValues:
    operator, size = _OPERATOR.fullmatch(cells["operator"]), _PARAMETERS.fullmatch(cells["parameters"])
    op, dtype = (operator[1], find_type_name(operator[2]) or operator[2]) if operator else (None, None)
    m, n, k, batch = (int(number or 1) for number in size.groups()[2:]) if size else (None, None, None, None)
    winner = WINNER.fullmatch(cells["winner"])
    backend = _BACKENDS.get(winner[1] or winner[3], "Default") if winner else None
    index = int(winner[2]) if winner and winner[2] else None
    problem, transposes = f"{cells['operator']} {cells['parameters']}", (size[1] + size[2]).upper() if size else None
    time = _parse_time(cells.get("ms"), 1)
    return RowValues(problem, op, transposes, dtype, m, n, batch, k, cells["winner"], backend, index, time, None)


def _parse_time(cell: str | None, per_ms: int) -> float | None:
    """Parse a time. 0, `inf`, `nan` and `failed` are no measurements, and give None."""
    try:
        time = float(cell or 0) / per_ms
    except ValueError:
        return None
    return time if time > 0 and math.isfinite(time) else None
