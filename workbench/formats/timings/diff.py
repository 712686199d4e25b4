"""Two sets of timings, compared by each problem's best candidate."""

from collections.abc import Iterator
from functools import cached_property

import polars as pl

from workbench.core.diff import change_column, pair
from workbench.core.document import Document
from workbench.core.units import count
from workbench.formats.timings.document import Timings
from workbench.stats.timed_diff import TimedDiff
from workbench.stats.verdicts import Run, Side, judge

_ONE_TIME = "One time per side cannot tell a change from noise. Give several runs per side."


class TimingsDiff(TimedDiff[Timings]):
    _noun = "problem"

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return ("problem", "change", "before_ms", "after_ms", "ratio", "verdict", "what_changed")

    def _changes_in_words(self) -> Iterator[str]:
        yield count(self._count("change", "changed"), "changed winner")

    @cached_property
    def _paired(self) -> pl.DataFrame:
        scatter = pl.when(pl.col("count") > 1).then(pl.col("stddev_ms") / pl.col("mean_ms")).alias("scatter")
        old, new = (
            d.table("problems").select("id", "problem", "winner", "time_ms", scatter) for d in (self.before, self.after)
        )
        return pair(old, new, ["problem"])

    def _judge(self) -> tuple[pl.DataFrame, Run | None]:
        options = self._options
        before, after = self._side("before", options.before_repeats), self._side("after", options.after_repeats)
        rows, run = judge(before, after, options.threshold)
        if before.scatter.count() or after.scatter.count() or options.before_repeats or options.after_repeats:
            return rows, run
        timed = pl.when(pl.col("ratio").is_not_null())
        unjudged = {"verdict": timed.then(pl.lit("inconclusive")), "reason": timed.then(pl.lit(_ONE_TIME))}
        return rows.with_columns(**unjudged, fails_gate=False), None

    def _side(self, name: str, repeats: tuple[Document, ...]) -> Side:
        problems = self._paired.select("problem")
        others = (problems.join(r.table("problems"), on="problem", how="left", maintain_order="left") for r in repeats)
        return Side(
            [self._paired[f"{name}_time_ms"], *(run["time_ms"] for run in others)], self._paired[f"{name}_scatter"]
        )

    def _build_table(self, name: str) -> pl.DataFrame:
        old, new = (pl.col(f"{side}_winner").fill_null("none") for side in ("before", "after"))
        judged = self._judged[0]
        return (
            self._paired.hstack(judged)
            .with_columns(change_column(old != new))
            .select(
                *("id", "problem", "change"),
                pl.when(pl.col("change") == "changed").then(old + " → " + new).alias("what_changed"),
                *(*judged.columns, "before_winner", "after_winner", "before_id"),
            )
        )

    def _regressions(self) -> Iterator[str]:
        yield from super()._regressions()
        yield from self._slowdowns()
