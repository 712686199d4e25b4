"""AITER's tries for a problem, beside the curve that they land on."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench.analysis.exploration import Exploration
from workbench.formats.aiter.document import TunedTable
from workbench.formats.aiter.question import EXAMPLE
from workbench.formats.aiter.views.entry import render_kernels
from workbench.plots import theme
from workbench.views.lookup import LookupView
from workbench.views.parts import markup
from workbench.views.parts.layout import column, set_visible, split
from workbench.views.parts.plot import Plot
from workbench.views.state import State


class TunedLookup(LookupView):
    help = f"Like {EXAMPLE}. Leave out what all rows share. Or a line of AITER's log."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.plot = Plot("The time of each tuned size of this layer")
        self._side = column(self.plot)
        self._exploration: Exploration | None = None
        self.children = [*self.children[:-1], split(self.result, self._side, "wb-halves")]

    def write_question(self, entry: Mapping[str, Any]) -> str:
        problem, family = str(entry["problem"]), entry.get("family")
        return f"family={family} {problem}" if family and not problem.startswith("family=") else problem

    def ask(self) -> None:
        set_visible(self._side, False)
        super().ask()

    def answer(self, question: str) -> Sequence[object]:
        document = self.state.get_document(TunedTable)
        answer = document.resolve(question)
        if answer.row_id is not None:
            self.link("Show the row", "Entries", "entries", answer.row_id)
            if self._exploration is None or self._exploration.subject is not document:
                self._exploration = Exploration(document)
            rows = self._exploration.table()
            if answer.asked_m is not None and rows["time_ms"].count():
                layer = rows.filter(id=answer.row_id)["layer"][0]
                figure = self._exploration.draw_layer("time_ms", self.state.palette, layer)
                figure.add_shape(theme.draw_rule(x=answer.asked_m, colour=theme.ACCENT))
                self.plot.show(figure, rows, [answer.row_id], caption="The dotted line is the size that was asked for.")
                set_visible(self._side, True)
        return [
            markup.callout("good" if answer.found else "warn", answer.explanation),
            markup.steps(answer.steps),
            *render_kernels(answer.winner),
            *(markup.tag("p", "", note) for note in answer.notes),
            markup.hint("Understood as ", f"{answer.question}."),
        ]
