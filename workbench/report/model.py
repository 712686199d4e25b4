"""What a report says, apart from how it is written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from workbench.core import units
from workbench.core.display import Excerpt
from workbench.core.summary import Summary

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette


@dataclass(frozen=True)
class Section:
    """A table. People get `columns` of the rows in `notable`; programs get all of `table`."""

    key: str
    table: pl.DataFrame
    columns: tuple[str, ...]
    notable: pl.DataFrame | None = None
    #: Whether rows are prose, better read one under another than in columns.
    prose: bool = False
    #: Whether it is detail, which a page shows on a click.
    folded: bool = False

    @property
    def title(self) -> str:
        return units.format_heading(self.key).capitalize()

    def take_excerpt(self, limit: int) -> "Excerpt":
        return Excerpt.from_table(self.shown.select(self.columns), limit)

    @property
    def shown(self) -> pl.DataFrame:
        return self.table if self.notable is None else self.notable


@dataclass(frozen=True)
class Report:
    """What a report says. `facts` are for programs."""

    title: str
    summary: Summary
    sections: tuple[Section, ...]
    facts: dict[str, Any]
    list_charts: "Callable[[Palette], Sequence[Chart]]" = lambda _: ()
    #: Whether the sentence stands above the warnings.
    answer_first: bool = False
