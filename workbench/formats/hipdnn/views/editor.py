"""Editing one entry's tensors, problem and place."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets

from workbench.formats.hipdnn.content import CURRENT_VERSION
from workbench.formats.hipdnn.document import Config
from workbench.formats.hipdnn.views.tensor_list import TensorList
from workbench.views.parts import markup
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, row
from workbench.views.state import State

_BY_ID = "Drag to reorder: version 2 matches by id, so order has no effect (in version 1 it does)."
_BY_POSITION = "Drag to reorder. Version 1 matches by position, so this changes what the entry matches."


def edit_and_follow(state: State, edited: Config) -> None:
    """Apply an edit that adds an entry, and select that entry."""
    added = edited.table().join(state.document.table(), on="id", how="anti")["id"]
    state.edit(edited)
    state.select(added)


class EntryEditor(ipywidgets.Box):
    def __init__(self, state: State) -> None:
        super().__init__()
        add_classes(self, "wb-column")
        self._state = state
        self._index = 0

        def wrap_edit(change: Callable[..., Config]) -> Callable[..., None]:
            return state.guard(lambda *args: state.edit(change(state.get_document(Config), self._index, *args)))

        self.tensors = TensorList(wrap_edit(Config.reorder_tensors), wrap_edit(Config.set_wildcard))
        self._advice = markup.Html()
        rewrite = wrap_edit(lambda config, index: config.set_problem(index, self.problem.value))
        self.problem: Field = add_classes(Field("Problem", rewrite), "wb-grow")
        step = wrap_edit(lambda config, index, by: config.move_entry(index, index + by))
        self._up = button(
            "Earlier", partial(step, -1), tooltip="Move the entry up: the first match wins", classes="wb-repeats"
        )
        self._down = button(
            "Later", partial(step, 1), tooltip="Move the entry down: the first match wins", classes="wb-repeats"
        )
        duplicate = state.guard(lambda: edit_and_follow(state, state.get_document(Config).duplicate_entry(self._index)))
        self.children = [
            self.tensors,
            self._advice,
            row(self.problem, button("Apply", rewrite), classes="wb-nowrap"),
            row(self._up, self._down, button("Duplicate", duplicate), button("Delete", wrap_edit(Config.delete_entry))),
        ]

    def show(self, entry: dict[str, Any]) -> None:
        config = self._state.get_document(Config)
        self._index = entry["index"]
        self.tensors.show(config.content.get_rule(self._index).problem.tensors)
        order = _BY_POSITION if config.version < CURRENT_VERSION else _BY_ID
        self._advice.show(markup.hint(f"{order} Click a size to make it a wildcard."))
        self.problem.value = entry["problem"]
        self._up.disabled, self._down.disabled = self._index == 0, self._index == config.table().height - 1
