"""The difference between two maps, by resolved plan."""

from collections.abc import Iterable
from functools import cached_property

import polars as pl

from workbench.core.diff import Diff, change_column, pair
from workbench.core.errors import LimitExceeded, WorkbenchError
from workbench.core.parallel import collector_paused
from workbench.formats.rocfft.compare import Pair, side_by_side, what_changed
from workbench.formats.rocfft.document import SolutionMap, graph_of
from workbench.formats.rocfft.graph import every_field
from workbench.formats.rocfft.model import ANY, Kernel, Ref
from workbench.formats.rocfft.plan import plan_of

_DESCRIBING = ("size", "dimensions", "points", "precision", "placement", "kind", "direction", "batch")


def _any_gpu(kernel: Kernel) -> object:
    return kernel.model_copy(update={"gcn_arch_name": None}).fields()


class MapDiff(Diff[SolutionMap]):
    """A row per root. Option numbers, the order of entries and the version are no part of a plan."""

    _noun = "root"

    def changes(self) -> pl.DataFrame:
        worst_first = pl.col("change").cast(pl.Enum(["removed", "changed", "added"]))
        return super().changes().sort(worst_first, maintain_order=True)

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        several = self.table()["arch"].n_unique() > 1 and not self._gpus
        return (*(["arch"] if several else []), "problem", "change", "what_changed")

    @cached_property
    def _gpus(self) -> tuple[str, str] | None:
        """The two GPUs, where each map is for one and they differ. Roots are then paired by token."""
        old, new = ([arch for arch in graph_of(side).archs if arch != ANY] for side in (self.before, self.after))
        return (old[0], new[0]) if len(old) == len(new) == 1 and old != new else None

    def _lost_scope(self) -> str:
        return self._gpus[0] if self._gpus else ""

    def _warnings(self) -> Iterable[str]:
        if gpus := self._gpus:
            yield f"The maps are for different GPUs, {gpus[0]} and {gpus[1]}. Their roots are compared by token."

    @collector_paused()
    def _build_table(self, name: str) -> pl.DataFrame:
        paired = pair(self._side(self.before), self._side(self.after), ["slot", "problem"])
        paired = paired.with_columns(
            change_column(pl.col("before_signature") != pl.col("after_signature")),
            *(pl.coalesce(f"after_{column}", f"before_{column}").alias(column) for column in ("arch", *_DESCRIBING)),
        )
        words = [self._words(*row) for row in paired.select("change", "before_arch", "after_arch", "problem").rows()]
        return paired.select(
            "id",
            "before_id",
            "arch",
            "problem",
            "change",
            pl.Series("what_changed", words, dtype=pl.String),
            *("before_arch", "after_arch", "before_plan", "after_plan", "before_launches", "after_launches"),
            *_DESCRIBING,
        )

    def _side(self, document: SolutionMap) -> pl.DataFrame:
        graph = graph_of(document)
        signatures = graph.signatures(_any_gpu if self._gpus else every_field)
        return document.table().select(
            *("id", "arch", "problem", "plan", "launches", *_DESCRIBING),
            slot=pl.col("arch") == ANY if self._gpus else pl.col("arch"),
            signature=pl.Series([signatures[root] for root in graph.roots], dtype=pl.Binary),
        )

    def _words(self, change: str, before_arch: str | None, after_arch: str | None, token: str) -> str:
        if change != "changed":
            return {"added": "newly tuned", "removed": "no longer tuned"}.get(change, "")
        try:
            return what_changed(self._pairs(before_arch, after_arch, token))
        except LimitExceeded:
            return "the plan differs, and is too large to describe"

    def _pairs(self, before_arch: str | None, after_arch: str | None, token: str) -> list[Pair]:
        sides = ((self.before, before_arch), (self.after, after_arch))
        old, new = (None if arch is None else plan_of(graph_of(side), Ref(arch, token, 0)) for side, arch in sides)
        return side_by_side(old, new, ("gcn_arch_name",) if self._gpus else ())

    def plans(self, arch: str, problem: str) -> list[Pair]:
        """The two plans of one row, step beside step."""
        rows = self.table().filter(arch=arch, problem=problem)
        if rows.is_empty():
            raise WorkbenchError(f"The diff has no row for {arch} {problem}.")
        return self._pairs(*rows.select("before_arch", "after_arch", "problem").row(0))
