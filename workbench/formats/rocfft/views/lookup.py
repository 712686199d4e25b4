"""Ask which plan rocFFT would take."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench.formats.rocfft.document import SolutionMap
from workbench.formats.rocfft.model import Key
from workbench.formats.rocfft.tables import compute_root_id
from workbench.formats.rocfft.views import tree
from workbench.views.lookup import LookupView
from workbench.views.parts import markup


class PlanLookup(LookupView):
    help = (
        "A token, a rocfft-bench command, or words such as 64x100 op r2c batch=10, fastest-varying length first. "
        "Begin with a GPU, such as gfx90a, to ask for that one."
    )

    def write_question(self, entry: Mapping[str, Any]) -> str:
        return f"{entry['arch']} {entry['problem']}"

    def answer(self, question: str) -> Sequence[object]:
        match = self.state.get_document(SolutionMap).resolve(question)
        if match.arch and match.token:
            self.link("Edit this root", "Plans", "roots", compute_root_id(Key(match.arch, match.token)))
        attempts = [
            (
                a.arch,
                a.form,
                markup.mono(a.token),
                markup.pill(a.outcome, "good") if a.token == match.token and a.arch == match.arch else a.outcome,
            )
            for a in match.attempts
        ]
        parts = [
            markup.callout("good" if match.found else "warn", match.reason),
            *(markup.callout("warn", note) for note in match.notes),
            markup.heading("Keys tried, in rocFFT's order"),
            markup.grid(["GPU", "form", "token", "outcome"], attempts),
        ]
        return [*parts, markup.heading("The plan"), tree.render_plan_tree(match.plan)] if match.plan else parts
