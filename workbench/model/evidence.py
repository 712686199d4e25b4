"""What a change's times leave open. A headline says it in the same words for one file and for many."""

import statistics
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import polars as pl

from workbench.core.units import count, format_change


class Evidence(NamedTuple):
    """What the times of changed rows leave open.

    `untimed` rows had a time and have none now, `copied` ones kept the old kernel's time, and `never_timed` ones had
    none before. `ratios` are of the times that were measured again where nothing shows the noise.
    """

    untimed: int = 0
    copied: int = 0
    never_timed: int = 0
    ratios: tuple[float, ...] = ()
    #: The first untimed problem.
    example: str = ""
    #: The rows that kept their kernel and lost their time.
    erased: int = 0

    @classmethod
    def from_retuned(cls, rows: pl.DataFrame, old: pl.Expr, new: pl.Expr) -> "Evidence":
        """Weigh the rows that run another kernel, by their `old` and `new` measurements."""
        untimed = rows.filter(old.is_not_null(), new.is_null())["problem"]
        copied, never_timed = rows.filter(old == new).height, rows.filter(old.is_null()).height
        return cls(len(untimed), copied, never_timed, example=next(iter(untimed), ""))

    @classmethod
    def add_up(cls, parts: Iterable["Evidence"]) -> "Evidence":
        untimed, copied, never_timed, ratios, examples, erased = zip(cls(), *parts, strict=True)
        together = tuple(ratio for part in ratios for ratio in part)
        example = next(filter(None, examples), "")
        return cls(sum(untimed), sum(copied), sum(never_timed), together, example, sum(erased))

    def explain_doubt(self, noun: str) -> str:
        """Say why the gate cannot judge, if it cannot."""
        amount = count(self.untimed, f"timed {noun}")
        changed = [f"{amount} changed to a kernel with no time; first {self.example}."] if self.untimed else []
        return " ".join([*changed, *self._describe_erasures(noun)])

    @property
    def is_remeasured(self) -> bool:
        """Whether times differ, so that a headline must not say that nothing changed."""
        return bool(self.ratios or self.erased)

    def write_headline(self, noun: str, threshold: float, *, beside_proven: bool = False) -> str:
        """Write sentences to put after the counts, each with a space before it.

        `beside_proven` says that the counts also hold proven moves, which `ratios` leaves out.
        """
        sentences = (
            *self._describe_moves(threshold, beside_proven=beside_proven),
            *self._describe_gaps(noun),
            *self._describe_erasures(noun),
        )
        return "".join(f" {sentence}" for sentence in sentences)

    def _describe_moves(self, threshold: float, *, beside_proven: bool) -> Iterator[str]:
        rose = [ratio for ratio in self.ratios if ratio > 1 + threshold]
        if not rose:
            return
        fell = sum(ratio < 1 / (1 + threshold) for ratio in self.ratios)
        typical = statistics.geometric_mean(rose)
        size = f"to about {format_change(typical)} as long" if typical >= 2 else f"by about {typical - 1:.0%}"
        if beside_proven:
            yield f"{count(len(rose), 'time')} of unknown noise rose, {size}."
        else:
            amount = f"{'All ' if 1 < len(rose) == len(self.ratios) else ''}{count(len(rose), 'time')}"
            yield f"{amount} rose, {size}{f', and {fell:,} fell' if fell else ''}."

    def _describe_erasures(self, noun: str) -> Iterator[str]:
        if self.erased:
            verb = "has" if self.erased == 1 else "have"
            yield f"{count(self.erased, f'timed {noun}')} with the same kernel now {verb} no time."

    def _describe_gaps(self, noun: str) -> Iterator[str]:
        causes = {
            "with no new time": self.untimed,
            "not timed again": self.copied,
            "with no earlier time": self.never_timed,
        }
        found = {cause: amount for cause, amount in causes.items() if amount}
        why = ", ".join(f"{amount:,} {cause}" if len(found) > 1 else cause for cause, amount in found.items())
        if found:
            yield f"{count(sum(found.values()), f'changed {noun}')} could not be judged ({why})."
