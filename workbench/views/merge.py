"""Bring the other open files into the current one, or finish a merge that waits, and settle its conflicts."""

from functools import partial

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.units import format_cell, format_change, shorten
from workbench.documents.document import Document
from workbench.merging.documents import list_policies
from workbench.merging.merge import Merge, Side
from workbench.model.diff import DiffOptions
from workbench.views.base import View
from workbench.views.notice import Notice
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import button, column, row, split
from workbench.views.parts.table import DataTable
from workbench.views.state import State

_POLICIES = {"refuse": "Ask me", "faster": "Faster", "majority": "Majority", "ours": "Ours", "theirs": "Theirs"}


class MergeView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        guard = state.guard
        self._merge: Merge[Document] | None = None
        self.policy = Choice("Policy", guard(self._choose_policy))
        self.table = DataTable("Conflicts", guard(lambda _: self._show_selected()))
        self._status, self._selected, self._notes = markup.Html(), markup.Html(), markup.Html()
        self._keep = button("Keep ours", guard(partial(self._settle, "ours")))
        self._take = button("Take theirs", guard(partial(self._settle, "theirs")))
        self._apply = button("Apply merge", guard(self._finish), classes="wb-primary")
        left = column(row(markup.Html(markup.hint("On a conflict")), self.policy), self._notes, self.table)
        actions = row(self._keep, self._take, self._apply)
        self._content = split(left, column(actions, self._selected, self._status, classes="wb-card"))
        self._instead = markup.Html()

    def refresh(self) -> None:
        policies = list_policies(self.state.document)
        # Two files make no majority.
        offered = (name for name in policies if name != "majority" or self.state.peers[1:])
        self.policy.offer({name: _POLICIES.get(name, name) for name in offered}, self.state.file.policy)
        self.state.file.policy = self.policy.value
        (self._content.add_class if self.state.peers[1:] else self._content.remove_class)("wb-halves")
        self._compute()

    @property
    def _documents(self) -> list[Document]:
        return [file.document for file in (self.state.file, *self.state.peers)]

    def _choose_policy(self, policy: str) -> None:
        self.state.file.policy = policy
        self._compute()

    def _compute(self) -> None:
        state, file = self.state, self.state.file
        if not file.waiting and (file.merged_from == self._documents or not state.peers):
            advice = (
                "Save to keep the result, or Undo to choose again." if file.unsaved_count else "The result is saved."
            )
            self._show_message("Merged", advice)
            return
        try:
            result = state.merge()
        except WorkbenchError as error:
            self._show_message("These files cannot be merged", str(error))
            return
        self._merge, self.children, self.table.look = result, [self._content], state.look()
        self.table.show(
            result.table().with_columns(sides=pl.format("ours {}; theirs {}", "ours", "theirs")),
            ["problem", "chosen", "sides"],
            selection=(),
            empty="No conflicts: the files agree wherever they overlap.",
        )
        self.table.select_first(result.table().filter(pl.col("chosen").is_null())["id"])
        self._show_status(result)
        self._show_selected()

    def _show_message(self, title: str, advice: str) -> None:
        self._instead.show(markup.empty_state(title, advice))
        self.children = [self._instead]

    def _show_status(self, result: Merge[Document]) -> None:
        state, summary, waiting = self.state, result.summary(), self.state.file.waiting
        changes = result.draft.edits != state.document.edits
        names = (
            (waiting.ours_name, waiting.theirs_name)
            if waiting
            else (state.name_file(state.file), ", ".join(map(state.name_file, state.peers)))
        )
        preview = (
            state.document.compare(result.draft, DiffOptions(state.threshold)).summary().sentence if changes else ""
        )
        self._status.show(
            markup.heading(summary.sentence),
            markup.facts([("ours", names[0]), ("theirs", shorten(names[1], 80)), ("for ours", preview)]),
            *(markup.callout("warn", note) for note in summary.warnings[1:5]),
            markup.hint("" if changes or result.unsettled else "This merge would change nothing."),
        )
        self._notes.show(*(markup.callout("warn", note) for note in summary.warnings[:1]))
        self._apply.disabled = bool(result.unsettled) or not changes

    def _show_selected(self) -> None:
        rows = self.table.selected_rows
        self._keep.disabled = self._take.disabled = rows.is_empty()
        if rows.height != 1 or self._merge is None:
            self._selected.show(markup.hint(f"{rows.height:,} conflicts selected.") if rows.height else "")
            return
        conflict = rows.row(0, named=True)
        shown = [side for side in ("base", "ours", "theirs") if conflict[side]]
        sides = self._merge.table("sides").filter(problem=conflict["problem"])
        paces = dict(self._merge.table("files").filter(pl.col("slowdown") != 1)["file", "slowdown"].rows())
        files = [
            (
                "✓" * taken,
                f"{file} ({format_change(paces[file])})" if file in paces else file,
                label,
                format_cell("time_ms", time) or format_cell("perf", perf),
            )
            for file, label, time, perf, taken in sides["file", "label", "time_ms", "perf", "taken"].rows()
        ]
        is_many = not self.state.file.waiting and len(self.state.peers) > 1
        outcome = f"{conflict['chosen']}: {conflict['reason']}" if conflict["chosen"] else conflict["reason"]
        self._selected.show(
            markup.tag("div", "wb-mono", conflict["problem"]),
            markup.tag("div", "wb-files", markup.grid(("", "file", "runs", "recorded"), files))
            if is_many
            else markup.tag("div", "wb-sides", markup.grid(shown, [[conflict[side] for side in shown]])),
            markup.facts(
                [
                    ("theirs is", conflict["file"] if is_many else ""),
                    ("differs", conflict["difference"]),
                    ("outcome", outcome),
                ]
            ),
        )

    def _settle(self, side: Side) -> None:
        conflicts = self.table.selected_rows.select("problem", "ours", "theirs").rows()
        self.state.file.decisions.update(dict.fromkeys(conflicts, side))
        self.state.publish("document")

    def _finish(self) -> None:
        state = self.state
        if not (result := self._merge):
            return
        if state.file.waiting:
            state.step_to(result.document)
            state.go_to("Save")
            return
        state.edit(result.document)
        state.file.merge_edit, state.file.merged_from = state.document.edits[-1], self._documents
        self._compute()
        text = " ".join(["Merged. Save to keep it, or Undo.", *result.notes[:3]])
        state.tell(Notice(text, "warn" if result.notes else "good"))
