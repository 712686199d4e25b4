"""Attach a file of timings, and tie one of its blocks to the selected entry."""

import ipywidgets

from workbench.core.errors import WorkbenchError
from workbench.documents.document import Document
from workbench.formats.hipdnn.document import Config
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import add_classes, button, hide, row, set_visible
from workbench.views.path_field import PathField
from workbench.views.state import State

_ADVICE = (
    "A config holds only the winner. To see every engine, name a hipDNN log, dnn-benchmarking's results "
    "or a table of samples. NAME.timings.parquet beside NAME.json is found by itself."
)


class TieForm(ipywidgets.Box):
    def __init__(self, state: State) -> None:
        super().__init__()
        add_classes(self, "wb-column")
        self._state = state
        #: This is None where no entry is at hand to tie a block to.
        self.index: int | None = None
        self._timings: Document | None = None
        self.source = PathField(state, "Timings", "Load", self._read, "autotune.log")
        self.block = add_classes(Choice("Block", lambda _: None, look="menu"), "wb-grow")
        tie = button("Tie to this entry", state.guard(self._tie), classes="wb-primary")
        self._blocks = hide(row(self.block, tie, classes="wb-nowrap"))
        self.children = [
            markup.Html(markup.hint(_ADVICE)),
            self.source,
            self._blocks,
        ]

    def _read(self) -> None:
        if self.source.path is None:
            raise WorkbenchError("Name a file of timings, or browse for one.")
        config, timings = self._state.get_document(Config), self._state.verbs.load(self.source.path)
        attached = config.with_timings(timings)
        problems = timings.table("problems")
        if attached.table()["problem"].is_in(problems["problem"].implode()).any():
            self._state.edit(attached)
            return
        if self.index is None:
            raise WorkbenchError(f"{timings.name} names no entry's shapes. Tie its blocks to entries, under Entries.")
        self._timings = timings
        self.block.offer(
            {name: f"{name} (won by {winner})" for name, winner in problems.select("problem", "winner").rows()}
        )
        set_visible(self._blocks, True)

    def _tie(self) -> None:
        if self._timings and self.index is not None:
            self._state.edit(
                self._state.get_document(Config).with_timings(self._timings, {self.block.value: self.index})
            )
