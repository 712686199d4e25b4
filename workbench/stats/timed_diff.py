"""A diff whose rows have times: its verdicts in words and figures, and what fails its gate."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property

import polars as pl

from workbench.core.diff import Diff
from workbench.core.document import D
from workbench.core.summary import Figure, Summary, Tone, counted
from workbench.core.units import change, count, duration
from workbench.stats.verdicts import Run


class TimedDiff(Diff[D]):
    """Its main table includes the columns that `verdicts.judge` gives."""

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
        return Summary(f"{told}; {_in_words(run)}.", figures, tuple(self._warnings()), (*_notes(run), *self._notes()))

    @cached_property
    def _judged(self) -> tuple[pl.DataFrame, Run | None]:
        return self._judge()

    @abstractmethod
    def _judge(self) -> tuple[pl.DataFrame, Run | None]: ...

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
            yield f"{count(failing.height, self._noun)} clearly slower; worst {change(ratio)}: {problem}."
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
        yield f"The whole run moved together: {run.agreeing:.0%} of entries are {way}{amount}."
    yield (
        f"Geometric mean {change(run.geometric_mean)} ({change(run.low)} to {change(run.high)}); "
        f"total time {duration(run.before_total_ms)} → {duration(run.after_total_ms)} "
        f"({change(run.after_total_ms / run.before_total_ms)})."
    )
