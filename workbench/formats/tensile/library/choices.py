"""A built library's choices: a kernel for each problem type, table and size. Indices shift with every build."""

from contextlib import suppress
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import polars as pl
from typing_extensions import Self

from workbench.core.errors import ReadError
from workbench.formats.tensile.asserts import Assert
from workbench.formats.tensile.library import tables
from workbench.formats.tensile.library.document import Library
from workbench.formats.tensile.library.kernels import Kernel, asserts_in, kernel_differences, kernels_of, unpacked
from workbench.formats.tensile.library.problem_type import processors
from workbench.formats.tensile.library.shard import Shard
from workbench.formats.tensile.parameters import Difference, Parameters
from workbench.formats.tensile.size_choices import SizeChoices
from workbench.formats.tensile.sizes import rows_in_force, size_label, size_names


class Build(NamedTuple):
    """All that a comparison needs of the shards, so that each is read once. `kernels` and `predicates` are by index."""

    sizes: pl.DataFrame
    solutions: pl.DataFrame
    kernels: dict[int, Kernel]
    predicates: dict[int, bytes]


class LibraryChoices(SizeChoices[Library]):
    """Rows that another hides are left out, since a GPU can have millions."""

    def __init__(self, document: Library) -> None:
        super().__init__(document)
        document.store.refuse_changed()

    @cached_property
    def build(self) -> Build:
        store = self.document.store

        def contents(shard: Shard) -> Build:
            solutions = tables.solutions_of(store, shard)
            return Build(_slim(tables.sizes_of(store, shard, solutions)), solutions, *kernels_of(shard))

        parts = list(store.scan(contents, f"Reading {self.document.name}"))
        kernels = {index: kernel for part in parts for index, kernel in part.kernels.items()}
        sizes = pl.concat([_slim(tables.all_sizes([])), *(part.sizes for part in parts)], how="diagonal")
        predicates = {index: packed for part in parts for index, packed in part.predicates.items()}
        solutions = pl.concat([tables.all_solutions([]), *(part.solutions for part in parts)])
        return Build(sizes, solutions.sort("index", maintain_order=True), kernels, predicates)

    @property
    def key(self) -> tuple[str, ...]:
        return ("problem_type", "table", *size_names(self.build.sizes))

    @property
    def scopes(self) -> tuple[str, ...]:
        """A shard opened alone has no tree of GPUs, so its first solution tells."""
        shard = self.document.store.master
        if self.document.archs or not shard.heads:
            return self.document.archs
        return tuple(processors([shard.solution(shard.heads[0].index).stored.get("hardwarePredicate", {})]))

    def unserved(self, after: Self) -> str:
        narrowed = after.scopes and not self.scopes
        return f"GPUs other than {', '.join(after.scopes)}" if narrowed else super().unserved(after)

    def problem(self, rows: pl.DataFrame) -> pl.Expr:
        return pl.concat_str(pl.col("problem_type", "table").cast(pl.String), size_label(rows), separator=" ")

    def kernels(self) -> pl.DataFrame:
        names = self.build.solutions.select(solution="index", kernel="name")
        return names.join(self.rows, on="solution", how="left", maintain_order="left").select("id", "kernel")

    def spelt_out(self) -> pl.Series:
        names = {
            index: f"{kernel.name} [{crc32(kernel.size_mapping):08x}]" for index, kernel in self.build.kernels.items()
        }
        return pl.Series([names.get(index) for index in self.in_force["solution"]], dtype=pl.String)

    def parameters(self, solution: int) -> Parameters | None:
        kernel = self.build.kernels.get(solution)
        return kernel and unpacked(kernel)

    def _rows(self) -> pl.DataFrame:
        sizes, _, kernels, predicates = self.build
        digests = {index: hash((kernel, predicates[index])) for index, kernel in kernels.items()}
        choice = pl.col("solution").replace_strict(digests, default=0, return_dtype=pl.Int64)
        return sizes.with_columns(choice=choice if digests else pl.lit(0, pl.Int64), in_force=True)

    def _differing(self, after: Self, old: int, new: int) -> list[Difference] | None:
        was, now = self.build.kernels.get(old), after.build.kernels.get(new)
        return was and now and kernel_differences(was, now)

    def _asserts(self, after: Self, old: int, new: int) -> tuple[frozenset[Assert], frozenset[Assert]]:
        was, now = self.build.predicates.get(old), after.build.predicates.get(new)
        if was and now and was != now:
            # Look up is what reports a malformed predicate.
            with suppress(ReadError):
                return asserts_in(was), asserts_in(now)
        return frozenset(), frozenset()


def _slim(sizes: pl.DataFrame) -> pl.DataFrame:
    """One shard's rows in force, with few columns, and small ones."""
    kind = pl.col("problem_type", "table").cast(pl.Categorical)
    rows = rows_in_force(sizes, ["problem_type", "table", *size_names(sizes)], pl.col("table"), "speed")
    return rows.select("id", kind, *size_names(sizes), pl.col("solution").fill_null(-1), label="tile")
