"""What is wrong with a built library. This reads every shard."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from workbench.core.findings import Finding
from workbench.core.units import count
from workbench.formats.tensile.grid_flaws import LARGE_EDGE, find_grid_flaws
from workbench.formats.tensile.library.encoding import REINSTALL
from workbench.formats.tensile.library.shard import Leaf, Shard
from workbench.formats.tensile.library.store import Store
from workbench.formats.tensile.sizes import tabulate_keys
from workbench.model.result import make_row_id
from workbench.problems.gemm import DIMENSIONS


def check(store: Store) -> Iterator[Finding]:
    findings = [*_check_missing(store), *_check_hidden(store)]
    held: dict[str, set[int]] = {}
    for name, indices, found in store.scan(lambda shard: _inspect(store, shard), "Checking shards"):
        held[name] = indices
        findings += found
    yield from (*findings, *_check_shared_indices(held), *_check_unreadable(store))


def _inspect(store: Store, shard: Shard) -> tuple[str, set[int], list[Finding]]:
    found = [*_check_dangling(shard), *_check_mapping(store, shard), *_check_grids(shard)]
    found += [finding for leaf in shard.leaves for finding in _check_repeats(shard, leaf)]
    if twice := [index for index, times in Counter(head.index for head in shard.heads).items() if times > 1]:
        message = f"Several solutions have the index {twice[0]}."
        found.append(Finding("repeated-index", "error", message, shard.name, REINSTALL, make_row_id(shard.name)))
    return shard.name, set(shard.positions), found


def _check_grids(shard: Shard) -> Iterator[Finding]:
    """Give one finding of each kind for a shard, since its user can only pass them on."""
    found = [flaw for leaf in shard.leaves if leaf.node.rule == "GridBased" for flaw in _check_grid(shard, leaf)]
    for code, times in Counter(flaw.code for flaw in found).items():
        first = next(flaw for flaw in found if flaw.code == code)
        more = f" The shard has {times - 1:,} more like it." if times > 1 else ""
        message = f"At {first.where}: {first.message[0].lower()}{first.message[1:]}{more}"
        remedy = "Tune it in the logic file, and rebuild. Until then, an override helps the sizes that you use."
        yield replace(first, message=message, where=shard.name, remedy=remedy, row_id=make_row_id(shard.name))


def _check_grid(shard: Shard, leaf: Leaf) -> Iterator[Finding]:
    """Check one grid. Most grids give all large sizes one tile, so a frame is built only for the others."""
    if leaf.dimensions not in (DIMENSIONS, ("m", "n", "k")):
        return
    tiles = {head.index: head.size_mapping.macro_tile[:2] for head in shard.heads if head.size_mapping.macro_tile}
    rows = (row for row in leaf.rows if row.key[0] >= LARGE_EDGE and row.key[1] >= LARGE_EDGE)
    large = {row.key: tiles[row.index] for row in rows if row.index in tiles}
    if len(set(large.values())) > 1:
        tile_m, tile_n = (pl.Series(edges, dtype=pl.Int64) for edges in zip(*large.values(), strict=True))
        sizes = tabulate_keys(list(large), leaf.dimensions, ranges=False).with_columns(tile_m=tile_m, tile_n=tile_n)
        yield from find_grid_flaws(
            sizes.with_columns(id=pl.int_range(pl.len()), tile=pl.format("{}x{}", "tile_m", "tile_n"))
        )


def _check_missing(store: Store) -> Iterator[Finding]:
    for name in store.missing:
        message = "The master names this shard, but its file is missing, so its GEMMs have no kernel here."
        yield Finding("missing-shard", "error", message, name, REINSTALL, make_row_id(name))


def _check_unreadable(store: Store) -> Iterator[Finding]:
    for name, error in store.faults.items():
        message = f"It cannot be read: {error.cause}."
        if name in store.routes:
            yield Finding("unreadable-shard", "error", message, name, error.remedy, make_row_id(name))
        else:
            yield Finding("unreadable-mapping", "error", message, name, error.remedy)


def _check_hidden(store: Store) -> Iterator[Finding]:
    files = {store.master.name: store.place, "": store.mapping_file, **store.files}
    for name, file in files.items():
        plain = file.name.removesuffix(".zlib") if file else ""
        if file and (file.parent / plain).read_stamp() and (file.parent / f"{plain}.zlib").read_stamp():
            yield Finding(
                "stale-dat",
                "warning",
                "This .dat is hidden by the .dat.zlib beside it, which the library reads in its place.",
                plain,
                "Delete the one that is stale. A change to the .dat has no effect.",
                make_row_id(name) if name in store.routes else None,
            )


def _check_dangling(shard: Shard) -> Iterator[Finding]:
    for leaf in shard.leaves:
        absent = sorted(leaf.list_indices() - shard.positions.keys())
        keys = {row.index: f" (the row {list(row.key)})" for row in reversed(leaf.rows)} if absent else {}
        for index in absent:
            message = (
                f"The {leaf.node.rule} table names index {index}{keys.get(index, '')}, which this shard does not hold. "
                "That crashes the program that uses the library."
            )
            subject = shard.name + keys.get(index, "")
            yield Finding(
                "dangling-index", "error", message, shard.name, REINSTALL, make_row_id(shard.name), subject=subject
            )


def _check_mapping(store: Store, shard: Shard) -> Iterator[Finding]:
    if not store.mapping or shard is store.master:
        return
    remedy = "The mapping and the shards come from different builds. Install both from one."
    starts = [start for start, name in store.mapping.items() if name == shard.name]
    if astray := [index for index in shard.positions if store.find_mapped_shard(index) != shard.name]:
        message = (
            f"The mapping sends {count(len(astray), 'index', 'indices')} of this shard elsewhere: "
            f"{astray[0]} goes to {store.find_mapped_shard(astray[0]) or 'no shard'}. Overrides cannot reach them."
        )
        yield Finding("mapping-mismatch", "error", message, shard.name, remedy, make_row_id(shard.name))
    elif absent := [start for start in starts if start not in shard.positions]:
        message = f"The mapping says that this shard starts at index {absent[0]}, which it does not hold."
        yield Finding("mapping-mismatch", "warning", message, shard.name, remedy, make_row_id(shard.name))


def _check_repeats(shard: Shard, leaf: Leaf) -> Iterator[Finding]:
    sizes = Counter(row.key for row in leaf.rows)
    if len(sizes) == len(leaf.rows):
        return
    repeated = [key for key, times in sizes.items() if times > 1]
    routes = Counter(key for key, _ in {(row.key, row.index) for row in leaf.rows})
    contested = [key for key in repeated if routes[key] > 1]
    winner = "last" if leaf.node.rule == "GridBased" else "fastest"
    effect = (
        f"For {len(contested):,} the solutions differ, and the {winner} row wins." if contested else "The rows agree."
    )
    yield Finding(
        "repeated-size",
        "warning" if contested else "info",
        f"The {leaf.node.rule} table repeats {count(len(repeated), 'size')}, "
        f"such as {list((contested or repeated)[0])}. {effect}",
        shard.name,
        "Remove the repeats from the logic files, and rebuild.",
        make_row_id(shard.name),
    )


def _check_shared_indices(held: dict[str, set[int]]) -> Iterator[Finding]:
    owners: dict[int, str] = {}
    for name, indices in held.items():
        if shared := [index for index in indices if index in owners]:
            message = f"Index {min(shared)} is also in {owners[min(shared)]}, so the two come from different builds."
            yield Finding("repeated-index", "error", message, name, REINSTALL, make_row_id(name))
        owners.update(dict.fromkeys(indices, name))
