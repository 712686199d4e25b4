"""The gate, which says whether a change may go in. Files, folders, reviews, workloads and series all word it here."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Literal

from workbench.core.findings import Finding

GateOutcome = Literal["passed", "failed", "could not judge"]
#: The codes of a gate's findings. These say that something got worse.
LOST_SCOPE, WORSE, LOST, NEW_ERRORS = "lost-scope", "worse", "lost", "new-errors"
#: These say that evidence is missing.
UNREADABLE, UNJUDGED = MISSING_EVIDENCE = "unreadable", "unjudged"
SPEED_NOT_JUDGED = "Speed was not judged: no time is recorded."


class Gated(ABC):
    """A result that can pass or fail the gate."""

    @abstractmethod
    def gate_failures(self) -> Iterable[Finding]:
        """Give every reason not to pass, under one of the codes above."""

    @property
    @abstractmethod
    def judges_speed(self) -> bool:
        """Whether the files record times, or anything else by which a kernel could be called slower."""

    def gate(self, *, allow_unjudged: bool = False) -> list[str]:
        """List the reasons to reject the change. An empty list is a pass.

        Args:
            allow_unjudged: Whether to let a change through when evidence about it is missing.

        Examples:
            >>> run = "sample_configs/measured/h100_device_run{}.json"
            >>> wb.diff(run.format(1), run.format(2)).gate()
            []
        """
        excused = MISSING_EVIDENCE if allow_unjudged else ()
        return [finding.message for finding in self.gate_failures() if finding.code not in excused]

    def gate_outcome(self, *, allow_unjudged: bool = False) -> GateOutcome:
        """Say "passed", "failed" or "could not judge".

        Args:
            allow_unjudged: Whether to let a change through when evidence about it is missing.

        Examples:
            >>> runs = "sample_configs/measured"
            >>> wb.diff(f"{runs}/h100_device_run1.json", f"{runs}/h100_contended.json").gate_outcome()
            'failed'
        """
        if self.gate(allow_unjudged=True):
            return "failed"
        return "could not judge" if self.gate(allow_unjudged=allow_unjudged) else "passed"

    def describe_gate(self, *, allow_unjudged: bool = False) -> list[str]:
        """Word the outcome, with a line for each reason. Failures come first."""
        failures, doubts = list[str](), list[str]()
        for finding in self.gate_failures():
            (doubts if finding.code in MISSING_EVIDENCE else failures).append(finding.message)
        lines = [f"Gate failed: {text}" for text in failures]
        if not failures and (allow_unjudged or not doubts):
            lines.append("Gate passed." if self.judges_speed else f"Gate passed. {SPEED_NOT_JUDGED}")
        lead = "Let through unjudged" if allow_unjudged else "Gate could not judge"
        return [*lines, *(f"{lead}: {text}" for text in doubts)]
