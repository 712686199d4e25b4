"""What a report says, apart from how it is written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import polars as pl

from workbench.core import units
from workbench.core.display import Excerpt
from workbench.core.summary import Summary, Tone

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette


_SHORT_TABLE = 4


@dataclass(frozen=True)
class Section:
    """A table. People get `columns` of the rows in `notable`; programs get all of `table`."""

    key: str
    table: pl.DataFrame
    columns: tuple[str, ...]
    notable: pl.DataFrame | None = None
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
class Group:
    """Rows that say one thing. A short report gives the `heading`, and as many rows as it has room for."""

    heading: str
    size: int
    take_rows: Callable[[int], Excerpt]
    #: What the last line of a report calls it, if there is no room for more.
    name: str
    tone: Tone = "plain"
    #: This stands for the rows while some are left out. Once all are listed, `common` stands above them.
    outline: str = ""
    common: str = ""
    footer: str = ""
    #: The rows without which the heading says too little, and the rows that are worth listing.
    least: int = 0
    wanted: int = 0
    #: Whether it should rather be left out than have the lines of others cut short.
    is_minor: bool = False
    #: Whether it is no news, so that it is only counted unless all is asked for.
    is_background: bool = False
    #: The groups that share such a noun are counted together when they are left out.
    counted_as: str = ""

    @classmethod
    def from_section(cls, section: Section, *, is_background: bool = False) -> "Group":
        size, name = section.shown.height, f"{section.title.lower()} ({section.shown.height:,})"
        group = cls(name.capitalize(), size, section.take_excerpt, name, least=size, is_minor=True)
        return replace(group, is_background=is_background or size > _SHORT_TABLE)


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
    #: The outcome of the gate and its reasons, which stand above all else.
    gate: tuple[tuple[str, Tone], ...] = ()
    #: In a report that concludes, these take the place of the sections for people.
    groups: Sequence[Group] | None = None
