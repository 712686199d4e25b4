"""A diff whose rows have times: its verdicts in words and figures, and what fails its gate."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import cast

import polars as pl

from workbench.core.diff import Diff
from workbench.core.document import D
from workbench.core.summary import Figure, Summary, Tone, counted
from workbench.core.units import change, count, duration
from workbench.stats.verdicts import GATE_THRESHOLDS, Run, Side, judge, without_noise

_SIDES = ("before", "after")


class TimedDiff(Diff[D]):
    """Its main table includes the columns that `verdicts.judge` gives."""

    _takes_repeats = True
    #: Whether one time a side, with no deviation, is judged from how the other rows moved.
    _judges_single_times = False

    @property
    def overall(self) -> Run | None:
        """The whole run, or None where no problem could be judged."""
        return self._judged[1]

    def summary(self) -> Summary:
        if (run := self.overall) is None:
            return super().summary()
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
        return Summary(f"{lead}{told}; {_in_words(run)}.", figures, self._cautions(), (*_notes(run), *self._notes()))

    @cached_property
    def _judged(self) -> tuple[pl.DataFrame, Run | None]:
        before, after = map(self._side, _SIDES)
        rows, run = judge(before, after, self._options.threshold)
        has_noise = any(side.runs[1:] or side.scatter.count() for side in (before, after))
        return (rows, run) if has_noise or self._judges_single_times else (without_noise(rows), None)

    @cached_property
    @abstractmethod
    def _paired(self) -> pl.DataFrame:
        """`pair` of each side's `_measured`."""

    @abstractmethod
    def _measured(self, document: D) -> pl.DataFrame:
        """A row per `problem`, with its `choice`, that choice's `label`, `time_ms` and `scatter`."""

    def _medians(self, side: str) -> pl.Series | None:
        return None

    @cached_property
    def _runs(self) -> dict[str, list[pl.DataFrame]]:
        """For each side and run, `choice`, `label` and `time_ms` beside the rows of `_paired`."""
        problems, columns, runs = self._paired.select("problem"), ("choice", "label", "time_ms"), {}
        for side, repeats in zip(_SIDES, (self._options.before_repeats, self._options.after_repeats), strict=True):
            first = self._paired.select(**{name: f"{side}_{name}" for name in columns})
            others = (self._measured(cast(D, repeat)) for repeat in repeats)
            aligned = (problems.join(run, on="problem", how="left", maintain_order="left") for run in others)
            runs[side] = [first, *(run.select(columns) for run in aligned)]
        return runs

    def _side(self, side: str) -> Side:
        return Side([run["time_ms"] for run in self._runs[side]], self._paired[f"{side}_scatter"], self._medians(side))

    def _with_flips(self, table: pl.DataFrame, label: str, *blanked: str) -> pl.DataFrame:
        """Where the repeats of a side disagree on the choice, all of them count, so their order hides nothing.

        `label` names the columns `before_…` and `after_…` that show a choice. `blanked` hold for one choice only.
        """
        if not any(runs[1:] for runs in self._runs.values()):
            return table

        def distinct(side: str, column: str) -> pl.Expr:
            every = pl.concat_list(pl.lit(run[column]) for run in self._runs[side])
            return every.list.drop_nulls().list.unique().list.sort()

        old, new = (distinct(side, "choice") for side in _SIDES)
        was, now = (distinct(side, "label").list.join(" or ") for side in _SIDES)
        flips = (pl.max_horizontal(old.list.len(), new.list.len()) > 1) & ~pl.col("change").is_in(["added", "removed"])
        revised = {
            "change": pl.when(old == new).then(pl.lit("unchanged")).otherwise(pl.lit("changed")),
            "what_changed": pl.when(old == new).then("flips in the repeats: " + now).otherwise(was + " → " + now),
            **{f"before_{label}": was, f"after_{label}": now},
            **dict.fromkeys(blanked, pl.lit(None)),
        }
        return table.with_columns(pl.when(flips).then(v).otherwise(name).alias(name) for name, v in revised.items())

    def _cautions(self) -> tuple[str, ...]:
        cautions = list(super()._cautions())
        sides = ((self.before, self._options.before_repeats), (self.after, self._options.after_repeats))
        for label, (first, repeats) in zip(self.labels, sides, strict=True):
            problems = [set(self._measured(cast(D, run))["problem"]) for run in (first, *repeats) if repeats]
            if problems and (partial := len(set.union(*problems) - set.intersection(*problems))):
                cautions.append(
                    f"Only some repeats of {label} have {count(partial, self._noun)}. The first gives the rows."
                )
        return tuple(cautions)

    @abstractmethod
    def _changes_in_words(self) -> Iterable[str]:
        """Such as "3 changed engines"."""

    def _notes(self) -> Iterable[str]:
        return ()

    def _slowdowns(self) -> Iterator[str]:
        """Reasons to fail a gate, which is stricter than a verdict: many rows make a false alarm likely."""
        failing = self.table().filter("fails_gate").sort("ratio", descending=True)
        if failing.height:
            problem, ratio = failing.select("problem", "ratio").row(0)
            slower = self.table().filter((pl.col("verdict") == "slower") | pl.col("fails_gate")).height
            amount = count(failing.height, self._noun)
            amount = f"Of the {slower:,} slower, {amount}" if failing.height < slower else amount
            limit = f"{GATE_THRESHOLDS * self._options.threshold:.0%}"
            yield f"{amount} clearly slower, by over {limit}; worst {change(ratio)}: {problem}."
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
