"""The gate's outcome on the screen, in the same words wherever it stands."""

from markupsafe import Markup

from workbench.core.summary import Tone
from workbench.model.gate import SPEED_NOT_JUDGED, Gated, GateOutcome
from workbench.views.parts import markup

_WORDS: dict[GateOutcome, tuple[str, Tone]] = {
    "passed": ("The gate passes", "good"),
    "failed": ("The gate fails", "bad"),
    "could not judge": ("The gate could not judge", "warn"),
}


def render_gate_pill(gated: Gated, subject: str) -> Markup:
    outcome = gated.gate_outcome()
    verbs = {"passed": "passes the gate", "failed": "fails the gate", "could not judge": "could not be judged"}
    return markup.pill(f"{subject} {verbs[outcome]}", _WORDS[outcome][1])


def render_gate_callout(gated: Gated, reasons: str = "", *warnings: str) -> Markup:
    """Render the gate's outcome. `reasons` are shorter than the gate's own."""
    (words, tone), reasons = _WORDS[gated.gate_outcome()], reasons or " ".join(gated.gate())
    lead = markup.tag("b", "", f"{words}: " if reasons else f"{words}.")
    told = reasons or ("" if gated.judges_speed else f" {SPEED_NOT_JUDGED}")
    lines = (markup.tag("div", "", text) for text in warnings)
    return markup.callout("warn" if warnings and tone == "good" else tone, lead, told, *lines)
