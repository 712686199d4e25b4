"""The tab strip and what is under it: a tab, or a panel in its place."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import ipywidgets

from workbench.actions.series import has_times
from workbench.app.panels.commits import CommitsPanel
from workbench.app.panels.folder import Browse
from workbench.app.panels.picker import Picker
from workbench.app.panels.review import ReviewPanel
from workbench.app.panels.save import SavePanel
from workbench.core.units import shorten_name
from workbench.merging.documents import list_policies
from workbench.views.base import HasScreen, Screen, Tab, View, require_peers
from workbench.views.findings import FindingsView
from workbench.views.impact import ImpactView
from workbench.views.merge import MergeView
from workbench.views.open_file import OpenFile
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import add_classes, button, column, row, set_visible
from workbench.views.series import HISTORY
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
_MERGE = Tab("Merge", MergeView, lambda state: None if state.file.pending else _NO_PEER(state))
_FINDINGS = Tab("Findings", FindingsView)
#: The tabs that a workload does not narrow.
_OF_THE_WHOLE_FILE = (HISTORY.title, "What if", _MERGE.title, _FINDINGS.title)
# A larger file is checked when its Findings tab is opened, not after every edit.
_EAGER_CHECK_BYTES = 2 << 20


def _pick_impact_view(state: State) -> type[ImpactView] | None:
    return ImpactView if state.baseline and state.coverage else None


class Tabs(ipywidgets.Box):
    """A view is built when first shown, and catches up with changes when it is shown again."""

    def __init__(self, state: State) -> None:
        super().__init__()
        add_classes(self, "wb-column wb-grow")
        self.layout.grid_gap = "0"
        self._state = state
        state.look = lambda: self._screen.look(state)
        self._kind = ""
        self._files: list[OpenFile] = []
        self._tabs: dict[str, Tab] = {}
        self._built_by: dict[str, Callable[[State], View]] = {}
        self.views: dict[str, View] = {}
        self._fresh: set[str] = set()
        self.strip = Choice("Views", state.guard(self.go_to), look="tabs")
        self._body = column(classes="wb-body wb-grow")
        self._workload = button("", state.guard(lambda: state.weigh_by(None)), classes="wb-workload")
        self.children = [
            row(add_classes(self.strip, "wb-grow"), self._workload, classes="wb-nowrap wb-strip"),
            self._body,
        ]

    @property
    def _screen(self) -> Screen:
        document = self._state.document
        return document.build_screen() if isinstance(document, HasScreen) else SCREEN

    def on_files_change(self) -> None:
        state = self._state
        tabs = [replace(tab, lacks=_pick_impact_view) if tab.title == "Compare" else tab for tab in self._screen.tabs]
        tabs += [HISTORY] if has_times(state.document) else []
        tabs += [*([_MERGE] if list_policies(state.document) else []), _FINDINGS]
        state.first_tab = tabs[0].title
        # Other files, rather than another arrangement of the same ones, start afresh.
        is_new = state.document.kind != self._kind or not any(file in self._files for file in state.files)
        for title in self.views.keys() - _PANELS.keys() if is_new else ():
            self.views.pop(title).close()
        self._kind, self._files, self._tabs = state.document.kind, state.files, {tab.title: tab for tab in tabs}
        self.strip.offer(list(self._tabs), ("Compare" if state.baseline else tabs[0].title) if is_new else None)
        self._state.showing = self.strip.value
        self.on_document_change()

    def on_document_change(self) -> None:
        self._fresh.clear()
        self.go_to(self._state.showing)
        if self._state.current:
            self._count_findings()

    def on_save(self) -> None:
        """Show everything again, since names and line numbers may have changed."""
        self.on_document_change()

    def catch_up(self) -> None:
        """Draw again what shows a repository or a folder, if that has changed."""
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
        if title not in _PANELS:
            self.strip.value = title
        build = _PANELS.get(title) or self._tabs[title].lacks(self._state) or self._tabs[title].build
        if title not in self.views or self._built_by[title] is not build:
            self.views[title], self._built_by[title] = build(self._state), build
        self._state.showing, view = title, self.views[title]
        self._state.publish("place")
        set_visible(self.strip, title not in _PANELS)
        self._name_the_workload(is_shown=title == "Review" or title not in (*_PANELS, *_OF_THE_WHOLE_FILE))
        for other in self.views.values():
            set_visible(other, other is view)
        self._body.children = list(self.views.values())
        if title in self._fresh and title not in _PANELS and not self._state.has_new_commits:
            view.select()
        else:
            view.refresh()
            self._fresh.add(title)

    def browse(self, title: str, use: Callable[[Path], None]) -> None:
        self.go_to("Browse")
        self.views["Browse"].ask(title, use)

    def reveal(self, title: str, table: str, row_id: int) -> None:
        self.go_to(title)
        self.views[title].reveal(table, row_id)

    def _name_the_workload(self, *, is_shown: bool) -> None:
        workload = self._state.workload
        set_visible(self._workload, is_shown and workload)
        if workload:
            self._workload.description = f"Only {shorten_name(workload.name, 18)} ✕"
            self._workload.tooltip = f"{workload.summary().sentence} Only these are shown. Click to see everything."

    def _count_findings(self) -> None:
        document = self._state.document
        self.strip.badges = {}
        if self._screen.checks_eagerly and len(document.origin.data) < _EAGER_CHECK_BYTES:
            severities = [finding.severity for finding in document.check() if finding.severity != "info"]
            if severities:
                tone = "bad" if "error" in severities else "warn"
                self.strip.badges = {"Findings": [f"{len(severities):,}", tone]}
