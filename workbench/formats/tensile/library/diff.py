"""Two builds, compared by problem type, size and kernel parameters. Indices shift with every build."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import polars as pl

from workbench.core.diff import DiffOptions
from workbench.core.errors import ReadError
from workbench.core.parallel import collector_paused
from workbench.core.progress import track
from workbench.core.summary import Summary
from workbench.core.units import count
from workbench.formats.tensile.asserts import Assert
from workbench.formats.tensile.library import tables
from workbench.formats.tensile.library.document import Library, store_of
from workbench.formats.tensile.library.kernels import Kernel, asserts_in, kernel_differences, kernels_of, unpacked
from workbench.formats.tensile.library.problem_type import processors
from workbench.formats.tensile.library.shard import Shard
from workbench.formats.tensile.parameters import ABSENT, Difference, Parameters, essential, fingerprint
from workbench.formats.tensile.sizes import SizeDiff, rows_in_force, size_label, size_names
from workbench.problems.gemm import DIMENSIONS

_SHOWN = ("problem_type", "index", "tile", "depth_u", "split", "instruction", "name")


class _Build(NamedTuple):
    sizes: pl.DataFrame
    solutions: pl.DataFrame
    kernels: dict[int, Kernel]
    predicates: dict[int, bytes]

    @classmethod
    def read(cls, library: Library) -> "_Build":
        store = store_of(library)

        def contents(shard: Shard) -> _Build:
            return cls(_slim(tables.sizes_of(store, shard)), tables.solutions_of(store, shard), *kernels_of(shard))

        parts = list(store.scan(contents, f"Reading {library.name}"))
        kernels = {index: kernel for part in parts for index, kernel in part.kernels.items()}
        sizes = pl.concat([_slim(tables.all_sizes([])), *(part.sizes for part in parts)], how="diagonal")
        predicates = {index: packed for part in parts for index, packed in part.predicates.items()}
        return cls(sizes, tables.all_solutions(part.solutions for part in parts), kernels, predicates)

    def by_type(self) -> dict[str, dict[Kernel, int]]:
        groups: dict[str, dict[Kernel, int]] = defaultdict(dict)
        for label, index in self.solutions.select("problem_type", "index").iter_rows():
            groups[label][self.kernels[index]] = index
        return groups


class LibraryDiff(SizeDiff[Library]):
    """`table("solutions")` lists the kernels that only one side has, whether or not a size uses them."""

    def __init__(self, before: Library, after: Library, options: DiffOptions) -> None:
        super().__init__(before, after, options)
        for library in (before, after):
            store_of(library).refuse_changed()

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("changes", "solutions", "derived_changes")

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        if name == "solutions":
            return ("change", "index", "tile", "depth_u", "split", "problem_type")
        if name == "derived_changes":
            return super().brief_columns(name)
        return ("change", *DIMENSIONS, "problem_type", "what_changed")

    def summary(self) -> Summary:
        summary, only = super().summary(), self.table("solutions")["change"]
        added, dropped = int((only == "added").sum()), int((only == "removed").sum())
        kernels = f" {count(added, 'kernel')} new, {dropped:,} gone." if added or dropped else ""
        renumbered = count(int(self.table()["renumbered"].sum()), "size")
        note = f"Compared by kernel parameters: {renumbered} kept the kernel under another index."
        if derived := self.table("derived_changes")["parameter"].n_unique():
            note += f" {count(derived, 'parameter')} changed with no effect on the kernel."
        return replace(summary, sentence=summary.sentence + kernels, notes=(note,))

    @cached_property
    def _builds(self) -> tuple[_Build, _Build]:
        return _Build.read(self.before), _Build.read(self.after)

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "solutions":
            return self._one_sided_solutions()
        if name == "derived_changes":
            return self._derived_changes()
        table = self._paired.with_columns(pl.col(pl.Categorical).cast(pl.String))
        problem = pl.concat_str("problem_type", "table", size_label(table), separator=" ")
        first = ("id", "problem", "change", "what_changed", "problem_type", "table", *size_names(table))
        return table.with_columns(problem=problem).select(*first, pl.exclude(first))

    def _sides(self) -> tuple[pl.DataFrame, pl.DataFrame, list[str]]:
        old, new = (build.sizes for build in self._builds)
        # Only one of the two may have ranges, and with them columns for upper bounds.
        old, new = pl.concat([old, new.clear()], how="diagonal"), pl.concat([new, old.clear()], how="diagonal")
        return old, new, ["problem_type", "table", *size_names(new)]

    def _differences(self, before: int, after: int) -> list[Difference]:
        old, new = self._builds[0].kernels.get(before), self._builds[1].kernels.get(after)
        if old and new:
            return kernel_differences(old, new)
        return (
            [Difference("solution", str(before) if old else ABSENT, str(after) if new else ABSENT)]
            if old or new
            else []
        )

    def _parameters_after(self, solution: int) -> Parameters:
        kernel = self._builds[1].kernels.get(solution)
        return unpacked(kernel) if kernel else {}

    def _asserts(self, before: int, after: int) -> tuple[frozenset[Assert], frozenset[Assert]]:
        old, new = self._builds[0].predicates.get(before), self._builds[1].predicates.get(after)
        if old and new and old != new:
            # Look up is what reports a malformed predicate.
            with suppress(ReadError):
                return asserts_in(old), asserts_in(new)
        return frozenset(), frozenset()

    def _lost_scope(self) -> str:
        old, new = _gpus(self.before), _gpus(self.after)
        if not new:
            return ""
        return ", ".join(gpu for gpu in old if gpu not in new) if old else f"GPUs other than {', '.join(new)}"

    def _one_sided_solutions(self) -> pl.DataFrame:
        old, new = self._builds
        removed: list[int] = []
        added: list[int] = []
        before, after = old.by_type(), new.by_type()
        labels = before.keys() | after.keys()
        for label in track(labels, "Matching kernels", len(labels)):
            with collector_paused():
                gone, come = _unmatched(before[label], after[label])
            removed += gone
            added += come
        parts = (
            build.solutions.filter(pl.col("index").is_in(indices)).select(pl.lit(change).alias("change"), *_SHOWN)
            for build, indices, change in ((new, added, "added"), (old, removed, "removed"))
        )
        return pl.concat(parts).with_columns(id=pl.int_range(pl.len()))

    def _warnings(self) -> Iterable[str]:
        old, new = _gpus(self.before), _gpus(self.after)
        if set(old) != set(new):
            yield f"The two are for different GPUs: {', '.join(old) or 'any'} and {', '.join(new) or 'any'}."
        for side, library in (("before", self.before), ("after", self.after)):
            store = store_of(library)
            if unread := len(store.missing) + len(store.faults.keys() & store.routes.keys()):
                yield f"{count(unread, 'shard')} missing or unreadable {side}: those sizes count as absent."


def _gpus(library: Library) -> tuple[str, ...]:
    """None stands for any. A shard opened alone has no tree of GPUs, so its first solution tells."""
    shard = store_of(library).master
    if library.archs or not shard.heads:
        return library.archs
    return tuple(processors([shard.solution(shard.heads[0].index).stored.get("hardwarePredicate", {})]))


def _slim(sizes: pl.DataFrame) -> pl.DataFrame:
    """One shard's rows in force. A GPU can have millions, so they keep few columns, and small ones."""
    kind = pl.col("problem_type", "table").cast(pl.Categorical)
    rows = rows_in_force(sizes, ["problem_type", "table", *size_names(sizes)], pl.col("table"), "speed")
    return rows.select("id", kind, *size_names(sizes), pl.col("solution").fill_null(-1), "tile")


def _unmatched(before: dict[Kernel, int], after: dict[Kernel, int]) -> tuple[list[int], list[int]]:
    """The indices on each side whose parameters no kernel on the other has, judged by those that all record."""
    if before.keys() == after.keys():
        return [], []
    parameters = {kernel: essential(unpacked(kernel)) for kernel in before | after}
    names = set.intersection(*map(set, parameters.values()))
    keys = {kernel: fingerprint(values, names) for kernel, values in parameters.items()}
    both = {keys[kernel] for kernel in before} & {keys[kernel] for kernel in after}
    old, new = ([index for kernel, index in side.items() if keys[kernel] not in both] for side in (before, after))
    return old, new
