"""Solutions of a logic file that a built library would not load, or would not run."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from workbench.core.findings import Finding
from workbench.core.units import count
from workbench.formats.tensile import xcc
from workbench.formats.tensile.logic.model import Solution
from workbench.formats.tensile.logic.read import Contents
from workbench.formats.tensile.logic.tables import SolutionColumns
from workbench.formats.tensile.yaml_text import write_flow
from workbench.problems.gemm import format_size

#: The parameters that a build copies into the library as they are. The others only steer its code generator.
_INTEGERS = {
    *("WorkGroupMapping", "WorkGroupMappingXCC", "WorkGroupMappingXCCGroup", "StaggerU", "StaggerUMapping", "DepthU"),
    *("GlobalSplitU", "StreamK", "StreamKAtomic", "MacroTile0", "MacroTile1", "MagicDivAlg"),
}
#: TensileLite copies these, and rocBLAS's Tensile does not.
_LITE_INTEGERS = {
    *("GlobalReadVectorWidthA", "GlobalReadVectorWidthB", "StoreVectorWidth", "NonTemporalA", "NonTemporalB"),
    *("CUOccupancy", "MathClocksUnrolledLoop"),
}
_BOOLEANS = {"GlobalSplitUCoalesced", "GlobalSplitUWorkGroupMappingRoundRobin", "ActivationFused"}
#: Not every release copies these as integers, so another type is wrong only beside an integer.
_LATER_INTEGERS = {
    *("PrefetchGlobalRead", "UseCustomMainLoopSchedule"),
    *("_staggerStrideShift", "_WorkspaceSizePerElemC", "_WorkspaceSizePerElemBias"),
}
#: What may follow "Assert" in a parameter's name. TensileLite knows the first five, and rocBLAS's Tensile all.
_ASSERTS = {
    *("Free0ElementMultiple", "Free1ElementMultiple", "SummationElementMultiple", "AIGreaterThanEqual"),
    *("AILessThanEqual", "SizeEqual", "SizeGreaterThan", "SizeLessThan", "SizeMultiple", "MinApproxSize"),
    *("StrideAEqual", "StrideBEqual", "StrideCEqual", "StrideDEqual", "AlphaValue", "BetaValue", "CEqualsD"),
}
_SCALARS = {bool: "a boolean", int: "an integer", float: "a float", str: "text"}
_CU_FOLDER = re.compile(r"_(\d{1,6})cu$", re.IGNORECASE)


def find_wrong_types(columns: SolutionColumns) -> Iterator[Finding]:
    kinds = {name: set(map(type, values)) & _SCALARS.keys() for name, values in columns.values.items()}
    needed = _list_needed_types(kinds)
    if harmless := [name for name in kinds if len(kinds[name]) > 1 and name not in needed]:
        message = "Written in more than one type, such as 0 and false. The build does not copy these into the library."
        yield Finding("inconsistent-type", "info", message, ", ".join(harmless), "Write each one way throughout.")
    for name in (name for name in kinds if name in needed and kinds[name] - {needed[name]}):
        for index, value in enumerate(columns.values[name]):
            if type(value) in _SCALARS and type(value) is not needed[name]:
                message = (
                    f"It is {write_flow(value)} in solution {index}, and must be {_SCALARS[needed[name]]}. "
                    f"The build packs {_SCALARS[type(value)]}, and the library then fails to load."
                )
                subject = f"{name} of {_identify_solution(columns.solutions[index], name)}"
                yield Finding("inconsistent-type", "error", message, name, "Write it in that type.", subject=subject)


def find_unknown_asserts(columns: SolutionColumns) -> Iterator[Finding]:
    for name in columns.names:
        if name.startswith("Assert") and name.removeprefix("Assert") not in _ASSERTS:
            holders = [index for index, solution in enumerate(columns.solutions) if name in solution.parameters]
            message = (
                f"No known release of Tensile has this assertion, which is in {count(len(holders), 'solution')}. "
                'A build that lacks it fails with "Unknown assertion key", whatever its value.'
            )
            where = f"{name} of solution {holders[0]}"
            yield Finding(
                "unknown-assert", "warning", message, where, "Remove it, unless your release has it.", subject=name
            )


def _list_needed_types(kinds: dict[str, set[type]]) -> dict[str, type]:
    """List the types that the build needs.

    A file does not name its build, but only some builds write `LdcEqualsLdd` or `CUOccupancy`.
    """
    needed: dict[str, type] = dict.fromkeys(_INTEGERS, int)
    if "LdcEqualsLdd" not in kinds:
        later = {name for name in _LATER_INTEGERS if int in kinds.get(name, ())}
        later |= {"PrefetchGlobalRead"} if "CUOccupancy" in kinds else set()
        needed |= dict.fromkeys(_LITE_INTEGERS | later, int) | dict.fromkeys(_BOOLEANS, bool)
    return needed


def find_unfit_mappings(contents: Contents, file: str) -> Iterator[Finding]:
    """Find each solution with an unfit XCC mapping, and each size that it leaves without its kernel."""
    header, faults = contents.header, {}
    # Newer builds take the CU count from the folder's name, and hold every group to it.
    named = [int(found[1]) for part in PurePath(file).parent.parts if (found := _CU_FOLDER.search(part))]
    cu_count = header.cu_count or (named[-1] if named else None)
    for index, solution in enumerate(contents.solutions):
        mapping = solution.parameters.get("WorkGroupMappingXCC")
        if fault := solution.find_xcc_fault(header.cu_count):
            faults[index], effect = fault, f"The library rejects the kernel ({xcc.CHECK})"
        elif fault := xcc.explain_xcc_fault(mapping, -1, cu_count):
            effect = "Newer builds fail on it"
        else:
            continue
        remedy = "Use -1, or a power of two that divides the CU count and the group."
        subject = _identify_solution(solution, "WorkGroupMappingXCC")
        yield Finding("xcc-mapping", "error", f"{fault}. {effect}.", f"solution {index}", remedy, subject=subject)
    for row in (row for row in contents.rows if row.solution in faults) if faults else ():
        message = f"{xcc.CHECK} rejects solution {row.solution}, so this row is never used: {faults[row.solution]}."
        where = format_size(row.key[: header.size_length])
        yield Finding("unusable-size", "error", message, where, "Mend the solution, or point it elsewhere.", row.id)


def _identify_solution(solution: Solution, faulty: str) -> str:
    """Give what tells a solution from most others, and outlasts a renumbering or a new parameter."""
    names = ("MacroTile0", "MacroTile1", "DepthU", "GlobalSplitU", "MatrixInstruction", "WorkGroup")
    return " ".join(write_flow(solution.parameters.get(name)) for name in names if name != faulty)
