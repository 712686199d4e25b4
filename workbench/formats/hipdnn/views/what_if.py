"""Choose the winners again under other rules, see what that changes, and apply it as one edit."""

from dataclasses import replace
from typing import Any

from workbench.core.errors import EditError
from workbench.core.sheet import GROUPED
from workbench.core.units import change, count, duration
from workbench.formats.hipdnn.document import Config
from workbench.formats.hipdnn.views.tie import TieForm
from workbench.views.base import Invitation, View
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.field import Field
from workbench.views.parts.layout import button, column, split
from workbench.views.parts.table import DataTable
from workbench.views.state import Notice, State

_RANKINGS = {"": "as tuned", "median": "the median of all samples", "min": "the minimum of all samples"}


class WhatIfView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        preview = state.guard(lambda *_: self._preview())
        self.rank_by = Choice("Rank by", preview, _RANKINGS, look="menu")
        self.cap = Field("Workspace cap (MiB)", preview, placeholder="none; Enter previews")
        self.banned = Choice("Ban", preview, look="menu")
        self.table = DataTable("Entries that would change", state.guard(state.select))
        self._outcome = markup.Html()
        apply = button("Apply as an edit", state.guard(self._apply), classes="wb-primary")
        card = column(self.rank_by, self.cap, self.banned, self._outcome, apply, classes="wb-card")
        self.children = [split(column(self.table), card)]

    def refresh(self) -> None:
        engines = self.state.document.table("engines")["engine"]
        self.banned.offer({"": "no engine", **{name: name for name in engines}})
        self._preview()

    def select(self) -> None:
        self.table.select(self.state.selection)

    def _rules(self) -> dict[str, Any]:
        text = self.cap.value.strip()
        if "," in text and GROUPED.fullmatch(text):
            raise EditError(f"In the cap {text}, the comma may mark decimals or thousands. Write it without one.")
        try:
            cap = int(float(text.lower().removesuffix("mib").replace(",", ".")) * 2**20) if text else None
        except (ValueError, OverflowError):
            raise EditError(f"The workspace cap is a number of MiB, not {text!r}.") from None
        banned = [self.banned.value] if self.banned.value else []
        return {"rank_by": self.rank_by.value or None, "max_workspace_bytes": cap, "banned": banned}

    def _preview(self) -> int:
        """List what the rules would do, and count the changes."""
        config, times = self.state.of(Config), self.state.of(Config).times
        assert times is not None
        listed = times.repicked(config.table(), **self._rules())
        switches = listed.drop_nulls("new_engine")
        stuck = listed.height - switches.height
        self.table.look = replace(self.state.look(), missing={"new_engine": "none fits"})
        columns = ["problem", "engine", *(["workspace_size"] if self.cap.value.strip() else []), "new_engine", "ratio"]
        empty = "Nothing would change. Choose a rule on the right."
        self.table.show(listed, columns, selection=self.state.selection, empty=empty)
        old, new = (float(switches.drop_nulls("ratio")[name].sum()) for name in ("before_ms", "after_ms"))
        cost = f"Their median time goes from {duration(old)} to {duration(new)} ({change(new / old)})." if old else ""
        warning = f"No timed engine keeps these rules for {count(stuck, 'entry')}, listed first. Such an entry stays."
        self._outcome.show(
            markup.heading(f"{count(switches.height, 'entry')} would change") if listed.height else "",
            markup.tag("div", "", cost) if listed.height else markup.hint("No entry would change under these rules."),
            markup.callout("warn", warning) if stuck else "",
        )
        return switches.height

    def _apply(self) -> None:
        if not self._preview():
            self.state.tell(Notice("No entry changes under these rules."))
            return
        self.state.edit(self.state.of(Config).repick(**self._rules()))
        self.state.tell(Notice(f"{self.state.document.edits[-1].description}.", "good"))


def ask_for_timings(state: State) -> View:
    advice = "Picking again takes the times of every engine."
    return Invitation(state, "Only the winners are timed", advice, TieForm(state))
