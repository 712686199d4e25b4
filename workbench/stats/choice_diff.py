"""The diff of any two files that have choices: paired rows and, where they have times, verdicts."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import cast

import polars as pl

from workbench.core.choices import Choices, paired
from workbench.core.diff import Diff, DiffOptions
from workbench.core.document import D
from workbench.core.evidence import Evidence
from workbench.core.parallel import collector_paused
from workbench.core.summary import Figure, Summary, Tone, counted
from workbench.core.units import change, count, duration
from workbench.stats import pairs
from workbench.stats.recorded import GATE_THRESHOLDS
from workbench.stats.verdicts import Run


class ChoiceDiff(Diff[D]):
    """It serves a format as it is. A subclass gives the table columns of its own, through `_shaped`."""

    #: Whether one time a side, with no deviation, is judged from all other rows, and not only the unchanged.
    _judges_single_times = False
    #: What a changed row has changed.
    _chosen = "choice"

    def __init__(self, before: Choices[D], after: Choices[D], options: DiffOptions) -> None:
        super().__init__(before.document, after.document, options)
        self._old, self._new, self._noun = before, after, after.noun

    @property
    def overall(self) -> Run | None:
        """The whole run, or None where no problem could be judged."""
        return self._judged[1]

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        if name not in (None, self.table_names[0]):
            return super().brief_columns(name)
        timed = ("before_ms", "after_ms", "ratio", "verdict") if self._has_times else ()
        return ("problem", "change", *timed, "what_changed")

    def summary(self) -> Summary:
        if (run := self.overall) is None:
            summary = self._unproven(super().summary()) if self._has_times else super().summary()
            return replace(summary, sentence=summary.sentence + self._evidence_in_words())
        slower, faster, unsure = (self._count("verdict", name) for name in ("slower", "faster", "inconclusive"))
        added, removed = (self._count("change", name) for name in ("added", "removed"))
        parts = [
            f"{slower:,} slower",
            f"{faster:,} faster",
            *self._changes_in_words(),
            f"{added:,} added",
            f"{removed:,} removed",
        ]
        told = ", ".join(part for part in parts if not part.startswith("0 ")) or f"No {self._noun} changed"
        tone: Tone = "bad" if run.low > 1 else "good" if run.high < 1 else "plain"
        figures = (
            counted("slower", slower, "bad"),
            counted("faster", faster, "good"),
            counted("inconclusive", unsure),
            Figure("geo. mean", change(run.geometric_mean), tone),
        )
        lead = f"No longer serves {lost}. " if (lost := self._lost_scope()) else ""
        # An overall figure is of the rows that have both times, so it says nothing while others lost theirs.
        overall = f"the others are {_in_words(run)}" if self.evidence().untimed and run.low > 1 else _in_words(run)
        sentence = f"{lead}{told}." if self.evidence().untimed and run.low <= 1 else f"{lead}{told}; {overall}."
        return Summary(sentence + self._evidence_in_words(), figures, self._cautions(), (*_notes(run), *self._notes()))

    @property
    def judges_speed(self) -> bool:
        return self._new.measure is not None and any(
            side.in_force[self._new.measure].count() for side in (self._old, self._new)
        )

    def evidence(self) -> Evidence:
        return self._evidence

    @cached_property
    def _evidence(self) -> Evidence:
        if not self.judges_speed:
            return Evidence()
        unit = "ms" if self._new.measure == "time_ms" else "perf"
        old, new, table = pl.col(f"before_{unit}"), pl.col(f"after_{unit}"), self.table()
        changed = table.filter(self._is_retuned, pl.col("before_id").is_not_null())
        unproven = self._has_times and self.overall is None
        return Evidence.of_retuned(changed, old, new)._replace(
            ratios=tuple(table.filter(old != new)["ratio"]) if unproven else (),
            erased=table.filter(old.is_not_null(), new.is_null(), change="unchanged").height if unit == "ms" else 0,
        )

    @property
    def _is_retuned(self) -> pl.Expr:
        """Whether a row runs another kernel."""
        return pl.col("change") == "changed"

    def _sameness_in_words(self) -> str:
        return f"The same {self._chosen} in all of" if self.evidence().is_remeasured else super()._sameness_in_words()

    def _evidence_in_words(self) -> str:
        return self.evidence().headline(self._noun, self.options.threshold)

    def _unproven(self, summary: Summary) -> Summary:
        """For single times whose noise nothing shows."""
        note = "Too few kernels stayed and were timed again to tell a change from noise."
        moved = ", ".join(f"{n:,} {way}" for way in ("slower", "faster") if (n := self._count("verdict", way)))
        sentence = f"{summary.sentence} As recorded, {moved}." if moved else summary.sentence
        return replace(summary, sentence=sentence, notes=(note,) if self.evidence().ratios else ())

    @property
    def _has_times(self) -> bool:
        return self._new.measure == "time_ms" and bool(self.table()["ratio"].count())

    @cached_property
    def _repeats(self) -> tuple[list[Choices[D]], list[Choices[D]]]:
        runs = (self.options.before_repeats, self.options.after_repeats) if self._new.measure == "time_ms" else ((), ())
        old, new = ([type(self._new)(cast(D, run)) for run in side] for side in runs)
        return old, new

    @cached_property
    def _paired(self) -> pl.DataFrame:
        with collector_paused():
            return paired(self._old, self._new)

    @cached_property
    def _judged(self) -> tuple[pl.DataFrame, Run | None]:
        if self._new.measure != "time_ms":
            return pl.DataFrame(), None
        sides = [self._old, *self._repeats[0]], [self._new, *self._repeats[1]]
        return pairs.verdicts(self._paired, *sides, self.options.threshold, always=self._judges_single_times)

    def _build_table(self, name: str) -> pl.DataFrame:
        return self._shaped(pairs.with_flips(self._paired, *self._repeats).hstack(self._judged[0].get_columns()))

    def _shaped(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The main table, from the paired rows with their verdicts."""
        return rows.select(*self._leading, "before_label", "after_label", "before_id")

    @property
    def _leading(self) -> list[str]:
        return ["id", "problem", "change", "what_changed", *self._judged[0].columns]

    def _lost_scope(self) -> str:
        return self._old.unserved(self._new)

    def _changes_in_words(self) -> Iterable[str]:
        return [count(self._count("change", "changed"), f"changed {self._chosen}")]

    def _notes(self) -> Iterable[str]:
        return ()

    def _cautions(self) -> tuple[str, ...]:
        cautions = list(super()._cautions())
        for label, first, repeats in zip(self.labels, (self._old, self._new), self._repeats, strict=True):
            problems = [set(run.in_force["problem"]) for run in (first, *repeats) if repeats]
            if problems and (partial := len(set.union(*problems) - set.intersection(*problems))):
                some = count(partial, self._noun)
                cautions.append(f"Only some repeats of {label} have {some}. The first gives the rows.")
        return tuple(cautions)

    def _regressions(self) -> Iterable[str]:
        """For times the gate is stricter than a verdict: many rows make a false alarm likely."""
        if not self._has_times:
            return
        failing = self.table().filter("fails_gate").sort("ratio", descending=True)
        if failing.height:
            problem, ratio = failing.select("problem", "ratio").row(0)
            slower = self.table().filter((pl.col("verdict") == "slower") | pl.col("fails_gate")).height
            amount = count(failing.height, self._noun)
            amount = f"Of the {slower:,} slower, {amount}" if failing.height < slower else amount
            least = min(GATE_THRESHOLDS * self.options.threshold, math.floor(100 * (failing["ratio"][-1] - 1)) / 100)
            limit = f"{least:.0%}"
            how = "clearly slower" if self.overall else "slower as recorded (not proven)"
            yield f"{amount} {how}, by over {limit}; worst {change(ratio)}: {problem}."
        if self.overall and self.overall.fails_gate:
            yield f"The run is {_in_words(self.overall)}."


def _in_words(run: Run) -> str:
    if run.low <= 1 <= run.high:
        return "no overall change beyond noise"
    return f"{change(run.geometric_mean).lstrip('+−')} {'slower' if run.geometric_mean > 1 else 'faster'} overall"


def _notes(run: Run) -> Iterator[str]:
    if run.moved_together:
        way = "slower" if run.geometric_mean > 1 else "faster"
        amount = f", typically by {duration(abs(run.median_delta_ms))} whatever their size" if run.additive else ""
        yield f"The whole run moved together: it is {way} nearly throughout{amount}."
    yield (
        f"Geometric mean {change(run.geometric_mean)} ({change(run.low)} to {change(run.high)}); "
        f"total time {duration(run.before_total_ms)} → {duration(run.after_total_ms)} "
        f"({change(run.after_total_ms / run.before_total_ms)})."
    )
