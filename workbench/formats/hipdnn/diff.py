"""Two configs compared by meaning, with a verdict on each time."""

from collections.abc import Iterator
from functools import cached_property

import polars as pl

from workbench.core.units import change, count, duration
from workbench.formats.hipdnn import comparability
from workbench.formats.hipdnn.check import why_ignored
from workbench.formats.hipdnn.document import Config
from workbench.stats.choice_diff import ChoiceDiff
from workbench.stats.recorded import GATE_THRESHOLDS

_NO_GPU = "A config does not record its GPU or driver: check that the runs are comparable, and label them."
_ENGINE_DIFFERS = pl.col("before_choice") != pl.col("after_choice")


def _knob_notes(paired: pl.DataFrame) -> pl.Series:
    """Where one engine was measured with other knobs. Their order is no difference."""
    old, new = (paired[f"{side}_knobs"].fill_null("none") for side in ("before", "after"))
    positions = ((paired["before_choice"] == paired["after_choice"]) & (old != new)).arg_true()
    notes = [
        f"Measured with other knobs, which hipDNN does not apply: {a} → {b}"
        if set(a.split()) != set(b.split())
        else None
        for a, b in zip(old.gather(positions), new.gather(positions), strict=True)
    ]
    return old.clear(paired.height).alias("note").scatter(positions, pl.Series(notes, dtype=pl.String))


class ConfigDiff(ChoiceDiff[Config]):
    """A change of order counts where it alters which entry wins."""

    _judges_single_times = True

    def _changes_in_words(self) -> Iterator[str]:
        moved = int(self.table()["what_changed"].str.starts_with("order:").sum())
        yield count(self._count("change", "changed") - moved, "changed engine")
        yield f"{moved:,} reordered"

    def _shaped(self, rows: pl.DataFrame) -> pl.DataFrame:
        def both(column: str, name: str) -> list[pl.Expr]:
            return [pl.col(f"{side}_{column}").alias(f"{side}_{name}") for side in ("before", "after")]

        return rows.select(
            *self._leading,
            *(*both("label", "engine"), *self._winners(rows), pl.lit(_knob_notes(rows)), pl.col("op")),
            pl.coalesce("after_label", "before_label").alias("engine"),
            *(*both("position", "index"), *both("choice", "engine_id"), pl.col("before_id")),
        )

    def _winners(self, rows: pl.DataFrame) -> list[pl.Expr]:
        """A changed winner, judged within the new run: the old engine's time there against the new one's."""
        if (times := self.after.times) is None:
            nothing, unknown = pl.lit(None, pl.Float64), pl.when(_ENGINE_DIFFERS).then(pl.lit("unknown"))
            return [unknown.alias("winner"), nothing.alias("keep_ratio"), nothing.alias("keep_cost_ms")]
        old, new = (pl.lit(times.time_of(rows, f"{side}_choice")) for side in ("before", "after"))
        ratio, step = pl.when(_ENGINE_DIFFERS).then(old / new), 1 + self.options.threshold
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
            # The cost is of medians, so the total that it is a share of must be too.
            own = times.time_of(self._paired, "after_choice") if (times := self.after.times) else table["after_ms"]
            cost, total = float(table["keep_cost_ms"].sum()), float(own.fill_null(table["after_ms"]).sum())
            share = f" ({change(1 + cost / total)} in total)" if total else ""
            yield (
                f"Changed engines, timed within the new run: {better:,} better, {tied:,} tied, {worse:,} worse. "
                f"Keeping the old config would {'cost' if cost >= 0 else 'save'} {duration(abs(cost))}{share}."
            )
        if unknown:
            yield (
                f"For {count(unknown, 'changed engine')} the new run has no time for both engines, "
                "so the difference cannot be credited to the engine."
            )
        if not self.options.labels:
            yield _NO_GPU

    @property
    def _is_retuned(self) -> pl.Expr:
        return pl.col("before_engine_id") != pl.col("after_engine_id")

    def lost(self) -> int:
        return super().lost() + self._newly_shadowed

    @cached_property
    def _newly_shadowed(self) -> int:
        """Entries that were in use, and that a newly added pattern now takes every problem from."""
        added = self._paired.filter(pl.col("before_id").is_null())["after_position"]
        old, new = self.before.content, self.after.content
        if not new.rows["mask"].gather(added).count():
            return 0
        newcomers, engines = set(added), new.rows["engine_id"]
        victims = [n for n, first in new.shadowers.items() if first in newcomers and engines[first] != engines[n]]
        earlier = self._paired.filter(pl.col("after_position").is_in(victims))["before_position"].drop_nulls()
        return sum(old.shadower(position) is None for position in earlier)

    def _warnings(self) -> Iterator[str]:
        for label, config in zip(self.labels, (self.before, self.after), strict=True):
            if not config.runtime_loads:
                yield f"{label}: {why_ignored(config.content)}"
        if self._newly_shadowed:
            yield f"An added pattern now shadows {count(self._newly_shadowed, 'entry')}. See Findings."
        common = self._paired.select((pl.col("before_id") + pl.col("after_id")).count()).item()
        yield from comparability.differences(self.before.table(), self.after.table(), common)

    def _regressions(self) -> Iterator[str]:
        if not self.after.runtime_loads:
            yield why_ignored(self.after.content)
        if self.after.table().is_empty() and not self.before.table().is_empty():
            yield "The new run is empty."
        yield from super()._regressions()
        clearly = pl.col("keep_ratio") < 1 / (1 + GATE_THRESHOLDS * self.options.threshold)
        if worse := self.table().filter(clearly).height:
            yield f"{count(worse, 'entry')} changed to an engine that is clearly slower in the new run's own timings."
