"""Two configs compared by meaning, with a verdict on each time."""

from collections.abc import Iterator
from functools import cached_property

import polars as pl

from workbench.core.diff import change_column, pair
from workbench.core.document import Document
from workbench.core.units import change, count, duration
from workbench.formats.hipdnn import comparability
from workbench.formats.hipdnn.check import why_ignored
from workbench.formats.hipdnn.document import Config, content_of, times_of
from workbench.formats.hipdnn.order import reordered
from workbench.stats.timed_diff import TimedDiff
from workbench.stats.verdicts import Run, Side, judge

_NO_GPU = "A config does not record its GPU or driver: check that the runs are comparable, and label them."
_ENGINE_DIFFERS = pl.col("before_engine_id") != pl.col("after_engine_id")


def _first_entries(config: Document, *columns: str) -> pl.DataFrame:
    """Of entries for one problem, only the first ever applies."""
    table = config.table().with_columns(scatter=comparability.SCATTER)[list(columns)]
    first = table["problem"].is_first_distinct()
    return table if first.all() else table.filter(first)


def _knob_notes(paired: pl.DataFrame) -> pl.Series:
    """Where one engine was measured with other knobs. Their order is no difference."""
    old, new = (paired[f"{side}_knobs"].fill_null("none") for side in ("before", "after"))
    positions = ((paired["before_engine_id"] == paired["after_engine_id"]) & (old != new)).arg_true()
    notes = [
        f"Measured with other knobs, which hipDNN does not apply: {a} → {b}"
        if set(a.split()) != set(b.split())
        else None
        for a, b in zip(old.gather(positions), new.gather(positions), strict=True)
    ]
    return old.clear(paired.height).alias("note").scatter(positions, pl.Series(notes, dtype=pl.String))


class ConfigDiff(TimedDiff[Config]):
    """Entries pair by their problem text, so tensor order, key order and spelling are no change."""

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        timed = ("before_ms", "after_ms", "ratio", "verdict") if self.overall else ()
        return ("problem", "change", *timed, "what_changed")

    def _changes_in_words(self) -> Iterator[str]:
        engines = int(self.table()["winner"].count())
        yield count(engines, "changed engine")
        yield f"{self._count('change', 'changed') - engines:,} reordered"

    @cached_property
    def _paired(self) -> pl.DataFrame:
        columns = ("id", "index", "problem", "op", "engine", "engine_id", "knobs", "min_time_ms")
        old, new = (_first_entries(c, *columns, "scatter") for c in (self.before, self.after))
        return pair(old, new, ["problem"])

    def _judge(self) -> tuple[pl.DataFrame, Run | None]:
        options = self._options
        before = self._side("before", self.before, options.before_repeats)
        return judge(before, self._side("after", self.after, options.after_repeats), options.threshold)

    def _side(self, name: str, config: Config, repeats: tuple[Document, ...]) -> Side:
        own = self._paired.select("id", "problem", engine_id=f"{name}_engine_id", min_time_ms=f"{name}_min_time_ms")
        problems = own.select("problem")
        others = (
            problems.join(_first_entries(r, "problem", "min_time_ms"), on="problem", how="left", maintain_order="left")
            for r in repeats
        )
        times = times_of(config) if times_of(self.before) and times_of(self.after) else None
        runs = [table["min_time_ms"] for table in (own, *others)]
        return Side(runs, self._paired[f"{name}_scatter"], times.medians_behind(own) if times else None)

    def _build_table(self, name: str) -> pl.DataFrame:
        paired = self._paired
        moved = reordered(content_of(self.before), content_of(self.after), paired)
        order = pl.col("problem").replace_strict(moved, default=None, return_dtype=pl.String) if moved else pl.lit(None)
        switch = pl.col("before_engine") + " → " + pl.col("after_engine")
        table = paired.hstack(self._judged[0]).with_columns(*self._winners(), order=order)
        return table.select(
            "id",
            "problem",
            change_column(_ENGINE_DIFFERS | pl.col("order").is_not_null()),
            pl.when(_ENGINE_DIFFERS).then(switch).otherwise("order").alias("what_changed"),
            *self._judged[0].columns,
            "before_engine",
            "after_engine",
            "winner",
            "keep_ratio",
            "keep_cost_ms",
            _knob_notes(paired),
            pl.coalesce("after_op", "before_op").alias("op"),
            pl.coalesce("after_engine", "before_engine").alias("engine"),
            *(f"{side}_{column}" for column in ("index", "engine_id") for side in ("before", "after")),
            "before_id",
        )

    def _winners(self) -> list[pl.Expr]:
        """A changed winner, judged within the new run: the old engine's time there against the new one's."""
        if (times := times_of(self.after)) is None:
            nothing, unknown = pl.lit(None, pl.Float64), pl.when(_ENGINE_DIFFERS).then(pl.lit("unknown"))
            return [unknown.alias("winner"), nothing.alias("keep_ratio"), nothing.alias("keep_cost_ms")]
        old, new = (pl.lit(times.time_of(self._paired, f"{side}_engine_id")) for side in ("before", "after"))
        ratio, step = pl.when(_ENGINE_DIFFERS).then(old / new), 1 + self._options.threshold
        winner = (
            pl.when(ratio > step)
            .then(pl.lit("better"))
            .when(ratio < 1 / step)
            .then(pl.lit("worse"))
            .when(ratio.is_not_null())
            .then(pl.lit("tie"))
            .when(_ENGINE_DIFFERS)
            .then(pl.lit("unknown"))
        )
        cost = pl.when(_ENGINE_DIFFERS).then(old - new)
        return [winner.alias("winner"), ratio.alias("keep_ratio"), cost.alias("keep_cost_ms")]

    def _notes(self) -> Iterator[str]:
        table = self.table()
        better, tied, worse, unknown = (self._count("winner", w) for w in ("better", "tie", "worse", "unknown"))
        if better + tied + worse:
            cost, total = float(table["keep_cost_ms"].sum()), float(table["after_ms"].sum())
            share = f" ({change(1 + cost / total)} in total)" if total else ""
            yield (
                f"Changed engines, timed within the new run: {better:,} better, {tied:,} tied, {worse:,} worse. "
                f"Keeping the old config would cost {duration(cost, signed=True)}{share}."
            )
        if unknown:
            yield (
                f"For {count(unknown, 'changed engine')} the new run has no time for both engines, "
                "so the difference cannot be credited to the engine."
            )
        if not self._options.labels:
            yield _NO_GPU

    @cached_property
    def _newly_shadowed(self) -> int:
        """Entries that were in use, and that a newly added pattern now takes every problem from."""
        added = self._paired.filter(pl.col("before_id").is_null())["after_index"]
        old, new = content_of(self.before), content_of(self.after)
        if not new.rows["mask"].gather(added).count():
            return 0
        newcomers, engines = set(added), new.rows["engine_id"]
        victims = [n for n, first in new.shadowers.items() if first in newcomers and engines[first] != engines[n]]
        earlier = self._paired.filter(pl.col("after_index").is_in(victims))["before_index"].drop_nulls()
        return sum(old.shadower(position) is None for position in earlier)

    def _warnings(self) -> Iterator[str]:
        for label, config in zip(self.labels, (self.before, self.after), strict=True):
            if not config.runtime_loads:
                yield f"{label}: {why_ignored(content_of(config))}"
        if self._newly_shadowed:
            yield f"An added pattern now shadows {count(self._newly_shadowed, 'entry')}. See Findings."
        common = self._paired.select((pl.col("before_id") + pl.col("after_id")).count()).item()
        yield from comparability.differences(self.before.table(), self.after.table(), common)

    def _regressions(self) -> Iterator[str]:
        if not self.after.runtime_loads:
            yield why_ignored(content_of(self.after))
        if self.after.table().is_empty() and not self.before.table().is_empty():
            yield "The new run is empty."
        elif lost := self._count("change", "removed") + self._newly_shadowed:
            yield f"{count(lost, 'entry')} lost."
        yield from self._slowdowns()
        if worse := self.table().filter(pl.col("keep_ratio") < 1 / (1 + 3 * self._options.threshold)).height:
            yield f"{count(worse, 'entry')} changed to an engine that is clearly slower in the new run's own timings."
