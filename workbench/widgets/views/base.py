"""What a tab is, what stands beside a table, and how a format lists its tabs."""

from collections.abc import Callable
from dataclasses import dataclass

import ipywidgets
import polars as pl

from workbench.core import units
from workbench.widgets.parts import markup
from workbench.widgets.parts.layout import styled
from workbench.widgets.parts.table import Look
from workbench.widgets.state import State


class View(ipywidgets.Box):
    """A tab's content. It is built when first opened, and told of changes only while it shows."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        styled(self, "wb-column wb-grow")

    def refresh(self) -> None:
        """Draw everything from the state: on first showing, and after an edit or a change of files."""

    def select(self) -> None:
        """Follow `state.selection`."""

    def reveal(self, table: str, row_id: int) -> None:
        """Bring one row of a table into view, selected."""
        self.state.select([row_id])


class Detail(ipywidgets.Box):
    """The card beside a table. This one lists the selected row's values; formats subclass it."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        styled(self, "wb-column wb-card wb-grow")
        self.text = markup.Html()
        self.children = [self.text]

    def show(self, rows: pl.DataFrame) -> None:
        """`rows` are the selected rows: none, one or many."""
        if rows.height == 1:
            self.text.show(row_facts(rows))
        elif rows.height:
            self.text.show(markup.empty_state(f"{rows.height:,} rows selected", "Select one to see its values."))
        else:
            self.text.show(markup.empty_state("Nothing selected", "Click a row, or use the arrow keys."))


def row_facts(rows: pl.DataFrame, *skipped: str) -> object:
    """The first row's values, by heading."""
    values = rows.drop("id", "before_id", *skipped, strict=False).row(0, named=True)
    return markup.facts((units.heading(name), units.cell(name, value)) for name, value in values.items())


@dataclass(frozen=True)
class Tab:
    """`offered` says whether the tab exists for what is open."""

    title: str
    build: Callable[[State], View]
    offered: Callable[[State], bool] = lambda _: True


@dataclass(frozen=True)
class Screen:
    """A kind's tabs, in order. Merge and Findings are added to them.

    `checks_eagerly` is False where `check()` reads further files, and so must wait for its tab.
    """

    tabs: tuple[Tab, ...]
    look: Callable[[State], Look] = lambda _: Look()
    checks_eagerly: bool = True
