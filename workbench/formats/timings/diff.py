"""Two sets of timings, compared by each problem's best candidate."""

from collections.abc import Iterator
from functools import cached_property

import polars as pl

from workbench.core.diff import change_column, pair
from workbench.core.units import count
from workbench.formats.timings.document import Timings
from workbench.stats.timed_diff import TimedDiff


class TimingsDiff(TimedDiff[Timings]):
    _noun = "problem"

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return ("problem", "change", "before_ms", "after_ms", "ratio", "verdict", "what_changed")

    def _changes_in_words(self) -> Iterator[str]:
        yield count(self._count("change", "changed"), "changed winner")

    def _measured(self, document: Timings) -> pl.DataFrame:
        scatter = pl.when(pl.col("count") > 1).then(pl.col("stddev_ms") / pl.col("mean_ms"))
        return document.table("problems").select(
            "id", "problem", "winner", "time_ms", choice="winner", label="winner", scatter=scatter
        )

    @cached_property
    def _paired(self) -> pl.DataFrame:
        return pair(self._measured(self.before), self._measured(self.after), ["problem"])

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
            .pipe(self._with_flips, "winner")
        )

    def _regressions(self) -> Iterator[str]:
        yield from super()._regressions()
        if failing := self.table().filter(pl.col("after_winner").is_null(), change="changed").height:
            yield f"Every candidate now fails for {count(failing, 'problem')}."
        yield from self._slowdowns()
