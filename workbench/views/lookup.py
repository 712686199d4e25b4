"""Ask what the library would pick."""

from collections.abc import Sequence

import ipywidgets

from workbench.core.errors import WorkbenchError
from workbench.views.base import View
from workbench.views.parts import markup
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, column, row, set_visible
from workbench.views.state import State


class LookupView(View):
    """A question as text, and its answer. The answer follows edits.

    Formats override `suggest_example` and `answer`, and may add widgets of their own to `result`.
    """

    #: How to write a question.
    help = ""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        ask = state.guard(self.ask)
        self.question = add_classes(Field("Problem", ask), "wb-grow")
        self.text = markup.Html()
        self._target: tuple[str, str, int] | None = None
        self._link = button("", state.guard(lambda: self._target and state.reveal(*self._target)))
        self.result: ipywidgets.Box = column(self.text, self._link, classes="wb-card wb-grow")
        self.bar = row(self.question, button("Look up", ask, classes="wb-primary"), classes="wb-nowrap")
        self.children = [self.bar, markup.Html(markup.hint(self.help)), self.result]

    def suggest_example(self) -> str:
        """Suggest a question to start from: the selected row's, or one that the file answers."""
        return ""

    def answer(self, question: str) -> Sequence[object]:
        """Give markup that answers the question. A `WorkbenchError` is shown in its place."""
        answer = self.state.document.resolve(question)
        return [markup.callout("good" if answer.found else "warn", answer.reason)]

    def link(self, label: str, tab: str, table: str, row_id: int) -> None:
        """Offer the way to the row behind an answer."""
        self._target, self._link.description, self._link.tooltip = (tab, table, row_id), label, label
        set_visible(self._link, True)

    def refresh(self) -> None:
        if not self.question.value:
            self.question.value = self.suggest_example()
        self.ask()

    def ask(self) -> None:
        set_visible(self._link, False)
        if not (question := self.question.value.strip()):
            self.text.show(markup.empty_state("Nothing asked yet", "Type a problem above and press Enter."))
            return
        try:
            self.text.show(*self.answer(question))
        except WorkbenchError as error:
            self.text.show(markup.callout("bad", error))
