"""Choose a repository's commit, range or uncommitted changes to review."""

from pathlib import Path

import polars as pl

from workbench.actions.git.list_revisions import SEARCHED, list_revisions
from workbench.actions.git.review import review
from workbench.app import opening
from workbench.app.panels.base import Panel
from workbench.core.errors import WorkbenchError
from workbench.core.tree import OnDisk
from workbench.core.units import make_printable
from workbench.views.parts import markup
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, row
from workbench.views.parts.table import DataTable
from workbench.views.state import State

_ADVICE = "Shift+click a second commit for a range. Two folders are compared under Open."


class CommitsPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state, "Choose a change to review")
        start = state.guard(self._start_review)
        self.repository = add_classes(Field("Repository", state.guard(self.refresh)), "wb-grow")
        self.repository.value = make_printable(
            str(state.document.path.parent if state.current and state.document.path else Path.cwd())
        )
        self.revisions = add_classes(
            Field("Revisions", start, placeholder="a commit, A..B or main...branch"), "wb-grow"
        )
        self.table = DataTable(
            "Changes to review", state.guard(lambda _: self._on_pick()), on_activate=lambda _: start()
        )
        confirm = button("Review", start, classes="wb-primary")
        self.fill(row(self.repository), self.table, row(markup.Html(markup.hint(_ADVICE)), self.revisions, confirm))

    def refresh(self) -> None:
        empty = (
            f"None of the last {SEARCHED} commits touches a tuning file. Type revisions below, or another repository."
        )
        try:
            listed = list_revisions(self._folder)
        except WorkbenchError as error:
            listed, empty = pl.DataFrame(schema={"id": pl.Int64, "is_commit": pl.Boolean}), str(error)
        self.table.show(listed, ["subject", "change", "date"], selection=(), empty=empty)

    @property
    def _folder(self) -> Path:
        return OnDisk.from_typed(self.repository.value.strip()).path

    def _on_pick(self) -> None:
        rows = self.table.selected_rows
        commits = rows.filter("is_commit")
        if commits.height > 1:
            self.revisions.value = f"{commits['revisions'][-1][:12]}^..{commits['revisions'][0][:12]}"
        elif rows.height:
            self.revisions.value = commits["revisions"][0][:12] if commits.height else rows["revisions"][0] or ""

    def _start_review(self) -> None:
        """Review the revisions that were typed, or else the uncommitted changes."""
        typed = self.revisions.value.strip() or None
        opening.show_review(self.state, review(typed, self._folder, threshold=self.state.threshold))
