"""The tabs of a trace."""

from typing import Any

import polars as pl

from workbench.analysis.headroom import Headroom
from workbench.core.units import count, format_duration
from workbench.formats.trace.plots import CALLS_TITLE, abridge_problem, plot_calls
from workbench.model.speed_limits import Hardware
from workbench.views.base import Cards, Detail, Screen, Tab
from workbench.views.browse import BrowseView
from workbench.views.compare import make_compare_tab
from workbench.views.explore.view import EXPLORE
from workbench.views.notice import Notice
from workbench.views.parts import markup
from workbench.views.parts.layout import add_classes, button, row, set_visible
from workbench.views.parts.look import Look
from workbench.views.parts.plot import Plot
from workbench.views.state import State

_TOP = 5


class ToTuneCard(Detail):
    """The problems with the most time to gain, or the selected ones, and their list for the tuner."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._download = button("Download the tuner's list", state.guard(self._download_list), classes="wb-primary")
        self._lead = markup.Html()
        self.children = [self._lead, row(self._download), self.text]

    def show(self, rows: pl.DataFrame) -> None:
        set_visible(self._download, self.state.document.has_measured_times)
        if not self.state.document.has_measured_times:
            self._lead.show(markup.empty_state("Nothing to tune", "No operator of this trace is understood."))
            return
        self._room = Headroom(self.state.document, Hardware())
        ranked, is_own = self._room.table(), rows.height > 1
        self._top = top = ranked.filter(pl.col("id").is_in(rows["id"].implode())) if is_own else ranked.head(_TOP)
        rule = "by the time that they could gain" if ranked["gap_ms"].count() else "by their time"
        self._lead.show(
            markup.heading(f"The {count(top.height, 'selected problem')}" if is_own else "Most worth tuning"),
            markup.hint(f"They are ranked {rule}, over all calls. Select several rows to list those."),
        )
        self.text.show(markup.steps(map(_render_problem, top.head(4 * _TOP).rows(named=True))))

    def _download_list(self) -> None:
        files = self._room.build_tuner_files("", self._top["id"])
        for name, text in files.texts.items():
            self.state.download(name, text.encode())
        self.state.tell(Notice(files.summary, "good"))


def _render_problem(entry: dict[str, Any]) -> object:
    gap, share = format_duration(entry["gap_ms"]), entry["share_of_limit"]
    told = f"{share:.0%} of the limit; at most {gap} to gain" if share is not None else entry["reason"]
    return markup.tag("div", "", abridge_problem(str(entry["problem"]))) + markup.tag("div", "wb-hint", told)


class CallsCard(Detail):
    """The calls of the selected problem, or of the costliest until one is selected."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        add_classes(self, "wb-frameless")
        self.plot = Plot(CALLS_TITLE)

    def show(self, rows: pl.DataFrame) -> None:
        trace = self.state.document
        entries = rows if rows.height else trace.entries
        self.children = [self.plot, self.text] if entries.height else []
        for problem, kernel in entries.head(1)["problem", "kernel"].rows():
            self.plot.show(
                plot_calls(trace.table("samples").filter(problem=problem)), caption=f"{abridge_problem(problem)}."
            )
            self.text.show(markup.tag("div", "wb-kernel-name", kernel or "No kernel ran."))


def _look(state: State) -> Look:
    return Look(
        headings={"time_ms": "a call", "total_ms": "total", "time_share": "share", "direction": "dir", "dtype": "type"},
        texts={"op": lambda op: op.removeprefix("aten::")},
        minor=("op", "out_d", "out_h", "out_w", "pad", "dilation", "groups", "layout"),
        label_problem=abridge_problem,
    )


_CARDS: dict[str, Cards] = {"entries": {"To tune": ToTuneCard, "Calls": CallsCard, "Details": Detail}}
_COLUMNS = {"entries": ("problem", "calls", "total_ms")}
_TABS = (Tab("Entries", lambda state: BrowseView(state, _CARDS, columns=_COLUMNS)), make_compare_tab(), EXPLORE)
SCREEN = Screen(_TABS, _look)
