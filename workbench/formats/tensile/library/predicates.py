"""Whether a predicate holds for a GEMM: yes, no, or the files cannot tell."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from workbench.core.units import format_byte_size
from workbench.formats.tensile import xcc
from workbench.formats.tensile.library.model import Predicate, Solution
from workbench.formats.tensile.library.problem_type import (
    CAPABLE,
    DEVICE,
    EQUAL,
    LABELS,
    describe_predicates,
    list_terms,
    name_operation,
)
from workbench.problems.datatypes import has_only_fnuz, infer_compute_input, infer_compute_type, to_fnuz
from workbench.problems.gemm import Gemm

_MAX_WORKGROUPS = 1 << 24
_CU_EFFICIENCY_BELOW = 1500**3
_TENSORS = {"A": 0, "B": 1, "D": 3}
_ALWAYS = {*LABELS, "ActivationComputeType", "KernelLanguageCompatible", "ArithmeticUnitCompatible"}
_ASSUMED = ("Buffer", "Stride", "CDStridesEqual", xcc.CHECK, "SynchronizerSizeCheck")
_OPT_IN = ("FalsePred", "Experimental")
ASSUMPTION = "Strides, the 4 GiB offset limits and launch limits are assumed to hold, as they do at ordinary sizes."

_ON_ONE_SIZE: dict[str, Callable[[int, Any], bool]] = {
    "SizeEqual": operator.eq,
    "SizeGreaterThan": operator.gt,
    "SizeLessThan": operator.lt,
    "SizeMultiple": lambda size, value: size % value == 0,
    "SizeInRange": lambda size, value: value.get("min", 0) <= size < value.get("max", size + 1),
}


def _do_workgroups_fit(gemm: Gemm, value: Any) -> bool:
    tile_m, tile_n, split = value
    return bool(-(-gemm.m // tile_m) * -(-gemm.n // tile_n) * max(split, 1) * gemm.batch <= _MAX_WORKGROUPS)


def _can_split_k(gemm: Gemm, value: Any) -> bool:
    return bool(value[1] <= 1 or gemm.k >= value[0] * value[1] if isinstance(value, list) else gemm.k >= value)


def _is_small(gemm: Gemm, _: Any) -> bool:
    automatic = gemm.m * gemm.n * gemm.batch * gemm.k < _CU_EFFICIENCY_BELOW
    return automatic if gemm.cu_efficiency is None else gemm.cu_efficiency


_ON_THE_GEMM: dict[str, Callable[[Gemm, Any], object]] = {
    "Processor": lambda g, value: g.arch is None or g.arch.partition(":")[0] == value,
    "OperationIdentifierEqual": lambda g, value: name_operation(g) == value,
    "F32XdlMathOp": lambda g, value: (value == "XFloat32") == (g.xf32 or "XFloat32" in (g.dtype, g.compute_type)),
    "Activation": lambda g, value: not g.activation or value != "None",
    "ActivationEnumWhiteList": lambda g, value: isinstance(g.activation, bool) or g.activation in value,
    "BiasDataTypeWhiteList": lambda g, value: not g.bias or g.bias_type in (None, *value),
    "BiasSrcWhiteList": lambda g, value: not g.bias or not g.bias_source or _TENSORS[g.bias_source] in value,
    "DataTypeE": lambda g, value: not g.aux or g.aux_type in (None, value),
    "Free0SizeMultiple": lambda g, value: g.m % value == 0,
    "Free1SizeMultiple": lambda g, value: g.n % value == 0,
    "BoundSizeMultiple": lambda g, value: g.k % value == 0,
    "LeadingFree0SizesGreaterOrEqual": lambda g, value: g.m >= value,
    "LeadingFree1SizesGreaterOrEqual": lambda g, value: g.n >= value,
    "GlobalSplitUCheckMinK": _can_split_k,
    "WorkgroupNumberCheck": _do_workgroups_fit,
    "CUEfficiency": _is_small,
    "Fp16AltImpl": lambda g, _: g.fp16_alt_impl,
    "Fp16AltImplRound": lambda g, _: g.fp16_alt_impl_round,
}


_MULTIPLES = ("Free0SizeMultiple", "Free1SizeMultiple", "BoundSizeMultiple")
_MINIMA = ("LeadingFree0SizesGreaterOrEqual", "LeadingFree1SizesGreaterOrEqual")
_BY_SIZE = {
    *_ON_ONE_SIZE,
    *_MULTIPLES,
    *_MINIMA,
    "GlobalSplitUCheckMinK",
    "WorkgroupNumberCheck",
    "CUEfficiency",
    "WorkspaceCheck",
}
_OF_A_SOLUTION = ("hardwarePredicate", "problemPredicate", "taskPredicate")


def _holds_for_any_size(predicate: Predicate, launch: Mapping[str, Any]) -> bool:
    kind, value = predicate["type"], predicate.get("value")
    if kind == "WorkspaceCheck":
        return int(launch.get("globalSplitU", 1)) <= 1
    if kind == "GlobalSplitUCheckMinK" and isinstance(value, list):
        return bool(value[1] <= 1)
    return kind in (*_MULTIPLES, *_MINIMA) and value == 1


class Failure(NamedTuple):
    """A predicate that does not hold. `certain` is False for one that is unknown here, and so may well hold."""

    predicate: Predicate
    certain: bool = True
    detail: str = ""

    def __str__(self) -> str:
        return describe_predicates(self.predicate) + (f" ({self.detail})" if self.detail else "")


class Judge:
    """A tester of predicates for one GEMM, which notes what it had to assume."""

    def __init__(
        self, gemm: Gemm, archs: Sequence[str] = (), settled: dict[tuple[str, int], list[Predicate]] | None = None
    ) -> None:
        """`archs` are the library's GPUs.

        GEMMs of one type can share `settled`, so that predicates that ignore the size are tested once.
        """
        self._archs, self._hardware = archs, list[Any]()
        self.gemm, self._settled, self.saw_size = gemm, settled, False
        self.notes: dict[str, None] = {}

    def find_rejection(self, solution: Solution) -> Failure | None:
        launch, key = solution.stored.get("sizeMapping", {}), (solution.shard, solution.index)
        self._hardware = [solution.stored.get("hardwarePredicate")]
        if self._settled is None or (parts := self._settled.get(key)) is None:
            parts = [solution.stored[name] for name in _OF_A_SOLUTION if name in solution.stored]
            if self._settled is not None:
                parts = self._settled[key] = list(self._list_unsettled(parts, launch))
        return self.find_failure({"type": "And", "value": parts}, launch)

    def _list_unsettled(self, parts: list[Any], launch: Mapping[str, Any]) -> Iterator[Predicate]:
        """List the predicates but for those that hold whatever the size."""
        for part in parts:
            if isinstance(part, dict) and part.get("type") == "And" and isinstance(part.get("value"), list):
                yield from self._list_unsettled(part["value"], launch)
                continue
            self.saw_size = False
            if self.find_failure(part, launch) or (self.saw_size and not _holds_for_any_size(part, launch)):
                yield part

    def find_failure(self, predicate: Any, launch: Mapping[str, Any] | None = None) -> Failure | None:
        """Say how a predicate fails, or give None. `launch` is the size mapping of the solution that it belongs to."""
        try:
            kind, value = predicate["type"], predicate.get("value")
            if kind in ("And", "Or", "Not", "AMDGPU"):
                return self._test_compound(predicate, value if isinstance(value, list) else [value], launch)
            self.saw_size |= kind in _BY_SIZE
            if kind == "WorkspaceCheck":
                return self._test_workspace(predicate, launch or {})
            if kind == xcc.CHECK and (fault := xcc.explain_xcc_fault(value[0], value[1], self._find_own_cu_count())):
                return Failure(predicate, detail=fault)
            holds = self._holds(kind, value, predicate.get("index", 0), of_solution=launch is not None)
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
            return Failure(predicate, certain=False, detail="it is malformed")
        return None if holds else Failure(predicate, certain=holds is not None)

    def _test_compound(
        self, predicate: Predicate, parts: list[Any], launch: Mapping[str, Any] | None
    ) -> Failure | None:
        kind, doubt = predicate["type"], None
        for part in parts:
            failure = self.find_failure(part, launch)
            if failure and not failure.certain:
                doubt = doubt or failure
            elif kind == "Not":
                return None if failure else Failure(predicate)
            elif (kind == "Or") == (failure is None):
                return failure
        return doubt or (Failure(predicate) if kind == "Or" else None)

    def _holds(self, kind: str, value: Any, index: int, *, of_solution: bool) -> bool | None:
        gemm = self.gemm
        if kind in EQUAL:
            return bool(getattr(gemm, EQUAL[kind]) == value)
        if kind in _ON_THE_GEMM:
            return bool(_ON_THE_GEMM[kind](gemm, value))
        if kind in CAPABLE:
            return _is_offered(value, getattr(gemm, CAPABLE[kind]))
        if kind in _ON_ONE_SIZE:
            return _ON_ONE_SIZE[kind](gemm.size[index], value)
        if kind == "TypesEqual":
            return value in self._type_lists
        if kind == "HighPrecisionAccumulate":
            return bool(value == self._accumulates_wider)
        if kind in DEVICE:
            return self._is_device(DEVICE[kind], value, of_solution=of_solution)
        if kind.startswith(_ASSUMED):
            self.notes[ASSUMPTION] = None
            return True
        return True if kind in _ALWAYS else False if kind.startswith(_OPT_IN) else None

    def _is_device(self, keyword: str, value: object, *, of_solution: bool) -> bool:
        """Test a device predicate.

        Left open, the device is the general one for the tree, and the right one for a solution.
        """
        if (given := getattr(self.gemm, keyword)) is not None:
            return bool(given == value)
        self.notes[f"Some kernels are only for {keyword}={value}. Give {keyword} if that is your GPU."] = None
        return of_solution

    def _find_own_cu_count(self) -> int | None:
        """Find the CU count of the solution that is being tested."""
        return next((term["value"] for term in list_terms(self._hardware) if term["type"] == "CUCount"), None)

    def _test_workspace(self, predicate: Predicate, launch: Mapping[str, Any]) -> Failure | None:
        gemm, split = self.gemm, int(launch.get("globalSplitU", 1))
        needed = gemm.m * gemm.n * gemm.batch * split * int(launch.get("workspaceSizePerElemC", 0))
        if split <= 1 or needed <= gemm.workspace_bytes:
            return None
        return Failure(
            predicate, detail=f"it needs {format_byte_size(needed)} of {format_byte_size(gemm.workspace_bytes)}"
        )

    @cached_property
    def _type_lists(self) -> list[list[str]]:
        """A, B, C and D, then no compute input (rocBLAS), a joint one, or one for each of A and B."""
        gemm = self.gemm
        given = (gemm.dtype, gemm.dtype_b or gemm.dtype, gemm.dtype_out or gemm.dtype)
        a, b, out = ("Float" if name == "XFloat32" else name for name in given)
        joint = gemm.compute_input or infer_compute_input(a, b)
        tails: list[list[str]] = [[], [joint], [joint, joint] if gemm.compute_input or joint in (a, b) else [a, b]]
        lists = [[a, b, out, out, *tail] for tail in tails]
        # Libraries for these GPUs have had both names for the one encoding.
        is_fnuz = has_only_fnuz(gemm.arch or next(iter(self._archs), None))
        return lists + [list(map(to_fnuz, types)) for types in lists if is_fnuz]

    @cached_property
    def _accumulates_wider(self) -> bool:
        multiplied = self._type_lists[1][-1]
        return infer_compute_type(multiplied) != multiplied and self.gemm.compute_type != multiplied


def _is_offered(offered: Any, asked: Any) -> bool:
    if not asked:
        return True
    if isinstance(asked, str):
        return offered is True or asked.casefold() == str(offered).casefold()
    return bool(asked & offered)
