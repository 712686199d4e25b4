"""The answer first: a sentence and a few figures, under any warning."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Tone = Literal["plain", "good", "bad", "warn"]


class Figure(NamedTuple):
    label: str
    value: str
    tone: Tone = "plain"


@dataclass(frozen=True, slots=True)
class Summary:
    """`warnings` come first on every screen and report; `notes` are the small print after the figures."""

    sentence: str
    figures: tuple[Figure, ...] = ()
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def counted(label: str, amount: int, tone: Tone = "plain") -> Figure:
    """A count that takes its tone only when it is not zero."""
    return Figure(label, f"{amount:,}", tone if amount else "plain")
