"""The difference between two maps, by resolved plan."""

from collections.abc import Iterable

import polars as pl

from workbench.core.choices import moved_scope
from workbench.core.errors import WorkbenchError
from workbench.formats.rocfft.choices import DESCRIBING, ROOTS, MapChoices
from workbench.formats.rocfft.compare import Pair
from workbench.formats.rocfft.document import SolutionMap
from workbench.stats.choice_diff import ChoiceDiff


class MapDiff(ChoiceDiff[SolutionMap]):
    """A row per root."""

    _old: MapChoices
    _new: MapChoices

    def changes(self) -> pl.DataFrame:
        worst_first = pl.col("change").cast(pl.Enum(["removed", "changed", "added"]))
        return super().changes().sort(worst_first, maintain_order=True)

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        several = self.table()["arch"].n_unique() > 1 and not moved_scope(self._old, self._new)
        return (*(["arch"] if several else []), "problem", "change", "what_changed")

    def plans(self, arch: str, problem: str) -> list[Pair]:
        """The two plans of one row, step beside step."""
        rows = self.table().filter(arch=arch, problem=problem)
        if rows.is_empty():
            raise WorkbenchError(f"The diff has no row for {arch} {problem}.")
        return self._old.steps(self._new, *rows.select(ROOTS).row(0))

    def _warnings(self) -> Iterable[str]:
        if gpus := moved_scope(self._old, self._new):
            yield f"The maps are for different GPUs, {gpus[0]} and {gpus[1]}. Their roots are compared by token."

    def _shaped(self, rows: pl.DataFrame) -> pl.DataFrame:
        otherwise = pl.col("change").replace({"added": "newly tuned", "removed": "no longer tuned", "unchanged": ""})
        if not moved_scope(self._old, self._new):
            for side, choices in (("before", self._old), ("after", self._new)):
                entries = choices.entries.rename({"id": f"{side}_id", "entry": f"{side}_entry"})
                rows = rows.join(entries, on=f"{side}_id", how="left", maintain_order="left")
            described = (pl.col("change") == "unchanged") & (pl.col("before_entry") != pl.col("after_entry"))
            otherwise = pl.when(described).then(pl.lit("only fields that rocFFT does not run by")).otherwise(otherwise)
        return rows.rename({"before_label": "before_plan", "after_label": "after_plan"}).select(
            *("id", "before_id", "arch", "problem", "change", pl.coalesce("what_changed", otherwise)),
            *("before_arch", "after_arch", "before_plan", "after_plan", "before_launches", "after_launches"),
            *DESCRIBING,
        )
