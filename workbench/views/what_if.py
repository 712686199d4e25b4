"""Choose the winners again under other rules, see what that changes, and apply it as one edit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple

import polars as pl

from workbench.core.errors import EditError
from workbench.core.sheet import GROUPED
from workbench.core.units import count, format_change, format_duration
from workbench.documents.document import Document
from workbench.views.base import View
from workbench.views.notice import Notice
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.field import Field
from workbench.views.parts.layout import button, column, set_visible, split
from workbench.views.parts.table import DataTable
from workbench.views.state import State

#: The ban of all that the portfolio drops.
PORTFOLIO = "all but the portfolio"


class Rules(NamedTuple):
    rank_by: str | None
    max_workspace_bytes: int | None
    banned: list[str]


def parse_workspace_cap(typed: str) -> int | None:
    """Turn a number of MiB into bytes."""
    text = typed.strip()
    if "," in text and GROUPED.fullmatch(text):
        raise EditError(f"In the cap {text}, the comma may mark decimals or thousands. Write it without one.")
    try:
        return int(float(text.lower().removesuffix("mib").replace(",", ".")) * 2**20) if text else None
    except (ValueError, OverflowError):
        raise EditError(f"The workspace cap is a number of MiB, not {text!r}.") from None


class WhatIfView(View):
    """A format writes `list_engines`, `list_moves` and `apply_rules`."""

    #: What the format calls an engine, and the time that it ranks by.
    noun, time = "engine", "time"
    rankings: ClassVar[Mapping[str, str]] = {}
    #: The column of `moves` that has the workspace of the present winner.
    workspace = "workspace_bytes"
    #: What becomes of an entry for which nothing fits.
    when_stuck = "Such an entry stays."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        preview = state.guard(lambda *_: self._preview())
        self.rank_by = Choice("Rank by", preview, {"": "as tuned", **self.rankings}, look="menu")
        set_visible(self.rank_by, self.rankings)
        self.cap = Field("Workspace cap (MiB)", preview, placeholder="none; press Enter", is_setting=True)
        self.banned = Choice("Ban", preview, look="menu")
        self.table = DataTable("Entries that would change", state.guard(state.select))
        self._outcome = markup.Html()
        apply = button("Apply as an edit", state.guard(self._apply), classes="wb-primary")
        card = column(self.rank_by, self.cap, self.banned, self._outcome, apply, classes="wb-card")
        self.children = [split(column(self.table), card)]

    def list_engines(self) -> Sequence[str]:
        raise NotImplementedError

    def list_moves(self, rules: Rules) -> pl.DataFrame:
        """List what would change, as `id`, `problem`, `engine`, `new_engine`, `before_ms`, `after_ms` and `ratio`.

        Those for which nothing fits come first, without a `new_engine`.
        """
        raise NotImplementedError

    def apply_rules(self, rules: Rules) -> Document:
        raise NotImplementedError

    def list_remarks(self, moves: pl.DataFrame) -> Sequence[object]:
        """Give further markup for the card."""
        return ()

    def refresh(self) -> None:
        self._offer_bans()
        self._preview()

    def _offer_bans(self) -> None:
        portfolio = {PORTFOLIO: self.state.portfolio[0]} if self.state.portfolio else {}
        self.banned.offer({"": f"no {self.noun}", **portfolio, **{name: name for name in self.list_engines()}})

    def select(self) -> None:
        self._offer_bans()
        self.table.select(self.state.selection)

    def _read_rules(self) -> Rules:
        cap = parse_workspace_cap(self.cap.value)
        portfolio = self.state.portfolio if self.banned.value == PORTFOLIO else None
        return Rules(
            self.rank_by.value or None, cap, portfolio[1] if portfolio else list(filter(None, [self.banned.value]))
        )

    def _preview(self) -> None:
        listed = self.list_moves(self._read_rules())
        switches = listed.drop_nulls("new_engine")
        workload = self.state.workload
        stuck = listed.height - switches.height
        self.table.look = replace(self.state.look(), missing={"new_engine": "none fits"})
        columns = ["problem", "engine", *([self.workspace] if self.cap.value.strip() else []), "new_engine", "ratio"]
        empty = "Nothing would change under the rules on the right."
        self.table.show(listed, columns, selection=self.state.selection, empty=empty)
        old, new = (float(switches.drop_nulls("ratio")[name].sum()) for name in ("before_ms", "after_ms"))
        cost = (
            f"Their {self.time} goes from {format_duration(old)} to {format_duration(new)} "
            f"({format_change(new / old)})."
            if old
            else ""
        )
        warning = f"No timed {self.noun} keeps these rules for {count(stuck, 'entry')}, listed first. {self.when_stuck}"
        self._outcome.show(
            markup.heading(f"{count(switches.height, 'entry')} would change") if listed.height else "",
            markup.tag("div", "", cost) if listed.height else markup.hint("No entry would change under these rules."),
            markup.callout("warn", warning) if stuck else "",
            markup.hint(f"This is for the whole file, not only what {workload.name} calls.") if workload else "",
            *self.list_remarks(listed),
        )

    def _apply(self) -> None:
        self._preview()
        if (edited := self.apply_rules(self._read_rules())) is self.state.document:
            self.state.tell(Notice("No entry changes under these rules."))
        else:
            self.state.edit(edited)
            self.state.tell(Notice(f"{edited.edits[-1].description}.", "good"))
