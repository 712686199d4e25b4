"""What a tab is, what stands beside a table, and how a format lists its tabs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Protocol, runtime_checkable

import ipywidgets
import polars as pl

from workbench.core import units
from workbench.views.parts import markup
from workbench.views.parts.layout import add_classes, button, row
from workbench.views.parts.look import Look
from workbench.views.state import State


class View(ipywidgets.Box):
    """A tab's content. It is built when first opened, and told of changes only while it shows."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        add_classes(self, "wb-column wb-grow")

    def refresh(self) -> None:
        """Draw everything from the state: on first showing, and after an edit or a change of files."""

    def select(self) -> None:
        """Follow `state.selection`."""

    def reveal(self, table: str, row_id: int) -> None:
        """Bring one row of a table into view, selected."""
        self.state.select([row_id])


class Invitation(View):
    """A view that says what a tab needs, above the control that gets it. By default that opens another file."""

    def __init__(self, state: State, title: str, advice: str, control: ipywidgets.Widget | None = None) -> None:
        super().__init__(state)
        choose = state.guard(lambda: state.go_to("Compare with"))
        below = control or row(button("Choose a file…", choose, classes="wb-primary"), classes="wb-centred")
        self.children = [markup.Html(markup.empty_state(title, advice)), add_classes(below, "wb-invited")]


def require_peers(amount: int, title: str, advice: str) -> Callable[[State], Callable[[State], View] | None]:
    """Make a `Tab.stand_in` that asks for this many other open files."""
    invitation = partial(Invitation, title=title, advice=advice)
    return lambda state: invitation if len(state.peers) < amount else None


class Detail(ipywidgets.Box):
    """The card beside a table. This one lists the selected row's values; formats subclass it."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        add_classes(self, "wb-column wb-card wb-grow")
        self.text = markup.Html()
        self.children = [self.text]

    def show(self, rows: pl.DataFrame) -> None:
        """Show the selected rows, of which there may be none, one or many."""
        if rows.height == 1:
            self.text.show(render_row_facts(rows))
        elif rows.height:
            self.text.show(markup.empty_state(f"{rows.height:,} rows selected", "Select one to see its values."))
        else:
            self.text.show(markup.empty_state("Nothing selected", "Click a row, or use the arrow keys."))


#: The cards that can stand beside a table, by their titles.
Cards = Mapping[str, Callable[[State], Detail]]


def render_row_facts(rows: pl.DataFrame, *skipped: str) -> object:
    """Render the first row's values, by heading."""
    values = rows.drop("id", "before_id", *skipped, strict=False).row(0, named=True)
    return markup.facts((units.format_heading(name), units.format_cell(name, value)) for name, value in values.items())


@dataclass(frozen=True)
class Tab:
    """A tab. It is in the strip only while it has something to show, or while it is the one that shows."""

    title: str
    build: Callable[[State], View]
    #: While this gives a view, that stands in the tab's place, such as one that says how to get what is missing.
    stand_in: Callable[[State], Callable[[State], View] | None] = lambda _: None
    has_content: Callable[[State], object] = lambda _: True
    #: The words under which the More menu offers the tab while it is not in the strip.
    action: str = ""


@dataclass(frozen=True)
class Screen:
    """A kind's tabs, in order. History, Merge and Findings are added to them.

    `checks_eagerly` is False where `check()` reads further files, and so must wait for its tab.
    """

    tabs: tuple[Tab, ...]
    look: Callable[[State], Look] = lambda _: Look()
    checks_eagerly: bool = True


@runtime_checkable
class HasScreen(Protocol):
    """A document whose format has tabs of its own."""

    def build_screen(self) -> Screen: ...
