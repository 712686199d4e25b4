"""The answer first: notices, warnings, then a sentence and a few figures."""

from contextlib import suppress
from functools import partial

import ipywidgets
from markupsafe import Markup

from workbench.app.top_bar import ABOUT_NO_FILE
from workbench.core.errors import WorkbenchError
from workbench.core.summary import Summary, Tone
from workbench.diffs.series import Series
from workbench.views.notice import Action
from workbench.views.parts import markup
from workbench.views.parts.layout import add_classes, button, column, hide, row, set_visible
from workbench.views.state import State


def answer(summary: Summary) -> Markup:
    figures = (
        markup.tag("div", f"wb-figure wb-{f.tone}", markup.tag("b", "", f.value), markup.tag("small", "", f.label))
        for f in summary.figures
    )
    sentence = markup.tag("div", "wb-sentence", summary.sentence, *map(markup.hint, summary.notes[:1]))
    return markup.tag("div", "wb-answer", sentence, markup.tag("div", "wb-figures", *figures))


def _pick_answering_tab(tab: str) -> str:
    return tab if tab in ("Coverage", "History") else ""


def _find_series(state: State) -> Series | None:
    """Give the series, or None. The History tab says why there is none."""
    with suppress(WorkbenchError):
        return state.series if state.has_series else None
    return None


class Headline(ipywidgets.Box):
    def __init__(self, state: State) -> None:
        super().__init__()
        add_classes(self, "wb-column wb-headline")
        self._state = state
        self._notice_text = add_classes(markup.Html(), "wb-grow")
        self._notice = row()
        self._warnings = add_classes(markup.Html(), "wb-grow")
        self._remedy = button("", state.guard(self._apply_remedy), classes="wb-primary")
        self._banner = hide(row(self._warnings, self._remedy, classes="wb-nowrap"))
        self._answer = markup.Html()
        self._about_the_file = column(self._banner, self._answer)
        self.children = [self._notice, self._about_the_file]
        self._tab_with_answer = ""

    def follow_place(self) -> None:
        state = self._state
        set_visible(self._about_the_file, state.showing not in ABOUT_NO_FILE)
        if state.current and self._tab_with_answer != _pick_answering_tab(state.showing):
            self.refresh()

    def show_notice(self) -> None:
        notice, stale = self._state.notice, self._notice.children[1:]
        if notice is None:
            self._notice.children = []
        else:
            text = markup.callout(notice.tone, notice.text)
            self._notice_text.show(Markup('<div role="alert">{}</div>').format(text))
            actions = [*notice.actions, Action("Dismiss", lambda: None)]
            buttons = (button(a.label, self._state.guard(partial(self._run_action, a))) for a in actions)
            self._notice.children = [self._notice_text, *buttons]
        for widget in stale:
            widget.close()

    def refresh(self) -> None:
        state = self._state
        if state.current is None:
            return
        own, self._tab_with_answer = state.document.summary(), _pick_answering_tab(state.showing)
        # Shown first, so that the file's own answer stands if the diff fails.
        if state.baseline is None or not self._answer.value:
            self._show(own, own.warnings)
        if self._tab_with_answer == "History" and (series := _find_series(state)):
            across = series.summary()
            self._show(across, across.warnings)
        elif state.coverage and (self._tab_with_answer == "Coverage" or not state.baseline):
            covered = state.coverage.summary()
            self._show(covered, (*own.warnings, *covered.warnings))
        elif state.baseline:
            compared = (state.impact if state.coverage else state.diff).summary()
            self._show(compared, (*own.warnings, *compared.warnings))

    def _show(self, summary: Summary, warnings: tuple[str, ...]) -> None:
        refusal = self._state.document.save_refusal()
        remedy = refusal.remedy if refusal else None
        if remedy and not warnings:
            warnings = (str(refusal),)
        tone: Tone = "bad" if refusal and remedy != "upgrade" and not self._state.document.read_only else "warn"
        self._warnings.show(markup.callout(tone, *(markup.tag("div", "", text) for text in dict.fromkeys(warnings))))
        self._remedy.description = self._remedy.tooltip = (remedy or "").capitalize()
        set_visible(self._remedy, remedy)
        set_visible(self._banner, warnings)
        self._answer.show(answer(summary))

    def _run_action(self, action: Action) -> None:
        state = self._state
        if state.current and state.notice is state.current.question:
            state.current.question = None
        state.tell(None)
        action.run()

    def _apply_remedy(self) -> None:
        document = self._state.document
        if (refusal := document.save_refusal()) and refusal.remedy:
            self._state.edit(getattr(document, refusal.remedy)())
