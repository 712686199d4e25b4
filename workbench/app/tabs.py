"""The tab strip and what is under it: a tab, or a panel in its place."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets

from workbench.actions.series import has_times
from workbench.app.panels.commits import CommitsPanel
from workbench.app.panels.folder import Browse
from workbench.app.panels.picker import Picker
from workbench.app.panels.review import ReviewPanel
from workbench.app.panels.save import SavePanel
from workbench.core.errors import WorkbenchError
from workbench.core.units import shorten_name
from workbench.merging.documents import list_policies
from workbench.views.base import HasScreen, Screen, Tab, View, require_peers
from workbench.views.findings import FindingsView
from workbench.views.merge import MergeView
from workbench.views.open_file import OpenFile
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import add_classes, button, column, row, set_visible
from workbench.views.parts.look import Look
from workbench.views.series import HISTORY
from workbench.views.settings import apply_settings, read_settings
from workbench.views.standard import SCREEN
from workbench.views.state import State

_PANELS: dict[str, Callable[[State], View]] = {
    "Open": Picker,
    "Compare with": partial(Picker, comparing=True),
    "Browse": Browse,
    "Save": SavePanel,
    "Commits": CommitsPanel,
    "Review": ReviewPanel,
}
_NO_PEER = require_peers(1, "Nothing to merge", "Open another file of this kind, to bring it in.")
_MERGE = Tab(
    "Merge",
    MergeView,
    lambda state: None if state.file.pending else _NO_PEER(state),
    lambda state: state.file.pending or state.file.decisions or state.file.merge_edit,
    "Merge other files in…",
)
_FINDINGS = "Findings"
#: The tabs that a workload does not narrow.
_OF_THE_WHOLE_FILE = (HISTORY.title, "What if", _MERGE.title, _FINDINGS)
# A larger file is checked when its Findings tab is opened, not after every edit.
_EAGER_CHECK_BYTES = 2 << 20


class Tabs(ipywidgets.Box):
    """A view is built when first shown, and catches up with changes when it is shown again."""

    def __init__(self, state: State) -> None:
        super().__init__()
        add_classes(self, "wb-column wb-grow")
        self.layout.grid_gap = "0"
        self._state = state
        state.look, state.show_card = self._build_look, self.show_card
        state.read_settings, state.restore = self.read_settings, self.restore
        self._kind = ""
        self._files: list[OpenFile] = []
        self._tabs: dict[str, Tab] = {}
        self._with_content: set[str] = set()
        self._built_by: dict[str, Callable[[State], View]] = {}
        self.views: dict[str, View] = {}
        self._fresh: set[str] = set()
        #: The tabs that were chosen under More, and have had something to show since.
        self._called_up: set[str] = set()
        self._has_findings = True
        self.strip = Choice("Views", state.guard(self.go_to), look="tabs")
        self.more = Choice("More", state.guard(self.go_to), look="actions")
        self._body = column(classes="wb-body wb-grow")
        self._workload = button("", state.guard(lambda: state.weigh_by(None)), classes="wb-workload")
        self.children = [row(self.strip, self.more, self._workload, classes="wb-strip"), self._body]

    @property
    def _screen(self) -> Screen:
        document = self._state.document
        return document.build_screen() if isinstance(document, HasScreen) else SCREEN

    def on_files_change(self) -> None:
        state, document = self._state, self._state.document
        tabs = [*self._screen.tabs, *([HISTORY] if has_times(document) else [])]
        tabs += [_MERGE] if list_policies(document) else []
        tabs.append(Tab(_FINDINGS, FindingsView, has_content=lambda _: self._has_findings, action="Check the file"))
        state.first_tab = tabs[0].title
        # Other files, rather than another arrangement of the same ones, start afresh.
        is_new = document.kind != self._kind or not any(file in self._files for file in state.files)
        self._kind, self._files, self._tabs = document.kind, state.files, {tab.title: tab for tab in tabs}
        if is_new:
            for title in self.views.keys() - _PANELS.keys():
                self.views.pop(title).close()
            self._called_up.clear()
        if is_new or self.strip.value not in self._tabs or (self.strip.value == "Compare" and not state.baseline):
            self.strip.value = "Compare" if state.baseline and "Compare" in self._tabs else state.first_tab
        state.showing = self.strip.value
        self.on_document_change()

    def on_document_change(self) -> None:
        self._fresh.clear()
        if self._state.current:
            self._count_findings()
            self._with_content = {title for title, tab in self._tabs.items() if tab.has_content(self._state)}
        self.go_to(self._state.showing)

    def catch_up(self) -> None:
        """Draw again what shows a repository or a folder, if that has changed."""
        for file in self._state.files:
            file.is_committed = file.is_committed or None
        if self._state.showing == "Review":
            self.views["Review"].refresh()
        elif self._state.has_new_commits and self._state.showing not in _PANELS:
            self._state.publish("document")

    def on_selection_change(self) -> None:
        if self._state.showing in self._fresh:
            self.views[self._state.showing].select()

    def go_to(self, title: str) -> None:
        """Show a tab or a panel. Any other title returns to the last tab."""
        if title not in self._tabs and title not in _PANELS:
            title = self.strip.value or ("Review" if self._state.review else "Open")
        build = _PANELS.get(title) or self._pick_view(self._tabs[title])
        if title not in self.views or self._built_by[title] is not build:
            self.views[title], self._built_by[title] = build(self._state), build
        self._state.showing, view = title, self.views[title]
        self._state.publish("place")
        set_visible(self.strip, title not in _PANELS)
        set_visible(self.more, title not in _PANELS)
        self._name_the_workload(is_shown=title == "Review" or title not in (*_PANELS, *_OF_THE_WHOLE_FILE))
        for other in self.views.values():
            set_visible(other, other is view)
        self._body.children = list(self.views.values())
        if title in self._fresh and title not in _PANELS and not self._state.has_new_commits:
            view.select()
        else:
            view.refresh()
            self._fresh.add(title)

    def read_settings(self) -> dict[str, Any]:
        return read_settings(self.views[self._state.showing])

    def restore(self, title: str, settings: Mapping[str, Any]) -> None:
        if title not in self._tabs:
            raise WorkbenchError(f"There is no tab {title!r}. The tabs here are: {', '.join(self._tabs) or 'none'}.")
        self.go_to(title)
        apply_settings(self.views[title], settings)

    def browse(self, title: str, use: Callable[[Path], None]) -> None:
        self.go_to("Browse")
        self.views["Browse"].ask(title, use)

    def reveal(self, title: str, table: str, row_id: int) -> None:
        self.go_to(title)
        self.views[title].reveal(table, row_id)

    def show_card(self, title: str) -> None:
        state = self._state
        self.go_to(state.first_tab)
        self.views[state.first_tab].chooser.choose(state.document.table_names[0])
        self.views[state.first_tab].side.chooser.choose(title)

    def _pick_view(self, tab: Tab) -> Callable[[State], View]:
        """Give what shows under a tab, and put that tab in the strip among those that have something to show."""
        state = self._state
        stand_in = tab.stand_in(state)
        if tab.action and not stand_in and tab.title not in (*self._with_content, _FINDINGS):
            self._called_up.add(tab.title)
        self._called_up = {title for title in self._called_up if not self._tabs[title].stand_in(state)}
        listed = [title for title in self._tabs if title in (*self._with_content, *self._called_up, tab.title)]
        self.strip.offer(listed, tab.title)
        others = {title: other.action for title, other in self._tabs.items() if other.action and title not in listed}
        comparing = {"Compare with": "Compare with another file…"} if "Compare" in self._tabs else {}
        self.more.offer(comparing | others | ({} if state.is_file_tab else {"Commits": "Review a commit…"}))
        return stand_in or tab.build

    def _build_look(self) -> Look:
        look = self._screen.look(self._state)
        own = look.problem_columns
        return replace(look, problem_columns=self._state.document.problem_columns if own is None else own)

    def _name_the_workload(self, *, is_shown: bool) -> None:
        workload = self._state.workload
        set_visible(self._workload, is_shown and workload)
        if workload:
            self._workload.description = f"Only {shorten_name(workload.name, 18)} ✕"
            self._workload.tooltip = f"{workload.summary().sentence} Only these are shown. Click to see everything."

    def _count_findings(self) -> None:
        document = self._state.document
        self.strip.badges, self._has_findings = {}, True
        if self._screen.checks_eagerly and len(document.origin.data) < _EAGER_CHECK_BYTES:
            self._has_findings = bool(findings := document.check())
            if severities := [finding.severity for finding in findings if finding.severity != "info"]:
                self.strip.badges = {_FINDINGS: [f"{len(severities):,}", "bad" if "error" in severities else "warn"]}
