"""What stands beside a table: one of several cards about the selected rows."""

from collections.abc import Callable

import ipywidgets
import polars as pl

from workbench.model.kernel_choice import ChoosesKernel
from workbench.views.base import Cards, Detail
from workbench.views.history import HistoryCard
from workbench.views.kernel_editor import KernelEditor
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import add_classes, set_visible
from workbench.views.state import State


class SidePane(ipywidgets.Box):
    """The one level of choice under a tab. A card is built when first shown, and only that one is kept current."""

    def __init__(self, state: State) -> None:
        super().__init__()
        add_classes(self, "wb-column wb-grow")
        self._state = state
        self._makers: Cards = {}
        self._built: dict[Callable[[State], Detail], Detail] = {}
        self._rows = pl.DataFrame()
        self.chooser = Choice("Beside the table", state.guard(lambda _: self._show_card()))

    @property
    def card(self) -> Detail:
        make = self._makers[self.chooser.value]
        if make not in self._built:
            self._built[make] = make(self._state)
        return self._built[make]

    def show(self, cards: Cards, rows: pl.DataFrame) -> None:
        self._makers, self._rows = cards, rows
        self.chooser.offer(list(cards))
        set_visible(self.chooser, len(cards) > 1)
        self._show_card()

    def _show_card(self) -> None:
        self.card.show(self._rows)
        self.children = [self.chooser, self.card]


def list_entry_cards(state: State) -> Cards:
    """List the cards that the entries of any format get, where the file allows them."""
    document = state.document
    editor = {"Kernel": KernelEditor} if isinstance(document, ChoosesKernel) and document.can_set_kernel else {}
    return {**editor, **({"History": HistoryCard} if state.has_history else {})}
