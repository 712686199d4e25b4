"""Ask what the library would pick."""

from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets
import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.views.base import View
from workbench.views.parts import markup
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, column, row, set_visible
from workbench.views.parts.shown_row import find_shown_row
from workbench.views.state import State


class LookupView(View):
    """A question as text, and its answer. The answer follows edits, and a question that nobody typed the selection.

    Formats override `write_question` and `answer`, and may add widgets of their own to `result`.
    """

    #: How to write a question, beside copying a row.
    help = "A problem as the library logs it."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        ask = state.guard(self.ask)
        self.question = add_classes(Field("Problem", ask, is_setting=True), "wb-grow")
        self.text = markup.Html()
        self._suggested, self._is_asking = "", False
        self._target: tuple[str, str, int] | None = None
        self._link = button("", state.guard(lambda: self._target and state.reveal(*self._target)))
        self._again = button("Ask about the selected row", state.guard(self._ask_about_selection))
        self.result: ipywidgets.Box = column(row(self._link, self._again), self.text, classes="wb-card wb-grow")
        self.bar = row(self.question, button("Look up", ask, classes="wb-primary"), classes="wb-nowrap")
        self.children = [self.bar, markup.Html(markup.hint(f"{self.help} Or a row as a table shows it.")), self.result]

    def write_question(self, entry: Mapping[str, Any]) -> str:
        """Write the question that an entry answers."""
        return str(entry["problem"])

    def suggest_example(self) -> str:
        """Suggest a question to start from: that of the selected entry, or else of the first that is in force."""
        document = self.state.document
        if document.entries_name is None:
            return ""
        entries = document.table("entries")
        rows = entries.filter(pl.col("id").is_in(self.state.selection[:1])), entries.filter("in_force").head(1)
        return next(map(self.write_question, pl.concat(rows).iter_rows(named=True)), "")

    def answer(self, question: str) -> Sequence[object]:
        """Give markup that answers the question. A `WorkbenchError` is shown in its place."""
        answer = self.state.document.resolve(question)
        return [markup.callout("good" if answer.found else "warn", answer.reason)]

    def link(self, label: str, tab: str, table: str, row_id: int) -> None:
        """Offer the way to the row behind an answer."""
        self._target, self._link.description, self._link.tooltip = (tab, table, row_id), label, label
        set_visible(self._link, True)

    def refresh(self) -> None:
        if self.question.value in ("", self._suggested):
            self.question.value = self._suggested = self.suggest_example()
        self.ask()

    def select(self) -> None:
        # An answer may itself select a row, and that is no reason to ask again.
        if not self._is_asking:
            self.refresh()

    def ask(self) -> None:
        set_visible(self._link, False)
        set_visible(self._again, self.state.selection and self.question.value != self._suggested)
        if not (question := self.question.value.strip()):
            self.text.show(markup.empty_state("Nothing asked yet", "Type a problem above and press Enter."))
            return
        self._is_asking = True
        try:
            self.text.show(*self._answer_text_or_row(question))
        except WorkbenchError as error:
            self.text.show(markup.callout("bad", error))
        finally:
            self._is_asking = False

    def _answer_text_or_row(self, text: str) -> Sequence[object]:
        """The library's own spelling comes first. A row that is found instead replaces the text, so that it shows."""
        try:
            return self.answer(text)
        except WorkbenchError:
            state = self.state
            tables = [state.document.table("entries")] if state.document.entries_name else []
            tables += [state.diff.table(), state.diff.changes()] if state.baseline else []
            if not (entry := next(filter(None, (find_shown_row(text, rows, state.look()) for rows in tables)), None)):
                raise
        self.question.value = self.write_question(entry)
        return self.answer(self.question.value)

    def _ask_about_selection(self) -> None:
        self.question.value = ""
        self.refresh()
