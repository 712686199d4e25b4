"""The answer first: a sentence and a few figures, under any warning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from workbench.core.findings import Finding, Findings

Tone = Literal["plain", "good", "bad", "warn"]


class Figure(NamedTuple):
    label: str
    value: str
    tone: Tone = "plain"


@dataclass(frozen=True, slots=True)
class Summary:
    """The answer for people.

    `cautions` come first on every screen, and `notes` are the small print after the figures.
    """

    sentence: str
    figures: tuple[Figure, ...] = ()
    cautions: Sequence[Finding] = ()
    notes: tuple[str, ...] = ()

    @property
    def warnings(self) -> tuple[str, ...]:
        """The messages of the cautions."""
        return Findings(self.cautions).messages


def build_count_figure(label: str, amount: int, tone: Tone = "plain") -> Figure:
    """Make a count that takes its tone only when it is not zero."""
    return Figure(label, f"{amount:,}", tone if amount else "plain")
