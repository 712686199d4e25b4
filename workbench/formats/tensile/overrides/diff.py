"""Two override files, compared by the rows in force. Each has one time per row, so none is called significant."""

from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from workbench.core.diff import Diff, change_column, pair
from workbench.core.summary import Summary
from workbench.core.units import count
from workbench.formats.tensile.gemm import DIMENSIONS
from workbench.formats.tensile.overrides.document import Overrides
from workbench.formats.tensile.parameters import ABSENT, Difference, differences_table

_DESCRIBING = ("op", "transposes", "dtype", *DIMENSIONS)


class OverridesDiff(Diff[Overrides]):
    """`table("validators")` has the version and validator lines that differ."""

    _noun = "GEMM"

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("changes", "validators")

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return (
            Difference._fields if name == "validators" else ("change", *DIMENSIONS, "what_changed", "after_ms", "ratio")
        )

    def summary(self) -> Summary:
        ratios, threshold = self.table()["ratio"].drop_nulls(), self._options.threshold
        up, down = int((ratios > 1 + threshold).sum()), int((ratios < 1 / (1 + threshold)).sum())
        note = (
            f"{count(up, 'time')} rose and {down:,} fell by over {threshold:.0%}. "
            "With one time per side, a real change cannot be told from noise."
        )
        return replace(super().summary(), notes=(note,) if (ratios != 1).any() else ())

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "validators":
            return differences_table(self._validators())
        kept = ("id", "problem", *_DESCRIBING, "winner", "kernel_name", pl.col("time_ms").alias("ms"))
        old, new = (side.table().filter("in_force").select(kept) for side in (self.before, self.after))
        before, after = pl.col("before_winner"), pl.col("after_winner")
        other_kernel = pl.col("before_kernel_name") != pl.col("after_kernel_name")
        # Within a build the index says all. Across builds only a kernel's name does, where both rows have one.
        differs = other_kernel.fill_null(before != after) if self._validators() else (before != after) | other_kernel
        table = pair(old, new, ["problem", *_DESCRIBING]).with_columns(
            change_column(differs), ratio=pl.col("after_ms") / pl.col("before_ms")
        )
        short_before, short_after = (side.str.replace("^Gemm_", "") for side in (before, after))
        what = (
            pl.when(pl.col("change") == "unchanged")
            .then(pl.lit(""))
            .when(before == after)
            .then(short_after + " is another kernel")
            .otherwise(pl.concat_str(short_before, short_after, separator=" → ", ignore_nulls=True))
        )
        return table.select(
            *("id", "problem", "change", what.alias("what_changed"), *_DESCRIBING, before, after),
            *("before_ms", "after_ms", (pl.col("after_ms") - pl.col("before_ms")).alias("delta_ms"), "ratio"),
            pl.when(pl.col("ratio").is_not_null()).then(pl.lit("inconclusive")).alias("verdict"),
            "before_id",
        )

    def _validators(self) -> list[Difference]:
        old, new = self.before.validators, self.after.validators
        every = (Difference(name, old.get(name, ABSENT), new.get(name, ABSENT)) for name in old | new)
        return [difference for difference in every if difference.before != difference.after]

    def _warnings(self) -> Iterable[str]:
        if self.before.dialect != self.after.dialect:
            yield "One file is hipBLASLt's and the other TunableOp's. Their keys differ, so no row is on both sides."
        elif found := self._validators():
            lines = "; ".join(f"{name} {before or '(empty)'} → {after or '(empty)'}" for name, before, after in found)
            yield f"The two are for different builds, where one index may mean two kernels: {lines}."
