"""How a sentence and the first rows of a table are shown, in a notebook's cell and in a report."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import polars as pl

from workbench.core import units

if TYPE_CHECKING:
    from jinja2 import Environment

_CELL_ROWS = 10


@dataclass(frozen=True)
class Excerpt:
    """The first rows of a table, as text. Columns that are empty in all of them are left out."""

    headings: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    omitted: int

    @classmethod
    def from_table(cls, table: pl.DataFrame, limit: int) -> "Excerpt":
        columns = {c.name: [units.format_cell(c.name, value) for value in c.to_list()] for c in table.head(limit)}
        kept = [name for name, cells in columns.items() if any(cells)]
        return cls(
            [units.format_heading(name) for name in kept],
            [table.schema[name].is_numeric() for name in kept],
            [list(row) for row in zip(*(columns[name] for name in kept), strict=True)],
            max(0, table.height - limit),
        )

    @classmethod
    def from_cells(cls, rows: Iterable[Sequence[str]]) -> "Excerpt":
        """Make an excerpt of cells that speak for themselves, and so have no headings."""
        columns = [column for column in zip(*rows, strict=True) if any(column)]
        cells = [list(map(units.make_printable, row)) for row in zip(*columns, strict=True)]
        return cls([], [False] * len(columns), cells, 0)

    @property
    def remark(self) -> str:
        return f"{units.count(self.omitted, 'more row')} not shown; CSV and JSON have all." if self.omitted else ""


@cache
def load_templates() -> "Environment":
    """Load the HTML templates, which escape whatever they are given."""
    # Most commands write no HTML, and must start fast.
    from jinja2 import Environment, PackageLoader

    return Environment(
        loader=PackageLoader("workbench.core"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: units.make_printable(value) if type(value) is str else value,
    )


def render_cell(
    sentence: str,
    table: pl.DataFrame,
    figures: Iterable[tuple[str, str, str]] = (),
    warnings: Iterable[str] = (),
    notes: Iterable[str] = (),
) -> str:
    """Write the HTML that stands for a result as the value of a cell."""
    summary = {"sentence": sentence, "figures": figures, "warnings": warnings, "notes": notes}
    return (
        load_templates()
        .get_template("fragment.html")
        .render(summary=summary, excerpt=Excerpt.from_table(table, _CELL_ROWS))
    )
