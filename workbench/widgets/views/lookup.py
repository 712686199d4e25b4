"""Ask what the library would pick."""

from collections.abc import Sequence

import ipywidgets

from workbench.core.errors import WorkbenchError
from workbench.widgets.parts import markup
from workbench.widgets.parts.field import Field
from workbench.widgets.parts.layout import button, column, row, styled
from workbench.widgets.state import State
from workbench.widgets.views.base import View


class LookupView(View):
    """A question as text, and its answer. The answer follows edits.

    Formats override `example` and `answer`, and may add widgets of their own to `result`.
    """

    #: How to write a question.
    help = ""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        ask = state.guard(self.ask)
        self.question = styled(Field("Problem", ask), "wb-grow")
        self.text = markup.Html()
        self.result: ipywidgets.Box = column(self.text, classes="wb-card wb-grow")
        self.bar = row(self.question, button("Look up", ask, classes="wb-primary"), classes="wb-nowrap")
        self.children = [self.bar, markup.Html(markup.hint(self.help)), self.result]

    def example(self) -> str:
        """A question to start from: the selected row's, or one that the file answers."""
        return ""

    def answer(self, question: str) -> Sequence[object]:
        """Markup that answers the question. A `WorkbenchError` is shown in its place."""
        answer = self.state.document.resolve(question)
        return [markup.callout("good" if answer.found else "warn", answer.reason)]

    def refresh(self) -> None:
        if not self.question.value:
            self.question.value = self.example()
        self.ask()

    def ask(self) -> None:
        if not (question := self.question.value.strip()):
            self.text.show(markup.empty_state("Nothing asked yet", "Type a problem above and press Enter."))
            return
        try:
            self.text.show(*self.answer(question))
        except WorkbenchError as error:
            self.text.show(markup.callout("bad", error))
