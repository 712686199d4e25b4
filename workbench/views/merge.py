"""Bring the other open files into the current one, and settle conflicts one by one."""

from functools import partial

import polars as pl

from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.merge import Merge, MergeOptions, Side
from workbench.views.base import View
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import button, column, row, split
from workbench.views.parts.table import DataTable
from workbench.views.state import Notice, State

_POLICIES = {"refuse": "Ask me", "faster": "Faster", "ours": "Ours", "theirs": "Theirs"}


class MergeView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        guard = state.guard
        #: By problem and both sides as they were shown, so that a choice outlives all but a change of its conflict.
        self._choices: dict[tuple[str, str, str], Side] = {}
        self._merge: Merge[Document] | None = None
        self.policy = Choice("Policy", guard(lambda _: self._compute()))
        self.table = DataTable("Conflicts", guard(lambda _: self._show_selected()))
        self._status, self._selected = markup.Html(), markup.Html()
        self._keep = button("Keep ours", guard(partial(self._settle, "ours")))
        self._take = button("Take theirs", guard(partial(self._settle, "theirs")))
        self._apply = button("Apply merge", guard(self._finish), classes="wb-primary")
        left = column(row(markup.Html(markup.hint("On a conflict")), self.policy), self.table)
        card = column(self._status, self._apply, self._selected, row(self._keep, self._take), classes="wb-card")
        self._content, self._refusal = split(left, card), markup.Html()

    def refresh(self) -> None:
        policies = self.state.verbs.policies(self.state.document)
        self.policy.offer({name: _POLICIES.get(name, name) for name in policies})
        self._compute()

    def _compute(self) -> None:
        state = self.state
        documents = [file.document for file in (state.file, *state.peers)]
        try:
            result = state.verbs.merge(documents, MergeOptions(self.policy.value, {}, state.threshold))
            standing = {(c.problem, c.ours, c.theirs) for c in result.conflicts}
            if choices := {key[0]: side for key, side in self._choices.items() if key in standing}:
                result = state.verbs.merge(documents, MergeOptions(self.policy.value, choices, state.threshold))
            self._merge = result
        except WorkbenchError as error:
            self.children = [self._refusal]
            self._refusal.show(markup.empty_state("These files cannot be merged", str(error)))
            return
        self.children = [self._content]
        self.table.look = state.look()
        self.table.show(
            result.table().with_columns(sides=pl.format("ours {}; theirs {}", "ours", "theirs")),
            ["problem", "chosen"],
            subtitle=["sides"],
            selection=result.table()["id"].filter(result.table()["chosen"].is_null()).head(1),
            empty="No conflicts: the files agree wherever they overlap.",
        )
        summary, changes = result.summary(), result.draft.edits != state.document.edits
        self._status.show(
            markup.heading(summary.sentence),
            markup.facts([("ours", state.title(state.file)), ("theirs", ", ".join(map(state.title, state.peers)))]),
            *(markup.callout("warn", note) for note in summary.warnings[:5]),
            markup.hint("" if changes or result.unsettled else "This merge would change nothing."),
        )
        self._apply.disabled = bool(result.unsettled) or not changes
        self._show_selected()

    def _show_selected(self) -> None:
        rows = self.table.selected_rows
        self._keep.disabled = self._take.disabled = rows.is_empty()
        if rows.height != 1:
            self._selected.show(markup.hint(f"{rows.height:,} conflicts selected." if rows.height else ""))
            return
        conflict = rows.row(0, named=True)
        outcome = f"{conflict['chosen']}: {conflict['reason']}" if conflict["chosen"] else conflict["reason"]
        self._selected.show(
            markup.heading("Selected conflict"),
            markup.tag("div", "wb-mono", conflict["problem"]),
            markup.facts([("ours", conflict["ours"]), ("theirs", conflict["theirs"]), ("outcome", outcome)]),
        )

    def _settle(self, side: Side) -> None:
        self._choices.update(dict.fromkeys(self.table.selected_rows.select("problem", "ours", "theirs").rows(), side))
        self._compute()

    def _finish(self) -> None:
        if result := self._merge:
            self.state.edit(result.document)
            text = " ".join(["Merged. Save to keep it, or Undo.", *result.notes[:3]])
            self.state.tell(Notice(text, "warn" if result.notes else "good"))
