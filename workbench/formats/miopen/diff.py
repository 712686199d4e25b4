"""Two find-dbs, compared by their winners. A user db is compared with a system db as MIOpen layers them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import polars as pl

from workbench.core.choices import paired
from workbench.core.summary import Summary, counted
from workbench.core.units import change, count
from workbench.formats.miopen.document import FindDb
from workbench.stats.choice_diff import ChoiceDiff


class FindDiff(ChoiceDiff[FindDb]):
    """Of a system db and a user db, the rows are the user's keys, and `table("hidden")` has what they hide."""

    _chosen = "winner"

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("changes", "hidden") if self._layers else ("changes",)

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        hidden = ("problem", "user_winner", "system_winner", "system_ms", "user_ms", "slowdown")
        return hidden if name == "hidden" else super().brief_columns()

    def summary(self) -> Summary:
        summary = super().summary()
        if not self._layers:
            return summary
        hidden, records = self.table("hidden"), count(self.table().height, "record")
        sentence = f"Of the user db's {records}, none hides a faster one."
        if hidden.height:
            verb = "hides" if hidden.height == 1 else "hide"
            worst = change(hidden["slowdown"][0])
            sentence = f"Of the user db's {records}, {hidden.height:,} {verb} a faster one; the worst is at {worst}."
        own = self.table().filter(pl.col("change").is_in(["added", "removed"])).height
        figures = (counted("hide a faster one", hidden.height, "bad"), counted("only in the user db", own))
        note = "The system db still serves every key that the user db lacks, so those are not listed."
        return replace(summary, sentence=sentence, figures=figures, notes=(note, *summary.notes))

    @cached_property
    def _layers(self) -> tuple[str, str] | None:
        """Which side is the system db and which the user db, if MIOpen would read the two together."""
        if self.before.is_user == self.after.is_user or self._lost_scope():
            return None
        return ("before", "after") if self.after.is_user else ("after", "before")

    @cached_property
    def _paired(self) -> pl.DataFrame:
        rows = paired(self._old, self._new)
        return rows.drop_nulls(f"{self._layers[1]}_id") if self._layers else rows

    def _build_table(self, name: str) -> pl.DataFrame:
        return self._hidden(*self._layers) if name == "hidden" and self._layers else super()._build_table(name)

    def _shaped(self, rows: pl.DataFrame) -> pl.DataFrame:
        winners = {"before_winner": "before_label", "after_winner": "after_label"}
        return rows.select(*self._leading, *self._new.about, "before_id", **winners)

    def _hidden(self, system: str, user: str) -> pl.DataFrame:
        """Where the same solver wins, the same kernel runs, whatever time each db has for it."""
        rows = self._paired.filter(change="changed").select(
            *("id", "problem"),
            user_winner=f"{user}_label",
            user_ms=f"{user}_time_ms",
            system_winner=f"{system}_label",
            system_ms=f"{system}_time_ms",
            slowdown=pl.col(f"{user}_time_ms") / pl.col(f"{system}_time_ms"),
        )
        own: FindDb = getattr(self, user)
        retried = own.content.candidates.select("problem", system_winner="engine", retimed_ms="time_ms")
        rows = rows.filter(pl.col("slowdown") > 1 + self.options.threshold)
        return rows.join(retried, ["problem", "system_winner"], "left").sort("slowdown", "id", descending=[True, False])

    def _warnings(self) -> Iterable[str]:
        if self._lost_scope():
            yield f"The two are for different GPUs: {self.before.gpu} and {self.after.gpu}."
