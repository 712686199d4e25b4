"""Two override files, compared by the rows in force."""

from collections.abc import Iterable, Iterator

import polars as pl

from workbench.core.gate import Topic
from workbench.formats.tensile.overrides.document import Overrides
from workbench.formats.tensile.parameters import ABSENT, Difference, differences_table
from workbench.problems.gemm import DIMENSIONS
from workbench.stats.choice_diff import ChoiceDiff


class OverridesDiff(ChoiceDiff[Overrides]):
    """`table("validators")` has the version and validator lines that differ."""

    _chosen = "solution"

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("changes", "validators")

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        if name == "validators":
            return Difference._fields
        return ("change", *DIMENSIONS, "what_changed", "after_ms", "ratio", *(["verdict"] if self._has_times else []))

    def _build_table(self, name: str) -> pl.DataFrame:
        return differences_table(self._validators()) if name == "validators" else super()._build_table(name)

    def _shaped(self, rows: pl.DataFrame) -> pl.DataFrame:
        alone = pl.coalesce("after_winner", "before_winner").str.strip_prefix("Gemm_")
        words = pl.coalesce("what_changed", pl.when(pl.col("change") == "unchanged").then(pl.lit("")).otherwise(alone))
        return rows.rename({"before_label": "before_winner", "after_label": "after_winner"}).select(
            *("id", "problem", "change"),
            words,
            *(*self._new.about, "before_winner", "after_winner"),
            *(*self._judged[0].columns, "before_id"),
        )

    def objections(self) -> Iterator[tuple[Topic, str]]:
        yield from super().objections()
        gone = self.before.validators.keys() - self.after.validators.keys()
        for finding in self.after.check() if gone else ():
            if finding.code == "missing-validator" and any(name in finding.message for name in gone):
                yield "errors", finding.message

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
