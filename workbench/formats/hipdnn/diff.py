"""Two configs compared by meaning, with a verdict on each time."""

from collections.abc import Iterator
from functools import cached_property

import polars as pl

from workbench.core.diff import change_column, pair
from workbench.core.units import change, count, duration
from workbench.formats.hipdnn import comparability
from workbench.formats.hipdnn.check import why_ignored
from workbench.formats.hipdnn.document import Config, content_of, times_of
from workbench.formats.hipdnn.order import reordered
from workbench.stats.timed_diff import TimedDiff
from workbench.stats.verdicts import GATE_THRESHOLDS

_NO_GPU = "A config does not record its GPU or driver: check that the runs are comparable, and label them."
_ENGINE_DIFFERS = pl.col("before_engine_id") != pl.col("after_engine_id")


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

    _judges_single_times = True

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        timed = ("before_ms", "after_ms", "ratio", "verdict") if self.overall else ()
        return ("problem", "change", *timed, "what_changed")

    def _changes_in_words(self) -> Iterator[str]:
        moved = int(self.table()["what_changed"].str.starts_with("order:").sum())
        yield count(self._count("change", "changed") - moved, "changed engine")
        yield f"{moved:,} reordered"

    def _measured(self, document: Config) -> pl.DataFrame:
        """Of entries for one problem, only the first ever applies."""
        table = document.table().select(
            "id",
            "index",
            "problem",
            "op",
            "engine",
            "engine_id",
            "knobs",
            choice="engine_id",
            label="engine",
            time_ms="min_time_ms",
            scatter=comparability.SCATTER,
        )
        first = table["problem"].is_first_distinct()
        return table if first.all() else table.filter(first)

    @cached_property
    def _paired(self) -> pl.DataFrame:
        return pair(self._measured(self.before), self._measured(self.after), ["problem"])

    def _medians(self, side: str) -> pl.Series | None:
        old, new = times_of(self.before), times_of(self.after)
        if not (old and new):
            return None
        own = self._paired.select("id", "problem", engine_id=f"{side}_engine_id", min_time_ms=f"{side}_time_ms")
        return (old if side == "before" else new).medians_behind(own)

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
        ).pipe(self._with_flips, "engine", "winner", "keep_ratio", "keep_cost_ms")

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
        flawed = [set(content_of(side).rows.filter("flawed")["problem"]) for side in (self.before, self.after)]
        if dead := flawed[1] - flawed[0]:
            yield f"{count(len(dead), 'new entry')} can never match, first {min(dead)}."
        if self.after.table().is_empty() and not self.before.table().is_empty():
            yield "The new run is empty."
        elif lost := self._count("change", "removed") + self._newly_shadowed:
            yield f"{count(lost, 'entry')} lost."
        yield from self._slowdowns()
        if (
            worse := self.table()
            .filter(pl.col("keep_ratio") < 1 / (1 + GATE_THRESHOLDS * self._options.threshold))
            .height
        ):
            yield f"{count(worse, 'entry')} changed to an engine that is clearly slower in the new run's own timings."
