"""Two builds, compared by problem type, size and kernel parameters."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from workbench.core.progress import track
from workbench.core.summary import Summary
from workbench.core.units import count
from workbench.formats.tensile.library.choices import Build, LibraryChoices
from workbench.formats.tensile.library.document import Library
from workbench.formats.tensile.library.kernels import Kernel, unpacked
from workbench.formats.tensile.parameters import essential, fingerprint
from workbench.formats.tensile.size_choices import SizeDiff
from workbench.problems.gemm import DIMENSIONS

_SHOWN = ("problem_type", "index", "tile", "depth_u", "split", "instruction", "name")


class LibraryDiff(SizeDiff[Library]):
    """`table("solutions")` lists the kernels that only one side has, whether or not a size uses them."""

    _old: LibraryChoices
    _new: LibraryChoices

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("changes", "solutions", "derived_changes")

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        if name == "solutions":
            return ("change", "index", "tile", "depth_u", "split", "sizes", "problem_type")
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
        return replace(summary, sentence=summary.sentence + kernels, notes=(*summary.notes, note))

    def _build_table(self, name: str) -> pl.DataFrame:
        return self._one_sided_solutions() if name == "solutions" else super()._build_table(name)

    def _one_sided_solutions(self) -> pl.DataFrame:
        old, new = self._old.build, self._new.build
        removed: list[int] = []
        added: list[int] = []
        before, after = _by_type(old), _by_type(new)
        labels = before.keys() | after.keys()
        for label in track(labels, "Matching kernels", len(labels)):
            gone, come = _unmatched(before[label], after[label])
            removed += gone
            added += come
        parts = (
            build.solutions.filter(pl.col("index").is_in(indices))
            .join(build.sizes.group_by(index="solution").len("sizes"), on="index", how="left", maintain_order="left")
            .select(pl.lit(change).alias("change"), *_SHOWN, pl.col("sizes").cast(pl.Int64).fill_null(0))
            for build, indices, change in ((new, added, "added"), (old, removed, "removed"))
        )
        return pl.concat(parts).with_columns(id=pl.int_range(pl.len()))

    def _warnings(self) -> Iterable[str]:
        old, new = self._old.scopes, self._new.scopes
        if set(old) != set(new):
            yield f"The two are for different GPUs: {', '.join(old) or 'any'} and {', '.join(new) or 'any'}."
        for side, library in (("before", self.before), ("after", self.after)):
            store = library.store
            if unread := len(store.missing) + len(store.faults.keys() & store.routes.keys()):
                yield f"{count(unread, 'shard')} missing or unreadable {side}: those sizes count as absent."


def _by_type(build: Build) -> dict[str, dict[Kernel, int]]:
    groups: dict[str, dict[Kernel, int]] = defaultdict(dict)
    for label, index in build.solutions.select("problem_type", "index").iter_rows():
        groups[label][build.kernels[index]] = index
    return groups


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
