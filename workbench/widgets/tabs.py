"""The tab strip and what is under it: a tab, or a panel in its place."""

from collections.abc import Callable
from functools import partial

import ipywidgets

from workbench.core.document import origin_of
from workbench.formats.registry import format_of
from workbench.widgets.panels.picker import Picker
from workbench.widgets.panels.save import SavePanel
from workbench.widgets.parts.choice import Choice
from workbench.widgets.parts.layout import column, set_visible, styled
from workbench.widgets.screens import screen_of
from workbench.widgets.state import State
from workbench.widgets.views.base import Tab, View
from workbench.widgets.views.findings import FindingsView
from workbench.widgets.views.merge import MergeView

_PANELS: dict[str, Callable[[State], View]] = {
    "Open": Picker,
    "Compare with": partial(Picker, comparing=True),
    "Save": SavePanel,
}
_SHARED_TABS = (
    Tab("Merge", MergeView, lambda state: bool(state.peers and format_of(state.document.kind).merge)),
    Tab("Findings", FindingsView),
)
# A larger file is checked when its Findings tab is opened, not after every edit.
_EAGER_CHECK_BYTES = 2 << 20


class Tabs(ipywidgets.Box):
    """A view is built when first shown, and catches up with changes when it is shown again."""

    def __init__(self, state: State) -> None:
        super().__init__()
        styled(self, "wb-column wb-grow")
        self.layout.grid_gap = "0"
        self._state = state
        self._kind = ""
        self._showing = ""
        self._builders = dict(_PANELS)
        self.views: dict[str, View] = {}
        self._fresh: set[str] = set()
        self.strip = Choice("Views", state.guard(self.go_to), look="tabs")
        self._body = column(classes="wb-body wb-grow")
        self.children = [self.strip, self._body]

    def files_changed(self) -> None:
        state = self._state
        tabs = [tab for tab in (*screen_of(state).tabs, *_SHARED_TABS) if tab.offered(state)]
        start = None
        if state.document.kind != self._kind:
            self._kind = state.document.kind
            for title in self.views.keys() - _PANELS.keys():
                self.views.pop(title).close()
            start = "Compare" if state.baseline else tabs[0].title
        self._builders = _PANELS | {tab.title: tab.build for tab in tabs}
        self.strip.offer([tab.title for tab in tabs], start)
        self._showing = self.strip.value
        self.document_changed()

    def document_changed(self) -> None:
        self._fresh.clear()
        self.go_to(self._showing)
        self._count_findings()

    def selection_changed(self) -> None:
        if self._showing in self._fresh:
            self.views[self._showing].select()

    def go_to(self, title: str) -> None:
        """Show a tab or a panel. Any other title returns to the last tab."""
        if title not in self._builders:
            title = self.strip.value or "Open"
        if title not in _PANELS:
            self.strip.value = title
        if title not in self.views:
            self.views[title] = self._builders[title](self._state)
        self._showing, view = title, self.views[title]
        set_visible(self.strip, title not in _PANELS)
        for other in self.views.values():
            set_visible(other, other is view)
        self._body.children = list(self.views.values())
        if title in self._fresh and title not in _PANELS:
            view.select()
        else:
            view.refresh()
            self._fresh.add(title)

    def reveal(self, title: str, table: str, row_id: int) -> None:
        self.go_to(title)
        self.views[title].reveal(table, row_id)

    def _count_findings(self) -> None:
        document = self._state.document
        self.strip.badges = {}
        if screen_of(self._state).checks_eagerly and len(origin_of(document).data) < _EAGER_CHECK_BYTES:
            severities = [finding.severity for finding in document.check() if finding.severity != "info"]
            if severities:
                tone = "bad" if "error" in severities else "warn"
                self.strip.badges = {"Findings": [f"{len(severities):,}", tone]}
