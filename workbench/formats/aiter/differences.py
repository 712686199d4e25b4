"""What differs between two tables: in a pair of rows, and in the tables as a whole."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from workbench.core.findings import Finding, warn
from workbench.core.units import count
from workbench.formats.aiter import columns, pairing
from workbench.formats.aiter.joined import JoinedFamily
from workbench.formats.aiter.kernel_names import PARAMETERS, SECOND_STAGE, parse_kernel_name
from workbench.formats.aiter.rows import read_setting, read_text
from workbench.model.comparing import OTHER_SCOPE
from workbench.model.kernel_changes import ABSENT, Difference, compare_parameters

_STAGE_PREFIXES = {"kernelName": "", "kernelName1": "", "kernelName2": SECOND_STAGE}


def read_kernel_cells(joins: Sequence[JoinedFamily]) -> pl.DataFrame:
    """Give what each row runs, as text. It is null where its file lacks the column, and for a GEMM's unnamed kernel."""

    def read(joined: JoinedFamily) -> pl.DataFrame:
        cells = joined.cells
        others = (name for name in ("libtype", *columns.STAGES, *joined.settings) if name in cells.columns)
        named = (read_text(cells, name).alias(name) for name in ("kernelName", "kernelId"))
        return cells.select("id", *named, *map(read_setting, others))

    return pl.concat(map(read, joins), how="diagonal")


def compare_kernel_cells(old: Mapping[str, str | None], new: Mapping[str, str | None]) -> list[Difference]:
    """Compare two rows of `read_kernel_cells` by their kernel columns. A column that one side lacks is no change."""
    differing = {
        name: (was or "none", now or "none")
        for name, was in old.items()
        if was is not None and (now := new.get(name)) is not None and was != now
    }
    if old["kernelName"] and new["kernelName"]:
        # An id is a position in a list, which says nothing beside a name.
        differing.pop("kernelId", None)
    found = []
    for name, (was, now) in differing.items():
        if name in _STAGE_PREFIXES:
            found += _compare_names(was, now, _STAGE_PREFIXES[name])
        else:
            found.append(Difference("backend" if name == "libtype" else name, was, now))
    if "libtype" in differing:
        # Another back end always has another template.
        found = [one for one in found if one.parameter != "template"]
    return sorted(found, key=lambda one: (ABSENT in one, rank_column(one.parameter)))


def rank_column(name: str) -> tuple[int, int]:
    """Rank a kernel column: the back end and the tiles, then the file's own settings, then the rest of the names."""
    bare, order = name.removeprefix(SECOND_STAGE), list(PARAMETERS)
    if bare in ("backend", "kernel", "tile_m", "tile_n", "tile_k"):
        return 0, -1 if name == "backend" else int(bare != name)
    return (2, order.index(bare)) if bare in PARAMETERS else (1, 0)


def _compare_names(old: str, new: str, prefix: str) -> list[Difference]:
    was, now = parse_kernel_name(old), parse_kernel_name(new)
    found = compare_parameters(was, now) if was and now else []
    return [one._replace(parameter=prefix + one.parameter) for one in found or [Difference("kernel", old, new)]]


def is_same_gpu(old: str, new: str) -> bool:
    """A GPU that was known by its CU count alone is the same once its `gfx` is named, and the reverse."""
    return old == new or f"({old})" in new or f"({new})" in old


def warn_of_differences(old: JoinedFamily, new: JoinedFamily, unused: Sequence[pl.Series]) -> Iterator[Finding]:
    """Say why two tables may not be comparable. `unused` has the digests of each side's rows that are not in force."""
    if len({old.family.name, new.family.name} - {""}) > 1:
        yield warn(OTHER_SCOPE, f"The two are of different families, {old.family.name} and {new.family.name}.")
    else:
        yield from (warn("other-key", message) for message in pairing.describe_key_change(old, new))
    was, now = unused
    if len(was) != len(now) or (old.files[0].names == new.files[0].names and not was.sort().equals(now.sort())):
        amounts = f"{count(len(was), 'row')} before, {len(now):,} after"
        yield warn("unused-rows", f"The rows that AITER does not use differ too, and are not listed: {amounts}.")
