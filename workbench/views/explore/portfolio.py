"""The few kernels that are worth keeping."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from workbench.analysis.portfolio import Portfolio
from workbench.plots.explore.kernels import offer_portfolio
from workbench.views.base import HasScreen
from workbench.views.explore.mode import Mode, Stage
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import button, set_visible
from workbench.views.what_if import PORTFOLIO

_MARGINS = {f"{percent / 100:g}": f"{percent}%" for percent in (0, 1, 2, 5, 10, 20, 50)}

_SIZES = {"": "all that it takes", **{str(size): f"the first {size}" for size in (1, 2, 3, 4, 6, 8, 12)}}


class PortfolioMode(Mode):
    has_problems = False

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._within = Choice("Within", self.state.guard(lambda _: stage.refresh()), look="menu")
        self._within.offer(_MARGINS, "0.05")
        self._most = Choice("Keep", self.state.guard(lambda _: stage.refresh()), _SIZES, look="menu")
        self._try = button("Try it in What if", self.state.guard(self._go_to_what_if), classes="wb-primary")
        self._save = button("Download the list", self.state.guard(self._download))
        self._copy = button("Copy the list", self.state.guard(self._copy_list))
        self.controls = [self._within, self._most, self._try, self._copy, self._save]

    def list_rows(self) -> tuple[pl.DataFrame, Sequence[str]]:
        state, document = self.state, self.state.document
        called = self.stage.list_entries()["problem"] if state.coverage else None
        self._best = Portfolio(document, float(self._within.value), called, int(self._most.value or 0) or None)
        tabs = document.build_screen().tabs if isinstance(document, HasScreen) else ()
        set_visible(self._try, any(tab.title == "What if" for tab in tabs))
        set_visible(self._copy, not any(tab.title == "What if" for tab in tabs))
        rows = self._best.table()
        return rows, [*(["group"] if rows["group"].n_unique() > 1 else []), "kernel", "share_within", "worst_ratio"]

    def draw(self) -> None:
        chart = offer_portfolio(lambda: self._best.draw(partial(self.stage.words.text, "group")))
        caption = "Only what the workload calls." if self.state.coverage else "It is for the whole file."
        self.plot.show(
            chart.draw(""), self._best.table(), self.stage.table.selection, title=chart.title, caption=caption
        )

    def _go_to_what_if(self) -> None:
        self.state.portfolio = f"all but the portfolio's {len(self._best.kernels):,}", self._best.dropped
        self.state.restore("What if", {"Ban": PORTFOLIO})

    def _copy_list(self) -> None:
        name, text = self._best.build_list()
        self.state.copy(text, name, "Paste it where the tuner lists its candidates.")

    def _download(self) -> None:
        name, text = self._best.build_list()
        self.state.download(name, text.encode())
