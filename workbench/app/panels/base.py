"""A panel's frame: its title, and the way back."""

import ipywidgets

from workbench.views.base import View
from workbench.views.parts import markup
from workbench.views.parts.layout import add_classes, button, row
from workbench.views.state import State


class Panel(View):
    def __init__(self, state: State, title: str) -> None:
        super().__init__(state)
        self.title = add_classes(markup.Html(markup.heading(title)), "wb-grow")
        self.back = button("Close", state.guard(lambda: state.go_to("")), tooltip="Back to the tabs (Esc)")

    def fill(self, *content: ipywidgets.Widget) -> None:
        self.children = [row(self.title, self.back), *content]
