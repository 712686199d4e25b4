"""Kernel parameters: the few that describe a solution at a glance, and how two sets of them differ."""

import zlib
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import polars as pl

from workbench.formats.tensile.yaml_text import flow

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
ABSENT = "(absent)"
#: What people tune, the weightiest first, as a logic file and a built library spell it. The rest mostly follows.
_TUNED = """
    macrotile macrotile0 macrotile1 customkernelname depthu globalsplitu matrixinstruction workgroup streamk miwavetile
    threadtile workgroupmapping workgroupmappingxcc globalsplitualgorithm prefetchglobalread prefetchlocalread
    directtolds directtovgpra directtovgprb scheduleiteralg 1ldsbuffer transposelds sourceswap staggeru staggerustride
    vectorwidth vectorwidtha vectorwidthb globalreadvectorwidtha globalreadvectorwidthb grvwa grvwb localreadvectorwidth
    storevectorwidth storeremapvectorwidth nontemporala nontemporalb nontemporalc nontemporald clusterlocalread
    numelementsperbatchstore storepriorityopt ldspada ldspadb
"""
_PLACES = {name: place for place, name in enumerate(_TUNED.split())}
#: What each switch makes idle when it is 0, as a logic file and as a built library spell them.
_STAGGERING = {
    "StaggerU": ("StaggerUStride", "StaggerUMapping"),
    **dict.fromkeys(("staggerU", "SU"), ("staggerUMapping", "staggerStrideShift", "SUS", "SUM")),
}
_NAMED_IN_BRIEF = 3
_PLAIN = {int, bool, str}


class Difference(NamedTuple):
    parameter: str
    before: str
    after: str


def shape_text(extents: Iterable[object]) -> str | None:
    return "x".join(map(str, extents)) or None


def differences(before: Parameters, after: Parameters) -> list[Difference]:
    """The parameters whose values differ, the tile first. `0` equals `false`, and `1` equals `1.0`."""
    if before == after:
        return []
    # NaN is unequal to itself, but is spelled alike.
    return sorted((found for found in _leaves(before, after, "") if found.before != found.after), key=_rank)


def _leaves(before: Parameters, after: Parameters, path: str) -> Iterator[Difference]:
    names = [name for name, value in before.items() if after.get(name, ABSENT) != value]
    for name in (*names, *(after.keys() - before.keys())):
        if isinstance(before.get(name), dict) and isinstance(after.get(name), dict):
            yield from _leaves(before[name], after[name], f"{path}{name}.")
        else:
            yield Difference(f"{path}{name}", _text(before, name), _text(after, name))


def essential(parameters: Parameters) -> dict[str, Any]:
    """Without what a tool derived (`_name`), and with 0 for the details of a staggering that is off."""
    kept = {name: value for name, value in parameters.items() if name[:1] != "_"}
    return kept | dict.fromkeys(_idle(parameters), 0)


def have_no_effect(found: Iterable[Difference], parameters: Parameters) -> bool:
    """Whether these differences, between `parameters` and others, leave the kernel the same."""
    return all(name[:1] == "_" or name in _idle(parameters) for name, _, _ in found)


def _idle(parameters: Parameters) -> list[str]:
    return [name for switch, names in _STAGGERING.items() if parameters.get(switch) == 0 for name in names]


def counted_differences(found: Iterable[Difference]) -> pl.DataFrame:
    """Each distinct difference, with the number of `places` that have it."""
    table = differences_table(((times, *change) for change, times in Counter(found).items()), places=pl.Int64)
    return table.select(pl.exclude("places"), "places")


def type_changes(before: Parameters, after: Parameters) -> list[Difference]:
    """The parameters that are equal in value and differ only in scalar type."""
    return [
        Difference(name, flow(value), flow(after[name]))
        for name, value in before.items()
        if name in after and value is not after[name] and value == after[name] and _retyped(value, after[name])
    ]


def in_brief(found: list[Difference]) -> str:
    named = ", ".join(f"{name} {before} → {after}" for name, before, after in found[:_NAMED_IN_BRIEF])
    return named if len(found) <= _NAMED_IN_BRIEF else f"{named}, and {len(found) - _NAMED_IN_BRIEF} more"


def tuned_among(names: Iterable[str]) -> list[str]:
    """The weightiest first."""
    return sorted((name for name in names if name.lower() in _PLACES), key=lambda name: _PLACES[name.lower()])


def tuned_first(found: list[Difference]) -> str:
    """`in_brief` of what people tune, and only a count of what follows from that."""
    tuned = [change for change in found if change.parameter.lower() in _PLACES]
    rest = len(found) - len(tuned)
    return f"{in_brief(tuned)} ({rest} derived or minor)" if tuned and rest else in_brief(found)


def kernel_in_words(parameters: Parameters) -> str:
    """The weightiest parameters, and a digest of all that tell one kernel from another."""
    kept = essential(parameters)
    named = (f"{name} {flow(kept[name])}" for name in tuned_among(kept)[:6] if kept[name] != "")
    spelt = flow(dict(sorted(kept.items()))).replace("true", "1").replace("false", "0")
    return f"{', '.join(named)} [{zlib.crc32(spelt.encode(errors='replace')):08x}]"


def fingerprint(parameters: Parameters, names: Collection[str] | None = None) -> Hashable:
    """Equal for solutions that have no `differences`, in `names` if they are given."""
    ordered = tuple(sorted(parameters if names is None else names))
    values = map(parameters.__getitem__, ordered)
    return ordered, tuple([value if type(value) in _PLAIN else _frozen(value) for value in values])


def differences_table(found: Iterable[tuple[Any, ...]], **leading: type[pl.DataType]) -> pl.DataFrame:
    """Rows that end in a `Difference`. `leading` types the values before it."""
    schema = leading | dict.fromkeys(Difference._fields, pl.String)
    return pl.DataFrame(list(map(tuple, found)), schema=schema, orient="row").with_columns(id=pl.int_range(pl.len()))


def values_table(values: Parameters) -> pl.DataFrame:
    columns = {"id": range(len(values)), "parameter": list(values), "value": list(map(flow, values.values()))}
    return pl.DataFrame(columns, schema={"id": pl.Int64, "parameter": pl.String, "value": pl.String})


def _text(parameters: Parameters, name: str) -> str:
    return flow(parameters[name]) if name in parameters else ABSENT


def _rank(difference: Difference) -> tuple[bool, bool, int, str]:
    """The tile first; last, what a tool derived (`_name`) or what only one release records."""
    key = difference.parameter.lower()
    return ABSENT in difference[1:], key.startswith("_"), _PLACES.get(key, len(_PLACES)), key


def _retyped(before: Any, after: Any) -> bool:
    if isinstance(before, dict):
        return any(_retyped(value, after[key]) for key, value in before.items())
    if isinstance(before, list):
        return any(map(_retyped, before, after))
    return type(before) is not type(after)


def _frozen(value: Any) -> Hashable:
    if isinstance(value, dict):
        return frozenset((key, _frozen(item)) for key, item in value.items())
    if isinstance(value, list | tuple | set):
        return tuple(map(_frozen, value))
    return value if value == value else "nan"
