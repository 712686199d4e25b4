"""AITER's tries for a problem, beside the curve that they land on."""

import re
from collections.abc import Sequence

import polars as pl

from workbench.formats.aiter.document import TunedTable
from workbench.formats.aiter.plots.layers import Layers
from workbench.formats.aiter.question import EXAMPLE
from workbench.formats.aiter.views.entry import kernels
from workbench.views.lookup import LookupView
from workbench.views.parts import markup
from workbench.views.parts.layout import set_visible, split, styled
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
        self.children = [*self.children[:-1], styled(split(self.result, self.plot), "wb-halves")]

    def example(self) -> str:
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
        document = self.state.of(TunedTable)
        answer = document.resolve(question)
        outcome, _, problem = answer.reason.partition(" Understood as ")
        if answer.row_id is not None:
            self.link("Show the row", "Entries", "entries", answer.row_id)
            layers = Layers(document, self.state.palette)
            if (layer := layers.of_row(answer.row_id)) and (size := re.search(r"\b(?:M|token)=(\d+)", problem)):
                self.plot.show(layers.plot("time_ms", layer, int(size[1])), document.table(), [answer.row_id])
                set_visible(self.plot, True)
        return [
            markup.callout("good" if answer.found else "warn", outcome),
            markup.steps(answer.steps),
            *kernels(answer.winner),
            *(markup.tag("p", "", note) for note in answer.notes),
            markup.hint("Understood as ", problem),
        ]
