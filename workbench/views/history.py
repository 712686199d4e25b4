"""The commits that changed one entry."""

import polars as pl

from workbench.core import units
from workbench.plots.timed.dates import plot_dates
from workbench.views.base import Detail
from workbench.views.parts import markup
from workbench.views.parts.layout import hide, set_visible
from workbench.views.parts.look import TONES
from workbench.views.parts.plot import Plot
from workbench.views.state import State

_LISTED = 50


class HistoryCard(Detail):
    """The file's history is read when the card is first shown, and then serves every entry."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._head, self._commits = markup.Html(), markup.Html()
        self.plot = hide(Plot("What each commit recorded for this entry"))
        self.children = [self._head, self._commits, self.plot]

    def show(self, rows: pl.DataFrame) -> None:
        """Show the history of the selected rows of the main table, or of the diff's."""
        state = self.state
        set_visible(self.plot, False)
        self._commits.show()
        if rows.height != 1:
            self._head.show(
                markup.empty_state("No single entry selected", "Select one to see who changed it, and when.")
            )
            return
        problem = rows["problem"][0] if "problem" in rows else state.verbs.problem_at(state.document, rows["id"][0])
        if state.file.history is None:
            self._head.show(markup.empty_state("No history yet", "It is read from git, which can take a moment."))
        history = state.history
        changes, times = (history.table(name).filter(pl.col("problem") == problem) for name in ("changes", "times"))
        warnings = (markup.callout("warn", text) for text in history.summary().warnings[:1])
        self._head.show(markup.tag("div", "wb-mono", problem), *warnings)
        if times.height > 1:
            set_visible(self.plot, True)
            self.plot.show(plot_dates(times))
        rest = (
            [markup.hint(f"And {units.count(changes.height - _LISTED, 'earlier commit')}.")]
            if changes[_LISTED:].height
            else []
        )
        self._commits.show(*map(_commit, changes.head(_LISTED).rows(named=True)), *rest)
        if changes.is_empty():
            self._commits.show(markup.hint("No commit has this entry yet."))


def _commit(row: dict[str, str]) -> object:
    when = " · ".join(filter(None, (units.format_cell(name, row[name]) for name in ("date", "commit", "time_ms"))))
    pill = markup.pill(row["change"], TONES["change"].get(row["change"], "plain"))
    parts = (
        markup.hint(pill, " ", when),
        markup.tag("b", "", row["subject"]),
        markup.tag("div", "", row["what_changed"] or ""),
    )
    return markup.tag("div", "wb-commit", *parts)
