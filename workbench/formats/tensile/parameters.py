"""Kernel parameters: the few that describe a solution at a glance, and how two sets of them differ."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from workbench.core.columns import TILE
from workbench.formats.tensile.yaml_text import write_flow
from workbench.model.kernel_changes import ABSENT, Difference, describe_differences, tabulate_differences

Parameters = Mapping[str, Any]

#: The columns that both kinds give a solution, in its own table and beside each size.
GLANCE = {
    "tile": pl.String,
    "depth_u": pl.Int64,
    "split": pl.Int64,
    "instruction": pl.String,
    "tile_m": pl.Int64,
    "tile_n": pl.Int64,
}
#: What people tune, the weightiest first, as a logic file and a built library spell it. The rest mostly follows.
_TUNED = """
    macrotile macrotile0 macrotile1 customkernelname depthu globalsplitu matrixinstruction workgroup streamk miwavetile
    threadtile workgroupmapping workgroupmappingxcc globalsplitualgorithm prefetchglobalread prefetchlocalread
    directtolds directtovgpra directtovgprb scheduleiteralg 1ldsbuffer transposelds sourceswap staggeru staggerustride
    vectorwidth vectorwidtha vectorwidthb globalreadvectorwidtha globalreadvectorwidthb grvwa grvwb localreadvectorwidth
    storevectorwidth storeremapvectorwidth nontemporala nontemporalb nontemporalc nontemporald clusterlocalread
    numelementsperbatchstore storepriorityopt ldspada ldspadb
"""
#: The parameters that a column of `GLANCE` holds, in lower case.
COLUMN_NAMES = {"macrotile0": "tile_m", "macrotile1": "tile_n", "depthu": "depth_u", "globalsplitu": "split"}
GLANCE_PARAMETERS = ("tile_m", "tile_n", "depth_u", "split", "instruction")
_PLACES = {name: place for place, name in enumerate(_TUNED.split())}
#: What each switch makes idle when it is 0, as a logic file and as a built library spell them.
_STAGGERING = {
    "StaggerU": ("StaggerUStride", "StaggerUMapping"),
    **dict.fromkeys(("staggerU", "SU"), ("staggerUMapping", "staggerStrideShift", "SUS", "SUM")),
}
_PLAIN = {int, bool, str}


def format_shape(extents: Iterable[object]) -> str | None:
    return "x".join(map(str, extents)) or None


def find_differences(before: Parameters, after: Parameters) -> list[Difference]:
    """List the parameters whose values differ, the tile first. `0` equals `false`, and `1` equals `1.0`."""
    if before == after:
        return []
    # NaN is unequal to itself, but is spelled alike.
    return sorted(
        (found for found in _compare_leaves(before, after, "") if found.before != found.after), key=_rank_difference
    )


def _compare_leaves(before: Parameters, after: Parameters, path: str) -> Iterator[Difference]:
    names = [name for name, value in before.items() if after.get(name, ABSENT) != value]
    for name in (*names, *(after.keys() - before.keys())):
        if isinstance(before.get(name), dict) and isinstance(after.get(name), dict):
            yield from _compare_leaves(before[name], after[name], f"{path}{name}.")
        else:
            yield Difference(f"{path}{name}", _format_parameter(before, name), _format_parameter(after, name))


def keep_essential(parameters: Parameters) -> dict[str, Any]:
    """Drop what a tool derived (`_name`), and put 0 for the details of a staggering that is off."""
    kept = {name: value for name, value in parameters.items() if name[:1] != "_"}
    return kept | dict.fromkeys(_list_idle(parameters), 0)


def have_no_effect(found: Iterable[Difference], parameters: Parameters) -> bool:
    """Tell whether these differences, between `parameters` and others, leave the kernel the same."""
    return all(name[:1] == "_" or name in _list_idle(parameters) for name, _, _ in found)


def _list_idle(parameters: Parameters) -> list[str]:
    return [name for switch, names in _STAGGERING.items() if parameters.get(switch) == 0 for name in names]


def count_differences(found: Iterable[Difference]) -> pl.DataFrame:
    """List each distinct difference, with the number of `places` that have it."""
    table = tabulate_differences(((times, *change) for change, times in Counter(found).items()), places=pl.Int64)
    return table.select(pl.exclude("places"), "places")


def list_type_changes(before: Parameters, after: Parameters) -> list[Difference]:
    """List the parameters that are equal in value and differ only in scalar type."""
    return [
        Difference(name, write_flow(value), write_flow(after[name]))
        for name, value in before.items()
        if name in after and value is not after[name] and value == after[name] and _is_retyped(value, after[name])
    ]


def select_tuned(names: Iterable[str]) -> list[str]:
    """Select the parameters that people tune, the weightiest first."""
    return sorted((name for name in names if name.lower() in _PLACES), key=lambda name: _PLACES[name.lower()])


def describe_solutions(found: list[Difference]) -> str:
    """Word how two solutions differ: what people tune, under its column's name, and only a count of what follows."""
    tuned = [one for change in found if change.parameter.lower() in _PLACES for one in _convert_to_columns(change)]
    rest = sum(change.parameter.lower() not in _PLACES for change in found)
    words = describe_differences(tuned or found)
    return f"{words} ({rest} derived or minor)" if tuned and rest else words


def _convert_to_columns(change: Difference) -> list[Difference]:
    """Name a difference by its columns. A built library stores the tile as one list."""
    old, new = (re.findall("[0-9]+", side)[:2] for side in change[1:])
    if change.parameter == "macroTile" and len(old) == len(new) == 2:
        return [Difference(*sides) for sides in zip(TILE, old, new, strict=True) if sides[1] != sides[2]]
    return [change._replace(parameter=COLUMN_NAMES.get(change.parameter.lower(), change.parameter))]


def describe_kernel(parameters: Parameters) -> str:
    """Write the weightiest parameters, and a digest of all that tell one kernel from another."""
    kept = keep_essential(parameters)
    named = (f"{name} {write_flow(kept[name])}" for name in select_tuned(kept)[:6] if kept[name] != "")
    spelt = write_flow(dict(sorted(kept.items()))).replace("true", "1").replace("false", "0")
    return f"{', '.join(named)} [{zlib.crc32(spelt.encode(errors='replace')):08x}]"


def compute_fingerprint(parameters: Parameters, names: Collection[str] | None = None) -> Hashable:
    """Compute a value that is equal for solutions that do not differ, in `names` if they are given."""
    ordered = tuple(sorted(parameters if names is None else names))
    values = map(parameters.__getitem__, ordered)
    return ordered, tuple([value if type(value) in _PLAIN else _freeze(value) for value in values])


def build_values_table(values: Parameters) -> pl.DataFrame:
    columns = {"id": range(len(values)), "parameter": list(values), "value": list(map(write_flow, values.values()))}
    return pl.DataFrame(columns, schema={"id": pl.Int64, "parameter": pl.String, "value": pl.String})


def _format_parameter(parameters: Parameters, name: str) -> str:
    return write_flow(parameters[name]) if name in parameters else ABSENT


def _rank_difference(difference: Difference) -> tuple[bool, bool, int, str]:
    """Put the tile first, and last what a tool derived (`_name`) or what only one release records."""
    key = difference.parameter.lower()
    return ABSENT in difference[1:], key.startswith("_"), _PLACES.get(key, len(_PLACES)), key


def _is_retyped(before: Any, after: Any) -> bool:
    if isinstance(before, dict):
        return any(_is_retyped(value, after[key]) for key, value in before.items())
    if isinstance(before, list):
        return any(map(_is_retyped, before, after))
    return type(before) is not type(after)


def _freeze(value: Any) -> Hashable:
    if isinstance(value, dict):
        return frozenset((key, _freeze(item)) for key, item in value.items())
    if isinstance(value, list | tuple | set):
        return tuple(map(_freeze, value))
    return value if value == value else "nan"
