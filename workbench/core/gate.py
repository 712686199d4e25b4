"""The gate: whether a change may go in. Files, folders, reviews, workloads and series all word it from here."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, Literal

Topic = Literal["scope", "worse", "lost", "errors", "unreadable", "unjudged"]
GateOutcome = Literal["passed", "failed", "could not judge"]
#: The topics of evidence that is missing. Every other one is of something that got worse.
MISSING_EVIDENCE: tuple[Topic, ...] = ("unreadable", "unjudged")
SPEED_NOT_JUDGED = "Speed was not judged: no time is recorded."


class Gated(ABC):
    _internal: ClassVar[tuple[str, ...]] = ("objections", "judges_speed", "gate_lines")

    @abstractmethod
    def objections(self) -> Iterator[tuple[Topic, str]]:
        """The gate's reasons by topic."""

    @property
    @abstractmethod
    def judges_speed(self) -> bool:
        """Whether the files record times, or anything else by which a kernel could be called slower."""

    def gate(self, *, allow_unjudged: bool = False) -> list[str]:
        """The reasons to reject the change. An empty list is a pass.

        With `allow_unjudged`, evidence that is missing is no reason.
        """
        return [text for topic, text in self.objections() if not (allow_unjudged and topic in MISSING_EVIDENCE)]

    def gate_outcome(self, *, allow_unjudged: bool = False) -> GateOutcome:
        """One of "passed", "failed" and "could not judge"."""
        if self.gate(allow_unjudged=True):
            return "failed"
        return "could not judge" if self.gate(allow_unjudged=allow_unjudged) else "passed"

    def gate_lines(self, *, allow_unjudged: bool = False) -> list[str]:
        """The outcome in words, with a line for each reason. Failures come first."""
        failures, doubts = list[str](), list[str]()
        for topic, text in self.objections():
            (doubts if topic in MISSING_EVIDENCE else failures).append(text)
        lines = [f"Gate failed: {text}" for text in failures]
        if not failures and (allow_unjudged or not doubts):
            lines.append("Gate passed." if self.judges_speed else f"Gate passed. {SPEED_NOT_JUDGED}")
        lead = "Let through unjudged" if allow_unjudged else "Gate could not judge"
        return [*lines, *(f"{lead}: {text}" for text in doubts)]
