"""Choose the winners again under other rules, see what that changes, and apply it as one edit."""

import polars as pl

from workbench.core.errors import EditError
from workbench.core.units import change, count, duration
from workbench.formats.hipdnn.document import Config, times_of
from workbench.widgets.parts import markup
from workbench.widgets.parts.choice import Choice
from workbench.widgets.parts.field import Field
from workbench.widgets.parts.layout import button, column, split
from workbench.widgets.parts.table import DataTable
from workbench.widgets.screens import look_of
from workbench.widgets.state import Notice, State
from workbench.widgets.views.base import View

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

    def _repicked(self) -> Config:
        text = self.cap.value.strip()
        try:
            cap = int(float(text.replace(",", ".")) * 2**20) if text else None
        except (ValueError, OverflowError):
            raise EditError(f"The workspace cap is a number of MiB, not {text!r}.") from None
        config: Config = self.state.document
        banned = filter(None, [self.banned.value])
        return config.repick(rank_by=self.rank_by.value or None, max_workspace_bytes=cap, banned=banned)

    def _preview(self) -> None:
        config, repicked = self.state.document, self._repicked()
        times = times_of(config)
        switches = times.switches(config.table(), repicked.table()) if times else pl.DataFrame({"id": []})
        self.table.look = look_of(self.state)
        empty = "Nothing would change. Choose a rule on the right."
        self.table.show(
            switches, ["problem", "engine", "new_engine", "ratio"], selection=self.state.selection, empty=empty
        )
        if repicked is config:
            self._outcome.show(markup.hint("No entry would change under these rules."))
            return
        old, new = (float(switches.drop_nulls("ratio")[name].sum()) for name in ("before_ms", "after_ms"))
        cost = f"Their time goes from {duration(old)} to {duration(new)} ({change(new / old)})." if old else ""
        self._outcome.show(
            markup.heading(f"{count(switches.height, 'entry')} would change"),
            markup.tag("div", "", cost),
            markup.hint(f"{repicked.edits[-1].description}."),
        )

    def _apply(self) -> None:
        config, repicked = self.state.document, self._repicked()
        self.state.edit(repicked)
        done = "No entry changes under these rules" if repicked is config else repicked.edits[-1].description
        self.state.tell(Notice(f"{done}.", "good"))
