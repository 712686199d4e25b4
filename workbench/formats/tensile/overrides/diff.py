"""Two override files, compared by the rows in force."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import polars as pl

from workbench.core.diff import change_column, pair
from workbench.core.summary import Summary
from workbench.core.units import count
from workbench.formats.tensile.overrides.document import Overrides
from workbench.formats.tensile.parameters import ABSENT, Difference, differences_table
from workbench.problems.gemm import DIMENSIONS
from workbench.stats.timed_diff import TimedDiff

_DESCRIBING = ("op", "transposes", "dtype", *DIMENSIONS)


class OverridesDiff(TimedDiff[Overrides]):
    """`table("validators")` has the version and validator lines that differ."""

    _noun = "GEMM"

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("changes", "validators")

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        if name == "validators":
            return Difference._fields
        return ("change", *DIMENSIONS, "what_changed", "after_ms", "ratio", *(["verdict"] if self.overall else []))

    def summary(self) -> Summary:
        if self.overall:
            return super().summary()
        ratios, threshold = self.table()["ratio"].drop_nulls(), self._options.threshold
        up, down = int((ratios > 1 + threshold).sum()), int((ratios < 1 / (1 + threshold)).sum())
        note = (
            f"{count(up, 'time')} rose and {down:,} fell by over {threshold:.0%}. "
            "With one time per side, a real change cannot be told from noise."
        )
        return replace(super().summary(), notes=(note,) if (ratios != 1).any() else ())

    def _changes_in_words(self) -> Iterator[str]:
        yield count(self._count("change", "changed"), "changed solution")

    def _measured(self, document: Overrides) -> pl.DataFrame:
        named = {"choice": pl.col("winner"), "label": pl.col("winner"), "scatter": pl.lit(None, pl.Float64)}
        kept = ("id", "problem", *_DESCRIBING, "winner", "kernel_name", "time_ms")
        return document.table().filter("in_force").select(*kept, **named)

    @cached_property
    def _paired(self) -> pl.DataFrame:
        return pair(self._measured(self.before), self._measured(self.after), ["problem", *_DESCRIBING])

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "validators":
            return differences_table(self._validators())
        before, after = pl.col("before_winner"), pl.col("after_winner")
        other_kernel = pl.col("before_kernel_name") != pl.col("after_kernel_name")
        # Within a build the index says all. Across builds only a kernel's name does, where both rows have one.
        differs = other_kernel.fill_null(before != after) if self._validators() else (before != after) | other_kernel
        table = self._paired.hstack(self._judged[0]).with_columns(change_column(differs))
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
            *self._judged[0].columns,
            "before_id",
        ).pipe(self._with_flips, "winner")

    def _lost_scope(self) -> str:
        old, new = self.before._arch, self.after._arch
        return old if old and new and old != new else ""

    def _regressions(self) -> Iterator[str]:
        yield from super()._regressions()
        gone = self.before.validators.keys() - self.after.validators.keys()
        for finding in self.after.check() if gone else ():
            if finding.code == "missing-validator" and any(name in finding.message for name in gone):
                yield finding.message
        yield from self._slowdowns()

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
