"""All that a comparison needs of a library's shards, and the kernels that only one of two builds has."""

from collections import defaultdict
from typing import NamedTuple

import polars as pl

from workbench.core.progress import track
from workbench.formats.tensile.library import tables
from workbench.formats.tensile.library.kernels import Kernel, read_kernels, unpack_parameters
from workbench.formats.tensile.library.shard import Shard
from workbench.formats.tensile.library.store import Store
from workbench.formats.tensile.parameters import compute_fingerprint, keep_essential
from workbench.formats.tensile.sizes import list_size_columns

_SHOWN = ("problem_type", "index", "tile", "depth_u", "split", "instruction", "name")


class Build(NamedTuple):
    """One build, read for a diff.

    `sizes` leaves out hidden rows, since a GPU can have millions. Mappings go by index.
    """

    sizes: pl.DataFrame
    solutions: pl.DataFrame
    kernels: dict[int, Kernel]
    predicates: dict[int, bytes]


def read_build(store: Store, name: str) -> Build:
    """Read each shard once."""

    def read(shard: Shard) -> Build:
        solutions = tables.tabulate_solutions(store, shard)
        return Build(_slim_down(tables.tabulate_sizes(store, shard, solutions)), solutions, *read_kernels(shard))

    parts = list(store.scan(read, f"Reading {name}"))
    kernels = {index: kernel for part in parts for index, kernel in part.kernels.items()}
    sizes = pl.concat([_slim_down(tables.stack_sizes([])), *(part.sizes for part in parts)], how="diagonal")
    predicates = {index: packed for part in parts for index, packed in part.predicates.items()}
    solutions = pl.concat([tables.stack_solutions([]), *(part.solutions for part in parts)])
    return Build(sizes, solutions.sort("index", maintain_order=True), kernels, predicates)


def list_one_sided_solutions(old: Build, new: Build) -> pl.DataFrame:
    """List the kernels that only one side has, whether or not a size uses them."""
    removed: list[int] = []
    added: list[int] = []
    before, after = _group_by_type(old), _group_by_type(new)
    labels = before.keys() | after.keys()
    for label in track(labels, "Matching kernels", len(labels)):
        gone, come = _find_unmatched(before[label], after[label])
        removed += gone
        added += come
    parts = (
        build.solutions.filter(pl.col("index").is_in(indices))
        .join(build.sizes.group_by(index="solution").len("sizes"), on="index", how="left", maintain_order="left")
        .select(pl.lit(change).alias("change"), *_SHOWN, pl.col("sizes").cast(pl.Int64).fill_null(0))
        for build, indices, change in ((new, added, "added"), (old, removed, "removed"))
    )
    return pl.concat(parts).with_columns(id=pl.int_range(pl.len()))


def _slim_down(sizes: pl.DataFrame) -> pl.DataFrame:
    """Keep one shard's rows in force, with few columns, and small ones."""
    kind = pl.col("problem_type", "table").cast(pl.Categorical)
    rows = tables.drop_hidden(sizes)
    return rows.select("id", kind, *list_size_columns(sizes), pl.col("solution").fill_null(-1), "tile", "kernel")


def _group_by_type(build: Build) -> dict[str, dict[Kernel, int]]:
    groups: dict[str, dict[Kernel, int]] = defaultdict(dict)
    for label, index in build.solutions.select("problem_type", "index").iter_rows():
        groups[label][build.kernels[index]] = index
    return groups


def _find_unmatched(before: dict[Kernel, int], after: dict[Kernel, int]) -> tuple[list[int], list[int]]:
    """Find the indices on each side whose parameters no kernel on the other has, judged by those that all record."""
    if before.keys() == after.keys():
        return [], []
    parameters = {kernel: keep_essential(unpack_parameters(kernel)) for kernel in before | after}
    names = set.intersection(*map(set, parameters.values()))
    keys = {kernel: compute_fingerprint(values, names) for kernel, values in parameters.items()}
    both = {keys[kernel] for kernel in before} & {keys[kernel] for kernel in after}
    old, new = ([index for kernel, index in side.items() if keys[kernel] not in both] for side in (before, after))
    return old, new
