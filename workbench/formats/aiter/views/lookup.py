"""AITER's tries for a problem, beside the curve that they land on."""

from collections.abc import Sequence

import polars as pl

from workbench.formats.aiter.document import TunedTable
from workbench.formats.aiter.plots.layers import Layers
from workbench.formats.aiter.question import EXAMPLE
from workbench.formats.aiter.views.entry import render_kernels
from workbench.views.lookup import LookupView
from workbench.views.parts import markup
from workbench.views.parts.layout import add_classes, set_visible, split
from workbench.views.parts.plot import Plot
from workbench.views.state import State


class TunedLookup(LookupView):
    help = (
        f"Like {EXAMPLE}, a shape as the table shows it, or a line of AITER's log. "
        "Leave out what the table leaves no doubt about."
    )

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.plot = Plot("The layer's tuned sizes")
        self.children = [*self.children[:-1], add_classes(split(self.result, self.plot), "wb-halves")]

    def suggest_example(self) -> str:
        used = self.state.document.table().filter("in_force")
        for entry in (
            *used.filter(pl.col("id").is_in(self.state.selection)).head(1).to_dicts(),
            *used.head(1).to_dicts(),
        ):
            return f"family={entry['family']} {entry['problem']}" if "family" in entry else str(entry["problem"])
        return ""

    def ask(self) -> None:
        set_visible(self.plot, False)
        super().ask()

    def answer(self, question: str) -> Sequence[object]:
        document = self.state.get_document(TunedTable)
        answer = document.resolve(question)
        if answer.row_id is not None:
            self.link("Show the row", "Entries", "entries", answer.row_id)
            layers = Layers(document, self.state.palette)
            if (layer := layers.find_layer(answer.row_id)) and answer.asked_m is not None:
                self.plot.show(layers.plot("time_ms", layer, answer.asked_m), document.table(), [answer.row_id])
                set_visible(self.plot, True)
        return [
            markup.callout("good" if answer.found else "warn", answer.explanation),
            markup.steps(answer.steps),
            *render_kernels(answer.winner),
            *(markup.tag("p", "", note) for note in answer.notes),
            markup.hint("Understood as ", f"{answer.question}."),
        ]
