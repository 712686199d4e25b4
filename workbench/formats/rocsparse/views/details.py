"""How statuses and tests are shown."""

from typing import Any

import polars as pl

from workbench.core.summary import Tone
from workbench.formats.rocsparse.outcome import BETTER, LOST, NEW, NEW_OUTPUT, WORSE
from workbench.views.base import Detail, render_row_facts
from workbench.views.parts import markup
from workbench.views.parts.look import Look

_STATUSES: dict[str, tuple[Tone, str]] = {
    "execution_failed": ("bad", "A run threw an exception."),
    "test_failed": ("bad", "A run gave a wrong result."),
    "non_reproducible": ("warn", "Two runs gave different bits."),
    "non_tested": ("plain", "It saved no output, so nothing was compared."),
    "irrelevant": ("plain", "Reproducibility does not apply."),
    "reproducible": ("good", "Every run gave the same bits."),
    "non_executed": ("plain", "No test had these arguments."),
}
_STATUS_TONES = {status: tone for status, (tone, _) in _STATUSES.items()}
_OUTCOME_TONES: dict[str, Tone] = {WORSE: "bad", LOST: "warn", NEW_OUTPUT: "warn", BETTER: "good", NEW: "plain"}

LOOK = Look(
    headings={"num_tests": "tests"},
    texts={"arguments": lambda text: text or "(none)"},
    tones={"outcome": _OUTCOME_TONES}
    | dict.fromkeys(("status", "worst_status", "before_status", "after_status"), _STATUS_TONES),
)


def _render_result(test: dict[str, Any]) -> object:
    """Render a test's name and what became of it, and with a baseline also what changed."""
    tone, meaning = _STATUSES[test["status"]]
    change = _change(test) if test.get("outcome") else ""
    status = markup.tag("div", "", markup.pill(test["status"], tone), " ", meaning)
    description = markup.hint(test["description"]) if test["description"] else ""
    return markup.join([markup.tag("div", "wb-mono", test["problem"]), status, change, description])


def _change(row: dict[str, Any]) -> object:
    outcome = row["outcome"] or "unchanged"
    return markup.tag("div", "", markup.pill(outcome, _OUTCOME_TONES.get(outcome, "plain")), " ", row["what_changed"])


class ResultDetail(Detail):
    def show(self, rows: pl.DataFrame) -> None:
        if rows.height == 1:
            facts = render_row_facts(
                rows, "problem", "status", "description", "class_id", "arguments", "outcome", "what_changed"
            )
            self.text.show(_render_result(rows.row(0, named=True)), facts)
        else:
            super().show(rows)


class ChangeDetail(Detail):
    def show(self, rows: pl.DataFrame) -> None:
        if rows.height == 1:
            row = rows.row(0, named=True)
            facts = render_row_facts(rows, "problem", "routine", "change", "outcome", "what_changed")
            self.text.show(markup.tag("div", "wb-mono", row["problem"]), _change(row), facts)
        else:
            super().show(rows)
